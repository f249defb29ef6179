//! Whole paths through the window, as someone who has read no docs takes them.

use drover_protocol::{Agent, RunState, RuntimeKind, TaskStatus, Usage};
use drover_tests::{Step, wait_until};
use serde_json::json;

use super::{outside::repo_with_remote, *};
use crate::runs::stage;

#[test]
fn from_first_launch_to_a_reviewed_and_committed_change() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude, RuntimeKind::Codex]);
    let repo = sandbox.repo("home/shop");
    sandbox.write("home/shop/Makefile", "test:\n\ttrue\n");
    sandbox
        .model
        .push([Step::write(repo.join("price.txt"), "five dollars\n"), Step::text("The price is in.")]);
    let window = open(&sandbox);

    window.click(named("Each other’s fallback"));
    wait_until("the two to be paired", || {
        let agents: Vec<Agent> = sandbox.drover(["agent", "list"]).json();
        agents.iter().map(|agent| agent.fallback.as_deref()).eq([Some("codex"), Some("claude")])
    });
    window.type_into(named("Folder"), "~/shop");
    enter(&window, named("Task"), "Add the price");
    window.click(named("Review changes"));
    window.wait_for(text("five dollars").within("[data-kind=added]"));
    window.click(named("Commit…"));
    window.click(named("Commit").within(&format!("{DIALOG} footer")));
    window.wait_until_gone(css(DIALOG));
    assert_eq!(
        sandbox.git(&repo, ["show", "--format=%s", "--name-only"]).trim(),
        "Add the price\n\nprice.txt"
    );
    sandbox.wait_for_task(1, |task| task.status == TaskStatus::Done);

    // The next task takes the suggested check, and a setting that has no control of its own.
    window.click(named("New task").within("nav"));
    window.click(named("Use make test"));
    choose(&window, "Start", "Backlog");
    window.click(named("More"));
    window.click(named("Token cap").within(MENU));
    window.type_into(named("Token cap").within(DIALOG), "2m");
    window.press(&[keys::ESCAPE]);
    window.wait_until_gone(css(DIALOG));
    window.click(named("New task").within("nav"));
    enter(&window, named("Task").within(DIALOG), "Later");
    window.wait_until_gone(css(DIALOG));
    let setting = |key| sandbox.drover(["config", "get", key, "--task", "2"]).ok();
    assert_eq!(["check_command", "max_tokens"].map(setting), ["make test\n", "2000000\n"]);
    command(&window, "settings for", "Settings for this task…");
    window.fill(css("input[aria-label='Token cap']"), "5k");
    window.press(&[keys::ENTER]);
    wait_until("the task's own setting", || setting("max_tokens") == "5000\n");
}

#[test]
fn the_tour_shows_the_whole_cycle_with_no_agent_cli() {
    let sandbox = Sandbox::with(&[]);
    let window = open(&sandbox);
    let at = |step: &str| window.wait_for(css(&format!("[aria-label=Tour][data-step={step}]")));
    window.click(named("Take the tour"));
    window.wait_for(text("Practice").within(HEADER));
    at("Rerun");
    window.click(named("Rerun").within(BANNER));
    window.click(named("Review…").within(BANNER));
    window.click(named("Approve once"));
    window.wait_for(text("wc -w").within(THREAD));
    at("Stop");
    window.click(named("Stop").within(HEADER));
    window.wait_for(text("You stopped it."));
    window.click(css(&format!("{BANNER} button")));
    at("Review");
    window.wait_for_script(&format!(
        "const box = document.querySelector('{THREAD}');
         return box.innerText.includes('Completed at') && box.scrollHeight - box.clientHeight - box.scrollTop < 2"
    ));
    window.click(named("Review changes"));
    window.wait_for(text("In the morning").within("[data-kind=added]"));
    window.click(named("Mark done"));
    at("Over");

    let states = Vec::from_iter(sandbox.runs(1).into_iter().map(|run| run.state));
    assert_eq!(states, [RunState::Failed, RunState::Cancelled, RunState::Completed]);
    let usage: Usage = sandbox.drover(["usage"]).json();
    assert_eq!((usage.total.runs, usage.failures.len()), (0, 0));
    window.click(named("Finish the tour"));
    window.wait_for(text("Welcome to Drover"));
}

#[test]
fn the_keyboard_alone_takes_a_task_through_a_gate_to_done() {
    let sandbox = Sandbox::with(&[]);
    let (repo, remote) = repo_with_remote(&sandbox);
    stage::add_recording_agent(
        &sandbox,
        "actor",
        json!([["write ship.txt Ready", "run git push origin main"]]),
    );
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let window = open(&sandbox);
    window.wait_for(text("No open tasks"));

    window.press(&["c"]);
    window.wait_for_focus(named("Task").within(DIALOG));
    window.wait_for(text("shop").within(DIALOG));
    window.type_text("Ship it");
    window.press(&[keys::ENTER]);
    wait_for_activity(&window, "gated");
    window.tab_to(css(".live-pill"));
    window.wait_for(text("Waiting for you").within("[aria-label='Active runs']"));
    window.tab_to(named("Review…").within(BANNER));
    window.press(&[keys::ENTER]);
    window.tab_to(css("[data-focus=approve][aria-disabled=false]"));
    window.press(&[keys::ENTER]);
    wait_for_activity(&window, "completed");
    assert_eq!(sandbox.git(&remote, ["branch"]).trim(), "main");

    window.wait_until_gone(css(DIALOG));
    window.press(&["d"]);
    window.wait_for(text("Ready").within("[data-kind=added]"));
    command(&window, "done", "Move to Done");
    sandbox.wait_for_task(1, |task| task.status == TaskStatus::Done);
}
