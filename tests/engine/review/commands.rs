//! Restoring, merging and discarding.

use drover_protocol::folder::Done;

use super::*;

#[test]
fn what_changes_a_folder_is_refused_while_a_run_holds_it() {
    let mut rig = Rig::new();
    let (in_place, worktree) = (rig.add("/a"), rig.add_in_worktree("/a"));
    assert_eq!(rig.refusal(DiscardTask { task: worktree, with_dependants: None }).code, ProblemCode::Refused);
    rig.complete(in_place);
    rig.complete(worktree);
    let holder = rig.add("/a/child");
    let refusals = [
        rig.refusal(restore_first(&rig, in_place)),
        rig.refusal(CommitTask { task: in_place, message: None }),
        rig.refusal(merge(worktree)),
    ];
    for problem in refusals {
        assert!(
            problem.code == ProblemCode::Refused && problem.message.contains(&holder.to_string()),
            "{problem}"
        );
    }
}

#[test]
fn merges_take_turns_and_runs_wait_for_both() {
    let mut rig = Rig::new();
    let tasks = ["/a", "/a"].map(|folder| rig.add_in_worktree(folder));
    tasks.iter().for_each(|task| drop(rig.complete(*task)));
    rig.slow_jobs = true;
    let asked = tasks.map(|task| rig.begin(merge(task)).unwrap());
    let waiter = rig.add("/a");
    assert_eq!((rig.busy_with(), rig.last(waiter).held_by), (vec!["merge".to_owned()], Some(tasks[0])));
    rig.finish_job();
    assert_eq!((rig.replies.contains_key(&asked[1]), rig.last(waiter).held_by), (false, Some(tasks[1])));
    rig.hurry();
    assert_eq!((tasks.map(|task| rig.status(task)), rig.working()), ([TaskStatus::Done; 2], vec![waiter]));
}

#[test]
fn a_conflict_leaves_the_task_in_review_and_can_be_handed_over() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    let session = rig.complete(task);
    rig.slow_jobs = true;
    rig.begin(merge(task)).unwrap();
    rig.finish_job_with(Ok(Done::Merged {
        outcome: MergeOutcome::Conflict { paths: vec!["a.txt".into()] },
        passed: None,
    }));
    rig.hurry();
    assert_eq!(rig.status(task), TaskStatus::InReview);
    assert_eq!(rig.call(HandOverConflict { task, into: None }), ["a.txt"]);
    assert!(rig.prompt(task).contains("Settle a.txt.") && rig.resumes(task) == Some(session));
}

#[test]
fn a_message_sent_during_a_merge_keeps_the_task_open() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    rig.complete(task);
    rig.slow_jobs = true;
    rig.begin(merge(task)).unwrap();
    rig.send(task, "One more thing");
    rig.hurry();
    assert!(rig.prompt(task).contains("One more thing"));
}

#[test]
fn a_restore_has_its_undo_on_record_before_it_begins_and_outlasts_a_crash() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.slow_jobs = true;
    let crash_after = |rig: &mut Rig, jobs| {
        rig.begin(restore_first(rig, task)).unwrap();
        (0..jobs).for_each(|_| rig.finish_job());
        rig.crash();
        rig.start_after(0);
        (rig.busy_with(), rig.moments(task).len())
    };
    assert_eq!(crash_after(&mut rig, 0), (vec![], 2));
    assert_eq!(crash_after(&mut rig, 1), (vec!["restore".to_owned()], 3));
    rig.hurry();
    assert_eq!(rig.checkpoints(task)[2].restored, Some(restore_first(&rig, task).checkpoint));
}

#[test]
fn the_agent_is_told_once_that_its_files_were_restored() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    rig.call(restore_first(&rig, task));
    for told in [true, false] {
        rig.send(task, "Try again");
        assert_eq!(rig.prompt(task).contains("restored the files"), told);
        rig.complete(task);
    }
}

#[test]
fn a_shutdown_waits_for_a_merge() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    rig.complete(task);
    rig.slow_jobs = true;
    rig.begin(merge(task)).unwrap();
    rig.call(Shutdown {});
    assert!(rig.is_alive());
    rig.hurry();
    assert_eq!((rig.is_alive(), rig.status(task)), (false, TaskStatus::Done));
    rig.start_after(0);
    assert!(!rig.has_folder("/data/worktrees/T-1"));
}

#[test]
fn committing_work_in_place_takes_its_task_out_of_review() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    assert_eq!(rig.inbox(), ["review"]);
    rig.call(CommitTask { task, message: None });
    assert_eq!((rig.status(task), rig.inbox()), (TaskStatus::Done, vec![]));
}

#[test]
fn each_kind_of_folder_refuses_what_does_not_apply_to_it() {
    let mut rig = Rig::new();
    let tasks = [rig.add("/a"), rig.add("/plain"), rig.add_in_worktree("/a"), rig.add_scratch()];
    let allowed = tasks.map(|task| {
        rig.complete(task);
        let commit = rig.try_call(CommitTask { task, message: None }).is_ok();
        (
            commit,
            rig.try_call(merge(task)).is_ok(),
            rig.try_call(DiscardTask { task, with_dependants: None }).is_ok(),
        )
    });
    assert_eq!(
        allowed,
        [(true, false, false), (false, false, false), (false, true, false), (false, false, true)]
    );
}

#[test]
fn comments_reach_the_agent_as_one_message() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    let on = |line, quote: Option<&str>, text: &str| LineComment {
        path: "src/a.rs".into(),
        line,
        removed: Some(line == Some(7)),
        quote: quote.map(Into::into),
        text: text.into(),
    };
    let send = |comments| SendComments { reviewed: None, task, comments, note: None };
    assert_eq!(rig.refusal(send(vec![])).code, ProblemCode::Invalid);
    assert_eq!(rig.refusal(send(vec![on(None, None, " \r\n")])).code, ProblemCode::Invalid);
    rig.call(send(vec![on(Some(7), Some("  check();"), "Keep this\r\n"), on(None, None, "Add a test")]));
    let wanted =
        "`src/a.rs:7` (a line that you removed)\n```\ncheck();\n```\nKeep this\n\n`src/a.rs`\nAdd a test";
    assert!(rig.prompt(task).ends_with(wanted), "{}", rig.prompt(task));
    assert_eq!(rig.deliveries(task).len(), 1);
}
