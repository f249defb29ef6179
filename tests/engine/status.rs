//! How runs move a task across the board, and what the user's moves do to its runs.

use TaskStatus::*;

use crate::rig::*;

#[test]
fn a_task_is_in_progress_from_its_start_and_in_review_once_all_its_work_completes() {
    let mut rig = Rig::new();
    let [first, task] = ["/a", "/a"].map(|folder| rig.add(folder));
    assert_eq!(rig.status(task), Todo);
    rig.complete(first);
    assert_eq!(rig.status(task), InProgress);
    rig.send(task, "One more thing");
    rig.complete(task);
    assert_eq!(rig.status(task), InProgress);
    rig.complete(task);
    assert_eq!(rig.status(task), InReview);
}

#[test]
fn an_assignment_in_the_backlog_waits_until_the_task_leaves_it() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| task.status = Some(Backlog));
    rig.assign(task, "bob");
    assert_eq!((rig.runs(task).len(), rig.doing(task).as_str()), (0, "idle: not_started"));
    rig.move_to(task, Todo);
    assert_eq!(rig.process(task).agent, "bob");

    let waiting = rig.add("/a");
    rig.move_to(waiting, Backlog);
    assert_eq!(rig.states(waiting), ["cancelled: task_moved_to_backlog"]);
    assert_eq!(rig.status(waiting), Backlog);
}

#[test]
fn the_user_may_set_any_status_and_a_started_run_carries_on() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    for &status in TaskStatus::ALL {
        rig.move_to(task, status);
        rig.wind_down();
        assert_eq!((rig.status(task), rig.states(task)), (status, vec!["dispatched".to_owned()]));
    }
}

#[test]
fn a_failure_leaves_a_status_that_the_user_chose() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.move_to(task, Blocked);
    rig.fail(task, FailureReason::Auth);
    assert_eq!(rig.status(task), Blocked);
}

#[test]
fn closing_drops_what_was_still_to_come_and_the_task_stays_closed() {
    for closed in [Done, Cancelled] {
        let mut rig = Rig::new();
        let [completes, fails, backing_off] = ["/a", "/b", "/c"].map(|folder| rig.add(folder));
        rig.send(completes, "One more thing");
        rig.fail(backing_off, FailureReason::Overloaded);
        for task in [completes, fails, backing_off] {
            rig.move_to(task, closed);
        }
        rig.complete(completes);
        rig.fail(fails, FailureReason::Network);
        rig.advance(HOUR);
        assert_eq!(rig.states(completes), ["completed", "cancelled: task_closed"]);
        assert_eq!(rig.states(fails), ["failed: agent_error.network"]);
        assert_eq!(rig.states(backing_off), ["failed: agent_error.overloaded", "cancelled: task_closed"]);
        assert_eq!([completes, fails, backing_off].map(|task| rig.status(task)), [closed; 3]);
        assert_eq!(rig.ask(GetStatus {}).tasks, []);
    }
}

#[test]
fn a_message_reopens_a_closed_task() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.move_to(task, Done);
    rig.send(task, "It broke again");
    assert_eq!((rig.status(task), rig.working()), (InProgress, vec![task]));
}

#[test]
fn after_a_reassignment_the_started_run_finishes_before_the_new_agent_begins() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.assign(task, "bob");
    rig.wind_down();
    assert_eq!((rig.process(task).agent.as_str(), rig.doing(task).as_str()), ("ada", "running: starting"));
    rig.complete(task);
    assert_eq!(rig.process(task).agent, "bob");
}

#[test]
fn archiving_a_task_its_agent_or_its_project_cancels_its_runs() {
    type Archive = fn(&mut Rig, TaskId);
    let ways: [(Archive, &str); 3] = [
        (|rig, task| rig.edit(task, |fields| fields.archived = Some(true)), "cancelled: task_archived"),
        (|rig, _| drop(rig.call(RemoveProject { project: "a".into() })), "cancelled: task_archived"),
        (
            |rig, _| {
                drop(rig.call(EditAgent {
                    agent: "ada".into(),
                    archived: Some(true),
                    ..EditAgent::default()
                }))
            },
            "cancelled: agent_archived",
        ),
    ];
    for (archive, cancelled) in ways {
        let mut rig = Rig::new();
        let task = rig.add("/a");
        rig.send(task, "One more thing");
        archive(&mut rig, task);
        rig.wind_down();
        assert_eq!(rig.states(task), [cancelled; 2]);
        assert_eq!(rig.last(task).failure_reason, Some(FailureReason::Cancelled));
        assert_eq!(rig.refusal(Rerun { run: rig.last(task).id.0, fresh: false }).code, ProblemCode::Refused);
    }
}

#[test]
fn deleting_a_task_stops_its_run_and_its_number_is_not_used_again() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.send(task, "One more thing");
    rig.call(DeleteTask { task });
    assert!(rig.process(task).told_to_stop);
    rig.complete(task);
    rig.advance(MINUTE);
    assert_eq!(rig.try_ask(GetTask { task }).unwrap_err().code, ProblemCode::NotFound);
    assert_eq!((rig.working(), rig.wake_in()), (vec![], None));
    assert_ne!(rig.add("/a"), task);
}
