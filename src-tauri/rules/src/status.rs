//! How runs move a task across the board.

use drover_protocol::{FailureReason, TaskStatus};

/// The status once a task's last unfinished run has ended, with `failure` unless it completed. `waits` is
/// whether a gate or a question is still to be answered.
pub fn after_last_run(status: TaskStatus, failure: Option<FailureReason>, waits: bool) -> TaskStatus {
    match (status, failure) {
        _ if status.is_closed() => status,
        (_, Some(FailureReason::AgentBlocked)) => TaskStatus::Blocked,
        _ if waits => status,
        (_, None) => TaskStatus::InReview,
        (TaskStatus::InProgress, _) => TaskStatus::Todo,
        _ => status,
    }
}

/// Whether giving a task in this status to an agent starts it.
pub fn starts_on_assignment(status: TaskStatus) -> bool {
    status != TaskStatus::Backlog && !status.is_closed()
}

/// Whether the user's move hands an assigned task to its agent.
pub fn starts_on_move(from: TaskStatus, to: TaskStatus) -> bool {
    from == TaskStatus::Backlog && matches!(to, TaskStatus::Todo | TaskStatus::InProgress)
}
