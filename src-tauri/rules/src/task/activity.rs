//! The one answer to "why is this task not moving?".

use drover_model::{Active, AssignedTo, Delay, Ending, Pending, Phase, RunRow, Stage, Wait};
use drover_protocol::{
    Activity, ActivityState, Canceller, Cause, FailureReason, InboxKind, NextAction, NoticeKind,
    PullRequestState, Reason, TaskId, TaskKind, TaskStatus, Time, display, session::Failure,
};

use super::{AtGate, Snapshot, batch, blockers::Blocker, draft::Draft, landing, pull_request};
use crate::{
    deadline::{self, STALLED_AFTER},
    evidence, failure,
};

/// Where several activities apply, the first of these wins.
const PRECEDENCE: [ActivityState; 9] = {
    use ActivityState::*;
    [Gated, Running, Paused, AwaitingUser, Error, Waiting, RateLimited, Completed, Idle]
};

/// Returns what a task says before it is first reconciled.
pub fn of_new_task(now: Time) -> Activity {
    Activity { since: now, ..unassigned().activity }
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
    all.extend(landing::is_under_way(snapshot).then(|| landing::under_way().activity));
    let failure = failure_at_rest(snapshot);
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
    let activity = all.into_iter().min_by_key(rank).unwrap_or_else(|| at_rest(snapshot));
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

/// Returns why a task needs the user, gates, questions and reviews aside.
pub fn needs_user(activity: &Activity) -> Option<InboxKind> {
    let is = |cause: Cause| activity.reason == cause.into();
    match activity.state {
        ActivityState::Error => Some(InboxKind::Error),
        ActivityState::Paused if is(Cause::TakenOver) => Some(InboxKind::TakenOver),
        ActivityState::Paused if is(Cause::SandboxUnavailable) || is(Cause::SandboxWall) => {
            Some(InboxKind::Sandbox)
        }
        ActivityState::Paused if is(Cause::LowDisk) || is(Cause::DiskCap) => Some(InboxKind::LowDisk),
        // The task that it comes after is what needs the user.
        ActivityState::Paused if is(Cause::PredecessorStuck) => None,
        ActivityState::Paused if is(Cause::PredecessorDropped) || is(Cause::RedBase) || is(Cause::NoBase) => {
            Some(InboxKind::Landing)
        }
        ActivityState::Paused => (!is(Cause::User)).then_some(InboxKind::Cap),
        ActivityState::AwaitingUser if is(Cause::PlanReady) => Some(InboxKind::Plan),
        ActivityState::AwaitingUser if is(Cause::PushReady) || is(Cause::PullRequestStuck) => {
            Some(InboxKind::PullRequest)
        }
        ActivityState::AwaitingUser if is(Cause::ItemsLeft) => Some(InboxKind::Batch),
        ActivityState::AwaitingUser if is(Cause::StrongWarning) || is(Cause::NotLanded) => {
            Some(InboxKind::Landing)
        }
        ActivityState::AwaitingUser => is(Cause::WakeupExpired).then_some(InboxKind::WakeupExpired),
        ActivityState::Running => activity.stalled.then_some(InboxKind::Stalled),
        ActivityState::Waiting => is(Cause::RuntimeOffline).then_some(InboxKind::RuntimeOffline),
        ActivityState::Idle
        | ActivityState::RateLimited
        | ActivityState::Gated
        | ActivityState::Completed => None,
    }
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

/// Describes the failure that an open task with no run has stopped at, if it has.
fn failure_at_rest(snapshot: &Snapshot) -> Option<Activity> {
    if !snapshot.unfinished.is_empty() || snapshot.task.status().is_closed() {
        return None;
    }
    let run = snapshot.outcome()?;
    if let Ending::Failed(failure) = run.ending()? { Some(of_failure(snapshot, run, failure)) } else { None }
}

fn of_failure(snapshot: &Snapshot, run: &RunRow, failure: &Failure) -> Activity {
    let message = format!("{}: {}", failure::title(failure.reason), display::excerpt(&failure.words, 300));
    let action = match failure.guard {
        Some(guard) => NextAction::WaiveGuard { guard },
        None => NextAction::Rerun { run: run.uuid.clone() },
    };
    Activity {
        state: ActivityState::Error,
        reason: Reason::Failure(failure.reason),
        message: message.trim_end_matches([':', ' ']).to_owned(),
        advice: Some(failure::advice(failure.reason, snapshot.roster.runtime(run.runtime).kind)),
        action: Some(action),
        ..of_new_task(snapshot.now)
    }
}

/// Describes a task that has no run, no blocker and nothing to wait for.
fn at_rest(snapshot: &Snapshot) -> Activity {
    let outcome = snapshot.outcome().and_then(|run| Some((run, run.ending()?)));
    let draft = match outcome {
        Some((run, Ending::Completed)) => completed(snapshot, run),
        _ if snapshot.task.status().is_closed() => {
            Draft::new(ActivityState::Idle, Cause::Closed, "This task is closed.")
        }
        Some((run, Ending::Failed(failure))) => return of_failure(snapshot, run, failure),
        Some((_, Ending::Cancelled(by))) => cancelled(snapshot, *by),
        None => not_started(snapshot),
    };
    draft.activity
}

fn completed(snapshot: &Snapshot, run: &RunRow) -> Draft {
    let task = &snapshot.task;
    let agent = &snapshot.roster.agent(run.agent).name;
    let cause = if task.tally.passed { Cause::Verified } else { Cause::Finished };
    let draft = |message| Draft::new(ActivityState::Completed, cause, message);
    let message = evidence::completion(agent, snapshot.evidence);
    if task.status().is_closed() && task.is_item() && task.landing.reached.is_none() {
        Draft::new(
            ActivityState::Idle,
            Cause::Closed,
            "It was discarded or closed, and is not on its batch's branch.",
        )
    } else if task.status().is_closed() && task.is_item() {
        draft(format!("It has landed. {message}"))
    } else if task.status().is_closed()
        && task.following.as_ref().is_some_and(|it| it.news.state == PullRequestState::Merged)
    {
        draft("Its pull request has been merged.".to_owned())
    } else if task.status().is_closed() {
        draft(message)
    } else if snapshot.has_proposal() {
        Draft::new(ActivityState::AwaitingUser, Cause::PlanReady, format!("{agent} has proposed a plan."))
            .advice("Accept it, amend it or ask for changes.")
            .action(NextAction::AcceptPlan)
    } else if let Some(draft) = pull_request::describe(snapshot) {
        draft
    } else if task.kind == TaskKind::Chat || snapshot.settings.is_read_only() {
        draft(format!("{agent} has replied.")).action(NextAction::Reply)
    } else if snapshot.evidence.is_some_and(|(_, passed)| !passed) {
        let advice = "The thread has the output. Send the agent back, or review the work as it is.";
        draft(message).advice(advice).action(NextAction::Review)
    } else {
        draft(message + " The work is ready for review.").action(NextAction::Review)
    }
}

fn cancelled(snapshot: &Snapshot, by: Canceller) -> Draft {
    let message = match by {
        Canceller::User | Canceller::GateParked | Canceller::TakenOver => "You stopped this task.",
        Canceller::TaskArchived => "Its run was stopped when the task was archived.",
        Canceller::TaskClosed
        | Canceller::TaskDeleted
        | Canceller::TaskReassigned
        | Canceller::TaskMovedToBacklog
        | Canceller::AgentArchived
        | Canceller::LeftTeam
        | Canceller::Superseded
        | Canceller::Redirected
        | Canceller::Cap
        | Canceller::Counting
        | Canceller::LowDisk
        | Canceller::SandboxWall
        | Canceller::ApprovedActionFailed => return not_started(snapshot),
    };
    let draft = Draft::new(ActivityState::Idle, Cause::Stopped, message);
    if snapshot.task.archived {
        draft.advice("Restore it from the archive to go on.")
    } else {
        draft.action(NextAction::Resume)
    }
}

fn unassigned() -> Draft {
    Draft::new(ActivityState::Idle, Cause::NotStarted, "No agent is assigned.").action(NextAction::Assign)
}

fn not_started(snapshot: &Snapshot) -> Draft {
    let idle = |message: &str| Draft::new(ActivityState::Idle, Cause::NotStarted, message);
    match snapshot.task.assignee {
        AssignedTo::Nobody => unassigned(),
        AssignedTo::Agent(agent) if snapshot.roster.lead().is_none() => {
            idle(&format!("Its agent, {}, is archived.", snapshot.roster.agent(agent).name))
                .action(NextAction::Assign)
        }
        AssignedTo::Agent(_) | AssignedTo::Team(_) => {
            let in_backlog = snapshot.task.status() == TaskStatus::Backlog;
            idle(if in_backlog { "In the backlog." } else { "Not started." }).action(NextAction::Start)
        }
    }
}
