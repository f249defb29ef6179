use drover_protocol::{
    FailureReason::*,
    Time,
    session::{Failure, Outcome},
};
use serde_json::Value;

use crate::{
    adapter::{failure::classify, rpc},
    json::Loose,
};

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

pub fn of_turn(error: &Value, reset_at: Option<Time>) -> Failure {
    let words = words(error);
    let by_words = classify(status(error), &words);
    let reason = match info(error).0 {
        "contextWindowExceeded" => ContextOverflow,
        "usageLimitExceeded" if by_words == Quota && reset_at.is_none() => Quota,
        "usageLimitExceeded" => UsageLimit,
        "rateLimitExceeded" | "serverOverloaded" | "internalServerError" => Overloaded,
        "modelNotFound" => Model,
        "unauthorized" => Auth,
        "badRequest" => ApiInvalidRequest,
        "httpConnectionFailed" if status(error).is_none() => Unreachable,
        _ => by_words,
    };
    Failure { reset_at: reset_at.filter(|_| reason == UsageLimit), ..Failure::new(reason, words) }
}

/// Codex refused a request before the turn began.
pub fn of_call(error: &Value, resuming: bool) -> Outcome {
    let words = words(error);
    let mentions = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
    let reason = if error["code"] == rpc::METHOD_NOT_FOUND || mentions(&["unknown variant", "unknown field"])
    {
        UnsupportedVersion
    } else if mentions(&["config", "requirements"]) {
        Config
    } else if resuming {
        return Outcome::ResumeRejected { words };
    } else {
        classify(None, &words)
    };
    Outcome::Failed(Failure::new(reason, words))
}

/// When the last of the spent usage windows resets.
pub fn reset_time(limits: &Value) -> Option<Time> {
    let windows = [&limits["primary"], &limits["secondary"]].into_iter();
    let spent = windows.filter(|window| window["usedPercent"].as_f64().is_some_and(|used| used >= 100.0));
    spent.filter_map(|window| window["resetsAt"].as_i64().and_then(Time::from_unix_seconds)).max()
}
