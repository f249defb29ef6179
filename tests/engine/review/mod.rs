//! Checkpoints, worktrees and what the user does with them, with the folder operations made up.

mod commands;
mod evidence;
mod runs;
mod upkeep;

use crate::rig::*;

fn restore_first(rig: &Rig, task: TaskId) -> RestoreCheckpoint {
    RestoreCheckpoint { checkpoint: rig.checkpoints(task).remove(0).id }
}

fn merge(task: TaskId) -> MergeTask {
    MergeTask { task, ..MergeTask::default() }
}

fn trouble() -> Problem {
    Problem::new(ProblemCode::Storage, "The disk is full.", "Free some space.")
}
