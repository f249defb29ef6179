//! Trying a runtime out with one tiny real task.

use crate::{Problem, Spend, TaskId, Time};

codes! {
    pub enum TrialState {
        Running = "running",
        Passed = "passed",
        Failed = "failed",
    }

    /// What a trial tries, in order.
    pub enum TrialStep {
        Command = "command",
        Gate = "gate",
        Tool = "tool",
        Resume = "resume",
    }
}

plain! {
    /// Starts a trial, unless the runtime has one under way. It spends money, so a client asks the user first.
    pub struct TryRuntime {
        pub runtime: String,
    }

    /// The latest trial of each runtime that has had one.
    pub struct ListTrials {}

    pub struct TrialFinding {
        pub step: TrialStep,
        /// The step in words, such as "Runs a command".
        pub label: String,
        pub worked: bool,
        /// Why it did not work.
        pub cause: Option<String>,
    }

    pub struct Trial {
        pub runtime: String,
        /// It is deleted when the trial ends.
        pub task: TaskId,
        pub state: TrialState,
        /// One for each step, once it has ended.
        pub findings: Vec<TrialFinding>,
        /// What cut it short.
        pub problem: Option<Problem>,
        /// The sandbox was on.
        pub sandbox: bool,
        #[serde(flatten)]
        pub spend: Spend,
        pub started_at: Time,
    }
}
