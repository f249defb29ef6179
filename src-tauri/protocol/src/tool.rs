//! What an agent can ask of Drover, through the `drover` MCP server.

use serde::{Deserialize, Serialize};

use crate::{PlanItem, PostKind};

/// What an agent hears once it has asked a question that its work depends on.
pub const QUESTION_TAKEN: &str = "The user is away, and will see your question when they are back. End your \
                                  turn now, without guessing. The answer will come as your next message.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
pub enum ToolCall {
    Post {
        text: String,
        kind: Option<PostKind>,
    },
    AskUser {
        question: String,
        /// Left out, it is true.
        blocking: Option<bool>,
    },
    ReportBlocked {
        reason: String,
    },
    RequestApproval {
        action: String,
        reason: String,
    },
    Plan {
        items: Vec<PlanItem>,
    },
    ClaimDone {
        summary: String,
    },
    Verdict {
        passed: bool,
        gaps: Option<Vec<String>>,
    },
    Wait {
        reason: String,
    },
    CreateTask {
        title: String,
        body: Option<String>,
        assignee: Option<String>,
    },
    WakeMe(WakeMe),
    /// No tool: the server says that the CLI has listed them.
    Loaded {},
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolReply {
    Text(String),
    /// The answer is this gate's, once it is no longer open.
    Gate(String),
}

/// One condition, in the flat shape that every CLI's model can fill in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WakeMe {
    pub in_minutes: Option<f64>,
    pub at: Option<String>,
    pub every_minutes: Option<f64>,
    pub task: Option<String>,
    pub status: Option<String>,
    pub sub_tasks: Option<bool>,
    pub command: Option<String>,
    pub times: Option<u32>,
    pub note: Option<String>,
}
