//! Removing folders and pruning checkpoints.

use drover_protocol::folder::{Done, Job};

use super::*;

const WORKTREE: &str = "/data/worktrees/T-1";
const DAY: Millis = 24 * HOUR;

#[test]
fn a_worktree_goes_once_its_task_is_closed_and_its_run_has_ended() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    rig.move_to(task, TaskStatus::Done);
    assert!(rig.has_folder(WORKTREE));
    rig.complete(task);
    assert_eq!((rig.has_folder(WORKTREE), rig.moments(task)), (false, vec!["before", "after", "removal"]));
}

#[test]
fn nothing_is_removed_for_an_open_task_or_one_in_place() {
    let mut rig = Rig::new();
    let [archived, reopened, in_place] = [rig.add_in_worktree("/a"), rig.add_scratch(), rig.add("/a")];
    for task in [archived, reopened, in_place] {
        rig.complete(task);
    }
    rig.edit(archived, |fields| fields.archived = Some(true));
    rig.move_to(in_place, TaskStatus::Done);
    rig.move_to(reopened, TaskStatus::Done);
    rig.advance(6 * DAY);
    rig.move_to(reopened, TaskStatus::InReview);
    rig.advance(30 * DAY);
    rig.call(CleanUp {});
    assert!(rig.jobs_started.iter().all(|job| kind_of(job) != "remove"));
}

#[test]
fn a_scratch_folder_stays_a_week_unless_the_user_cleans_up() {
    let mut rig = Rig::new();
    let [first, second] = [rig.add_scratch(), rig.add_scratch()];
    for task in [first, second] {
        rig.complete(task);
        rig.move_to(task, TaskStatus::Done);
        rig.advance(4 * DAY);
    }
    assert_eq!([1, 2].map(|task| rig.has_folder(format!("/data/scratch/T-{task}"))), [false, true]);
    rig.call(CleanUp {});
    assert!(!rig.has_folder("/data/scratch/T-2"));
}

#[test]
fn a_folder_that_was_kept_is_tried_again_only_when_the_user_asks() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    rig.complete(task);
    rig.slow_jobs = true;
    rig.move_to(task, TaskStatus::Done);
    let unsaved = vec![LeftPath { path: ".env".into(), reason: LeftReason::Ignored }];
    rig.finish_job_with(Ok(Done::Removed { outcome: Removal::Kept { unsaved }, saved: None, tip: None }));
    rig.hurry();
    rig.move_to(task, TaskStatus::Cancelled);
    rig.advance(30 * DAY);
    assert!(rig.has_folder(WORKTREE) && rig.history(task, HistoryKind::Files)[0].message.contains(".env"));
    rig.call(CleanUp {});
    assert!(!rig.has_folder(WORKTREE));
}

#[test]
fn undoing_a_discard_reopens_the_task_and_keeps_its_folder() {
    let mut rig = Rig::new();
    let task = rig.add_in_worktree("/a");
    rig.complete(task);
    let undo = rig.call(DiscardTask { task, with_dependants: None }).undo.unwrap();
    assert_eq!((rig.status(task), rig.has_folder(WORKTREE)), (TaskStatus::Cancelled, false));
    rig.call(RestoreCheckpoint { checkpoint: undo });
    rig.advance(DAY);
    assert_eq!((rig.status(task), rig.has_folder(WORKTREE)), (TaskStatus::InReview, true));
}

#[test]
fn undo_points_and_open_tasks_checkpoints_are_never_pruned() {
    let mut rig = Rig::new();
    let [open, closed, discarded] = [rig.add("/a"), rig.add("/b"), rig.add_scratch()];
    for task in [open, closed, discarded] {
        rig.complete(task);
    }
    rig.call(restore_first(&rig, closed));
    rig.move_to(closed, TaskStatus::Done);
    rig.call(DiscardTask { task: discarded, with_dependants: None });
    rig.slow_jobs = true;
    rig.set(SettingKey::MaxCheckpointGb, "1 MB");
    let Some(Job::Trim { bytes_max: 1_000_000, spare }) = rig.jobs_started.pop() else { panic!("no trim") };
    let dropped = spare.into_iter().map(|(_, name)| name).collect();
    rig.finish_job_with(Ok(Done::Trimmed { dropped, over: true }));
    rig.hurry();
    let left = [open, closed, discarded].map(|task| rig.moments(task));
    assert_eq!(left, [vec!["before", "after"], vec!["restore"], vec!["removal"]]);
}

#[test]
fn checkpoints_are_measured_after_work_and_never_while_idle() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.complete(task);
    (0..50).for_each(|_| rig.advance(HOUR));
    assert_eq!(Vec::from_iter(rig.jobs_started.iter().map(kind_of)), ["checkpoint", "checkpoint", "trim"]);
}

#[test]
fn reopening_calls_off_the_removal_of_a_folder_that_was_discarded_meanwhile() {
    let mut rig = Rig::new();
    let task = rig.add_scratch();
    rig.complete(task);
    rig.move_to(task, TaskStatus::Done);
    rig.call(DiscardTask { task, with_dependants: None });
    rig.call(StartTask { task, fresh: true });
    rig.call(CleanUp {});
    assert!(rig.jobs_started.iter().all(|job| kind_of(job) != "remove"));
}
