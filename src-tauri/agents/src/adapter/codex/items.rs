//! The items of a Codex turn, and its requests for approval of them.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use drover_protocol::{
    Entry, ToolKind,
    session::{Action, AgentEvent, Decision, PermissionRequest},
    tool::QUESTION_TAKEN,
};
use serde_json::{Value, json};

use crate::{
    adapter::{Output, action, hook, question, rpc},
    json::Loose,
};

#[derive(Default)]
pub struct Items {
    /// Tool calls under way. A request to approve an edit names only the item.
    running: HashMap<String, Value>,
    /// The id of each open request, and the field that its answer goes in.
    open: HashMap<String, (Value, &'static str)>,
    /// The running calls that the engine has been asked about.
    asked: HashSet<String>,
}

impl Items {
    pub fn started(&mut self, item: &Value, out: &mut Output) {
        if let Some(call) = call(item) {
            self.running.insert(item["id"].text().to_owned(), item.clone());
            out.entry(call);
        }
    }

    pub fn completed(&mut self, item: &Value, out: &mut Output) {
        let id = item["id"].text().to_owned();
        let announced = self.running.remove(&id).is_some();
        match item["type"].text() {
            "agentMessage" | "plan" => {
                out.entry(Entry::Text { text: item["text"].text().to_owned(), continues: false });
                // The model has been told that the question was sent, and goes on.
                out.events.extend(question::event(&item["questions"], false));
            }
            "reasoning" => match action::content_text(&item["summary"]) {
                text if text.is_empty() => out.emit(AgentEvent::Progress),
                text => out.entry(Entry::Thinking { text, continues: false }),
            },
            "contextCompaction" => out.notice("The conversation was summarised to fit the context window."),
            _ => {
                let Some(call) = call(item) else { return out.unknown(item) };
                let unasked = !self.asked.remove(&id) && item["status"] != "declined";
                if let Entry::ToolCall { tool: ToolKind::Command, summary, .. } = &call
                    && unasked
                {
                    out.unasked(summary);
                }
                if !announced {
                    out.entry(call);
                }
                let output = item["aggregatedOutput"].filled().or(item["error"]["message"].filled());
                let output =
                    output.map_or_else(|| action::content_text(&item["result"]["content"]), str::to_owned);
                let is_error = matches!(item["status"].text(), "failed" | "declined")
                    || item["exitCode"].as_i64().is_some_and(|code| code != 0);
                out.entry(Entry::ToolResult { id, output, is_error });
            }
        }
    }

    /// Returns false for a method that it does not know. Every request gets an answer.
    pub fn request(&mut self, id: &Value, method: &str, params: &Value, out: &mut Output) -> bool {
        let mut call = params["itemId"].text();
        let (action, field) = match method {
            "item/commandExecution/requestApproval" => (command(params), "decision"),
            "item/fileChange/requestApproval" => (self.running.get(call).and_then(edit), "decision"),
            "mcpServer/elicitation/request" if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                let (server, tool) = (&params["serverName"], &params["_meta"]["tool_name"]);
                let item =
                    self.running.iter().find(|(_, item)| item["server"] == *server && item["tool"] == *tool);
                call = item.map_or("", |(id, _)| id);
                let name = format!("{}.{}", server.text(), tool.text());
                (
                    Some(Action::Tool { name, input: action::pretty(&params["_meta"]["tool_params"]) }),
                    "action",
                )
            }
            "item/tool/requestUserInput" => {
                let answer = |question: &Value| {
                    (question["id"].text().to_owned(), json!({"answers": [QUESTION_TAKEN]}))
                };
                let answers: Value = params["questions"].list().iter().map(answer).collect();
                out.events.extend(question::event(&params["questions"], true));
                out.send(rpc::reply(id, json!({"answers": answers})));
                return true;
            }
            _ => {
                let refusal = refusal(method);
                let known = refusal.is_some();
                out.send(refusal.map_or_else(|| rpc::no_such_method(id), |result| rpc::reply(id, result)));
                if known {
                    out.notice(format!("Codex asked for something that only a person can give: {params}"));
                }
                return known;
            }
        };
        let action =
            action.unwrap_or_else(|| Action::Tool { name: method.to_owned(), input: action::pretty(params) });
        out.emit(AgentEvent::Permission(PermissionRequest {
            id: id.to_string(),
            call: call.to_owned(),
            action,
            ask_rule: None,
        }));
        self.asked.insert(call.to_owned());
        self.open.insert(id.to_string(), (id.clone(), field));
        true
    }

    /// Codex says this of every request, also of those that were answered.
    pub fn resolved(&mut self, id: &Value, out: &mut Output) {
        if let Some((id, _)) = self.open.remove_entry(&id.to_string()) {
            out.emit(AgentEvent::PermissionWithdrawn { id });
        }
    }

    pub fn answer(&mut self, request: &str, decision: &Decision) -> Option<Value> {
        let (id, field) = self.open.remove(request)?;
        let mut result = json!({field: if *decision == Decision::Allow { "accept" } else { "decline" }});
        if field == "action" {
            result["content"] = json!({});
        }
        Some(rpc::reply(&id, result))
    }
}

fn refusal(method: &str) -> Option<Value> {
    match method {
        "item/permissions/requestApproval" => Some(json!({"permissions": {}})),
        "mcpServer/elicitation/request" => Some(json!({"action": "decline"})),
        _ => None,
    }
}

fn call(item: &Value) -> Option<Entry> {
    let entry = |kind, name: &str, summary: &str, input| {
        Some(action::call(item["id"].text(), kind, name, summary, input))
    };
    match item["type"].text() {
        "commandExecution" => {
            let command = script(item["command"].text());
            entry(ToolKind::Command, "shell", &command, command.clone())
        }
        "fileChange" => {
            let (paths, diff) = changes(item);
            entry(ToolKind::Edit, "apply_patch", &paths.join(", "), diff)
        }
        "mcpToolCall" => {
            let name = format!("{}.{}", item["server"].text(), item["tool"].text());
            entry(ToolKind::Other, &name, "", action::pretty(&item["arguments"]))
        }
        "webSearch" => {
            entry(ToolKind::Search, "web_search", item["query"].text(), action::pretty(&item["action"]))
        }
        "imageView" => entry(ToolKind::Read, "view_image", item["path"].text(), String::new()),
        "collabAgentToolCall" | "dynamicToolCall" => {
            entry(ToolKind::Other, item["tool"].text(), item["prompt"].text(), action::pretty(item))
        }
        _ => None,
    }
}

fn script(command: &str) -> String {
    hook::original(&action::unwrap_shell(command)).to_owned()
}

fn command(params: &Value) -> Option<Action> {
    let command = script(params["command"].filled()?);
    Some(Action::Command { command, cwd: params["cwd"].filled().map(PathBuf::from) })
}

fn edit(item: &Value) -> Option<Action> {
    let (paths, diff) = changes(item);
    (!paths.is_empty()).then(|| Action::Edit { paths: paths.into_iter().map(PathBuf::from).collect(), diff })
}

/// For a file that is added or deleted, `diff` holds its bare content.
fn changes(item: &Value) -> (Vec<&str>, String) {
    let (mut paths, mut diff) = (Vec::new(), String::new());
    for change in item["changes"].list() {
        let (path, body) = (change["path"].text(), change["diff"].text());
        let moved_to = change["kind"].first_of(&["move_path", "movePath"]);
        paths.extend([path].into_iter().chain(moved_to));
        diff += &match change["kind"]["type"].text() {
            "add" => action::diff(path, "", body),
            "delete" => action::diff(path, body, ""),
            _ => format!("--- {path}\n+++ {}\n{}\n", moved_to.unwrap_or(path), body.trim_end_matches('\n')),
        };
    }
    (paths, diff)
}
