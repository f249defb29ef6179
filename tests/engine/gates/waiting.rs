//! What a run holds at a gate, and what its clocks do.

use super::*;

#[test]
fn a_run_at_a_gate_holds_its_folder_but_no_slot_and_goes_on_when_they_are_full() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let [same, second, third] = ["/a", "/b", "/c"].map(|folder| rig.add(folder));
    let request = rig.try_to(task, PUSH);
    assert_eq!((rig.working(), rig.doing(same).as_str()), (vec![task, second], "waiting: directory_busy"));
    rig.approve(task);
    assert_eq!(rig.allowed(&request), Some(true));
    rig.complete(second);
    assert_eq!((rig.working(), rig.doing(third).as_str()), (vec![task], "running: queued"));
}

#[test]
fn a_run_at_a_gate_does_not_count_for_its_agents_limit() {
    let (mut rig, task) = at_work();
    let fields = AgentFields { max_concurrent_runs: Some(1), ..AgentFields::default() };
    rig.call(EditAgent { agent: "ada".into(), fields, ..EditAgent::default() });
    let other = rig.add("/b");
    assert_eq!(rig.working(), [task]);
    rig.try_to(task, PUSH);
    assert_eq!(rig.working(), [task, other]);
}

#[test]
fn time_at_a_gate_is_not_silence() {
    let (mut rig, task, request) = at_gate();
    rig.set(SettingKey::GateHoldMin, "50");
    rig.set(SettingKey::IdleTimeoutMin, "5");
    rig.advance(49 * MINUTE);
    rig.deny(task, "");
    assert!(!rig.activity(task).stalled);
    rig.output(task, vec![], false);
    rig.advance(5 * MINUTE - 1);
    assert_eq!((rig.allowed(&request), rig.process(task).told_to_stop), (Some(false), false));
    rig.advance(1);
    assert!(rig.process(task).told_to_stop);
}

#[test]
fn time_at_a_gate_is_not_working_time() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::AgentTimeoutMin, "10");
    rig.advance(4 * MINUTE);
    rig.try_to(task, PUSH);
    rig.advance(14 * MINUTE);
    rig.deny(task, "");
    rig.advance(6 * MINUTE - 1);
    assert!(!rig.process(task).told_to_stop);
    rig.advance(1);
    rig.wind_down();
    assert_eq!(
        (rig.states(task)[0].as_str(), rig.runs(task)[0].working_ms),
        ("failed: timeout", 10 * MINUTE)
    );
}

#[test]
fn each_of_two_gates_has_the_whole_hold_time() {
    let (mut rig, task, first) = at_gate();
    rig.advance(14 * MINUTE);
    let second = rig.try_to(task, "npm publish");
    rig.approve(task);
    rig.advance(15 * MINUTE - 1);
    assert_eq!([rig.allowed(&first), rig.allowed(&second)], [Some(true), None]);
    rig.advance(1);
    assert_eq!(rig.allowed(&second), Some(false));
}

#[test]
fn a_paused_run_can_be_approved_and_finishes() {
    let (mut rig, task, request) = at_gate();
    rig.call(PauseTask { task });
    assert_eq!(rig.doing(task), "gated: approval_needed");
    rig.approve(task);
    rig.tool_result(task, &request, false);
    rig.complete(task);
    assert_eq!((rig.allowed(&request), rig.doing(task).as_str()), (Some(true), "paused: user"));
}

#[test]
fn work_behind_a_gate_still_counts_as_active() {
    let (mut rig, task, _) = at_gate();
    rig.send(task, "Also fix the docs");
    assert!(rig.has_active_work(), "the supervisor would leave the message waiting");
    rig.park();
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.has_active_work()), ("gated: parked", false));
}
