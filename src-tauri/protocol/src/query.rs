//! The requests that only read. They are answered with or without an engine.

use crate::{HistoryEvent, Run, Scope, Spend, Task, TaskDetail, TaskId, TaskStatus, UsageGroup};

plain! {
    pub struct GetStatus {}

    pub struct ListProjects {}

    pub struct ListRuntimes {}

    /// Archived ones too.
    pub struct ListAgents {}

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct TaskQuery {
        pub project: Option<String>,
        /// An agent or a team.
        pub assignee: Option<String>,
        pub statuses: Option<Vec<TaskStatus>>,
        /// Left out, it is `task`.
        pub kind: Option<crate::TaskKind>,
        /// Words that the title or id must hold.
        pub search: Option<String>,
        /// The archived tasks in place of the others.
        pub archived: Option<bool>,
    }

    /// Newest first.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ListTasks {
        #[serde(flatten)]
        pub query: TaskQuery,
        pub offset: Option<u32>,
        pub limit: Option<u32>,
    }

    /// By status. One that no task has is left out.
    pub struct CountTasks {
        #[serde(flatten)]
        pub query: TaskQuery,
    }

    /// As `GetTask` without the details, which for a batch grow with its items.
    pub struct FindTask {
        pub task: TaskId,
    }

    pub struct GetTask {
        pub task: TaskId,
    }

    /// Oldest first.
    pub struct GetThread {
        pub task: TaskId,
    }

    /// Oldest first.
    #[ts(optional_fields)]
    pub struct GetHistory {
        pub task: TaskId,
        /// Only events with a higher id.
        pub after: Option<i64>,
    }

    pub struct GetReport {
        pub task: TaskId,
    }

    /// Oldest first.
    pub struct ListRuns {
        pub task: TaskId,
    }

    pub struct GetRun {
        pub run: String,
    }

    /// A page of events in order. It ends early at a few MiB, so only an empty page marks the end.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct GetTranscript {
        pub run: String,
        /// The page starts after this `seq`.
        pub after: Option<u32>,
        /// Without `after`, the page ends before this `seq`.
        pub before: Option<u32>,
        pub limit: Option<u32>,
        /// Shortens each text to this many bytes.
        pub clip: Option<u32>,
    }

    /// Looks through a whole run, blind to letter case, accents and spacing.
    pub struct SearchTranscript {
        pub run: String,
        pub text: String,
    }

    pub struct Matches {
        /// The `seq` of each event in which a match ends, in order.
        pub events: Vec<u32>,
        /// There are more than it lists.
        pub more: bool,
    }

    /// The command that a project's files say runs its tests.
    pub struct SuggestCheck {
        pub project: String,
    }

    /// Everything that needs the user, by kind and then oldest first. Of the work that is ready for review,
    /// the newest 200 tasks, newest first.
    pub struct GetInbox {}

    /// The gates that can be answered, oldest first.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct ListGates {
        pub task: Option<TaskId>,
    }

    pub struct GetGate {
        pub gate: String,
    }

    pub struct ListGateRules {}

    pub struct ListSettings {
        pub scope: Scope,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct GetUsage {
        pub by: UsageGroup,
        /// Only runs that started in this many days, today included.
        pub days: Option<u32>,
    }

    pub struct GetUsageOverTime {
        #[serde(flatten)]
        pub of: GetUsage,
    }

    pub struct ListPrices {}

    pub struct EngineStatus {
        pub alive: bool,
        pub pid: Option<u32>,
        pub data_folder: String,
    }

    pub struct Status {
        pub engine: EngineStatus,
        /// The open tasks that are moving, or that stopped short of completing.
        pub tasks: Vec<Task>,
        pub runs_working: u32,
        pub runs_queued: u32,
        pub runs_gated: u32,
        pub spend_today: Spend,
        /// Those that are held or have a usage window.
        pub providers: Vec<crate::Provider>,
    }

    pub struct Report {
        pub task: TaskDetail,
        pub runs: Vec<Run>,
        pub history: Vec<HistoryEvent>,
        /// The last thing an agent posted.
        pub result: Option<String>,
        pub batch: Option<crate::BatchReport>,
    }
}
