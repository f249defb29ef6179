//! The one answer to "may this start?".
//!
//! A blocker is worked out afresh from the snapshot each time, so nobody has to clear one, and none hides another.
//! To add a reason to wait, add a variant and raise it in `blockers`. The compiler asks for the rest.

use drover_model::{Alert, BaseCheck, Delay, Intent, RunRow};
use drover_protocol::{Activity, Cause, Prospect, Time};

use super::{Predecessor, Snapshot, landing, predecessors};
use crate::caps::{self, Cap, Gauge, Streak};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Blocker {
    /// The user has the task's session open in a terminal.
    InTerminal,
    Alert(Alert),
    Stopped,
    TakenOver,
    /// A run is owed, and there is nobody to give it to.
    NoAgent,
    /// A run or a wake-up's command is to have the sandbox, and that cannot work on this machine.
    NoSandbox,
    /// A batch's branch has failed its check or could not be made, or an item's batch is closed.
    UnfitBase,
    /// An item's work is complete, and cannot land until the user has had a say.
    Setback,
    /// It comes after this task, which has not landed.
    Predecessor(Predecessor),
    /// An item's batch has yet to check its branch.
    UncheckedBase,
    Cap(Gauge),
    Streak(Streak),
    Paused,
    /// A disk that the run would write to is nearly full.
    LowDisk,
    /// A gate or a question has no answer.
    Unanswered,
    /// The run's provider is at a limit or out of reach.
    ProviderHeld(Delay),
    /// The run's CLI is missing or turned off.
    Offline,
}

/// What a blocker holds up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// No run starts, and Drover makes none by itself.
    Everything,
    /// Runs are made, and wait.
    Starts,
    /// Drover makes no run by itself, but one that the user asks for starts.
    NewRuns,
    /// One run waits, for something that passes without the user.
    OneRun,
}

/// Lists what keeps the task from going on, and with `run`, also what keeps that pending run from starting. What the
/// user must know first comes first.
pub fn blockers(snapshot: &Snapshot, run: Option<&RunRow>) -> Vec<Blocker> {
    let Snapshot { task, settings, roster, .. } = snapshot;
    let mut found = Vec::from_iter(task.alerts.iter().copied().map(Blocker::Alert));
    match task.intent {
        Intent::Go => {}
        Intent::Paused => found.push(Blocker::Paused),
        Intent::Stopped => found.push(Blocker::Stopped),
        Intent::TakenOver => found.push(Blocker::TakenOver),
    }
    if snapshot.in_terminal {
        found.push(Blocker::InTerminal);
    }
    if snapshot.waits_for_answer() {
        found.push(Blocker::Unanswered);
    }
    let is_idle = snapshot.unfinished.is_empty() && !found.iter().any(Blocker::forbids_new_runs);
    if is_idle && roster.lead().is_none() && snapshot.owes_run() {
        found.push(Blocker::NoAgent);
    }
    // A run that is set for later meets the rest when its time has come.
    let due_run = run.filter(|run| run.pending().is_some_and(|pending| pending.delay().is_none()));
    let tries_command = snapshot.unfinished.is_empty() && snapshot.wakeups.iter().any(|it| it.runs_command);
    let is_to_land = landing::is_due(snapshot);
    if snapshot.sandbox_problem.is_some() && (due_run.is_some() || tries_command || is_to_land) {
        found.push(Blocker::NoSandbox);
    }
    if is_to_land && task.landing.setback.is_some() {
        found.push(Blocker::Setback);
    }
    if due_run.is_some() || is_to_land || (task.is_batch() && task.is_open()) {
        found.extend(of_foundation(snapshot));
    }
    if let Some(run) = due_run {
        if task.low_disk.is_some() {
            found.push(Blocker::LowDisk);
        }
        let new_turn = run.is_iteration() && settings.is_loop();
        let mut gauges = snapshot.budgets.clone();
        if new_turn {
            gauges.extend(caps::of_loop(&task.tally, settings));
        }
        found.extend(gauges.into_iter().filter(Gauge::is_reached).map(Blocker::Cap));
        found.extend(
            caps::streaks(new_turn, &task.tally, settings, snapshot.awake).into_iter().map(Blocker::Streak),
        );
    }
    // A late check starts no CLI.
    if let Some(run) = due_run.filter(|run| !run.is_late_check()) {
        if let Some(hold) = roster.agent(run.agent).held {
            found.push(Blocker::ProviderHeld(hold));
        }
        if roster.runtime(run.runtime).offline.is_some() {
            found.push(Blocker::Offline);
        }
    }
    found.sort_by_key(Blocker::rank);
    found
}

/// Lists what is missing from the files that the task is to start from.
fn of_foundation(snapshot: &Snapshot) -> Vec<Blocker> {
    let task = &snapshot.task;
    let mut found = Vec::new();
    if !task.is_batch() || snapshot.base == Some(BaseCheck::Due) {
        found.extend(predecessors::awaited(snapshot).map(Blocker::Predecessor));
    }
    match snapshot.base {
        Some(BaseCheck::Red | BaseCheck::Broken(_)) => found.push(Blocker::UnfitBase),
        None if task.is_item() => found.push(Blocker::UnfitBase),
        Some(BaseCheck::Due) if task.is_item() => found.push(Blocker::UncheckedBase),
        Some(BaseCheck::Due | BaseCheck::Settled) | None => {}
    }
    found
}

/// Returns what the first thing that holds the task up says.
pub fn foremost_activity(snapshot: &Snapshot) -> Option<Activity> {
    foremost(snapshot)?.describe(snapshot).1
}

/// Returns the first thing that keeps a pending run from starting.
pub fn of_run(snapshot: &Snapshot, run: &RunRow) -> Option<Blocker> {
    blockers(snapshot, Some(run)).into_iter().find(|blocker| blocker.reach() != Reach::NewRuns)
}

/// Returns the first thing that keeps the task as a whole from going on by itself.
pub fn foremost(snapshot: &Snapshot) -> Option<Blocker> {
    let mut all = blockers(snapshot, None);
    for run in snapshot.pending_runs() {
        all.extend(blockers(snapshot, Some(run)));
    }
    all.into_iter().filter(|blocker| blocker.reach() != Reach::OneRun).min_by_key(Blocker::rank)
}

/// Says whether Drover may give the task another run by itself.
pub fn may_add_runs(snapshot: &Snapshot) -> bool {
    snapshot.task.is_open() && !blockers(snapshot, None).iter().any(Blocker::forbids_new_runs)
}

impl Blocker {
    pub fn reach(&self) -> Reach {
        match self {
            Self::Stopped
            | Self::TakenOver
            | Self::Alert(Alert::ApprovedActionFailed | Alert::ApprovedActionUnknown) => Reach::Everything,
            Self::Alert(Alert::StepErrors | Alert::CrashLoop | Alert::SandboxWall | Alert::WakeupExpired)
            | Self::InTerminal
            | Self::NoSandbox
            | Self::LowDisk
            | Self::NoAgent
            | Self::UnfitBase
            | Self::UncheckedBase
            | Self::Setback
            | Self::Predecessor(_)
            | Self::Cap(_)
            | Self::Streak(_)
            | Self::Paused => Reach::Starts,
            Self::Unanswered => Reach::NewRuns,
            Self::ProviderHeld(_) | Self::Offline => Reach::OneRun,
        }
    }

    fn forbids_new_runs(&self) -> bool {
        match self.reach() {
            Reach::Everything | Reach::NewRuns => true,
            Reach::Starts | Reach::OneRun => false,
        }
    }

    /// Says whether Resume ends it.
    pub fn ends_with_resume(&self) -> bool {
        match self {
            Self::Alert(_) | Self::Stopped | Self::TakenOver | Self::Streak(_) | Self::Paused => true,
            // Resume has the machine looked at again, and they come back if it is no better.
            Self::NoSandbox | Self::LowDisk | Self::Setback => true,
            Self::UnfitBase => true,
            Self::Predecessor(before) => before.prospect == Prospect::Dropped,
            Self::InTerminal
            | Self::UncheckedBase
            | Self::NoAgent
            | Self::Cap(_)
            | Self::Unanswered
            | Self::ProviderHeld(_)
            | Self::Offline => false,
        }
    }

    /// Orders blockers for display. What needs the user comes before their own pause, so a pause hides nothing.
    fn rank(&self) -> u8 {
        match self {
            Self::InTerminal => 0,
            Self::Alert(_) => 1,
            Self::Stopped | Self::TakenOver => 2,
            Self::NoAgent | Self::NoSandbox | Self::UnfitBase | Self::Setback => 3,
            Self::Predecessor(Predecessor { prospect: Prospect::Dropped, .. }) => 3,
            // They promise to go on by themselves, which is true only if nothing above is in the way.
            Self::Cap(Gauge { cap: Cap::DailySpend, .. }) | Self::LowDisk => 7,
            Self::Cap(_) => 4,
            Self::Streak(_) => 5,
            Self::Paused => 6,
            Self::Unanswered => 8,
            Self::Predecessor(Predecessor { prospect: Prospect::Moving, .. }) => 10,
            Self::Predecessor(_) => 9,
            Self::UncheckedBase => 11,
            Self::ProviderHeld(_) => 12,
            Self::Offline => 13,
        }
    }

    /// Returns when it ends by itself, if it is the daily cap.
    pub fn ends_at(&self, snapshot: &Snapshot) -> Option<Time> {
        snapshot.midnight.filter(|_| matches!(self, Self::Cap(Gauge { cap: Cap::DailySpend, .. })))
    }

    pub fn cause(&self, snapshot: &Snapshot) -> Cause {
        self.describe(snapshot).0
    }
}
