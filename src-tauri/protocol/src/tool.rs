//! What an agent can ask of Drover, through the `drover` MCP server.

use serde::{Deserialize, Serialize};

use crate::{PlanItem, PostKind};

/// What an agent hears once it has asked a question that its work depends on.
pub const QUESTION_TAKEN: &str = "The user is away, and will see your question when they are back. End your \
                                  turn now, without guessing. The answer will come as your next message.";

codes! {
    /// The tools, by the names that the server lists them under.
    pub enum Tool {
        Post = "post",
        AskUser = "ask_user",
        ReportBlocked = "report_blocked",
        RequestApproval = "request_approval",
        Plan = "plan",
        ClaimDone = "claim_done",
        Verdict = "verdict",
        Wait = "wait",
        CreateTask = "create_task",
        WakeMe = "wake_me",
    }
}

/// A tool as one run's model reads it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub tool: Tool,
    pub description: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub shape: Shape,
    pub about: String,
    pub required: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Text,
    OneOf(Vec<String>),
    /// A list of texts.
    Texts,
    Number,
    Integer,
    Boolean,
    /// A list of `PlanItem`s.
    Checklist,
}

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
        /// What the auditor could neither confirm nor fault.
        cannot_tell: Option<Vec<String>>,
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
    /// No tool: the CLI asks for the list of them.
    Loaded {},
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolReply {
    Text(String),
    /// The answer is this gate's, once it is no longer open.
    Gate(String),
    /// Those that the run has a use for.
    Tools(Vec<ToolSpec>),
}

/// One condition and perhaps a time limit, in the flat shape that every CLI's model can fill in.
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
