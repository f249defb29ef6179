//! From a trigger to a task.

use drover_model::{Intent, Order, Origin, TaskRow};
use drover_protocol::{
    ActivityState, AddTask, AutomationMode, Change, FiringResult, FiringSource, Place, Problem,
    RunAutomation, SettingSource, SkipReason, TaskId, TaskKind, TaskStatus, Trigger, github::IssueText,
};
use drover_rules::{automation, github::quote, settings::Settings};
use drover_store::{AttachedTo, AutomationRow, FiringRow, Owner, ProjectRow};

use crate::{
    Result,
    context::Context,
    find,
    handlers::task,
    records::{automations, tasks},
};

/// A schedule of a minute that is held up for a week would otherwise bury the rest.
const SKIPPED_KEPT: u32 = 1000;

pub fn draft(cx: &Context, automation: &AutomationRow, source: FiringSource) -> FiringRow {
    FiringRow {
        id: 0,
        automation: automation.id,
        at: cx.now,
        source,
        slot: None,
        idempotency_key: None,
        task: None,
        result: FiringResult::Active,
        skipped: None,
        message: String::new(),
    }
}

pub fn skip(cx: &mut Context, firing: FiringRow, reason: SkipReason, message: String) -> Result<FiringRow> {
    let firing = cx.db.insert(FiringRow {
        result: FiringResult::Skipped,
        skipped: Some(reason),
        message,
        idempotency_key: None,
        ..firing
    })?;
    cx.db.prune_skipped(firing.automation, SKIPPED_KEPT)?;
    cx.changes.insert(Change::Automations);
    Ok(firing)
}

pub fn run_now(cx: &mut Context, RunAutomation { automation }: RunAutomation) -> Result<i64> {
    let row = find::automation(cx.db, &automation)?;
    Ok(fire(cx, &row, draft(cx, &row, FiringSource::Manual), cx.db.prompt(row.id)?)?.id)
}

/// Returns the task of an earlier firing that is still active, if that keeps the automation from firing.
pub fn in_the_way(cx: &Context, row: &AutomationRow) -> Result<Option<TaskId>> {
    let own = row.settings.iter().map(|(key, value)| (*key, SettingSource::Task, value.clone()));
    let inherited = cx.db.settings(Owner { project: row.project, ..Owner::default() })?;
    let skips = Settings::resolve(inherited.into_iter().chain(own)).skips_while_active();
    let active = cx.db.firings_with(row.id, FiringResult::Active, 1)?.pop().and_then(|firing| firing.task);
    Ok(active.filter(|_| skips))
}

pub fn fire(cx: &mut Context, row: &AutomationRow, firing: FiringRow, body: String) -> Result<FiringRow> {
    fire_for(cx, row, firing, body, None)
}

/// Records the firing, whatever comes of it. Only Run now is refused instead, as its user is there to be told.
pub fn fire_for(
    cx: &mut Context,
    row: &AutomationRow,
    firing: FiringRow,
    body: String,
    issue: Option<&IssueText>,
) -> Result<FiringRow> {
    if let Some(task) = in_the_way(cx, row)? {
        return skip(
            cx,
            firing,
            SkipReason::StillActive,
            format!("{task}, from an earlier firing, was still active."),
        );
    }
    let by_user = firing.source == FiringSource::Manual;
    cx.changes.insert(Change::Automations);
    match cx.attempt(|cx| start(cx, row, body, issue, by_user))? {
        Ok(task) => {
            Ok(cx.db.insert(FiringRow { task: Some(task), message: format!("It made {task}."), ..firing })?)
        }
        Err(problem) if by_user => Err(problem),
        Err(problem) => {
            let firing = cx.db.insert(FiringRow {
                result: FiringResult::Failed,
                message: problem.to_string(),
                idempotency_key: None,
                ..firing
            })?;
            automations::count_failures(cx, row.id).map(|()| firing)
        }
    }
}

fn start(
    cx: &mut Context,
    row: &AutomationRow,
    body: String,
    issue: Option<&IssueText>,
    by_user: bool,
) -> Result<TaskId> {
    let project = row.project.map(|project| cx.db.get::<ProjectRow>(project)).transpose()?;
    let command = AddTask {
        title: Some(issue.map_or(row.name.clone(), quote::title)),
        issue: issue.map(|issue| issue.url.clone()),
        body: Some(body),
        place: project.map(|project| Place::Project { project: project.path }),
        priority: Some(row.priority),
        model: row.model.clone(),
        effort: row.effort.clone(),
        settings: Some(row.settings.0.clone()),
        attachments: Some(cx.db.attachments(AttachedTo::Automation(row.id))?),
        ..AddTask::default()
    };
    let kind = if row.mode == AutomationMode::RunOnly { TaskKind::RunOnly } else { TaskKind::Task };
    let task = task::create(cx, command, kind, Some(row.id))?;
    let task = cx.update_task(task.id, |task| task.assignee = *row.assignee)?;
    if row
        .assignee
        .team()
        .map(|team| cx.db.get::<drover_store::TeamRow>(team))
        .transpose()?
        .is_some_and(|team| team.removed)
    {
        return Err(Problem::refused("Its team has been removed.", "Assign another."));
    }
    let lead = Some(tasks::require_lead(cx, &task)?.id);
    if by_user {
        tasks::request_run(cx, task.id, Order::new(Origin::User, Trigger::Automation, lead))?;
    } else {
        cx.update_task(task.id, |task| task.order(Order::new(Origin::Drover, Trigger::Automation, lead)))?;
    }
    close_hidden_failures(cx, row)?;
    Ok(task.id)
}

/// Closes the hidden tasks of earlier firings that failed. They have no place on the board, so they would stay in
/// Needs you for ever.
fn close_hidden_failures(cx: &mut Context, row: &AutomationRow) -> Result<()> {
    let is_plain_failure = |task: &TaskRow| {
        task.standing.activity.state == ActivityState::Error
            && task.alerts.is_empty()
            && task.intent == Intent::Go
    };
    for earlier in cx.db.firings_with(row.id, FiringResult::Failed, automation::FAILURES_MAX)? {
        let earlier = earlier.task.map(|task| cx.db.task(task)).transpose()?.flatten();
        if let Some(earlier) = earlier.filter(|task| task.kind == TaskKind::RunOnly && is_plain_failure(task))
            && !cx.view().is_busy(earlier.id)?
        {
            cx.update_task(earlier.id, |task| task.chosen_status = Some(TaskStatus::Cancelled))?;
        }
    }
    Ok(())
}
