//! Brings every tool call to the engine.
//!
//! The gate is a `PreToolUse` callback, which no allow rule or permission mode gets past and which fails
//! closed. Claude Code may follow it with a permission prompt for the same call.

use std::collections::HashMap;

use drover_protocol::{
    session::{AgentEvent, Decision, PermissionRequest},
    tool::QUESTION_TAKEN,
};
use serde_json::{Value, json};

use super::tools;
use crate::{
    adapter::{
        Output, question,
        site::{PATIENCE, SERVER},
    },
    json::Loose,
};

const ASK: &str = "AskUserQuestion";
const NEEDS_A_PERSON: [&str; 3] = [ASK, "EnterPlanMode", "ExitPlanMode"];
const NOBODY_THERE: &str = "This needs a person, and the user is away. Go on with your best judgement, or call \
                            `ask_user` if only they can decide.";

pub fn hooks() -> Value {
    json!({"PreToolUse": [{"hookCallbackIds": ["gate"], "timeout": PATIENCE.as_secs()}]})
}

fn is_ours(tool: &str) -> bool {
    tool.rsplit_once("__").is_some_and(|(server, _)| server.strip_prefix("mcp__") == Some(SERVER))
}

struct Request {
    from_hook: bool,
    call: String,
    input: Value,
}

#[derive(Default)]
pub struct Gate {
    open: HashMap<String, Request>,
    /// The input that was allowed, for each call that has no result yet.
    allowed: HashMap<String, Value>,
}

impl Gate {
    pub fn request(&mut self, message: &Value, out: &mut Output) {
        let (id, request) = (message["request_id"].text(), &message["request"]);
        let (from_hook, about, input) = match request["subtype"].text() {
            "hook_callback" => (true, &request["input"], &request["input"]["tool_input"]),
            "can_use_tool" => (false, request, &request["input"]),
            _ => {
                let response = json!({"subtype": "error", "request_id": id, "error": "Not supported"});
                out.send(json!({"type": "control_response", "response": response}));
                return out.unknown(message);
            }
        };
        let (tool, call) = (about["tool_name"].text(), about["tool_use_id"].text());
        self.open.insert(id.to_owned(), Request { from_hook, call: call.to_owned(), input: input.clone() });
        if let Some(question) = question::event(&input["questions"], true).filter(|_| tool == ASK) {
            out.emit(question);
            self.decide(id, &Decision::Deny { note: QUESTION_TAKEN.to_owned() }, out);
        } else if NEEDS_A_PERSON.contains(&tool) || request["requires_user_interaction"] == true {
            self.decide(id, &Decision::Deny { note: NOBODY_THERE.to_owned() }, out);
        } else if is_ours(tool) || (!from_hook && self.allowed.get(call) == Some(input)) {
            self.decide(id, &Decision::Allow, out);
        } else {
            let action = tools::action(tool, input, about["cwd"].filled());
            out.emit(AgentEvent::Permission(PermissionRequest {
                id: id.to_owned(),
                call: call.to_owned(),
                action,
                ask_rule: None,
            }));
        }
    }

    pub fn decide(&mut self, id: &str, decision: &Decision, out: &mut Output) {
        let Some(Request { from_hook, call, input }) = self.open.remove(id) else { return };
        let (verdict, note) = match decision {
            Decision::Allow => ("allow", "Allowed by Drover."),
            Decision::Deny { note } if note.is_empty() => ("deny", "The user denied this."),
            Decision::Deny { note } => ("deny", note.as_str()),
        };
        let answer = match (from_hook, decision) {
            (true, _) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": note,
            }}),
            (false, Decision::Allow) => json!({"behavior": verdict, "updatedInput": input}),
            (false, Decision::Deny { .. }) => json!({"behavior": verdict, "message": note}),
        };
        let response = json!({"subtype": "success", "request_id": id, "response": answer});
        out.send(json!({"type": "control_response", "response": response}));
        if *decision == Decision::Allow {
            self.allowed.insert(call, input);
        }
    }

    pub fn withdraw(&mut self, id: &str, out: &mut Output) {
        if self.open.remove(id).is_some() {
            out.emit(AgentEvent::PermissionWithdrawn { id: id.to_owned() });
        }
    }

    pub fn forget(&mut self, call: &str) {
        self.allowed.remove(call);
    }
}
