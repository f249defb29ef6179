//! The watchdog, timeouts, and stalled runs.

use crate::rig::*;

fn at_work() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    (rig, task)
}

/// The task's run is told to stop after exactly `wait`, and then fails with `reason`.
#[track_caller]
fn assert_cut_off_after(rig: &mut Rig, task: TaskId, wait: Millis, reason: FailureReason) {
    let run = rig.last(task).id;
    rig.advance(wait - 1);
    assert!(!rig.process(task).told_to_stop, "too early");
    rig.advance(1);
    assert!(rig.process(task).told_to_stop, "too late");
    rig.wind_down();
    assert_eq!(rig.ask(GetRun { run: run.0 }).failure_reason, Some(reason));
}

#[test]
fn a_cli_that_does_not_come_up_in_five_minutes_times_out_and_is_tried_once_more() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.advance(MINUTE);
    rig.print(task, Entry::Stderr { text: "Checking for updates".into() });
    assert_cut_off_after(&mut rig, task, 4 * MINUTE, FailureReason::Timeout);
    assert_cut_off_after(&mut rig, task, 5 * MINUTE, FailureReason::Timeout);
    assert_eq!(rig.doing(task), "error: timeout");
}

#[test]
fn an_hour_of_silence_ends_the_run_and_its_retry_gets_a_new_session() {
    let (mut rig, task) = at_work();
    assert_cut_off_after(&mut rig, task, HOUR, FailureReason::AgentInactivity);
    assert_eq!((rig.last(task).attempt, rig.resumes(task)), (2, None));
}

#[test]
fn a_run_that_keeps_working_has_no_limit() {
    let (mut rig, task) = at_work();
    for _ in 0..30 {
        rig.advance(59 * MINUTE);
        rig.write(task, "Still at it.");
        rig.advance(59 * MINUTE);
        rig.output(task, vec![AgentEvent::Progress], false);
    }
    assert_cut_off_after(&mut rig, task, HOUR, FailureReason::AgentInactivity);
}

#[test]
fn endless_pings_and_retry_notices_do_not_hold_off_the_watchdog() {
    let (mut rig, task) = at_work();
    for _ in 0..59 {
        rig.advance(MINUTE);
        rig.output(task, Vec::new(), false);
        rig.write(task, " \n");
        rig.print(task, Entry::Notice { text: "Retrying in 60 s".into() });
        rig.print(task, Entry::Raw { text: r#"{"type":"ping"}"#.into() });
        rig.report(task, &[], false);
    }
    assert!(!rig.activity(task).stalled, "a ping is a sign of life");
    assert_cut_off_after(&mut rig, task, MINUTE, FailureReason::AgentInactivity);
}

#[test]
fn a_tool_in_flight_has_twice_as_long() {
    let (mut rig, task) = at_work();
    rig.call_tool(task, "1", "make");
    assert_cut_off_after(&mut rig, task, 2 * HOUR, FailureReason::AgentInactivity);
}

#[test]
fn the_usual_limit_is_back_once_the_tool_returns() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::IdleTimeoutMin, "10");
    rig.call_tool(task, "1", "make");
    rig.advance(MINUTE);
    rig.tool_result(task, "1", false);
    let returned = rig.now;
    rig.advance(15 * MINUTE);
    assert_eq!(
        (rig.doing(task).as_str(), rig.activity(task).since - returned),
        ("running: stopping", 10 * MINUTE)
    );
}

#[test]
fn the_time_limit_bounds_a_busy_run_and_its_retry_resumes() {
    let (mut rig, task) = at_work();
    let session = rig.last(task).session;
    rig.set(SettingKey::AgentTimeoutMin, "30");
    rig.advance(29 * MINUTE);
    rig.write(task, "Nearly there.");
    assert_cut_off_after(&mut rig, task, MINUTE, FailureReason::Timeout);
    assert_eq!(rig.resumes(task), session);
}

#[test]
fn a_tasks_setting_beats_its_projects_which_beats_the_global_one() {
    let mut rig = Rig::new();
    let [global, project, own] = ["/a", "/b", "/c"].map(|folder| rig.add(folder));
    for (scope, value) in [
        (Scope::Global, "10"),
        (Scope::Project { project: "b".into() }, "20"),
        (Scope::Project { project: "c".into() }, "20"),
        (Scope::Task { task: own }, "off"),
    ] {
        rig.call(SetSetting { key: SettingKey::IdleTimeoutMin, value: Some(value.into()), scope });
    }
    for task in [global, project, own] {
        rig.answer(task);
    }
    rig.advance(15 * MINUTE);
    assert_eq!([global, project, own].map(|task| rig.process(task).told_to_stop), [true, false, false]);
    rig.advance(100 * HOUR);
    assert_eq!([global, project, own].map(|task| rig.process(task).told_to_stop), [true, true, false]);
}

#[test]
fn sleep_and_clock_changes_count_for_no_deadline() {
    for (limit, left, reason) in
        [("off", 50, FailureReason::AgentInactivity), ("30", 20, FailureReason::Timeout)]
    {
        for jump in [9 * HOUR, -9 * HOUR] {
            let (mut rig, task) = at_work();
            rig.set(SettingKey::AgentTimeoutMin, limit);
            rig.advance(10 * MINUTE);
            rig.sleep(jump);
            assert!(!rig.activity(task).stalled);
            assert_eq!(rig.history(task, HistoryKind::Sleep).len(), usize::from(jump > 0));
            assert_cut_off_after(&mut rig, task, left * MINUTE, reason);
            assert_eq!(rig.runs(task)[0].working_ms, (10 + left) * MINUTE);
        }
    }
}

#[test]
fn a_run_that_had_finished_when_its_deadline_came_is_completed() {
    let (mut rig, task) = at_work();
    rig.advance(HOUR);
    rig.end(task, Outcome::Success { message: "Done.".into() });
    assert_eq!(rig.states(task), ["completed"]);
}

#[test]
fn forty_minutes_without_a_sign_of_life_is_stalled_until_the_next_one() {
    let (mut rig, task) = at_work();
    rig.call_tool(task, "1", "make");
    for _ in 0..2 {
        rig.advance(40 * MINUTE - 1);
        assert!(!rig.activity(task).stalled);
        rig.advance(1);
        assert_eq!((rig.doing(task).as_str(), rig.activity(task).stalled), ("running: working", true));
        rig.output(task, Vec::new(), true);
        assert!(!rig.activity(task).stalled);
    }
}

#[test]
fn a_long_wait_in_the_queue_is_not_stalled() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let [first, queued] = ["/a", "/b"].map(|folder| rig.add(folder));
    rig.answer(first);
    rig.advance(45 * MINUTE);
    assert_eq!([first, queued].map(|task| rig.activity(task).stalled), [true, false]);
}

#[test]
fn a_folder_that_is_not_ready_within_five_minutes_fails_its_run() {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    let task = rig.add("/a");
    rig.advance(5 * MINUTE - 1);
    assert_eq!(rig.states(task), ["dispatched"]);
    rig.advance(1);
    assert_eq!(rig.states(task)[0], "failed: timeout");
}
