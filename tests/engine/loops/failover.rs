//! Provider holds, and who works meanwhile.

use super::*;

#[test]
fn a_weekly_limit_is_one_hold_across_restarts_and_then_one_resume() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    let session = rig.answer(task);
    rig.hit_limit(task, Some(7 * 24 * HOUR));
    for _ in 0..6 {
        rig.advance(12 * HOUR);
        rig.crash();
        rig.start_after(12 * HOUR);
        assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("rate_limited: usage_limit", vec![]));
    }
    rig.assert_starts_in(task, 24 * HOUR);
    assert_eq!((rig.launched.len(), rig.history(task, HistoryKind::Hold).len()), (2, 1));
    assert_eq!(rig.resumes(task), Some(session));
}

#[test]
fn a_limit_with_no_reset_holds_every_task_on_that_account_for_an_hour() {
    let mut rig = Rig::new();
    let env = Some([("ANTHROPIC_API_KEY".into(), Some("another".into()))].into());
    rig.call(AddAgent {
        name: "cy".into(),
        runtime: "claude".into(),
        fields: AgentFields { env, ..AgentFields::default() },
    });
    let task = rig.add("/a");
    rig.hit_limit(task, None);
    let (same, other) = (rig.add("/b"), rig.add_with("/c", |task| task.assignee = agent("cy")));
    rig.complete(other);
    rig.assert_starts_in(same, HOUR);
    assert_eq!(rig.working().len(), 2);
}

#[test]
fn resume_lifts_a_hold() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.hit_limit(task, None);
    assert!(rig.hold_on("claude").is_some());
    rig.assert_resumes(task);
    assert_eq!(rig.hold_on("claude"), None);
}

#[test]
fn an_unreachable_provider_is_tried_for_as_long_as_it_takes() {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    for minutes in [1, 2, 4, 8].into_iter().chain([15; 10]) {
        rig.fail(task, FailureReason::Unreachable);
        rig.reboot();
        assert_eq!(rig.doing(task), "waiting: provider_unreachable");
        rig.assert_starts_in(task, minutes * MINUTE);
    }
    rig.end_with(task, work());
    rig.fail(task, FailureReason::Unreachable);
    rig.assert_starts_in(task, MINUTE);
}

#[test]
fn a_fallback_takes_over_with_a_note_and_gives_the_turn_back_at_the_reset() {
    let mut rig = Rig::new();
    rig.fall_back("ada", "bob");
    let task = rig.add_loop(&[]);
    let session = rig.answer(task);
    rig.try_tool(
        task,
        ToolCall::Plan { items: vec![PlanItem { text: "Port the client".into(), done: false }] },
    )
    .unwrap();
    rig.try_tool(task, work()).unwrap();
    rig.write(task, "The server is ported.");
    rig.hit_limit(task, None);
    assert_eq!(
        (rig.last(task).agent.as_str(), rig.last(task).stands_in_for.as_deref()),
        ("bob", Some("ada"))
    );
    for part in [
        "Fix the tests",
        "[ada] One more step.",
        "- [ ] Port the client",
        "taking over from ada",
        "The server is ported.",
        "- a.txt",
    ] {
        assert!(rig.prompt(task).contains(part), "{part} is not in {}", rig.prompt(task));
    }
    rig.end_with(task, post("The client is ported.", PostKind::Work));
    assert_eq!(rig.process(task).agent, "bob");
    rig.crash();
    rig.start_after(HOUR);
    rig.advance(SECOND);
    rig.end_with(task, work());
    assert_eq!(rig.resumes(task), Some(session));
    assert!(rig.prompt(task).contains("[bob] The client is ported."));
}

#[test]
fn a_team_with_nobody_left_waits_for_the_first_reset() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    rig.hit_limit(task, Some(2 * HOUR));
    assert_eq!(rig.process(task).agent, "bob");
    rig.hit_limit(task, Some(5 * HOUR));
    rig.assert_starts_in(task, 2 * HOUR);
    assert_eq!(rig.process(task).agent, "ada");
}

#[test]
fn a_failure_that_the_user_must_fix_moves_the_turn_and_then_stops_in_error() {
    let mut rig = Rig::new();
    let task = rig.add_for_pair(&[]);
    rig.fail(task, FailureReason::Auth);
    rig.end_with(task, work());
    assert_eq!(rig.process(task).agent, "bob");
    rig.fail(task, FailureReason::Quota);
    assert_eq!((rig.doing(task).as_str(), rig.inbox()), ("error: agent_error.quota", vec!["error"]));
}

#[test]
fn a_loop_leaves_the_rest_of_a_usage_window_and_a_single_pass_does_not() {
    let mut rig = Rig::new();
    rig.set(MaxWindowPercent, "80");
    let (task, resets_at) = (rig.add_loop(&[]), Some(rig.now + 3 * HOUR));
    for used_percent in [79.0, 80.0] {
        let window = UsageWindow { name: "5 h".into(), used_percent, resets_at, models: None };
        rig.output(task, vec![AgentEvent::Windows(vec![window])], false);
        assert!(!rig.process(task).told_to_stop);
        rig.end_with(task, work());
    }
    assert_eq!(rig.doing(task), "rate_limited: usage_limit");
    let single = rig.add("/b");
    rig.complete(single);
    rig.assert_starts_in(task, 3 * HOUR);
}

#[test]
fn a_pass_that_a_fallback_has_completed_leaves_nothing_to_resume() {
    let mut rig = Rig::new();
    rig.fall_back("ada", "bob");
    let task = rig.add("/a");
    rig.hit_limit(task, None);
    rig.complete(task);
    assert!(rig.refusal(ResumeTask { task }).message.contains("has completed"));
}

fn add_on_model(rig: &mut Rig, folder: &str, model: &str) -> TaskId {
    rig.add_with(folder, |task| task.model = Some(model.into()))
}

fn hit_model_limit(rig: &mut Rig, task: TaskId, models: &str) {
    let (reset_at, models) = (Some(rig.now + 5 * HOUR), Some(models.to_owned()));
    rig.end(
        task,
        Outcome::Failed(Failure { reset_at, models, ..Failure::new(FailureReason::UsageLimit, "Spent") }),
    );
}

#[test]
fn a_limit_on_one_model_holds_only_that_model() {
    let mut rig = Rig::new();
    let by_default = rig.add("/a");
    hit_model_limit(&mut rig, by_default, "opus");
    let held = [by_default, rig.add("/b"), add_on_model(&mut rig, "/c", "claude-opus-5-6")];
    let free = add_on_model(&mut rig, "/d", "sonnet");
    assert_eq!(held.map(|task| rig.doing(task)), ["rate_limited: usage_limit"; 3]);
    assert_eq!((rig.working(), rig.hold_on("claude")), (vec![free], None));
    assert_eq!(rig.ask(GetStatus {}).providers[0].model_holds[0].models, "opus");

    rig.complete(free);
    rig.edit(held[2], |task| task.model = Some("haiku".into()));
    rig.complete(held[2]);
    rig.assert_starts_in(by_default, 5 * HOUR);
}

#[test]
fn a_fallback_on_another_model_of_the_same_account_takes_over() {
    let mut rig = Rig::new();
    let fields = AgentFields { model: Some("sonnet".into()), ..AgentFields::default() };
    rig.call(AddAgent { name: "cy".into(), runtime: "claude".into(), fields });
    rig.fall_back("ada", "cy");
    let task = rig.add("/a");
    hit_model_limit(&mut rig, task, "opus");
    assert_eq!(rig.process(task).agent, "cy");
}

#[test]
fn one_model_s_window_is_not_left_to_the_user_by_a_loop_on_another() {
    let mut rig = Rig::new();
    rig.set(MaxWindowPercent, "80");
    let (task, resets_at) = (rig.add_loop(&[]), Some(rig.now + 3 * HOUR));
    rig.edit(task, |task| task.model = Some("sonnet".into()));
    for (models, doing) in [("opus", "running: starting"), ("sonnet", "rate_limited: usage_limit")] {
        let window =
            UsageWindow { name: models.into(), used_percent: 90.0, resets_at, models: Some(models.into()) };
        rig.output(task, vec![AgentEvent::Windows(vec![window])], false);
        rig.end_with(task, work());
        assert_eq!(rig.doing(task), doing);
    }
}

#[test]
fn allowing_paid_credits_frees_a_task_until_they_too_are_spent() {
    let mut rig = Rig::new();
    let (first, second) = (rig.add("/a"), rig.add("/b"));
    for task in [first, second] {
        rig.hit_limit(task, Some(5 * HOUR));
    }
    rig.call(SetSetting {
        key: SettingKey::PaidOverage,
        value: Some("on".into()),
        scope: Scope::Task { task: first },
    });
    assert_eq!(rig.working(), [first]);
    assert!(rig.process(first).launch.paid_overage);
    rig.hit_limit(first, Some(5 * HOUR));
    rig.assert_starts_in(first, 5 * HOUR);
}

#[test]
fn a_turn_that_ends_on_the_limit_completes_and_holds_the_next_task() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.output(task, vec![AgentEvent::Limited(Failure::new(FailureReason::UsageLimit, "On credits"))], false);
    rig.complete(task);
    let next = rig.add("/b");
    assert_eq!(
        [task, next].map(|task| rig.doing(task)),
        ["completed: finished", "rate_limited: usage_limit"]
    );
}
