//! The ask rules that the user has set in their CLI, and the protections that a CLI cannot keep.

use super::*;

const RULE: &str = "Your rule Bash(touch:*) asks first.";

/// The CLI asks about the tool call `call`, for a rule of its own if there is one. Returns the request's id.
pub(super) fn ask_about(rig: &mut Rig, task: TaskId, call: &str, text: &str, rule: Option<&str>) -> String {
    let id = format!("{call}-{}", rule.is_some());
    let (call, ask_rule) = (call.to_owned(), rule.map(str::to_owned));
    let request = PermissionRequest { id: id.clone(), call, action: command(text), ask_rule };
    rig.output(task, vec![AgentEvent::Permission(request)], true);
    rig.hand_in_verdicts();
    id
}

#[test]
fn an_ask_rule_opens_a_gate_that_names_it_in_every_mode_and_over_an_allow_rule() {
    for mode in GateMode::ALL {
        let mut rig = Rig::new();
        rig.set(SettingKey::GateMode, mode.code());
        rig.call(AddGateRule { effect: RuleEffect::Allow, pattern: "git push".into(), project: None });
        let task = rig.add("/a");
        rig.answer(task);
        for (text, risk) in [("touch a", Risk::CliRule), ("git push", Risk::Push)] {
            let request = ask_about(&mut rig, task, text, text, Some(RULE));
            let gate = rig.gate(task);
            assert_eq!((rig.allowed(&request), gate.risk, gate.always.len()), (None, risk, 0), "{mode}");
            assert!(gate.why.ends_with(RULE), "{}", gate.why);
            rig.call(DenyGate { gate: gate.id, note: None });
            assert_eq!(rig.allowed(&request), Some(false));
        }
    }
}

#[test]
fn the_user_is_asked_once_about_one_call_and_again_about_the_next() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    ask_about(&mut rig, task, "first", "git push", None);
    rig.call(ApproveGate { note: None, gate: rig.gate(task).id, always: false });
    let (same, next) = (
        ask_about(&mut rig, task, "first", "git push", Some(RULE)),
        ask_about(&mut rig, task, "next", "git push", Some(RULE)),
    );
    assert_eq!((rig.allowed(&same), rig.allowed(&next)), (Some(true), None));
}

#[test]
fn an_everyday_command_that_fails_after_its_approval_does_not_stop_the_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    ask_about(&mut rig, task, "call", "touch a", Some(RULE));
    rig.call(ApproveGate { note: None, gate: rig.gate(task).id, always: false });
    rig.tool_result(task, "call", true);
    assert_eq!(rig.doing(task), "running: working");
}

#[test]
fn a_lost_protection_waits_for_the_user_once_in_each_project() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    assert!(rig.refusal(WaiveGuard { task }).message.contains("is not waiting"));
    for guard in [Guard::GeminiHooks, Guard::CodexSandbox] {
        rig.end(task, Outcome::Failed(Failure::guard_lost(guard, "Your hook would not run.")));
        assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("error: guard_lost", vec!["error"]));
        assert_eq!(rig.activity(task).action, Some(NextAction::WaiveGuard { guard }));
        rig.call(WaiveGuard { task });
    }
    rig.complete(task);
    let (same, other) = (rig.add("/a"), rig.add("/b"));
    assert_eq!(rig.process(same).launch.waived_guards, [Guard::CodexSandbox, Guard::GeminiHooks]);
    assert_eq!(rig.process(other).launch.waived_guards, []);
}
