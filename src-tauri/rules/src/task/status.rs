//! A task's column on the board.

use drover_model::Alert;
use drover_protocol::{NoticeKind, TaskStatus};

use super::Snapshot;

/// Works out the column. The user's choice stands. Otherwise a task is in progress from the start of a run, for as
/// long as it has a run, waits for an answer or sleeps.
pub(super) fn of(snapshot: &Snapshot) -> TaskStatus {
    let task = &snapshot.task;
    let before = task.standing.status;
    if let Some(chosen) = task.chosen_status {
        chosen
    } else if let Some(items) = &snapshot.items {
        super::batch::status(snapshot, items.progress)
    } else if snapshot.has_active_run() {
        TaskStatus::InProgress
    } else if !snapshot.unfinished.is_empty() {
        before
    } else if snapshot.questions.iter().any(|question| question.kind == NoticeKind::Blocked) {
        TaskStatus::Blocked
    } else if before != TaskStatus::InProgress || snapshot.waits_for_answer() || snapshot.is_asleep() {
        before
    } else if task.alerts.contains(&Alert::WakeupExpired) {
        TaskStatus::Blocked
    } else {
        TaskStatus::Todo
    }
}

/// Says whether giving a task in this status to an agent starts it.
pub fn starts_on_assignment(status: TaskStatus) -> bool {
    status != TaskStatus::Backlog && !status.is_closed()
}

/// Says whether the user's move hands an assigned task to its agent.
pub fn starts_on_move(from: TaskStatus, to: TaskStatus) -> bool {
    from == TaskStatus::Backlog && matches!(to, TaskStatus::Todo | TaskStatus::InProgress)
}
