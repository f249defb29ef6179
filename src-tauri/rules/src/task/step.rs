//! What the reconciler asks the engine to do.

use drover_model::{RunKey, RunRow, StopReason};
use drover_protocol::{HistoryKind, Reason};

#[derive(Debug)]
pub enum Step {
    /// Store a new pending run. The engine gives it its ids.
    Create(Box<RunRow>),
    /// Store a pending run as it now is.
    Update(Box<RunRow>),
    Stop {
        run: RunKey,
        reason: StopReason,
    },
    /// Add a line about a run to the task's history.
    Log {
        run: RunKey,
        kind: HistoryKind,
        reason: Option<Reason>,
        message: String,
    },
    /// Put a question to the user on behalf of a run.
    Ask {
        run: RunKey,
        question: String,
    },
    /// Drop the wake-ups that agents have set.
    DropAgentWakeups,
    /// Tell the parent's thread that this sub-task has come to rest with a run.
    ReportToParent {
        run: RunKey,
    },
    /// Tell the history and the board that the task has closed itself, as there was nothing in it for the user.
    NoteQuietClose,
}
