//! Moving a task to another column of the board, which may close it.

use drover_model::TaskRow;
use drover_protocol::{Change, HistoryKind, Problem, TaskId, TaskStatus, folder::Job};

use crate::{Result, context::Context, handlers::batch, records::tasks};

/// Records the column that the user has put a task in.
pub fn move_to(cx: &mut Context, id: TaskId, status: TaskStatus) -> Result<()> {
    if cx.db.get::<TaskRow>(id)?.status() == status {
        return Ok(());
    }
    cx.log(id, HistoryKind::Status, None, format!("You moved it to {}.", status.code().replace('_', " ")))?;
    set_status(cx, id, status)
}

/// As `move_to`, where it was not the user's doing.
pub fn set_status(cx: &mut Context, id: TaskId, status: TaskStatus) -> Result<()> {
    let task = cx.update_task(id, |task| task.chosen_status = Some(status))?;
    batch::follow_move(cx, &task)?;
    cx.changes.insert(Change::Projects);
    if status.is_closed() { tasks::put_away(cx, id) } else { Ok(()) }
}

/// Refuses a command while a merge or a discard is about to close the task, unless that ends it in the same `status`.
pub fn require_no_other_ending(cx: &Context, id: TaskId, status: Option<TaskStatus>) -> Result<()> {
    // An item is taken out by a job of its batch's.
    let mut jobs = cx.db.jobs_of(Some(id))?;
    if let Some(batch) = cx.db.get::<TaskRow>(id)?.batch_id() {
        jobs.extend(cx.db.jobs_of(Some(batch))?);
    }
    for row in jobs.into_iter().filter(|row| !row.is_waiting_chore()) {
        let (ends_in, being) = match &*row.job {
            Job::TakeOut { items, .. } if items.contains(&id) => (TaskStatus::Cancelled, "discarded"),
            _ if row.task != Some(id) => continue,
            Job::Merge { .. } => (TaskStatus::Done, "merged"),
            Job::Discard { .. } => (TaskStatus::Cancelled, "discarded"),
            _ => continue,
        };
        if status != Some(ends_in) && status != Some(cx.db.get::<TaskRow>(id)?.status()) {
            return Err(Problem::refused(format!("{id} is being {being}."), "Wait until that has finished."));
        }
    }
    Ok(())
}
