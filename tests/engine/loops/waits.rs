//! Iterations that are put off.

use super::*;

/// A loop whose next iteration is due in a minute, after a failure.
fn between_turns() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    let task = rig.add_loop(&[]);
    rig.fail(task, FailureReason::Process);
    rig.advance(SECOND);
    rig.fail(task, FailureReason::Process);
    (rig, task)
}

#[test]
fn a_persons_edit_puts_an_iteration_off_until_it_is_two_minutes_old() {
    let (mut rig, task) = between_turns();
    rig.folder_activity.edit = Some((rig.now + 30 * SECOND, "notes.md".into()));
    rig.advance(2 * MINUTE);
    assert_eq!(rig.doing(task), "waiting: declined");
    assert_eq!(rig.activity(task).message, "Someone has just edited notes.md.");
    rig.assert_starts_in(task, 2 * MINUTE);
}

#[test]
fn resume_starts_in_the_middle_of_a_merge() {
    let (mut rig, task) = between_turns();
    rig.folder_activity.unfinished = Some((rig.now + SECOND, "merge".into()));
    rig.advance(HOUR);
    assert_eq!(rig.doing(task), "waiting: declined");
    rig.assert_resumes(task);
}

#[test]
fn drovers_own_edits_and_a_run_that_the_user_asks_for_are_not_declined() {
    let (mut rig, task) = between_turns();
    rig.folder_activity.edit = Some((rig.now, "a.txt".into()));
    rig.assert_starts_in(task, MINUTE);
    rig.call(StopTask { task });
    rig.wind_down();
    rig.advance(MINUTE);
    rig.folder_activity.edit = Some((rig.now, "notes.md".into()));
    let asked_for = rig.add_loop(&[]);
    assert_eq!(rig.working(), [asked_for]);
}

#[test]
fn a_usage_limit_after_a_wait_does_not_count_as_more_waiting() {
    for own_run in [true, false] {
        let mut rig = Rig::new();
        let (task, other) = (rig.add_loop(&[]), rig.add("/b"));
        rig.end_with(task, wait());
        if own_run {
            rig.complete(other);
            rig.advance(MINUTE);
        }
        rig.hit_limit(if own_run { task } else { other }, Some(5 * HOUR));
        rig.advance(5 * HOUR);
        assert_eq!(rig.doing(task), "running: starting");
    }
}

#[test]
fn time_in_line_for_the_folder_after_a_wait_does_not_count_as_more_waiting() {
    let mut rig = Rig::new();
    let (task, other) = (rig.add_loop(&[(MaxWaitMin, "10")]), rig.add("/a"));
    rig.end_with(task, wait());
    rig.answer(other);
    rig.advance(30 * MINUTE);
    rig.complete(other);
    rig.end_with(task, wait());
    assert_eq!(rig.doing(task), "paused: wait_cap");
}
