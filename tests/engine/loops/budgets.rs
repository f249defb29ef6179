//! What counts against the caps on spend and tokens.

use super::*;

fn sub_task(title: &str) -> ToolCall {
    ToolCall::CreateTask { title: title.into(), body: None, assignee: None }
}

fn newest_child(rig: &Rig, task: TaskId) -> TaskId {
    rig.ask(GetTask { task }).sub_tasks.iter().map(|child| child.id).max().expect("a sub-task")
}

#[test]
fn a_subscription_run_that_is_billed_nothing_trips_the_cap_on_its_estimate() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.answer(task);
    rig.report(task, &[("claude-fable-5-2", 20_000_000, Some(0.0))], false);
    rig.wind_down();
    rig.assert_paused(task, "spend_cap");
}

#[test]
fn unpriced_tokens_count_and_the_pause_says_how() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.answer(task);
    rig.report(task, &[("brand-new", 20_000_000, None)], false);
    rig.wind_down();
    rig.assert_paused(task, "spend_cap");
    assert!(rig.activity(task).advice.unwrap().contains("no price"));
    assert_eq!(rig.activity(task).message, "Paused at the spend cap: $160.00 (a guess) of $25.00.");
    assert_eq!(money(rig.task(task).spend), "$160.00 (a guess)");
}

#[test]
fn a_task_warns_at_four_fifths_of_a_cap() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.spend(task, 19.99);
    assert_eq!(rig.task(task).warning, None);
    rig.spend(task, 20.0);
    assert_eq!(rig.task(task).warning.unwrap(), "Close to the spend cap: $20.00 of $25.00.");
}

#[test]
fn a_cli_that_reports_only_at_the_end_is_interrupted_every_half_hour_to_be_counted() {
    let mut rig = Rig::new();
    rig.world.programs.insert("opencode");
    rig.call(AddRuntime { name: "other".into(), command: vec!["opencode".into(), "acp".into()] });
    rig.call(AddAgent { name: "cy".into(), runtime: "other".into(), fields: AgentFields::default() });
    let (task, uncapped) =
        (rig.add_for("cy", &[(MaxSpendUsd, "5")]), rig.add_with("/b", |task| task.assignee = agent("cy")));
    rig.answer(uncapped);
    let session = rig.answer(task);
    rig.advance(30 * MINUTE - 1);
    assert!(!rig.process(task).told_to_stop);
    rig.advance(1);
    assert!(!rig.process(uncapped).told_to_stop);
    rig.complete(uncapped);
    rig.spend(task, 3.0);
    rig.wind_down();
    assert_eq!(rig.states(task), ["cancelled: counting", "dispatched"]);
    assert_eq!(rig.resumes(task), Some(session));

    rig.answer(task);
    rig.advance(30 * MINUTE);
    rig.spend(task, 3.0);
    rig.wind_down();
    rig.assert_paused(task, "spend_cap");
}

#[test]
fn a_cap_waits_for_an_approved_action_to_end() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.answer(task);
    let request = rig.try_to(task, PUSH);
    rig.approve(task);
    rig.spend(task, 30.0);
    assert!(!rig.process(task).told_to_stop);
    rig.tool_result(task, &request, false);
    assert!(rig.process(task).told_to_stop);
}

#[test]
fn a_sub_task_spends_from_its_roots_cap_and_reports_to_its_parent() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[(MaxSpendUsd, "5")]);
    rig.spend(task, 3.0);
    rig.end_with(task, sub_task("Write the docs"));
    let child = newest_child(&rig, task);
    assert!(!rig.task(child).until_done);
    rig.spend(child, 2.0);
    rig.wind_down();
    rig.assert_paused(child, "spend_cap");
    rig.assert_paused(task, "spend_cap");

    rig.call(RaiseCap { task: child, value: Some("50".into()) });
    if rig.working() == [task] {
        rig.end_with(task, work());
    }
    rig.complete(child);
    assert!(rig.prompt(task).contains(&format!("Sub-task {child} has completed.\n\nAll green.")));
}

#[test]
fn sub_tasks_are_at_most_twenty_and_two_deep_and_stop_with_their_parent() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.end_with(task, sub_task("Child"));
    let child = newest_child(&rig, task);
    rig.answer(child);
    for _ in 1..20 {
        rig.try_tool(child, sub_task("Grandchild")).unwrap();
    }
    assert!(rig.try_tool(child, sub_task("More")).unwrap_err().message.contains("20 sub-tasks"));
    rig.complete(child);
    let grandchild = rig.working()[0];
    assert!(rig.try_tool(grandchild, sub_task("Deeper")).unwrap_err().message.contains("2 deep"));
    rig.call(StopTask { task });
    rig.wind_down();
    assert!(!rig.has_active_work());
}

#[test]
fn a_sub_task_does_not_work_on_without_its_deleted_roots_caps() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.end_with(task, sub_task("Child"));
    let child = newest_child(&rig, task);
    rig.call(DeleteTask { task });
    rig.wind_down();
    assert_eq!(rig.doing(child), "idle: stopped");
}
