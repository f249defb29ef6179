//! How the ACP agents differ.

use drover_protocol::session::{Failure, Launch};
use serde_json::{Value, json};

use super::{
    cli::{Cli, Unknown},
    copilot, gemini, known, opencode,
};
use crate::adapter::{Invocation, LaunchContext, hook, repository};

/// An error is the reason why the CLI must not be started.
pub type Configured = Result<Box<dyn Cli>, Failure>;

pub struct Profile {
    pub flags: &'static str,
    /// Adds whatever makes the CLI ask before each command and edit, and may add to the brief.
    pub configure: fn(&mut Invocation, &mut Launch, &LaunchContext) -> Configured,
    /// What Drover declares of itself in the handshake.
    pub capabilities: fn() -> Value,
    /// Drover's MCP server is given when the session opens, not by `configure`.
    pub server_in_session: bool,
    /// Another name for that server's `ask_user`.
    pub ask_alias: Option<&'static str>,
    /// Finds a command's output in the text of its result, and whether that text says that it failed.
    pub command_result: fn(&str) -> (&str, bool),
    pub logs_to_stderr: bool,
    /// Names the model, for a CLI that may not say which it uses.
    pub model_variable: Option<&'static str>,
    /// A command's text is the title of its tool call, and nowhere else.
    pub command_in_title: bool,
    /// The command as the agent wrote it, from the one that the CLI asks about.
    pub original_command: fn(&str) -> &str,
    /// Drover's hook puts the way out of the sandbox in front of each command.
    pub has_hook: bool,
    /// The CLI passes off its own remarks as the agent's text when they start like this.
    pub notice_marks: &'static [&'static str],
    pub error_mark: Option<&'static str>,
    /// The same, for remarks passed off as the agent's thoughts.
    pub retry_marks: &'static [&'static str],
    /// A filtered or empty response ends the turn normally, so a turn must close with some text.
    pub closes_with_text: bool,
    /// The CLI answers a context overflow with a summary and another try, without end.
    pub compacts_for_ever: bool,
    /// Its stop reason `max_tokens` is about the context window, not the answer.
    pub max_tokens_is_overflow: bool,
    /// The most tokens that it lets one call put out, if it ends an answer that is cut there like any other.
    pub output_max: fn(&LaunchContext) -> Option<i64>,
    /// A cancel that finds the model at work wipes the whole turn from the saved session.
    pub cancel_forgets_turn: bool,
    /// If a request is answered with an error that is a bare text, the model gets that text as the tool's result.
    pub denies_by_error: bool,
    /// All the text of a prompt is taken for a slash command's arguments, so `configure` passes on the rest.
    pub command_stands_alone: bool,
    /// What a command's result says if the command goes on in the background. With `None`, nothing is known of
    /// how the agent runs commands, and none is waited for.
    pub background: Option<&'static [&'static str]>,
    /// A model's name starts with its vendor's, and each vendor has limits of its own.
    pub has_vendors: bool,
    /// The model that a name such as `auto` stands for, until the CLI says which it has used.
    pub real_model: fn(&str) -> &str,
    pub counts: Counts,
    pub input_holds_cache: bool,
    pub output_holds_thoughts: bool,
    /// `used` in a usage update is what the last call really used, not an estimate.
    pub updates_count_calls: bool,
}

/// What the usage in the reply to a prompt covers.
#[derive(PartialEq)]
pub enum Counts {
    Turn,
    LastCall,
    Process,
    /// As the protocol has it. Some agents count each turn all the same.
    Session,
}

pub const GENERIC: Profile = Profile {
    flags: "",
    configure: |invocation, launch, context| {
        if let Some(agent) = launch.known {
            known::configure(agent, invocation, launch, context)?;
        }
        repository::add_instructions(&mut launch.brief, &launch.folder, &["AGENTS.md"], true);
        if let Some(skills) = context.skills {
            skills.list_in(launch);
        }
        Ok(Box::new(Unknown))
    },
    capabilities: || json!({}),
    server_in_session: true,
    ask_alias: None,
    command_result: |text| (text, false),
    logs_to_stderr: false,
    model_variable: None,
    command_in_title: false,
    original_command: |command| command,
    has_hook: false,
    notice_marks: &[],
    error_mark: None,
    retry_marks: &[],
    closes_with_text: false,
    compacts_for_ever: false,
    max_tokens_is_overflow: false,
    output_max: |_| None,
    cancel_forgets_turn: false,
    denies_by_error: false,
    command_stands_alone: false,
    background: None,
    has_vendors: false,
    real_model: |model| model,
    counts: Counts::Session,
    input_holds_cache: false,
    output_holds_thoughts: false,
    updates_count_calls: false,
};

pub const GEMINI: Profile = Profile {
    flags: "--acp --debug",
    configure: gemini::configure,
    // It hides its own `ask_user` from ACP sessions, and with it any server's tool of that name.
    ask_alias: Some("drover_ask_user"),
    command_result: gemini::command_result,
    logs_to_stderr: true,
    command_in_title: true,
    retry_marks: &["[Retry ", "_[Stream interrupted"],
    closes_with_text: true,
    max_tokens_is_overflow: true,
    cancel_forgets_turn: true,
    denies_by_error: true,
    command_stands_alone: true,
    background: Some(&["Command moved to background", "Command is running in background"]),
    real_model: gemini::real_model,
    counts: Counts::Turn,
    input_holds_cache: true,
    updates_count_calls: true,
    ..GENERIC
};

pub const OPENCODE: Profile = Profile {
    flags: "acp",
    configure: opencode::configure,
    server_in_session: false,
    closes_with_text: true,
    compacts_for_ever: true,
    output_max: opencode::output_max,
    command_stands_alone: true,
    background: Some(&[]),
    has_vendors: true,
    counts: Counts::LastCall,
    ..GENERIC
};

/// An agent that is built on OpenCode, and whose settings Drover does not read.
pub const LIKE_OPENCODE: Profile = Profile {
    configure: |invocation, launch, context| {
        (GENERIC.configure)(invocation, launch, context)?;
        Ok(Box::new(known::LikeOpencode::default()))
    },
    closes_with_text: true,
    compacts_for_ever: true,
    has_vendors: true,
    counts: Counts::LastCall,
    ..GENERIC
};

pub const COPILOT: Profile = Profile {
    // Its questions never reach an ACP client.
    flags: "--acp --no-ask-user",
    configure: copilot::configure,
    capabilities: copilot::capabilities,
    original_command: hook::original,
    has_hook: true,
    server_in_session: false,
    model_variable: Some("COPILOT_MODEL"),
    notice_marks: &["Info: ", "Warning: "],
    error_mark: Some("Error: "),
    closes_with_text: true,
    command_stands_alone: true,
    background: Some(&["<command started in", "is still running"]),
    counts: Counts::Process,
    input_holds_cache: true,
    output_holds_thoughts: true,
    ..GENERIC
};
