//! The one answer to "why is this task not moving?".

use drover_model::{Active, Delay, Pending, Phase, RunRow, Stage, Wait};
use drover_protocol::{
    Activity, ActivityState, Cause, FailureReason, NextAction, NoticeKind, Reason, TaskId, Time, display,
};

use super::{AtGate, Snapshot, at_rest, batch, blockers::Blocker, draft::Draft, landing};
use crate::{
    deadline::{self, STALLED_AFTER},
    failure,
};

/// Where several activities apply, the first of these wins.
const PRECEDENCE: [ActivityState; 9] = {
    use ActivityState::*;
    [Gated, Running, Paused, AwaitingUser, Error, Waiting, RateLimited, Completed, Idle]
};

/// Returns what a task says before it is first reconciled.
pub fn of_new_task(now: Time) -> Activity {
    Activity { since: now, ..at_rest::unassigned().activity }
}

/// Works out the activity of a task whose foremost blocker is `blocker`. Its `since` is kept for as long as the state
/// and its reason last.
pub(super) fn of(snapshot: &Snapshot, blocker: Option<&Blocker>) -> Activity {
    let mut all = Vec::new();
    // While the user is in the terminal, that says it all for the runs.
    if !snapshot.in_terminal {
        all.extend(snapshot.unfinished.iter().filter_map(|run| of_unfinished(snapshot, run, blocker)));
    }
    all.extend(snapshot.gate.as_ref().map(of_gate));
    all.extend(of_questions(snapshot));
    if landing::is_under_way(snapshot) {
        all.push(landing::under_way().activity);
    }
    let failure = at_rest::open_failure(snapshot);
    // A batch's own run, which only a message starts, speaks for it until that is over.
    let items = snapshot.items.as_ref().filter(|_| all.is_empty() && snapshot.unfinished.is_empty());
    match blocker {
        _ if items.is_some() => all.extend(items.map(|items| batch::activity(snapshot, items, blocker))),
        // The user's pause must not take a failure out of Needs you.
        None | Some(Blocker::Paused) if failure.is_some() => all.extend(failure),
        Some(blocker) => all.extend(blocker.describe(snapshot).1),
        None => all.extend(of_wakeups(snapshot)),
    }
    let rank = |activity: &Activity| {
        let only_queued = activity.reason == Cause::Queued.into();
        (PRECEDENCE.iter().position(|state| *state == activity.state), only_queued)
    };
    let activity = all.into_iter().min_by_key(rank).unwrap_or_else(|| at_rest::activity(snapshot));
    let previous = &snapshot.task.standing.activity;
    Activity { since: if same(previous, &activity) { previous.since } else { snapshot.now }, ..activity }
}

/// Says whether two activities are one spell, though the wording may have changed.
pub fn same(a: &Activity, b: &Activity) -> bool {
    (a.state, a.reason, a.resume_at, a.stalled) == (b.state, b.reason, b.resume_at, b.stalled)
}

/// Says whether the work has completed, is still to be reviewed, and has failed its check.
pub(super) fn check_failed(snapshot: &Snapshot, activity: &Activity) -> bool {
    activity.action == Some(NextAction::Review) && snapshot.evidence.is_some_and(|(_, passed)| !passed)
}

pub fn folder_wait(holder: Option<TaskId>) -> String {
    match holder {
        Some(holder) => format!("Waiting for the folder, held by {holder}."),
        None => "Waiting for the folder.".to_owned(),
    }
}

/// Marks an active activity as stale, since with no engine alive nothing really moves.
pub fn without_engine(activity: Activity) -> Activity {
    if !activity.state.is_active() {
        return activity;
    }
    Activity {
        message: format!("Not moving: Drover is not running. Last known: {}", activity.message),
        advice: Some("Start Drover, and the work carries on.".to_owned()),
        stale: true,
        stalled: false,
        ..activity
    }
}

/// Rewords the activity of completed work whose files have changed since its check or audit.
pub fn with_outdated_evidence(activity: Activity) -> Activity {
    let is_open = activity.action.is_some();
    Activity {
        reason: Cause::Finished.into(),
        message:
            "The work is finished, but files have changed since it was checked, so that result is outdated."
                .to_owned(),
        advice: is_open.then(|| "Check it again before you trust it.".to_owned()),
        ..activity
    }
}

fn of_unfinished(snapshot: &Snapshot, run: &RunRow, blocker: Option<&Blocker>) -> Option<Activity> {
    match &run.phase {
        Phase::Active(active) => {
            let pauses = matches!(blocker, Some(Blocker::Paused | Blocker::Cap(_) | Blocker::Streak(_)));
            Some(of_active(snapshot, run, active, pauses))
        }
        Phase::Pending(pending) => Some(of_pending(snapshot, run, pending)?.activity),
        Phase::Finished(_) => None,
    }
}

fn attempt_words(run: &RunRow) -> String {
    if run.attempt > 1 { format!(" (attempt {})", run.attempt) } else { String::new() }
}

fn of_active(snapshot: &Snapshot, run: &RunRow, active: &Active, pauses: bool) -> Activity {
    let agent = &snapshot.roster.agent(run.agent).name;
    let again = attempt_words(run);
    let then = if pauses { " The task pauses after this run." } else { "" };
    let (cause, message) = if active.stop_requested.is_some() {
        (Cause::Stopping, format!("Stopping {agent}."))
    } else if active.stage == Stage::Checking || (run.is_late_check() && active.stage == Stage::Preparing) {
        (Cause::Checking, format!("Running the check on {agent}'s work.{then}"))
    } else if active.stage == Stage::SettingUp {
        (Cause::Starting, format!("The set-up command is preparing {agent}'s worktree.{then}"))
    } else if !active.is_up {
        (Cause::Starting, format!("{agent} is starting{again}.{then}"))
    } else if deadline::is_stalled(active, snapshot.awake) {
        let message = format!("{agent} has shown no sign of life for {}.", display::duration(STALLED_AFTER));
        let draft = Draft::new(ActivityState::Running, Cause::Working, message)
            .advice("See where its transcript ends. If it is stuck, stop it and rerun.")
            .action(NextAction::Stop);
        return Activity { stalled: true, ..draft.activity };
    } else if run.is_audit() {
        (Cause::Auditing, format!("{agent} is auditing the work{again}.{then}"))
    } else if snapshot.task.planning {
        (Cause::Working, format!("{agent} is making a plan{again}.{then}"))
    } else {
        (Cause::Working, format!("{agent} is working{again}.{then}"))
    };
    Draft::new(ActivityState::Running, cause, message).activity
}

/// Describes a pending run, unless a blocker of the whole task speaks for it.
fn of_pending(snapshot: &Snapshot, run: &RunRow, pending: &Pending) -> Option<Draft> {
    if pending.blocker == Some(Cause::RuntimeOffline) {
        let runtime = snapshot.roster.runtime(run.runtime);
        let problem = &runtime.offline.as_ref()?.problem;
        let draft = Draft::new(ActivityState::Waiting, Cause::RuntimeOffline, &problem.message);
        return Some(
            draft.advice(&problem.advice).action(NextAction::FixRuntime { runtime: runtime.name.clone() }),
        );
    }
    if pending.blocker.is_some() {
        return None;
    }
    let agent = &snapshot.roster.agent(run.agent).name;
    Some(match pending.wait {
        Wait::Slot => Draft::new(
            ActivityState::Running,
            Cause::Queued,
            format!("Queued for {agent}, until a slot is free."),
        ),
        Wait::Folder => Draft::new(ActivityState::Waiting, Cause::DirectoryBusy, folder_wait(None)),
        Wait::Time(delay) => of_delay(snapshot, run, delay),
    })
}

fn of_delay(snapshot: &Snapshot, run: &RunRow, Delay { until, cause }: Delay) -> Draft {
    use drover_model::DelayCause::*;
    let agent = &snapshot.roster.agent(run.agent).name;
    let message = match cause {
        Scheduled => format!("Set for later, with {agent}."),
        UsageLimit => format!("{agent} is at its usage limit, and goes on at the reset."),
        ProviderUnreachable => format!("{agent}'s provider cannot be reached. Drover keeps trying."),
        Declined => match &snapshot.task.tally.streaks.declined {
            Some(declined) => declined.why.clone(),
            None => "Waiting to look again.".to_owned(),
        },
        RetryBackoff => {
            let failed = snapshot.last().and_then(|last| last.ending()?.reason());
            let why = failed.map_or("The last run failed", failure::title);
            format!("{why}. {agent} will try again{}.", attempt_words(run))
        }
    };
    let state = if cause == UsageLimit { ActivityState::RateLimited } else { ActivityState::Waiting };
    Draft::new(state, cause.into(), message).action(NextAction::Resume).until(Some(until))
}

fn of_wakeups(snapshot: &Snapshot) -> Option<Activity> {
    if snapshot.wakeups.is_empty() || !snapshot.unfinished.is_empty() {
        return None;
    }
    let mut words = Vec::new();
    for wakeup in &snapshot.wakeups {
        if !words.contains(&wakeup.words.as_str()) {
            words.push(&wakeup.words);
        }
    }
    let draft =
        Draft::new(ActivityState::Waiting, Cause::Scheduled, format!("It wakes {}.", words.join(", or ")));
    let first = snapshot.wakeups.iter().filter_map(|wakeup| wakeup.next_at).min();
    Some(draft.action(NextAction::Resume).until(first).activity)
}

pub fn gate_message(agent: &str, action: &str) -> String {
    format!("{agent} needs your approval for “{}”.", display::excerpt(action, 200))
}

fn of_gate(AtGate { id, agent, action, why, parked }: &AtGate) -> Activity {
    let (cause, then) = if *parked {
        (Cause::Parked, " Its run has ended, and your answer resumes it.")
    } else {
        (Cause::ApprovalNeeded, "")
    };
    let draft = Draft::new(ActivityState::Gated, cause, gate_message(agent, action) + then);
    draft.advice(display::excerpt(why, 500)).action(NextAction::Decide { gate: id.clone() }).activity
}

pub fn question_message(agent: &str, kind: NoticeKind, text: &str) -> String {
    let verb = if kind == NoticeKind::Blocked { "cannot go on" } else { "asks" };
    format!("{agent} {verb}: {}", display::excerpt(text, 300))
}

fn of_questions(snapshot: &Snapshot) -> Option<Activity> {
    let questions = &snapshot.questions;
    if questions.is_empty() {
        return None;
    }
    let each =
        questions.iter().map(|question| question_message(&question.agent, question.kind, &question.text));
    let message = Vec::from_iter(each).join(" ");
    let mut activity =
        Draft::new(ActivityState::AwaitingUser, Cause::Question, message).action(NextAction::Reply).activity;
    if questions.iter().any(|question| question.kind == NoticeKind::Blocked) {
        activity.reason = Reason::Failure(FailureReason::AgentBlocked);
    }
    Some(activity)
}
