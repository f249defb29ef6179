//! Codex, through `codex app-server`.
//!
//! A run goes through `opening`, then `notifications` and `approvals`, then `ending`. `restricted`, `rules`,
//! `sandbox` and `hooks` keep the protections that the user has set up in Codex.

mod approvals;
mod commands;
mod ending;
pub mod failure;
mod folders;
mod hooks;
mod items;
mod launch;
mod limits;
mod messages;
pub mod models;
mod notifications;
mod opening;
mod restricted;
mod rules;
mod sandbox;
mod usage;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use drover_protocol::{
    FailureReason, Time,
    session::{Decision, Failure, Launch, Outcome, Steer},
};
pub use hooks::process::answer as answer_hook;
use opening::Query;
use serde_json::{Map, Value, json};

use super::{
    Adapter, Bundle, Image, Invocation, LaunchContext, Output,
    background::Watch,
    guard::ProjectHooks,
    message::Steering,
    repository,
    rpc::{self, Calls, Message},
};
use crate::{json::Loose, settings};

/// `codex exec` takes a key from this variable, but the app server must be handed it.
pub const KEY_VARIABLE: &str = "CODEX_API_KEY";
/// A setting without which that key would be saved over the user's own sign-in.
pub const KEY_IS_NOT_SAVED: &str = "cli_auth_credentials_store=ephemeral";

/// What a request to Codex was for.
enum Call {
    Initialize,
    Login,
    Query(Query),
    /// Writes the plan for Drover's hooks.
    Plan,
    Thread,
    Limits,
    Turn,
    Steer,
    /// Writes the file that lets a command out of the sandbox. The `answer` that approves it waits for that.
    Pass {
        answer: Value,
    },
    Background,
    Restore,
    Interrupt,
    Tidy,
}

pub struct Codex {
    launch: Launch,
    key: Option<String>,
    skills: Option<Bundle>,
    private: PathBuf,
    home: Option<PathBuf>,
    calls: Calls<Call>,

    /// The project's `config.toml` files.
    projects: Vec<Value>,
    project_hooks: Vec<ProjectHooks>,
    unanswered: Vec<Query>,
    answers: sandbox::Answers,
    /// As Codex lists them.
    hooks: Vec<Value>,
    models: Vec<Value>,
    plan: hooks::Plan,
    sandbox: sandbox::Sandbox,
    thread_config: Map<String, Value>,
    awaits_limits: bool,
    /// What each turn asks for.
    effort: Option<String>,
    /// The effort that Drover has set in the thread, which a later run may have to undo.
    carried_effort: Option<String>,

    thread: String,
    /// The id of the main thread's latest turn.
    turn: Option<String>,
    /// The turns under way, by thread. One that is still starting has an empty id.
    turns: BTreeMap<String, String>,
    /// The prompt's, until it is sent.
    images: Vec<Image>,
    steering: Steering,
    /// The input of messages that came while there was no turn with an id.
    early: Vec<Value>,
    answered: bool,
    last_message: String,
    /// The last thing that the model did was to give an answer.
    has_just_answered: bool,
    reset_at: Option<Time>,
    /// The words of a 429 that Codex is waiting out.
    rate_limited: Option<String>,
    items: items::Items,
    approvals: approvals::Approvals,
    usage: usage::Usage,

    watch: Watch,
    /// Only background commands or sub-agents are at work.
    is_between_turns: bool,
    /// How the run ends if it needs another request, which would be paid with credits.
    unpaid: Option<Failure>,
    ending: Option<ending::Ending>,
}

impl Codex {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            key: None,
            skills: None,
            private: PathBuf::new(),
            home: None,
            calls: Calls::new(),
            projects: Vec::new(),
            project_hooks: Vec::new(),
            unanswered: Vec::new(),
            answers: sandbox::Answers::default(),
            hooks: Vec::new(),
            models: Vec::new(),
            plan: hooks::Plan::default(),
            sandbox: sandbox::Sandbox::default(),
            thread_config: Map::new(),
            awaits_limits: false,
            effort: None,
            carried_effort: None,
            thread: String::new(),
            turn: None,
            turns: BTreeMap::new(),
            images: Vec::new(),
            steering: Steering::default(),
            early: Vec::new(),
            answered: false,
            last_message: String::new(),
            has_just_answered: false,
            reset_at: None,
            rate_limited: None,
            items: items::Items::default(),
            approvals: approvals::Approvals::default(),
            usage: usage::Usage::default(),
            watch: Watch::new(&launch.run),
            is_between_turns: false,
            unpaid: None,
            ending: None,
        }
    }

    fn read_files(&mut self, context: &LaunchContext) -> Result<(), Failure> {
        let folders = folders::Folders::new(&self.launch, context.env);
        self.projects = folders.project_configs()?;
        self.project_hooks = folders.project_hooks()?;
        self.plan.rules = rules::load(&folders, &self.launch)?;
        Ok(())
    }

    /// An adapter writes no file itself, so Codex is asked to.
    fn write_file(&mut self, path: &Path, text: &str, call: Call, out: &mut Output) {
        let params = json!({"path": path.to_string_lossy(), "dataBase64": BASE64_STANDARD.encode(text)});
        out.send(self.calls.start(call, "fs/writeFile", params));
    }

    fn start_turn(&mut self, input: Value, out: &mut Output) {
        let mut params = json!({"threadId": self.thread, "input": input});
        if let Some(effort) = &self.effort {
            params["effort"] = json!(effort);
        }
        self.sandbox.add_to_turn(&mut params);
        self.is_between_turns = false;
        self.turns.insert(self.thread.clone(), String::new());
        out.send(self.calls.start(Call::Turn, "turn/start", params));
    }

    fn turn_started(&mut self, thread: String, turn: &Value, out: &mut Output) {
        let id = turn["id"].text().to_owned();
        if self.is_ending() {
            out.send(self.calls.start(
                Call::Interrupt,
                "turn/interrupt",
                json!({"threadId": thread, "turnId": id}),
            ));
        }
        let is_main = thread == self.thread;
        self.turns.insert(thread, id.clone());
        if is_main {
            self.is_between_turns = false;
            self.turn = Some(id);
            std::mem::take(&mut self.early).into_iter().for_each(|input| self.join_turn(input, out));
        }
    }

    fn join_turn(&mut self, input: Value, out: &mut Output) {
        let turn = self.turns.get(&self.thread).filter(|turn| !turn.is_empty() && !self.is_ending());
        let Some(turn) = turn else { return self.early.push(input) };
        let params = json!({"threadId": self.thread, "expectedTurnId": turn, "input": input});
        out.send(self.calls.start(Call::Steer, "turn/steer", params));
    }

    fn reply(&mut self, call: Call, result: Result<&Value, &Value>, out: &mut Output) {
        let answer = result.unwrap_or(&Value::Null);
        if matches!((&call, result), (Call::Turn, Err(_))) {
            self.turns.remove(&self.thread);
        }
        match (call, result) {
            (Call::Tidy, _) => self.tidied(out),
            // A run that is ending starts nothing new.
            _ if self.is_ending() => {}
            (Call::Initialize, Ok(_)) => {
                out.send(rpc::notification("initialized", json!({})));
                let Some(key) = self.key.take() else { return self.ask_for_settings(out) };
                out.send(self.calls.start(
                    Call::Login,
                    "account/login/start",
                    json!({"type": "apiKey", "apiKey": key}),
                ));
            }
            (Call::Login, Ok(_)) => self.ask_for_settings(out),
            (Call::Query(query), Ok(_)) => self.answered_query(query, answer, out),
            // An older Codex does not have these calls, and a run can do without them.
            (Call::Query(query @ (Query::Profiles | Query::Hooks | Query::Skills | Query::Models)), _) => {
                self.answered_query(query, answer, out)
            }
            (Call::Plan, Ok(_)) => self.open_thread(out),
            (Call::Thread, Ok(_)) => self.thread_opened(answer, out),
            (Call::Limits, _) => self.limits_read(answer, out),
            (Call::Turn, Ok(_)) => {
                if self.turns.get(&self.thread).is_some_and(String::is_empty) {
                    self.turn_started(self.thread.clone(), &answer["turn"], out);
                }
                self.give_sandbox_back(out);
            }
            (Call::Pass { answer }, _) => out.send(answer),
            (Call::Background, _) => self.background_listed(answer["data"].list(), out),
            (Call::Steer, Err(error)) => {
                out.notice(format!("Codex did not take the message: {}", error["message"].text()))
            }
            (Call::Restore, Err(error)) => out.notice(format!(
                "Codex keeps this run's sandbox setting if you open the session yourself: {}",
                error["message"].text()
            )),
            (Call::Steer | Call::Restore | Call::Interrupt, _) => {}
            (call, Err(error)) => {
                let resuming = matches!(call, Call::Thread) && self.launch.resume.is_some();
                self.end(failure::of_call(error, resuming), out);
            }
        }
    }
}

fn input(text: &str, images: Vec<Image>) -> Value {
    let images = images.into_iter().map(|image| json!({"type": "localImage", "path": image.path}));
    [json!({"type": "text", "text": text})].into_iter().chain(images).collect()
}

impl Adapter for Codex {
    fn invocation(&mut self, context: &LaunchContext) -> Invocation {
        self.key = context.env.get(KEY_VARIABLE).filter(|key| !key.is_empty()).cloned();
        self.thread_config = launch::thread_config(context);
        self.skills = context.skills.cloned();
        self.private = context.private.to_owned();
        self.home = settings::home(context.env);
        self.items = items::Items::new(self.private.clone());
        commands::explain(&mut self.launch);
        let Launch { brief, folder, trust_repo_config, .. } = &mut self.launch;
        repository::add_instructions(brief, folder, &["AGENTS.override.md", "AGENTS.md"], *trust_repo_config);
        // Its own list can leave out the descriptions, which say when a skill is of use.
        if let Some(skills) = context.skills {
            skills.list_in(&mut self.launch);
        }
        let refusal = self.read_files(context).err();
        Invocation { refusal, ..launch::invocation(&self.launch, context, self.key.is_some()) }
    }

    fn steer(&mut self, steer: &Steer, images: Vec<Image>, out: &mut Output) {
        if self.unpaid.is_some() {
            return;
        }
        self.steering.sent(steer.post, &steer.text);
        match self.is_between_turns && !self.is_ending() {
            true => self.start_turn(input(&steer.text, images), out),
            false => self.join_turn(input(&steer.text, images), out),
        }
    }

    fn hides_stderr(&self, line: &str) -> bool {
        notifications::is_trust_warning(line)
    }

    fn open(&mut self, images: Vec<Image>, out: &mut Output) {
        self.images = images;
        // Permission profiles, a thread's settings and its background commands are marked experimental.
        let params = json!({"clientInfo": rpc::client_info(), "capabilities": {"experimentalApi": true}});
        out.send(self.calls.start(Call::Initialize, "initialize", params));
    }

    fn message(&mut self, message: &Value, out: &mut Output) {
        let understood = match Message::read(message) {
            Message::Request { id, method, params } => self.request(id, method, params, out),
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

    fn command_leaves(&mut self, request: &str, may_leave: bool) -> bool {
        if self.sandbox.is_on() { self.approvals.leaves_sandbox(request) } else { may_leave }
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        self.answer(request, decision, out);
    }

    fn interrupt(&mut self, out: &mut Output) {
        self.end(Outcome::Interrupted, out);
    }

    fn timer(&mut self, out: &mut Output) {
        if self.is_ending() {
            self.finish(out);
        } else if self.awaits_limits {
            self.limits_read(&Value::Null, out);
        } else if let Some(failure) = self.unpaid.take() {
            self.end(Outcome::Failed(failure), out);
        } else if self.is_between_turns {
            self.look_at_background(out);
        } else if let Some(words) = self.rate_limited.take() {
            self.fail(FailureReason::Overloaded, &words, out);
        }
    }

    fn exited(&mut self, _stderr: &str, out: &mut Output) {
        self.finish(out);
    }
}
