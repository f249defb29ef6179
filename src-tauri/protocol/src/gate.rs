use crate::{Risk, RunId, TaskId, Time};

codes! {
    pub enum GateMode {
        Gated = "gated",
        Strict = "strict",
        Auto = "auto",
    }

    pub enum GateState {
        /// Its run is waiting for the answer.
        Open = "open",
        /// Its run has ended. The answer resumes the session.
        Parked = "parked",
        Approved = "approved",
        Denied = "denied",
        Withdrawn = "withdrawn",
    }

    pub enum ActionKind {
        Command = "command",
        Edit = "edit",
        Read = "read",
        Fetch = "fetch",
        Tool = "tool",
        /// The agent asked for approval by itself, in its own words.
        Request = "request",
    }

    pub enum Approver {
        User = "user",
        Rule = "rule",
        AutoMode = "auto_mode",
    }

    /// What became of an approved action.
    pub enum Execution {
        /// It may run once, and has not yet.
        Granted = "granted",
        /// The work ended without it, so it may no longer run.
        Lapsed = "lapsed",
        Running = "running",
        Succeeded = "succeeded",
        Failed = "failed",
        /// Its run ended before it reported back.
        Unknown = "unknown",
    }

    pub enum RuleEffect {
        Ask = "ask",
        Allow = "allow",
    }
}

impl GateState {
    /// The user can still answer it.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Open | Self::Parked)
    }
}

plain! {
    pub struct Gate {
        pub id: String,
        pub task: TaskId,
        pub task_title: String,
        pub run: RunId,
        pub agent: String,
        pub project: Option<String>,
        /// Where the action would run.
        pub folder: String,
        pub kind: ActionKind,
        /// A command exactly as the agent gave it; for anything else, a line that names it.
        pub action: String,
        /// An edit's diff, or a tool's input.
        pub detail: Option<String>,
        pub risk: Risk,
        pub why: String,
        /// Approving it lets the action run outside the sandbox.
        pub outside_sandbox: bool,
        /// The rules that "always allow" would add to the project. With none, it is not on offer.
        pub always: Vec<String>,
        pub state: GateState,
        pub approved_by: Option<Approver>,
        pub execution: Option<Execution>,
        /// The user's note with a denial.
        pub note: Option<String>,
        pub opened_at: Time,
        pub decided_at: Option<Time>,
    }

    pub struct GateRule {
        pub id: i64,
        pub effect: RuleEffect,
        pub pattern: String,
        /// With none, it holds in every project.
        pub project: Option<String>,
    }
}
