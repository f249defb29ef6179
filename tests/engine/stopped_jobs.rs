//! What Stop does to the commands that wait for their folder.

use crate::rig::*;

#[test]
fn stop_drops_a_command_that_waits_behind_another_tasks() {
    let mut rig = Rig::new();
    let [first, second] = [(); 2].map(|()| {
        let task = rig.add_in_worktree("/a");
        rig.complete(task);
        task
    });
    rig.slow_jobs = true;
    let merge = |task| MergeTask { task, message: None, style: None, into: None, ..MergeTask::default() };
    let [going, waiting] = [first, second].map(|task| rig.begin(merge(task)).unwrap());

    rig.call(StopTask { task: second });

    assert_eq!(rig.replies[&waiting].as_ref().unwrap_err().code, ProblemCode::Stopped);
    assert!(!rig.replies.contains_key(&going));
    rig.hurry();
    assert_eq!([rig.status(first), rig.status(second)], [TaskStatus::Done, TaskStatus::InReview]);
}
