//! The calls that lead up to the first prompt: the handshake, the session, the mode, the model and the effort.

use drover_protocol::{
    FailureReason,
    session::{AgentEvent, Failure, Launch, Outcome, Session},
};
use serde_json::{Value, json};

use super::{
    Acp, Call, POLL, Stage, effort,
    ending::{AUTH_REQUIRED, failure_of},
    options::{self, choice_named, choices, option},
};
use crate::{
    adapter::{Output, rpc},
    json::Loose,
};

pub const VERSION: i64 = 1;
/// How long an agent has to list its slash commands after its session has opened.
const COMMAND_POLLS: u32 = 100;
/// Names that agents give to modes, in lower case and without punctuation.
const MODES_THAT_DO_NOT_ASK: &str = "acceptedits allowall auto autoapprove autoedit autopilot bypass \
    bypasspermissions dontask fullaccess fullauto smartapprove yolo";
/// The best come first. With some agents, the last two allow no changes.
const MODES_THAT_ASK: &str = "default manual approve normal supervised readonly ask";

#[derive(Clone, Copy)]
pub enum Step {
    Initialize,
    New,
    Load,
    SetMode,
    SetModel,
    SetEffort,
}

impl Acp {
    pub(super) fn initialize(&mut self, out: &mut Output) {
        let params = json!({
            "protocolVersion": VERSION,
            "clientCapabilities": (self.profile.capabilities)(),
            "clientInfo": rpc::client_info(),
        });
        self.request(Step::Initialize, "initialize", params, out);
    }

    fn request(&mut self, step: Step, method: &str, params: Value, out: &mut Output) {
        out.send(self.calls.start(Call::Opening(step), method, params));
    }

    pub(super) fn opening_reply(&mut self, step: Step, result: Result<&Value, &Value>, out: &mut Output) {
        match (step, result) {
            (Step::Initialize, Ok(agent)) => self.open_session(agent, out),
            (Step::New, Ok(session)) => match session["sessionId"].filled() {
                Some(id) => {
                    self.session = id.to_owned();
                    self.choose_mode(session, out);
                }
                None => out.fail(FailureReason::BadOutput, "The agent started a session that has no id."),
            },
            (Step::Load, Ok(session)) => self.choose_mode(session, out),
            (Step::SetMode, Ok(answer)) => {
                self.note_options(answer);
                self.choose_model(out);
            }
            (Step::SetModel, Ok(answer)) => {
                self.note_options(answer);
                self.choose_effort(out);
            }
            (Step::SetEffort, Ok(_)) => self.prepare(out),
            (Step::Load, Err(error)) if error["code"] != AUTH_REQUIRED => {
                out.finish(Outcome::ResumeRejected { words: failure_of(error).words });
            }
            (Step::SetMode, Err(error)) => {
                let words = failure_of(error).words;
                out.fail(
                    FailureReason::Config,
                    format!("The agent would not go into a mode that asks: {words}"),
                );
            }
            (Step::SetModel, Err(error)) if error["code"] == rpc::METHOD_NOT_FOUND => {
                let words =
                    "The agent offers no choice of model. Name none in Drover, and set it in the agent.";
                out.fail(FailureReason::Model, words);
            }
            (Step::SetModel | Step::SetEffort, Err(error)) => {
                out.fail(FailureReason::Model, failure_of(error).words)
            }
            (_, Err(error)) => out.finish(Outcome::Failed(failure_of(error))),
        }
    }

    fn open_session(&mut self, agent: &Value, out: &mut Output) {
        if let Err(failure) = check_version(agent) {
            return out.finish(Outcome::Failed(failure));
        }
        let capabilities = &agent["agentCapabilities"];
        if capabilities["promptCapabilities"]["image"] != true {
            self.images.clear();
        }
        self.usage.counts_each_turn |= capabilities["_meta"]["drover"]["usagePerTurn"] == true;
        let mut params = json!({"cwd": self.launch.folder.to_string_lossy(), "mcpServers": self.servers});
        let Some(session) = &self.launch.resume else {
            return self.request(Step::New, "session/new", params, out);
        };
        self.session = session.id.clone();
        params["sessionId"] = json!(session.id);
        if capabilities["loadSession"] == true {
            self.request(Step::Load, "session/load", params, out);
        } else if capabilities["sessionCapabilities"]["resume"].is_object() {
            self.request(Step::Load, "session/resume", params, out);
        } else {
            out.finish(Outcome::ResumeRejected { words: "The agent cannot load a session.".to_owned() });
        }
    }

    pub(super) fn announce_session(&self, out: &mut Output) {
        let mut carry = self.usage.carry();
        if !self.briefed && self.sent_command {
            carry["briefed"] = false.into();
        }
        if let Some(change) = &self.effort_change {
            carry[effort::CARRIED] = json!(change);
        }
        out.emit(AgentEvent::Session(Session { id: self.session.clone(), carry }));
    }

    fn announce_before_prompt(&self, out: &mut Output) {
        // A resumed session is known already, and must not lose the mark that it lacks the brief.
        if self.briefed || self.launch.resume.is_none() {
            self.announce_session(out);
        }
    }

    /// A change to one option may change the others, as the model does the efforts.
    pub(super) fn note_options(&mut self, holder: &Value) {
        if let (Some(offer), Some(options @ Value::Array(_))) =
            (self.offer.as_object_mut(), holder.get("configOptions"))
        {
            offer.insert("configOptions".to_owned(), options.clone());
        }
    }

    fn choose_mode(&mut self, session: &Value, out: &mut Output) {
        self.offer = session.clone();
        self.announce_before_prompt(out);
        let option = option(session, "mode");
        let current = option["currentValue"].filled().or(session["modes"]["currentModeId"].filled());
        let listed = session["modes"]["availableModes"].list().iter().map(|mode| mode["id"].text());
        let offered: Vec<_> = choices(option).map(|choice| choice["value"].text()).chain(listed).collect();
        let wanted = self.cli.mode().or_else(|| mode_that_asks(current?, &offered)).map(str::to_owned);
        let Some(mode) = wanted.filter(|mode| current.is_some_and(|current| current != mode)) else {
            return self.choose_model(out);
        };
        let (method, params) = self.choice(option, &mode, "session/set_mode", "modeId");
        self.request(Step::SetMode, method, params, out);
    }

    fn choose_model(&mut self, out: &mut Output) {
        let option = option(&self.offer, "model");
        let current = options::current_model(&self.offer);
        let wanted = self.launch.model.as_deref().map(|model| choice_named(option, model).unwrap_or(model));
        if let Some(model) = wanted.or(current) {
            self.usage.model = model.to_owned();
        }
        let Some(model) = wanted.filter(|model| Some(*model) != current) else {
            return self.choose_effort(out);
        };
        let (method, params) = self.choice(option, model, "session/set_model", "modelId");
        self.request(Step::SetModel, method, params, out);
    }

    fn choose_effort(&mut self, out: &mut Output) {
        let known = self.effort_change.clone();
        let planned = self.plan_effort(out);
        if self.effort_change != known {
            self.announce_before_prompt(out);
        }
        match planned {
            Ok(Some(value)) => {
                let params = options::setting(&self.session, option(&self.offer, options::EFFORT), &value);
                self.request(Step::SetEffort, options::SET, params, out);
            }
            Ok(None) => self.prepare(out),
            Err(failure) => out.finish(Outcome::Failed(failure)),
        }
    }

    /// The call that sets a config option, or else the older `method` that takes the value in `field`.
    fn choice(
        &self,
        option: &Value,
        value: &str,
        method: &'static str,
        field: &str,
    ) -> (&'static str, Value) {
        match option["id"].filled() {
            Some(_) => (options::SET, options::setting(&self.session, option, value)),
            None => (method, json!({"sessionId": self.session, field: value})),
        }
    }

    fn prepare(&mut self, out: &mut Output) {
        self.cli.opened(&self.session);
        self.stage = Stage::Preparing { polls: COMMAND_POLLS };
        self.prompt_once_prepared(out);
    }

    pub(super) fn prompt_once_prepared(&mut self, out: &mut Output) {
        let Stage::Preparing { polls } = &mut self.stage else { return };
        *polls = polls.saturating_sub(1);
        let lacks_commands = self.launch.slash_command.is_some() && self.commands.is_none() && *polls > 0;
        if self.cli.is_loading() || lacks_commands {
            out.timer = Some(POLL);
            return;
        }
        let is_known = |name: &String| self.commands.iter().flatten().any(|known| known == name);
        let texts = match self.launch.slash_command.as_ref().filter(|command| is_known(&command.name)) {
            Some(command) => {
                // The brief may not get into the session's history this way, so the next run sends it again.
                (self.sent_command, self.briefed) = (true, false);
                let typed = format!("/{} {}", command.name, command.arguments).trim_end().to_owned();
                let rest = beside_command(&self.launch).filter(|_| !self.profile.command_stands_alone);
                [typed].into_iter().chain(rest).collect()
            }
            None if self.briefed => vec![self.launch.prompt.clone()],
            None => vec![with_brief(&self.launch.brief, &self.launch.prompt)],
        };
        if !self.briefed && (self.sent_command || self.launch.resume.is_some()) {
            self.announce_session(out);
        }
        self.prompt(&texts, out);
    }
}

/// `agent` is the answer to `initialize`.
pub fn check_version(agent: &Value) -> Result<(), Failure> {
    if agent["protocolVersion"] == VERSION {
        return Ok(());
    }
    let words = format!("The agent speaks ACP version {}, not {VERSION}.", agent["protocolVersion"]);
    Err(Failure::new(FailureReason::UnsupportedVersion, words))
}

/// ACP has no system prompt, so the brief opens the session.
fn with_brief(brief: &str, text: &str) -> String {
    if brief.is_empty() {
        text.to_owned()
    } else {
        format!("<instructions>\n{brief}\n</instructions>\n\n{text}")
    }
}

/// What the model must be told beside a slash command, if the prompt is one.
pub fn beside_command(launch: &Launch) -> Option<String> {
    launch.slash_command.as_ref().map(|command| with_brief(&launch.brief, &command.context))
}

/// The mode to change to, if the `current` one lets the agent act unasked.
fn mode_that_asks<'a>(current: &str, offered: &[&'a str]) -> Option<&'a str> {
    let plain = |mode: &str| mode.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    MODES_THAT_DO_NOT_ASK.split(' ').find(|name| *name == plain(current))?;
    MODES_THAT_ASK.split(' ').find_map(|name| offered.iter().copied().find(|mode| plain(mode) == name))
}
