//! What an error of Codex's means for the run.

use drover_protocol::{
    FailureReason::*,
    Time,
    session::{Failure, Outcome},
};
use serde_json::Value;

use super::limits::as_model;
use crate::{
    adapter::{failure::classify, rpc},
    json::Loose,
};

/// Codex gives these the code of a usage limit, though no reset will come.
const NEEDS_PAYMENT: [&str; 3] = ["out of credits", "spend cap", "To use Codex with your ChatGPT plan"];

/// `codexErrorInfo` is a name, or an object whose one key is the name.
fn info(error: &Value) -> (&str, &Value) {
    let info = &error["codexErrorInfo"];
    let keyed = info.as_object().and_then(|fields| fields.iter().next());
    keyed.map_or((info.text(), &Value::Null), |(name, details)| (name, details))
}

pub fn status(error: &Value) -> Option<i64> {
    info(error).1["httpStatusCode"].as_i64()
}

pub fn words(error: &Value) -> String {
    let message = error["message"].filled().map_or_else(|| error.to_string(), str::to_owned);
    match error["additionalDetails"].filled() {
        Some(details) => format!("{message} ({details})"),
        None => message,
    }
}

pub fn of_turn(error: &Value, reset_at: Option<Time>, model: &str) -> Failure {
    let words = words(error);
    let by_words = classify(status(error), &words);
    let needs_payment = by_words == Quota || NEEDS_PAYMENT.iter().any(|mark| words.contains(mark));
    let reason = match info(error).0 {
        "contextWindowExceeded" => ContextOverflow,
        // A spent window lifts by itself, whatever has become of the credits.
        "usageLimitExceeded" if needs_payment && reset_at.is_none() => Quota,
        "usageLimitExceeded" => UsageLimit,
        "apiKeySpendLimitExceeded" | "projectSpendLimitExceeded" | "organizationSpendLimitExceeded" => Quota,
        "sessionBudgetExceeded" => IterationLimit,
        "rateLimitExceeded" | "serverOverloaded" | "internalServerError" => Overloaded,
        "flexUnavailable" | "policyCapacityUnavailable" => Overloaded,
        "inferenceHookDenied" | "cyberPolicy" | "bioPolicy" | "misalignmentPolicyViolation" => {
            ApiInvalidRequest
        }
        "modelNotFound" => Model,
        "unauthorized" => Auth,
        "badRequest" => ApiInvalidRequest,
        "httpConnectionFailed" if status(error).is_none() => Unreachable,
        _ => by_words,
    };
    match reason {
        UsageLimit => {
            Failure { reset_at, models: limited_models(&words, model), ..Failure::new(reason, words) }
        }
        _ => Failure::new(reason, words),
    }
}

/// From "usage limit for NAME. Switch to another model". If NAME is no model's, it is for the run's `model`.
fn limited_models(words: &str, model: &str) -> Option<String> {
    let (name, _) = words.split_once("usage limit for ")?.1.split_once(". Switch to another model")?;
    let (name, model) = (as_model(name), as_model(model));
    Some(if model.is_empty() || model.contains(&name) { name } else { model })
}

/// Codex refused a request before the turn began.
pub fn of_call(error: &Value, resuming: bool) -> Outcome {
    let failure = of_request(error);
    if resuming && !matches!(failure.reason, UnsupportedVersion | Config) {
        return Outcome::ResumeRejected { words: failure.words };
    }
    Outcome::Failed(failure)
}

pub fn of_request(error: &Value) -> Failure {
    let words = words(error);
    let mentions = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
    let reason = if error["code"] == rpc::METHOD_NOT_FOUND || mentions(&["unknown variant", "unknown field"])
    {
        UnsupportedVersion
    } else if mentions(&["config", "requirements"]) {
        Config
    } else {
        classify(None, &words)
    };
    Failure::new(reason, words)
}
