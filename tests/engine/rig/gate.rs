//! Permission requests, judged by the real policy, and Drover's tools.

use std::path::Path;

use drover_policy::UserRules;

use super::{agent::Which, *};

pub const PUSH: &str = "git push origin main";
/// It only reads, but needs the user's credentials.
pub const LOOKUP: &str = "gh pr view 1";

pub fn command(text: &str) -> Action {
    Action::Command { command: text.into(), cwd: None }
}

impl Rig {
    pub(super) fn judge(
        &mut self,
        run: RunId,
        request: PermissionRequest,
        folder: &Path,
        rules: &UserRules,
        sandboxed: bool,
    ) {
        let place = self.world.place(folder, sandboxed);
        let verdict = drover_policy::judge(&request.action, &place, rules);
        let always = drover_policy::rules_for(&request.action, &place);
        let may_leave = sandboxed && drover_policy::may_leave_sandbox(&request.action, &place, rules);
        self.verdicts.push(Input::Judged { run, request, verdict, always, may_leave });
    }

    pub fn hand_in_verdicts(&mut self) {
        for verdict in std::mem::take(&mut self.verdicts) {
            self.step(verdict).unwrap();
        }
    }

    /// The CLI asks, and the policy has not answered yet. Returns the id of the request and of its tool call.
    #[track_caller]
    pub fn begin_request(&mut self, which: impl Which, action: Action) -> String {
        self.requests += 1;
        let id = format!("request-{}", self.requests);
        let request = PermissionRequest { id: id.clone(), call: id.clone(), action, ask_rule: None };
        self.output(which, vec![AgentEvent::Permission(request)], true);
        id
    }

    #[track_caller]
    pub fn request(&mut self, which: impl Which, action: Action) -> String {
        let id = self.begin_request(which, action);
        self.hand_in_verdicts();
        id
    }

    /// The CLI asks to run a command.
    #[track_caller]
    pub fn try_to(&mut self, which: impl Which, text: &str) -> String {
        self.request(which, command(text))
    }

    pub fn decision(&self, request: &str) -> Option<&Decision> {
        self.decisions.iter().find(|(id, _)| id == request).map(|(_, decision)| decision)
    }

    /// `None` while the CLI is waiting.
    pub fn allowed(&self, request: &str) -> Option<bool> {
        self.decision(request).map(|decision| *decision == Decision::Allow)
    }

    /// Tries a command, and if it is let through at once, runs it well.
    #[track_caller]
    pub fn gets_through(&mut self, task: TaskId, text: &str) -> bool {
        let request = self.try_to(task, text);
        let allowed = self.allowed(&request) == Some(true);
        if allowed {
            self.tool_result(task, &request, false);
        }
        allowed
    }

    #[track_caller]
    pub fn try_tool(&mut self, which: impl Which, call: ToolCall) -> Result<ToolReply, Problem> {
        let run = self.run_of(which);
        Ok(serde_json::from_value(self.step(Input::Tool { run, call })?).unwrap())
    }

    #[track_caller]
    pub fn ask_user(&mut self, which: impl Which, question: &str, blocking: bool) {
        self.try_tool(which, ToolCall::AskUser { question: question.into(), blocking: Some(blocking) })
            .unwrap();
    }

    #[track_caller]
    pub fn request_approval(&mut self, which: impl Which, action: &str) -> Gate {
        let call = ToolCall::RequestApproval { action: action.into(), reason: "It is live data.".into() };
        let ToolReply::Gate(gate) = self.try_tool(which, call).unwrap() else { panic!("no gate") };
        self.ask(GetGate { gate })
    }

    /// The task's gates that can be answered.
    pub fn gates(&self, task: TaskId) -> Vec<Gate> {
        self.ask(ListGates { task: Some(task) })
    }

    #[track_caller]
    pub fn gate(&self, task: TaskId) -> Gate {
        let mut gates = self.gates(task);
        assert_eq!(gates.len(), 1, "expected one gate");
        gates.remove(0)
    }

    pub fn reread(&self, gate: &Gate) -> Gate {
        self.ask(GetGate { gate: gate.id.clone() })
    }

    /// Approves the task's oldest gate.
    #[track_caller]
    pub fn approve(&mut self, task: TaskId) -> Gate {
        self.call(ApproveGate { note: None, gate: self.gates(task).remove(0).id, always: false })
    }

    #[track_caller]
    pub fn deny(&mut self, task: TaskId, note: &str) -> Gate {
        self.call(DenyGate { gate: self.gates(task).remove(0).id, note: Some(note.into()) })
    }

    /// Leaves the open gates unanswered until their runs have ended.
    pub fn park(&mut self) {
        self.advance(15 * MINUTE);
        self.wind_down();
    }

    /// The kind of each item in Needs you.
    pub fn inbox(&self) -> Vec<&'static str> {
        self.ask(GetInbox {}).iter().map(|item| item.kind.code()).collect()
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.ask(GetInbox {}).into_iter().filter_map(|item| item.notice).collect()
    }

    pub fn posts_by(&self, task: TaskId, author: Author) -> Vec<String> {
        let thread = self.ask(GetThread { task });
        thread.into_iter().filter(|post| post.author == author).map(|post| post.text).collect()
    }
}
