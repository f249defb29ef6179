//! Copilot CLI's own events, which it passes on to a client that asks for them.

use drover_protocol::{FailureReason, Time, Tokens, session::Failure};
use serde_json::{Value, json};

use crate::{
    adapter::{acp::cli::Record, meter::without_cache},
    json::Loose,
};

pub const METHOD: &str = "github.com/copilot/sessionEvent";
pub const USAGE: &str = "assistant.usage";
pub const IDLE: &str = "assistant.idle";
/// It comes just before the ACP request, and says why the CLI asks.
pub const PERMISSION: &str = "permission.requested";

pub fn capabilities() -> Value {
    json!({"_meta": {"github.com/copilot": {"events": [USAGE, IDLE, PERMISSION]}}})
}

/// Adds one call to the model.
pub fn count(record: &mut Record, call: &Value) {
    let tokens = Tokens {
        input: call["inputTokens"].count(),
        output: call["outputTokens"].count(),
        cache_read: call["cacheReadTokens"].count(),
        cache_write: call["cacheWriteTokens"].count(),
    };
    record.model = call["model"].text().to_owned();
    record.meter.add(&record.model, without_cache(tokens), None);
    record.calls += 1;
}

/// A usage limit, if this call has left the plan's allowance spent and the next one would be billed. A model
/// whose calls cost nothing draws on no allowance.
pub fn overage(call: &Value) -> Option<Failure> {
    let is_charged = call["cost"].as_f64().is_none_or(|cost| cost > 0.0);
    let is_billed = |quota: &&Value| {
        quota["isUnlimitedEntitlement"] != true
            && quota["overageAllowedWithExhaustedQuota"] == true
            && quota["remainingPercentage"].as_f64().is_some_and(|percent| percent <= 0.0)
            && (is_charged || quota["tokenBasedBilling"] == true)
    };
    let quota = call["quotaSnapshots"].as_object()?.values().find(is_billed)?;
    let words =
        "Your Copilot plan's allowance is used up, and further requests would be billed as additional usage.";
    let reset_at = Time::try_from(quota["resetDate"].text().to_owned()).ok();
    Some(Failure { reset_at, ..Failure::new(FailureReason::UsageLimit, words) })
}
