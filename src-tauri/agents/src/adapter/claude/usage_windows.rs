//! Reads how much of a subscription's usage windows is spent.

use drover_protocol::{Time, UsageWindow, session::AgentEvent};
use serde_json::Value;

use crate::{adapter::Output, json::Loose};

/// From a `rate_limit_event`, whose own fields tell of the window that is closest to its limit.
pub fn report(info: &Value, out: &mut Output) {
    let mut all: Vec<_> =
        info["unifiedWindows"].fields().map(|(key, fields)| (key.as_str(), fields)).collect();
    if let Some(closest) = info["rateLimitType"].filled()
        && all.iter().all(|(key, _)| *key != closest)
    {
        all.push((closest, info));
    }
    let windows: Vec<_> = all.into_iter().filter_map(|(key, fields)| window(key, fields)).collect();
    if !windows.is_empty() {
        out.emit(AgentEvent::Windows(windows));
    }
}

/// The models that one of Claude Code's windows is for, if not all.
pub fn models(key: &str) -> Option<String> {
    match key.strip_prefix("seven_day_")? {
        "overage_included" => Some("fable".to_owned()),
        family @ ("opus" | "sonnet" | "haiku" | "fable") => Some(family.to_owned()),
        _ => None,
    }
}

fn window(key: &str, fields: &Value) -> Option<UsageWindow> {
    let share = fields["utilization"].as_f64().or((fields["status"] == "rejected").then_some(1.0))?;
    let percent = (share * 100.0).clamp(0.0, 100.0);
    Some(UsageWindow {
        name: key.replace("five_hour", "5 h").replace("seven_day", "week").replace('_', " "),
        models: models(key),
        // Rounded, or a share of 0.57 would stay under a limit of 57%.
        used_percent: (percent * 100.0).round() / 100.0,
        resets_at: fields["resetsAt"].as_i64().and_then(Time::from_unix_seconds),
    })
}
