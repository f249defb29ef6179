//! Making, editing and removing tasks.

use std::collections::BTreeSet;

use drover_model::{
    AssignedTo, AutomationId, Delay, DelayCause, Intent, Landing, Order, Origin, Progress, Reached, Role,
    Standing, Tally, TaskRow,
};
use drover_protocol::{
    AddTask, Assignee, Canceller, Change, DeleteTask, EditTask, HistoryKind, Place, Problem, Prospect, Task,
    TaskFields, TaskId, TaskKind, TaskStatus, Trigger, folder::Job,
};
use drover_rules::{
    message,
    task::{activity, status},
    text,
};
use drover_store::{AttachedTo, Owner, VariablesOf};

use super::{assignee, batch, control, issue, planning, project, setting};
use crate::{
    Result,
    context::Context,
    find,
    io::Effect,
    reconcile,
    records::{automations, dependencies, providers, questions, tasks, variables, wakeups},
    runs,
};

/// Stores the task, and starts nothing.
pub fn create(
    cx: &mut Context,
    command: AddTask,
    kind: TaskKind,
    automation: Option<AutomationId>,
) -> Result<TaskRow> {
    let AddTask {
        title,
        body,
        place,
        assignee,
        status,
        priority,
        model,
        effort,
        start_at: _,
        issue,
        after,
        settings,
        attachments,
    } = command;
    let (title, body) = text::title_and_body(title.as_deref(), &body.unwrap_or_default())?;
    let status = status.unwrap_or(TaskStatus::Todo);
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
        assignee: AssignedTo::Nobody,
        role: Role::Single,
        parent: None,
        root: None,
        thread_after: 0,
        tally: Tally::default(),
        priority: priority.unwrap_or_default(),
        model: text::model(&model.unwrap_or_default())?,
        effort: text::effort(&effort.unwrap_or_default())?,
        planning: false,
        try_of: None,
        intent: Intent::Go,
        alerts: BTreeSet::new(),
        walls: Vec::new(),
        low_disk: None,
        owed: Vec::new(),
        progress: Progress::Incomplete,
        chosen_status: Some(status),
        step_errors: 0,
        last_run: None,
        failed_run: None,
        pull_request: None,
        following: None,
        issue: issue::checked(issue.as_deref())?,
        landing: Landing::default(),
        warnings: Vec::new(),
        archived: false,
        deleted: false,
        created_at: cx.now,
        updated_at: cx.now,
        standing: Standing {
            status,
            activity: activity::of_new_task(cx.now),
            actions: None,
            check_failed: false,
            prospect: Prospect::Stuck,
            blocker: None,
            capped_until: None,
            recheck_awake: None,
        },
    })?;
    cx.db.set_body(task.id, &body)?;
    if automation.is_none() {
        variables::keep(cx, VariablesOf::Task(task.id))?;
    }
    cx.db.set_attachments(AttachedTo::Task(task.id), message::check_attachments(attachments)?)?;
    for (key, value) in settings.unwrap_or_default() {
        setting::store_for_new_task(cx, Owner::from(&task), key, &value)?;
    }
    issue::prefer_worktree(cx, &task)?;
    after.map_or(Ok(()), |after| dependencies::set(cx, &task, &after))?;
    let assignee = assignee::resolve(cx, assignee.unwrap_or(Assignee::Nobody), Owner::from(&task))?;
    cx.changes.insert(Change::Projects);
    cx.update_task(task.id, |task| task.assignee = assignee)
}

pub fn add(cx: &mut Context, command: AddTask) -> Result<TaskId> {
    if let Some(open) = issue::open_task_for(cx, command.issue.as_deref())? {
        return Ok(open);
    }
    let delay = command.start_at.map(|until| Delay { until, cause: DelayCause::Scheduled });
    let task = create(cx, command, TaskKind::Task, None)?;
    planning::follow_setting(cx, &task)?;
    if task.assignee != AssignedTo::Nobody && status::starts_on_assignment(task.status()) {
        tasks::request_run(cx, task.id, assignment(delay))?;
    } else if delay.is_some() {
        return Err(Problem::invalid(
            "A start time needs an agent, and a task that is neither in the backlog nor closed.",
            "Assign an agent, or leave the time out.",
        ));
    }
    Ok(task.id)
}

/// Makes the order that gives a task to whoever has it.
pub fn assignment(delay: Option<Delay>) -> Order {
    Order { delay, ..Order::new(Origin::User, Trigger::Assignment, None) }
}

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

pub fn archive(cx: &mut Context, task: TaskId) -> Result<()> {
    tasks::put_away(cx, task)?;
    cx.update_task(task, |task| task.archived = true).map(drop)
}

fn restore(cx: &mut Context, task: &TaskRow) -> Result<()> {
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
