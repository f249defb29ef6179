//! Claude Code, over its `stream-json` protocol.

mod ending;
mod gate;
mod launch;
mod tools;
mod usage;

use drover_protocol::{
    Entry, FailureReason,
    session::{AgentEvent, Decision, Launch, Outcome, Session, Steer},
};
use serde_json::{Value, json};

use super::{Adapter, Image, Invocation, Output, Site, action, message::Steering};
use crate::json::Loose;

const INITIALIZE: &str = "initialize";
/// Left alone, Claude Code tries a rejected key for three minutes. The first tries may renew a token.
const REJECTIONS_MAX: u32 = 3;

pub struct Claude {
    launch: Launch,
    session: String,
    answered: bool,
    rejections: u32,
    steering: Steering,
    gate: gate::Gate,
    usage: usage::Usage,
    ending: ending::Ending,
}

impl Claude {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            session: String::new(),
            answered: false,
            rejections: 0,
            steering: Steering::default(),
            gate: gate::Gate::default(),
            usage: usage::Usage::default(),
            ending: ending::Ending::default(),
        }
    }

    fn answering(&mut self, out: &mut Output) {
        self.steering.answered(out);
        self.rejections = 0;
        if !std::mem::replace(&mut self.answered, true) {
            out.emit(AgentEvent::Answered);
        }
    }

    fn system(&mut self, message: &Value, out: &mut Output) {
        match message["subtype"].text() {
            "init" => {
                self.ending.turn_began();
                if let Some(id) = message["session_id"].filled().filter(|id| *id != self.session) {
                    self.session = id.to_owned();
                    out.emit(AgentEvent::Session(Session { id: id.to_owned(), carry: Value::Null }));
                }
            }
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
            out.fail(FailureReason::Auth, format!("{cause}, {REJECTIONS_MAX} times in a row."));
            return self.interrupt(out);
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
            self.ending.last_error = error.map(str::to_owned);
        }
        // These are the CLI's words, not the model's.
        if error.is_some() {
            return out.entry(Entry::Error { text: action::content_text(&message["content"]) });
        } else if message["model"] == "<synthetic>" {
            return out.notice(action::content_text(&message["content"]));
        }
        self.answering(out);
        self.usage.block(message, out);
        for block in message["content"].list() {
            match (block["type"].text(), block.first_of(&["text", "thinking"]).map(str::to_owned)) {
                ("text", Some(text)) => out.entry(Entry::Text { text, continues: false }),
                ("thinking", Some(text)) => out.entry(Entry::Thinking { text, continues: false }),
                ("text" | "thinking" | "redacted_thinking", _) => {}
                ("tool_use", _) => out.entry(tools::call(block)),
                _ => out.unknown(block),
            }
        }
    }

    fn tool_results(&mut self, content: &Value, out: &mut Output) {
        for block in content.list().iter().filter(|block| block["type"] == "tool_result") {
            let id = block["tool_use_id"].text().to_owned();
            self.gate.forget(&id);
            let output = action::content_text(&block["content"]);
            out.entry(Entry::ToolResult { id, output, is_error: block["is_error"] == true });
        }
    }
}

impl Adapter for Claude {
    fn invocation(&mut self, site: &Site) -> Invocation {
        launch::invocation(&self.launch, site)
    }

    fn open(&mut self, images: Vec<Image>, out: &mut Output) {
        out.send(control(INITIALIZE, json!({"subtype": "initialize", "hooks": gate::hooks()})));
        out.send(from_user(&self.launch.prompt, images));
    }

    fn steer(&mut self, steer: &Steer, images: Vec<Image>, out: &mut Output) {
        self.steering.sent(steer.post, &steer.text);
        out.send(from_user(&steer.text, images));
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
            "control_request" => self.gate.request(message, out),
            "control_cancel_request" => self.gate.withdraw(message["request_id"].text(), out),
            "control_response" => {
                let response = &message["response"];
                if response["request_id"] == INITIALIZE && response["subtype"] == "error" {
                    let words = format!("Claude Code refused Drover's hook: {}", response["error"].text());
                    out.fail(FailureReason::UnsupportedVersion, words);
                }
            }
            "rate_limit_event" => self.ending.limit_changed(&message["rate_limit_info"], out),
            "result" => {
                self.usage.settle(message, out);
                self.ending.result(message, self.answered, self.steering.is_waiting(), out);
            }
            "keep_alive" | "tool_progress" | "tool_use_summary" => {}
            _ => out.unknown(message),
        }
    }

    fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        self.gate.decide(request, decision, out);
    }

    fn interrupt(&mut self, out: &mut Output) {
        out.send(control("interrupt", json!({"subtype": "interrupt"})));
        if self.ending.is_between_turns() {
            out.finish(Outcome::Interrupted);
        }
    }

    fn timer(&mut self, out: &mut Output) {
        self.ending.release(out);
    }

    fn exited(&mut self, stderr: &str, out: &mut Output) {
        self.ending.release(out);
        // An id that is not even a UUID is refused before there is any result.
        if self.launch.resume.is_some() && self.session.is_empty() && stderr.contains("--resume") {
            out.finish(Outcome::ResumeRejected { words: stderr.to_owned() });
        }
    }
}

fn from_user(text: &str, images: Vec<Image>) -> Value {
    let block = |Image { media_type, base64, .. }| json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": base64}});
    let content = match images.is_empty() {
        true => json!(text),
        false => images.into_iter().map(block).chain([json!({"type": "text", "text": text})]).collect(),
    };
    json!({"type": "user", "message": {"role": "user", "content": content}})
}

fn control(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}
