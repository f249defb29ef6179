//! From a trigger to a task, and from the task's activity to the firing's result.

use drover_protocol::{
    ActivityState, AddTask, Assignee, AutomationMode, Change, FiringResult, FiringSource, HistoryKind,
    PausedBy, Place, RunAutomation, SettingKey, SettingSource, SkipReason, TaskId, TaskKind, TaskStatus,
    Trigger,
};
use drover_rules::{automation, settings::Settings};
use drover_store::{AttachedTo, AutomationRow, FiringRow, Owner, ProjectRow, TaskRow};

use crate::{
    Result,
    commands::{control, task},
    context::Context,
    find,
    run::create,
    wakeup,
};

/// A schedule of a minute that is held up for a week would otherwise bury the rest.
const SKIPPED_KEPT: u32 = 1000;

pub fn draft(cx: &Context, automation: &AutomationRow, source: FiringSource) -> FiringRow {
    let (id, slot, idempotency_key, task, skipped, message) = Default::default();
    let (automation, at, result) = (automation.id, cx.now, FiringResult::Active);
    FiringRow { id, automation, at, source, slot, idempotency_key, task, result, skipped, message }
}

pub fn skip(cx: &mut Context, firing: FiringRow, reason: SkipReason, message: String) -> Result<FiringRow> {
    let (result, skipped) = (FiringResult::Skipped, Some(reason));
    let firing = cx.db.insert(FiringRow { result, skipped, message, idempotency_key: None, ..firing })?;
    cx.db.prune_skipped(firing.automation, SKIPPED_KEPT)?;
    cx.changes.insert(Change::Automations);
    Ok(firing)
}

pub fn run_now(cx: &mut Context, RunAutomation { automation }: RunAutomation) -> Result<i64> {
    let row = find::automation(cx.db, &automation)?;
    Ok(fire(cx, &row, draft(cx, &row, FiringSource::Manual), cx.db.prompt(row.id)?)?.id)
}

/// Records the firing, whatever comes of it. Only Run now is refused instead, as its user is there to be told.
pub fn fire(cx: &mut Context, row: &AutomationRow, firing: FiringRow, body: String) -> Result<FiringRow> {
    let own = row.settings.iter().map(|(key, value)| (*key, SettingSource::Task, value.clone()));
    let inherited = cx.db.settings(Owner { project: row.project, ..Owner::default() })?;
    let skips =
        Settings::resolve(inherited.into_iter().chain(own)).text(SettingKey::SkipWhileActive).is_some();
    let active = cx.db.firings_with(row.id, FiringResult::Active, 1)?.pop().and_then(|firing| firing.task);
    if let Some(task) = active.filter(|_| skips) {
        return skip(
            cx,
            firing,
            SkipReason::StillActive,
            format!("{task}, from an earlier firing, was still active."),
        );
    }
    let by_user = firing.source == FiringSource::Manual;
    cx.changes.insert(Change::Automations);
    match cx.attempt(|cx| start(cx, row, body, by_user))? {
        Ok(task) => {
            Ok(cx.db.insert(FiringRow { task: Some(task), message: format!("It made {task}."), ..firing })?)
        }
        Err(problem) if by_user => Err(problem),
        Err(problem) => {
            let (result, message) = (FiringResult::Failed, problem.to_string());
            let firing = cx.db.insert(FiringRow { result, message, idempotency_key: None, ..firing })?;
            count_failures(cx, row.id).map(|()| firing)
        }
    }
}

fn start(cx: &mut Context, row: &AutomationRow, body: String, by_user: bool) -> Result<TaskId> {
    let project = row.project.map(|project| cx.db.get::<ProjectRow>(project)).transpose()?;
    let command = AddTask {
        title: Some(row.name.clone()),
        body: Some(body),
        place: project.map(|project| Place::Project { project: project.path }),
        assignee: cx.view().name_of(row.assignee, row.team)?.map(|name| Assignee::Agent { name }),
        priority: Some(row.priority),
        model: row.model.clone(),
        settings: Some(row.settings.0.clone()),
        attachments: Some(cx.db.attachments(AttachedTo::Automation(row.id))?),
        ..AddTask::default()
    };
    let kind = if row.mode == AutomationMode::RunOnly { TaskKind::RunOnly } else { TaskKind::Task };
    let task = task::create(cx, command, kind, Some(row.id))?;
    let run = create::draft(cx, task.id, &control::assignee(cx, &task)?, Trigger::Automation);
    if by_user {
        create::request(cx, run)?
    } else {
        create::add(cx, run)?
    };
    // A hidden task has no place on the board, so its failure would stay in Needs you for ever.
    for earlier in cx.db.firings_with(row.id, FiringResult::Failed, automation::FAILURES_MAX)? {
        let earlier = earlier.task.map(|task| cx.db.task(task)).transpose()?.flatten();
        let is_plain_failure =
            |task: &TaskRow| task.activity.state == ActivityState::Error && task.hold.is_none();
        if let Some(earlier) = earlier.filter(|task| task.kind == TaskKind::RunOnly && is_plain_failure(task))
            && cx.db.unfinished_runs_of(earlier.id)?.is_empty()
            && !wakeup::is_set(cx, earlier.id)?
        {
            cx.update_task(earlier.id, |task| task.status = TaskStatus::Cancelled)?;
        }
    }
    Ok(task.id)
}

/// The task has a new activity, or has been deleted.
pub fn follow(cx: &mut Context, task: &TaskRow) -> Result<()> {
    let Some(firing) = task.automation.map(|_| cx.db.firing_of(task.id)).transpose()?.flatten() else {
        return Ok(());
    };
    // Putting a task away drops the question that it waited on, after which it would read as completed.
    let given_up = task.activity.state == ActivityState::Completed
        && (task.archived || task.status == TaskStatus::Cancelled);
    let state = if given_up || task.deleted { ActivityState::Idle } else { task.activity.state };
    let result = automation::result(state, firing.result);
    let message = match state {
        _ if task.deleted => "Its task has been deleted.",
        ActivityState::Idle if result == firing.result => return Ok(()),
        _ if given_up => "Its task was cancelled or archived.",
        _ => &task.activity.message,
    };
    cx.db.save(&FiringRow { result, message: message.to_owned(), ..firing })?;
    cx.changes.insert(Change::Automations);
    if result == FiringResult::Failed && firing.result != result {
        count_failures(cx, firing.automation)
    } else {
        Ok(())
    }
}

fn count_failures(cx: &mut Context, id: i64) -> Result<()> {
    let mut row: AutomationRow = cx.db.get(id)?;
    if row.paused.is_some() || cx.db.failures_in_a_row(&row)? < automation::FAILURES_MAX {
        return Ok(());
    }
    row.listening.remove(&FiringSource::Files);
    super::plan(cx, &mut AutomationRow { paused: Some(PausedBy::Failures), troubled_at: cx.now, ..row })
}

/// Closes an automation's task that has just completed, if there is nothing in it for the user.
pub fn close_if_quiet(cx: &mut Context, task: &TaskRow) -> Result<()> {
    if task.automation.is_none()
        || task.status != TaskStatus::InReview
        || !cx.db.notices_of(task.id)?.is_empty()
    {
        return Ok(());
    }
    if task.kind == TaskKind::Task {
        let unchanged = cx.settings(task)?.text(SettingKey::CloseUnchanged).is_some()
            && cx
                .db
                .runs_of(task.id)?
                .iter()
                .all(|run| run.started_at.is_none() || run.files_changed == Some(0))
            && cx.db.posts(task.id)?.iter().all(|post| post.delivery.is_none())
            && cx.db.irreversible_actions(task.id, 0, 1)?.is_empty()
            && cx.db.last_evidence(task.id)?.is_none_or(|evidence| evidence.passed);
        if !unchanged {
            return Ok(());
        }
        cx.log(
            task.id,
            HistoryKind::Status,
            None,
            "Closed, as it changed nothing and asked nothing.".to_owned(),
        )?;
    }
    cx.changes.insert(Change::Projects);
    cx.update_task(task.id, |task| task.status = TaskStatus::Done).map(drop)
}
