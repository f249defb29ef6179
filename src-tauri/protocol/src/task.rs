use crate::{
    BatchProgress, CapUse, Evidence, FailureReason, PlanItem, Prospect, RunId, SettingKey, Spend, TaskId,
    Time, Totals, Warning,
};

codes! {
    /// Only a `task` is on the board.
    #[derive(Default)]
    pub enum TaskKind {
        #[default]
        Task = "task",
        Chat = "chat",
        RunOnly = "run_only",
        /// Tries a runtime out, and is deleted when it ends.
        Trial = "trial",
    }

    /// The task's column on the board.
    pub enum TaskStatus {
        Backlog = "backlog",
        Todo = "todo",
        InProgress = "in_progress",
        InReview = "in_review",
        Blocked = "blocked",
        Done = "done",
        Cancelled = "cancelled",
    }

    #[derive(Default)]
    pub enum Priority {
        Low = "low",
        #[default]
        Normal = "normal",
        High = "high",
        Urgent = "urgent",
    }

    pub enum ActivityState {
        Idle = "idle",
        Running = "running",
        RateLimited = "rate_limited",
        Waiting = "waiting",
        Paused = "paused",
        Gated = "gated",
        AwaitingUser = "awaiting_user",
        Completed = "completed",
        Error = "error",
    }

    /// Why a task has its activity, where the cause is not a failed run.
    pub enum Cause {
        NotStarted = "not_started",
        Stopped = "stopped",
        Closed = "closed",
        Queued = "queued",
        Starting = "starting",
        Working = "working",
        Checking = "checking",
        Auditing = "auditing",
        Stopping = "stopping",
        UsageLimit = "usage_limit",
        Scheduled = "scheduled",
        DirectoryBusy = "directory_busy",
        RuntimeOffline = "runtime_offline",
        RetryBackoff = "retry_backoff",
        ProviderUnreachable = "provider_unreachable",
        Declined = "declined",
        User = "user",
        TakenOver = "taken_over",
        SpendCap = "spend_cap",
        ItemSpendCap = "item_spend_cap",
        TokenCap = "token_cap",
        DailySpendCap = "daily_spend_cap",
        RuntimeCap = "runtime_cap",
        IterationCap = "iteration_cap",
        NoProgress = "no_progress",
        TalkCap = "talk_cap",
        AuditCap = "audit_cap",
        WaitCap = "wait_cap",
        NoParticipants = "no_participants",
        SilentTurns = "silent_turns",
        GaveUp = "gave_up",
        MentionChain = "mention_chain",
        SandboxUnavailable = "sandbox_unavailable",
        SandboxWall = "sandbox_wall",
        LowDisk = "low_disk",
        DiskCap = "disk_cap",
        ApprovalNeeded = "approval_needed",
        Parked = "parked",
        Question = "question",
        /// The agent has proposed a plan, and builds nothing until the user accepts it.
        PlanReady = "plan_ready",
        WakeupExpired = "wakeup_expired",
        Finished = "finished",
        Verified = "verified",
        ApprovedActionFailed = "approved_action_failed",
        ApprovedActionUnknown = "approved_action_unknown",
        StepErrors = "step_errors",
        CrashLoop = "crash_loop",
        /// A task that it comes after is on its way.
        Predecessor = "predecessor",
        /// A task that it comes after has failed, or waits for the user.
        PredecessorStuck = "predecessor_stuck",
        PredecessorDropped = "predecessor_dropped",
        /// A batch's branch is being made and checked, before any item starts.
        CheckingBase = "checking_base",
        RedBase = "red_base",
        /// A batch's branch could not be made or set up, or an item's batch is closed.
        NoBase = "no_base",
        Landing = "landing",
        StrongWarning = "strong_warning",
        /// Drover has given up on landing an item.
        NotLanded = "not_landed",
        /// A batch has gone as far as it can by itself.
        ItemsLeft = "items_left",
        /// Its work is in a pull request that Drover follows, and there is nothing to do about that just now.
        PullRequestOpen = "pull_request_open",
        /// Drover is taking in what is new on the pull request, or is pushing to it.
        PullRequestSync = "pull_request_sync",
        /// It has work that its pull request lacks, and that waits for the user's word to be pushed.
        PushReady = "push_ready",
        /// Drover has gone as far with the pull request as it can by itself.
        PullRequestStuck = "pull_request_stuck",
        PullRequestClosed = "pull_request_closed",
    }

    /// Something that the user may do to a task as it now stands.
    pub enum TaskAction {
        /// `StartTask`, fresh or not.
        Start = "start",
        Resume = "resume",
        Pause = "pause",
        Stop = "stop",
        /// `CheckTask`.
        Check = "check",
        AcceptPlan = "accept_plan",
        /// `MergeTask`.
        Merge = "merge",
        Duplicate = "duplicate",
        /// `TryTask`.
        TryAnother = "try_another",
        TakeOver = "take_over",
        NewThread = "new_thread",
        AddWakeup = "add_wakeup",
        KeepAsTask = "keep_as_task",
        Archive = "archive",
        /// Brings it back from the archive.
        Restore = "restore",
        Delete = "delete",
    }
}

impl Task {
    pub fn allows(&self, action: TaskAction) -> bool {
        self.actions.contains(&action)
    }
}

impl TaskStatus {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

impl ActivityState {
    /// The task goes on without the user.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Waiting | Self::RateLimited)
    }
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(untagged)]
pub enum Reason {
    Cause(Cause),
    Failure(FailureReason),
}

impl Reason {
    /// Says whether the user has paused the task, rather than Drover.
    pub fn is_own_pause(self) -> bool {
        matches!(self, Self::Cause(Cause::User | Cause::TakenOver))
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Cause(cause) => cause.code(),
            Self::Failure(reason) => reason.code(),
        }
    }
}

impl From<Cause> for Reason {
    fn from(cause: Cause) -> Self {
        Self::Cause(cause)
    }
}

/// By code, as `runtime_offline` is both a cause and a failure and JSON does not tell them apart.
impl PartialEq for Reason {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code()
    }
}

plain! {
    /// The one thing that continues a task.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum NextAction {
        Assign,
        Start,
        /// Also starts a run that is set for later.
        Resume,
        Rerun { run: RunId },
        /// Its run has stalled. Once it is stopped, it can be rerun.
        Stop,
        /// `RaiseCap` does it, and resumes the task.
        RaiseCap { key: SettingKey, suggested: String },
        /// `WaiveGuard` does it, and reruns the task.
        WaiveGuard { guard: crate::Guard },
        /// `RunWithoutSandbox` does it, and resumes the task.
        RunWithoutSandbox,
        /// `OpenInSandbox` does it, and resumes the task.
        OpenInSandbox { path: String },
        /// Approve or deny.
        Decide { gate: String },
        Review,
        /// `MergeTask` does it, and lands the item.
        AcceptWarnings,
        /// `AcceptPlan` does it. A message asks for another plan.
        AcceptPlan,
        /// `OpenPullRequest` does it, and pushes to the one that is open.
        Push,
        /// Send a message.
        Reply,
        FixRuntime { runtime: String },
    }

    /// Why a task is or is not moving.
    pub struct Activity {
        pub state: ActivityState,
        pub reason: Reason,
        pub message: String,
        pub advice: Option<String>,
        pub action: Option<NextAction>,
        pub since: Time,
        pub resume_at: Option<Time>,
        /// It is recorded as active, but no engine is alive.
        pub stale: bool,
        /// Its run has shown no sign of life for a long time.
        pub stalled: bool,
    }

    pub struct Task {
        pub id: TaskId,
        pub kind: TaskKind,
        /// The automation that made it.
        pub automation: Option<String>,
        pub title: String,
        pub project: Option<String>,
        /// An agent or a team.
        pub assignee: Option<String>,
        pub by_team: bool,
        /// It runs as a loop.
        pub until_done: bool,
        /// It is an Ask: its agents may change nothing.
        pub read_only: bool,
        /// Its agents only read and propose, until the user accepts their plan.
        pub planning: bool,
        /// The user has its session open in a terminal.
        pub taken_over: bool,
        pub pull_request: Option<String>,
        pub pull_request_status: Option<crate::PullRequestStatus>,
        /// The address of the issue that it is for.
        pub issue: Option<String>,
        /// It is the tour's, and its agent is a script.
        pub practice: bool,
        /// Set on a sub-task, and on an item of a batch.
        pub parent: Option<TaskId>,
        /// Set on a batch.
        pub batch: Option<BatchProgress>,
        /// Its `parent` is a batch.
        pub is_item: bool,
        /// The tasks that must land before it starts.
        pub after: Vec<TaskId>,
        pub prospect: Prospect,
        /// About its work as it was last looked at. The strong ones come first.
        pub warnings: Vec<Warning>,
        pub status: TaskStatus,
        pub priority: Priority,
        /// Overrides the agent's model.
        pub model: Option<String>,
        /// Overrides the agent's reasoning effort.
        pub effort: Option<String>,
        /// The first open item of its checklist.
        pub step: Option<String>,
        /// How many passes have started, not counting retries and audits.
        pub iteration: u32,
        pub heartbeat_at: Option<Time>,
        #[serde(flatten)]
        pub spend: Spend,
        pub activity: Activity,
        /// What clients offer for it.
        pub actions: Vec<TaskAction>,
        /// Its work has completed, but the check on it failed.
        pub check_failed: bool,
        /// Its work has completed, but its files have changed since its latest check or audit.
        pub evidence_outdated: bool,
        /// Set while it is active and close to a cap.
        pub warning: Option<String>,
        pub archived: bool,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct TaskDetail {
        #[serde(flatten)]
        pub task: Task,
        pub body: String,
        pub attachments: Vec<crate::Attachment>,
        /// A message would reach an agent that is working, in the same run.
        pub steerable: bool,
        /// Where its agents work, once that is known.
        pub folder: Option<String>,
        pub totals: Totals,
        pub plan: Vec<PlanItem>,
        /// What the agent proposes to do, while that waits to be accepted.
        pub proposal: Option<String>,
        /// The other tries at the same work, oldest first.
        pub alternatives: Vec<Task>,
        /// Those that are set. A sub-task shares its root task's spend, tokens and time.
        pub caps: Vec<CapUse>,
        /// Oldest first.
        pub evidence: Vec<Evidence>,
        /// For a batch, its items.
        pub sub_tasks: Vec<Task>,
        /// The tasks that come after it, however indirectly, and that have not been dropped.
        pub dependants: Vec<Task>,
        pub wakeups: Vec<crate::Wakeup>,
    }
}
