//! Rules on a task that start a run later. No tokens are spent meanwhile.

use crate::{Millis, TaskId, TaskStatus, Time};

plain! {
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Condition {
        At { at: Time },
        Every { every_ms: Millis },
        Status { task: TaskId, status: TaskStatus },
        /// All of the task's sub-tasks have completed, failed or closed.
        SubTasks,
        /// A shell command starts to succeed.
        Command { command: String },
    }

    pub struct Wakeup {
        pub id: i64,
        pub task: TaskId,
        pub condition: Condition,
        /// Such as "when T-3 is done".
        pub words: String,
        /// What the agent is told when it fires.
        pub note: String,
        /// The agent that set it.
        pub agent: Option<String>,
        pub times_left: u32,
        /// How its command last failed, which is where a mistyped one shows.
        pub last_try: Option<String>,
        /// Set if it goes by the clock.
        pub next_at: Option<Time>,
        pub expires_at: Time,
    }

    #[ts(optional_fields)]
    pub struct AddWakeup {
        pub task: TaskId,
        pub condition: Condition,
        pub note: Option<String>,
        /// Left out, it fires once.
        pub times: Option<u32>,
    }

    pub struct RemoveWakeup {
        pub wakeup: i64,
    }

    /// Oldest first.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ListWakeups {
        pub task: Option<TaskId>,
    }
}
