//! Which answers let an action out of the sandbox.

use drover_engine::{Input, Verdict};

use super::*;

/// Whether the request was allowed, and whether outside.
fn answer(rig: &Rig, request: &str) -> (Option<bool>, bool) {
    (rig.allowed(request), rig.let_outside.contains(request))
}

const INSIDE: (Option<bool>, bool) = (Some(true), false);
const OUTSIDE: (Option<bool>, bool) = (Some(true), true);
const DENIED: (Option<bool>, bool) = (Some(false), false);

fn try_at_once(rig: &mut Rig, task: TaskId, text: &str) -> (Option<bool>, bool) {
    let request = rig.try_to(task, text);
    answer(rig, &request)
}

#[test]
fn an_approval_lets_the_action_out_and_its_gate_says_so() {
    let (mut rig, task, request) = at_gate();
    assert!(rig.gate(task).outside_sandbox);
    rig.approve(task);
    assert_eq!(answer(&rig, &request), OUTSIDE);

    let again = rig.try_to(task, PUSH);
    rig.deny(task, "Once is enough");
    assert_eq!(answer(&rig, &again), DENIED);
    assert_eq!(try_at_once(&mut rig, task, "cargo test"), INSIDE);
}

#[test]
fn a_parked_approval_lets_it_out_after_a_restart() {
    let (mut rig, task) = parked();
    rig.crash();
    rig.start_after(HOUR);
    assert!(rig.approve(task).outside_sandbox);
    rig.answer(task);
    assert_eq!(try_at_once(&mut rig, task, PUSH), OUTSIDE);
}

#[test]
fn an_allow_rule_and_auto_mode_let_it_out() {
    let (mut rig, task) = at_work();
    rig.call(AddGateRule { effect: RuleEffect::Allow, pattern: PUSH.into(), project: None });
    assert_eq!(try_at_once(&mut rig, task, PUSH), OUTSIDE);

    rig.set(SettingKey::GateMode, "auto");
    assert_eq!(try_at_once(&mut rig, task, "npm publish"), OUTSIDE);
    assert_eq!(try_at_once(&mut rig, task, "cargo test"), INSIDE);
}

#[test]
fn a_command_that_the_agent_asked_about_runs_outside_once() {
    let (mut rig, task) = at_work();
    assert!(rig.request_approval(task, "make refresh").outside_sandbox);
    rig.approve(task);
    assert_eq!(try_at_once(&mut rig, task, "make refresh"), OUTSIDE);
    assert_eq!(try_at_once(&mut rig, task, "make refresh"), INSIDE);
}

#[test]
fn an_ask_rule_lets_nothing_out_that_would_have_stayed_inside_without_it() {
    let (mut rig, task) = at_work();
    rig.call(AddGateRule { effect: RuleEffect::Ask, pattern: "npm *".into(), project: None });
    let cli_rule = Some("Your CLI asks first.");
    for (text, rule, expected) in [
        ("npm test", None, INSIDE),
        ("npm publish", None, OUTSIDE),
        ("make", cli_rule, INSIDE),
        (PUSH, cli_rule, OUTSIDE),
    ] {
        let request = super::cli_rules::ask_about(&mut rig, task, text, text, rule);
        assert_eq!(rig.approve(task).outside_sandbox, expected.1, "{text}");
        assert_eq!(answer(&rig, &request), expected, "{text}");
    }
}

#[test]
fn a_strict_approval_lets_out_only_what_would_have_left_unasked() {
    let (mut rig, task) = at_work();
    assert_eq!(try_at_once(&mut rig, task, LOOKUP), OUTSIDE);
    rig.set(SettingKey::GateMode, "strict");
    for (text, expected) in [("cargo test", INSIDE), (LOOKUP, OUTSIDE)] {
        let request = rig.try_to(task, text);
        let gate = rig.approve(task);
        assert_eq!((gate.risk, gate.outside_sandbox), (Risk::Strict, expected.1));
        assert_eq!(answer(&rig, &request), expected);
    }
}

#[test]
fn an_ask_gets_out_only_to_look_something_up() {
    let mut rig = Rig::new();
    rig.call(AddGateRule { effect: RuleEffect::Allow, pattern: PUSH.into(), project: None });
    let task = rig.add_ask("/a");
    rig.answer(task);
    assert_eq!(try_at_once(&mut rig, task, "ls"), INSIDE);
    assert_eq!(try_at_once(&mut rig, task, PUSH), DENIED);

    for (judged_as, expected) in [(Verdict::ReadOnly, OUTSIDE), (Verdict::Everyday, DENIED)] {
        let request = rig.begin_request(task, command(LOOKUP));
        let Input::Judged { verdict, .. } = &mut rig.verdicts[0] else { panic!("no verdict") };
        *verdict = judged_as;
        rig.hand_in_verdicts();
        assert_eq!(answer(&rig, &request), expected);
    }
}

#[test]
fn with_no_sandbox_there_is_no_outside_until_a_later_run_has_one() {
    let mut rig = Rig::new();
    rig.set(SettingKey::Sandbox, "off");
    let task = rig.add("/a");
    rig.answer(task);
    rig.try_to(task, PUSH);
    assert!(!rig.gate(task).outside_sandbox);
    rig.park();

    rig.set(SettingKey::Sandbox, "on");
    rig.approve(task);
    rig.answer(task);
    assert_eq!(try_at_once(&mut rig, task, PUSH), OUTSIDE);
}
