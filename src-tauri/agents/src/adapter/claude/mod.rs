//! Claude Code, over its `stream-json` protocol.

mod ending;
mod extensions;
mod gate;
mod launch;
mod limits;
mod messages;
pub mod models;
mod opening;
mod project;
mod rules;
mod settings;
mod tools;
mod usage;
mod usage_windows;
pub mod wire;

use std::sync::Arc;

use drover_protocol::{
    Entry, FailureReason,
    session::{AgentEvent, Decision, Launch, Outcome, Session, Steer},
};
use drover_sandbox::Sandbox;
pub use project::only_restricts;
use serde::Deserialize;
use serde_json::{Value, json};
use wire::{control, from_user};

use super::{Adapter, Image, Invocation, LaunchContext, Output, action, message::Steering};
use crate::json::Loose;

/// Left alone, Claude Code tries a rejected key for three minutes. The first tries may renew a token.
const REJECTIONS_MAX: u32 = 3;

pub struct Claude {
    launch: Launch,
    session: String,
    /// The model that answered last.
    model: String,
    answered: bool,
    /// Claude Code has been told to end, and must be given nothing more to do.
    stopped: bool,
    rejections: u32,
    /// How many responses have begun since Claude Code said that it is paying.
    paid_responses: u32,
    steering: Steering,
    settings: settings::Settings,
    opening: opening::Opening,
    gate: gate::Gate,
    usage: usage::Usage,
    ending: ending::Ending,
}

impl Claude {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            session: String::new(),
            model: String::new(),
            answered: false,
            stopped: false,
            rejections: 0,
            paid_responses: 0,
            steering: Steering::default(),
            settings: settings::Settings::default(),
            opening: opening::Opening::default(),
            gate: gate::Gate::default(),
            usage: usage::Usage::default(),
            ending: ending::Ending::new(&launch.run),
        }
    }

    fn answering(&mut self, out: &mut Output) {
        self.steering.answered(out);
        self.rejections = 0;
        if !std::mem::replace(&mut self.answered, true) {
            out.emit(AgentEvent::Answered);
        }
    }

    /// An interrupt alone ends one turn. A queued message or a background task would then start another.
    fn stop(&mut self, out: &mut Output) {
        if !std::mem::replace(&mut self.stopped, true) {
            out.send(control("interrupt", json!({"cancel_queued": true})));
            out.send(control("end_session", json!({})));
        }
    }

    /// Once the run has its outcome, Claude Code must make no further model request.
    fn stop_if_over(&mut self, out: &mut Output) {
        let is_idle = !self.ending.had_tasks && !self.steering.is_waiting();
        let needs_stop = |event: &AgentEvent| match event {
            AgentEvent::Outcome(Outcome::Success { .. }) => !is_idle,
            event => matches!(event, AgentEvent::Outcome(_)),
        };
        if out.events.iter().any(needs_stop) {
            self.stop(out);
        }
    }

    /// A response that is paid for may still end the run well. Anything that leads to another request ends it as a
    /// usage limit.
    fn hold_back_paid_request(&mut self, message: &Value, out: &mut Output) {
        let Some(failure) = self.ending.limits.unpaid.clone() else { return };
        self.paid_responses += u32::from(message["event"]["type"] == "message_start");
        let calls_tool = message["message"]["content"].list().iter().any(|block| block["type"] == "tool_use");
        let goes_on = calls_tool
            || message["type"] == "control_request"
            || matches!(message["subtype"].text(), "api_retry" | "compact_boundary" | "init")
            || self.paid_responses > 1
            || self.ending.agents_working
            || self.steering.is_waiting();
        if goes_on {
            out.finish(Outcome::Failed(failure));
        }
    }

    fn note_session(&mut self, message: &Value, out: &mut Output) {
        if let Some(id) = message["session_id"].filled().filter(|id| *id != self.session) {
            self.session = id.to_owned();
            out.emit(AgentEvent::Session(Session { id: id.to_owned(), carry: Value::Null }));
        }
    }

    fn system(&mut self, message: &Value, out: &mut Output) {
        match message["subtype"].text() {
            "init" => {
                self.ending.turn_began();
                self.note_session(message, out);
            }
            // A command that runs in a sub-agent gives no `init` until it has finished.
            "task_started" if self.session.is_empty() => self.note_session(message, out),
            "api_retry" => self.retry(message, out),
            "background_tasks_changed" => self.ending.background_changed(message["tasks"].list(), out),
            "compact_boundary" => out.notice("The conversation was summarised to fit the context window."),
            "model_fallback" | "permission_denied" | "task_notification" => {
                match message.first_of(&["content", "message", "summary"]) {
                    Some(words) => out.notice(words),
                    None => out.unknown(message),
                }
            }
            "task_progress" => out.emit(AgentEvent::Progress),
            "status"
            | "task_started"
            | "task_updated"
            | "hook_started"
            | "hook_progress"
            | "hook_response"
            | "ui_invalidate"
            | "vcs_state_changed"
            | "session_state_changed"
            | "thinking_tokens" => {}
            _ => out.unknown(message),
        }
    }

    fn retry(&mut self, retry: &Value, out: &mut Output) {
        let error = retry["error"].text();
        let cause = match retry["error_status"].as_i64() {
            Some(status) => format!("API error {status} ({error})"),
            None => "The connection failed".to_owned(),
        };
        self.rejections = if error == "authentication_failed" { self.rejections + 1 } else { 0 };
        if self.rejections == REJECTIONS_MAX {
            return out.fail(FailureReason::Auth, format!("{cause}, {REJECTIONS_MAX} times in a row."));
        }
        out.notice(format!(
            "{cause}. Retry {} of {}.",
            retry["attempt"].count(),
            retry["max_retries"].count()
        ));
    }

    fn stream_event(&mut self, event: &Value, out: &mut Output) {
        match event["type"].text() {
            "message_start" => {
                self.answering(out);
                self.usage.stream_began(&event["message"], out);
            }
            "message_delta" => self.usage.stream_ended(&event["usage"], out),
            "content_block_delta" => out.emit(AgentEvent::Progress),
            _ => {}
        }
    }

    fn assistant(&mut self, event: &Value, out: &mut Output) {
        let message = &event["message"];
        let error = event["error"].filled();
        if event["parent_tool_use_id"].is_null() {
            self.ending.last_error = error.map(|_| event.clone());
        }
        // These are the CLI's words, not the model's.
        if error.is_some() {
            return out.entry(Entry::Error { text: action::content_text(&message["content"]) });
        } else if message["model"] == "<synthetic>" {
            return out.notice(action::content_text(&message["content"]));
        }
        self.answering(out);
        self.usage.block(message, out);
        message["model"].text().clone_into(&mut self.model);
        for block in message["content"].list() {
            match (block["type"].text(), block.first_of(&["text", "thinking"]).map(str::to_owned)) {
                ("text", Some(text)) => out.entry(Entry::Text { text, continues: false }),
                ("thinking", Some(text)) => out.entry(Entry::Thinking { text, continues: false }),
                ("text" | "thinking" | "redacted_thinking", _) => {}
                ("tool_use", _) => {
                    self.gate.called(block, &self.settings);
                    self.ending.watch.saw_command(block["input"]["command"].text());
                    out.entry(tools::call(block));
                }
                _ => out.unknown(block),
            }
        }
    }

    fn tool_results(&mut self, content: &Value, out: &mut Output) {
        for block in content.list().iter().filter(|block| block["type"] == "tool_result") {
            let (id, is_error) = (block["tool_use_id"].text(), block["is_error"] == true);
            let output = action::content_text(&block["content"]);
            out.entry(Entry::ToolResult { id: id.to_owned(), output, is_error });
            self.gate.ended(id, is_error, out);
        }
    }

    fn result(&mut self, message: &Value, out: &mut Output) {
        let result = &match messages::TurnResult::deserialize(message) {
            Ok(result) => result,
            Err(error) => {
                return out.fail(
                    FailureReason::BadOutput,
                    format!("Claude Code's result cannot be read: {error}."),
                );
            }
        };
        self.usage.settle(result, out);
        let is_unheard_command = self.opening.command.take().is_some() && !self.answered;
        if let Some(typed) = self.launch.slash_command.as_ref()
            && is_unheard_command
            && result.is_error == Some(false)
            && !self.stopped
        {
            let is_built_in =
                result.local_command.as_deref().is_some_and(|kind| !matches!(kind, "" | "custom"));
            // A command such as `/compact` never reaches the model, which must still get the rest of the message.
            if is_built_in && !typed.context.trim().is_empty() {
                let (name, output) = (&typed.name, &result.result);
                let done = format!("The user's command /{name} has been run. It printed:\n{output}");
                return out.send(from_user(&[&typed.context, &done], Vec::new()));
            }
            // A command that runs in a sub-agent shows only in the usage.
            if is_built_in || self.usage.is_any() {
                self.answering(out);
            }
        }
        self.ending.result(result, self.answered, self.steering.is_waiting(), out);
    }
}

impl Adapter for Claude {
    fn invocation(&mut self, context: &LaunchContext) -> Invocation {
        let launch::Prepared { invocation, settings, agents } = launch::prepare(&self.launch, context);
        self.settings = settings;
        self.opening.agents = agents;
        invocation
    }

    fn open(&mut self, images: Vec<Image>, out: &mut Output) {
        self.opening.open(&self.launch, &self.settings, images, out);
    }

    fn steer(&mut self, steer: &Steer, images: Vec<Image>, out: &mut Output) {
        if !self.opening.is_waiting() && self.ending.limits.unpaid.is_none() {
            self.steering.sent(steer.post, &steer.text);
            out.send(from_user(&[&steer.text], images));
        }
    }

    fn message(&mut self, message: &Value, out: &mut Output) {
        match message["type"].text() {
            "system" => self.system(message, out),
            "stream_event" => self.stream_event(&message["event"], out),
            "assistant" => self.assistant(message, out),
            "user" if message["isReplay"] == true => {
                self.steering.echoed(&action::content_text(&message["message"]["content"]))
            }
            "user" => self.tool_results(&message["message"]["content"], out),
            // An answer would let it go on to its next request.
            "control_request" if self.ending.limits.unpaid.is_some() => {}
            "control_request" => self.gate.request(message, &self.settings, out),
            "control_cancel_request" => self.gate.withdraw(message["request_id"].text(), out),
            "control_response" if self.stopped => {}
            "control_response" => {
                self.opening.answered(&self.launch, &mut self.settings, &message["response"], out)
            }
            "rate_limit_event" => self.ending.limits.changed(
                &message["rate_limit_info"],
                self.launch.paid_overage,
                &self.model,
                out,
            ),
            "result" => self.result(message, out),
            "conversation_reset" | "keep_alive" | "tool_progress" | "tool_use_summary" => {}
            _ => out.unknown(message),
        }
        self.hold_back_paid_request(message, out);
        self.stop_if_over(out);
    }

    fn runs_in(&mut self, sandbox: Arc<Sandbox>) {
        self.gate.sandbox = Some(sandbox);
    }

    fn command_leaves(&mut self, request: &str, may_leave: bool) -> bool {
        self.gate.command_leaves(request, may_leave, &self.settings)
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        self.gate.decide(request, decision, out);
    }

    fn interrupt(&mut self, out: &mut Output) {
        self.stop(out);
        if self.ending.is_between_turns() || self.opening.is_waiting() {
            out.finish(Outcome::Interrupted);
        }
    }

    fn timer(&mut self, out: &mut Output) {
        if !self.stopped {
            self.ending.waited(out);
            self.stop_if_over(out);
        }
    }

    fn exited(&mut self, stderr: &str, out: &mut Output) {
        self.ending.exited(out);
        // An id that is not even a UUID is refused before there is any result.
        if self.launch.resume.is_some() && self.session.is_empty() && stderr.contains("--resume") {
            out.finish(Outcome::ResumeRejected { words: stderr.to_owned() });
        }
    }
}
