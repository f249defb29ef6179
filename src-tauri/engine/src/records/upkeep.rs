//! Removes closed tasks' folders, and keeps the checkpoints within their bound.

use drover_model::TaskRow;
use drover_protocol::{Change, FolderState, MINUTE, Millis, Time, folder::Job};
use drover_rules::review;
use drover_store::{FolderRow, JobRow};

use super::jobs;
use crate::{Result, context::Context};

/// Measuring the checkpoints walks all their files, so it is done once for many runs.
const TRIM_DELAY: Millis = 10 * MINUTE;

/// Plans the removal of a task's folders once it is closed and `at_rest`, and calls that off if it is reopened.
pub fn plan_removals(cx: &Context, task: &TaskRow, at_rest: bool) -> Result<()> {
    let folders = cx.db.made_folders(task.id)?;
    let jobs = cx.db.jobs_of(Some(task.id))?;
    let over = (task.deleted || task.status().is_closed()) && at_rest;
    for row in jobs.iter().filter(|row| !over && !row.started && matches!(*row.job, Job::Remove { .. })) {
        cx.db.remove_job(row.id)?;
    }
    for folder in folders {
        let has_job = jobs.iter().any(|row| row.folder == Some(folder.id));
        match (over, folder.state == FolderState::Kept) {
            (true, false) if !has_job => {
                let delay = review::removal_delay(folder.kind, task.kind);
                remove(cx, &folder, if delay == 0 { Time(0) } else { cx.now + delay })?;
            }
            (false, true) => cx.db.save(&FolderRow { state: FolderState::Ready, note: None, ..folder })?,
            _ => {}
        }
    }
    Ok(())
}

fn remove(cx: &Context, folder: &FolderRow, due_at: Time) -> Result<()> {
    let work_folder = cx.view().work_folder(folder)?;
    let name = cx.host.new_id();
    cx.db.insert(JobRow { due_at, ..jobs::draft(folder, Job::Remove { work_folder, name }) })?;
    Ok(())
}

/// Makes a trim. Its bound and its spare checkpoints are filled in when it starts.
fn trim(due_at: Time) -> JobRow {
    JobRow { due_at, ..jobs::draft_global(Job::Trim { bytes_max: 0, spare: Vec::new() }) }
}

pub fn trim_soon(cx: &Context) -> Result<()> {
    trim_by(cx, cx.now + TRIM_DELAY)
}

pub fn trim_by(cx: &Context, due_at: Time) -> Result<()> {
    match cx.db.jobs_of(None)?.into_iter().find(|row| !row.started && matches!(*row.job, Job::Trim { .. })) {
        Some(row) if row.due_at <= due_at => {}
        Some(row) => cx.db.save(&JobRow { due_at, ..row })?,
        None => drop(cx.db.insert(trim(due_at))?),
    }
    Ok(())
}

pub fn trimmed(cx: &mut Context, dropped: &[String], over: bool) -> Result<()> {
    dropped.iter().try_for_each(|name| cx.db.remove_checkpoint(name))?;
    if !dropped.is_empty() {
        cx.changes.insert(Change::Everything);
        if over {
            trim_by(cx, Time(0))?;
        }
    }
    Ok(())
}

/// Removes and trims at once all that may go. The trim comes last, so the user is answered when all is done.
pub fn clean_up(cx: &mut Context) -> Result<()> {
    for folder in cx.db.kept_folders()? {
        if cx.db.jobs_of(Some(folder.task))?.iter().all(|row| row.folder != Some(folder.id)) {
            remove(cx, &folder, Time(0))?;
        }
    }
    for row in cx.db.jobs_of(None)?.into_iter().filter(|row| !row.started && !row.asked) {
        cx.db.remove_job(row.id)?;
    }
    cx.db.bring_jobs_forward()?;
    jobs::ask(cx, trim(Time(0)))
}
