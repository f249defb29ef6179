//! A task that comes after another.

use drover_protocol::folder::Job;

use crate::rig::*;

fn add_after(rig: &mut Rig, before: TaskId, workspace: &str) -> TaskId {
    rig.add_with("/a", |task| {
        task.after = Some(vec![before]);
        task.settings = Some([(SettingKey::Workspace, workspace.into())].into());
    })
}

#[test]
fn it_starts_once_the_other_is_merged_and_from_there() {
    let mut rig = Rig::new();
    let first = rig.add_in_worktree("/a");
    let second = add_after(&mut rig, first, "worktree");
    assert_eq!(rig.doing(second), "waiting: predecessor");
    rig.complete(first);
    assert_eq!((rig.doing(second), rig.inbox()), ("paused: predecessor_stuck".into(), vec!["review"]));
    rig.call(MergeTask { task: first, into: Some("release".into()), ..MergeTask::default() });
    assert_eq!(rig.working(), [second]);
    let Some(Job::Open { work_folder }) = rig.jobs_started.iter().rfind(|job| kind_of(job) == "open") else {
        panic!()
    };
    assert_eq!(work_folder.worktree.clone().unwrap().base.as_deref(), Some("release"));
}

#[test]
fn work_in_place_is_there_for_the_next_in_place_but_for_a_worktree_only_once_committed() {
    let mut rig = Rig::new();
    let first = rig.add("/a");
    let (in_place, in_worktree) =
        (add_after(&mut rig, first, "in_place"), add_after(&mut rig, first, "worktree"));
    rig.complete(first);
    assert_eq!(rig.working(), [in_place]);
    assert!(rig.activity(in_worktree).message.contains("not committed"));
    rig.complete(in_place);
    rig.call(CommitTask { task: first, message: None });
    assert_eq!(rig.working(), [in_worktree]);
}

#[test]
fn it_says_that_the_other_has_failed_or_is_gone_and_resume_goes_on_without_it() {
    let mut rig = Rig::new();
    let first = rig.add_in_worktree("/a");
    let second = add_after(&mut rig, first, "worktree");
    let third = add_after(&mut rig, second, "worktree");
    rig.fail(first, FailureReason::Auth);
    assert_eq!(rig.activity(second).message, "It comes after T-1, which has failed.");
    assert_eq!(rig.doing(third), "paused: predecessor_stuck");
    rig.call(DiscardTask { task: first, with_dependants: None });
    assert_eq!((rig.doing(second), rig.inbox()), ("paused: predecessor_dropped".into(), vec!["landing"]));
    rig.call(ResumeTask { task: second });
    assert_eq!((rig.working(), rig.doing(third)), (vec![second], "waiting: predecessor".into()));
}

#[test]
fn links_that_would_wait_for_each_other_are_refused() {
    let mut rig = Rig::new();
    let (batch, items) = rig.add_batch("1. A\n2. B (after 1)", &[]);
    let later = add_after(&mut rig, items[0], "worktree");
    for (task, before) in
        [(later, later), (items[0], items[1]), (items[0], batch), (batch, items[0]), (items[1], later)]
    {
        let fields = TaskFields { after: Some(vec![before]), ..TaskFields::default() };
        assert!(rig.refusal(EditTask { task, fields }).message.contains("cycle"), "{task} {before}");
    }
    // An item's work is there for an outsider only once its batch is merged.
    rig.finish_item(items[0]);
    assert!(rig.activity(later).message.contains("T-1, is not merged"));
    rig.call(MergeTask { task: batch, ..MergeTask::default() });
    assert_eq!(rig.working(), [items[1], later]);
}
