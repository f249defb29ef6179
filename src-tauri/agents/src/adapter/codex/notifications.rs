//! What Codex reports while it works.

use std::time::Duration;

use drover_protocol::{
    Entry, FailureReason,
    session::{AgentEvent, Outcome},
};
use serde_json::Value;

use super::{Codex, failure, limits::Limits};
use crate::{
    adapter::{Output, action},
    json::Loose,
};

/// After a 429, Codex waits in silence for as long as the provider says, which can be hours.
const RATE_LIMIT_WAIT: Duration = Duration::from_secs(120);
/// How long a turn has to end, once its answer has used up the subscription's window.
const LAST_ANSWER_WAIT: Duration = Duration::from_secs(10);
const UNTRUSTED: &str = "The project is not trusted, so the hooks, servers and allow rules in its .codex folder are \
                         off. Whatever restricts there still holds.";
const HOUSEKEEPING: [&str; 7] =
    ["account/", "hook/", "item/", "mcpServer/", "remoteControl/", "thread/", "turn/"];

/// A part of Codex's warning about an untrusted project. It says that the project's rules are off, but Drover
/// keeps those that restrict.
pub fn is_trust_warning(text: &str) -> bool {
    text.contains("hooks, and exec policies") || (text.starts_with("    ") && text.ends_with(".codex"))
}

impl Codex {
    /// Returns false for a method that it does not know.
    pub(super) fn notification(&mut self, method: &str, params: &Value, out: &mut Output) -> bool {
        // Sub-agents have threads of their own on the same connection.
        let thread = params["threadId"].text();
        let is_main = self.is_main(thread);
        match method {
            "turn/started" => self.turn_started(thread.to_owned(), &params["turn"], out),
            "turn/completed" => {
                self.turns.remove(thread);
                if is_main {
                    self.turn_completed(&params["turn"], out);
                }
            }
            "item/started" | "item/completed" => {
                self.item(thread, &params["item"], method == "item/completed", out)
            }
            "hook/completed" if params["run"]["status"] == "blocked" => {
                out.notice(format!("Refused: {}", action::content_text(&params["run"]["entries"])));
            }
            "item/commandExecution/terminalInteraction" => {
                if let Some(typed) = params["stdin"].filled() {
                    out.notice(format!("Typed into the command: {typed}"));
                }
            }
            "serverRequest/resolved" => self.approvals.resolved(&params["requestId"], out),
            "thread/tokenUsage/updated" => {
                let is_replay = is_main && params["turnId"].as_str() != self.turn.as_deref();
                self.usage.update(params, is_replay, out);
            }
            "account/rateLimits/updated" => self.note_limits(&Limits::read(&params["rateLimits"]), out),
            "model/rerouted" => self.usage.note_model(&params["threadId"], &params["toModel"]),
            "error" => self.error(params, out),
            // Codex by itself refuses to start, but its app server would go on with no rules at all.
            "configWarning" if params["summary"].text().starts_with("Error parsing rules") => {
                let words = format!("Codex cannot read its rules: {}", params["details"].text().trim());
                self.fail(FailureReason::Config, &words, out);
            }
            "configWarning" if is_trust_warning(params["summary"].text()) => out.notice(UNTRUSTED),
            "warning" | "configWarning" | "deprecationNotice" => {
                out.notice(params.first_of(&["message", "summary"]).unwrap_or(method));
            }
            _ if params["delta"].filled().is_some() => out.emit(AgentEvent::Progress),
            _ => return HOUSEKEEPING.iter().any(|prefix| method.starts_with(prefix)),
        }
        true
    }

    fn is_main(&self, thread: &str) -> bool {
        !thread.is_empty() && thread == self.thread
    }

    pub(super) fn note_limits(&mut self, limits: &Limits, out: &mut Output) {
        self.reset_at = limits.reset_time();
        limits.report(out);
        if !self.launch.paid_overage && self.usage.models().any(|model| limits.spends_credits(model)) {
            let is_alone = self.turns.len() == 1 && !self.steering.is_waiting();
            if self.has_just_answered && is_alone {
                // The turn is likely to end with no further request. If not, Drover's hook holds that back.
                self.unpaid = Some(limits.as_failure());
                out.timer = Some(LAST_ANSWER_WAIT);
            } else {
                self.end(Outcome::Failed(limits.as_failure()), out);
            }
        }
    }

    fn item(&mut self, thread: &str, item: &Value, completed: bool, out: &mut Output) {
        let is_main = self.is_main(thread);
        for sub_agent in item["receiverThreadIds"].list().iter().chain([&item["agentThreadId"]]) {
            self.usage.note_model(sub_agent, &item["model"]);
        }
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
        if is_main {
            self.has_just_answered =
                completed && item["type"] == "agentMessage" && item["phase"] != "commentary";
        }
        if !completed {
            self.watch.saw_command(&self.items.script(item["command"].text()));
            self.usage.model_spoke(out);
            self.steering.answered(out);
            return self.items.started(thread, item, out);
        }
        // A question or a note that is sent on the side is not the answer.
        let is_aside = item["delivery"] == "async" && !self.last_message.is_empty();
        if is_main && item["type"] == "agentMessage" && !is_aside && !item["text"].text().trim().is_empty() {
            self.last_message = item["text"].text().to_owned();
        }
        self.items.completed(item, self.approvals.asked.remove(item["id"].text()), out);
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
}
