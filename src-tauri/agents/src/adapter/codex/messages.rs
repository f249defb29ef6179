//! The messages of Codex's that decide what may run and how a turn has ended.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::json::or_default;

/// A request to run a command or to change files.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ItemApproval {
    #[serde(deserialize_with = "or_default")]
    pub item_id: String,
    #[serde(deserialize_with = "or_default")]
    pub command: String,
    pub cwd: Option<PathBuf>,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub struct McpApproval {
    #[serde(rename = "serverName")]
    pub server: String,
    #[serde(rename = "_meta")]
    pub call: McpCall,
}

#[derive(Deserialize)]
pub struct McpCall {
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub tool_params: Value,
    /// How long Codex offers to remember the answer.
    pub persist: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub status: String,
    pub error: Option<Value>,
}
