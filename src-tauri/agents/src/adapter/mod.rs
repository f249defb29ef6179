//! One adapter per protocol: `claude`, `codex` and `acp`. The other modules hold what they share.
//!
//! Before its CLI starts, an adapter reads the CLI's settings from the disk, to keep what the user has set there.
//! From then on it is a state machine: the CLI's messages go in, and events for the engine and messages for the CLI
//! come out. It never writes a file or starts a process itself. It may look at what the protocol leaves out: the
//! run's leftover processes, Gemini CLI's saved session and OpenCode's local server.
//!
//! `hook` is the other side: the program that Codex and Copilot CLI start before a command.

pub(crate) mod acp;
pub(crate) mod action;
mod background;
mod checkouts;
pub(crate) mod claude;
pub(crate) mod codex;
mod conversation;
mod effort;
pub(crate) mod failure;
mod guard;
pub mod hook;
mod launch_context;
mod message;
mod meter;
mod paths;
mod question;
mod repository;
mod reset;
pub(crate) mod rpc;
mod shell;
mod skills;
#[cfg(test)]
mod tests;
mod urls;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

pub use claude::only_restricts as claude_settings_only_restrict;
pub use conversation::Conversation;
use drover_protocol::{
    Entry, FailureReason, RuntimeKind,
    session::{AgentEvent, Decision, Failure, Launch, Outcome, Steer},
};
use drover_sandbox::Sandbox;
pub use launch_context::{LaunchContext, MCP};
pub use message::Image;
use serde_json::Value;
pub use skills::Bundle;

pub(crate) use codex::KEY_VARIABLE as CODEX_KEY_VARIABLE;

/// Follows the name of a rule that has refused a call.
const NO_OTHER_WAY: &str = "Do not try it another way.";

pub type Env = BTreeMap<String, String>;

/// What a CLI is started with, besides the user's own arguments and variables.
#[derive(Debug, Default)]
pub struct Invocation {
    /// These go before the user's.
    pub args: Vec<String>,
    /// These go on top of the user's.
    pub env: Env,
    /// Files to write into the run's private folder first: the path inside it, and the content.
    pub files: Vec<(PathBuf, String)>,
    /// What the user should know about how it is started.
    pub notices: Vec<String>,
    /// It has no hook that can change a command, so in a sandbox it has to find the gateway's shells.
    pub needs_stand_in_shells: bool,
    /// Why it must not be started at all.
    pub refusal: Option<Failure>,
}

impl Invocation {
    fn with_flags(flags: &str) -> Self {
        Self { args: flags.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }

    fn set(&mut self, variable: &str, value: impl ToString) {
        self.env.insert(variable.to_owned(), value.to_string());
    }

    fn add_file(&mut self, path: impl Into<PathBuf>, content: impl ToString) {
        self.files.push((path.into(), content.to_string()));
    }
}

/// What an adapter wants done after one call.
#[derive(Debug, Default)]
pub struct Output {
    pub events: Vec<AgentEvent>,
    /// Messages for the CLI's standard input.
    pub messages: Vec<Value>,
    /// Asks for one call of `timer` after this long, in place of any earlier request.
    pub timer: Option<Duration>,
}

impl Output {
    pub fn emit(&mut self, event: AgentEvent) {
        self.events.push(event);
    }

    pub fn entry(&mut self, entry: Entry) {
        self.emit(AgentEvent::Entry(entry));
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        self.entry(Entry::Notice { text: text.into() });
    }

    /// Keeps a message that the adapter does not understand.
    pub fn unknown(&mut self, message: &Value) {
        self.entry(Entry::Raw { text: message.to_string() });
    }

    /// For a command or edit that got through one of a CLI's gaps.
    fn unasked(&mut self, summary: &str) {
        self.notice(format!("The CLI did this without asking Drover: {summary}"));
    }

    pub fn finish(&mut self, outcome: Outcome) {
        self.emit(AgentEvent::Outcome(outcome));
    }

    fn fail(&mut self, reason: FailureReason, words: impl Into<String>) {
        self.finish(Outcome::Failed(Failure::new(reason, words)));
    }

    pub fn send(&mut self, message: Value) {
        self.messages.push(message);
    }
}

trait Adapter: Send {
    /// This may read instructions and settings from the disk, but runs no program.
    fn invocation(&mut self, context: &LaunchContext) -> Invocation;

    /// The process has started. `images` go with the prompt.
    fn open(&mut self, images: Vec<Image>, out: &mut Output);

    /// Adds a message to the turn. One that is never reported as heard goes to the next run.
    fn steer(&mut self, _steer: &Steer, _images: Vec<Image>, _out: &mut Output) {}

    /// Whether this line of its standard error is of use only to explain its death, as a debug log is.
    fn hides_stderr(&self, _line: &str) -> bool {
        false
    }

    /// The CLI printed a JSON object, which may have any shape at all.
    fn message(&mut self, message: &Value, out: &mut Output);

    /// The CLI has been started in this sandbox.
    fn runs_in(&mut self, _sandbox: Arc<Sandbox>) {}

    /// Says whether the command of a request that is about to be allowed leaves Drover's sandbox, given whether the engine
    /// lets it. Where the CLI has a sandbox of its own, only a command that has asked to leave that one does, as the user
    /// has then been asked. Any other would get out of both.
    fn command_leaves(&mut self, request: &str, may_leave: bool) -> bool;

    /// The engine has answered the permission request with this id.
    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output);

    /// Asks the CLI to end its turn now. Whatever outcome follows counts as `Interrupted`.
    fn interrupt(&mut self, out: &mut Output);

    fn timer(&mut self, _out: &mut Output) {}

    /// The process is gone and gave no outcome: the last chance to report usage, or to name the cause.
    fn exited(&mut self, _stderr: &str, _out: &mut Output) {}
}

fn for_launch(launch: &Launch) -> Box<dyn Adapter> {
    match launch.kind {
        RuntimeKind::Claude => Box::new(claude::Claude::new(launch)),
        RuntimeKind::Codex => Box::new(codex::Codex::new(launch)),
        RuntimeKind::Gemini => Box::new(acp::Acp::new(launch, &acp::GEMINI)),
        RuntimeKind::Opencode => Box::new(acp::Acp::new(launch, &acp::OPENCODE)),
        RuntimeKind::Copilot => Box::new(acp::Acp::new(launch, &acp::COPILOT)),
        RuntimeKind::Acp if launch.known.is_some_and(|known| known.is_like_opencode) => {
            Box::new(acp::Acp::new(launch, &acp::LIKE_OPENCODE))
        }
        RuntimeKind::Acp | RuntimeKind::Practice => Box::new(acp::Acp::new(launch, &acp::GENERIC)),
    }
}
