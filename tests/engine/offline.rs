//! Runtimes that go away and come back.

use crate::rig::*;

const GRACE: Millis = 180 * MINUTE;

fn uninstall(rig: &mut Rig) {
    rig.world.programs.remove("claude");
    rig.tick();
}

/// A task for `ada` that is queued behind one of `bob`'s, which never ends.
fn queued() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    rig.set(SettingKey::IdleTimeoutMin, "off");
    let endless = rig.add_with("/b", |task| task.assignee = agent("bob"));
    rig.answer(endless);
    let task = rig.add("/a");
    (rig, task)
}

#[track_caller]
fn assert_expires_after(rig: &mut Rig, task: TaskId, wait: Millis) {
    rig.advance(wait - 1);
    assert_eq!(
        (rig.last(task).state, rig.doing(task).as_str()),
        (RunState::Queued, "waiting: runtime_offline")
    );
    rig.advance(1);
    assert_eq!(rig.states(task), ["failed: queued_expired"]);
    assert_eq!(rig.doing(task), "error: queued_expired");
}

#[test]
fn an_old_run_expires_by_its_runtimes_time_offline() {
    let (mut rig, task) = queued();
    rig.advance(10 * HOUR);
    uninstall(&mut rig);
    assert_expires_after(&mut rig, task, GRACE);
}

#[test]
fn a_run_queued_on_a_runtime_long_offline_expires_by_its_own_time_in_the_queue() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", 10 * HOUR);
    uninstall(&mut rig);
    rig.advance(10 * HOUR);
    assert_expires_after(&mut rig, task, GRACE);
}

#[test]
fn time_asleep_or_closed_does_not_count_and_the_rest_is_kept() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", 1);
    uninstall(&mut rig);
    rig.advance(1 + 30 * MINUTE);
    rig.sleep(10 * HOUR);
    rig.advance(30 * MINUTE);
    rig.quit();
    rig.start_after(10 * HOUR);
    rig.advance(30 * MINUTE);
    rig.crash();
    rig.start_after(10 * HOUR);
    assert_expires_after(&mut rig, task, GRACE - 90 * MINUTE);
}

#[test]
fn coming_back_starts_the_grace_anew() {
    let (mut rig, task) = queued();
    rig.set(SettingKey::ReconnectGraceMin, "20");
    rig.turn("claude", false);
    rig.advance(19 * MINUTE);
    rig.turn("claude", true);
    assert_eq!(rig.doing(task), "running: queued");
    rig.turn("claude", false);
    assert_expires_after(&mut rig, task, 20 * MINUTE);
}

#[test]
fn time_paused_does_not_count() {
    let (mut rig, task) = queued();
    uninstall(&mut rig);
    rig.call(PauseTask { task });
    rig.advance(10 * HOUR);
    rig.call(ResumeTask { task });
    assert_expires_after(&mut rig, task, GRACE);
}

#[test]
fn a_queued_run_starts_at_the_heartbeat_that_finds_its_cli_back() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", MINUTE);
    uninstall(&mut rig);
    rig.advance(HOUR);
    assert_eq!(rig.activity(task).action, Some(NextAction::FixRuntime { runtime: "claude".into() }));
    rig.world.programs.insert("claude");
    rig.advance(15 * SECOND);
    assert_eq!(rig.states(task), ["dispatched"]);
}

#[test]
fn an_immediate_action_on_an_offline_runtime_is_refused_and_leaves_nothing() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.fail(task, FailureReason::Auth);
    let (another, before) = (rig.draft("/a"), rig.ask(GetReport { task }));
    uninstall(&mut rig);
    for problem in [
        rig.refusal(another),
        rig.refusal(StartTask { task, fresh: false }),
        rig.refusal(ResumeTask { task }),
        rig.refusal(SendMessage::new(task, "Again")),
        rig.refusal(Rerun { run: before.runs[0].id.0.clone(), fresh: false }),
    ] {
        assert_eq!(problem.code, ProblemCode::RuntimeOffline);
        assert!(problem.message.contains("not installed"), "{problem}");
    }
    assert_eq!(rig.ask(GetReport { task }), before);
    assert_eq!((rig.ask(ListTasks::default()).len(), rig.deliveries(task).len()), (1, 0));
}

#[test]
fn a_cli_installed_a_moment_ago_is_used_without_waiting_for_a_heartbeat() {
    let mut rig = Rig::new();
    rig.world.programs.insert("gemini");
    let task = rig.add_with("/a", |task| task.assignee = agent("gemini"));
    assert_eq!(rig.process(task).launch.kind, RuntimeKind::Gemini);
}

#[test]
fn turning_a_runtime_off_cuts_its_runs_off_and_one_retry_waits_for_it() {
    let mut rig = Rig::new();
    let (task, other) = (rig.add("/a"), rig.add_with("/b", |task| task.assignee = agent("bob")));
    rig.turn("claude", false);
    rig.wind_down();
    assert_eq!(rig.working(), [other]);
    assert_eq!(rig.states(task), ["failed: runtime_offline", "queued"]);
    rig.turn("claude", true);
    rig.turn("claude", false);
    rig.wind_down();
    assert_eq!(rig.states(task), ["failed: runtime_offline"; 2]);
}

#[test]
fn work_on_a_removed_runtime_goes_on_once_its_agent_has_another() {
    let mut rig = Rig::new();
    rig.world.programs.insert("my-agent");
    rig.call(AddRuntime { name: "mine".into(), command: vec!["my-agent".into()] });
    let task = rig.add_with("/a", |task| task.assignee = agent("mine"));
    rig.answer(task);
    rig.call(RemoveRuntime { runtime: "mine".into(), replacement: None });
    rig.wind_down();
    assert_eq!(rig.states(task), ["failed: runtime_offline", "queued"]);
    rig.call(EditAgent { agent: "mine".into(), runtime: Some("codex".into()), ..EditAgent::default() });
    assert_eq!((rig.process(task).launch.kind, rig.resumes(task)), (RuntimeKind::Codex, None));
}

#[test]
fn a_removed_runtimes_replacement_takes_over_its_agents_and_their_work() {
    let mut rig = Rig::new();
    rig.world.programs.insert("my-agent");
    rig.call(AddRuntime { name: "mine".into(), command: vec!["my-agent".into()] });
    let task = rig.add_with("/a", |task| task.assignee = agent("mine"));
    rig.answer(task);
    let replace_with = |name: &str| RemoveRuntime { runtime: "mine".into(), replacement: Some(name.into()) };
    assert_eq!(rig.refusal(replace_with("mine")).message, "mine cannot replace itself.");
    assert_eq!(rig.refusal(replace_with("nothing")).code, ProblemCode::NotFound);
    assert_eq!(rig.states(task), ["running"]);

    rig.call(replace_with("codex"));
    rig.wind_down();
    assert_eq!(rig.states(task), ["failed: runtime_offline", "dispatched"]);
    assert_eq!((rig.process(task).launch.kind, rig.resumes(task)), (RuntimeKind::Codex, None));
    assert_eq!(rig.last(task).agent, "mine");
    assert!(rig.inbox().is_empty());
}

#[test]
fn a_check_goes_on_when_its_agents_runtime_is_turned_off() {
    let mut rig = Rig::new();
    rig.slow_shells = true;
    rig.set(SettingKey::CheckCommand, "make test");
    let task = rig.add("/a");
    rig.complete(task);
    rig.turn("claude", false);
    rig.end_check(0);
    assert_eq!(rig.states(task), ["completed"]);
}

#[test]
fn a_message_whose_run_expired_is_not_hidden_by_another_agents_success() {
    let mut rig = Rig::new();
    rig.set(SettingKey::ReconnectGraceMin, "1");
    let task = rig.add("/a");
    rig.answer(task);
    rig.send(task, "@bob Review it");
    rig.turn("codex", false);
    rig.advance(MINUTE);
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("error: queued_expired", TaskStatus::Todo));
    rig.turn("codex", true);
    rig.rerun(task, false);
    assert!(rig.prompt(task).contains("Review it"));
}
