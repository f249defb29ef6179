//! Any agent that speaks the Agent Client Protocol, version 1.
//!
//! A `Profile` holds the fixed ways in which the known CLIs differ. A `Cli` holds what one of them knows about a
//! run. Drover makes a CLI ask about everything, which overrides its user's rules, so the `Cli` applies those
//! to each request before the engine sees it.

mod call;
mod cli;
pub mod copilot;
mod effort;
pub mod ending;
mod gemini;
mod known;
mod messages;
pub mod opencode;
pub mod opening;
pub mod options;
mod profile;
mod speech;
mod tools;
mod turn;
mod usage;

use std::time::Duration;

use cli::{Cli, EffortControl, News};
use drover_protocol::{
    FailureReason,
    session::{Decision, Failure, Launch, Outcome},
};
pub use profile::{COPILOT, GEMINI, GENERIC, LIKE_OPENCODE, OPENCODE, Profile};
use serde_json::{Value, json};

use super::{
    Adapter, Image, Invocation, LaunchContext, Output,
    background::Watch,
    launch_context::{MCP, SERVER},
    rpc::{self, Calls, Message},
};
use crate::json::Loose;

/// How often to look whether something that takes a moment has arrived.
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
enum Call {
    Opening(opening::Step),
    Prompt,
}

enum Stage {
    /// Until the first prompt, updates replay the history of a loaded session.
    Opening,
    /// The session is open. The first prompt waits for the CLI's rules and, for so many polls, its commands.
    Preparing {
        polls: u32,
    },
    Working,
    /// The agent has answered, but the CLI holds the turn open for a background command.
    Held {
        polls_left: u32,
    },
    /// The turn has ended, for this stop reason or failure. The CLI's count of its tokens is on its way.
    Counting(Result<String, Failure>),
    /// The turn has ended, and a background command has not.
    Background,
    Over,
}

pub struct Acp {
    launch: Launch,
    profile: &'static Profile,
    cli: Box<dyn Cli>,
    calls: Calls<Call>,
    stage: Stage,
    servers: Vec<Value>,
    session: String,
    /// The agent's description of the session: its models and modes.
    offer: Value,
    effort_change: Option<effort::Change>,
    /// The names of the CLI's slash commands, once it has listed them.
    commands: Option<Vec<String>>,
    /// The prompt was one of those.
    sent_command: bool,
    /// The session's history holds the brief.
    briefed: bool,
    /// The prompt's, until it is sent.
    images: Vec<Image>,
    /// The run is ending, so nothing more may be asked of the model.
    stopped: bool,
    cancel_sent: bool,
    watch: Watch,
    /// How the run ends if it needs another request, which would be paid for on top of the plan.
    unpaid: Option<Failure>,
    output_max: Option<i64>,
    speech: speech::Speech,
    tools: tools::Tools,
    usage: usage::Usage,
}

impl Acp {
    pub fn new(launch: &Launch, profile: &'static Profile) -> Self {
        Self {
            launch: launch.clone(),
            profile,
            cli: Box::new(cli::Unknown),
            calls: Calls::new(),
            stage: Stage::Opening,
            servers: Vec::new(),
            session: String::new(),
            offer: Value::Null,
            effort_change: launch
                .resume
                .as_ref()
                .and_then(|session| serde_json::from_value(session.carry[effort::CARRIED].clone()).ok()),
            commands: None,
            sent_command: false,
            briefed: launch.resume.as_ref().is_some_and(|session| session.carry["briefed"] != false),
            images: Vec::new(),
            stopped: false,
            cancel_sent: false,
            watch: Watch::new(&launch.run),
            unpaid: None,
            output_max: None,
            speech: speech::Speech::new(profile),
            tools: tools::Tools::new(profile),
            usage: usage::Usage::new(profile, launch.resume.as_ref()),
        }
    }

    fn has_prompted(&self) -> bool {
        !matches!(self.stage, Stage::Opening | Stage::Preparing { .. })
    }

    /// Returns false for an update that it does not know.
    fn update(&mut self, update: &Value, out: &mut Output) -> bool {
        let kind = update["sessionUpdate"].text();
        let is_work = matches!(kind, "agent_message_chunk" | "agent_thought_chunk" | "tool_call");
        if is_work && matches!(self.stage, Stage::Held { .. }) {
            self.stage = Stage::Working;
        }
        match kind {
            "usage_update" => {
                if self.profile.updates_count_calls {
                    self.recount(out);
                }
                if self.usage.update(update, self.has_prompted(), out) && self.has_prompted() {
                    self.announce_session(out);
                }
            }
            "available_commands_update" => {
                let name = |command: &Value| command["name"].text().trim_start_matches('/').to_owned();
                self.commands = Some(update["availableCommands"].list().iter().map(name).collect());
            }
            "config_option_update" if !self.has_prompted() => self.note_options(update),
            _ if !self.has_prompted() => {}
            "agent_message_chunk" => {
                self.usage.count_call(&update["_meta"]["usage"], out);
                self.speech.text(update, out);
            }
            "agent_thought_chunk" => self.speech.thought(update, out),
            "tool_call" | "tool_call_update" => {
                if self.tools.is_new(update) {
                    self.speech.tool_called(out);
                    self.recount(out);
                    self.hold_back_paid_request(out);
                }
                self.tools.update(update, self.cli.as_mut(), &mut self.watch, out);
            }
            "plan" => self.speech.plan(update["entries"].list(), out),
            "config_option_update" => {
                if let Some(model) = options::option(update, "model")["currentValue"].filled() {
                    self.usage.model = model.to_owned();
                }
            }
            "user_message_chunk" | "current_mode_update" | "session_info_update" => {}
            _ => return false,
        }
        true
    }

    fn take_news(&mut self, news: News, out: &mut Output) {
        self.take_record(out);
        match news {
            News::Nothing => {}
            News::Idle => self.agent_went_idle(out),
            News::Unpaid { failure, calls_tools } => {
                let is_further_request = self.unpaid.replace(failure).is_some();
                if is_further_request || calls_tools || self.tools.is_busy() || !self.speech.ends_with_text()
                {
                    self.hold_back_paid_request(out);
                }
            }
        }
    }

    /// The agent is about to need the model again. Returns whether that has ended the run.
    fn hold_back_paid_request(&mut self, out: &mut Output) -> bool {
        let Some(failure) = self.unpaid.take() else { return false };
        self.fail(failure, out);
        self.interrupt(out);
        true
    }

    /// Cancels the turn of a run that has been stopped, unless that would make the CLI forget the turn. Such a
    /// CLI cannot call the model again without first asking about a tool or saying that it retries. It is
    /// cancelled then, or terminated in a moment. Closing its input instead would let it call the model again.
    fn cancel_if_safe(&mut self, out: &mut Output) {
        let would_forget = self.profile.cancel_forgets_turn
            && self.speech.answered
            && !self.speech.is_retrying
            && !self.tools.is_busy();
        if matches!(self.stage, Stage::Working | Stage::Held { .. }) && !would_forget {
            self.cancel_turn(out);
        }
    }
}

impl Adapter for Acp {
    fn invocation(&mut self, context: &LaunchContext) -> Invocation {
        self.usage.model =
            self.profile.model_variable.and_then(|name| context.env.get(name)).cloned().unwrap_or_default();
        self.output_max = (self.profile.output_max)(context);
        let mut invocation = Invocation::with_flags(self.profile.flags);
        invocation.needs_stand_in_shells = !self.profile.has_hook;
        match (self.profile.configure)(&mut invocation, &mut self.launch, context) {
            Ok(cli) => self.cli = cli,
            Err(failure) => invocation.refusal = Some(failure),
        }
        if self.profile.server_in_session {
            let mut server = context.server(json!({"name": SERVER}));
            server["env"] = context
                .bridge_env
                .iter()
                .map(|(name, value)| json!({"name": name, "value": value}))
                .collect();
            if let Some(alias) = self.profile.ask_alias {
                server["args"] = json!([MCP, alias]);
            }
            self.servers.push(server);
        }
        invocation
    }

    fn hides_stderr(&self, _line: &str) -> bool {
        self.profile.logs_to_stderr
    }

    fn open(&mut self, images: Vec<Image>, out: &mut Output) {
        self.images = images;
        self.initialize(out);
    }

    fn message(&mut self, message: &Value, out: &mut Output) {
        let mut understood = true;
        match Message::read(message) {
            Message::Request { id, method: "session/request_permission", params } => {
                self.speech.tool_called(out);
                self.hold_back_paid_request(out);
                let request = self.tools.receive(id, params);
                match self.stopped {
                    true => self.cancel_turn(out),
                    false => self.tools.review(&request, self.cli.as_mut(), out),
                }
            }
            // OpenCode offers its writes to a client that declared no file system, then does them itself.
            Message::Request { id, method, .. } => {
                out.send(rpc::no_such_method(id));
                understood = method.starts_with("fs/") || known::is_extension(method, self.launch.known);
            }
            Message::Notification { method: "session/update", params } => {
                understood = self.update(&params["update"], out)
            }
            Message::Notification { method, params } => match self.cli.notified(method, params) {
                Some(news) => self.take_news(news, out),
                None => understood = known::is_extension(method, self.launch.known),
            },
            Message::Reply { id, result } => match self.calls.end(id) {
                Some(Call::Prompt) => self.prompt_answered(result, out),
                Some(Call::Opening(_)) if self.stopped => {}
                Some(Call::Opening(step)) => self.opening_reply(step, result, out),
                None => understood = false,
            },
            Message::Other => understood = false,
        }
        if !understood {
            out.unknown(message);
        }
        if self.stopped {
            self.cancel_if_safe(out);
        } else if self.speech.is_looping() {
            let words =
                "The conversation still overflowed the context window after each of several summaries.";
            out.fail(FailureReason::ContextOverflow, words);
            self.interrupt(out);
        }
    }

    fn command_leaves(&mut self, request: &str, may_leave: bool) -> bool {
        if self.cli.has_sandbox() { self.tools.is_asked_by_rule(request) && may_leave } else { may_leave }
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        self.tools.decide(request, decision, out);
    }

    fn interrupt(&mut self, out: &mut Output) {
        self.stopped = true;
        match self.stage {
            Stage::Working | Stage::Held { .. } => self.cancel_if_safe(out),
            Stage::Counting(_) => {}
            _ => out.finish(Outcome::Interrupted),
        }
    }

    fn timer(&mut self, out: &mut Output) {
        match self.stage {
            Stage::Counting(_) => self.end_turn_once_counted(out),
            Stage::Working => drop(self.take_record(out)),
            _ if self.stopped => {}
            Stage::Preparing { .. } => self.prompt_once_prepared(out),
            _ => self.look_at_background(out),
        }
    }

    fn exited(&mut self, stderr: &str, out: &mut Output) {
        if let EffortControl::Flag(flag) = self.cli.effort_control()
            && self.launch.effort.is_some()
            && self.session.is_empty()
            && stderr.contains(flag)
        {
            out.fail(FailureReason::Model, format!("The CLI does not take this effort.\n{stderr}"));
        }
        if self.has_prompted() && self.profile.updates_count_calls {
            self.recount(out);
        }
    }
}
