//! Any agent that speaks the Agent Client Protocol, version 1.

mod copilot;
mod gemini;
mod opencode;
mod profile;
mod speech;
mod tools;
mod usage;

use drover_protocol::{
    Entry, FailureReason,
    session::{AgentEvent, Decision, Failure, Launch, Outcome, Session},
};
pub use profile::{COPILOT, GEMINI, GENERIC, OPENCODE, Profile};
use serde_json::{Value, json};

use super::{
    Adapter, Invocation, Output, Site, failure,
    rpc::{self, Calls, Message},
    site::{MCP, SERVER},
};
use crate::json::Loose;

const VERSION: i64 = 1;
const AUTH_REQUIRED: i64 = -32000;

#[derive(Clone, Copy)]
enum Call {
    Initialize,
    New,
    Load,
    SetModel,
    Prompt,
}

pub struct Acp {
    launch: Launch,
    profile: &'static Profile,
    calls: Calls<Call>,
    servers: Vec<Value>,
    session: String,
    /// Until then, updates replay the history of a loaded session.
    prompted: bool,
    cancelled: bool,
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
            prompted: false,
            cancelled: false,
            speech: speech::Speech::new(profile),
            tools: tools::Tools::new(profile),
            usage: usage::Usage::new(profile, launch.resume.as_ref()),
        }
    }

    fn open_session(&mut self, agent: &Value, out: &mut Output) {
        if agent["protocolVersion"] != VERSION {
            let words = format!("The agent speaks ACP version {}, not {VERSION}.", agent["protocolVersion"]);
            return out.fail(FailureReason::UnsupportedVersion, words);
        }
        let mut params = json!({"cwd": self.launch.folder.to_string_lossy(), "mcpServers": self.servers});
        match &self.launch.resume {
            None => out.send(self.calls.start(Call::New, "session/new", params)),
            Some(session) if agent["agentCapabilities"]["loadSession"] == true => {
                self.session = session.id.clone();
                params["sessionId"] = json!(session.id);
                out.send(self.calls.start(Call::Load, "session/load", params));
            }
            Some(_) => {
                out.finish(Outcome::ResumeRejected { words: "The agent cannot load a session.".to_owned() })
            }
        }
    }

    fn announce_session(&self, out: &mut Output) {
        out.emit(AgentEvent::Session(Session { id: self.session.clone(), carry: self.usage.carry() }));
    }

    fn choose_model(&mut self, session: &Value, out: &mut Output) {
        self.announce_session(out);
        let option = model_option(session);
        let current = option["currentValue"].filled().or(session["models"]["currentModelId"].filled());
        if let Some(model) = self.launch.model.as_deref().or(current) {
            self.usage.model = model.to_owned();
        }
        let Some(model) = self.launch.model.as_deref().filter(|model| Some(*model) != current) else {
            return self.first_prompt(out);
        };
        let (method, params) = match option["id"].filled() {
            Some(id) => (
                "session/set_config_option",
                json!({"sessionId": self.session, "configId": id, "value": model}),
            ),
            None => ("session/set_model", json!({"sessionId": self.session, "modelId": model})),
        };
        out.send(self.calls.start(Call::SetModel, method, params));
    }

    /// ACP has no system prompt, so the brief opens the session.
    fn first_prompt(&mut self, out: &mut Output) {
        let Launch { brief, prompt, resume, .. } = &self.launch;
        let text = match resume.is_none() && !brief.is_empty() {
            true => format!("<instructions>\n{brief}\n</instructions>\n\n{prompt}"),
            false => prompt.clone(),
        };
        self.prompt(&text, out);
    }

    fn prompt(&mut self, text: &str, out: &mut Output) {
        self.prompted = true;
        self.speech.turn_began();
        self.usage.turn_began(out);
        let params = json!({"sessionId": self.session, "prompt": [{"type": "text", "text": text}]});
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
                    Ok(result) => self.turn_ended(result["stopReason"].text(), out),
                    Err(error) => out.finish(Outcome::Failed(failure_of(error))),
                }
            }
            _ if self.cancelled => {}
            (Call::Initialize, Ok(agent)) => self.open_session(agent, out),
            (Call::New, Ok(session)) => match session["sessionId"].filled() {
                Some(id) => {
                    self.session = id.to_owned();
                    self.choose_model(session, out);
                }
                None => out.fail(FailureReason::BadOutput, "The agent started a session that has no id."),
            },
            (Call::Load, Ok(session)) => self.choose_model(session, out),
            (Call::SetModel, Ok(_)) => self.first_prompt(out),
            (Call::Load, Err(error)) if error["code"] != AUTH_REQUIRED => {
                out.finish(Outcome::ResumeRejected { words: failure_of(error).words });
            }
            (Call::SetModel, Err(error)) => out.fail(FailureReason::Model, failure_of(error).words),
            (_, Err(error)) => out.finish(Outcome::Failed(failure_of(error))),
        }
    }

    fn turn_ended(&mut self, stop_reason: &str, out: &mut Output) {
        if let Some(words) = self.speech.error.take() {
            return out.fail(failure::classify(None, &words), words);
        }
        // A denial has no room for a note, and most agents end their turn on one.
        if matches!(stop_reason, "end_turn" | "cancelled")
            && !self.cancelled
            && let Some(text) = self.tools.take_denials()
        {
            self.prompt(&text, out);
            return out.entry(Entry::Prompt { text });
        }
        let (reason, words) = match (stop_reason, self.speech.closing_message()) {
            ("end_turn", Some(message)) => return out.finish(Outcome::Success { message }),
            ("end_turn", None) => {
                (FailureReason::BadOutput, "The model's answer was empty or was filtered out")
            }
            ("max_turn_requests", _) => {
                (FailureReason::IterationLimit, "The agent reached its limit on steps")
            }
            ("max_tokens", _) => (FailureReason::BadOutput, "The answer was cut at the model's output limit"),
            ("refusal", _) => (FailureReason::ApiInvalidRequest, "The model refused to go on"),
            _ => (FailureReason::Unknown, "The agent ended its turn unfinished"),
        };
        out.fail(reason, format!("{words} ({stop_reason})."));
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
                if let Some(model) = model_option(update)["currentValue"].filled() {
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

    fn open(&mut self, out: &mut Output) {
        let params =
            json!({"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": rpc::client_info()});
        out.send(self.calls.start(Call::Initialize, "initialize", params));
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

fn model_option(holder: &Value) -> &Value {
    let is_model = |option: &&Value| option["category"] == "model" || option["id"] == "model";
    holder["configOptions"].list().iter().find(is_model).unwrap_or(&Value::Null)
}

/// Gemini CLI puts the provider's HTTP status in `code`, and its response in `message`.
fn failure_of(error: &Value) -> Failure {
    let message = error["message"].filled().map_or_else(|| error.to_string(), str::to_owned);
    let response: Value = serde_json::from_str(&message).unwrap_or_default();
    let mut words = response["error"]["message"].filled().unwrap_or(&message).to_owned();
    if let Some(details) = error["data"]["details"].filled().or(error["data"].filled()) {
        words = format!("{words}: {details}");
    }
    let reason = match error["data"]["errorName"].text() {
        "ContextOverflowError" => FailureReason::ContextOverflow,
        "ProviderAuthError" => FailureReason::Auth,
        _ if error["code"] == AUTH_REQUIRED => FailureReason::Auth,
        _ => failure::classify(error["code"].as_i64().filter(|code| *code > 0), &words),
    };
    Failure::new(reason, words)
}
