//! Slots, priorities and deferred starts.

use crate::rig::*;

#[test]
fn a_run_goes_from_assignment_to_review_and_the_history_tells_it() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.body = Some("They fail on Mondays.".into()));
    let Launch { kind, program, folder, prompt, resume, .. } = rig.process(task).launch.clone();
    assert_eq!(
        (kind, program, folder, resume),
        (RuntimeKind::Claude, "/bin/claude".into(), "/a".into(), None)
    );
    assert!(prompt.contains("Fix the tests") && prompt.contains("They fail on Mondays."), "{prompt}");
    assert_eq!(rig.states(task), ["dispatched"]);
    rig.come_up(task);
    assert_eq!(rig.states(task), ["running"]);
    rig.advance(MINUTE);
    rig.complete(task);

    let report = rig.ask(GetReport { task });
    assert_eq!((report.result.as_deref(), report.runs[0].working_ms), (Some("All green."), MINUTE));
    assert_eq!(
        (report.task.task.activity.action, report.task.task.activity.since),
        (Some(NextAction::Review), rig.now)
    );
    let reasons: Vec<_> = report.history.iter().filter_map(|event| event.reason).map(Reason::code).collect();
    assert_eq!(reasons, ["starting", "working", "finished"]);
}

#[test]
fn four_run_at_once_and_the_fifth_waits_however_long_it_takes() {
    let mut rig = Rig::new();
    rig.set(SettingKey::IdleTimeoutMin, "off");
    let tasks = ["/a", "/b", "/c", "/d", "/e"].map(|folder| rig.add(folder));
    assert_eq!(rig.working(), tasks[..4]);
    for task in rig.working() {
        rig.answer(task);
    }
    rig.advance(100 * HOUR);
    let status = rig.ask(GetStatus {});
    assert_eq!((status.runs_working, status.runs_queued), (4, 1));
    assert_eq!(rig.doing(tasks[4]), "running: queued");
    rig.complete(tasks[0]);
    assert_eq!(rig.working(), tasks[1..]);
}

#[test]
fn a_changed_slot_count_applies_at_once_and_ends_no_run() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let [a, b, c] = ["/a", "/b", "/c"].map(|folder| rig.add(folder));
    rig.set(SettingKey::MaxConcurrentRuns, "2");
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    rig.wind_down();
    assert_eq!(rig.working(), [a, b]);
    rig.complete(a);
    assert_eq!(rig.working(), [b]);
    rig.complete(b);
    assert_eq!(rig.working(), [c]);
}

#[test]
fn an_agents_own_limit_holds_up_only_that_agent() {
    let mut rig = Rig::new();
    let fields = AgentFields { max_concurrent_runs: Some(1), ..AgentFields::default() };
    rig.call(EditAgent { agent: "ada".into(), fields, ..EditAgent::default() });
    let [first, second] = ["/a", "/b"].map(|folder| rig.add(folder));
    let bobs = rig.add_with("/c", |task| task.assignee = agent("bob"));
    assert_eq!(rig.working(), [first, bobs]);
    rig.complete(first);
    assert_eq!(rig.working(), [bobs, second]);
}

#[test]
fn the_queue_goes_by_priority_and_then_age() {
    use Priority::*;
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let [first, low, older, urgent, newer, high, raised] = [Low, Low, Normal, Urgent, Normal, High, Low]
        .map(|priority| rig.add_with("/a", |task| (task.priority, task.place) = (Some(priority), None)));
    rig.edit(raised, |fields| fields.priority = Some(Urgent));
    for task in [first, urgent, raised, high, older, newer, low] {
        assert_eq!(rig.working(), [task]);
        rig.complete(task);
    }
}

#[test]
fn a_deferred_run_starts_on_time_and_holds_nothing_meanwhile() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let later = rig.add_for_later("/a", HOUR);
    assert_eq!(rig.doing(later), "waiting: scheduled");
    assert_eq!(rig.activity(later).resume_at, Some(rig.now + HOUR));
    let other = rig.add("/a");
    rig.complete(other);
    rig.advance(HOUR - 1);
    assert_eq!(rig.states(later), ["deferred"]);
    rig.advance(1);
    assert_eq!(rig.working(), [later]);
}

#[test]
fn a_start_time_is_a_time_on_the_wall_clock() {
    let mut rig = Rig::new();
    let [past, asleep, closed, set_back] = [("/a", -1), ("/b", 1), ("/c", 3), ("/d", 5)]
        .map(|(folder, hours)| rig.add_for_later(folder, hours * HOUR));
    rig.complete(past);
    rig.sleep(2 * HOUR);
    rig.complete(asleep);
    rig.quit();
    rig.start_after(2 * HOUR);
    rig.complete(closed);
    rig.sleep(-HOUR);
    rig.advance(2 * HOUR - 1);
    assert_eq!(rig.states(set_back), ["deferred"]);
    rig.advance(1);
    assert_eq!(rig.working(), [set_back]);
}

#[test]
fn a_deferred_run_keeps_its_time_when_reassigned_and_resume_starts_it_now() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", HOUR);
    rig.assign(task, "bob");
    assert_eq!(rig.activity(task).resume_at, Some(rig.now + HOUR));
    rig.call(ResumeTask { task });
    assert_eq!(rig.process(task).agent, "bob");
}

#[test]
fn an_idle_engine_asks_for_no_tick_and_announces_no_change() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.changes.clear();
    rig.advance(HOUR);
    assert_eq!((rig.wake_in(), rig.changes.len(), rig.has_active_work()), (None, 0, false));
}
