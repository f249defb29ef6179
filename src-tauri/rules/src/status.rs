//! How runs move a task across the board.

use drover_protocol::{RunState, TaskStatus};

/// The status once a task's last unfinished run has ended in `state`.
pub fn after_last_run(status: TaskStatus, state: RunState) -> TaskStatus {
    match (status, state) {
        _ if status.is_closed() => status,
        (_, RunState::Completed) => TaskStatus::InReview,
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
