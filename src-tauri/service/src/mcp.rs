//! `drover mcp [ASK_ALIAS]`: the MCP server that every run is given. It only translates. The engine knows which run is
//! calling from the process's ancestry, so no argument can name another.

mod tools;

use std::{ffi::OsString, process::ExitCode, time::Duration};

use drover_protocol::{
    GateState, GetGate, Problem, Request,
    tool::{Tool, ToolCall, ToolReply, ToolSpec},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::{Value, json};

use crate::{Client, Home, Result};

/// A change wakes the wait sooner.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

const ASK: &str = Tool::AskUser.code();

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

fn request(client: &Client, call: ToolCall) -> Result<ToolReply> {
    serde_json::from_value(client.request(Request::Tool(call))?).map_err(Problem::internal)
}

fn list(client: &Client) -> Result<Vec<ToolSpec>> {
    match request(client, ToolCall::Loaded {})? {
        ToolReply::Tools(tools) => Ok(tools),
        other => Err(Problem::internal(format!("the list of tools came as {other:?}"))),
    }
}

fn call(client: &Client, call: Value) -> Result<String> {
    let call: ToolCall = serde_json::from_value(call).map_err(|error| {
        Problem::invalid(format!("The call does not fit: {error}."), "See the tool's schema.")
    })?;
    let gate = match request(client, call)? {
        ToolReply::Text(text) => return Ok(text),
        ToolReply::Gate(gate) => gate,
        ToolReply::Tools(_) => {
            return Err(Problem::invalid("There is no such tool.", "See the list of tools."));
        }
    };
    let watch = client.watch();
    loop {
        let gate = client.ask(GetGate { gate: gate.clone() })?;
        if gate.state != GateState::Open {
            return Ok(drover_engine::approval_answer(&gate));
        }
        watch.next(POLL_INTERVAL);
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
        let client = self.client.clone();
        let specs = tokio::task::spawn_blocking(move || list(&client)).await;
        let specs = specs.unwrap_or_else(|panic| Err(Problem::internal(panic)));
        let specs = specs.map_err(|problem| ErrorData::internal_error(problem.to_string(), None))?;
        let name = |tool: Tool| if tool == Tool::AskUser { self.ask.as_str() } else { tool.code() };
        let tools = specs.into_iter().map(|spec| tools::translate(name(spec.tool), spec));
        Ok(ListToolsResult::with_all_items(tools.collect()))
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
