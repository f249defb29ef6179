//! Each provider's way of saying no.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Api;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Unauthorized,
    BadRequest,
    ContextOverflow,
    UnknownModel,
    /// A 429 with no reset time.
    RateLimited,
    ServerError,
    Overloaded,
    /// Out of credit.
    Quota,
    /// A usage window is spent. Claude Code knows it as one only on a subscription.
    UsageLimit {
        resets_in_s: u64,
    },
}

pub(super) struct Refusal {
    pub status: u16,
    pub body: Value,
    pub headers: Vec<(String, String)>,
}

impl Fault {
    pub(super) fn refusal(self, api: Api) -> Refusal {
        let (status, body) = match api {
            Api::Messages => self.anthropic(),
            Api::Responses | Api::Chat => self.openai(),
            Api::Gemini => self.gemini(),
        };
        Refusal { status, body, headers: self.headers(api) }
    }

    fn anthropic(self) -> (u16, Value) {
        let invalid = "invalid_request_error";
        let (status, kind, message) = match self {
            Self::Unauthorized => (401, "authentication_error", "invalid x-api-key"),
            Self::BadRequest => (400, invalid, "The request is malformed."),
            Self::ContextOverflow => (400, invalid, "prompt is too long: 1200000 tokens > 1000000 maximum"),
            Self::UnknownModel => (404, "not_found_error", "model: no such model"),
            Self::RateLimited | Self::UsageLimit { .. } => (429, "rate_limit_error", "Too many requests"),
            Self::ServerError => (500, "api_error", "Internal server error"),
            Self::Overloaded => (529, "overloaded_error", "Overloaded"),
            Self::Quota => (400, invalid, "Your credit balance is too low to access the Anthropic API."),
        };
        (status, json!({"type": "error", "error": {"type": kind, "message": message}}))
    }

    fn openai(self) -> (u16, Value) {
        let (status, code, message) = match self {
            Self::Unauthorized => (401, "invalid_api_key", "Incorrect API key provided."),
            Self::BadRequest => (400, "invalid_request_error", "The request is malformed."),
            Self::ContextOverflow => (
                400,
                "context_length_exceeded",
                "This model's maximum context length is 200000 tokens. \
                 However, your messages resulted in 250000 tokens.",
            ),
            Self::UnknownModel => (404, "model_not_found", "The model does not exist"),
            Self::RateLimited => (429, "rate_limit_exceeded", "Rate limit reached."),
            Self::ServerError => (500, "server_error", "Internal server error."),
            Self::Overloaded => (503, "server_is_overloaded", "The server is overloaded."),
            Self::Quota => (429, "insufficient_quota", "You exceeded your current quota."),
            Self::UsageLimit { .. } => (429, "usage_limit_reached", "The usage limit has been reached."),
        };
        let mut error = json!({"type": code, "code": code, "message": message});
        if let Self::UsageLimit { resets_in_s } = self {
            error["resets_at"] = (now_s() + resets_in_s).into();
        }
        (status, json!({"error": error}))
    }

    fn gemini(self) -> (u16, Value) {
        let (status, name, message) = match self {
            Self::Unauthorized => (401, "UNAUTHENTICATED", "Incorrect API key provided."),
            Self::BadRequest => (400, "INVALID_ARGUMENT", "The request is malformed."),
            Self::ContextOverflow => (
                400,
                "INVALID_ARGUMENT",
                "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
            ),
            Self::UnknownModel => (404, "NOT_FOUND", "The model is not found."),
            Self::RateLimited => (429, "RESOURCE_EXHAUSTED", "Rate limit reached."),
            Self::ServerError => (500, "INTERNAL", "Internal server error."),
            Self::Overloaded => (503, "UNAVAILABLE", "The model is overloaded."),
            Self::Quota | Self::UsageLimit { .. } => {
                (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.")
            }
        };
        let mut error = json!({"code": status, "status": name, "message": message});
        if matches!(self, Self::Quota | Self::UsageLimit { .. }) {
            error["details"] = json!([{
                "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
            }]);
        }
        (status, json!({"error": error}))
    }

    fn headers(self, api: Api) -> Vec<(String, String)> {
        let named = |prefix: &str, pairs: &[(&str, &str)]| {
            pairs.iter().map(|(name, value)| (format!("{prefix}{name}"), value.to_string())).collect()
        };
        let Self::UsageLimit { resets_in_s } = self else {
            // OpenCode and Copilot CLI have no setting for retries, but wait only as long as they are told.
            let hurry = [("retry-after", "0"), ("retry-after-ms", "1")];
            return if api == Api::Chat { named("", &hurry) } else { Vec::new() };
        };
        let reset = (now_s() + resets_in_s).to_string();
        match api {
            Api::Messages => named(
                "anthropic-ratelimit-unified-",
                &[
                    ("status", "rejected"),
                    ("reset", &reset),
                    ("representative-claim", "five_hour"),
                    ("5h-status", "rejected"),
                    ("5h-utilization", "1"),
                    ("5h-reset", &reset),
                ],
            ),
            Api::Responses => named(
                "x-codex-primary-",
                &[("used-percent", "100"), ("window-minutes", "300"), ("reset-at", &reset)],
            ),
            Api::Gemini | Api::Chat => named("", &[("retry-after", &resets_in_s.to_string())]),
        }
    }
}

fn now_s() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}
