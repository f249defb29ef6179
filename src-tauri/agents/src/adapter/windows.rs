//! Reads how much of a subscription's usage windows is spent.

use drover_protocol::{Time, UsageWindow, session::AgentEvent};
use serde_json::Value;

use super::Output;
use crate::json::Loose;

/// From a `rate_limit_event`, whose own fields tell of the window that is closest to its limit.
pub fn of_claude(info: &Value, out: &mut Output) {
    let mut all: Vec<_> = info["unifiedWindows"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (key.as_str(), it))
        .collect();
    let closest = info["rateLimitType"].filled().filter(|key| all.iter().all(|(other, _)| other != key));
    all.extend(closest.map(|key| (key, info)));
    let read = |(key, fields): (&str, &Value)| {
        let name = key.replace("five_hour", "5 h").replace("seven_day", "week").replace('_', " ");
        let share = fields["utilization"].as_f64().or((fields["status"] == "rejected").then_some(1.0))?;
        Some(UsageWindow { models: claude_models(key), ..window(name, share * 100.0, fields) })
    };
    report(all.into_iter().filter_map(read).collect(), out);
}

/// The models that one of Claude Code's windows is for, if not all.
pub fn claude_models(key: &str) -> Option<String> {
    match key.strip_prefix("seven_day_")? {
        "overage_included" => Some("fable".to_owned()),
        family @ ("opus" | "sonnet" | "haiku" | "fable") => Some(family.to_owned()),
        _ => None,
    }
}

fn window(name: String, percent: f64, fields: &Value) -> UsageWindow {
    UsageWindow {
        name,
        models: None,
        // Rounded, or a share of 0.57 would stay under a limit of 57%.
        used_percent: (percent.clamp(0.0, 100.0) * 100.0).round() / 100.0,
        resets_at: fields["resetsAt"].as_i64().and_then(Time::from_unix_seconds),
    }
}

fn report(windows: Vec<UsageWindow>, out: &mut Output) {
    if !windows.is_empty() {
        out.emit(AgentEvent::Windows(windows));
    }
}
