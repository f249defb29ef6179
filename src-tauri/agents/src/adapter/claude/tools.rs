//! What Claude Code's tools do.

use std::path::PathBuf;

use drover_protocol::{Entry, ToolKind, session::Action};
use serde_json::Value;

use crate::{adapter::action, json::Loose};

/// Tools that only keep the agent's own notes, or look at its own state.
const BOOKKEEPING: &[&str] = &[
    "CronList",
    "ListAgents",
    "ListMcpResourcesTool",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
];

fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" | "PowerShell" | "Monitor" => ToolKind::Command,
        "Write" | "Edit" | "NotebookEdit" => ToolKind::Edit,
        "Read" => ToolKind::Read,
        "Glob" | "Grep" | "WebSearch" => ToolKind::Search,
        "WebFetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

fn subject(input: &Value) -> &str {
    let fields = ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"];
    input.first_of(&fields).unwrap_or_default()
}

pub fn call(block: &Value) -> Entry {
    let (name, input) = (block["name"].text(), &block["input"]);
    action::call(block["id"].text(), kind(name), name, subject(input), action::pretty(input))
}

pub fn action(name: &str, input: &Value, cwd: Option<&str>) -> Action {
    let read = || Action::Read {
        summary: format!("{name} {}", subject(input)).trim_end().to_owned(),
        paths: Vec::new(),
    };
    match (kind(name), input["command"].filled(), input.first_of(&["file_path", "notebook_path"])) {
        (ToolKind::Command, Some(command), _) => {
            Action::Command { command: command.to_owned(), cwd: cwd.map(PathBuf::from) }
        }
        (ToolKind::Edit, _, Some(path)) => {
            let new = input.first_of(&["content", "new_string", "new_source"]).unwrap_or_default();
            Action::Edit {
                paths: vec![path.into()],
                diff: action::diff(path, input["old_string"].text(), new),
            }
        }
        (ToolKind::Read | ToolKind::Search | ToolKind::Fetch, ..) => read(),
        _ if BOOKKEEPING.contains(&name) => read(),
        _ => Action::Tool { name: name.to_owned(), input: action::pretty(input) },
    }
}
