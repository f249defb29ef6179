//! The practice agent keeps out of the user's own work.

use crate::rig::*;

#[test]
fn its_task_is_marked_and_its_runs_count_in_no_usage() {
    let mut rig = Rig::new();
    rig.set(SettingKey::GateMode, "auto");
    let task = rig.call(StartTour {});
    assert!(task.practice && task.project.is_none() && !rig.task(task.id).until_done);
    let task = task.id;
    assert_eq!((rig.doing(task).as_str(), rig.call(StartTour {}).id), ("waiting: scheduled", task));
    rig.advance(3 * SECOND);
    rig.answer(task);
    assert!(!rig.gets_through(task, PUSH));
    rig.report(task, &[("scripted", 1000, Some(1.0))], false);
    rig.fail(task, FailureReason::Unknown);

    let usage = rig.ask(GetUsage { by: UsageGroup::Day, days: None });
    assert_eq!((usage.rows, usage.failures, usage.total.runs), (vec![], vec![], 0));
    assert_eq!(money(rig.ask(GetStatus {}).spend_today), "$0.00");
}

#[test]
fn it_is_in_no_list_and_takes_no_other_task() {
    let mut rig = Rig::new();
    let listed = |rig: &Rig| (rig.ask(ListAgents {}).len(), rig.ask(ListRuntimes {}).len());
    let before = listed(&rig);
    rig.call(StartTour {});
    rig.call(AddDefaultAgents {});
    assert_eq!(listed(&rig), before);

    for name in ["ada", "bob"] {
        rig.call(EditAgent { agent: name.into(), archived: Some(true), ..EditAgent::default() });
    }
    rig.world.programs.clear();
    for assignee in [Some(Assignee::Default), agent("Practice agent"), agent("")] {
        let task = AddTask { assignee, ..rig.draft("/a") };
        rig.refusal(task);
    }
}
