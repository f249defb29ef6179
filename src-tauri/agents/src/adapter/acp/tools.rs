//! An ACP agent's tool calls, whose fields arrive piecemeal, and its requests for permission.

use std::{collections::HashMap, path::PathBuf};

use drover_protocol::{
    Entry, ToolKind,
    session::{Action, AgentEvent, Decision, PermissionRequest},
};
use serde_json::{Value, json};

use super::Profile;
use crate::{
    adapter::{Output, action, rpc, site::SERVER},
    json::Loose,
};

#[derive(Default)]
struct Call {
    fields: Value,
    announced: bool,
    asked: bool,
    denied: bool,
}

struct Request {
    id: Value,
    call: String,
    options: Value,
    summary: String,
}

pub struct Tools {
    profile: &'static Profile,
    running: HashMap<String, Call>,
    open: HashMap<String, Request>,
    denials: Vec<String>,
}

impl Tools {
    pub fn new(profile: &'static Profile) -> Self {
        Self { profile, running: HashMap::new(), open: HashMap::new(), denials: Vec::new() }
    }

    pub fn is_new(&self, update: &Value) -> bool {
        !self.running.contains_key(update["toolCallId"].text())
    }

    /// Whether the agent is waiting for a tool, and not for the model.
    pub fn is_busy(&self) -> bool {
        self.running.values().any(|call| !call.denied)
    }

    pub fn update(&mut self, update: &Value, out: &mut Output) {
        let id = update["toolCallId"].text();
        let call = self.running.entry(id.to_owned()).or_default();
        let before = call.fields["content"].clone();
        merge(&mut call.fields, update);
        let status = call.fields["status"].text().to_owned();
        // OpenCode names a call before the model has given its input.
        let lacks_input =
            call.fields["rawInput"].as_object().is_some_and(|input| input.keys().all(|key| key == "cwd"));
        if status != "pending" || !lacks_input {
            announce(call, self.profile, out);
        }
        if matches!(status.as_str(), "completed" | "failed") {
            if !call.asked
                && status == "completed"
                && let action @ (Action::Command { .. } | Action::Edit { .. }) =
                    action_of(&call.fields, self.profile)
            {
                out.unasked(&action.summary());
            }
            out.entry(result(&call.fields, self.profile));
            self.running.remove(id);
        } else if call.fields["content"] != before {
            out.emit(AgentEvent::Progress);
        }
    }

    pub fn request(&mut self, id: &Value, params: &Value, out: &mut Output) {
        let call_id = params["toolCall"]["toolCallId"].text();
        let call = self.running.entry(call_id.to_owned()).or_default();
        call.asked = true;
        // A request may be about one side of a call, such as a path outside the folder.
        let mut asked = call.fields.clone();
        merge(&mut asked, &params["toolCall"]);
        if !call.announced {
            call.fields = asked.clone();
            announce(call, self.profile, out);
        }
        let action = action_of(&asked, self.profile);
        let request = Request {
            id: id.clone(),
            call: call_id.to_owned(),
            options: params["options"].clone(),
            summary: action.summary(),
        };
        self.open.insert(id.to_string(), request);
        if is_ours(&asked) {
            return self.decide(&id.to_string(), &Decision::Allow, out);
        }
        out.emit(AgentEvent::Permission(PermissionRequest {
            id: id.to_string(),
            call: call_id.to_owned(),
            action,
            ask_rule: None,
        }));
    }

    /// Never picks an option that lasts: the agent would stop asking, and might save it in its settings.
    pub fn decide(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        let Some(Request { id, call, options, summary }) = self.open.remove(request) else { return };
        let kind = match decision {
            Decision::Allow => "allow_once",
            Decision::Deny { note } => {
                self.running.entry(call).and_modify(|call| call.denied = true);
                self.denials.push(format!("This was denied: {summary}\n{note}").trim_end().to_owned());
                "reject_once"
            }
        };
        let outcome = match options.list().iter().find(|option| option["kind"] == kind) {
            Some(option) => json!({"outcome": "selected", "optionId": option["optionId"]}),
            None => {
                out.notice(format!("The agent offered no \"{kind}\" answer, so its request was cancelled."));
                json!({"outcome": "cancelled"})
            }
        };
        out.send(rpc::reply(&id, json!({"outcome": outcome})));
    }

    pub fn cancel_requests(&mut self, out: &mut Output) {
        for (_, request) in self.open.drain() {
            out.send(rpc::reply(&request.id, json!({"outcome": {"outcome": "cancelled"}})));
        }
    }

    /// A prompt that tells the agent what was denied in the last turn, and why.
    pub fn take_denials(&mut self) -> Option<String> {
        let denials = std::mem::take(&mut self.denials);
        (!denials.is_empty()).then(|| format!("{}\n\nCarry on without it.", denials.join("\n\n")))
    }
}

/// ACP has no field for a tool's server, so these are the two ways in which agents name it.
fn is_ours(call: &Value) -> bool {
    let in_title =
        call["title"].text().strip_prefix("mcp__").and_then(|name| Some(name.rsplit_once("__")?.0));
    let server = call["_meta"]["gemini-cli"]["mcp"]["server_name"].filled().or(in_title);
    kind(call) == ToolKind::Other && server == Some(SERVER)
}

/// An update replaces the fields that it has, except that the input grows.
fn merge(fields: &mut Value, update: &Value) {
    for (name, value) in update.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match (&mut fields[name], value) {
            (Value::Object(input), Value::Object(more)) if name == "rawInput" => input.extend(more.clone()),
            (field, _) => *field = value.clone(),
        }
    }
}

fn kind(call: &Value) -> ToolKind {
    match call["kind"].text() {
        "execute" => ToolKind::Command,
        "edit" | "delete" | "move" => ToolKind::Edit,
        "read" => ToolKind::Read,
        "search" => ToolKind::Search,
        "fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

fn announce(call: &mut Call, profile: &Profile, out: &mut Output) {
    if std::mem::replace(&mut call.announced, true) {
        return;
    }
    let fields = &call.fields;
    let (title, input) = (fields["title"].text(), action::pretty(&fields["rawInput"]));
    let (name, summary, fallback) = match action_of(fields, profile) {
        Action::Command { command, .. } => ("shell", command.clone(), command),
        Action::Edit { diff, .. } => (fields["kind"].text(), paths(fields).join(", "), diff),
        Action::Read { summary, .. } | Action::Fetch { url: summary } => {
            (fields["kind"].text(), summary, String::new())
        }
        Action::Tool { .. } => (title, String::new(), String::new()),
    };
    let input = if input.is_empty() { fallback } else { input };
    out.entry(action::call(fields["toolCallId"].text(), kind(fields), name, &summary, input));
}

fn action_of(call: &Value, profile: &Profile) -> Action {
    let (title, input, paths) = (call["title"].text(), &call["rawInput"], paths(call));
    let command = input["command"].filled().or(call["title"].filled().filter(|_| profile.command_in_title));
    match (kind(call), command) {
        (ToolKind::Command, Some(command)) => {
            let cwd = input.first_of(&["workdir", "cwd"]).or_else(|| described_folder(call));
            Action::Command {
                command: (profile.original_command)(command).to_owned(),
                cwd: cwd.map(PathBuf::from),
            }
        }
        (ToolKind::Edit, _) if !paths.is_empty() => {
            let diff = input["diff"].filled().map_or_else(|| diffs(call), str::to_owned);
            Action::Edit { paths: paths.into_iter().map(PathBuf::from).collect(), diff }
        }
        (ToolKind::Read | ToolKind::Search | ToolKind::Fetch, _) => {
            let subject = input.first_of(&["pattern", "url", "query", "filePath", "path"]);
            Action::Read { summary: subject.unwrap_or(title).to_owned(), paths: Vec::new() }
        }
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
fn result(call: &Value, profile: &Profile) -> Entry {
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
