//! A subscription's limits, and the paid credits that can follow them.

use drover_protocol::{
    FailureReason::{self, Overloaded, Quota, UsageLimit},
    Time,
    session::Failure,
};
use serde_json::Value;

use super::usage_windows;
use crate::{adapter::Output, json::Loose};

/// Claude Code's words, in lower case, for a stop that only money or an administrator lifts.
const NEEDS_MONEY: &[&str] = &[
    "out of usage",
    "out of extra usage",
    "spend limit",
    "monthly usage limit",
    "needs usage credits",
    "requires usage credits",
    "seat type",
    "usage allocation",
];
/// Its words for a 429 that passes by itself.
const PASSING: &str = "not your usage limit";

#[derive(Default)]
pub struct Limits {
    /// The latest `rate_limit_info`.
    latest: Value,
    /// How the run ends if it needs another request, which would be paid with credits.
    pub unpaid: Option<Failure>,
}

impl Limits {
    /// `model` is the one that is answering.
    pub fn changed(&mut self, info: &Value, paid_overage: bool, model: &str, out: &mut Output) {
        usage_windows::report(info, out);
        let was_paying = is_paying(&std::mem::replace(&mut self.latest, info.clone()));
        if is_paying(info) && !paid_overage {
            self.unpaid = Some(self.refusal_to_pay(model));
        } else if is_paying(info) && !was_paying {
            out.notice("The run is now billed to paid usage credits, as paid_overage allows.");
        } else if info["status"] == "allowed_warning" {
            out.notice("The subscription's usage limit is nearly reached.");
        }
    }

    fn refusal_to_pay(&self, model: &str) -> Failure {
        let (cause, models) = match self.latest["status"] == "rejected" {
            true => ("The subscription's usage limit is reached".to_owned(), self.limited_models()),
            false => (format!("The subscription does not cover {model}"), Some(model.to_lowercase())),
        };
        let words = format!(
            "{cause}, and Claude Code went on with paid usage credits. Drover has stopped it. To allow them, turn \
             on paid_overage."
        );
        Failure { reset_at: self.reset_at(), models, ..Failure::new(UsageLimit, words) }
    }

    /// The failure of a turn that a limit has ended. `error` is the agent's last message, and `guess` the reason
    /// by the turn's other marks.
    pub fn failure(
        &self,
        result: &super::messages::TurnResult,
        error: &Value,
        guess: FailureReason,
        words: String,
    ) -> Failure {
        let lower = words.to_lowercase();
        let is_refused = self.latest["status"] == "rejected" && !is_paying(&self.latest);
        let reset_at = self.reset_at().filter(|_| is_refused);
        // Credits that have run out matter only until the subscription's own window resets.
        let window_resets = reset_at.is_some() && self.latest["rateLimitType"] != "overage";
        let needs_money = result.api_error == "model_requires_usage_credits"
            || NEEDS_MONEY.iter().any(|mark| lower.contains(mark));
        let reason = match result.api_error.as_str() {
            _ if lower.contains(PASSING) => Overloaded,
            _ if needs_money && !window_resets => Quota,
            "usage_limit_reached" | "model_requires_usage_credits" => UsageLimit,
            _ if error["error"] == "rate_limit" && reset_at.is_some() => UsageLimit,
            _ => guess,
        };
        if !matches!(reason, UsageLimit | Quota) {
            return Failure::new(reason, words);
        }
        let family = error["api_error_params"]["limit_model"].text().split_whitespace().next();
        let named = family.map(str::to_lowercase);
        Failure {
            reset_at: reset_at.filter(|_| reason == UsageLimit),
            models: named.or_else(|| self.limited_models().filter(|_| is_refused)),
            ..Failure::new(reason, words)
        }
    }

    fn reset_at(&self) -> Option<Time> {
        self.latest["resetsAt"].as_i64().and_then(Time::from_unix_seconds)
    }

    fn limited_models(&self) -> Option<String> {
        usage_windows::models(self.latest["rateLimitType"].text())
    }
}

/// The first is set past a spent window. The second is for what the plan does not include at all.
fn is_paying(info: &Value) -> bool {
    info["isUsingOverage"] == true || (info["overageInUse"] == true && info["status"] != "rejected")
}
