//! Archiving something that is in use says so first, and breaks nothing in silence.

use drover_protocol::RunState;

use super::*;
use crate::runs::stage;

#[test]
fn archiving_an_agent_lists_its_tasks_and_hands_them_to_its_replacement() {
    let sandbox = stage::scripted();
    stage::add_agent(&sandbox, "leaver", &[]);
    stage::add_agent(&sandbox, "stayer", &[]);
    sandbox.drover(["task", "add", "For later", "--assign", "leaver", "--status=backlog"]).ok();

    let window = open(&sandbox);
    window.click(named("Agents").within("nav"));
    window.click(named("More for agent leaver"));
    window.click(named("Archive…").within(MENU));
    window.wait_for(text("T-1 For later").within("[aria-label='Used by']"));
    choose(&window, "Replace with", "stayer");
    window.click(named("Archive agent").within(DIALOG));
    window.wait_until_gone(css(DIALOG));

    assert_eq!(sandbox.task(1).assignee.as_deref(), Some("stayer"));
}

#[test]
fn archiving_a_working_task_asks_first_and_then_says_that_it_was_stopped() {
    let sandbox = stage::scripted();
    stage::running(&sandbox, stage::add(&sandbox, &["hang"]));

    let window = open(&sandbox);
    open_task(&window, "A task");
    window.wait_for(named("Stop").within(HEADER));
    window.click(named("More actions").within(HEADER));
    window.click(named("Archive").within(MENU));
    window.wait_for(text("Its run stops").within(DIALOG));
    assert_eq!(sandbox.runs(1)[0].state, RunState::Running);
    window.click(named("Stop and archive").within(DIALOG));

    window.wait_for(text("stopped").within(BANNER));
    assert!(sandbox.task(1).archived);
    assert_eq!(sandbox.runs(1)[0].state, RunState::Cancelled);
}
