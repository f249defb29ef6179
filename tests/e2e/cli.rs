//! What scripts rely on: JSON, exit codes and streams.

mod asking;
mod catalog;
mod gates;
mod inbox;
mod input;
mod live;
mod loops;
pub mod open;
mod output;
pub mod terminal;

use drover_protocol::{ActivityState, Task};
use drover_tests::{Sandbox, kill};
use serde_json::{Value, json};

use crate::runs::stage::{self, add, assert_has, completes, running, scripted};

#[track_caller]
fn assert_fields(value: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        assert!(value.pointer(&format!("/{field}")).is_some(), "no {field} in {value:#}");
    }
}

#[test]
fn json_has_the_promised_fields_wherever_the_flag_stands() {
    let sandbox = scripted();
    let script = stage::script(&["usage 100 20", "say Hello."]);
    let task: Value = sandbox.drover(["run", "--json", &script]).output().exited(0).json();
    assert_fields(&task, "id title project status step iteration heartbeat_at cost_usd");
    assert_fields(&task["activity"], "state reason message since resume_at stale stalled");
    assert_eq!((&task["id"], &task["activity"]["state"]), (&json!("T-1"), &json!("completed")));

    let runs: Value = sandbox.drover(["--json", "runs", "t-1"]).output().exited(0).json();
    assert_fields(&runs[0], "id task agent trigger state attempt failure_reason error workdir session");
    assert_eq!(runs[0]["tokens"], json!({"input": 100, "output": 20, "cache_read": 0, "cache_write": 0}));
    assert!(runs[0]["cost_usd"].as_f64() > Some(0.0) && runs[0]["cost_guessed"] == true, "{runs:?}");
    assert_fields(&sandbox.drover(["project", "--json", "list"]).output().json(), "0/name 0/path");
    assert_fields(&sandbox.drover(["status"]).json(), "engine/alive engine/pid tasks");

    let follow = format!("logs {} --follow", runs[0]["id"].as_str().unwrap());
    let others = "events 1, events 1 --follow, report 1, thread 1, send 1 More, wait 1, pause 1, resume 1, stop 1, \
        pause --all, stop --all, task start 1, task show 1, usage --csv, doctor, price list, config get keep_awake, \
        completions bash, task delete 1, start, shutdown";
    for command in [follow.as_str()].into_iter().chain(others.split(", ")) {
        sandbox.drover(command.split(' ')).json::<Value>();
    }
}

#[test]
fn reading_starts_no_engine_and_makes_no_data_folder() {
    let sandbox = Sandbox::with(&[]);
    let data = sandbox.root().join("unused");
    sandbox.set_env("DROVER_HOME", &data);
    let reads = "status, task list, project list, agent list, team list, runtime list, config list, price list, usage, doctor, \
        gates, inbox, rule list, shutdown";
    for command in reads.split(", ") {
        assert_ne!(sandbox.drover(command.split(' ')).ok(), "");
        sandbox.drover(command.split(' ')).json::<Value>();
    }
    assert_has(&sandbox.command("drover").ok(), &["not running", "drover run", "drover doctor"]);
    assert!(sandbox.processes().is_empty() && !data.exists());
}

#[test]
fn commands_that_race_to_start_the_engine_all_succeed() {
    let sandbox = Sandbox::with(&[]);
    let adds = [(); 5].map(|()| sandbox.drover(["task", "add", "A task"]).spawn());
    adds.into_iter().for_each(|add| drop(add.finish().exited(0)));
    assert_eq!(sandbox.drover(["task", "list"]).json::<Vec<Task>>().len(), 5);
}

#[test]
fn errors_go_to_stderr_with_a_cause_and_advice() {
    let sandbox = Sandbox::with(&[]);
    for (command, code, words) in [
        ("status 9 --json", 1, ["no task T-9", "drover task list"]),
        ("events 9 --json", 1, ["no task T-9", "drover task list"]),
        ("logs abc --json", 1, ["no run", "drover runs"]),
        ("approve 3", 1, ["looks like a task", "drover gates T-3"]),
        ("deny t-1234", 1, ["looks like a task", "drover gates T-1234"]),
        ("approve 12345678", 1, ["no gate", "drover gates"]),
        ("answer first Yes", 2, ["first", "drover inbox"]),
        ("logs 9", 1, ["no run", "write T-9"]),
        ("config set max_concurrent_runs -1", 1, ["cannot be", "whole number"]),
        ("status banana", 2, ["not a task id", "T-12"]),
        ("config get colour", 2, ["colour", "max_concurrent_runs"]),
        ("run fix the tests", 2, ["'the'", "quotes"]),
        ("run x --at whenever", 2, ["whenever", "09:00"]),
        ("run x --set idle_timeout_min", 2, ["--set", "KEY=VALUE"]),
        ("task edit 1", 2, ["No change", "--help"]),
        ("stop", 2, ["required", "--all"]),
    ] {
        let output = sandbox.drover(command.split(' ')).output().exited(code);
        assert_eq!(output.stdout, "", "{command}");
        assert_has(&output.stderr, &words);
    }
}

#[test]
fn wait_exits_with_how_the_task_came_to_rest() {
    let sandbox = scripted();
    let wait =
        |task: &str, code| sandbox.drover(["wait", task, "--json"]).output().exited(code).json::<Task>();
    completes(&sandbox, add(&sandbox, &[]));
    add(&sandbox, &["fail 401 Bad key"]);
    assert_eq!(wait("2", 1).activity.state, ActivityState::Error);
    sandbox.drover(["task", "add", "Unassigned"]).ok();
    assert_eq!(wait("3", 1).activity.state, ActivityState::Idle);

    stage::task_add(&sandbox, &[]).args(["--at", "30m"]).ok();
    let late: Task = sandbox.drover(["wait", "4", "--timeout", "0.2", "--json"]).output().exited(4).json();
    assert_eq!(late.activity.state, ActivityState::Waiting);
    let waiting = sandbox.drover(["wait", "4"]).spawn();
    sandbox.drover(["pause", "4"]).ok();
    assert_has(&waiting.finish().exited(3).stdout, &["paused", "drover resume T-4"]);
}

#[test]
fn nothing_waits_for_ever_once_the_engine_is_gone() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    let run = stage::run(&sandbox, &["say Working.", "hang"]).spawn();
    run.wait_for_output("Working.");
    let logs = sandbox.drover(["logs", running(&sandbox, 1).id.short(), "--follow"]).spawn();
    let events = sandbox.drover(["events", "1", "--follow", "--json"]).spawn();

    kill(daemon.pid());

    let wait = sandbox.drover(["wait", "1"]).spawn();
    for follower in [run, logs, events, wait] {
        let output = follower.finish().exited(1);
        assert_has(&(output.stdout + &output.stderr), &["Drover is not running", "drover start"]);
    }
    assert_eq!(sandbox.engine_pid(), None);
}

#[test]
fn completions_offer_the_commands_and_their_choices() {
    let sandbox = Sandbox::with(&[]);
    let complete = r#"eval "$(drover completions bash)"; COMP_WORDS=(drover usage --by m); COMP_CWORD=3
        _drover drover m --by; echo "${COMPREPLY[@]}""#;
    assert_eq!(sandbox.command("bash").args(["-c", complete]).ok(), "model\n");
}
