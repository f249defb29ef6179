//! What is asked about: the three modes, and the user's rules.

use super::*;

fn add_rule(rig: &mut Rig, effect: RuleEffect, pattern: &str, project: Option<&str>) -> GateRule {
    rig.call(AddGateRule { effect, pattern: pattern.into(), project: project.map(Into::into) })
}

#[test]
fn each_mode_asks_about_what_it_should() {
    let read = Action::Read { summary: "README.md".into(), paths: Vec::new() };
    let actions = [read, command("ls"), command("cargo test"), edit("/a/x"), edit("/etc/x"), command(PUSH)];
    for (mode, asked) in [
        ("gated", [false, false, false, false, true, true]),
        ("strict", [false, true, true, true, true, true]),
        ("auto", [false; 6]),
    ] {
        let (mut rig, task) = at_work();
        rig.set(SettingKey::GateMode, mode);
        let requests = actions.clone().map(|action| rig.request(task, action));
        assert_eq!(
            requests.map(|id| rig.allowed(&id)),
            asked.map(|asked| (!asked).then_some(true)),
            "{mode}"
        );
        assert_eq!(rig.gates(task).len(), asked.iter().filter(|asked| **asked).count());
    }
}

#[test]
fn a_tasks_mode_beats_the_global_one() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::GateMode, "auto");
    rig.call(SetSetting {
        key: SettingKey::GateMode,
        value: Some("Gated".into()),
        scope: Scope::Task { task },
    });
    assert!(!rig.gets_through(task, PUSH));
}

#[test]
fn auto_mode_logs_and_posts_only_what_it_would_have_asked() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::GateMode, "auto");
    assert!(rig.gets_through(task, "cargo test") && rig.gets_through(task, PUSH));
    let (logged, posted) = (rig.history(task, HistoryKind::Gate), rig.posts_by(task, Author::Drover));
    assert_eq!((logged.len(), posted.len(), rig.inbox().len()), (1, 1, 0));
    assert!(logged[0].message.contains(PUSH) && posted[0].contains(PUSH));
}

#[test]
fn a_change_to_auto_mode_approves_no_gate_that_is_open() {
    let (mut rig, _, request) = at_gate();
    rig.set(SettingKey::GateMode, "auto");
    rig.park();
    assert_eq!(rig.allowed(&request), Some(false));
}

#[test]
fn an_allow_rule_holds_in_its_project_until_it_is_removed() {
    let (mut rig, task) = at_work();
    let other = rig.add("/b");
    let rule = add_rule(&mut rig, RuleEffect::Allow, "git push origin *", Some("a"));
    assert!(rig.gets_through(task, PUSH) && !rig.gets_through(other, PUSH));
    assert!(rig.posts_by(task, Author::Drover)[0].contains("allow rules"));
    rig.call(RemoveGateRule { rule: rule.id });
    assert!(!rig.gets_through(task, PUSH));
    assert_eq!(rig.refusal(RemoveGateRule { rule: rule.id }).code, ProblemCode::NotFound);
}

#[test]
fn an_ask_rule_stops_everyday_work_and_beats_an_allow_rule() {
    let (mut rig, task) = at_work();
    add_rule(&mut rig, RuleEffect::Allow, PUSH, Some("a"));
    for pattern in ["cargo update", "git push *"] {
        add_rule(&mut rig, RuleEffect::Ask, pattern, None);
    }
    assert!(!rig.gets_through(task, "cargo update") && !rig.gets_through(task, PUSH));
    // A further allow rule would change nothing, so none is offered.
    assert!(rig.gates(task).iter().all(|gate| gate.risk == Risk::UserRule && gate.always.is_empty()));
}

#[test]
fn strict_mode_asks_in_spite_of_an_allow_rule() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::GateMode, "strict");
    add_rule(&mut rig, RuleEffect::Allow, PUSH, None);
    assert!(!rig.gets_through(task, PUSH));
    assert_eq!((rig.gate(task).risk, rig.gate(task).always), (Risk::Push, vec![]));
}

#[test]
fn a_rule_is_stored_once_however_it_is_typed_and_nonsense_is_refused() {
    let mut rig = Rig::new();
    add_rule(&mut rig, RuleEffect::Allow, "git push", None);
    let rule = add_rule(&mut rig, RuleEffect::Ask, "  `git   push` ", None);
    rig.refusal(AddGateRule { effect: RuleEffect::Allow, pattern: "make && git push".into(), project: None });
    assert_eq!(rig.ask(ListGateRules {}), [rule]);
}
