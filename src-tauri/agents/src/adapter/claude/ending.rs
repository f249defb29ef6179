//! Decides when a run of Claude Code is over, and how it ended.
//!
//! A `result` ends a turn, not the work: a background task that finishes starts another turn.

use drover_protocol::{
    FailureReason::{self, *},
    session::Outcome,
};
use serde_json::Value;

use super::{
    background::{ADVICE, Background, NEXT_TURN_TIME, Next},
    limits::Limits,
    wire::from_user,
};
use crate::{
    adapter::{Output, background, failure},
    json::Loose,
};

#[derive(Default)]
pub struct Ending {
    /// The main agent's latest message, if it was an error.
    pub last_error: Option<Value>,
    pub limits: Limits,
    pub background: Background,
    /// The answer after a turn that went well, while another turn may follow.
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
        self.background.changed(tasks);
        if self.held.is_some() {
            out.timer = Some(self.background.patience());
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
            let error = self.last_error.take().unwrap_or_default();
            let guess = reason(result, error["error"].text(), &words);
            out.finish(Outcome::Failed(self.limits.failure(result, &error, guess, words)));
        } else if !answered {
            out.fail(BadOutput, format!("Claude Code ended without asking the model. {}", words(result)));
        } else {
            self.held = Some(self.background.turn_ended(result["result"].text()));
            match (self.background.was_used, steered) {
                (true, _) => out.timer = Some(self.background.patience()),
                (false, true) => out.timer = Some(NEXT_TURN_TIME),
                (false, false) => self.release(out),
            }
        }
    }

    /// No further turn has begun.
    pub fn waited(&mut self, out: &mut Output) {
        let Some(answer) = &self.held else { return };
        let running = self.background.listed();
        match self.background.next(answer) {
            Next::Wait => {}
            Next::Ask => {
                self.held = None;
                let question = background::ask(&running, ADVICE, out);
                out.send(from_user(&[&question], Vec::new()));
            }
            Next::Finish => {
                if !running.is_empty() {
                    background::abandon(&running, out);
                }
                self.release(out);
            }
        }
    }

    /// The last turn stands, unless some of its work is unfinished.
    pub fn release(&mut self, out: &mut Output) {
        if let Some(message) = self.held.take_if(|_| self.background.is_done()) {
            out.finish(Outcome::Success { message });
        }
    }
}

fn reason(result: &Value, error: &str, words: &str) -> FailureReason {
    let by_words = failure::classify(result["api_error_status"].as_i64(), words);
    match (result["terminal_reason"].text(), result["api_error"].text(), error) {
        ("prompt_too_long" | "blocking_limit", ..) => ContextOverflow,
        ("max_turns" | "budget_exhausted", ..) => IterationLimit,
        (_, "connection_failed", _) if by_words == Unreachable => Unreachable,
        (_, "connection_failed" | "request_timeout", _) => Network,
        (.., "authentication_failed") => Auth,
        (.., "billing_error") => Quota,
        (.., "model_not_found") => Model,
        _ if result["stop_reason"] == "refusal" => ApiInvalidRequest,
        _ => by_words,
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
