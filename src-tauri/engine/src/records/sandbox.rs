//! Gathers what the host needs to know to put a task's programs in a sandbox.

use std::path::{Path, PathBuf};

use drover_model::{RunKey, TaskRow};
use drover_protocol::{Containment, Moment};
use drover_store::FolderRow;

use super::gates;
use crate::{Result, context::Context};

/// Describes the sandbox of a task, and of one of its runs if there is one. Returns `None` if the user has turned it off.
pub fn containment(cx: &Context, task: &TaskRow, run: Option<RunKey>) -> Result<Option<Containment>> {
    let settings = cx.settings(task)?;
    if !settings.is_sandboxed() {
        return Ok(None);
    }
    let rules = gates::rules(cx, task.project)?;
    Ok(Some(Containment {
        task: task.id,
        unsaved: run.map(|run| unsaved(cx, run)).transpose()?.unwrap_or_default(),
        opened: settings.sandbox_openings(),
        write_rules: drover_rules::gate::open_for_writing(settings.gate_mode(), &rules),
    }))
}

/// Lists what the checkpoint before the run could not hold.
fn unsaved(cx: &Context, run: RunKey) -> Result<Vec<PathBuf>> {
    let Some(before) = cx.db.checkpoint_of(run, Moment::Before)? else { return Ok(Vec::new()) };
    let folder: FolderRow = cx.db.get(before.folder)?;
    Ok(before.skipped.iter().map(|left| Path::new(&folder.path).join(&left.path)).collect())
}
