//! Ends the work on a disk that is nearly full. The reconciler makes the runs that carry it on.

use std::collections::BTreeSet;

use drover_model::{RunRow, Stage};
use drover_protocol::Canceller;
use drover_store::Owner;

use crate::{
    Result,
    context::Context,
    io::DiskWatch,
    records::{approvals, disk_space},
    runs,
};

/// Says whether a lack of space would end this active run. An approved action must not be cut in half.
fn can_be_ended(cx: &Context, run: &RunRow) -> Result<bool> {
    let is_saving = matches!(run.require_active()?.stage, Stage::Saving(_));
    Ok(run.is_going() && !is_saving && approvals::running(cx, run)?.is_empty())
}

/// Returns what the host must watch for these active runs, if anything.
pub fn watch(cx: &Context, active: &[RunRow]) -> Result<Option<DiskWatch>> {
    let mut folders = BTreeSet::new();
    for run in active {
        if can_be_ended(cx, run)? {
            folders.extend(disk_space::folders_written(cx, run, &run.require_start()?.folder)?);
        }
    }
    if folders.is_empty() {
        return Ok(None);
    }
    Ok(cx.settings(Owner::default())?.disk_floor().map(|floor| DiskWatch { folders, floor }))
}

pub fn end_runs(cx: &mut Context) -> Result<()> {
    for run in cx.db.active_runs()? {
        cx.isolate(run.task, |cx| {
            if can_be_ended(cx, &run)? && disk_space::interrupt_if_low(cx, &run)? {
                runs::cancel(cx, run.id, Canceller::LowDisk)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
