//! The scripted agent, and a way to speak in its place.

use std::{fs::File, io::Write};

use drover_protocol::{ListRuns, Run, RunState, Task, TaskId};
use drover_tests::{Sandbox, wait_for};
use serde_json::json;

pub fn add(sandbox: &Sandbox, name: &str) {
    add_as(sandbox, name, &["drover", "scripted-agent"]);
}

pub fn add_as(sandbox: &Sandbox, name: &str, command: &[&str]) {
    sandbox.drover(["runtime", "add", name, "--acp", "--"]).args(command).ok();
    sandbox.drover(["agent", "add", name, "--runtime", name]).ok();
}

/// The output of an agent that is at work and says nothing itself. Writing to it from here tells exactly when
/// each line was printed.
pub struct Voice {
    pub task: TaskId,
    pub run: Run,
    output: File,
}

impl Voice {
    /// Gives `actor` a new task.
    pub fn start(sandbox: &Sandbox, title: &str) -> Self {
        let add = sandbox.drover(["task", "add", title, "--assign", "actor"]);
        let task = add.args(["--body", "Wait.\ndo: run true\ndo: hang"]).json::<Task>().id;
        let run = wait_for("the agent to fall silent", || {
            let run = sandbox.client().ask(ListRuns { task }).unwrap().pop()?;
            let ran = || {
                sandbox
                    .transcript(&run.id)
                    .pop()
                    .is_some_and(|last| matches!(last.entry, drover_protocol::Entry::ToolResult { .. }))
            };
            (run.state == RunState::Running && ran()).then(|| sandbox.runs(task).remove(0))
        });
        let agent = sandbox.run_processes().into_iter().find(|process| !process.command.contains(" keeper "));
        let output = File::options().write(true).open(format!("/proc/{}/fd/1", agent.unwrap().pid)).unwrap();
        Self { task, run, output }
    }

    pub fn print(&mut self, lines: &str) -> std::io::Result<()> {
        self.output.write_all(lines.as_bytes())
    }
}

fn chunk(kind: &str, text: &str) -> String {
    let update = json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}});
    format!("{}\n", json!({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}}))
}

pub fn saying(text: &str) -> String {
    chunk("agent_message_chunk", text)
}

pub fn thinking(text: &str) -> String {
    chunk("agent_thought_chunk", text)
}
