//! When the engine lands an item on its batch's branch, and what the item says when it cannot.

use drover_model::{BaseCheck, Progress, Setback};
use drover_protocol::{ActivityState, Cause, NextAction, TaskStatus, display};

use super::{Snapshot, blockers, draft::Draft, predecessors, pull_request};

/// How often an item that cannot land goes back to its agent, without a word from the user.
pub const HAND_BACKS_MAX: u32 = 3;

/// A job that the engine does by itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chore {
    /// Make a batch's branch, and check it.
    OpenBatch,
    Land,
    /// Take in what is new on the pull request, and send the agent to fix what it needs.
    CatchUp,
    /// Push that fix.
    Push,
}

/// Says whether it is an item whose work is complete, and has not landed.
pub(super) fn is_due(snapshot: &Snapshot) -> bool {
    let task = &snapshot.task;
    task.is_item()
        && task.is_open()
        && task.status() == TaskStatus::InReview
        && task.progress == Progress::Complete
        && snapshot.unfinished.is_empty()
        && !snapshot.owes_run()
}

/// Says whether it is being landed, or is in line for that.
pub(super) fn is_under_way(snapshot: &Snapshot) -> bool {
    is_due(snapshot) && (snapshot.has_job || blockers::blockers(snapshot, None).is_empty())
}

/// Returns the job that the task is to have waiting.
pub fn chore(snapshot: &Snapshot) -> Option<Chore> {
    if snapshot.has_job || !snapshot.task.is_open() {
        return None;
    }
    if is_under_way(snapshot) {
        return Some(Chore::Land);
    }
    if let Some(chore) = pull_request::chore(snapshot) {
        return Some(chore);
    }
    let may_open = snapshot.sandbox_problem.is_none() && predecessors::awaited(snapshot).next().is_none();
    (snapshot.has_moving_items() && may_open && snapshot.base == Some(BaseCheck::Due))
        .then_some(Chore::OpenBatch)
}

pub(super) fn under_way() -> Draft {
    Draft::new(
        ActivityState::Running,
        Cause::Landing,
        "Its work is complete, and is landing on the batch's branch.",
    )
}

pub(super) fn describe_setback(snapshot: &Snapshot) -> Draft {
    let task = &snapshot.task;
    let not_landed = |message: String| {
        Draft::new(ActivityState::AwaitingUser, Cause::NotLanded, message).action(NextAction::Resume)
    };
    match &task.landing.setback {
        Some(Setback::HandedBackTooOften(why)) => not_landed(format!(
            "It went back to its agent {HAND_BACKS_MAX} times, and still cannot land. {why}"
        ))
        .advice("Send a message that steers it, resume to try again, or discard it."),
        Some(Setback::Error(problem)) => {
            not_landed(format!("It cannot land. {}", display::excerpt(&problem.message, 300)))
                .advice(format!("{} Then resume it.", problem.advice))
        }
        Some(Setback::StrongWarning) | None => {
            let strong = Vec::from_iter(task.warnings.iter().filter(|warning| warning.strong));
            let first = strong.first().map(ToString::to_string).unwrap_or_default();
            let message =
                format!("It is held for {}. {first}", display::count(strong.len(), "strong warning"));
            Draft::new(ActivityState::AwaitingUser, Cause::StrongWarning, message)
                .advice("Look at its changes. Then accept them, send it back with a message, or discard it.")
                .action(NextAction::AcceptWarnings)
        }
    }
}
