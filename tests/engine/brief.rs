//! What the model is told: its brief, its tools and each turn's message.

mod changes;
mod commands;
mod snapshot;

use SettingKey::*;

use crate::rig::*;

impl Rig {
    /// A task in `/a` for the agent of this name. A CLI's name makes an agent on that CLI.
    fn add_on(&mut self, name: &'static str, settings: &[(SettingKey, &str)]) -> TaskId {
        self.world.programs.insert(name);
        self.add_with("/a", |task| {
            task.assignee = agent(name);
            task.body = Some("Three have failed since the upgrade.".into());
            task.settings = Some(settings.iter().map(|(key, value)| (*key, (*value).into())).collect());
        })
    }

    fn chat_with_ada(&mut self, text: &str, read_only: bool) -> TaskId {
        let (assignee, place) = (agent("ada").unwrap(), self.draft("/a").place.unwrap());
        let read_only = Some(read_only);
        self.call(Chat { assignee, place, text: text.into(), new: false, read_only, attachments: None }).id
    }

    fn set_on(&mut self, task: TaskId, key: SettingKey, value: &str) {
        self.call(SetSetting { key, value: Some(value.into()), scope: Scope::Task { task } });
    }

    fn instruct(&mut self, agent: &str, instructions: &str) {
        let fields = AgentFields { instructions: Some(instructions.into()), ..AgentFields::default() };
        self.call(EditAgent { agent: agent.into(), fields, ..EditAgent::default() });
    }

    fn tools(&mut self, task: TaskId) -> Vec<ToolSpec> {
        let reply = self.try_tool(task, ToolCall::Loaded {}).unwrap();
        let ToolReply::Tools(tools) = reply else { panic!("{reply:?}") };
        tools
    }
}

#[test]
fn a_run_is_told_only_of_tools_that_it_is_offered() {
    let starts: [fn(&mut Rig) -> TaskId; 6] = [
        |rig| rig.add_on("ada", &[]),
        |rig| rig.add_on("ada", &[(SettingKey::GateMode, "auto")]),
        |rig| rig.add_on("ada", &[(UntilDone, "on")]),
        |rig| rig.chat_with_ada("Hello", false),
        |rig| rig.chat_with_ada("Hello", true),
        |rig| {
            let task = rig.add_on("ada", &[(UntilDone, "on")]);
            rig.try_tool(task, claim()).unwrap();
            rig.complete(task);
            task
        },
    ];
    for start in starts {
        let mut rig = Rig::new();
        let task = start(&mut rig);
        let tools = rig.tools(task);
        let told = format!("{} {} {tools:?}", rig.process(task).launch.brief, rig.prompt(task));
        for tool in Tool::ALL.iter().filter(|tool| tools.iter().all(|spec| spec.tool != **tool)) {
            assert!(!told.contains(&format!("{tool}`")), "{tool} is named in {told}");
        }
    }
}

#[test]
fn an_automations_run_may_decline_as_a_loops_may() {
    let mut rig = Rig::new();
    rig.automate(|_| {});
    let (fired, asked_for) = (rig.fire(), rig.add("/b"));
    let may_decline = |task| rig.tools(task).iter().any(|spec| spec.tool == Tool::Wait);
    assert_eq!([fired, asked_for].map(may_decline), [true, false]);
}
