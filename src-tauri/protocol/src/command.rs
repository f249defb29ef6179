//! The requests that change something. Projects, agents and runtimes go by name in any letter case, a
//! project also by its path, and a run or a gate by its id or a unique prefix.

use std::collections::BTreeMap;

use crate::{Attachment, Priority, Rates, RuleEffect, Scope, SettingKey, TaskId, TaskStatus, Time, Timing};

plain! {
    #[ts(optional_fields)]
    pub struct AddProject {
        /// Absolute, or starting with `~`.
        pub path: String,
        pub name: Option<String>,
    }

    /// Points a project at the folder that it has been moved to. Its tasks, worktrees and checkpoints follow.
    pub struct MoveProject {
        pub project: String,
        /// Absolute, or starting with `~`.
        pub path: String,
    }

    /// Forgets a project and archives its tasks. The folder is not touched.
    pub struct RemoveProject {
        pub project: String,
    }

    /// Registers a command that speaks the Agent Client Protocol.
    pub struct AddRuntime {
        pub name: String,
        pub command: Vec<String>,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct EditRuntime {
        pub runtime: String,
        pub enabled: Option<bool>,
        /// Empty goes back to the one on the PATH.
        pub path: Option<String>,
    }

    #[ts(optional_fields)]
    pub struct RemoveRuntime {
        pub runtime: String,
        /// The runtime that its agents move to.
        pub replacement: Option<String>,
    }

    /// Looks for every CLI again, reads its version and sign-in, and probes the sandbox.
    pub struct ProbeRuntimes {}

    /// What is left out stays as it is.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct AgentFields {
        /// Empty is the CLI's default.
        pub model: Option<String>,
        /// Empty is the CLI's default.
        pub effort: Option<String>,
        pub instructions: Option<String>,
        /// Variables to set, and with null, to remove.
        pub env: Option<BTreeMap<String, Option<String>>>,
        pub args: Option<Vec<String>>,
        /// 0 is no limit of its own.
        pub max_concurrent_runs: Option<u32>,
        /// Empty is none.
        pub fallback: Option<String>,
        /// Skills to attach, and with false, to detach.
        pub skills: Option<BTreeMap<String, bool>>,
    }

    pub struct AddAgent {
        pub name: String,
        pub runtime: String,
        #[serde(flatten)]
        pub fields: AgentFields,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct EditAgent {
        pub agent: String,
        pub name: Option<String>,
        pub runtime: Option<String>,
        /// Archiving cancels its runs. Their work waits until it is restored or replaced.
        pub archived: Option<bool>,
        /// When archiving: the agent that takes its open tasks, its automations, its seats and its place as a fallback.
        pub replacement: Option<String>,
        #[serde(flatten)]
        pub fields: AgentFields,
    }

    /// Makes an agent for each runtime that is online and has none.
    pub struct AddDefaultAgents {}

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Assignee {
        /// The default agent, made from a CLI on this machine if there is none yet.
        Default,
        /// An agent or a team. A runtime's name makes an agent of that name if there is none.
        Agent { name: String },
        Nobody,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Place {
        Project { project: String },
        /// The project that contains this folder. Failing that, the folder may become one.
        Around { folder: String, adopt: crate::Adopt },
        /// A folder that Drover makes for the task.
        Scratch,
    }

    /// An assigned task starts by itself, unless it is in the backlog.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct AddTask {
        /// Left out, it is taken from the start of the body.
        pub title: Option<String>,
        pub body: Option<String>,
        pub place: Option<Place>,
        pub assignee: Option<Assignee>,
        pub status: Option<TaskStatus>,
        pub priority: Option<Priority>,
        pub model: Option<String>,
        pub effort: Option<String>,
        pub start_at: Option<Time>,
        /// The address of the issue that it is for. If an open task has that already, the reply is that task.
        pub issue: Option<String>,
        /// It starts once these have landed.
        pub after: Option<Vec<TaskId>>,
        pub settings: Option<BTreeMap<SettingKey, String>>,
        pub attachments: Option<Vec<Attachment>>,
    }

    /// What is left out stays as it is.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct TaskFields {
        pub title: Option<String>,
        pub body: Option<String>,
        pub assignee: Option<Assignee>,
        pub status: Option<TaskStatus>,
        pub priority: Option<Priority>,
        /// Empty is the agent's.
        pub model: Option<String>,
        /// Empty is the agent's.
        pub effort: Option<String>,
        pub archived: Option<bool>,
        /// Replaces the tasks that it comes after.
        pub after: Option<Vec<TaskId>>,
    }

    pub struct EditTask {
        pub task: TaskId,
        #[serde(flatten)]
        pub fields: TaskFields,
    }

    /// Removes its text, thread and transcripts. Its spend stays in the usage totals.
    pub struct DeleteTask {
        pub task: TaskId,
    }

    /// Puts a copy in the backlog, with the task's text, attachments, agent and settings, and none of its work.
    pub struct DuplicateTask {
        pub task: TaskId,
    }

    /// Gives a copy of a task to another agent or model, in a folder of its own that starts where the task did.
    #[ts(optional_fields)]
    pub struct TryTask {
        pub task: TaskId,
        pub assignee: Assignee,
        pub model: Option<String>,
        pub effort: Option<String>,
    }

    /// Has the agent build the plan that it has proposed, in the same session.
    #[ts(optional_fields)]
    pub struct AcceptPlan {
        pub task: TaskId,
        /// The plan as the user has amended it. Left out, it is the proposal.
        pub plan: Option<String>,
    }

    /// Runs the current assignee.
    pub struct StartTask {
        pub task: TaskId,
        /// In a new session, and a new folder if Drover made the last one.
        pub fresh: bool,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct SendMessage {
        pub task: TaskId,
        pub text: String,
        /// Left out, it is `now`.
        pub timing: Option<Timing>,
        pub attachments: Option<Vec<Attachment>>,
    }

    /// Says something in the latest open chat with this agent in this place, or in a new one.
    #[ts(optional_fields)]
    pub struct Chat {
        pub assignee: Assignee,
        pub place: Place,
        pub text: String,
        pub new: bool,
        /// Read-only chats are continued only with this, and others only without.
        pub read_only: Option<bool>,
        pub attachments: Option<Vec<Attachment>>,
    }

    /// Puts a chat, or an automation's hidden task, on the board. It keeps its thread and sessions.
    pub struct KeepAsTask {
        pub task: TaskId,
    }

    /// Gives the practice agent a task in a scratch folder, unless it has an open one.
    pub struct StartTour {}

    /// Ends its work now. The reply comes at once; the run is final when its processes are gone.
    pub struct StopTask {
        pub task: TaskId,
    }

    pub struct StopRun {
        pub run: String,
    }

    pub struct StopAll {}

    /// Lets the current run finish and starts no other.
    pub struct PauseTask {
        pub task: TaskId,
    }

    /// Pauses every task that would go on by itself.
    pub struct PauseAll {}

    pub struct ResumeTask {
        pub task: TaskId,
    }

    /// Runs a failed or cancelled run again.
    pub struct Rerun {
        pub run: String,
        /// In a new session, and a new folder if Drover made the last one.
        pub fresh: bool,
    }

    /// Lets the action run once.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ApproveGate {
        pub gate: String,
        /// Goes to the agent as a message.
        pub note: Option<String>,
        /// Also adds the gate's `always` rules to its project.
        pub always: bool,
    }

    #[ts(optional_fields)]
    pub struct DenyGate {
        pub gate: String,
        /// For the agent.
        pub note: Option<String>,
    }

    #[ts(optional_fields)]
    pub struct AddGateRule {
        pub effect: RuleEffect,
        pub pattern: String,
        pub project: Option<String>,
    }

    pub struct RemoveGateRule {
        pub rule: i64,
    }

    /// The answer goes to the task's next run, as a message.
    pub struct AnswerNotice {
        pub notice: i64,
        pub text: String,
    }

    /// Leaves a notice unanswered.
    pub struct DismissNotice {
        pub notice: i64,
    }

    pub struct SetSetting {
        pub key: SettingKey,
        /// Null removes the value from this scope.
        pub value: Option<String>,
        pub scope: Scope,
    }

    /// Also prices the runs so far whose CLI gave no cost.
    pub struct SetPrice {
        pub model: String,
        /// Null goes back to the bundled price.
        pub rates: Option<Rates>,
    }

    /// Runs `notify_command` with a test notification. The reply comes when it has ended.
    pub struct TestNotifyCommand {}

    /// Ends the runs, which are retried at the next start, and then the engine.
    pub struct Shutdown {}
}

impl SendMessage {
    pub fn new(task: TaskId, text: impl Into<String>) -> Self {
        Self { task, text: text.into(), ..Self::default() }
    }
}
