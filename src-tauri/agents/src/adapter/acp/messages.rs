//! The standard parts of the messages that decide what may run and how a turn has ended. Agents add fields of their own
//! to a tool call, so that stays JSON.

use serde::Deserialize;
use serde_json::Value;

use crate::json::or_default;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Permission {
    pub tool_call: Value,
    #[serde(deserialize_with = "or_default")]
    pub options: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    pub kind: Option<String>,
    #[serde(default)]
    pub option_id: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TurnResult {
    pub stop_reason: String,
    pub usage: Value,
}
