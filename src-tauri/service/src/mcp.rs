//! `drover mcp [ASK_ALIAS]`: the MCP server that every run is given. It only translates. The engine knows which run is
//! calling from the process's ancestry, so no argument can name another.

use std::{ffi::OsString, process::ExitCode, time::Duration};

use drover_protocol::{
    GateState, GetGate, Problem, Request,
    tool::{ToolCall, ToolReply},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, object,
    },
    service::RequestContext,
};
use serde_json::{Value, json};

use crate::{Client, Home, Result};

/// A change wakes the wait sooner.
const LOOK_AGAIN: Duration = Duration::from_secs(5);

const ASK: &str = "ask_user";

struct Bridge {
    client: Client,
    /// What this CLI knows `ask_user` as.
    ask: String,
}

pub fn main(args: &[OsString]) -> ExitCode {
    let ask = args.first().and_then(|alias| alias.to_str()).unwrap_or(ASK).to_owned();
    let serve = || -> Result<(), Box<dyn std::error::Error>> {
        let bridge = Bridge { client: Client::new(Home::find()?), ask };
        let tasks = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = tasks
            .block_on(async { Ok(bridge.serve(rmcp::transport::stdio()).await?.waiting().await.map(drop)?) });
        // A call may still be waiting at a gate.
        tasks.shutdown_background();
        served
    };
    serve().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn tools(ask: &str) -> Vec<Tool> {
    let text = |about: &str| json!({"type": "string", "description": about});
    let tool = |name: &str, about: &'static str, properties: Value, required: &[&str]| {
        Tool::new(
            name.to_owned(),
            about,
            object(json!({"type": "object", "properties": properties, "required": required})),
        )
    };
    vec![
        tool(
            "post",
            "Post to the task's thread, which the user reads later. Once you have posted, your last message is \
             no longer posted for you.",
            json!({
                "text": text("Markdown."),
                "kind": {"type": "string", "enum": ["work", "talk"], "description": "work (the default) tells of work done."},
            }),
            &["text"],
        ),
        tool(
            ask,
            "Ask the user something that only they can decide. They are away, so the answer comes as your next \
             message, not from this call.",
            json!({
                "question": text("Whole enough to answer without the transcript."),
                "blocking": {"type": "boolean", "description": "True (the default) if the work must wait for the answer."},
            }),
            &["question"],
        ),
        tool(
            "report_blocked",
            "Tell the user that you cannot go on, then end your turn.",
            json!({"reason": text("What is in the way, and what would clear it.")}),
            &["reason"],
        ),
        tool(
            "request_approval",
            "Wait for the user's approval of something that cannot be undone. Drover already asks before pushes, \
             deploys and the like: use this where the risk does not show in the command.",
            json!({"action": text("The exact command, or else what you will do."), "reason": text("Why, and the risk.")}),
            &["action", "reason"],
        ),
        tool(
            "plan",
            "Set the task's checklist, which the user sees and later sessions are given. Send the whole list each time.",
            json!({"items": {"type": "array", "items": {"type": "object", "properties": {"text": text("One step."), "done": {"type": "boolean"}}, "required": ["text", "done"]}}}),
            &["items"],
        ),
        tool(
            "claim_done",
            "Say that all of the task is done and checked, then end your turn. Drover verifies the claim.",
            json!({"summary": text("What was done, and how you checked it.")}),
            &["summary"],
        ),
        tool(
            "verdict",
            "For the auditor only: whether the work meets the task.",
            json!({"passed": {"type": "boolean"}, "gaps": {"type": "array", "items": text("What is missing or wrong, and where.")}}),
            &["passed"],
        ),
        tool(
            "wait",
            "Decline to work for now, as something else has to happen first, then end your turn. You get another later.",
            json!({"reason": text("What you are waiting for.")}),
            &["reason"],
        ),
        tool(
            "create_task",
            "Make a sub-task for a separate piece of work. It runs in a session of its own, and its result is posted to this thread.",
            json!({"title": text("One line."), "body": text("All that its agent needs to know."), "assignee": text("An agent's name. Left out, your own.")}),
            &["title"],
        ),
        tool(
            "wake_me",
            "Be woken later in this session, at no cost meanwhile. Give exactly one condition, then end your turn. It expires after 7 days.",
            json!({
                "in_minutes": {"type": "number"},
                "at": text("A time in RFC 3339."),
                "every_minutes": {"type": "number"},
                "task": text("Another task, such as T-12, to reach `status`."),
                "status": text("With `task`: in_review (the default, as when its agent has finished), done, blocked or cancelled."),
                "sub_tasks": {"type": "boolean", "description": "When all of this task's sub-tasks have ended."},
                "command": text("A quick shell command that changes nothing. It is tried in your folder until it exits with 0."),
                "times": {"type": "integer", "description": "How often it may fire: 1 (the default) to 20."},
                "note": text("What to do when you wake."),
            }),
            &[],
        ),
    ]
}

fn call(client: &Client, call: Value) -> Result<String> {
    let call: ToolCall = serde_json::from_value(call).map_err(|error| {
        Problem::invalid(format!("The call does not fit: {error}."), "See the tool's schema.")
    })?;
    let gate =
        match serde_json::from_value(client.request(Request::Tool(call))?).map_err(Problem::internal)? {
            ToolReply::Text(text) => return Ok(text),
            ToolReply::Gate(gate) => gate,
        };
    let watch = client.watch();
    loop {
        let gate = client.ask(GetGate { gate: gate.clone() })?;
        if gate.state != GateState::Open {
            return Ok(drover_engine::gate_answer(gate.state, gate.note.as_deref()));
        }
        watch.next(LOOK_AGAIN);
    }
}

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("drover", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // It only helps to explain a silent turn, so the list does not wait for it.
        let client = self.client.clone();
        tokio::task::spawn_blocking(move || client.request(Request::Tool(ToolCall::Loaded {})));
        Ok(ListToolsResult::with_all_items(tools(&self.ask)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = if request.name == self.ask { ASK } else { &request.name };
        let request = json!({"name": name, "arguments": request.arguments.unwrap_or_default()});
        let client = self.client.clone();
        let reply = tokio::task::spawn_blocking(move || call(&client, request)).await;
        Ok(CallToolResponse::Complete(match reply.unwrap_or_else(|panic| Err(Problem::internal(panic))) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(problem.to_string())]),
        }))
    }
}
