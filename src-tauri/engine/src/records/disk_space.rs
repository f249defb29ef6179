//! Which tasks wait for room on a disk.

use std::path::{Path, PathBuf};

use drover_model::{LowDisk, RunKind, RunRow, TaskRow};
use drover_rules::disk;
use drover_store::{Owner, PostRow, ProjectRow};

use super::posts;
use crate::{Result, context::Context};

/// Lists a folder on each disk that a run in `work_folder` writes to. A worktree's commits go to its project.
pub fn folders_written(cx: &Context, run: &RunRow, work_folder: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    if run.kind != RunKind::Ask {
        if let Some(project) = cx.db.get::<TaskRow>(run.task)?.project {
            folders.push(cx.db.get::<ProjectRow>(project)?.path.into());
        }
        let own_roots = [&cx.roots.scratch, &cx.roots.worktrees];
        folders.extend(own_roots.into_iter().filter(|root| work_folder.starts_with(root)).cloned());
    }
    folders.push(cx.roots.data.clone());
    Ok(folders)
}

/// Holds the run's task if a disk that the run writes to is below the floor. Says whether one is.
pub fn hold_if_low(cx: &mut Context, run: &RunRow, work_folder: &Path) -> Result<bool> {
    let Some(floor) = cx.settings(Owner::default())?.disk_floor() else { return Ok(false) };
    let folders = folders_written(cx, run, work_folder)?;
    for (space, folder) in cx.disk.spaces(&folders)?.into_iter().zip(folders) {
        if let Some(space) = space.filter(|space| floor.headroom(*space).is_none()) {
            let low = LowDisk { folder, floor_bytes: floor.bytes_on(space) };
            cx.update_task(run.task, |task| task.low_disk = Some(low))?;
            return Ok(true);
        }
    }
    Ok(false)
}

/// As `hold_if_low`, for an active run that is to be cut short for it. That is counted, and its agent is told.
pub fn interrupt_if_low(cx: &mut Context, run: &RunRow) -> Result<bool> {
    if !hold_if_low(cx, run, &run.require_start()?.folder)? {
        return Ok(false);
    }
    let task = cx.update_task(run.task, |task| task.tally.streaks.disk_fills += 1)?;
    if let Some(low) = task.low_disk.filter(|_| !task.deleted) {
        posts::report(cx, PostRow::by_drover(run, cx.now, disk::interruption(&low)))?;
    }
    Ok(true)
}

/// Lets the tasks go on whose disks have room again.
pub fn release_where_room(cx: &mut Context) -> Result<()> {
    for task in cx.db.tasks_on_low_disks()? {
        let Some(low) = &task.low_disk else { continue };
        let space = cx.disk.space(&low.folder)?;
        if space.is_none_or(|space| space.free_bytes >= disk::enough_bytes(low)) {
            cx.update_task(task.id, |task| task.low_disk = None)?;
        }
    }
    Ok(())
}

/// Lets every task try again, as the floor has changed.
pub fn release_all(cx: &mut Context) -> Result<()> {
    for task in cx.db.tasks_on_low_disks()? {
        cx.update_task(task.id, |task| task.low_disk = None)?;
    }
    Ok(())
}
