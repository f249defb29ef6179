//! What the fields of an ACP tool call say: its kind, its action and its result.

use std::path::PathBuf;

use drover_protocol::{Entry, ToolKind, session::Action};
use serde_json::Value;

use super::Profile;
use crate::{
    adapter::{action, launch_context::SERVER},
    json::Loose,
};

/// ACP has no field for a tool's server, so these are the ways in which agents name it.
pub fn is_ours(call: &Value) -> bool {
    let name = call["_meta"]["toolName"].filled().unwrap_or(call["title"].text());
    let in_name = name.strip_prefix("mcp__").and_then(|name| Some(name.rsplit_once("__")?.0));
    let server = call["_meta"]["gemini-cli"]["mcp"]["server_name"].filled().or(in_name);
    kind(call) == ToolKind::Other && server == Some(SERVER)
}

/// An update replaces the fields that it has, except that the input grows.
pub fn merge(fields: &mut Value, update: &Value) {
    for (name, value) in update.fields().filter(|(_, value)| !value.is_null()) {
        match (&mut fields[name], value) {
            (Value::Object(input), Value::Object(more)) if name == "rawInput" => input.extend(more.clone()),
            (field, _) => *field = value.clone(),
        }
    }
}

pub fn kind(call: &Value) -> ToolKind {
    match call["kind"].text() {
        "execute" => ToolKind::Command,
        "edit" | "delete" | "move" => ToolKind::Edit,
        "read" => ToolKind::Read,
        "search" => ToolKind::Search,
        "fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

/// The transcript's entry for the start of a call.
pub fn entry(fields: &Value, profile: &Profile) -> Entry {
    let (title, input) = (fields["title"].text(), action::pretty(&fields["rawInput"]));
    let (name, summary, fallback) = match action_of(fields, profile) {
        Action::Command { command, .. } => ("shell", command.clone(), command),
        Action::Edit { diff, .. } => (fields["kind"].text(), paths(fields).join(", "), diff),
        Action::Read { summary, .. } | Action::Fetch { url: summary } if kind(fields) != ToolKind::Other => {
            (fields["kind"].text(), summary, String::new())
        }
        _ => (title, String::new(), String::new()),
    };
    let input = if input.is_empty() { fallback } else { input };
    action::call(fields["toolCallId"].text(), kind(fields), name, &summary, input)
}

pub fn action_of(call: &Value, profile: &Profile) -> Action {
    let (title, input, paths) = (call["title"].text(), &call["rawInput"], paths(call));
    let command = input["command"].filled().or(call["title"].filled().filter(|_| profile.command_in_title));
    match (kind(call), command) {
        (ToolKind::Command, Some(command)) => {
            let cwd = input.first_of(&["workdir", "cwd", "directory"]).or_else(|| described_folder(call));
            Action::Command {
                command: (profile.original_command)(command).to_owned(),
                cwd: cwd.map(PathBuf::from),
            }
        }
        (ToolKind::Edit, _) if !paths.is_empty() => {
            let diff = input["diff"].filled().map_or_else(|| diffs(call), str::to_owned);
            Action::Edit { paths: paths.into_iter().map(PathBuf::from).collect(), diff }
        }
        (ToolKind::Fetch, _) if input["url"].is_string() => {
            Action::Fetch { url: input["url"].text().to_owned() }
        }
        (ToolKind::Read | ToolKind::Search | ToolKind::Fetch, _) => {
            let subject = input.first_of(&["pattern", "query", "filePath", "path"]);
            let named = input.first_of(&["filePath", "file_path", "path"]).filter(|_| paths.is_empty());
            let paths = paths.into_iter().chain(named).map(PathBuf::from).collect();
            Action::Read { summary: subject.unwrap_or(title).to_owned(), paths }
        }
        // Planning and keeping notes stay inside the session.
        _ if call["kind"] == "think" => Action::Read { summary: title.to_owned(), paths: Vec::new() },
        _ => Action::Tool { name: title.to_owned(), input: action::pretty(input) },
    }
}

/// Gemini CLI gives a command's folder only in its description: "[in src] (Runs the tests)".
fn described_folder(call: &Value) -> Option<&str> {
    let text = call["content"][0]["content"]["text"].text();
    let rest = text.strip_prefix("[in ").or(text.strip_prefix("[current working directory "))?;
    rest.split_once("] ").map(|(folder, _)| folder).or(rest.strip_suffix(']'))
}

fn paths(call: &Value) -> Vec<&str> {
    let places = call["locations"].list().iter().chain(call["content"].list());
    let mut paths: Vec<_> = places.filter_map(|place| place["path"].filled()).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn diffs(call: &Value) -> String {
    let diffs = call["content"].list().iter().filter(|part| part["type"] == "diff");
    diffs.map(|it| action::diff(it["path"].text(), it["oldText"].text(), it["newText"].text())).collect()
}

/// A command that exits with an error still counts as "completed".
pub fn result(call: &Value, profile: &Profile) -> Entry {
    let parts = call["content"].list().iter().filter(|part| part["type"] == "content");
    let texts: Vec<_> = parts.map(|part| action::content_text(&part["content"])).collect();
    let raw = &call["rawOutput"];
    let output = match texts.is_empty() {
        true => raw.first_of(&["output", "content", "message", "error"]).unwrap_or(raw.text()).to_owned(),
        false => texts.join("\n"),
    };
    let (output, says_failed) = match kind(call) {
        ToolKind::Command => (profile.command_result)(&output),
        _ => (output.as_str(), false),
    };
    // A command that was killed has null for its code.
    let codes = raw["contents"].list().iter().map(|it| it.get("exitCode"));
    let mut codes = codes.chain([raw["metadata"].get("exit")]).flatten();
    let is_error = call["status"] == "failed" || says_failed || codes.any(|code| *code != 0);
    Entry::ToolResult { id: call["toolCallId"].text().to_owned(), output: output.to_owned(), is_error }
}
