//! Gates that outlive their runs, and late answers.

use super::*;

#[track_caller]
fn assert_parked_for_good(rig: &mut Rig, task: TaskId) {
    rig.advance(24 * HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.runs(task).len()), ("gated: parked", 1));
    assert_eq!((rig.gate(task).state, rig.inbox()), (GateState::Parked, vec!["gate"]));
}

#[test]
fn an_unanswered_gate_is_refused_after_the_hold_time_and_frees_the_folder() {
    let (mut rig, task, request) = at_gate();
    let next = rig.add("/a");
    rig.sleep(9 * HOUR);
    rig.advance(15 * MINUTE - 1);
    assert_eq!(rig.allowed(&request), None);
    rig.advance(1);
    assert_eq!((rig.allowed(&request), rig.working()), (Some(false), vec![task]));
    rig.wind_down();
    assert_eq!((rig.working(), rig.states(task)), (vec![next], vec!["cancelled: gate_parked".to_owned()]));
    rig.call(DeleteTask { task: next });
    assert_parked_for_good(&mut rig, task);
}

#[test]
fn a_gate_is_parked_however_its_run_ends_and_can_be_approved_after_a_restart() {
    let ways: [fn(&mut Rig, TaskId); 7] = [
        |rig, task| rig.fail(task, FailureReason::Process),
        |rig, task| rig.fail(task, FailureReason::Network),
        |rig, task| rig.fail(task, FailureReason::UsageLimit),
        |rig, task| drop(rig.complete(task)),
        |rig, _| rig.park(),
        |rig, _| rig.quit(),
        |rig, _| rig.crash(),
    ];
    for end in ways {
        let (mut rig, task, request) = at_gate();
        let session = rig.process(task).session.clone();
        end(&mut rig, task);
        rig.crash();
        rig.start_after(HOUR);
        assert_parked_for_good(&mut rig, task);
        assert_eq!((rig.allowed(&request), rig.status(task)), (Some(false), TaskStatus::InProgress));
        rig.approve(task);
        assert_eq!(rig.resumes(task), session);
        assert!(rig.prompt(task).contains("I approve") && rig.prompt(task).contains(PUSH));
        assert!(rig.gets_through(task, PUSH));
    }
}

#[test]
fn a_late_approval_grants_exactly_that_action_once() {
    let (mut rig, task) = parked();
    let other = rig.add("/b");
    rig.approve(task);
    let elsewhere =
        rig.request(task, Action::Command { command: PUSH.into(), cwd: Some("/a/vendor".into()) });
    assert_eq!(rig.allowed(&elsewhere), None);
    assert!(!rig.gets_through(task, "git push origin main --force") && !rig.gets_through(other, PUSH));
    assert!(rig.gets_through(task, PUSH));
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn a_late_approval_does_not_follow_the_task_to_a_fresh_folder() {
    let mut rig = Rig::new();
    let task = rig.add_scratch();
    rig.try_to(task, PUSH);
    rig.park();
    rig.approve(task);
    rig.fail(task, FailureReason::Auth);
    rig.rerun(task, true);
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn a_late_denial_is_the_next_prompt_and_grants_nothing() {
    let (mut rig, task) = parked();
    rig.deny(task, "Open a pull request");
    assert!(rig.prompt(task).contains("I deny") && rig.prompt(task).contains("Open a pull request"));
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn an_answer_while_the_parked_run_winds_down_is_not_lost() {
    let (mut rig, task, _) = at_gate();
    rig.advance(15 * MINUTE);
    rig.approve(task);
    rig.complete(task);
    assert!(rig.prompt(task).contains("I approve") && rig.gets_through(task, PUSH));
}

#[test]
fn a_grant_survives_a_retry_and_a_restart() {
    let (mut rig, task) = parked();
    rig.approve(task);
    rig.crash();
    rig.start_after(HOUR);
    assert!(rig.prompt(task).contains("I approve") && rig.gets_through(task, PUSH));
}

#[test]
fn an_unused_grant_lapses_when_the_work_ends_or_is_stopped() {
    let ways: [fn(&mut Rig, TaskId); 4] = [
        |rig, task| drop(rig.complete(task)),
        |rig, task| drop(rig.call(StopTask { task })),
        |rig, task| drop(rig.call(StopRun { run: rig.last(task).id.0 })),
        |rig, task| {
            rig.fail(task, FailureReason::Auth);
            rig.call(StopTask { task });
        },
    ];
    for (index, end) in ways.into_iter().enumerate() {
        let (mut rig, task) = parked();
        rig.approve(task);
        end(&mut rig, task);
        rig.wind_down();
        rig.send(task, "One more thing");
        assert!(!rig.gets_through(task, PUSH), "way {index}");
    }
}

#[test]
fn trying_a_parked_action_again_reopens_the_same_gate() {
    let (mut rig, task) = parked();
    let gate = rig.gate(task);
    rig.send(task, "Why do you need that?");
    let request = rig.try_to(task, PUSH);
    assert_eq!((rig.gate(task).id, rig.gate(task).state), (gate.id, GateState::Open));
    rig.advance(15 * MINUTE - 1);
    rig.approve(task);
    rig.tool_result(task, &request, false);
    rig.complete(task);
    assert_eq!(rig.doing(task), "completed: finished");
}

#[test]
fn a_late_answer_goes_to_the_agent_that_asked_and_ends_no_pause() {
    let (mut rig, task) = parked();
    rig.call(PauseTask { task });
    rig.edit(task, |fields| fields.assignee = Some(Assignee::Nobody));
    rig.approve(task);
    assert_eq!((rig.doing(task).as_str(), rig.working()), ("paused: user", vec![]));
    rig.call(ResumeTask { task });
    assert!(rig.process(task).agent == "ada" && rig.gets_through(task, PUSH));
}

#[test]
fn a_late_answer_on_an_offline_runtime_is_refused_and_the_gate_stays() {
    let (mut rig, task) = parked();
    rig.turn("claude", false);
    let refusal = rig.refusal(ApproveGate { note: None, gate: rig.gate(task).id, always: true });
    assert_eq!((refusal.code, rig.ask(ListGateRules {})), (ProblemCode::RuntimeOffline, vec![]));
    assert_parked_for_good(&mut rig, task);
}
