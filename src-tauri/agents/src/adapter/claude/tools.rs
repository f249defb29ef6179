//! What Claude Code's tools do.

use std::path::{Path, PathBuf};

use drover_protocol::{Entry, ToolKind, session::Action};
use serde_json::Value;

use super::extensions::PLUGIN;
use crate::{adapter::action, json::Loose};

/// Tools that are not offered. A schedule would end with the process or outlive the task, a worktree would
/// take the work out of the task's folder, and a plan waits for a person.
pub const OFF: &[&str] = &[
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "ExitWorktree",
    "RemoteTrigger",
    "ScheduleWakeup",
];

/// Tools that act only on the agent's own session. What a skill or a sub-agent goes on to do is judged call by
/// call.
const HOUSEKEEPING: &[&str] = &[
    "Agent",
    "ListAgents",
    "ListMcpResourcesTool",
    "PushNotification",
    "ReadNotifications",
    "RefreshMcpTools",
    "ReportFindings",
    "SendMessage",
    "SendUserMessage",
    "Skill",
    "StructuredOutput",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WaitForMcpServers",
    "Workflow",
];

/// The name under which the sandbox asks whether a command may reach a host.
pub const SANDBOX_NETWORK: &str = "SandboxNetworkAccess";

/// The tool whose rules also cover this one.
pub fn family(name: &str) -> &str {
    match name {
        "Monitor" => "Bash",
        "Write" | "NotebookEdit" => "Edit",
        "Glob" | "Grep" | "LSP" => "Read",
        _ => name,
    }
}

/// The file or folder that a tool reads or edits.
pub fn path(input: &Value) -> Option<&str> {
    input.first_of(&["file_path", "notebook_path", "filePath", "path"])
}

/// The name of the skill that `Skill` loads, as the project has it.
pub fn skill(input: &Value) -> &str {
    let name = input["skill"].text().trim_start_matches('/');
    name.strip_prefix(PLUGIN).and_then(|rest| rest.strip_prefix(':')).unwrap_or(name)
}

fn kind(name: &str) -> ToolKind {
    match name {
        "Bash" | "PowerShell" | "Monitor" => ToolKind::Command,
        "Write" | "Edit" | "NotebookEdit" => ToolKind::Edit,
        "Read" | "LSP" => ToolKind::Read,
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
    let read =
        |paths| Action::Read { summary: format!("{name} {}", subject(input)).trim_end().to_owned(), paths };
    let other = |name: &str| Action::Tool { name: name.to_owned(), input: action::pretty(input) };
    match (kind(name), input["command"].filled(), path(input)) {
        // The policy reads a command as Bash, except on Windows, where it asks about every one.
        (ToolKind::Command, Some(script), _) if name == "PowerShell" && !cfg!(windows) => {
            let command = format!("pwsh -Command '{}'", script.replace('\'', r"'\''"));
            Action::Command { command, cwd: cwd.map(PathBuf::from) }
        }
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
        (ToolKind::Fetch, ..) => Action::Fetch { url: input["url"].text().to_owned() },
        _ if name == SANDBOX_NETWORK => Action::Fetch { url: format!("https://{}", input["host"].text()) },
        _ if name == "WebSearch" => read(Vec::new()),
        (ToolKind::Read | ToolKind::Search, _, path) => {
            // A search with no path is of the current folder.
            read(path.or(cwd).map(|path| Path::new(cwd.unwrap_or_default()).join(path)).into_iter().collect())
        }
        _ if !HOUSEKEEPING.contains(&name) => other(name),
        // Drover cannot judge what a sub-agent does on another machine.
        _ if input["isolation"] == "remote" => other("RemoteAgent"),
        // A sub-agent's worktree changes the repository, and an address like `uds:…` is another session's.
        _ if input["isolation"] == "worktree" || input["to"].text().contains(':') => other(name),
        _ => read(Vec::new()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_powershell_script_is_never_read_as_bash() {
        let script = "Remove-Item 'my data'; ls";
        let action = super::action("PowerShell", &serde_json::json!({"command": script}), None);
        assert_eq!(shlex::split(&action.summary()).unwrap(), ["pwsh", "-Command", script]);
    }
}
