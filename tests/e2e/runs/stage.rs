//! Sandboxes whose agent is the scripted one.

use std::{fmt::Display, fs, path::Path};

use drover_protocol::{FailureReason, Gate, Run, RunState, Task, TaskId};
use drover_tests::{Cmd, Sandbox, wait_for};
use serde_json::Value;

/// Its default agent, `actor`, follows the `do:` lines of its prompts.
pub fn scripted() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    add_agent(&sandbox, "actor", &[]);
    sandbox
}

pub fn add_agent(sandbox: &Sandbox, name: &str, options: &[&str]) {
    add_agent_as(sandbox, name, &[&["drover", "scripted-agent"], options].concat());
}

/// An agent that is started with this command.
pub fn add_agent_as(sandbox: &Sandbox, name: &str, command: &[&str]) {
    sandbox.drover(["runtime", "add", name, "--acp", "--"]).args(command).ok();
    sandbox.drover(["agent", "add", name, "--runtime", name]).ok();
}

/// An agent that follows these turns whatever it is told, and keeps its prompts.
pub fn add_recording_agent(sandbox: &Sandbox, name: &str, turns: Value) {
    let script = sandbox.write(format!("{name}.json"), turns.to_string());
    add_agent(sandbox, name, &[script.to_str().unwrap()]);
}

pub fn prompts(sandbox: &Sandbox, agent: &str) -> Vec<String> {
    let log = fs::read_to_string(sandbox.root().join(format!("{agent}.json.prompts"))).unwrap_or_default();
    let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    lines
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["prompt"].as_str().unwrap().to_owned())
        .collect()
}

pub fn script(directives: &[&str]) -> String {
    directives.iter().fold("A task".to_owned(), |script, directive| format!("{script}\ndo: {directive}"))
}

/// `drover run` in a project's folder.
pub fn run(sandbox: &Sandbox, directives: &[&str]) -> Cmd {
    sandbox.drover(["run", &script(directives)]).cwd(sandbox.folder("project"))
}

/// `task add`, for `actor` and with a scratch folder unless more is said.
pub fn task_add(sandbox: &Sandbox, directives: &[&str]) -> Cmd {
    sandbox.drover(["task", "add", "A task", "--assign", "actor", "--body", &script(directives)])
}

pub fn add(sandbox: &Sandbox, directives: &[&str]) -> TaskId {
    task_add(sandbox, directives).json::<Task>().id
}

pub fn add_in(sandbox: &Sandbox, folder: &Path, directives: &[&str]) -> TaskId {
    sandbox.drover(["project", "add"]).arg(folder).ok();
    task_add(sandbox, directives).cwd(folder).json::<Task>().id
}

pub fn running(sandbox: &Sandbox, task: impl Display) -> Run {
    wait_for("a run to work", || sandbox.runs(&task).into_iter().find(|run| run.state == RunState::Running))
}

/// The task's oldest gate, once it has one.
pub fn gated(sandbox: &Sandbox, task: impl Display) -> Gate {
    wait_for("a gate", || sandbox.drover(["gates", &task.to_string()]).json::<Vec<Gate>>().into_iter().next())
}

/// Gives `npm publish`, which is gated, something harmless to do. The function says what was published.
pub fn fake_registry(sandbox: &Sandbox) -> impl Fn() -> String + use<> {
    let record = sandbox.write("published", "");
    sandbox.fake("npm", &format!("echo \"$*\" >> '{}'", record.display()));
    move || fs::read_to_string(&record).unwrap()
}

/// Why each run failed, oldest first; `None` for one that did not.
pub fn failures(sandbox: &Sandbox, task: impl Display) -> Vec<Option<FailureReason>> {
    sandbox.runs(task).iter().map(|run| run.failure_reason).collect()
}

#[track_caller]
pub fn completes(sandbox: &Sandbox, task: impl Display) {
    sandbox.drover(["wait", &task.to_string()]).ok();
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("{part:?} is missing or out of order in:\n{text}")
        };
        rest = after;
    }
}
