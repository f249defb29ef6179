//! Making a batch, and passing the user's commands on to its items.

use drover_model::{BaseCheck, Batch, Delay, DelayCause, Intent, Role, TaskRow};
use drover_protocol::{
    AddBatch, AddTask, Assignee, Cause, EditTask, PlanBatch, Problem, ProblemCode, ResumeTask, SettingKey,
    SettingSource, TaskAction, TaskFields, TaskId, TaskKind, TaskStatus, display,
};
use drover_rules::{backlog, task::actions, text};
use drover_store::AttachedTo;

use super::{control, issue, task};
use crate::{
    Result,
    context::Context,
    reconcile,
    records::{dependencies, folders, tasks},
};

pub fn add(cx: &mut Context, AddBatch { batch, items }: AddBatch) -> Result<TaskId> {
    backlog::check(&items)?;
    if batch.status.is_some_and(|status| status != TaskStatus::Todo)
        || batch.assignee == Some(Assignee::Nobody)
    {
        return Err(Problem::invalid(
            "A batch starts by itself, and needs an agent.",
            "Assign one, and give no status.",
        ));
    }
    let delay = batch.start_at.map(|until| Delay { until, cause: DelayCause::Scheduled });
    let title =
        batch.title.clone().unwrap_or_else(|| format!("A batch of {}", display::count(items.len(), "item")));
    let assignee = batch.assignee.clone().or(Some(Assignee::Default));
    let batch = task::create(cx, AddTask { title: Some(title), assignee, ..batch }, TaskKind::Task, None)?;
    folders::check_worktree(cx, batch.project)?;
    if cx.settings(&batch)?.plans_first()
        && cx.settings(&batch)?.source(SettingKey::PlanFirst) == SettingSource::Task
    {
        let problem = Problem::invalid(
            "A batch cannot begin with a plan, as its list is one.",
            "Have an agent draft the list instead.",
        );
        return Err(problem.with_command("drover batch --plan GOAL"));
    }
    if cx.settings(&batch)?.is_read_only() {
        return Err(Problem::invalid("A batch cannot be an Ask.", "Let it edit, as its items have to."));
    }
    let role = Role::Batch(Batch { items: items.len() as u32, base: BaseCheck::Due, green: None });
    let batch = cx.update_task(batch.id, |task| task.role = role)?;
    folders::enter(cx, &batch, false)?;

    let (introduction, attachments) = (cx.db.body(batch.id)?, cx.db.attachments(AttachedTo::Task(batch.id))?);
    let mut ids = Vec::new();
    for item in &items {
        let title = text::title(&item.title)?;
        if let Some(open) = issue::open_task_for(cx, item.issue.as_deref())? {
            let message = format!("“{title}” is an issue that {open} has already.");
            return Err(Problem::new(
                ProblemCode::AlreadyExists,
                message,
                "Take it out of the list, or close that task.",
            ));
        }
        let row = TaskRow {
            search: text::search_key(&title),
            title,
            issue: issue::checked(item.issue.as_deref())?,
            ..batch.clone()
        };
        let id = cx
            .db
            .insert(TaskRow { role: Role::Item, parent: Some(batch.id), root: Some(batch.id), ..row })?
            .id;
        cx.db.set_body(id, &backlog::item_text(&text::prose("description", &item.body)?, &introduction))?;
        cx.db.set_attachments(AttachedTo::Task(id), attachments.clone())?;
        tasks::request_run(cx, id, task::assignment(delay))?;
        ids.push(id);
    }
    for (item, id) in items.iter().zip(&ids) {
        cx.db
            .set_predecessors(*id, &Vec::from_iter(item.after.iter().map(|before| ids[*before as usize])))?;
    }
    Ok(batch.id)
}

pub fn plan(cx: &mut Context, PlanBatch { goal, ask }: PlanBatch) -> Result<TaskId> {
    let goal = text::prose("goal", &goal)?;
    if goal.trim().is_empty() {
        return Err(Problem::invalid("The goal is empty.", "Say what the list should achieve."));
    }
    let mut settings = ask.settings.clone().unwrap_or_default();
    settings.insert(SettingKey::ReadOnly, "on".to_owned());
    let command = AddTask {
        title: Some(format!("Plan: {}", display::excerpt(&goal, 100))),
        body: Some(backlog::plan_request(&goal)),
        assignee: ask.assignee.clone().or(Some(Assignee::Default)),
        settings: Some(settings),
        ..ask
    };
    task::add(cx, command)
}

fn open_items(cx: &Context, batch: &TaskRow) -> Result<Vec<TaskRow>> {
    Ok(cx.view().items(batch)?.into_iter().filter(TaskRow::is_open).collect())
}

/// Pauses the items that would go on by themselves, now or after another.
pub fn pause_items(cx: &mut Context, batch: &TaskRow) -> Result<()> {
    for item in open_items(cx, batch)? {
        if cx.view().actions_of(&item)?.contains(&TaskAction::Pause) {
            cx.update_task(item.id, |item| item.intent = Intent::Paused)?;
        }
    }
    Ok(())
}

/// Continues the items that were paused or stopped, or that the machine holds up. Each other cause needs a word of its own.
pub fn resume_items(cx: &mut Context, batch: &TaskRow) -> Result<()> {
    for item in open_items(cx, batch)? {
        let is_machines = matches!(item.standing.blocker, Some(Cause::LowDisk | Cause::SandboxUnavailable));
        if is_machines || matches!(item.intent, Intent::Paused | Intent::Stopped) {
            control::go_on(cx, ResumeTask { task: item.id })?;
        }
    }
    Ok(())
}

/// Records that the user wants a batch to go on, though its branch is red or could not be made.
pub fn go_past_base(cx: &mut Context, batch: TaskId) -> Result<()> {
    let task: TaskRow = cx.db.get(batch)?;
    match task.as_batch().filter(|_| task.is_open()).map(|batch| &batch.base) {
        Some(BaseCheck::Red) => set_base(cx, batch, BaseCheck::Settled),
        Some(BaseCheck::Broken(_)) => set_base(cx, batch, BaseCheck::Due),
        Some(BaseCheck::Due | BaseCheck::Settled) => Ok(()),
        None => Err(Problem::refused(format!("{batch} is closed."), "Move it back to To do, or restore it.")),
    }
}

/// Has a batch's base checked again.
pub fn check_base(cx: &mut Context, batch: &TaskRow) -> Result<TaskId> {
    if !actions::allows(&cx.view().snapshot(batch.clone())?, TaskAction::Check) {
        return Err(Problem::refused(
            format!("{} is not waiting for its base to be checked again.", batch.id),
            "Its check runs by itself before each item lands, and before a merge.",
        ));
    }
    set_base(cx, batch.id, BaseCheck::Due).map(|()| batch.id)
}

pub fn set_base(cx: &mut Context, batch: TaskId, base: BaseCheck) -> Result<()> {
    let batch = cx.update_task(batch, |task| task.update_batch(|batch| batch.base = base))?;
    dependencies::touch_with_items(cx, &batch)
}

/// Passes on what an edit of a batch means for its items.
pub fn edit_items(cx: &mut Context, batch: &TaskRow, fields: &TaskFields) -> Result<()> {
    let TaskFields { assignee, priority, model, effort, archived, .. } = fields.clone();
    let for_open = TaskFields { assignee, priority, model, effort, archived, ..TaskFields::default() };
    for item in cx.view().items(batch)? {
        let fields =
            if item.is_open() { for_open.clone() } else { TaskFields { archived, ..TaskFields::default() } };
        if fields != TaskFields::default() {
            task::edit(cx, EditTask { task: item.id, fields })?;
        }
    }
    Ok(())
}

/// Follows a batch's move on the board. Its items have nowhere to land once it is closed.
pub fn follow_move(cx: &mut Context, batch: &TaskRow) -> Result<()> {
    if !batch.status().is_closed() {
        return dependencies::touch_with_items(cx, batch);
    }
    for item in open_items(cx, batch)? {
        // Its runs are ended first, as a closed task's may carry on.
        control::stop(cx, item.id)?;
        reconcile::one_task(cx, item.id)?;
        task::move_to(cx, item.id, TaskStatus::Cancelled)?;
    }
    Ok(())
}
