//! Stop, Pause and Resume.

use crate::rig::*;

/// A task in each state that is not final, with every slot taken.
fn one_in_each_state(rig: &mut Rig) -> [TaskId; 5] {
    rig.set(SettingKey::MaxConcurrentRuns, "2");
    let deferred = rig.add_for_later("/later", HOUR);
    let [running, in_line, dispatched, queued] = ["/a", "/a", "/b", "/c"].map(|folder| rig.add(folder));
    rig.answer(running);
    let tasks = [deferred, queued, in_line, dispatched, running];
    let states = tasks.map(|task| rig.last(task).state.code());
    assert_eq!(states, ["deferred", "queued", "waiting_local_directory", "dispatched", "running"]);
    tasks
}

/// Gives anything that could wrongly start a task its chance.
fn restart_both_ways(rig: &mut Rig) {
    rig.advance(2 * HOUR);
    rig.quit();
    rig.start_after(HOUR);
    rig.crash();
    rig.start_after(HOUR);
    rig.advance(24 * HOUR);
}

#[test]
fn stop_works_in_every_state_and_lasts_until_resume() {
    let ways: [fn(&mut Rig, &[TaskId]); 3] = [
        |rig, tasks| tasks.iter().for_each(|&task| drop(rig.call(StopTask { task }))),
        |rig, tasks| tasks.iter().for_each(|&task| drop(rig.call(StopRun { run: rig.last(task).id.0 }))),
        |rig, tasks| assert_eq!(rig.call(StopAll {}).len(), tasks.len()),
    ];
    for stop in ways {
        let mut rig = Rig::new();
        let tasks = one_in_each_state(&mut rig);
        stop(&mut rig, &tasks);
        assert_eq!(tasks.map(|task| rig.last(task).stopping), [false, false, false, true, true]);
        assert_eq!(rig.doing(tasks[4]), "running: stopping");
        rig.wind_down();
        restart_both_ways(&mut rig);
        for task in tasks {
            assert_eq!(rig.states(task), ["cancelled: user"]);
            assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("idle: stopped", TaskStatus::Todo));
            rig.call(ResumeTask { task });
            rig.complete(task);
            assert_eq!(rig.doing(task), "completed: finished");
        }
    }
}

#[test]
fn no_retry_follows_a_stop_however_the_run_ends() {
    let endings: [fn(&mut Rig, TaskId); 3] = [
        |rig, task| rig.fail(task, FailureReason::Network),
        |rig, task| rig.end(task, Outcome::ResumeRejected { words: "No such session".into() }),
        |rig, _| {
            rig.crash();
            rig.start_after(0);
        },
    ];
    for ending in endings {
        for timed_out_first in [false, true] {
            let mut rig = Rig::new();
            let task = rig.add("/a");
            rig.complete(task);
            rig.send(task, "Use tabs");
            rig.advance(if timed_out_first { 5 * MINUTE } else { 0 });
            rig.call(StopTask { task });
            ending(&mut rig, task);
            assert_eq!(rig.states(task), ["completed", "cancelled: user"]);
        }
    }
}

#[test]
fn a_run_that_is_being_stopped_is_allowed_nothing_more() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.call(StopTask { task });
    let request = rig.try_to(task, "make");
    assert_eq!(rig.allowed(&request), Some(false));
}

#[test]
fn a_message_right_after_stop_runs_once_the_old_process_is_gone() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = rig.answer(task);
    rig.call(StopTask { task });
    rig.send(task, "Use tabs");
    assert_eq!(rig.states(task), ["running", "queued"]);
    rig.wind_down();
    assert_eq!(rig.states(task), ["cancelled: user", "dispatched"]);
    assert_eq!(rig.resumes(task), Some(session));
}

#[test]
fn resume_continues_a_second_pass_that_was_stopped_before_it_started() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    let holder = rig.add("/a");
    rig.call(StartTask { task, fresh: false });
    rig.call(StopTask { task });
    rig.complete(holder);
    assert_eq!(rig.activity(task).action, Some(NextAction::Resume));
    rig.call(ResumeTask { task });
    assert_eq!(rig.working(), [task]);
}

#[test]
fn stopping_a_task_at_rest_changes_nothing() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    let before = rig.ask(GetReport { task });
    rig.call(StopTask { task });
    rig.call(StopRun { run: rig.last(task).id.0 });
    assert_eq!(rig.ask(GetReport { task }), before);
}

#[test]
fn pause_lets_started_runs_finish_starts_no_other_and_lasts_until_resume() {
    let mut rig = Rig::new();
    let tasks @ [.., dispatched, running] = one_in_each_state(&mut rig);
    rig.send(running, "One more thing");
    for task in tasks {
        rig.call(PauseTask { task });
    }
    rig.wind_down();
    assert_eq!(rig.doing(running), "running: working");
    rig.complete(running);
    rig.fail(dispatched, FailureReason::Network);
    restart_both_ways(&mut rig);
    assert_eq!((rig.launched.len(), rig.has_active_work()), (2, false));
    for task in tasks {
        assert_eq!(
            (rig.doing(task).as_str(), rig.activity(task).action),
            ("paused: user", Some(NextAction::Resume))
        );
        rig.call(ResumeTask { task });
        rig.complete(task);
        assert_eq!(rig.doing(task), "completed: finished");
    }
}

#[test]
fn a_paused_run_cut_off_by_a_crash_waits_for_resume() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.call(PauseTask { task });
    rig.crash();
    rig.start_after(0);
    assert_eq!((rig.doing(task).as_str(), rig.working()), ("paused: user", vec![]));
    rig.call(ResumeTask { task });
    assert_eq!(rig.states(task), ["failed: runtime_recovery", "dispatched"]);
}

#[test]
fn resuming_after_the_last_run_completed_does_not_run_it_again() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.call(PauseTask { task });
    rig.complete(task);
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("paused: user", TaskStatus::InReview));
    rig.call(ResumeTask { task });
    assert_eq!((rig.doing(task).as_str(), rig.runs(task).len()), ("completed: finished", 1));
}

#[test]
fn ending_a_pause_keeps_a_start_time() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", HOUR);
    rig.call(PauseTask { task });
    rig.call(ResumeTask { task });
    assert_eq!(rig.activity(task).resume_at, Some(rig.now + HOUR));
}

#[test]
fn a_message_ends_a_pause_and_a_reassignment_does_not() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.call(PauseTask { task });
    rig.complete(task);
    rig.assign(task, "bob");
    assert_eq!(rig.doing(task), "paused: user");
    rig.send(task, "Go on");
    assert_eq!(rig.process(task).agent, "bob");
}

#[test]
fn resume_goes_on_after_the_run_of_a_mentioned_agent_was_stopped() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let call = ToolCall::Post { text: "Over to @bob.".into(), kind: None };
    rig.try_tool(task, call).unwrap();
    rig.complete(task);
    rig.call(StopRun { run: rig.last(task).id.0 });
    rig.wind_down();
    assert_eq!(rig.activity(task).action, Some(NextAction::Resume));
    rig.call(ResumeTask { task });
    assert_eq!(rig.process(task).agent, "ada");
}

#[test]
fn stopping_all_withdraws_a_parked_gate() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.try_to(task, PUSH);
    rig.advance(15 * MINUTE);
    rig.wind_down();
    assert_eq!(rig.call(StopAll {}).len(), 1);
    assert_eq!((rig.gates(task), rig.doing(task).as_str()), (vec![], "idle: stopped"));
}

#[test]
fn a_retry_and_a_rerun_are_told_why_the_first_run_was_started() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.try_tool(task, ToolCall::Post { text: "@bob review this".into(), kind: None }).unwrap();
    rig.complete(task);
    for reason in [FailureReason::Network, FailureReason::Auth] {
        assert!(rig.prompt(task).contains("You were mentioned"), "{}", rig.prompt(task));
        rig.fail(task, reason);
    }
    rig.rerun(task, false);
    assert!(rig.prompt(task).contains("You were mentioned"), "{}", rig.prompt(task));
}
