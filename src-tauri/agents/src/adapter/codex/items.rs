//! The items of a Codex turn: messages and tool calls.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
};

use drover_protocol::{
    Entry, ToolKind,
    session::{Action, AgentEvent},
};
use serde_json::Value;

use super::hooks::fence;
use crate::{
    adapter::{Output, action, question},
    json::Loose,
};

#[derive(Default)]
pub struct Items {
    /// The run's own folder, which is named in what Drover's hook puts in front of a command.
    private: PathBuf,
    /// Tool calls under way, each with its thread. A request to approve an edit names only the item.
    running: HashMap<String, (String, Value)>,
}

impl Items {
    pub fn new(private: PathBuf) -> Self {
        Self { private, running: HashMap::new() }
    }

    pub fn started(&mut self, thread: &str, item: &Value, out: &mut Output) {
        if let Some(call) = self.call(item) {
            self.running.insert(item["id"].text().to_owned(), (thread.to_owned(), item.clone()));
            out.entry(call);
        }
    }

    pub fn completed(&mut self, item: &Value, was_asked: bool, out: &mut Output) {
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
            "subAgentActivity" => {
                out.notice(format!("Sub-agent {}: {}.", item["agentPath"].text(), item["kind"].text()));
            }
            _ => {
                let Some(call) = self.call(item) else { return out.unknown(item) };
                let unasked = !was_asked && item["status"] != "declined";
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

    /// The script as the agent wrote it.
    pub fn script(&self, command: &str) -> String {
        fence::original(&action::unwrap_shell(command), &self.private).to_owned()
    }

    pub fn edit(&self, call: &str) -> Option<Action> {
        let (paths, diff) = changes(&self.running.get(call)?.1);
        (!paths.is_empty())
            .then(|| Action::Edit { paths: paths.into_iter().map(PathBuf::from).collect(), diff })
    }

    /// The id of the running call of this tool.
    pub fn mcp_call(&self, server: &str, tool: &str) -> &str {
        let found =
            self.running.iter().find(|(_, (_, item))| item["server"] == server && item["tool"] == tool);
        found.map_or("", |(id, _)| id)
    }

    /// The threads with a command whose end Codex has not reported.
    pub fn threads_with_commands(&self) -> BTreeSet<&str> {
        let commands = self.running.values().filter(|(_, item)| item["type"] == "commandExecution");
        commands.map(|(thread, _)| thread.as_str()).collect()
    }

    fn call(&self, item: &Value) -> Option<Entry> {
        let entry = |kind, name: &str, summary: &str, input| {
            Some(action::call(item["id"].text(), kind, name, summary, input))
        };
        match item["type"].text() {
            "commandExecution" => {
                let command = self.script(item["command"].text());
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
            "sleep" => entry(ToolKind::Other, "sleep", "", String::new()),
            "imageView" => entry(ToolKind::Read, "view_image", item["path"].text(), String::new()),
            "collabAgentToolCall" | "dynamicToolCall" => {
                entry(ToolKind::Other, item["tool"].text(), item["prompt"].text(), action::pretty(item))
            }
            _ => None,
        }
    }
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
