//! When a task that comes after others may start, and how its own work stands for those that come after it.

use drover_model::Reached;
use drover_protocol::{Activity, ActivityState, Cause, FolderKind, NextAction, Prospect, TaskId, TaskStatus};

use super::{Snapshot, draft::Draft};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Predecessor {
    pub task: TaskId,
    pub prospect: Prospect,
    /// The batch that it is an item of.
    pub batch: Option<TaskId>,
}

/// Lists the predecessors whose work the task would not start from yet. Once it has started, only one that has been
/// dropped holds it up.
pub(super) fn awaited(snapshot: &Snapshot) -> impl Iterator<Item = Predecessor> {
    let has_started = snapshot.leads_last_run.is_some();
    snapshot.predecessors.iter().copied().filter(move |before| match before.prospect {
        Prospect::Dropped => true,
        _ if has_started => false,
        Prospect::Landed => false,
        // A worktree starts from a commit, and so would lack it.
        Prospect::InPlace => snapshot.settings.workspace(true) == FolderKind::Worktree,
        Prospect::OnBatchBranch => before.batch != snapshot.task.batch_id(),
        Prospect::Moving | Prospect::Stuck | Prospect::Failed => true,
    })
}

pub(super) fn describe(Predecessor { task, prospect, batch }: Predecessor) -> Draft {
    let stuck = |why: String| {
        Draft::new(ActivityState::Paused, Cause::PredecessorStuck, format!("It comes after {task}, {why}.")).advice(
            format!(
                "It starts by itself once {task} has landed. To start it without that, clear what it comes after."
            ),
        )
    };
    match prospect {
        Prospect::Moving | Prospect::Landed => Draft::new(
            ActivityState::Waiting,
            Cause::Predecessor,
            format!("It starts once {task} has landed."),
        ),
        Prospect::Stuck => stuck("which has not landed and is not moving".to_owned()),
        Prospect::Failed => stuck("which has failed".to_owned()),
        Prospect::InPlace => stuck("whose work is not committed".to_owned()),
        Prospect::OnBatchBranch => stuck(format!("whose batch, {}, is not merged", batch.unwrap_or(task))),
        Prospect::Dropped => {
            let message = format!("It comes after {task}, which was discarded or closed without landing.");
            Draft::new(ActivityState::Paused, Cause::PredecessorDropped, message)
                .advice(format!("Resume it to go on without {task}, or discard it too."))
                .action(NextAction::Resume)
        }
    }
}

/// Works out how the task's work stands, given its new activity.
pub(super) fn prospect(snapshot: &Snapshot, activity: &Activity, check_failed: bool) -> Prospect {
    let task = &snapshot.task;
    let kind = snapshot.folder.map(|folder| folder.kind);
    if !task.is_open() {
        return match task.landing.reached {
            Some(Reached::BatchBranch) => Prospect::OnBatchBranch,
            Some(Reached::Target) => Prospect::Landed,
            None if task.is_item() || task.is_batch() => Prospect::Dropped,
            None if task.status() == TaskStatus::Done && kind != Some(FolderKind::Worktree) => {
                Prospect::Landed
            }
            None => Prospect::Dropped,
        };
    }
    match activity.state {
        ActivityState::Running | ActivityState::Waiting | ActivityState::RateLimited => Prospect::Moving,
        ActivityState::Error => Prospect::Failed,
        ActivityState::Completed if check_failed => Prospect::Failed,
        ActivityState::Completed => match snapshot.folder {
            _ if kind == Some(FolderKind::Worktree) => Prospect::Stuck,
            Some(folder) if folder.can_be_committed && !snapshot.settings.is_read_only() => Prospect::InPlace,
            Some(_) | None => Prospect::Landed,
        },
        ActivityState::Idle | ActivityState::Paused | ActivityState::Gated | ActivityState::AwaitingUser => {
            Prospect::Stuck
        }
    }
}
