//! A subscription's usage windows, and the paid credits that Codex goes on to once one is spent.

use drover_protocol::{
    FailureReason, MINUTE, Time, UsageWindow, display,
    session::{AgentEvent, Failure},
};
use serde::Deserialize;
use serde_json::Value;

use crate::{adapter::Output, json::Loose};

const DAY_MIN: i64 = 24 * 60;
const WEEK_MIN: i64 = 7 * DAY_MIN;

/// One limit: the whole account's, or one model's. The aliases are the spelling in a session's file.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limits {
    #[serde(alias = "limit_name")]
    limit_name: Option<String>,
    primary: Option<Window>,
    secondary: Option<Window>,
    credits: Option<Credits>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Window {
    #[serde(alias = "used_percent")]
    used_percent: f64,
    #[serde(alias = "window_minutes")]
    window_duration_mins: Option<i64>,
    #[serde(alias = "resets_at")]
    resets_at: Option<i64>,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Credits {
    #[serde(alias = "has_credits")]
    has_credits: bool,
    unlimited: bool,
}

impl Window {
    fn reset_time(&self) -> Option<Time> {
        self.resets_at.and_then(Time::from_unix_seconds)
    }
}

impl Limits {
    pub fn read(limits: &Value) -> Self {
        Self::deserialize(limits).unwrap_or_default()
    }

    /// From `account/rateLimits/read`, where only the account's own limit tells of the credits.
    pub fn read_all(answer: &Value) -> Vec<Self> {
        let account = Self::read(&answer["rateLimits"]);
        let others = answer["rateLimitsByLimitId"].fields().map(|(_, limits)| Self::read(limits));
        let mut all: Vec<_> = others.filter(|limits| limits.models().is_some()).collect();
        all.iter_mut().for_each(|limits| limits.credits = limits.credits.or(account.credits));
        all.insert(0, account);
        all
    }

    /// Set if it is one model's own limit.
    fn models(&self) -> Option<String> {
        self.limit_name.as_deref().map(as_model).filter(|name| !matches!(name.as_str(), "" | "codex"))
    }

    fn spent(&self) -> impl Iterator<Item = &Window> {
        self.primary.iter().chain(&self.secondary).filter(|window| window.used_percent >= 100.0)
    }

    /// When the last of the spent windows resets.
    pub fn reset_time(&self) -> Option<Time> {
        self.spent().filter_map(Window::reset_time).max()
    }

    /// Whether the next request to `model` would be paid with credits.
    pub fn spends_credits(&self, model: &str) -> bool {
        self.credits.is_some_and(|credits| credits.has_credits || credits.unlimited)
            && self.spent().next().is_some()
            && self.models().is_none_or(|models| as_model(model).contains(&models))
    }

    pub fn as_failure(&self) -> Failure {
        let words = "The subscription's usage limit is reached, and Codex would go on with paid credits. \
                     Turn on `paid_overage` to allow that.";
        Failure {
            reset_at: self.reset_time(),
            models: self.models(),
            ..Failure::new(FailureReason::UsageLimit, words)
        }
    }

    pub fn report(&self, out: &mut Output) {
        let read = |(key, window): (&str, &Option<Window>)| {
            let window = window.as_ref()?;
            let span = match window.window_duration_mins.unwrap_or_default() {
                ..=0 => key.to_owned(),
                DAY_MIN => "day".to_owned(),
                WEEK_MIN => "week".to_owned(),
                minutes => display::duration(minutes.saturating_mul(MINUTE)),
            };
            let name = self.limit_name.as_deref().unwrap_or_default();
            Some(UsageWindow {
                name: format!("{span} {name}").trim_end().to_owned(),
                used_percent: window.used_percent.clamp(0.0, 100.0),
                resets_at: window.reset_time(),
                models: self.models(),
            })
        };
        let windows = [("primary", &self.primary), ("secondary", &self.secondary)];
        let windows: Vec<_> = windows.into_iter().filter_map(read).collect();
        if !windows.is_empty() {
            out.emit(AgentEvent::Windows(windows));
        }
    }
}

/// A limit's name is a model's as people write it, such as `GPT-5.3-Codex-Spark`.
pub fn as_model(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "-")
}
