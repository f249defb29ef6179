//! The messages of Claude Code's that decide what may run and how a turn has ended.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::json::or_default;

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
pub enum ControlRequest {
    HookCallback {
        #[serde(default)]
        callback_id: String,
        #[serde(default)]
        input: Value,
    },
    CanUseTool(Box<Prompt>),
}

/// What the `PreToolUse` callback is told.
#[derive(Clone, Deserialize)]
pub struct ToolUse {
    pub tool_name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_use_id: String,
    #[serde(default, alias = "input")]
    pub tool_input: Value,
    pub cwd: Option<String>,
}

/// Claude Code wants a person to decide about a call.
#[derive(Deserialize)]
pub struct Prompt {
    #[serde(flatten)]
    pub call: ToolUse,
    pub requires_user_interaction: Option<bool>,
    pub decision_reason: Option<String>,
    pub decision_reason_type: Option<String>,
    pub decision_reason_rule_source: Option<String>,
    pub matched_ask_rule: Option<MatchedRule>,
}

#[derive(Deserialize)]
pub struct MatchedRule {
    pub source: Option<String>,
    pub tool_name: Option<String>,
    pub rule_content: Option<String>,
}

#[derive(Deserialize)]
pub struct TurnResult {
    pub subtype: Option<String>,
    pub is_error: Option<bool>,
    /// The agent's last message, or an error's words.
    #[serde(default, deserialize_with = "or_default")]
    pub result: String,
    #[serde(default, deserialize_with = "or_default")]
    pub errors: Vec<String>,
    pub terminal_reason: Option<String>,
    pub stop_reason: Option<String>,
    pub startup_failure_reason: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub api_error: String,
    pub api_error_status: Option<i64>,
    /// The kind of slash command that the turn was.
    pub local_command: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub model_usage_since_last_result: BTreeMap<String, Value>,
}

impl TurnResult {
    pub fn is_refusal(&self) -> bool {
        self.stop_reason.as_deref() == Some("refusal")
    }

    pub fn went_well(&self) -> bool {
        self.subtype.as_deref() == Some("success")
            && self.is_error == Some(false)
            && self.terminal_reason.as_deref().is_none_or(|reason| reason == "completed")
            && !self.is_refusal()
    }

    pub fn words(&self) -> String {
        let parts = [&self.result].into_iter().chain(&self.errors).filter(|part| !part.is_empty());
        let words = parts.map(String::as_str).collect::<Vec<_>>().join("\n");
        if !words.is_empty() {
            return words;
        }
        let reason = self.terminal_reason.as_deref().or(self.subtype.as_deref());
        format!("The turn ended: {}.", reason.unwrap_or("no reason"))
    }
}
