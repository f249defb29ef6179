//! Codex's requests for approval, and what the user's own settings say about each.

use std::collections::{HashMap, HashSet};

use drover_protocol::{
    session::{Action, AgentEvent, Decision, PermissionRequest},
    tool::QUESTION_TAKEN,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Call, Codex,
    hooks::fence,
    input,
    messages::{ItemApproval, McpApproval},
    rules::{self, Effect},
};
use crate::{
    adapter::{Output, action, question, rpc},
    json::Loose,
};

/// A request that waits for the engine's answer.
pub struct Open {
    id: Value,
    /// The field that the answer goes in.
    field: &'static str,
    /// The call that an approval lets out of the sandbox.
    leaves_sandbox: Option<String>,
}

/// A setting of the user's that wants a person to decide. Each holds a sentence that names it.
enum Objection {
    Rule(String),
    Sandbox(String),
    McpTool(String),
}

impl Objection {
    fn sentence(&self) -> &str {
        let (Self::Rule(sentence) | Self::Sandbox(sentence) | Self::McpTool(sentence)) = self;
        sentence
    }
}

/// The kinds of question that the approval settings turn into a refusal.
#[derive(Default)]
pub struct NeverAsked {
    rules: bool,
    sandbox: bool,
    mcp_tools: bool,
}

impl NeverAsked {
    pub fn new<'a>(configs: impl Iterator<Item = &'a Value>) -> Self {
        let mut never = Self::default();
        for policy in configs.map(|config| &config["approval_policy"]) {
            never.rules |= policy["granular"]["rules"] == false;
            never.sandbox |= policy["granular"]["sandbox_approval"] == false || policy == "never";
            never.mcp_tools |= policy["granular"]["mcp_elicitations"] == false;
        }
        never
    }

    fn covers(&self, objection: &Objection) -> bool {
        match objection {
            Objection::Rule(_) => self.rules,
            Objection::Sandbox(_) => self.sandbox,
            Objection::McpTool(_) => self.mcp_tools,
        }
    }
}

#[derive(Default)]
pub struct Approvals {
    pub never_asked: NeverAsked,
    open: HashMap<String, Open>,
    /// The running calls that Codex has asked about.
    pub asked: HashSet<String>,
}

impl Approvals {
    /// Says whether approving the request lets its command out of Codex's own sandbox.
    pub fn leaves_sandbox(&self, request: &str) -> bool {
        self.open.get(request).is_some_and(|open| open.leaves_sandbox.is_some())
    }

    /// Codex says this of every request, also of those that were answered.
    pub fn resolved(&mut self, id: &Value, out: &mut Output) {
        if let Some((id, _)) = self.open.remove_entry(&id.to_string()) {
            out.emit(AgentEvent::PermissionWithdrawn { id });
        }
    }
}

impl Codex {
    /// Returns false for a method that it does not know. Every request gets an answer.
    pub(super) fn request(&mut self, id: &Value, method: &str, params: &Value, out: &mut Output) -> bool {
        // One that cannot be read has no action, and so is asked about as it came.
        let item = ItemApproval::deserialize(params).unwrap_or_default();
        let mut call = item.item_id;
        let mut open = Open { id: id.clone(), field: "decision", leaves_sandbox: None };
        let mut objections = Vec::new();
        let mut forbidden = None;
        let action = match method {
            "item/commandExecution/requestApproval" => {
                let script = self.items.script(&item.command);
                let reason = item.reason.as_deref().filter(|reason| !reason.is_empty());
                match rules::strictest(&self.plan.rules, &script) {
                    Some(rule) if rule.effect == Effect::Forbidden => forbidden = Some(rule.sentence()),
                    Some(rule) => objections.push(Objection::Rule(rule.sentence())),
                    None => objections.extend(reason.and_then(rule_in_reason).map(Objection::Rule)),
                }
                if let Some(sentence) = reason.and_then(|reason| self.may_leave_sandbox(reason)) {
                    objections.push(Objection::Sandbox(sentence));
                    open.leaves_sandbox = Some(call.clone());
                }
                let cwd = item.cwd.filter(|cwd| !cwd.as_os_str().is_empty());
                (!script.is_empty()).then_some(Action::Command { command: script, cwd })
            }
            "item/fileChange/requestApproval" => {
                let edit = self.items.edit(&call);
                let stays_inside = match &edit {
                    Some(Action::Edit { paths, .. }) => paths.iter().all(|path| self.sandbox.may_write(path)),
                    _ => !self.sandbox.is_on(),
                };
                if !stays_inside {
                    let name = &self.sandbox.name;
                    objections.push(Objection::Sandbox(format!(
                        "Codex's `{name}` sandbox does not allow this edit."
                    )));
                }
                edit
            }
            "mcpServer/elicitation/request" if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                let Ok(McpApproval { server, call: asked }) = McpApproval::deserialize(params) else {
                    return answer_at_once(id, method, params, out);
                };
                let tool = &asked.tool_name;
                let name = format!("{server}.{tool}");
                call = self.items.mcp_call(&server, tool).to_owned();
                open.field = "action";
                // Codex offers to remember the answer unless a setting tells it to ask every time.
                if asked.persist.is_none() {
                    let sentence =
                        format!("Codex's `approval_mode` for `{name}` asks for approval of each call.");
                    objections.push(Objection::McpTool(sentence));
                }
                Some(Action::Tool { name, input: action::pretty(&asked.tool_params) })
            }
            _ => return answer_at_once(id, method, params, out),
        };
        self.approvals.asked.insert(call.clone());
        self.approvals.open.insert(id.to_string(), open);

        let never_asked = objections.iter().find(|objection| self.approvals.never_asked.covers(objection));
        let never_asked = never_asked.map(|objection| {
            format!("{} Codex's `approval_policy` refuses such requests.", objection.sentence())
        });
        if self.is_ending() {
            self.answer(&id.to_string(), &Decision::Deny { note: String::new() }, out);
            return true;
        }
        if let Some(note) = forbidden.or(never_asked) {
            out.notice(format!("Refused: {note}"));
            self.answer(&id.to_string(), &Decision::Deny { note }, out);
            return true;
        }
        let sentences: Vec<_> = objections.iter().map(Objection::sentence).collect();
        out.emit(AgentEvent::Permission(PermissionRequest {
            id: id.to_string(),
            call,
            action: action
                .unwrap_or_else(|| Action::Tool { name: method.to_owned(), input: action::pretty(params) }),
            ask_rule: (!sentences.is_empty()).then(|| sentences.join(" ")),
        }));
        true
    }

    /// A request has a reason if it would leave the sandbox. A rule's reason hides whether it would.
    fn may_leave_sandbox(&self, reason: &str) -> Option<String> {
        let name = &self.sandbox.name;
        match rule_in_reason(reason) {
            _ if !self.sandbox.is_on() => None,
            Some(_) if self.approvals.never_asked.sandbox => None,
            Some(_) => Some(format!("Once approved, it may run outside Codex's `{name}` sandbox.")),
            None => {
                Some(format!("It would run outside Codex's `{name}` sandbox. The reason given is: {reason}"))
            }
        }
    }

    pub(super) fn answer(&mut self, request: &str, decision: &Decision, out: &mut Output) {
        let Some(Open { id, field, leaves_sandbox }) = self.approvals.open.remove(request) else { return };
        let mut result = json!({field: if *decision == Decision::Allow { "accept" } else { "decline" }});
        if field == "action" {
            result["content"] = json!({});
        }
        let answer = rpc::reply(&id, result);
        match (decision, leaves_sandbox) {
            (Decision::Allow, Some(call)) => {
                return self.write_file(&fence::pass(&self.private, &call), "", Call::Pass { answer }, out);
            }
            // An answer has no room for a note. Sent first, the note is there when the model is next asked.
            (Decision::Deny { note }, _) if !note.is_empty() => {
                self.join_turn(
                    input(&format!("About the call that was just declined: {note}"), Vec::new()),
                    out,
                );
            }
            _ => {}
        }
        out.send(answer);
    }
}

/// For a rule that only Codex knows, such as one from an organisation's account. The reason is the command
/// between backticks, then "requires approval by policy" or "requires approval: " and the rule's justification.
fn rule_in_reason(reason: &str) -> Option<String> {
    let (_, rest) = reason.strip_prefix('`')?.rsplit_once("` requires approval")?;
    let justification = if rest.starts_with(':') { rest.trim_end_matches('.') } else { "" };
    Some(format!("One of Codex's `prompt` rules asks for approval of this command{justification}."))
}

/// For the requests that no gate is about. Returns false for a method that it does not know.
fn answer_at_once(id: &Value, method: &str, params: &Value, out: &mut Output) -> bool {
    let refusal = match method {
        "item/tool/requestUserInput" => {
            let answer =
                |question: &Value| (question["id"].text().to_owned(), json!({"answers": [QUESTION_TAKEN]}));
            let answers: Value = params["questions"].list().iter().map(answer).collect();
            out.events.extend(question::event(&params["questions"], true));
            out.send(rpc::reply(id, json!({"answers": answers})));
            return true;
        }
        "item/permissions/requestApproval" => json!({"permissions": {}}),
        "mcpServer/elicitation/request" => json!({"action": "decline"}),
        _ => {
            out.send(rpc::no_such_method(id));
            return false;
        }
    };
    out.send(rpc::reply(id, refusal));
    out.notice(format!("Codex asked for something that only a person can give: {params}"));
    true
}
