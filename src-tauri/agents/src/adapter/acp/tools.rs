//! An ACP agent's tool calls, whose fields arrive piecemeal, and its requests for permission.

use std::collections::HashMap;

use drover_protocol::{
    Entry,
    session::{Action, AgentEvent, Decision, PermissionRequest},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Profile, call,
    cli::{Cli, Question, Review},
    messages::Permission,
};
use crate::{
    adapter::{NO_OTHER_WAY, Output, background::Watch, rpc},
    json::Loose,
};

#[derive(Default)]
struct Call {
    fields: Value,
    first_title: String,
    announced: bool,
    asked: bool,
    judged: bool,
    /// The note that it was denied with.
    denial: Option<String>,
}

struct Request {
    id: Value,
    /// As it came, for what a CLI adds of its own.
    params: Value,
    permission: Permission,
    /// What the engine has yet to allow. It has been asked about the first. Empty until the request is reviewed.
    actions: Vec<Action>,
    ask_rule: Option<String>,
}

impl Request {
    fn call(&self) -> &str {
        self.permission.tool_call["toolCallId"].text()
    }
}

/// What the agent has yet to be told of a call that was denied.
struct Denial {
    call: String,
    text: String,
}

pub struct Tools {
    profile: &'static Profile,
    running: HashMap<String, Call>,
    open: HashMap<String, Request>,
    denials: Vec<Denial>,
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
        self.running.values().any(|call| call.denial.is_none())
    }

    pub fn update(&mut self, update: &Value, cli: &mut dyn Cli, watch: &mut Watch, out: &mut Output) {
        let id = update["toolCallId"].text();
        let call = self.running.entry(id.to_owned()).or_default();
        let before = call.fields["content"].clone();
        if call.first_title.is_empty() {
            call.first_title = update["title"].text().to_owned();
        }
        call::merge(&mut call.fields, update);
        let status = call.fields["status"].text().to_owned();
        // OpenCode names a call before the model has given its input.
        let lacks_input =
            call.fields["rawInput"].as_object().is_some_and(|input| input.keys().all(|key| key == "cwd"));
        if status != "pending" || !lacks_input {
            announce(call, self.profile, out);
        }
        if matches!(status.as_str(), "completed" | "failed") {
            return self.ended(id, watch, out);
        } else if call.fields["content"] != before {
            out.emit(AgentEvent::Progress);
        }
        let early = self.open.iter().find(|(_, request)| request.call() == id && request.actions.is_empty());
        if let Some(key) = early.map(|(key, _)| key.clone()) {
            self.review(&key, cli, out);
        }
    }

    fn ended(&mut self, id: &str, watch: &mut Watch, out: &mut Output) {
        let Some(call) = self.running.remove(id) else { return };
        let (action, result) =
            (call::action_of(&call.fields, self.profile), call::result(&call.fields, self.profile));
        let output = if let Entry::ToolResult { output, .. } = &result { output.as_str() } else { "" };
        let completed = call.fields["status"] == "completed";
        if completed && !call.asked && matches!(action, Action::Command { .. } | Action::Edit { .. }) {
            out.unasked(&action.summary());
        }
        if completed
            && let Some(marks) = self.profile.background
            && let Action::Command { command, .. } = action
        {
            match marks.iter().any(|mark| output.contains(mark)) {
                true => watch.add_unreported(&command),
                false => watch.saw_command(&command),
            }
        }
        // The model gets a failed call's output, so a note that shows there needs no prompt of its own.
        if call.denial.is_some_and(|note| !note.is_empty() && output.contains(&note)) {
            self.denials.retain(|denial| denial.call != id);
        }
        out.entry(result);
    }

    /// Records a request, and returns the key that it is known by.
    pub fn receive(&mut self, id: &Value, params: &Value) -> String {
        // One that cannot be read offers no answer, and so is cancelled.
        let permission = Permission::deserialize(params).unwrap_or_default();
        let request = Request {
            id: id.clone(),
            params: params.clone(),
            permission,
            actions: Vec::new(),
            ask_rule: None,
        };
        self.running.entry(request.call().to_owned()).or_default().asked = true;
        self.open.insert(id.to_string(), request);
        id.to_string()
    }

    /// Holds a request against the CLI's own rules, then passes it on to the engine.
    pub fn review(&mut self, key: &str, cli: &mut dyn Cli, out: &mut Output) {
        let Some(request) = self.open.get_mut(key) else { return };
        let call = self.running.entry(request.call().to_owned()).or_default();
        // A request may be about one side of a call, such as a path outside the folder.
        let mut asked = call.fields.clone();
        call::merge(&mut asked, &request.permission.tool_call);
        let action = call::action_of(&asked, self.profile);
        let review = match call::is_ours(&asked) {
            true => Review::Allow,
            false => cli.review(&Question {
                first_title: &call.first_title,
                call: &call.fields,
                request: &request.params,
                action: &action,
                judged: call.judged,
            }),
        };
        if !call.announced && matches!(review, Review::Judge { .. } | Review::Deny(_)) {
            call.fields = asked;
            announce(call, self.profile, out);
        }
        match review {
            Review::TooEarly => {}
            Review::Allow => self.decide(key, &Decision::Allow, out),
            Review::Deny(rule) => {
                out.notice(format!("Refused: {}\n{rule}", action.summary()));
                request.actions = vec![action];
                self.decide(key, &Decision::Deny { note: format!("{rule} {NO_OTHER_WAY}") }, out);
            }
            Review::Judge { actions, ask_rule } => {
                call.judged = true;
                (request.actions, request.ask_rule) = (actions, ask_rule);
                self.ask_engine(key, out);
            }
        }
    }

    fn ask_engine(&self, key: &str, out: &mut Output) {
        if let Some(request) = self.open.get(key)
            && let Some(action) = request.actions.first()
        {
            out.emit(AgentEvent::Permission(PermissionRequest {
                id: key.to_owned(),
                call: request.call().to_owned(),
                action: action.clone(),
                ask_rule: request.ask_rule.clone(),
            }));
        }
    }

    /// Says whether one of the CLI's own settings wants a person to decide about this request.
    pub fn is_asked_by_rule(&self, key: &str) -> bool {
        self.open.get(key).is_some_and(|request| request.ask_rule.is_some())
    }

    /// Answers a permission request. It never picks an option that lasts, as the agent would stop asking, and might
    /// save it in its settings.
    pub fn decide(&mut self, key: &str, decision: &Decision, out: &mut Output) {
        let Some(mut request) = self.open.remove(key) else { return };
        let kind = match decision {
            Decision::Allow if request.actions.len() > 1 => {
                request.actions.remove(0);
                let next = format!("{key}+");
                self.open.insert(next.clone(), request);
                return self.ask_engine(&next, out);
            }
            Decision::Allow => "allow_once",
            Decision::Deny { note } => {
                let call = request.call().to_owned();
                self.running.entry(call.clone()).and_modify(|call| call.denial = Some(note.clone()));
                let summary = request.actions.first().map(Action::summary).unwrap_or_default();
                let text = format!("This was denied: {summary}\n{note}").trim_end().to_owned();
                self.denials.push(Denial { call, text });
                if self.profile.denies_by_error && !note.is_empty() {
                    return out.send(json!({"jsonrpc": "2.0", "id": request.id, "error": note}));
                }
                "reject_once"
            }
        };
        let outcome =
            match request.permission.options.iter().find(|option| option.kind.as_deref() == Some(kind)) {
                Some(option) => json!({"outcome": "selected", "optionId": option.option_id}),
                None => {
                    out.notice(format!(
                        "The agent offered no \"{kind}\" answer, so its request was cancelled."
                    ));
                    json!({"outcome": "cancelled"})
                }
            };
        out.send(rpc::reply(&request.id, json!({"outcome": outcome})));
    }

    pub fn cancel_requests(&mut self, out: &mut Output) {
        for (_, request) in self.open.drain() {
            out.send(rpc::reply(&request.id, json!({"outcome": {"outcome": "cancelled"}})));
        }
    }

    /// A prompt that tells the agent what was denied in the last turn, and why.
    pub fn take_denials(&mut self) -> Option<String> {
        let texts: Vec<_> = self.denials.drain(..).map(|denial| denial.text).collect();
        (!texts.is_empty()).then(|| format!("{}\n\nCarry on without it.", texts.join("\n\n")))
    }
}

fn announce(call: &mut Call, profile: &Profile, out: &mut Output) {
    if !std::mem::replace(&mut call.announced, true) {
        out.entry(call::entry(&call.fields, profile));
    }
}
