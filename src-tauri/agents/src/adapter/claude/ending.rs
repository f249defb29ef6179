//! Decides when a run of Claude Code is over, and how it ended.
//!
//! A `result` ends a turn, not the work: a background task that finishes starts another turn. Sub-agents
//! are waited for. Shell commands get a short grace, as a dev server never finishes.

use std::time::Duration;

use drover_protocol::{
    FailureReason::{self, *},
    Time,
    session::{Failure, Outcome},
};
use serde_json::Value;

use crate::{
    adapter::{Output, failure, windows},
    json::Loose,
};

const BACKGROUND_GRACE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Ending {
    /// The error code of the main agent's latest message.
    pub last_error: Option<String>,
    reset_at: Option<Time>,
    had_background: bool,
    agents_working: bool,
    /// The final message of a turn that went well, while another turn may follow.
    held: Option<String>,
}

impl Ending {
    pub fn turn_began(&mut self) {
        self.held = None;
    }

    pub fn is_between_turns(&self) -> bool {
        self.held.is_some()
    }

    pub fn background_changed(&mut self, tasks: &[Value], out: &mut Output) {
        let is_agent =
            |task: &Value| ["agent", "workflow"].iter().any(|kind| task["task_type"].text().ends_with(kind));
        self.had_background |= !tasks.is_empty();
        self.agents_working = tasks.iter().any(is_agent);
        if self.held.is_some() {
            out.timer = Some(BACKGROUND_GRACE);
        }
    }

    pub fn limit_changed(&mut self, limit: &Value, out: &mut Output) {
        windows::of_claude(limit, out);
        let reset_at = limit["resetsAt"].as_i64().and_then(Time::from_unix_seconds);
        self.reset_at = reset_at.filter(|_| limit["status"] == "rejected");
        if limit["status"] == "allowed_warning" {
            out.notice("The subscription's usage limit is nearly reached.");
        }
    }

    /// With `steered`, a message came too late for this turn, and starts another.
    pub fn result(&mut self, result: &Value, answered: bool, steered: bool, out: &mut Output) {
        self.held = None;
        let went_well = result["subtype"] == "success"
            && result["is_error"] == false
            && (result["terminal_reason"].is_null() || result["terminal_reason"] == "completed")
            && result["stop_reason"] != "refusal"
            && self.last_error.is_none();
        if result["startup_failure_reason"] == "resume_target_not_found" {
            out.finish(Outcome::ResumeRejected { words: words(result) });
        } else if !went_well {
            let words = words(result);
            let reason = self.reason(result, &words);
            let reset_at = self.reset_at.filter(|_| reason == UsageLimit);
            out.finish(Outcome::Failed(Failure { reset_at, ..Failure::new(reason, words) }));
        } else if !answered {
            out.fail(BadOutput, format!("Claude Code ended without asking the model. {}", words(result)));
        } else {
            self.held = Some(result["result"].text().to_owned());
            match self.had_background || steered {
                true => out.timer = Some(BACKGROUND_GRACE),
                false => self.release(out),
            }
        }
    }

    /// No further turn has begun, so the last one stands.
    pub fn release(&mut self, out: &mut Output) {
        if let Some(message) = self.held.take_if(|_| !self.agents_working) {
            out.finish(Outcome::Success { message });
        }
    }

    fn reason(&self, result: &Value, words: &str) -> FailureReason {
        let by_words = failure::classify(result["api_error_status"].as_i64(), words);
        let error = self.last_error.as_deref().unwrap_or_default();
        match (result["terminal_reason"].text(), result["api_error"].text(), error) {
            ("prompt_too_long" | "blocking_limit", ..) => ContextOverflow,
            ("max_turns" | "budget_exhausted", ..) => IterationLimit,
            (_, "usage_limit_reached", _) => UsageLimit,
            (_, "connection_failed", _) if by_words == Unreachable => Unreachable,
            (_, "connection_failed" | "request_timeout", _) => Network,
            (.., "authentication_failed") => Auth,
            (.., "billing_error") => Quota,
            (.., "model_not_found") => Model,
            (.., "rate_limit") if self.reset_at.is_some() => UsageLimit,
            _ if result["stop_reason"] == "refusal" => ApiInvalidRequest,
            _ => by_words,
        }
    }
}

fn words(result: &Value) -> String {
    let parts = [&result["result"]].into_iter().chain(result["errors"].list());
    match parts.filter_map(Loose::filled).collect::<Vec<_>>().join("\n") {
        words if words.is_empty() => {
            format!(
                "The turn ended: {}.",
                result.first_of(&["terminal_reason", "subtype"]).unwrap_or("no reason")
            )
        }
        words => words,
    }
}
