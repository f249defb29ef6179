//! Tasks whose team changes under them.

use crate::rig::*;

#[test]
fn a_closed_task_does_not_keep_a_team_that_is_removed() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    rig.move_to(task, TaskStatus::Done);
    rig.wind_down();
    rig.call(RemoveTeam { team: "pair".into(), replacement: None });
    assert_eq!((rig.task(task).assignee, rig.status(task)), (None, TaskStatus::Done));
}

#[test]
fn an_asks_message_passes_to_another_member_when_its_own_leaves() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[(SettingKey::ReadOnly, "on")]);
    rig.answer(task);
    rig.send(task, "@bob And the tests?");
    rig.call(EditTeam { team: "pair".into(), name: None, members: Some(members(&["ada"])) });
    rig.complete(task);
    assert!(rig.prompt(task).contains("And the tests?"));
}

#[test]
fn a_task_that_is_given_to_an_empty_team_is_no_longer_in_progress() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.ask_user(task, "Which one?", true);
    rig.complete(task);
    rig.call(EditAgent { agent: "ada".into(), archived: Some(true), ..EditAgent::default() });
    rig.send(task, "The first");
    rig.call(AddTeam { name: "crew".into(), members: Vec::new() });
    rig.edit(task, |fields| fields.assignee = agent("crew"));
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("paused: no_participants", TaskStatus::Todo));
}

#[test]
fn a_late_answer_to_a_gate_pauses_a_team_that_has_nobody_left() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    rig.try_to(task, PUSH);
    rig.park();
    for agent in ["ada", "bob"] {
        rig.call(EditAgent { agent: agent.into(), archived: Some(true), ..EditAgent::default() });
    }
    rig.deny(task, "");
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("paused: no_participants", TaskStatus::Todo));
}
