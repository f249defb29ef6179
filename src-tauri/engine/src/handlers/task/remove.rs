//! Archiving, restoring and deleting a task.

use drover_model::{Reached, TaskRow};
use drover_protocol::{Change, DeleteTask, Problem, Task, TaskId, TaskStatus};

use super::move_to;
use crate::{
    Result,
    context::Context,
    find,
    handlers::{control, project},
    io::Effect,
    reconcile,
    records::{automations, tasks},
};

pub fn archive(cx: &mut Context, task: TaskId) -> Result<()> {
    tasks::put_away(cx, task)?;
    cx.update_task(task, |task| task.archived = true).map(drop)
}

pub fn restore(cx: &mut Context, task: &TaskRow) -> Result<()> {
    project::check_present(cx, task.project, task.id)?;
    cx.update_task(task.id, |task| task.archived = false).map(drop)
}

/// Deletes a task, and returns it as it was.
pub fn delete(cx: &mut Context, DeleteTask { task: id }: DeleteTask) -> Result<Task> {
    let task = find::task(cx.db, id)?;
    let has_open_batch =
        task.batch_id().map(|batch| cx.db.get::<TaskRow>(batch)).transpose()?.is_some_and(|it| it.is_open());
    if has_open_batch && task.landing.reached == Some(Reached::BatchBranch) {
        return Err(Problem::refused(
            format!("{id} has landed on its batch's branch, and a merge would still bring its work."),
            "Drop it from the batch first, or merge the batch.",
        )
        .with_command(format!("drover discard {id}")));
    }
    let last_seen = cx.view().task(task.clone())?;
    if last_seen.taken_over {
        return Err(Problem::refused(
            format!("You have {id} open in a terminal."),
            "Leave that session first.",
        ));
    }
    if task.is_batch() {
        move_to(cx, id, if task.status().is_closed() { task.status() } else { TaskStatus::Cancelled })?;
    }
    for item in cx.view().items(&task)? {
        delete(cx, DeleteTask { task: item.id })?;
    }
    // Its sub-tasks must not work on, as their caps are among the settings that go with it.
    control::stop_sub_tasks(cx, &task)?;
    cx.update_task(id, |task| {
        task.deleted = true;
        task.title.clear();
        task.search.clear();
        task.following = None;
        task.issue = None;
        task.walls.clear();
        task.warnings.clear();
        task.landing.accepted.clear();
        task.landing.setback = None;
        task.low_disk = None;
    })?;
    // Its runs are ended while their gates are still there to be answered.
    reconcile::one_task(cx, id)?;
    reconcile::erase_activity(cx, &cx.db.get(id)?)?;
    let dropped = cx.db.attachment_paths(Some(id))?;
    cx.db.erase_task(id)?;
    cx.touch(id);
    if !dropped.is_empty() {
        cx.effects.push(Effect::SweepAttachments { kept: cx.db.attachment_paths(None)?, dropped });
    }
    automations::follow_task(cx, &cx.db.get(id)?)?;
    cx.changes.insert(Change::Projects);
    Ok(last_seen)
}
