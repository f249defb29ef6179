//! Calls a tool of the MCP server that the session was opened with.

use std::{io, process::Stdio};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

use crate::{
    adapter::{action, rpc},
    json::Loose,
};

/// Whether the call succeeded, and what it said. Each call has a server process of its own.
pub async fn call(server: &Value, tool: &str, arguments: &Value) -> io::Result<(bool, String)> {
    let mut command = Command::new(server["command"].text());
    command.args(server["args"].list().iter().map(Loose::text));
    command.envs(server["env"].list().iter().map(|it| (it["name"].text(), it["value"].text())));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let mut lines = BufReader::new(output).lines();

    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": rpc::client_info()});
    let mut reply = Value::Null;
    for message in [
        rpc::request(1, "initialize", hello),
        rpc::notification("notifications/initialized", json!({})),
        rpc::request(2, "tools/call", json!({"name": tool, "arguments": arguments})),
    ] {
        input.write_all(format!("{message}\n").as_bytes()).await?;
        while !message["id"].is_null() && reply["id"] != message["id"] {
            reply = serde_json::from_str(&lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?)?;
        }
    }
    Ok(match reply["error"]["message"].filled() {
        Some(words) => (false, words.to_owned()),
        None => (reply["result"]["isError"] != true, action::content_text(&reply["result"]["content"])),
    })
}
