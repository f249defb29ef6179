//! What an agent's stop reason or error means for the run.

use drover_protocol::{
    FailureReason,
    session::{Failure, Outcome},
};
use serde::Deserialize;
use serde_json::Value;

use super::{Profile, messages::TurnResult};
use crate::{adapter::failure, json::Loose};

pub const AUTH_REQUIRED: i64 = -32000;

/// A last call that put out exactly as much as it may was cut, whatever the agent says.
pub fn stop_reason(result: &Value, output_max: Option<i64>) -> String {
    let TurnResult { stop_reason, usage } = TurnResult::deserialize(result).unwrap_or_default();
    let output = usage["outputTokens"].count().saturating_add(usage["thoughtTokens"].count());
    if stop_reason == "end_turn" && output_max == Some(output) {
        "max_tokens".to_owned()
    } else {
        stop_reason
    }
}

pub fn outcome(profile: &Profile, stop_reason: &str, closing_message: Option<String>) -> Outcome {
    let (reason, words) = match (stop_reason, closing_message) {
        ("end_turn", Some(message)) => return Outcome::Success { message },
        ("end_turn", None) => (FailureReason::BadOutput, "The model's answer was empty or was filtered out"),
        ("max_turn_requests", _) => (FailureReason::IterationLimit, "The agent reached its limit on steps"),
        ("max_tokens", _) if profile.max_tokens_is_overflow => {
            (FailureReason::ContextOverflow, "The conversation no longer fits the context window")
        }
        ("max_tokens", _) => (FailureReason::BadOutput, "The answer was cut at the model's output limit"),
        ("refusal", _) => (FailureReason::ApiInvalidRequest, "The model refused to go on"),
        _ => (FailureReason::Unknown, "The agent ended its turn unfinished"),
    };
    Outcome::Failed(Failure::new(reason, format!("{words} ({stop_reason}).")))
}

/// The part of their names that the models under a limit share, unless it is the whole account's.
pub fn limited_models(profile: &Profile, failure: &Failure, model: &str) -> Option<String> {
    if !matches!(failure.reason, FailureReason::UsageLimit | FailureReason::Quota) {
        return None;
    }
    let model = model.to_lowercase();
    // A CLI that picks the model itself has tried the others too.
    if failure.words.to_lowercase().contains("this model") && !model.is_empty() && !model.starts_with("auto")
    {
        return Some(model);
    }
    model.split_once('/').filter(|_| profile.has_vendors).map(|(vendor, _)| format!("{vendor}/"))
}

/// Gemini CLI puts the provider's HTTP status in `code`, and its response in `message`.
pub fn failure_of(error: &Value) -> Failure {
    let message = error["message"].filled().map_or_else(|| error.to_string(), str::to_owned);
    let response: Value = serde_json::from_str(&message).unwrap_or_default();
    let mut words = response["error"]["message"].filled().unwrap_or(&message).to_owned();
    if let Some(details) = error["data"]["details"].filled().or(error["data"].filled()) {
        words = format!("{words}: {details}");
    }
    let reason = match error["data"]["errorName"].text() {
        "ContextOverflowError" => FailureReason::ContextOverflow,
        "ProviderAuthError" => FailureReason::Auth,
        _ if error["code"] == AUTH_REQUIRED => FailureReason::Auth,
        _ => failure::classify(error["code"].as_i64().filter(|code| *code > 0), &words),
    };
    Failure::new(reason, words)
}
