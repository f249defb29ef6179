//! Brings every tool call to the engine.
//!
//! The gate is a `PreToolUse` callback, which no allow rule or permission mode gets past and which fails
//! closed. Claude Code follows it with a permission prompt for the same call only if something wants a person
//! to decide: an ask rule, the user's own hook, the sandbox or a protected file.

use std::{collections::HashMap, sync::Arc};

use drover_protocol::{
    session::{AgentEvent, Decision, Launch, PermissionRequest},
    tool::QUESTION_TAKEN,
};
use drover_sandbox::{Sandbox, gateway};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    messages::{ControlRequest, ToolUse},
    settings::{self, Settings},
    tools, wire,
};
use crate::{
    adapter::{
        NO_OTHER_WAY, Output, action,
        launch_context::{PATIENCE, SERVER},
        question,
    },
    json::Loose,
};

const ASK: &str = "AskUserQuestion";
const NOBODY_THERE: &str = "This needs a person, and the user is away. Go on with your best judgement, or call \
                            `ask_user` if only they can decide.";

/// The callback between a turn's tool calls and its next model request.
const BEFORE_REQUEST: &str = "before_request";
const BEFORE_REQUEST_TIMEOUT_S: u64 = 10;

pub fn hooks(launch: &Launch) -> Value {
    let mut hooks = json!({"PreToolUse": [{"hookCallbackIds": ["gate"], "timeout": PATIENCE.as_secs()}]});
    // Claude Code says that it is paying only after a response. This callback holds its next request, so that
    // Drover's stop arrives first. It is also where the agent is told that it has met the sandbox's wall.
    if !launch.paid_overage || launch.sandbox.is_some() {
        hooks["PostToolBatch"] =
            json!([{"hookCallbackIds": [BEFORE_REQUEST], "timeout": BEFORE_REQUEST_TIMEOUT_S}]);
    }
    hooks
}

fn is_ours(tool: &str) -> bool {
    tool.rsplit_once("__").is_some_and(|(server, _)| server.strip_prefix("mcp__") == Some(SERVER))
}

/// Takes from a call's input what Drover has put in front of its command.
fn as_the_agent_wrote_it(input: &Value) -> Value {
    let mut original = input.clone();
    if let Some(command) = input["command"].as_str() {
        original["command"] = json!(gateway::without_way_out(command));
    }
    original
}

fn hook_answer(verdict: &str, note: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": note,
    }})
}

struct Request {
    from_hook: bool,
    call: String,
    input: Value,
    cwd: Option<String>,
    /// Only a person can allow it.
    has_ask_rule: bool,
    /// Its command has a pass out of the sandbox.
    leaves: bool,
}

#[derive(Default)]
pub struct Gate {
    open: HashMap<String, Request>,
    /// The request that was allowed, for each call that has no result yet.
    allowed: HashMap<String, Request>,
    /// The deny rule for each call that has one, until the call has been refused with its name.
    denials: HashMap<String, String>,
    pub sandbox: Option<Arc<Sandbox>>,
    /// The last note about the sandbox, which is not repeated.
    last_note: Option<String>,
}

impl Gate {
    /// The model has made a call. Claude Code refuses some before any hook, and does not say by which rule.
    pub fn called(&mut self, block: &Value, settings: &Settings) {
        if let Some(denial) = settings.denial(block["name"].text(), &block["input"]) {
            self.denials.insert(block["id"].text().to_owned(), denial);
        }
    }

    pub fn request(&mut self, message: &Value, settings: &Settings, out: &mut Output) {
        let id = message["request_id"].text();
        let (tool_use, prompt) = match ControlRequest::deserialize(&message["request"]) {
            Ok(ControlRequest::HookCallback { callback_id, input }) if callback_id == BEFORE_REQUEST => {
                return out.send(wire::answer(id, self.before_request(&input)));
            }
            Ok(ControlRequest::HookCallback { input, .. }) => match ToolUse::deserialize(input) {
                Ok(tool_use) => (tool_use, None),
                Err(error) => {
                    out.send(wire::answer(
                        id,
                        hook_answer("deny", &format!("Drover cannot read this call: {error}.")),
                    ));
                    return out.unknown(message);
                }
            },
            Ok(ControlRequest::CanUseTool(prompt)) => (prompt.call.clone(), Some(prompt)),
            Err(_) => {
                let response = json!({"subtype": "error", "request_id": id, "error": "Not supported"});
                out.send(json!({"type": "control_response", "response": response}));
                return out.unknown(message);
            }
        };
        let from_hook = prompt.is_none();
        let input = &as_the_agent_wrote_it(&tool_use.tool_input);
        let (tool, call) = (tool_use.tool_name.as_str(), tool_use.tool_use_id.as_str());
        let earlier = self.allowed.get(call).filter(|_| !from_hook);
        // A prompt does not name the folder, and the engine must see that it is about the same action.
        let cwd = tool_use.cwd.clone().filter(|cwd| !cwd.is_empty()).or_else(|| earlier?.cwd.clone());
        let ask_rule =
            settings.ask_rule(tool, input).or_else(|| settings::reason_for_prompt(prompt.as_ref()?));
        let is_settled = earlier
            .is_some_and(|earlier| earlier.input == *input && (earlier.has_ask_rule || ask_rule.is_none()));
        let action = tools::action(tool, input, cwd.as_deref());
        let has_ask_rule = ask_rule.is_some();
        let leaves = earlier.is_some_and(|earlier| earlier.leaves && earlier.input == *input);
        self.open.insert(
            id.to_owned(),
            Request { from_hook, call: call.to_owned(), input: input.clone(), cwd, has_ask_rule, leaves },
        );
        if let Some(question) = question::event(&input["questions"], true).filter(|_| tool == ASK) {
            out.emit(question);
            self.decide(id, &Decision::Deny { note: QUESTION_TAKEN.to_owned() }, out);
        } else if tool == ASK || prompt.is_some_and(|prompt| prompt.requires_user_interaction == Some(true)) {
            self.decide(id, &Decision::Deny { note: NOBODY_THERE.to_owned() }, out);
        } else if let Some(denial) = settings.denial(tool, input) {
            self.denials.remove(call);
            self.decide(id, &Decision::Deny { note: format!("{denial} {NO_OTHER_WAY}") }, out);
        } else if is_ours(tool) || is_settled {
            self.decide(id, &Decision::Allow, out);
        } else {
            let request = PermissionRequest { id: id.to_owned(), call: call.to_owned(), action, ask_rule };
            out.emit(AgentEvent::Permission(request));
        }
    }

    /// Answers the callback that follows a turn's tool calls, with a note if one of them has met the sandbox's wall.
    fn before_request(&mut self, input: &Value) -> Value {
        let mut printed = String::new();
        for call in
            input["tool_calls"].list().iter().filter(|call| tools::family(call["tool_name"].text()) == "Bash")
        {
            let response = &call["tool_response"];
            printed += &[
                action::content_text(response).as_str(),
                response["stdout"].text(),
                response["stderr"].text(),
                "",
            ]
            .join("\n");
        }
        let note = self.sandbox.as_ref().and_then(|sandbox| sandbox.note(&printed));
        if note.is_none() || note == self.last_note {
            return json!({});
        }
        self.last_note = note;
        json!({"hookSpecificOutput": {"hookEventName": "PostToolBatch", "additionalContext": self.last_note}})
    }

    pub fn command_leaves(&mut self, id: &str, may_leave: bool, settings: &Settings) -> bool {
        let Some(request) = self.open.get_mut(id) else { return false };
        request.leaves |= if settings.is_sandboxed {
            request.input["dangerouslyDisableSandbox"] == true
        } else {
            may_leave
        };
        request.leaves
    }

    pub fn decide(&mut self, id: &str, decision: &Decision, out: &mut Output) {
        let Some(request) = self.open.remove(id) else { return };
        let (verdict, note) = match decision {
            Decision::Allow => ("allow", "Allowed by Drover."),
            Decision::Deny { note } if note.is_empty() => ("deny", "The user denied this."),
            Decision::Deny { note } => ("deny", note.as_str()),
        };
        let mut input = request.input.clone();
        if request.leaves {
            let command = request.input["command"].text();
            let way_out =
                self.sandbox.as_ref().map_or_else(|| gateway::way_out(command), |it| it.way_out(command));
            input["command"] = json!(way_out + command);
        }
        let mut answer = match (request.from_hook, decision) {
            (true, _) => hook_answer(verdict, note),
            (false, Decision::Allow) => json!({"behavior": verdict, "updatedInput": input}),
            (false, Decision::Deny { .. }) => json!({"behavior": verdict, "message": note}),
        };
        if request.from_hook && request.leaves {
            answer["hookSpecificOutput"]["updatedInput"] = input;
        }
        out.send(wire::answer(id, answer));
        if *decision == Decision::Allow {
            self.allowed.insert(request.call.clone(), request);
        }
    }

    pub fn withdraw(&mut self, id: &str, out: &mut Output) {
        if self.open.remove(id).is_some() {
            out.emit(AgentEvent::PermissionWithdrawn { id: id.to_owned() });
        }
    }

    /// The call has its result.
    pub fn ended(&mut self, call: &str, is_error: bool, out: &mut Output) {
        self.allowed.remove(call);
        if let Some(denial) = self.denials.remove(call).filter(|_| is_error) {
            out.notice(denial);
        }
    }
}
