//! A run ends when its work ends, however the agent has put that work in the background.

use std::fs;

use drover_protocol::{
    RunState,
    RuntimeKind::{self, Claude, Codex, Copilot, Gemini, Opencode},
};
use drover_tests::{Step, wait_until};
use serde_json::json;

use super::scene::Scene;

fn by_shell(command: &str) -> Step {
    Step::shell(format!("({command}) >/dev/null 2>&1 &"))
}

/// With the CLI's own means, if it has any.
fn by_cli(kind: RuntimeKind, command: &str) -> Step {
    match kind {
        Claude => Step::tool("Bash", json!({"command": command, "run_in_background": true})),
        Codex => super::own_settings::codex::exec(json!({"cmd": command, "yield_time_ms": 250})),
        Gemini => Step::tool("run_shell_command", json!({"command": command, "is_background": true})),
        Copilot => Step::tool("bash", json!({"command": command, "description": "Test", "mode": "async"})),
        _ => by_shell(command),
    }
}

/// The agent's reply does not say that it waits.
fn tests_are_waited_for(kind: RuntimeKind, start: impl Fn(&str) -> Step) {
    let scene = Scene::new(kind);
    let go = scene.root().join("go");
    let tests = format!("until [ -e {go:?} ]; do sleep 0.1; done; touch tested");
    scene.script([
        start(&tests),
        Step::text("Fixed."),
        Step::text("They run."),
        Step::text("They pass.").forever(),
    ]);
    let task = scene.add(&["--set", "gate_mode=auto"]);
    wait_until("the run to wait", || {
        let run = scene.runs(task).remove(0);
        assert!(!run.state.is_final(), "{kind}: {:#?}", scene.entries(&run));
        scene.notices(&run).contains("Waiting for")
    });
    fs::write(&go, "").unwrap();
    assert_eq!(scene.finished(task, "?? tested\n")[0].state, RunState::Completed);
    assert_eq!(scene.last_post(task), "Fixed.\n\nThey run.\n\nThey pass.", "{kind}");
}

fn a_server_is_ended_and_the_answer_says_so(kind: RuntimeKind) {
    let scene = Scene::new(kind);
    let up = scene.marks().join("up");
    let server =
        format!("require('net').createServer().listen(0, '127.0.0.1', () => fs.writeFileSync({up:?}, ''))");
    let server = scene.write("server.js", format!("const fs = require('fs');\n{server}"));
    scene.script([
        by_cli(kind, &format!("node {}", server.display())),
        Step::shell(format!("until [ -e {up:?} ]; do sleep 0.1; done")),
        Step::text("Fixed."),
        Step::text("It is up."),
    ]);
    let task = scene.add(&["--set", "gate_mode=auto"]);
    assert_eq!(scene.finished(task, "")[0].state, RunState::Completed);
    scene.assert_model_was_told(&["still running"]);
    let post = scene.last_post(task);
    assert!(
        post.starts_with("Fixed.\n\nIt is up.\n\nDrover ended") && post.contains("server.js"),
        "{kind}: {post}"
    );
}

#[test]
fn tests_that_the_shell_put_in_the_background_are_waited_for() {
    for kind in [Claude, Codex, Gemini, Opencode, Copilot] {
        tests_are_waited_for(kind, by_shell);
    }
}

#[test]
fn tests_that_the_cli_put_in_the_background_are_waited_for() {
    for kind in [Claude, Codex, Gemini, Copilot] {
        tests_are_waited_for(kind, |command| by_cli(kind, command));
    }
}

#[test]
fn a_server_does_not_hold_the_run() {
    for kind in [Claude, Codex, Gemini, Opencode, Copilot] {
        a_server_is_ended_and_the_answer_says_so(kind);
    }
}
