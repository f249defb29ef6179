//! All that the model reads in each kind of run, kept in `snapshots/` so that a change to it is read in review.

use std::{env, fs, path::Path};

use super::*;

/// Brings a run to its launch, and returns its task.
type Scene = fn(&mut Rig) -> TaskId;

const LOOP: [(SettingKey, &str); 2] = [(UntilDone, "on"), (CheckCommand, "make test")];

/// Each CLI is in at least one, as each has its own names for the tools.
const SCENES: [(&str, Scene); 16] = [
    ("single-pass", |rig| rig.add_on("ada", &[])),
    ("worktree", |rig| rig.add_on("bob", &[(Workspace, "worktree"), (CheckCommand, "make test")])),
    ("scratch-folder", |rig| rig.add_scratch()),
    ("auto-mode", |rig| rig.add_on("opencode", &[(SettingKey::GateMode, "auto")])),
    ("strict-mode", |rig| rig.add_on("copilot", &[(SettingKey::GateMode, "strict")])),
    ("other-acp-agent", |rig| {
        rig.world.programs.insert("goose");
        rig.call(AddRuntime { name: "goose".into(), command: vec!["goose".into(), "acp".into()] });
        rig.add_with("/plain", |task| task.assignee = agent("goose"))
    }),
    ("chat", |rig| rig.chat_with_ada("Why is the build slow?", false)),
    ("ask", |rig| rig.chat_with_ada("Where is the retry logic?", true)),
    ("loop", |rig| {
        rig.instruct("ada", "Write British English.");
        rig.add_on("ada", &LOOP)
    }),
    ("loop-later-turn-on-acp", |rig| {
        let task = rig.add_on("gemini", &LOOP);
        let item = |text: &str, done| PlanItem { text: text.into(), done };
        let items = vec![item("Find the cause", true), item("Mend the parser", false)];
        rig.try_tool(task, ToolCall::Plan { items }).unwrap();
        rig.complete(task);
        task
    }),
    ("loop-after-failed-check", |rig| {
        let task = claimed(rig);
        rig.end_check(1);
        task
    }),
    ("team", |rig| {
        let member = |agent: &str, role: &str| Member { agent: agent.into(), role: role.into() };
        rig.call(AddTeam { name: "pair".into(), members: vec![member("ada", ""), member("bob", "Reviews")] });
        let task = rig.add_on("pair", &[]);
        rig.answer(task);
        rig.end(task, Outcome::Success { message: "The parser is mended. @bob, review it.".into() });
        task
    }),
    ("auditor", |rig| {
        let task = claimed(rig);
        rig.end_check(0);
        task
    }),
    ("automation", |rig| {
        rig.automate(|_| {});
        rig.fire()
    }),
    ("resumed-turn", |rig| {
        let task = rig.add_on("ada", &[]);
        rig.complete(task);
        rig.send(task, "Add a test for it.");
        task
    }),
    ("resumed-turn-with-new-brief", |rig| {
        let task = rig.chat_with_ada("Why is the build slow?", false);
        rig.complete(task);
        rig.call(KeepAsTask { task });
        rig.send(task, "Make it faster.");
        task
    }),
];

/// A loop whose check is under way.
fn claimed(rig: &mut Rig) -> TaskId {
    rig.slow_shells = true;
    let task = rig.add_on("ada", &LOOP);
    rig.try_tool(task, claim()).unwrap();
    rig.complete(task);
    task
}

fn describe(ToolSpec { tool, description, parameters }: ToolSpec) -> String {
    let line = |Parameter { name, shape, about, required }| {
        format!("  {name}{} ({shape:?}): {about}\n", if required { "" } else { "?" })
    };
    format!("{tool}: {description}\n{}", String::from_iter(parameters.into_iter().map(line)))
}

#[test]
fn the_generated_snapshots_of_each_kind_of_run_are_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("brief/snapshots");
    for (name, scene) in SCENES {
        let mut rig = Rig::new();
        let task = scene(&mut rig);
        let tools: String = rig.tools(task).into_iter().map(describe).collect();
        let Launch { kind, brief, prompt, resume, .. } = &rig.process(task).launch;
        let session = if resume.is_some() { "resumed" } else { "new" };
        let wanted = format!(
            "=== Brief ({kind}) ===\n{brief}\n\n=== Tools ===\n{tools}\n=== Message ({session} session) ===\n{prompt}\n"
        );
        let file = folder.join(format!("{name}.txt"));
        if env::var_os("DROVER_UPDATE").is_some() {
            fs::write(&file, &wanted).unwrap();
        }
        assert!(
            fs::read_to_string(&file).unwrap() == wanted,
            "run `make types`, and read {name}.txt:\n{wanted}"
        );
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), SCENES.len(), "a snapshot has no scene");
}
