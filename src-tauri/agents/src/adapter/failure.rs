//! Names a failure where the CLI's own fields do not.

use chrono::{DateTime, Utc};
use drover_protocol::{
    FailureReason::{self, *},
    MINUTE, Millis,
};

use super::reset;

/// A longer wait than this is for a limit, not for a moment of too many requests.
const SHORT_WAIT_MAX: Millis = 5 * MINUTE;

/// Causes that an HTTP status cannot tell apart from others with the same status.
const FINER_THAN_STATUS: &[(FailureReason, &[&str])] = &[
    (
        ContextOverflow,
        &[
            "context length",
            "context window",
            "context_length",
            "prompt is too long",
            "input token count",
            "prompt token count",
        ],
    ),
    // No reset is coming for these, though they speak of a limit.
    (
        Quota,
        &[
            "additional usage limit",
            "out of credits",
            "out of your ai credits",
            "out of your included",
            "spend cap",
            "spend limit",
            "spending cap",
            "spending limit",
        ],
    ),
    (
        UsageLimit,
        &[
            "daily quota",
            "usage limit",
            "usage_limit",
            "quota will reset",
            "exhausted your capacity",
            "hit your limit",
            "hit your rate limit",
            "rate limit for this model",
            "session rate limit",
            "your limit to reset",
            "free usage exceeded",
            "hour limit",
            "session limit",
            "daily limit",
            "weekly limit",
            "weekly rate limit",
            "monthly limit",
            "per day",
            "per-day",
        ],
    ),
    (
        Quota,
        &[
            "current quota",
            "insufficient_quota",
            "quota exceeded. check",
            "credit balance",
            "insufficient credit",
            "insufficient balance",
            "credits are depleted",
            "upgrade to plus",
        ],
    ),
    (Auth, &["api key not valid", "api key expired"]),
    // Codex reports these two as a broken stream.
    (ApiInvalidRequest, &["reason: content_filter"]),
    (BadOutput, &["reason: max_output_tokens"]),
    // So does Qwen Code an answer that is empty or was filtered out.
    (BadOutput, &["empty response text"]),
    (
        Unreachable,
        &[
            "econnrefused",
            "enotfound",
            "eai_again",
            "enetunreach",
            "connection refused",
            "could not connect",
            "unable to connect",
            "fetch failed",
        ],
    ),
    (
        Network,
        &[
            "econnreset",
            "stream disconnected",
            "socket hang up",
            "socket connection was closed",
            "connection dropped",
            "connection reset",
        ],
    ),
];

const WITHOUT_STATUS: &[(FailureReason, &[&str])] = &[
    (Auth, &["api key", "api-key", "unauthorized", "authenticat", "not logged in"]),
    (Quota, &["payment required", "quota"]),
    (Model, &["model not found", "model does not exist", "unknown model", "model_not_found"]),
    (
        Overloaded,
        &[
            "rate limit",
            "too many requests",
            "overloaded",
            "internal server error",
            "service unavailable",
            "bad gateway",
        ],
    ),
    (
        Network,
        &["terminated", "timed out", "timeout", "connection", "network", "stream ended", "interrupted"],
    ),
    (ApiInvalidRequest, &["invalid_request", "bad request"]),
];

/// `status` is the provider's HTTP status, if the CLI gave it as a field.
pub fn classify(status: Option<i64>, words: &str) -> FailureReason {
    let words = words.to_lowercase();
    let by_words = |table: &[(FailureReason, &[&str])]| {
        table.iter().find(|(_, marks)| mentions(&words, marks)).map(|(reason, _)| *reason)
    };
    // Node's whole message for a response that broke off, which Gemini CLI passes on as a 500.
    if words == "terminated" {
        return Network;
    }
    by_words(FINER_THAN_STATUS)
        .map(|reason| if reason == Quota { by_wait(&words).unwrap_or(Quota) } else { reason })
        .or_else(|| by_wait(&words))
        .or_else(|| status.or_else(|| quoted_status(&words)).and_then(by_status))
        .or_else(|| by_words(WITHOUT_STATUS))
        .unwrap_or(Unknown)
}

/// Google calls its limits for each minute a quota too, and tells them apart by naming a wait. A quota of
/// nothing comes with one as well.
fn by_wait(words: &str) -> Option<FailureReason> {
    if !mentions(words, &["please retry in", "suggested retry after"]) || words.contains("limit: 0") {
        return None;
    }
    let wait = reset::from_words(words, DateTime::UNIX_EPOCH, &Utc).map_or(0, |time| time.0);
    Some(if wait > SHORT_WAIT_MAX { UsageLimit } else { Overloaded })
}

fn by_status(status: i64) -> Option<FailureReason> {
    Some(match status {
        400 | 422 => ApiInvalidRequest,
        401 | 403 => Auth,
        402 => Quota,
        404 => Model,
        408 => Network,
        413 => ContextOverflow,
        429 | 500..600 => Overloaded,
        _ => return None,
    })
}

/// The status in words such as "Last error: 429 …" or "(HTTP 401)".
fn quoted_status(words: &str) -> Option<i64> {
    let mut after_marks =
        ["error: ", "http ", "status "].into_iter().flat_map(|mark| words.split(mark).skip(1));
    after_marks.find_map(|rest| {
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|status| (400..600).contains(status))
    })
}

/// Why a CLI died before it spoke its protocol.
pub fn at_start(stderr: &str, user_args: &[String]) -> FailureReason {
    const REJECTED: &[&str] = &[
        "unknown option",
        "unknown argument",
        "unknown command",
        "unexpected argument",
        "unrecognized",
        "allowed choices",
    ];
    if lacks_node(stderr) {
        return MissingExecutable;
    }
    let Some(line) = stderr.lines().find(|line| mentions(&line.to_lowercase(), REJECTED)) else {
        return Process;
    };
    let named: Vec<_> = line.split([' ', '\'', '"', '`', ',']).map(flag_name).collect();
    let is_users = user_args.iter().any(|arg| arg.starts_with('-') && named.contains(&flag_name(arg)));
    if is_users { Config } else { UnsupportedVersion }
}

fn flag_name(word: &str) -> &str {
    word.split('=').next().unwrap_or(word).trim_start_matches('-')
}

/// The launcher of a CLI from npm could not find Node.js.
pub fn lacks_node(stderr: &str) -> bool {
    stderr.lines().any(|line| {
        let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let from_env = line.contains("env:") && words.contains(&"node");
        from_env
            || mentions(line, &["node: not found", "node: command not found", "node\"' is not recognized"])
    })
}

fn mentions(words: &str, marks: &[&str]) -> bool {
    marks.iter().any(|mark| words.contains(mark))
}
