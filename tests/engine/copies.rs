//! Duplicates, other tries, effort, and what a rename keeps.

use crate::rig::*;

#[test]
fn a_duplicate_has_the_text_agent_and_settings_and_waits_in_the_backlog() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| {
        (task.body, task.model, task.effort) =
            (Some("In full.".into()), Some("big".into()), Some(" High".into()));
        task.settings = Some([(SettingKey::GateMode, "strict".into())].into());
    });
    rig.complete(task);
    let copy = rig.call(DuplicateTask { task }).id;

    let TaskDetail { task: shown, body, .. } = rig.ask(GetTask { task: copy });
    assert_eq!((shown.status, body.as_str(), rig.runs(copy).len()), (TaskStatus::Backlog, "In full.", 0));
    let settings = rig.ask(ListSettings { scope: Scope::Task { task: copy } });
    let mode = settings.into_iter().find(|setting| setting.key == SettingKey::GateMode).unwrap();
    assert_eq!((mode.value.as_str(), mode.inherited.as_str()), ("strict", "gated"));
    rig.move_to(copy, TaskStatus::Todo);
    let launch = &rig.processes[0].launch;
    assert_eq!(
        (launch.model.as_deref(), launch.effort.as_deref(), &launch.resume),
        (Some("big"), Some("high"), &None)
    );
}

#[test]
fn every_try_knows_of_the_others_and_has_a_worktree() {
    let mut rig = Rig::new();
    let again = |task| TryTask { task, assignee: agent("bob").unwrap(), model: None, effort: None };
    let unstarted = rig.add_with("/a", |task| task.assignee = None);
    assert_eq!(rig.refusal(again(unstarted)).code, ProblemCode::Refused);

    let first = rig.add_with("/a", |task| task.model = Some("only-for-ada".into()));
    let second = rig.call(again(first)).id;
    let third = rig.call(again(second)).id;
    let others = |task| Vec::from_iter(rig.ask(GetTask { task }).alternatives.iter().map(|other| other.id));
    assert_eq!([first, second, third].map(others), [[second, third], [first, third], [first, second]]);
    let launch = &rig.processes[1].launch;
    assert!(launch.folder.starts_with("/data/worktrees") && launch.model.is_none(), "{launch:?}");
}

#[test]
fn a_tasks_effort_beats_its_agents_until_it_is_cleared() {
    let mut rig = Rig::new();
    let fields = AgentFields { effort: Some("LOW".into()), ..AgentFields::default() };
    rig.call(EditAgent { agent: "ada".into(), fields, ..EditAgent::default() });
    let task = rig.add_with("/a", |task| task.effort = Some("max".into()));
    rig.complete(task);
    rig.edit(task, |fields| fields.effort = Some(String::new()));
    rig.send(task, "More.");
    assert_eq!(
        Vec::from_iter(rig.launched.iter().map(|it| it.launch.effort.as_deref())),
        [Some("max"), Some("low")]
    );
    for typed in ["--dangerous", "very high"] {
        let fields = TaskFields { effort: Some(typed.into()), ..TaskFields::default() };
        assert_eq!(rig.refusal(EditTask { task, fields }).code, ProblemCode::Invalid);
    }
}

#[test]
fn renaming_a_task_keeps_an_instruction_that_was_its_title() {
    let mut rig = Rig::new();
    for (title, typed_body, body) in [
        ("Tests", None, "Fix the tests"),
        ("Tests", Some(""), "Fix the tests"),
        ("Tests", Some("Other work"), "Other work"),
        ("FIX the tests today", None, ""),
    ] {
        let task = rig.add_with("/a", |task| task.assignee = None);
        rig.edit(task, |fields| {
            (fields.title, fields.body) = (Some(title.into()), typed_body.map(Into::into))
        });
        assert_eq!(rig.ask(GetTask { task }).body, body, "{title}");
    }
}

#[test]
fn a_tasks_model_and_effort_do_not_follow_it_to_another_cli() {
    let mut rig = Rig::new();
    let task =
        rig.add_with("/a", |task| (task.model, task.effort) = (Some("opus".into()), Some("max".into())));
    rig.complete(task);
    rig.assign(task, "bob");
    assert_eq!((&rig.process(task).launch.model, &rig.process(task).launch.effort), (&None, &None));
}
