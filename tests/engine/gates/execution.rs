//! What follows an action that was let through.

use super::*;

/// A push that the user has approved is running.
fn pushing() -> (Rig, TaskId, String) {
    let (mut rig, task, request) = at_gate();
    rig.approve(task);
    (rig, task, request)
}

#[track_caller]
fn assert_waits_for_the_user(rig: &mut Rig, task: TaskId, doing: &str) {
    rig.wind_down();
    rig.advance(24 * HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.working(), rig.inbox()), (doing, vec![], vec!["error"]));
    assert!(rig.activity(task).message.contains(PUSH));
}

#[test]
fn an_approved_action_that_fails_stops_the_run_and_all_that_was_to_follow() {
    let (mut rig, task, request) = pushing();
    rig.send(task, "Also fix the docs");
    rig.tool_result(task, &request, true);
    assert!(!rig.gets_through(task, "git pull --rebase"));
    assert_waits_for_the_user(&mut rig, task, "error: approved_action_failed");
    assert_eq!(rig.states(task), ["cancelled: approved_action_failed", "queued"]);
    rig.call(ResumeTask { task });
    assert!(rig.prompt(task).contains(&format!("Failed: {PUSH}")));
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn a_run_cut_off_during_an_approved_action_is_not_retried() {
    let ways: [fn(&mut Rig, TaskId, &str); 6] = [
        |rig, task, _| rig.fail(task, FailureReason::Network),
        |rig, _, _| rig.advance(2 * HOUR),
        |rig, task, _| drop(rig.call(StopTask { task })),
        |rig, task, request| {
            rig.call(StopTask { task });
            rig.tool_result(task, request, true);
        },
        |rig, _, _| {
            rig.quit();
            rig.start_after(0);
        },
        |rig, _, _| {
            rig.crash();
            rig.start_after(0);
        },
    ];
    for cut_off in ways {
        let (mut rig, task, request) = pushing();
        cut_off(&mut rig, task, &request);
        assert_waits_for_the_user(&mut rig, task, "error: approved_action_unknown");
        assert_eq!(rig.runs(task).len(), 1);
        rig.send(task, "It went through");
        assert!(rig.prompt(task).contains(&format!("no known result: {PUSH}")));
        assert!(!rig.gets_through(task, PUSH));
    }
}

#[test]
fn a_late_approval_that_fails_stops_the_run_too() {
    let (mut rig, task) = parked();
    rig.approve(task);
    let request = rig.try_to(task, PUSH);
    rig.tool_result(task, &request, true);
    assert_waits_for_the_user(&mut rig, task, "error: approved_action_failed");
}

#[test]
fn other_failures_stop_nothing() {
    for (mode, text, asked) in
        [("strict", "cargo test", true), ("auto", PUSH, false), ("gated", "make", false)]
    {
        let (mut rig, task) = at_work();
        rig.set(SettingKey::GateMode, mode);
        let request = rig.try_to(task, text);
        if asked {
            rig.approve(task);
        }
        rig.tool_result(task, &request, true);
        assert_eq!(rig.doing(task), "running: working", "{mode}");
    }
    let (mut rig, task, _) = pushing();
    rig.tool_result(task, "another call", true);
    assert_eq!(rig.doing(task), "running: working");
}

#[test]
fn later_runs_are_told_once_in_a_session_of_what_cannot_be_undone() {
    let (mut rig, task, request) = pushing();
    let is_told = |rig: &Rig| rig.prompt(task).contains(&format!("Done: {PUSH}"));
    rig.tool_result(task, &request, false);
    rig.fail(task, FailureReason::Network);
    assert!(is_told(&rig), "the retry");
    rig.complete(task);
    rig.send(task, "One more thing");
    assert!(!is_told(&rig), "the same session again");
    rig.complete(task);
    rig.assign(task, "bob");
    assert!(is_told(&rig), "another agent");
}

#[test]
fn later_runs_are_not_told_of_what_was_denied_or_can_be_undone() {
    let (mut rig, task, _) = at_gate();
    rig.deny(task, "");
    rig.set(SettingKey::GateMode, "strict");
    let request = rig.try_to(task, "cargo test");
    rig.approve(task);
    rig.tool_result(task, &request, false);
    rig.fail(task, FailureReason::AgentInactivity);
    assert!(!rig.prompt(task).contains("cannot be undone") && rig.posts_by(task, Author::Drover).is_empty());
}
