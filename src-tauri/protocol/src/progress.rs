//! How far a task has come: its checklist, its caps and the evidence that it is done.

use crate::{RunId, SettingKey, TaskId, Time};

codes! {
    pub enum EvidenceKind {
        /// Drover ran `check_command`.
        Check = "check",
        /// An auditor compared the result with the task.
        Audit = "audit",
    }
}

plain! {
    pub struct PlanItem {
        pub text: String,
        #[serde(default)]
        pub done: bool,
    }

    /// How much of a cap is used, in the unit of its setting.
    pub struct CapUse {
        pub key: SettingKey,
        pub used: f64,
        pub limit: f64,
        /// For people, such as "$20.10 of $25.00".
        pub words: String,
        /// Says how tokens with no price were counted, if there are any.
        pub note: Option<String>,
        /// It is at 80% or more.
        pub near: bool,
    }

    pub struct Evidence {
        pub kind: EvidenceKind,
        pub passed: bool,
        /// The id of the files that it is about, unless nothing recorded them.
        pub tree: Option<String>,
        /// The task's files are no longer those.
        pub outdated: bool,
        pub at: Time,
        /// The run that was checked, or the auditor's.
        pub run: RunId,
        /// The command, or the auditor's name.
        pub by: String,
        /// The end of the command's output, or the auditor's gaps.
        pub text: String,
    }

    /// Raises the cap that has paused a task, and resumes it.
    #[ts(optional_fields)]
    pub struct RaiseCap {
        pub task: TaskId,
        /// Left out, it is the one that the task's next action suggests.
        pub value: Option<String>,
    }

    /// Archives the thread, drops the task's sessions and resets its counters, but not its spend.
    pub struct NewThread {
        pub task: TaskId,
    }

    /// The agents that this message would go to.
    pub struct GetRecipients {
        pub task: TaskId,
        pub text: String,
    }
}
