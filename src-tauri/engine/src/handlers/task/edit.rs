//! Editing a task's fields, and giving it to someone else.

use drover_model::{AssignedTo, Delay, DelayCause, Intent, TaskRow};
use drover_protocol::{Canceller, Change, EditTask, HistoryKind, TaskFields, TaskId};
use drover_rules::{task::status, text};
use drover_store::Owner;

use super::{archive, assignment, move_to, require_no_other_ending, restore};
use crate::{
    Result,
    context::Context,
    find,
    handlers::{assignee, batch},
    records::{dependencies, providers, questions, tasks, wakeups},
    runs,
};

pub fn edit(cx: &mut Context, EditTask { task: id, fields }: EditTask) -> Result<TaskId> {
    let before = find::task(cx.db, id)?;
    batch::edit_items(cx, &before, &fields)?;
    let TaskFields { title, body, assignee, status, priority, model, effort, archived, after } = fields;
    after.map_or(Ok(()), |after| dependencies::set(cx, &before, &after))?;
    let title = title.map(|title| text::title(&title)).transpose()?.unwrap_or_else(|| before.title.clone());
    let mut reworded = title != before.title;
    let old_body = cx.db.body(id)?;
    let mut body = body.map_or(Ok(old_body.clone()), |body| text::prose("description", &body))?;
    let was_instruction =
        old_body.is_empty() && !before.is_batch() && !cx.view().title_echoes_thread(&before)?;
    if was_instruction && text::renaming_loses_instruction(&before.title, &title, &body) {
        body = before.title.clone();
    }
    if body != old_body {
        reworded = true;
        cx.db.set_body(id, &body)?;
    }
    let effort = effort.map(|effort| text::effort(&effort)).transpose()?;
    let model = model.map(|model| text::model(&model)).transpose()?;
    let assignee =
        assignee.map(|assignee| assignee::resolve(cx, assignee, Owner::from(&before))).transpose()?;
    match archived {
        Some(true) => archive(cx, id)?,
        Some(false) => restore(cx, &before)?,
        None => {}
    }
    // Another CLI would not know their names.
    let keeps_model = assignee.map_or(Ok(true), |assignee| has_same_cli(cx, &before, assignee))?;
    let task = cx.update_task(id, |task| {
        task.search = text::search_key(&title);
        task.title = title;
        if reworded {
            task.revision += 1;
        }
        task.priority = priority.unwrap_or(task.priority);
        task.model = model.unwrap_or(task.model.take().filter(|_| keeps_model));
        task.effort = effort.unwrap_or(task.effort.take().filter(|_| keeps_model));
    })?;
    cx.changes.insert(Change::Projects);
    if task.model != before.model {
        providers::requeue_held_runs(cx)?;
    }
    let status = status.unwrap_or(before.status());
    if status.is_closed() {
        require_no_other_ending(cx, id, Some(status))?;
    }
    move_to(cx, id, status)?;
    let mut starts = status::starts_on_move(before.status(), status);
    let mut delay = None;
    if let Some(assignee) = assignee.filter(|assignee| *assignee != before.assignee) {
        delay = reassign(cx, id, assignee)?;
        starts |= status::starts_on_assignment(status);
    }
    if starts
        && !task.is_batch()
        && !task.archived
        && assignee.unwrap_or(before.assignee) != AssignedTo::Nobody
    {
        tasks::request_run(cx, id, assignment(delay))?;
        questions::drop_blocking(cx, id)?;
        // Giving it to an agent ends a stop, but a pause is there to keep runs from starting.
        if task.intent != Intent::Paused {
            tasks::go_on(cx, id)?;
        }
    }
    Ok(id)
}

/// Says whether a task stays on the same CLI with a new assignee. It does if either has none.
fn has_same_cli(cx: &Context, task: &TaskRow, assignee: AssignedTo) -> Result<bool> {
    let (old, new) = (cx.view().lead(task)?, cx.view().lead(&TaskRow { assignee, ..task.clone() })?);
    Ok(old.zip(new).is_none_or(|(old, new)| old.runtime == new.runtime))
}

/// Gives a task to someone else, and drops what was still to come for those who lose it. Returns the start time of a
/// run that it has dropped, so that the next can keep it.
pub fn reassign(cx: &mut Context, id: TaskId, assignee: AssignedTo) -> Result<Option<Delay>> {
    let before: TaskRow = cx.db.get(id)?;
    let was_asleep = !cx.db.wakeups_of(id)?.is_empty();
    let task = cx.update_task(id, |task| task.assignee = assignee)?;
    let name = cx.view().name_of(assignee)?;
    cx.log(
        id,
        HistoryKind::Status,
        None,
        format!("You assigned it to {}.", name.as_deref().unwrap_or("nobody")),
    )?;
    wakeups::drop_agents(cx, id)?;
    if was_asleep && cx.db.wakeups_of(id)?.is_empty() {
        cx.update_task(id, tasks::leave_undecided_work)?;
    }
    let members = cx.view().members(&task)?;
    let mut left = cx.view().members(&before)?;
    left.retain(|agent| !members.contains(agent));
    let mut delays =
        Vec::from_iter(before.orders().filter(|order| order.agent.is_none()).filter_map(|order| order.delay));
    cx.update_task(id, |task| task.drop_orders(|order| order.agent.is_none()))?;
    for run in cx.db.unfinished_runs_of(id)? {
        if let Some(pending) = run.pending()
            && left.iter().any(|agent| agent.id == run.stands_in_for.unwrap_or(run.agent))
        {
            delays.extend(pending.delay());
            runs::cancel(cx, run.id, Canceller::TaskReassigned)?;
        }
    }
    Ok(delays.into_iter().find(|delay| delay.cause == DelayCause::Scheduled))
}
