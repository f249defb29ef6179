//! What passes between the engine and one run of an agent CLI. Clients never see these.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    Attachment, Containment, Entry, FailureReason, Guard, KnownAgent, ModelUsage, RunId, RuntimeKind,
    SkillSource, Time, UsageWindow,
};

/// Everything needed to start a run's CLI.
#[derive(Debug, Clone, PartialEq)]
pub struct Launch {
    pub run: RunId,
    pub kind: RuntimeKind,
    /// Set for an ACP agent that Drover has found by itself.
    pub known: Option<&'static KnownAgent>,
    pub program: PathBuf,
    /// The user's own: a registered command's arguments, then the agent's.
    pub args: Vec<String>,
    /// Those of the terminal in which the task was added, which go on top of Drover's environment.
    pub terminal_env: BTreeMap<String, String>,
    /// The agent's variables, which go on top of both.
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// The project's folder in the user's own checkout. It has the files that git ignores, which a worktree lacks.
    pub project: Option<PathBuf>,
    pub model: Option<String>,
    /// How hard the model is to reason, in lower case.
    pub effort: Option<String>,
    /// Standing instructions, the same for every turn of a session.
    pub brief: String,
    /// The agent's, by name. The host fetches them before it starts the CLI.
    pub skills: BTreeMap<String, SkillSource>,
    /// This turn's message. It never starts with a character that a CLI reads as a command.
    pub prompt: String,
    /// Set if the user's words in `prompt` may be one of the CLI's own commands.
    pub slash_command: Option<SlashCommand>,
    /// The files that the prompt names.
    pub attachments: Vec<Attachment>,
    /// Every edit will be refused, as will any command that could change something.
    pub read_only: bool,
    pub resume: Option<Session>,
    /// The folder's own agent hooks and MCP servers may run.
    pub trust_repo_config: bool,
    /// The run may go on with paid credits once its subscription's limit is reached.
    pub paid_overage: bool,
    /// The protections that the user has agreed to run without.
    pub waived_guards: Vec<Guard>,
    /// `None` if the user has turned the sandbox off.
    pub sandbox: Option<Containment>,
}

/// The user's words, where they start like `/review src`. Only the CLI knows whether that is a command.
#[derive(Debug, Clone, PartialEq)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    /// All that follows the name.
    pub arguments: String,
    /// The rest of the turn's message, which may be empty.
    pub context: String,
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
    /// The account has reached its usage limit, although this run's turn is over and needs no more of it.
    Limited(Failure),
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
    /// Set if one of the user's settings in the CLI wants a person to decide. It is a sentence that names the
    /// rule. A gate then opens in every gate mode, unless the user has just approved this very call.
    pub ask_rule: Option<String>,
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
    /// Reading, searching or planning: a tool known to change nothing.
    Read {
        summary: String,
        /// The files and folders that it reads, if any.
        #[serde(default)]
        paths: Vec<PathBuf>,
    },
    /// Fetching a page from the web.
    Fetch {
        url: String,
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
            Self::Read { summary, .. } => summary.clone(),
            Self::Fetch { url } => format!("Fetch {url}"),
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
    /// Set if a usage limit is not the whole account's. The names of the models that it is for all contain
    /// this, as in `opus` or `anthropic/`.
    pub models: Option<String>,
    /// The protection that the run would have lost.
    pub guard: Option<Guard>,
}

impl Failure {
    pub fn new(reason: FailureReason, words: impl Into<String>) -> Self {
        Self { reason, words: words.into(), reset_at: None, models: None, guard: None }
    }

    /// The run must not start until the user has agreed to do without `guard`. `words` say what is lost.
    pub fn guard_lost(guard: Guard, words: impl Into<String>) -> Self {
        Self { guard: Some(guard), ..Self::new(FailureReason::GuardLost, words) }
    }
}
