//! What needs the user.

use crate::{Gate, Project, Task, TaskId, Time};

codes! {
    pub enum NoticeKind {
        /// The work goes on without the answer.
        Notice = "notice",
        /// The task waits for the answer.
        Question = "question",
        /// The agent says that it cannot go on.
        Blocked = "blocked",
    }

    /// In the order in which they are listed.
    pub enum InboxKind {
        Gate = "gate",
        /// The task is `awaiting_user`.
        Question = "question",
        /// An agent's plan waits to be accepted.
        Plan = "plan",
        /// A fix waits to be pushed, or a pull request cannot be fixed without the user.
        PullRequest = "pull_request",
        /// A batch has gone as far as it can by itself, and some of its items have not landed.
        Batch = "batch",
        /// An item cannot land by itself, or a task that this one comes after will not.
        Landing = "landing",
        WakeupExpired = "wakeup_expired",
        Notice = "notice",
        /// A project has agent hooks or MCP servers of its own. `trust_repo_config` answers it.
        Trust = "trust",
        /// The sandbox cannot work, or is in the way of a check or a set-up command.
        Sandbox = "sandbox",
        LowDisk = "low_disk",
        /// A cap has paused the task, or it has no agent to go on with.
        Cap = "cap",
        /// The user has taken the task over, and nothing moves until they hand it back.
        TakenOver = "taken_over",
        Error = "error",
        /// Failures have paused an automation, or one of its triggers does not work.
        Automation = "automation",
        RuntimeOffline = "runtime_offline",
        /// The last run of `notify_command` has failed.
        NotifyCommand = "notify_command",
        Stalled = "stalled",
        Review = "review",
    }
}

plain! {
    pub struct Notice {
        pub id: i64,
        pub task: TaskId,
        pub agent: String,
        pub kind: NoticeKind,
        pub text: String,
        pub at: Time,
    }

    pub struct InboxItem {
        /// The same for as long as one cause lasts, and never that of another.
        pub key: String,
        pub kind: InboxKind,
        pub since: Time,
        /// Why it needs the user, in one line.
        pub message: String,
        /// Set on all but `trust`, `automation` and `notify_command`.
        pub task: Option<Task>,
        pub gate: Option<Gate>,
        /// Set on `question` and `notice`.
        pub notice: Option<Notice>,
        /// Set on `trust`.
        pub project: Option<Project>,
        /// Set on `automation`.
        pub automation: Option<crate::Automation>,
    }
}

impl InboxItem {
    /// `id` tells its cause from all others of that kind.
    pub fn new(kind: InboxKind, id: impl std::fmt::Display, since: Time, message: String) -> Self {
        Self {
            key: format!("{kind}:{id}"),
            kind,
            since,
            message,
            task: None,
            gate: None,
            notice: None,
            project: None,
            automation: None,
        }
    }

    /// Its cause is the task's present activity.
    pub fn about_task(kind: InboxKind, task: Task) -> Self {
        let (since, message) = (task.activity.since, task.activity.message.clone());
        let id = format!("{}:{}", task.id, since - Time::default());
        Self { task: Some(task), ..Self::new(kind, id, since, message) }
    }
}
