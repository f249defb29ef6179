//! Crashes, quitting, and the engine's own errors.

use drover_engine::Input;

use crate::rig::*;

#[test]
fn an_interrupted_run_is_retried_once_in_its_session_and_blocks_nothing() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let session = rig.answer(task);
    rig.write(task, "Half way.");
    rig.crash();
    rig.start_after(HOUR);
    assert_eq!(rig.states(task), ["failed: runtime_recovery", "dispatched"]);
    assert_eq!(rig.resumes(task), Some(session));
    assert_eq!(rig.transcript(&rig.runs(task)[0].id).len(), 2, "the prompt and the text are kept");

    let next = rig.add("/a");
    rig.crash();
    rig.start_after(0);
    assert_eq!(rig.states(task), ["failed: runtime_recovery"; 2]);
    assert_eq!((rig.doing(task).as_str(), rig.working()), ("error: runtime_recovery", vec![next]));
}

#[test]
fn waits_keep_their_times_their_counts_and_their_order_through_a_crash() {
    let mut rig = Rig::new();
    let backing_off = rig.add("/b");
    rig.fail(backing_off, FailureReason::Overloaded);
    let [holder, first] = ["/a", "/a"].map(|folder| rig.add(folder));
    let second = rig.add_with("/a", |task| task.priority = Some(Priority::Urgent));
    let before = rig.activity(backing_off);
    rig.crash();
    rig.start_after(10 * SECOND);
    assert_eq!(rig.activity(backing_off), before);
    for task in [first, second, holder] {
        rig.complete(task);
    }
    rig.advance(20 * SECOND);
    assert_eq!((rig.working(), rig.last(backing_off).attempt), (vec![backing_off], 2));
}

#[test]
fn nothing_that_waited_for_the_user_is_restarted() {
    let mut rig = Rig::new();
    let tasks @ [completed, failed] = ["/a", "/b"].map(|folder| rig.add(folder));
    rig.complete(completed);
    rig.fail(failed, FailureReason::Auth);
    let before = tasks.map(|task| rig.ask(GetReport { task }));
    rig.crash();
    assert!(!rig.has_active_work());
    rig.start_after(HOUR);
    assert_eq!(tasks.map(|task| rig.ask(GetReport { task })), before);
}

#[test]
fn with_no_engine_an_active_task_is_stale_and_nothing_is_said_to_run() {
    let mut rig = Rig::new();
    let tasks @ [working, _, failed] = ["/a", "/a", "/b"].map(|folder| rig.add(folder));
    rig.answer(working);
    rig.fail(failed, FailureReason::Auth);
    rig.advance(45 * MINUTE);
    rig.crash();
    let status = rig.ask(GetStatus {});
    let flags: Vec<_> =
        status.tasks.iter().map(|task| (task.activity.stale, task.activity.stalled)).collect();
    assert_eq!(flags, [(true, false), (true, false), (false, false)]);
    assert_eq!((status.runs_working, rig.has_active_work()), (0, true));
    assert!(rig.ask(GetReport { task: working }).task.task.activity.message.contains("not running"));
    rig.start_after(0);
    assert_eq!(tasks.map(|task| rig.activity(task).stale), [false; 3]);
}

#[test]
fn a_clean_quit_waits_for_the_processes_starts_nothing_and_carries_on_next_time() {
    let mut rig = Rig::new();
    let [cut_off, just_in_time, in_line] = ["/a", "/b", "/b"].map(|folder| rig.add(folder));
    let session = rig.answer(cut_off);
    rig.call(Shutdown {});
    rig.complete(just_in_time);
    assert!(rig.is_alive());
    rig.wind_down();
    assert_eq!((rig.is_alive(), rig.launched.len()), (false, 2));
    assert_eq!(rig.states(cut_off), ["failed: runtime_offline", "queued"]);
    assert_eq!(rig.states(just_in_time), ["completed"]);

    rig.start_after(24 * HOUR);
    assert_eq!((rig.working(), rig.resumes(cut_off)), (vec![in_line, cut_off], Some(session)));
}

#[test]
fn after_a_crash_loop_the_active_tasks_show_it_and_wait_for_the_user() {
    let mut rig = Rig::new();
    let [working, in_line, paused, completed] = ["/a", "/a", "/a", "/b"].map(|folder| rig.add(folder));
    rig.call(PauseTask { task: paused });
    rig.complete(completed);
    rig.crash();
    rig.give_up();
    assert!(!rig.has_active_work());
    rig.start_after(HOUR);
    assert_eq!(
        [working, in_line, paused, completed].map(|task| rig.doing(task)),
        ["error: crash_loop", "error: crash_loop", "paused: user", "completed: finished"]
    );
    assert_eq!(rig.working(), []);
    rig.call(ResumeTask { task: working });
    assert_eq!(rig.states(working), ["failed: runtime_recovery", "dispatched"]);
}

#[test]
fn five_engine_errors_in_a_row_stop_that_task_and_the_others_go_on() {
    let mut rig = Rig::new();
    let [broken, sound] = ["/a", "/b"].map(|folder| rig.add_for_later(folder, MINUTE));
    rig.break_starts_of(Some(broken));
    rig.advance(2 * MINUTE);
    assert_eq!((rig.doing(broken).as_str(), rig.working()), ("error: step_errors", vec![sound]));
    let errors = rig.history(broken, HistoryKind::StepError);
    assert_eq!(errors.len(), 5);
    assert!(errors[0].message.contains("a bad sector"));
}

#[test]
fn a_task_that_cannot_start_does_not_keep_its_folder_from_others() {
    let mut rig = Rig::new();
    let [broken, sound] = ["/a", "/a"].map(|folder| rig.add_for_later(folder, MINUTE));
    rig.break_starts_of(Some(broken));
    rig.advance(MINUTE);
    assert_eq!(rig.working(), [sound]);
}

#[test]
fn engine_errors_end_a_started_run_whose_deadline_cannot_be_kept() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    rig.tamper(
        "CREATE TRIGGER fault BEFORE UPDATE ON runs WHEN NEW.ending IS NOT NULL AND NEW.finished_at IS NULL
         BEGIN SELECT RAISE(ABORT, 'a bad sector'); END",
    );
    rig.advance(HOUR + 4 * SECOND);
    rig.wind_down();
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.working()), ("error: step_errors", vec![]));
    assert_eq!(rig.history(task, HistoryKind::StepError).len(), 5);
}

#[test]
fn errors_that_are_not_in_a_row_do_not_add_up() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for _ in 0..3 {
        rig.complete(task);
        rig.break_starts_of(Some(task));
        rig.send(task, "Again");
        for _ in 0..3 {
            rig.tick();
        }
        rig.break_starts_of(None);
        rig.advance(10 * SECOND);
    }
    assert_eq!((rig.history(task, HistoryKind::StepError).len(), rig.working()), (12, vec![task]));
}

#[test]
fn resume_gives_a_task_with_step_errors_another_go() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", 1);
    rig.break_starts_of(Some(task));
    rig.advance(MINUTE);
    rig.break_starts_of(None);
    rig.advance(HOUR);
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("error: step_errors", TaskStatus::Todo));
    rig.call(ResumeTask { task });
    assert_eq!(rig.states(task), ["dispatched"]);
}

#[test]
fn late_or_repeated_signals_do_not_change_a_finished_run() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    let (before, run) = (rig.ask(GetReport { task }), rig.last(task).id);
    let events = vec![AgentEvent::Entry(Entry::Notice { text: "Late".into() })];
    rig.step(Input::Output { run: run.clone(), events, tool_in_flight: false }).unwrap();
    rig.step(Input::Ended { run, outcome: Outcome::Interrupted }).unwrap();
    assert_eq!(rig.ask(GetReport { task }), before);
}
