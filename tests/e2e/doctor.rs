//! What the command says of the sandbox, and trials of a runtime.

use drover_protocol::{Agent, Cause, Task};
use drover_tests::{Sandbox, wait_until};
use serde_json::{Value, json};

use crate::{
    cli::terminal::Terminal,
    runs::stage::{self, assert_has},
};

pub const SUM: &str = "expr 1200 + 34 | tee sum.txt";
pub const GATED: &str = "mkdir approved";

/// Makes bubblewrap fail as it does in a container, until the function that is returned is called.
pub fn break_bubblewrap(sandbox: &Sandbox) -> impl Fn() + use<'_> {
    sandbox.fake("bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1");
    || {
        std::fs::remove_file(sandbox.bin().join("bwrap")).unwrap();
        sandbox.link_tool("bwrap");
    }
}

/// An agent that does what a trial asks.
pub fn add_obedient_agent(sandbox: &Sandbox, name: &str) {
    let first = [format!("run {SUM}"), format!("run {GATED}"), r#"call post {"text": "Hello"}"#.to_owned()];
    stage::add_recording_agent(sandbox, name, json!([first, ["say OK"]]));
}

#[test]
fn a_task_waits_for_a_sandbox_that_cannot_work_until_it_is_cured() {
    let sandbox = Sandbox::with(&[]);
    let cure = break_bubblewrap(&sandbox);
    assert_has(&sandbox.drover(["doctor"]).ok(), &["The sandbox cannot work", "config set sandbox off"]);
    stage::add_agent(&sandbox, "actor", &[]);
    let state = || sandbox.drover(["doctor"]).json::<Value>()[0]["sandbox"].clone();
    let cause = state()["problem"]["message"].as_str().unwrap().to_owned();

    let said = stage::run(&sandbox, &["run touch made"]).output().exited(3).stdout;
    assert_has(&said, &["paused", &cause, "--without-sandbox"]);
    assert_has(&sandbox.drover(["inbox"]).ok(), &["! sandbox", &cause]);
    assert!(!sandbox.root().join("project/made").exists());

    cure();
    sandbox.drover(["resume", "1"]).ok();
    stage::completes(&sandbox, 1);
    assert_eq!(
        (sandbox.runs(1)[0].sandbox, state()),
        (Some(true), json!({"enabled": true, "problem": null}))
    );
}

#[test]
fn the_user_may_go_on_without_the_sandbox_by_a_flag_or_when_asked() {
    let sandbox = Sandbox::with(&[]);
    let _cure = break_bubblewrap(&sandbox);
    stage::add_agent(&sandbox, "actor", &[]);
    let task = stage::add(&sandbox, &[]);
    assert_eq!(sandbox.task(task).activity.reason, Cause::SandboxUnavailable.into());
    sandbox.drover(["resume", "1", "--without-sandbox"]).ok();
    stage::completes(&sandbox, task);
    assert_has(&sandbox.drover(["report", "1"]).ok(), &["SANDBOX", " off"]);
    assert_has(&sandbox.drover(["doctor"]).ok(), &["The sandbox is off"]);

    sandbox.drover(["config", "set", "sandbox", "on"]).ok();
    let terminal = Terminal::open(&sandbox);
    for (times, answer, exit) in [(1, "n", "exit=3"), (2, " Yes", "exit=0")] {
        terminal.enter("drover run Work; echo exit=$?");
        terminal.wait_for("Run without the sandbox", times);
        terminal.enter(answer);
        terminal.wait_for(exit, 1);
    }
    assert_eq!(sandbox.runs(3)[0].sandbox, Some(false));
}

#[test]
fn a_trial_asks_first_says_what_worked_and_leaves_nothing() {
    let sandbox = Sandbox::with(&[]);
    add_obedient_agent(&sandbox, "good");
    stage::add_agent(&sandbox, "deaf", &[]);
    assert_has(&sandbox.drover(["doctor", "--try"]).refused(), &["a few cents", "--yes"]);
    assert!(stage::prompts(&sandbox, "good").is_empty());

    let said = sandbox.drover(["doctor", "--try", "--yes"]).output().exited(1).stdout;

    assert_has(&said, &["✓ passed  good", "in the sandbox", "✓ Runs a command", "✓ Resumes its session"]);
    assert_has(
        &said,
        &["✗ failed  deaf", "✗ Runs a command: The model did not run", "✓ Resumes its session"],
    );
    assert!(sandbox.drover(["task", "list"]).json::<Vec<Task>>().is_empty());
    assert_eq!(sandbox.drover(["agent", "list"]).json::<Vec<Agent>>().len(), 2);
    assert_has(&sandbox.drover(["inbox"]).ok(), &["Nothing needs you"]);
    let scratch = sandbox.data().join("scratch");
    wait_until("its folders to go", || std::fs::read_dir(&scratch).unwrap().next().is_none());
}

#[test]
fn the_sandbox_is_found_to_work_before_there_is_a_data_folder() {
    let sandbox = Sandbox::with(&[]);
    let data = sandbox.home().join(".local/share/drover");
    assert_has(
        &sandbox.drover(["doctor"]).env("DROVER_HOME", &data).ok(),
        &["The sandbox is on, and works."],
    );
    assert!(!data.exists());
}
