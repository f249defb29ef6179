//! Any agent that speaks the Agent Client Protocol, version 1.

mod copilot;
mod ending;
mod gemini;
mod opencode;
mod opening;
mod profile;
mod speech;
mod tools;
mod usage;

use drover_protocol::{
    Entry, FailureReason,
    session::{Decision, Launch, Outcome},
};
pub use profile::{COPILOT, GEMINI, GENERIC, OPENCODE, Profile};
use serde_json::{Value, json};

use super::{
    Adapter, Image, Invocation, Output, Site, failure,
    rpc::{self, Calls, Message},
    site::{MCP, SERVER},
};
use crate::json::Loose;

#[derive(Clone, Copy)]
enum Call {
    Opening(opening::Step),
    Prompt,
}

pub struct Acp {
    launch: Launch,
    profile: &'static Profile,
    calls: Calls<Call>,
    servers: Vec<Value>,
    session: String,
    /// The prompt's, until it is sent.
    images: Vec<Image>,
    /// Until then, updates replay the history of a loaded session.
    prompted: bool,
    cancelled: bool,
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
            calls: Calls::new(),
            servers: Vec::new(),
            session: String::new(),
            images: Vec::new(),
            prompted: false,
            cancelled: false,
            output_max: None,
            speech: speech::Speech::new(profile),
            tools: tools::Tools::new(profile),
            usage: usage::Usage::new(profile, launch.resume.as_ref()),
        }
    }

    fn prompt(&mut self, text: &str, out: &mut Output) {
        self.prompted = true;
        self.speech.turn_began();
        self.usage.turn_began(out);
        let images = self
            .images
            .drain(..)
            .map(|image| json!({"type": "image", "mimeType": image.media_type, "data": image.base64}));
        let prompt: Value = [json!({"type": "text", "text": text})].into_iter().chain(images).collect();
        let params = json!({"sessionId": self.session, "prompt": prompt});
        out.send(self.calls.start(Call::Prompt, "session/prompt", params));
    }

    fn reply(&mut self, call: Call, result: Result<&Value, &Value>, out: &mut Output) {
        match (call, result) {
            (Call::Prompt, result) => {
                self.usage.turn_ended(
                    result.unwrap_or(&Value::Null),
                    self.speech.answered,
                    self.speech.retried,
                    out,
                );
                match result {
                    Ok(result) => self.turn_ended(ending::stop_reason(result, self.output_max), out),
                    Err(error) => out.finish(Outcome::Failed(ending::failure_of(error))),
                }
            }
            _ if self.cancelled => {}
            (Call::Opening(step), result) => self.opening_reply(step, result, out),
        }
    }

    fn turn_ended(&mut self, stop_reason: &str, out: &mut Output) {
        if let Some(words) = self.speech.error.take() {
            return out.fail(failure::classify(None, &words), words);
        }
        // An agent that only reads knows why it was refused, and a further turn would bury its answer.
        let has_answered = self.launch.read_only && stop_reason == "end_turn" && self.speech.ends_with_text();
        // A denial has no room for a note, and most agents end their turn on one.
        if matches!(stop_reason, "end_turn" | "cancelled")
            && !self.cancelled
            && !has_answered
            && let Some(text) = self.tools.take_denials()
        {
            self.prompt(&text, out);
            return out.entry(Entry::Prompt { text });
        }
        out.finish(ending::outcome(self.profile, stop_reason, self.speech.closing_message()));
    }

    /// Returns false for an update that it does not know.
    fn update(&mut self, update: &Value, out: &mut Output) -> bool {
        match update["sessionUpdate"].text() {
            "usage_update" => {
                if self.usage.update(update, self.prompted, out) && self.prompted {
                    self.announce_session(out);
                }
            }
            _ if !self.prompted => {}
            "agent_message_chunk" => self.speech.text(update, out),
            "agent_thought_chunk" => self.speech.thought(update, out),
            "tool_call" | "tool_call_update" => {
                if self.tools.is_new(update) {
                    self.speech.tool_called(out);
                }
                self.tools.update(update, out);
            }
            "plan" => self.speech.plan(update["entries"].list(), out),
            "config_option_update" => {
                if let Some(model) = opening::model_option(update)["currentValue"].filled() {
                    self.usage.model = model.to_owned();
                }
            }
            "user_message_chunk"
            | "available_commands_update"
            | "current_mode_update"
            | "session_info_update" => {}
            _ => return false,
        }
        true
    }
}

impl Adapter for Acp {
    fn invocation(&mut self, site: &Site) -> Invocation {
        self.usage.model =
            self.profile.model_variable.and_then(|name| site.env.get(name)).cloned().unwrap_or_default();
        self.output_max = (self.profile.output_max)(site);
        let mut invocation = Invocation::with_flags(self.profile.flags);
        (self.profile.configure)(&mut invocation, &mut self.launch, site);
        if self.profile.server_in_session {
            let mut server = site.server(json!({"name": SERVER}));
            server["env"] =
                site.bridge_env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            if let Some(alias) = self.profile.ask_alias {
                server["args"] = json!([MCP, alias]);
            }
            self.servers.push(server);
        }
        invocation
    }

    fn logs_to_stderr(&self) -> bool {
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
                self.tools.request(id, params, out);
            }
            // OpenCode offers its writes to a client that declared no file system, then does them itself.
            Message::Request { id, method, .. } => {
                out.send(rpc::no_such_method(id));
                understood = method.starts_with("fs/");
            }
            Message::Notification { method: "session/update", params } => {
                understood = self.update(&params["update"], out)
            }
            Message::Reply { id, result } => match self.calls.end(id) {
                Some(call) => self.reply(call, result, out),
                None => understood = false,
            },
            Message::Notification { .. } | Message::Other => understood = false,
        }
        if !understood {
            out.unknown(message);
        }
        if self.speech.is_looping() && !self.cancelled {
            let words =
                "The conversation still overflowed the context window after each of several summaries.";
            out.fail(FailureReason::ContextOverflow, words);
            self.interrupt(out);
        }
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        self.tools.decide(request, decision, out);
    }

    fn interrupt(&mut self, out: &mut Output) {
        self.cancelled = true;
        if !self.prompted || (self.profile.cancel_forgets_turn && !self.tools.is_busy()) {
            return out.finish(Outcome::Interrupted);
        }
        out.send(rpc::notification("session/cancel", json!({"sessionId": self.session})));
        self.tools.cancel_requests(out);
    }
}
