//! Tasks' folders. Whatever takes time there is a job: a row that holds its folders, an effect that the
//! host carries out, and a result that comes back as an input.
//!
//! A run has its worktree opened and set up, and its folder checkpointed, before its CLI starts (`before`),
//! and checkpointed again before it is final (`after`). The user's commands make jobs (`review`), whose
//! results are their replies (`outcome`). Removing and pruning need nobody (`upkeep`).

pub mod after;
pub mod before;
pub mod choose;
pub mod job;
mod outcome;
pub mod review;
pub mod takeover;
pub mod upkeep;

use drover_protocol::{Moment, folder::Saved};
use drover_store::{CheckpointRow, FolderRow, Json};

use crate::context::Context;

/// How many skipped or changed paths a checkpoint names.
const PATHS_KEPT: usize = 50;

/// A checkpoint that is not stored yet.
fn checkpoint(
    cx: &Context,
    folder: &FolderRow,
    name: &str,
    moment: Moment,
    mut saved: Saved,
) -> CheckpointRow {
    saved.skipped.truncate(PATHS_KEPT);
    CheckpointRow {
        id: 0,
        uuid: name.to_owned(),
        task: folder.task,
        folder: folder.id,
        run: None,
        moment,
        at: cx.now,
        snapshot: saved.snapshot,
        restored: None,
        pinned: false,
        skipped: Json(saved.skipped),
        changed: Json::default(),
    }
}
