//! Codex, through `codex app-server`.

mod failure;
mod items;
mod launch;
mod usage;

use std::time::Duration;

use drover_protocol::{
    Entry, FailureReason, Time,
    session::{AgentEvent, Decision, Launch, Outcome, Session, Steer},
};
use serde_json::{Value, json};

use super::{
    Adapter, Bundle, Image, Invocation, Output, Site, action,
    message::Steering,
    repository,
    rpc::{self, Calls, Message},
    windows,
};
use crate::json::Loose;

/// `codex exec` takes a key from this variable, but the app server must be handed it.
pub const KEY_VARIABLE: &str = "CODEX_API_KEY";
/// After a 429, Codex waits in silence for as long as the provider says, which can be hours.
const RATE_LIMIT_WAIT: Duration = Duration::from_secs(120);
const HOUSEKEEPING: [&str; 7] =
    ["account/", "hook/", "item/", "mcpServer/", "remoteControl/", "thread/", "turn/"];

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Initialize,
    Login,
    Skills,
    Hooks,
    Thread,
    Turn,
    Steer,
    Interrupt,
}

pub struct Codex {
    launch: Launch,
    key: Option<String>,
    skills: Option<Bundle>,
    config: Value,
    calls: Calls<Call>,
    thread: String,
    turn: Option<String>,
    /// The prompt's, until it is sent.
    images: Vec<Image>,
    steering: Steering,
    /// The input of messages that came before the turn had an id.
    early: Vec<Value>,
    answered: bool,
    last_message: String,
    reset_at: Option<Time>,
    /// The words of a 429 that Codex is waiting out.
    rate_limited: Option<String>,
    items: items::Items,
    usage: usage::Usage,
}

impl Codex {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            key: None,
            skills: None,
            config: json!({}),
            calls: Calls::new(),
            thread: String::new(),
            turn: None,
            images: Vec::new(),
            steering: Steering::default(),
            early: Vec::new(),
            answered: false,
            last_message: String::new(),
            reset_at: None,
            rate_limited: None,
            items: items::Items::default(),
            usage: usage::Usage::default(),
        }
    }

    fn add_skills(&mut self, out: &mut Output) {
        let Some(skills) = &self.skills else { return self.list_hooks(out) };
        let params = json!({"extraRoots": [skills.root().to_string_lossy()]});
        out.send(self.calls.start(Call::Skills, "skills/extraRoots/set", params));
    }

    fn list_hooks(&mut self, out: &mut Output) {
        let params = json!({"cwds": [self.launch.folder.to_string_lossy()]});
        out.send(self.calls.start(Call::Hooks, "hooks/list", params));
    }

    fn open_thread(&mut self, hooks: &[Value], out: &mut Output) {
        if !hooks.iter().any(launch::is_our_hook) {
            out.notice("Codex takes no hooks, so commands that its own rules allow will run without asking.");
        }
        self.config["hooks.state"] = launch::hook_states(hooks, self.launch.trust_repo_config).into();
        // A thread that starts out writable marks the folder as trusted in the user's config.toml.
        let mut params = json!({
            "cwd": self.launch.folder.to_string_lossy(),
            "model": self.launch.model,
            "approvalPolicy": "untrusted",
            "approvalsReviewer": "user",
            "sandbox": "read-only",
            "developerInstructions": self.launch.brief,
            "config": self.config,
        });
        let mut method = "thread/start";
        if let Some(session) = &self.launch.resume {
            method = "thread/resume";
            params["threadId"] = json!(session.id);
            params["excludeTurns"] = json!(true);
        }
        out.send(self.calls.start(Call::Thread, method, params));
    }

    fn start_turn(&mut self, thread: &Value, out: &mut Output) {
        let Some(id) = thread["thread"]["id"].filled() else {
            return out.fail(FailureReason::BadOutput, "Codex started a thread that has no id.");
        };
        self.thread = id.to_owned();
        self.usage.model = thread["model"].text().to_owned();
        out.emit(AgentEvent::Session(Session { id: id.to_owned(), carry: Value::Null }));
        // Codex runs an accepted command a second time, unasked and outside its sandbox, if the sandbox
        // makes it fail. With no sandbox, one approval is one execution.
        let params = json!({
            "threadId": id,
            "input": input(&self.launch.prompt, std::mem::take(&mut self.images)),
            "sandboxPolicy": {"type": "dangerFullAccess"},
        });
        out.send(self.calls.start(Call::Turn, "turn/start", params));
    }

    fn join_turn(&mut self, input: Value, out: &mut Output) {
        let Some(turn) = &self.turn else { return self.early.push(input) };
        let params = json!({"threadId": self.thread, "expectedTurnId": turn, "input": input});
        out.send(self.calls.start(Call::Steer, "turn/steer", params));
    }

    fn reply(&mut self, call: Call, result: Result<&Value, &Value>, out: &mut Output) {
        match (call, result) {
            (Call::Initialize, Ok(_)) => {
                out.send(rpc::notification("initialized", json!({})));
                let Some(key) = self.key.take() else { return self.add_skills(out) };
                out.send(self.calls.start(
                    Call::Login,
                    "account/login/start",
                    json!({"type": "apiKey", "apiKey": key}),
                ));
            }
            (Call::Login, Ok(_)) => self.add_skills(out),
            // An older Codex does not have the call.
            (Call::Skills, _) => self.list_hooks(out),
            (Call::Hooks, listed) => {
                self.open_thread(listed.map_or(&[], |it| it["data"][0]["hooks"].list()), out)
            }
            (Call::Thread, Ok(thread)) => self.start_turn(thread, out),
            (Call::Turn, Ok(started)) => {
                self.turn = started["turn"]["id"].filled().map(str::to_owned);
                std::mem::take(&mut self.early).into_iter().for_each(|input| self.join_turn(input, out));
            }
            (Call::Steer, Err(error)) => {
                out.notice(format!("Codex did not take the message: {}", error["message"].text()))
            }
            (Call::Steer | Call::Interrupt, _) => {}
            (_, Err(error)) => {
                out.finish(failure::of_call(error, call == Call::Thread && self.launch.resume.is_some()));
            }
        }
    }

    /// Returns false for a method that it does not know.
    fn notification(&mut self, method: &str, params: &Value, out: &mut Output) -> bool {
        // Sub-agents have threads of their own on the same connection.
        let is_main = !self.thread.is_empty() && params["threadId"] == self.thread;
        match method {
            "turn/started" if is_main => self.turn = params["turn"]["id"].filled().map(str::to_owned),
            "turn/completed" if is_main => self.completed(&params["turn"], out),
            "item/started" | "item/completed" => {
                self.item(&params["item"], method == "item/completed", is_main, out)
            }
            "item/commandExecution/terminalInteraction" => {
                params["stdin"]
                    .filled()
                    .inspect(|typed| out.notice(format!("Typed into the command: {typed}")));
            }
            "serverRequest/resolved" => self.items.resolved(&params["requestId"], out),
            "thread/tokenUsage/updated" => {
                let is_replay = is_main && params["turnId"].as_str() != self.turn.as_deref();
                self.usage.update(params, is_replay, out);
            }
            "account/rateLimits/updated" => {
                self.reset_at = failure::reset_time(&params["rateLimits"]);
                windows::of_codex(&params["rateLimits"], out);
            }
            "model/rerouted" => self.usage.model = params["toModel"].text().to_owned(),
            "error" => self.error(params, out),
            "warning" | "configWarning" | "deprecationNotice" => {
                out.notice(params.first_of(&["message", "summary"]).unwrap_or(method));
            }
            _ if params["delta"].filled().is_some() => out.emit(AgentEvent::Progress),
            _ => return HOUSEKEEPING.iter().any(|prefix| method.starts_with(prefix)),
        }
        true
    }

    fn item(&mut self, item: &Value, completed: bool, is_main: bool, out: &mut Output) {
        if item["type"] == "userMessage" && completed && is_main {
            self.steering.echoed(&action::content_text(&item["content"]));
        }
        if matches!(item["type"].text(), "userMessage" | "hookPrompt") {
            return;
        }
        self.rate_limited = None;
        if item["type"] != "contextCompaction" && !std::mem::replace(&mut self.answered, true) {
            out.emit(AgentEvent::Answered);
        }
        if !completed {
            self.usage.model_spoke(out);
            self.steering.answered(out);
            return self.items.started(item, out);
        }
        if is_main && item["type"] == "agentMessage" {
            self.last_message = item["text"].text().to_owned();
        }
        self.items.completed(item, out);
    }

    /// An error that is not retried comes again at the end of the turn.
    fn error(&mut self, params: &Value, out: &mut Output) {
        let words = failure::words(&params["error"]);
        if params["willRetry"] == true {
            self.usage.request_failed();
            self.rate_limited = (failure::status(&params["error"]) == Some(429)).then(|| words.clone());
            out.timer = self.rate_limited.as_ref().map(|_| RATE_LIMIT_WAIT);
            out.notice(words);
        } else {
            out.entry(Entry::Error { text: words });
        }
    }

    fn completed(&mut self, turn: &Value, out: &mut Output) {
        self.usage.settle(out);
        match turn["status"].text() {
            _ if !turn["error"].is_null() => {
                out.finish(Outcome::Failed(failure::of_turn(&turn["error"], self.reset_at)))
            }
            "completed" if self.answered => {
                out.finish(Outcome::Success { message: self.last_message.clone() })
            }
            "completed" => out.fail(FailureReason::BadOutput, "Codex ended its turn without an answer."),
            status => out.fail(FailureReason::Unknown, format!("Codex ended its turn as \"{status}\".")),
        }
    }
}

fn input(text: &str, images: Vec<Image>) -> Value {
    let images = images.into_iter().map(|image| json!({"type": "localImage", "path": image.path}));
    [json!({"type": "text", "text": text})].into_iter().chain(images).collect()
}

impl Adapter for Codex {
    fn invocation(&mut self, site: &Site) -> Invocation {
        self.key = site.env.get(KEY_VARIABLE).filter(|key| !key.is_empty()).cloned();
        (self.config, self.skills) = (launch::thread_config(site), site.skills.cloned());
        let Launch { brief, folder, trust_repo_config, .. } = &mut self.launch;
        repository::add_instructions(brief, folder, &["AGENTS.override.md", "AGENTS.md"], *trust_repo_config);
        // Its own list can leave out the descriptions, which say when a skill is of use.
        site.skills.inspect(|skills| skills.list_in(&mut self.launch));
        launch::invocation(&self.launch, site, self.key.is_some())
    }

    fn steer(&mut self, steer: &Steer, images: Vec<Image>, out: &mut Output) {
        self.steering.sent(steer.post, &steer.text);
        self.join_turn(input(&steer.text, images), out);
    }

    fn open(&mut self, images: Vec<Image>, out: &mut Output) {
        self.images = images;
        out.send(self.calls.start(Call::Initialize, "initialize", json!({"clientInfo": rpc::client_info()})));
    }

    fn message(&mut self, message: &Value, out: &mut Output) {
        let understood = match Message::read(message) {
            Message::Request { id, method, params } => self.items.request(id, method, params, out),
            Message::Notification { method, params } => self.notification(method, params, out),
            Message::Reply { id, result } => {
                self.calls.end(id).map(|call| self.reply(call, result, out)).is_some()
            }
            Message::Other => false,
        };
        if !understood {
            out.unknown(message);
        }
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        let Some(answer) = self.items.answer(request, decision) else { return };
        // An answer has no room for a note. Sent first, the note is there when the model is next asked.
        if let Decision::Deny { note } = decision
            && !note.is_empty()
        {
            self.join_turn(input(&format!("About the call that was just declined: {note}"), Vec::new()), out);
        }
        out.send(answer);
    }

    fn interrupt(&mut self, out: &mut Output) {
        let Some(turn) = &self.turn else { return out.finish(Outcome::Interrupted) };
        let params = json!({"threadId": self.thread, "turnId": turn});
        out.send(self.calls.start(Call::Interrupt, "turn/interrupt", params));
    }

    fn timer(&mut self, out: &mut Output) {
        if let Some(words) = self.rate_limited.take() {
            out.fail(FailureReason::Overloaded, words);
        }
    }
}
