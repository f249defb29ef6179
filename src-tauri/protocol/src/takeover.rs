//! Taking over an agent's session.

use std::collections::BTreeMap;

use crate::TaskId;

plain! {
    /// Stops the task, and holds its folder for as long as the caller holds the task's takeover lock.
    pub struct TakeOver {
        pub task: TaskId,
    }

    /// How to open an agent's session in its CLI's own interface.
    pub struct Interactive {
        pub agent: String,
        pub program: String,
        pub args: Vec<String>,
        pub env: BTreeMap<String, String>,
        pub folder: String,
    }
}
