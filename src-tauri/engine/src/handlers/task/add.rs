//! Making a task.

use std::collections::BTreeSet;

use drover_model::{
    AssignedTo, AutomationId, Delay, DelayCause, Intent, Landing, Order, Origin, PostId, Progress, Role,
    Standing, Tally, TaskRow,
};
use drover_protocol::{
    AddTask, Assignee, Change, Place, Problem, Prospect, TaskId, TaskKind, TaskStatus, Trigger,
};
use drover_rules::{
    message,
    task::{activity, status},
    text,
};
use drover_store::{AttachedTo, Owner, VariablesOf};

use crate::{
    Result,
    context::Context,
    handlers::{assignee, issue, planning, project, setting},
    records::{dependencies, tasks, variables},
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
        thread_after: PostId::default(),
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
