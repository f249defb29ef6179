//! The calls that lead up to the first prompt: the handshake, the session and the model.

use drover_protocol::{
    FailureReason,
    session::{AgentEvent, Launch, Outcome, Session},
};
use serde_json::{Value, json};

use super::{
    Acp, Call,
    ending::{AUTH_REQUIRED, failure_of},
};
use crate::{
    adapter::{Output, rpc},
    json::Loose,
};

const VERSION: i64 = 1;

#[derive(Clone, Copy)]
pub enum Step {
    Initialize,
    New,
    Load,
    SetModel,
}

impl Acp {
    pub(super) fn initialize(&mut self, out: &mut Output) {
        let params =
            json!({"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": rpc::client_info()});
        out.send(self.calls.start(Call::Opening(Step::Initialize), "initialize", params));
    }

    pub(super) fn opening_reply(&mut self, step: Step, result: Result<&Value, &Value>, out: &mut Output) {
        match (step, result) {
            (Step::Initialize, Ok(agent)) => self.open_session(agent, out),
            (Step::New, Ok(session)) => match session["sessionId"].filled() {
                Some(id) => {
                    self.session = id.to_owned();
                    self.choose_model(session, out);
                }
                None => out.fail(FailureReason::BadOutput, "The agent started a session that has no id."),
            },
            (Step::Load, Ok(session)) => self.choose_model(session, out),
            (Step::SetModel, Ok(_)) => self.first_prompt(out),
            (Step::Load, Err(error)) if error["code"] != AUTH_REQUIRED => {
                out.finish(Outcome::ResumeRejected { words: failure_of(error).words });
            }
            (Step::SetModel, Err(error)) => out.fail(FailureReason::Model, failure_of(error).words),
            (_, Err(error)) => out.finish(Outcome::Failed(failure_of(error))),
        }
    }

    fn open_session(&mut self, agent: &Value, out: &mut Output) {
        if agent["protocolVersion"] != VERSION {
            let words = format!("The agent speaks ACP version {}, not {VERSION}.", agent["protocolVersion"]);
            return out.fail(FailureReason::UnsupportedVersion, words);
        }
        if agent["agentCapabilities"]["promptCapabilities"]["image"] != true {
            self.images.clear();
        }
        let mut params = json!({"cwd": self.launch.folder.to_string_lossy(), "mcpServers": self.servers});
        match &self.launch.resume {
            None => out.send(self.calls.start(Call::Opening(Step::New), "session/new", params)),
            Some(session) if agent["agentCapabilities"]["loadSession"] == true => {
                self.session = session.id.clone();
                params["sessionId"] = json!(session.id);
                out.send(self.calls.start(Call::Opening(Step::Load), "session/load", params));
            }
            Some(_) => {
                out.finish(Outcome::ResumeRejected { words: "The agent cannot load a session.".to_owned() })
            }
        }
    }

    pub(super) fn announce_session(&self, out: &mut Output) {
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
        out.send(self.calls.start(Call::Opening(Step::SetModel), method, params));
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
}

pub fn model_option(holder: &Value) -> &Value {
    let is_model = |option: &&Value| option["category"] == "model" || option["id"] == "model";
    holder["configOptions"].list().iter().find(is_model).unwrap_or(&Value::Null)
}
