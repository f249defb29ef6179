//! Gates that an agent opens itself, with `request_approval`.

use super::*;

/// Drover sees neither the start of this nor its end.
const EMAIL: &str = "Email the customers";
/// The policy sees no risk in this.
const MIGRATE: &str = "make refresh";

#[test]
fn the_answer_is_the_gates_state() {
    let (mut rig, task) = at_work();
    let gate = rig.request_approval(task, EMAIL);
    assert_eq!(
        (gate.kind, gate.state, &*gate.why),
        (ActionKind::Request, GateState::Open, "It is live data.")
    );
    assert_eq!((rig.doing(task).as_str(), gate.always.len()), ("gated: approval_needed", 0));
    rig.deny(task, "Not yet");
    assert_eq!(
        (rig.reread(&gate).state, rig.reread(&gate).note),
        (GateState::Denied, Some("Not yet".into()))
    );
    assert_eq!(rig.doing(task), "running: working");
}

#[test]
fn an_approved_command_is_not_asked_about_again_and_runs_once() {
    let (mut rig, task) = at_work();
    rig.request_approval(task, PUSH);
    rig.approve(task);
    assert!(rig.gets_through(task, PUSH));
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn one_approval_answers_one_request() {
    let (mut rig, task) = at_work();
    rig.request_approval(task, EMAIL);
    rig.approve(task);
    assert_eq!(rig.request_approval(task, EMAIL).state, GateState::Open);
}

#[test]
fn a_retry_is_told_of_an_approval_and_cannot_use_it_again() {
    let (mut rig, task) = at_work();
    rig.request_approval(task, EMAIL);
    rig.approve(task);
    rig.fail(task, FailureReason::AgentInactivity);
    assert!(rig.prompt(task).contains(&format!("no known result: {EMAIL}")), "{}", rig.prompt(task));
    assert_eq!(rig.request_approval(task, EMAIL).state, GateState::Open);
}

#[test]
fn a_late_approval_answers_the_next_request_only() {
    let (mut rig, task) = at_work();
    rig.request_approval(task, EMAIL);
    rig.park();
    rig.approve(task);
    let states = [(); 2].map(|()| rig.request_approval(task, EMAIL).state);
    assert_eq!(states, [GateState::Approved, GateState::Open]);
}

#[test]
fn an_everyday_command_waits_while_its_request_is_unanswered() {
    let (mut rig, task) = at_work();
    assert!(rig.gets_through(task, MIGRATE));
    let gate = rig.request_approval(task, MIGRATE);
    rig.park();
    rig.send(task, "How is it going?");
    assert!(!rig.gets_through(task, MIGRATE));
    assert_eq!((rig.gate(task).id, rig.gate(task).why), (gate.id, gate.why));
}

#[test]
fn auto_mode_approves_it_and_says_so() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::GateMode, "auto");
    assert_eq!(rig.request_approval(task, EMAIL).approved_by, Some(Approver::AutoMode));
    assert!(rig.posts_by(task, Author::Drover)[0].contains(EMAIL));
}

#[test]
fn gemini_is_parked_before_its_own_limit_on_a_tool_call() {
    let mut rig = Rig::new();
    rig.world.programs.insert("gemini");
    let task = rig.add_with("/a", |task| task.assignee = agent("gemini"));
    rig.answer(task);
    rig.request_approval(task, EMAIL);
    rig.advance(10 * MINUTE - 1);
    assert_eq!(rig.gate(task).state, GateState::Parked);
}

#[test]
fn a_long_reason_stays_out_of_the_task_list() {
    let (mut rig, task) = at_work();
    let reason = "é".repeat(100_000);
    rig.try_tool(task, ToolCall::RequestApproval { action: EMAIL.into(), reason: reason.clone() }).unwrap();
    assert!(rig.gate(task).why == reason && rig.activity(task).advice.unwrap().len() < 2000);
}
