//! What goes into a step.

use std::path::PathBuf;

use drover_model::{AutomationId, FolderActivity, JobId, RuntimeId, WakeupId};
use drover_protocol::{
    Command, FiringSource, Health, Problem, RunId, TaskId, Time,
    folder::{Done, Judged, ShellResult},
    github::{Address, LabelAnswer, PullRequestAnswer, Trouble},
    session::{AgentEvent, Outcome, PermissionRequest},
    tool::ToolCall,
    wire::Terminal,
};

use crate::Verdict;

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
        id: JobId,
        result: Result<Done, Problem>,
    },
    /// A job has begun a slow step, which the user should hear of.
    JobProgress {
        id: JobId,
        message: String,
    },
    /// The ids of the files that are now in these tasks' folders.
    TreesRead(Vec<(Judged, String)>),
    FolderScanned {
        run: RunId,
        found: FolderActivity,
    },
    /// The result of `Effect::Try`, which runs a wake-up's command.
    Tried {
        wakeup: WakeupId,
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
            Self::TreesRead(_) => "trees_read",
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
