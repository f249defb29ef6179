//! What goes into the engine and what comes out.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use drover_model::{AutomationId, FolderActivity, RuntimeId};
use drover_protocol::{
    Change, Command, FiringSource, Health, KnownAgent, Millis, Problem, RunId, RuntimeKind, TaskId, Time,
    folder::{Done, Job, Judged, Shell, ShellResult},
    github::{Address, LabelAnswer, LabelQuestion, PullRequestAnswer, PullRequestQuestion, Trouble},
    session::{Action, AgentEvent, Decision, Launch, Outcome, PermissionRequest, Steer},
    tool::ToolCall,
    wire::{Terminal, Variables},
};

use crate::{Floor, Glob, Space, UserRules, Verdict, Wakefulness};

#[derive(Debug, Clone, Copy)]
pub struct Now {
    pub wall: Time,
    /// Time awake since the engine was opened. It never jumps and never counts sleep.
    pub steady: Millis,
}

/// What a step asks of the machine in the middle of its transaction. None of it reads the disk.
pub trait Host {
    /// Makes a random UUID.
    fn new_id(&self) -> String;
    /// Makes a path as typed absolute, where it starts with `~`.
    fn expand(&self, typed: &str) -> PathBuf;
    /// Says why, if the user's login shell did not say where their programs are.
    fn login_shell_problem(&self) -> Option<Problem> {
        None
    }
    /// Returns where `drover` is.
    fn own_program(&self) -> PathBuf;
    /// Finds a port on loopback that nothing listens on.
    fn free_port(&self) -> u16;
}

/// The machine with its disk. The engine calls these only while no transaction is open.
pub trait World: Host {
    /// Returns the folder's path with every link resolved. Fails if it is no folder that can be read.
    fn real_folder(&self, path: &Path) -> std::io::Result<PathBuf>;
    fn data_folder(&self) -> PathBuf;
    /// Returns where the folders of tasks without a project go, as a real path.
    fn scratch_root(&self) -> PathBuf;
    /// Returns where worktrees go, as a real path.
    fn worktree_root(&self) -> PathBuf;
    /// Says whether the folder, or one around it, has a `.git`.
    fn in_repository(&self, folder: &Path) -> bool;
    /// Returns the top of the checkout that `folder` is in, without starting anything.
    fn checkout_of(&self, folder: &Path) -> Option<PathBuf>;
    /// Says whether a worktree of the repository at `folder` could start from `base`.
    fn has_base(&self, folder: &Path, base: &str) -> bool;
    fn make_folder(&self, path: &Path) -> std::io::Result<()>;
    /// Measures the disk that a folder is on, or would be made on.
    fn space(&self, folder: &Path) -> Option<Space>;
    /// Starts an empty sandbox, which takes a moment. Fails with the cause and the cure.
    fn probe_sandbox(&self) -> Result<(), Problem>;
    /// Lists the files in a project that can give agent CLIs hooks or MCP servers.
    fn repo_config(&self, folder: &Path) -> Vec<String>;
    /// Finds an executable without starting anything.
    fn locate(&self, program: &str) -> Option<PathBuf>;
    /// Returns the gate policy's verdict, for the rare command that has to be refused on the spot.
    fn judge(&self, action: &Action, folder: &Path, rules: &UserRules) -> Verdict;
}

#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "inputs are consumed at once")]
pub enum Input {
    /// The host has ended every process of the runs that `Reader::started_runs` listed.
    Started,
    /// As `Started`, but the supervisor has given up, so nothing carries on.
    CrashLoop,
    Tick,
    /// A disk of the last `DiskWatch` is below its floor.
    DiskLow,
    Command(Command),
    FromTerminal {
        command: Command,
        terminal: Terminal,
    },
    /// A run's CLI has printed something. With no events, it is only a sign of life.
    Output {
        run: RunId,
        events: Vec<AgentEvent>,
        tool_in_flight: bool,
    },
    /// The policy's answer to `Effect::Judge`, with the allow rules that would cover the action.
    Judged {
        run: RunId,
        request: PermissionRequest,
        verdict: Verdict,
        always: Vec<String>,
        /// It may run outside the sandbox unasked: it only looks something up, or the user's allow rules cover it.
        may_leave: bool,
    },
    /// A run's agent has called one of Drover's tools. The reply is a `ToolReply`.
    Tool {
        run: RunId,
        call: ToolCall,
    },
    /// Every process of the run is gone, and all its output has been handed in.
    Ended {
        run: RunId,
        outcome: Outcome,
    },
    JobDone {
        id: i64,
        result: Result<Done, Problem>,
    },
    /// A job has begun a slow step, which the user should hear of.
    JobProgress {
        id: i64,
        message: String,
    },
    /// The ids of the files that are now in these tasks' folders.
    Looked(Vec<(Judged, String)>),
    FolderScanned {
        run: RunId,
        found: FolderActivity,
    },
    Tried {
        wakeup: i64,
        result: Result<ShellResult, Problem>,
    },
    /// A call with the right secret, within the limits. The reply is its `Firing`.
    Webhook {
        automation: AutomationId,
        key: Option<String>,
        payload: String,
    },
    /// Paths within the project, each with when it last changed.
    FilesChanged {
        automation: AutomationId,
        edits: Vec<(String, Time)>,
    },
    /// A webhook or a file trigger is at work, or has this fault.
    Listening {
        automation: AutomationId,
        source: FiringSource,
        fault: Option<String>,
    },
    PullRequestSeen {
        task: TaskId,
        address: Address,
        answer: Result<PullRequestAnswer, Trouble>,
    },
    LabelSeen {
        automation: AutomationId,
        label: String,
        answer: Result<LabelAnswer, Trouble>,
    },
    /// The user's `notify_command` has ended, with this failure if it had one.
    Notified(Option<Problem>),
    Probed {
        runtime: RuntimeId,
        program: PathBuf,
        health: Health,
    },
}

impl Input {
    /// Returns the user's command, wherever it came from.
    pub fn command(&self) -> Option<&Command> {
        match self {
            Self::Command(command) | Self::FromTerminal { command, .. } => Some(command),
            _ => None,
        }
    }

    /// Names its kind for the log, which must not hold its contents.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::CrashLoop => "crash_loop",
            Self::Tick => "tick",
            Self::DiskLow => "disk_low",
            Self::Command(_) | Self::FromTerminal { .. } => "command",
            Self::Output { .. } => "output",
            Self::Judged { .. } => "judged",
            Self::Tool { .. } => "tool",
            Self::Ended { .. } => "ended",
            Self::JobDone { .. } => "job_done",
            Self::JobProgress { .. } => "job_progress",
            Self::Looked(_) => "looked",
            Self::FolderScanned { .. } => "folder_scanned",
            Self::Tried { .. } => "tried",
            Self::Webhook { .. } => "webhook",
            Self::FilesChanged { .. } => "files_changed",
            Self::Listening { .. } => "listening",
            Self::PullRequestSeen { .. } => "pull_request_seen",
            Self::LabelSeen { .. } => "label_seen",
            Self::Notified(_) => "notified",
            Self::Probed { .. } => "probed",
        }
    }

    /// Says whether it is frequent, and nothing that was acknowledged or cannot be undone depends on it.
    pub(crate) fn is_only_output(&self) -> bool {
        matches!(
            self,
            Self::Output { .. }
                | Self::Tool { call: ToolCall::Loaded {}, .. }
                | Self::Judged { verdict: Verdict::ReadOnly | Verdict::Everyday, .. }
        )
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Lets a CLI load while its folder is checkpointed. It has no prompt, and is followed by `Launch`, which
    /// may differ from it, or by `CallOff`.
    StartEarly(Box<Launch>),
    /// The run has ended without a launch.
    CallOff {
        run: RunId,
    },
    /// Answered by exactly one `Input::Ended`.
    Launch(Box<Launch>),
    Stop {
        run: RunId,
    },
    /// Answered by `AgentEvent::Heard`, unless the run ends first.
    Steer {
        run: RunId,
        steer: Steer,
    },
    /// Answered by `Input::Judged`. The policy looks at the disk, which can be too slow for a step.
    Judge {
        run: RunId,
        request: PermissionRequest,
        folder: PathBuf,
        rules: UserRules,
        sandboxed: bool,
    },
    Decide {
        run: RunId,
        request: String,
        decision: Decision,
        /// The action is allowed to reach outside the sandbox, once.
        outside: bool,
    },
    /// Answered by exactly one `Input::JobDone`.
    Job {
        id: i64,
        job: Box<Job>,
        terminal_env: Variables,
    },
    /// Ends a job, unless it is a takeover. The checkpoint after a run first gets a few seconds to finish.
    StopJob {
        id: i64,
    },
    /// This step's command has no reply yet. It gets the `Reply` of this job.
    ReplyLater {
        job: i64,
    },
    Reply {
        job: i64,
        reply: Result<serde_json::Value, Problem>,
    },
    /// Finds out whether a person is at work in the folder. Answered by `Input::FolderScanned`.
    ScanFolder {
        run: RunId,
        folder: PathBuf,
    },
    /// Runs a wake-up's command if the policy still allows it. Answered by `Input::Tried`.
    Try {
        wakeup: i64,
        shell: Shell,
        terminal_env: Variables,
        rules: UserRules,
    },
    /// Removes the attachments at the `dropped` paths and those of old drafts, but none that is `kept`.
    SweepAttachments {
        kept: Vec<String>,
        dropped: Vec<String>,
    },
    /// Removes what the sandboxes of a closed task have kept, such as its temp folder.
    DropSandbox {
        task: TaskId,
    },
    /// Replaces the last one. Each trigger is answered by `Input::Listening`.
    Listen(Listening),
    /// Answered by `Input::PullRequestSeen`.
    LookAtPullRequest {
        task: TaskId,
        question: PullRequestQuestion,
        terminal_env: Variables,
    },
    /// Answered by `Input::LabelSeen`.
    LookAtLabel {
        automation: AutomationId,
        question: LabelQuestion,
        terminal_env: Variables,
    },
    /// Answered by `Input::Probed`.
    Probe {
        runtime: RuntimeId,
        kind: RuntimeKind,
        known: Option<&'static KnownAgent>,
        program: PathBuf,
        terminal_env: Variables,
        /// It was well at the last probe, and nobody has asked.
        can_wait: bool,
    },
    /// The engine was asked to shut down, and no run has a process, nor any job a host, any more.
    Exit,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Listening {
    /// Set if there are webhooks.
    pub port: Option<u16>,
    pub webhooks: Vec<Webhook>,
    pub files: Vec<FileTrigger>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Webhook {
    pub automation: AutomationId,
    /// What follows `/hooks/`.
    pub path: String,
    /// Of its secret.
    pub digest: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileTrigger {
    pub automation: AutomationId,
    pub folder: PathBuf,
    pub glob: Glob,
}

/// The disks that runs are writing to. The host sends `Input::DiskLow` while one of them is below the floor.
#[derive(Debug, Clone, PartialEq)]
pub struct DiskWatch {
    pub folders: BTreeSet<PathBuf>,
    pub floor: Floor,
}

/// What lies ahead if nothing more comes in.
#[derive(Debug, Clone, PartialEq)]
pub struct Outlook {
    /// The time until the next deadline.
    pub wake_in: Option<Millis>,
    pub wakefulness: Wakefulness,
    pub disk_watch: Option<DiskWatch>,
    /// Some run is not final.
    pub unfinished: bool,
}

#[derive(Debug)]
pub struct Step {
    /// The reply to a command or a tool call.
    pub reply: serde_json::Value,
    pub effects: Vec<Effect>,
    pub changes: Vec<Change>,
    /// `None` if the last one still holds.
    pub outlook: Option<Outlook>,
}
