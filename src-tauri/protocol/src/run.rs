use crate::{Millis, ModelUsage, RunId, Spend, TaskId, Time, Tokens};

codes! {
    pub enum RunState {
        Deferred = "deferred",
        Queued = "queued",
        WaitingLocalDirectory = "waiting_local_directory",
        Dispatched = "dispatched",
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
    }

    pub enum Trigger {
        Assignment = "assignment",
        Mention = "mention",
        Message = "message",
        Automation = "automation",
        Wakeup = "wakeup",
        /// A failed check, a comment or a conflict on the task's pull request.
        PullRequest = "pull_request",
        Retry = "retry",
        Rerun = "rerun",
        Loop = "loop",
        Audit = "audit",
        /// It only runs the check that the run before it had to put off. No agent takes part.
        Check = "check",
    }

    pub enum FailureReason {
        RuntimeOffline = "runtime_offline",
        RuntimeRecovery = "runtime_recovery",
        Timeout = "timeout",
        AgentInactivity = "agent_inactivity",
        Network = "agent_error.network",
        Overloaded = "agent_error.overloaded",
        UsageLimit = "agent_error.usage_limit",
        Unreachable = "agent_error.unreachable",
        QueuedExpired = "queued_expired",
        EnvironmentPrepareFailed = "environment_prepare_failed",
        SkillBundleUnavailable = "skill_bundle_unavailable",
        AgentBlocked = "agent_blocked",
        IterationLimit = "iteration_limit",
        GuardLost = "guard_lost",
        AgentLooping = "agent_error.looping",
        ApiInvalidRequest = "api_invalid_request",
        ContextOverflow = "agent_error.context_overflow",
        Auth = "agent_error.auth",
        Quota = "agent_error.quota",
        Config = "agent_error.config",
        Model = "agent_error.model",
        MissingExecutable = "agent_error.missing_executable",
        UnsupportedVersion = "agent_error.unsupported_version",
        Process = "agent_error.process",
        BadOutput = "agent_error.bad_output",
        Unknown = "agent_error.unknown",
        Cancelled = "cancelled",
    }

    /// Something that the user may do to a run as it now stands.
    pub enum RunAction {
        Stop = "stop",
        /// `Rerun`, fresh or not.
        Rerun = "rerun",
    }

    pub enum Canceller {
        User = "user",
        TaskClosed = "task_closed",
        TaskArchived = "task_archived",
        TaskDeleted = "task_deleted",
        TaskReassigned = "task_reassigned",
        TaskMovedToBacklog = "task_moved_to_backlog",
        AgentArchived = "agent_archived",
        LeftTeam = "left_team",
        /// Another run takes its place.
        Superseded = "superseded",
        /// The user has interrupted it with a message.
        Redirected = "redirected",
        TakenOver = "taken_over",
        Cap = "cap",
        /// Its CLI reports usage only when a turn ends, and a cap needs to know.
        Counting = "counting",
        GateParked = "gate_parked",
        ApprovedActionFailed = "approved_action_failed",
        LowDisk = "low_disk",
        /// Its set-up command needed something that the sandbox keeps from it.
        SandboxWall = "sandbox_wall",
    }
}

impl Canceller {
    /// Says whether the user has called the work off, so that nothing may carry it on without them.
    pub fn ends_the_work(self) -> bool {
        match self {
            Self::User
            | Self::TaskClosed
            | Self::TaskArchived
            | Self::TaskDeleted
            | Self::TaskMovedToBacklog
            | Self::TakenOver => true,
            Self::TaskReassigned
            | Self::AgentArchived
            | Self::LeftTeam
            | Self::Superseded
            | Self::Redirected
            | Self::Cap
            | Self::Counting
            | Self::GateParked
            | Self::ApprovedActionFailed
            | Self::LowDisk
            | Self::SandboxWall => false,
        }
    }
}

impl RunState {
    /// Not yet claimed: it has no process.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Deferred | Self::Queued | Self::WaitingLocalDirectory)
    }

    /// It holds its folder.
    pub fn is_started(self) -> bool {
        matches!(self, Self::Dispatched | Self::Running)
    }

    pub fn is_final(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

plain! {
    pub struct Run {
        pub id: RunId,
        pub task: TaskId,
        pub agent: String,
        pub runtime: String,
        pub trigger: Trigger,
        pub state: RunState,
        /// It has been told to end, and its processes are not gone yet.
        pub stopping: bool,
        /// It is waiting at a gate.
        pub gated: bool,
        /// It has not started, and will not while its task is paused, at a cap or in error.
        pub paused: bool,
        /// What clients offer for it.
        pub actions: Vec<RunAction>,
        pub attempt: u32,
        /// The run that it retries or reruns.
        pub follows: Option<RunId>,
        /// The agent whose provider was held, and whose run this would have been.
        pub stands_in_for: Option<String>,
        /// It is an audit, or a retry of one.
        pub audit: bool,
        pub failure_reason: Option<FailureReason>,
        /// The failure in the CLI's own words, or in Drover's if the CLI said nothing.
        pub error: Option<String>,
        /// The failure's name for people, such as "Not signed in".
        pub failure_title: Option<String>,
        pub advice: Option<String>,
        pub cancelled_by: Option<Canceller>,
        /// The task whose run holds the folder that this one waits for.
        pub held_by: Option<TaskId>,
        pub workdir: Option<String>,
        /// Whether it had the sandbox. Null unless it has started.
        pub sandbox: Option<bool>,
        /// Between its two checkpoints. Null until it is final, and if either is missing.
        pub files_changed: Option<u32>,
        pub session: Option<String>,
        #[serde(flatten)]
        pub spend: Spend,
        pub tokens: Tokens,
        pub models: Vec<ModelUsage>,
        /// The length of its transcript.
        pub events: u32,
        pub created_at: Time,
        /// When a deferred run is due.
        pub start_at: Option<Time>,
        pub started_at: Option<Time>,
        pub finished_at: Option<Time>,
        /// Working time, without sleep or time at a gate. While it runs, as of its last output.
        pub working_ms: Millis,
    }
}
