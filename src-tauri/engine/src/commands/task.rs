//! Making, editing and removing tasks.

use drover_protocol::{
    AddTask, Assignee, Canceller, Cause, Change, DeleteTask, EditTask, HistoryKind, Hold, Place, Problem,
    Task, TaskFields, TaskId, TaskKind, TaskStatus, Time, Trigger,
};
use drover_rules::{
    activity::{self, Facts},
    beside, status, text,
};
use drover_store::{AgentRow, AttachedTo, Json, Owner, RunRow, TaskRow, VariablesOf};

use super::{agent, project, setting};
use crate::{
    Effect, Result, automation,
    context::Context,
    failover, find, gate, looping, notice,
    run::{create, end},
    variables, wakeup,
};

/// Stores the task, and starts nothing.
pub fn create(
    cx: &mut Context,
    command: AddTask,
    kind: TaskKind,
    automation: Option<i64>,
) -> Result<TaskRow> {
    let AddTask { title, body, place, assignee, status, priority, model, start_at: _, settings, attachments } =
        command;
    let (title, body) = text::title_and_body(title.as_deref(), &body.unwrap_or_default())?;
    let status = status.unwrap_or(TaskStatus::Todo);
    let facts = Facts::of_new_task(status);
    let project = project::for_place(cx, place.unwrap_or(Place::Scratch))?;
    let task = cx.db.insert(TaskRow {
        id: TaskId(0),
        kind,
        automation,
        search: text::search_key(&title),
        title,
        revision: 1,
        project,
        folder_number: 1,
        assignee: None,
        team: None,
        parent: None,
        root: None,
        thread_after: 0,
        tally: Json::default(),
        status,
        priority: priority.unwrap_or_default(),
        model: text::model(&model.unwrap_or_default())?,
        hold: None,
        step_errors: 0,
        last_run: None,
        pull_request: None,
        activity: Json(activity::of(&facts, None, cx.now)),
        archived: false,
        deleted: false,
        created_at: cx.now,
        updated_at: cx.now,
    })?;
    cx.db.set_body(task.id, &body)?;
    if automation.is_none() {
        variables::keep(cx, VariablesOf::Task(task.id))?;
    }
    cx.db.set_attachments(AttachedTo::Task(task.id), beside::check_attachments(attachments)?)?;
    for (key, value) in settings.unwrap_or_default() {
        setting::store(cx, Owner::from(&task), key, Some(&value))?;
    }
    let whose = agent::for_task(cx, assignee.unwrap_or(Assignee::Nobody), Owner::from(&task))?;
    cx.changes.insert(Change::Projects);
    cx.update_task(task.id, |task| (task.assignee, task.team) = whose)
}

pub fn add(cx: &mut Context, command: AddTask) -> Result<TaskId> {
    let start_at = command.start_at;
    let task = create(cx, command, TaskKind::Task, None)?;
    let (agent, status) = (cx.view().lead(&task)?, task.status);
    match agent.filter(|_| status::starts_on_assignment(status)) {
        Some(agent) => hand_over(cx, task.id, &agent, start_at)?,
        None if start_at.is_some() => {
            return Err(Problem::invalid(
                "A start time needs an agent, and a task that is neither in the backlog nor closed.",
                "Assign an agent, or leave the time out.",
            ));
        }
        None if status::starts_on_assignment(status) => looping::pause_if_team(cx, &task)?,
        None => {}
    }
    Ok(task.id)
}

fn hand_over(cx: &mut Context, task: TaskId, agent: &AgentRow, at: Option<Time>) -> Result<()> {
    // A run that has started takes no more messages.
    let has_messages = cx.db.has_waiting_messages(task)?;
    let will_do = |run: &RunRow| run.state.is_pending() || (run.ending.is_none() && !has_messages);
    if !cx.db.unfinished_runs_of(task)?.iter().any(|run| run.agent == agent.id && !run.audit && will_do(run))
    {
        let run = create::draft(cx, task, agent, Trigger::Assignment);
        create::request(cx, create::deferred(run, cx.now, at.unwrap_or(cx.now), Cause::Scheduled))?;
    }
    notice::settle_blocking(cx, task)?;
    // Giving it to an agent ends a stop, but a pause is there to keep runs from starting.
    let task: TaskRow = cx.db.get(task)?;
    if task.hold == Some(Hold::Paused) { Ok(()) } else { create::lift_hold(cx, &task) }
}

pub fn edit(cx: &mut Context, EditTask { task: id, fields }: EditTask) -> Result<TaskId> {
    let TaskFields { title, body, assignee, status, priority, model, archived } = fields;
    let before = find::task(cx.db, id)?;
    let title = title.map(|title| text::title(&title)).transpose()?.unwrap_or_else(|| before.title.clone());
    let mut reworded = title != before.title;
    if let Some(body) = body {
        let body = text::prose("description", &body)?;
        reworded |= body != cx.db.body(id)?;
        cx.db.set_body(id, &body)?;
    }
    let model = model.map(|model| text::model(&model)).transpose()?;
    let whose = assignee.map(|assignee| agent::for_task(cx, assignee, Owner::from(&before))).transpose()?;
    match archived {
        Some(true) => archive(cx, id)?,
        Some(false) => restore(cx, &before)?,
        None => {}
    }
    let task = cx.update_task(id, |task| {
        (task.search, task.title) = (text::search_key(&title), title);
        task.revision += i64::from(reworded);
        (task.assignee, task.team) = whose.unwrap_or((task.assignee, task.team));
        task.status = status.unwrap_or(task.status);
        task.priority = priority.unwrap_or(task.priority);
        task.model = model.unwrap_or(task.model.take());
    })?;
    cx.changes.insert(Change::Projects);
    follow_edit(cx, &before, &task)?;
    if task.model != before.model {
        failover::reconsider(cx)?;
    }
    Ok(id)
}

/// Drops the pending runs that a new status or assignee rules out, and starts what it asks for.
fn follow_edit(cx: &mut Context, before: &TaskRow, task: &TaskRow) -> Result<()> {
    let (moved, reassigned) =
        (task.status != before.status, (task.assignee, task.team) != (before.assignee, before.team));
    let (agent, name) = (cx.view().lead(task)?, cx.view().assignee_name(task)?);
    let mut left = cx.view().members(before)?;
    let members = cx.view().members(task)?;
    left.retain(|agent| !members.contains(agent));
    if moved {
        let message = format!("You moved it to {}.", task.status.code().replace('_', " "));
        cx.log(task.id, HistoryKind::Status, None, message)?;
    }
    if reassigned {
        let message = format!("You assigned it to {}.", name.as_deref().unwrap_or("nobody"));
        cx.log(task.id, HistoryKind::Status, None, message)?;
        let was_asleep = wakeup::is_set(cx, task.id)?;
        wakeup::drop_where(cx, task.id, |wakeup| wakeup.run.is_some())?;
        if was_asleep && !wakeup::is_set(cx, task.id)? && !cx.view().waits_for_user(task.id)? {
            end::leave_progress(cx, task.id)?;
        }
    }
    if moved && task.status.is_closed() {
        drop_questions(cx, task.id)?;
    }
    let dropped_by = |run: &RunRow| match task.status {
        status if moved && status.is_closed() => Some(Canceller::TaskClosed),
        TaskStatus::Backlog if run.trigger == Trigger::Assignment => Some(Canceller::TaskMovedToBacklog),
        _ => left
            .iter()
            .any(|agent| agent.id == run.stands_in_for.unwrap_or(run.agent))
            .then_some(Canceller::TaskReassigned),
    };
    let mut set_for = None;
    for run in cx.db.unfinished_runs_of(task.id)?.into_iter().filter(|run| run.state.is_pending()) {
        if let Some(by) = dropped_by(&run) {
            set_for = run.start_at.filter(|_| run.start_cause == Some(Cause::Scheduled)).or(set_for);
            end::cancel_all(cx, [run], by)?;
        }
    }
    if moved {
        // The user's choice stands, whatever dropping those runs would have made of it.
        cx.update_task(task.id, |row| {
            (row.status, row.hold) = (task.status, row.hold.filter(|_| !task.status.is_closed()))
        })?;
    }
    let starts = (reassigned && status::starts_on_assignment(task.status))
        || status::starts_on_move(before.status, task.status);
    match agent.filter(|_| starts && !task.archived) {
        Some(agent) => hand_over(cx, task.id, &agent, set_for),
        None if starts && !task.archived => looping::pause_if_team(cx, task),
        None => Ok(()),
    }
}

fn drop_questions(cx: &mut Context, task: TaskId) -> Result<()> {
    if cx.view().waits_for_user(task)? || wakeup::is_set(cx, task)? {
        end::leave_progress(cx, task)?;
    }
    wakeup::drop_where(cx, task, |_| true)?;
    gate::wait::withdraw_all(cx, task)?;
    notice::drop_all(cx, task)
}

pub fn archive(cx: &mut Context, task: TaskId) -> Result<()> {
    drop_questions(cx, task)?;
    end::cancel_all(cx, cx.db.unfinished_runs_of(task)?, Canceller::TaskArchived)?;
    cx.update_task(task, |task| (task.archived, task.hold) = (true, None)).map(drop)
}

fn restore(cx: &mut Context, task: &TaskRow) -> Result<()> {
    project::check_present(cx, task.project, task.id)?;
    cx.update_task(task.id, |task| task.archived = false).map(drop)
}

/// Returns the task as it was.
pub fn delete(cx: &mut Context, DeleteTask { task: id }: DeleteTask) -> Result<Task> {
    let last_seen = cx.view().task(find::task(cx.db, id)?)?;
    if last_seen.taken_over {
        return Err(Problem::refused(
            format!("You have {id} open in a terminal."),
            "Leave that session first.",
        ));
    }
    // Their caps may be about to go with its settings.
    super::control::stop_sub_tasks(cx, id)?;
    end::cancel_all(cx, cx.db.unfinished_runs_of(id)?, Canceller::TaskDeleted)?;
    cx.update_task(id, |task| {
        (task.deleted, task.title, task.search) = (true, String::new(), String::new());
        task.activity.message.clear();
    })?;
    let dropped = cx.db.attachment_paths(Some(id))?;
    cx.db.erase_task(id)?;
    if !dropped.is_empty() {
        cx.effects.push(Effect::SweepAttachments { kept: cx.db.attachment_paths(None)?, dropped });
    }
    automation::firing::follow(cx, &cx.db.get(id)?)?;
    cx.changes.insert(Change::Projects);
    Ok(last_seen)
}
