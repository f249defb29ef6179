//! What comes out of a step: effects for the host to carry out, and what lies ahead.

use std::{collections::BTreeSet, path::PathBuf};

use drover_model::{AutomationId, JobId, RuntimeId, WakeupId};
use drover_protocol::{
    Change, KnownAgent, Millis, Problem, RunId, RuntimeKind, TaskId,
    folder::{Job, Shell},
    github::{LabelQuestion, PullRequestQuestion},
    session::{Decision, Launch, PermissionRequest, Steer},
    wire::Variables,
};

use crate::{Floor, Glob, UserRules, Wakefulness};

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Sets up a CLI's sandbox while its folder is checkpointed, and does not start the CLI. It has no prompt, and is
    /// followed by `Launch`, which may differ from it, or by `CallOff`.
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
        id: JobId,
        job: Box<Job>,
        terminal_env: Variables,
    },
    /// Ends a job, unless it is a takeover. The checkpoint after a run first gets a few seconds to finish.
    StopJob {
        id: JobId,
    },
    /// This step's command has no reply yet. It gets the `Reply` of this job.
    ReplyLater {
        job: JobId,
    },
    Reply {
        job: JobId,
        reply: Result<serde_json::Value, Problem>,
    },
    /// Finds out whether a person is at work in the folder. Answered by `Input::FolderScanned`.
    ScanFolder {
        run: RunId,
        folder: PathBuf,
    },
    /// Runs a wake-up's command if the policy still allows it. Answered by `Input::Tried`.
    Try {
        wakeup: WakeupId,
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
