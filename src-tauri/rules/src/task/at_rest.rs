//! What a task with no run says: that it has completed, failed, been stopped or not begun.

use drover_model::{AssignedTo, Ending, RunRow};
use drover_protocol::{
    Activity, ActivityState, Canceller, Cause, NextAction, PullRequestState, Reason, TaskKind, TaskStatus,
    display, session::Failure,
};

use super::{Snapshot, activity::of_new_task, draft::Draft, pull_request};
use crate::{evidence, failure};

/// Describes a task that has no run, no blocker and nothing to wait for.
pub fn activity(snapshot: &Snapshot) -> Activity {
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

/// Describes the failure that an open task with no run has stopped at, if it has.
pub fn open_failure(snapshot: &Snapshot) -> Option<Activity> {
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

pub fn unassigned() -> Draft {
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
