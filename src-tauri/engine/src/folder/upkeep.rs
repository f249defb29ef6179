//! Removes closed tasks' folders, and keeps the checkpoints within their bound.

use drover_protocol::{Change, FolderState, MINUTE, Millis, TaskId, Time, folder::Job};
use drover_rules::review;
use drover_store::{FolderRow, JobRow, Json, Owner, TaskRow};

use super::job;
use crate::{Result, context::Context};

/// Measuring the checkpoints walks all their files, so it is done once for many runs.
const TRIM_DELAY: Millis = 10 * MINUTE;
/// How many checkpoints one trim may drop. If that is not enough, another follows.
const SPARE_MAX: u32 = 2000;

/// Comes before any run is claimed, so that the jobs in line go first.
pub fn tend(cx: &mut Context) -> Result<()> {
    cx.touched.clone().into_iter().try_for_each(|task| plan_removals(cx, task))?;
    if cx.quitting { Ok(()) } else { job::start_due(cx) }
}

fn plan_removals(cx: &Context, task: TaskId) -> Result<()> {
    let (folders, jobs) = (cx.db.made_folders(task)?, cx.db.jobs_of(Some(task))?);
    if folders.is_empty() && jobs.is_empty() {
        return Ok(());
    }
    let task: TaskRow = cx.db.get(task)?;
    let over = (task.deleted || task.status.is_closed()) && cx.db.unfinished_runs_of(task.id)?.is_empty();
    for row in jobs.iter().filter(|row| !over && !row.started && matches!(*row.job, Job::Remove { .. })) {
        cx.db.remove_job(row.id)?;
    }
    for folder in folders {
        let has_job = jobs.iter().any(|row| row.folder == Some(folder.id));
        match (over, folder.state == FolderState::Kept) {
            (true, false) if !has_job => {
                let delay = review::removal_delay(folder.kind);
                remove(cx, &folder, if delay == 0 { Time(0) } else { cx.now + delay })?;
            }
            (false, true) => cx.db.save(&FolderRow { state: FolderState::Ready, note: None, ..folder })?,
            _ => {}
        }
    }
    Ok(())
}

fn remove(cx: &Context, folder: &FolderRow, due_at: Time) -> Result<()> {
    let (site, name) = (cx.view().site(folder)?, cx.world.new_id());
    let message = format!("Keep the uncommitted work of {}", folder.task);
    cx.db.insert(JobRow { due_at, ..job::draft(folder, Job::Remove { site, name, message }) })?;
    Ok(())
}

/// Its bound and its spare checkpoints are filled in when it starts.
fn trim(due_at: Time) -> JobRow {
    let (id, task, run, folder, started, asked, takeover, holds) = Default::default();
    let job = Json(Job::Trim { bytes_max: 0, spare: Vec::new() });
    JobRow { id, task, run, folder, due_at, started, asked, takeover, holds, job }
}

pub(super) fn trim_soon(cx: &Context) -> Result<()> {
    trim_by(cx, cx.now + TRIM_DELAY)
}

pub fn trim_by(cx: &Context, due_at: Time) -> Result<()> {
    match cx.db.jobs_of(None)?.into_iter().find(|row| !row.started) {
        Some(row) if row.due_at <= due_at => {}
        Some(row) => cx.db.save(&JobRow { due_at, ..row })?,
        None => drop(cx.db.insert(trim(due_at))?),
    }
    Ok(())
}

pub(super) fn trim_order(cx: &Context) -> Result<Job> {
    let bytes_max = cx.settings(Owner::default())?.checkpoint_bytes_max().unwrap_or(u64::MAX);
    let spare = cx.db.spare_checkpoints(SPARE_MAX)?.into_iter().map(|(path, name)| (path.into(), name));
    Ok(Job::Trim { bytes_max, spare: spare.collect() })
}

pub(super) fn trimmed(cx: &mut Context, dropped: &[String], over: bool) -> Result<()> {
    dropped.iter().try_for_each(|name| cx.db.remove_checkpoint(name))?;
    if !dropped.is_empty() {
        cx.changes.insert(Change::Everything);
        if over {
            trim_by(cx, Time(0))?;
        }
    }
    Ok(())
}

/// The trim comes last, so the user is answered when all is done.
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
    job::ask(cx, trim(Time(0)))
}
