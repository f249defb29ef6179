//! One automation, called `auto`, and wake-ups.

use super::{agent::Which, *};

impl Rig {
    /// For `ada`, in `/a`. It is not added yet.
    pub fn automation(&mut self, change: impl FnOnce(&mut AutomationFields)) -> AddAutomation {
        let (place, assignee) = (self.draft("/a").place, agent("ada"));
        let (prompt, zone) = (Some("Look around".into()), Some("UTC".into()));
        let mut fields = AutomationFields { prompt, assignee, place, zone, ..AutomationFields::default() };
        change(&mut fields);
        AddAutomation { name: "auto".into(), fields }
    }

    #[track_caller]
    pub fn automate(&mut self, change: impl FnOnce(&mut AutomationFields)) -> SavedAutomation {
        let command = self.automation(change);
        self.call(command)
    }

    /// Oldest first.
    pub fn firings(&self) -> Vec<Firing> {
        self.ask(ListFirings { automation: "auto".into(), limit: None }).into_iter().rev().collect()
    }

    /// Each firing's result, or why it was skipped.
    pub fn results(&self) -> Vec<&'static str> {
        self.firings()
            .iter()
            .map(|firing| firing.skipped.map_or(firing.result.code(), SkipReason::code))
            .collect()
    }

    #[track_caller]
    pub fn fire(&mut self) -> TaskId {
        self.call(RunAutomation { automation: "auto".into() }).task.expect("a task")
    }

    #[track_caller]
    pub fn call_webhook(&mut self, key: Option<&str>, payload: &str) -> Firing {
        let automation = self.listening.webhooks[0].automation;
        let input = Input::Webhook { automation, key: key.map(Into::into), payload: payload.into() };
        serde_json::from_value(self.step(input).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn save_file(&mut self, path: &str, at: Time) {
        let automation = self.listening.files[0].automation;
        self.step(Input::FilesChanged { automation, edits: vec![(path.into(), at)] }).unwrap();
    }

    #[track_caller]
    pub fn wake(&mut self, task: TaskId, condition: Condition, times: u32) -> Wakeup {
        self.call(AddWakeup { task, condition, note: None, times: Some(times) })
    }

    #[track_caller]
    pub fn wake_me(&mut self, which: impl Which, arguments: Value) -> Result<ToolReply, Problem> {
        self.try_tool(which, ToolCall::WakeMe(serde_json::from_value(arguments).unwrap()))
    }
}
