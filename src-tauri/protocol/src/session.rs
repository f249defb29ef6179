//! What passes between the engine and one run of an agent CLI. Clients never see these.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    Attachment, Entry, FailureReason, ModelUsage, RunId, RuntimeKind, SkillSource, Time, UsageWindow,
};

/// Everything needed to start a run's CLI.
#[derive(Debug, Clone, PartialEq)]
pub struct Launch {
    pub run: RunId,
    pub kind: RuntimeKind,
    pub program: PathBuf,
    /// The user's own: a registered command's arguments, then the agent's.
    pub args: Vec<String>,
    /// The agent's variables, which go on top of Drover's environment.
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    pub model: Option<String>,
    /// Standing instructions, the same for every turn of a session.
    pub brief: String,
    /// The agent's, by name. The host fetches them before it starts the CLI.
    pub skills: BTreeMap<String, SkillSource>,
    /// This turn's message. It never starts with a character that a CLI reads as a command.
    pub prompt: String,
    /// The files that the prompt names.
    pub attachments: Vec<Attachment>,
    /// Every edit will be refused, as will any command that could change something.
    pub read_only: bool,
    pub resume: Option<Session>,
    /// The folder's own agent hooks and MCP servers may run.
    pub trust_repo_config: bool,
}

/// A message for a CLI that is at work.
#[derive(Debug, Clone, PartialEq)]
pub struct Steer {
    pub post: i64,
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// What the adapter needs to know when it resumes, such as a running total so far.
    pub carry: serde_json::Value,
}

/// The vocabulary that every adapter translates its CLI's output into.
#[derive(Debug, Clone, PartialEq)]
pub enum AgentEvent {
    /// The CLI is up and has a session. Sent again whenever `carry` changes.
    Session(Session),
    /// The model has begun to answer, so it has the prompt.
    Answered,
    /// The same, for the `Steer` of this post.
    Heard {
        post: i64,
    },
    Entry(Entry),
    /// Useful output that makes no entry yet, such as part of a message. Never a ping or a retry.
    Progress,
    Permission(PermissionRequest),
    /// The CLI no longer waits for an answer to this request, and has not carried it out.
    PermissionWithdrawn {
        id: String,
    },
    /// The agent has used its CLI's own tool for asking the user. The adapter has answered the CLI.
    Question {
        text: String,
        blocking: bool,
    },
    Usage(RunUsage),
    /// How much of the account's usage windows is spent. Each replaces the last of its name.
    Windows(Vec<UsageWindow>),
    /// The work is over. Only the first one counts.
    Outcome(Outcome),
}

/// All that this run alone has used so far. Each report replaces the one before.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RunUsage {
    /// `cost_usd` is the CLI's own figure, where it gives one that it did not guess.
    pub models: Vec<ModelUsage>,
    /// The CLI has used more than it has reported.
    pub partial: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PermissionRequest {
    /// Names the request when it is answered.
    pub id: String,
    /// The id of the tool call in the transcript.
    pub call: String,
    pub action: Action,
}

/// What an agent wants to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    /// The shell text exactly as the agent gave it, and the folder it runs in if the CLI says.
    Command {
        command: String,
        cwd: Option<PathBuf>,
    },
    Edit {
        paths: Vec<PathBuf>,
        diff: String,
    },
    /// Reading, searching, fetching or planning: a tool known to change nothing.
    Read {
        summary: String,
    },
    /// Any other tool, such as an MCP server's.
    Tool {
        name: String,
        input: String,
    },
}

impl Action {
    pub fn summary(&self) -> String {
        match self {
            Self::Command { command, .. } => command.clone(),
            Self::Edit { paths, .. } => {
                let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
                format!("Edit {}", paths.join(", "))
            }
            Self::Read { summary } => summary.clone(),
            Self::Tool { name, .. } => name.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    Allow,
    Deny { note: String },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// The CLI's explicit, error-free end. `message` is the agent's last one.
    Success {
        message: String,
    },
    Failed(Failure),
    /// It ended because Drover told it to.
    Interrupted,
    /// The CLI does not know the session, and did no work.
    ResumeRejected {
        words: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: FailureReason,
    /// In the CLI's own words.
    pub words: String,
    /// When a usage limit lifts.
    pub reset_at: Option<Time>,
}

impl Failure {
    pub fn new(reason: FailureReason, words: impl Into<String>) -> Self {
        Self { reason, words: words.into(), reset_at: None }
    }
}
