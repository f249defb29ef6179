//! Keeps an automation's next slot and its firings' results up to date.

use drover_model::{AutomationId, TaskRow};
use drover_protocol::{ActivityState, Change, FiringResult, FiringSource, PausedBy, TaskStatus};
use drover_rules::automation;
use drover_store::{AutomationRow, FiringRow};

use crate::{Result, context::Context, view::calendar};

pub fn save(cx: &mut Context, row: &AutomationRow) -> Result<()> {
    cx.changes.insert(Change::Automations);
    Ok(cx.db.save(row)?)
}

/// Saves it with its next slot counted from now, so that nothing before now is caught up on.
pub fn plan(cx: &mut Context, row: &mut AutomationRow) -> Result<()> {
    row.next_at = calendar(row)?.filter(|_| row.paused.is_none()).and_then(|calendar| calendar.after(cx.now));
    row.planned_at = cx.now;
    save(cx, row)
}

/// Pauses it or lets it go on, and counts its failures afresh. The caller saves `row`.
pub fn set_paused(cx: &Context, row: &mut AutomationRow, paused: Option<PausedBy>) -> Result<()> {
    row.counted_after = cx.db.firings(row.id, 1)?.first().map_or(0, |firing| firing.id);
    row.paused = paused;
    Ok(())
}

/// Gives a firing the result of its task, which has a new activity or has been deleted.
pub fn follow_task(cx: &mut Context, task: &TaskRow) -> Result<()> {
    let Some(firing) = task.automation.map(|_| cx.db.firing_of(task.id)).transpose()?.flatten() else {
        return Ok(());
    };
    // Putting a task away drops the question that it waited on, after which it would read as completed.
    let given_up = task.standing.activity.state == ActivityState::Completed
        && (task.archived || task.status() == TaskStatus::Cancelled);
    let state = if given_up || task.deleted { ActivityState::Idle } else { task.standing.activity.state };
    let result = automation::result(state, firing.result);
    let message = match state {
        _ if task.deleted => "Its task has been deleted.",
        ActivityState::Idle if result == firing.result => return Ok(()),
        _ if given_up => "Its task was cancelled or archived.",
        _ => &task.standing.activity.message,
    };
    cx.db.save(&FiringRow { result, message: message.to_owned(), ..firing })?;
    cx.changes.insert(Change::Automations);
    if result == FiringResult::Failed && firing.result != result {
        count_failures(cx, firing.automation)
    } else {
        Ok(())
    }
}

/// Pauses an automation that has failed too often in a row.
pub fn count_failures(cx: &mut Context, id: AutomationId) -> Result<()> {
    let mut row: AutomationRow = cx.db.get(id)?;
    if row.paused.is_some() || cx.db.failures_in_a_row(&row)? < automation::FAILURES_MAX {
        return Ok(());
    }
    row.listening.remove(&FiringSource::Files);
    plan(cx, &mut AutomationRow { paused: Some(PausedBy::Failures), troubled_at: cx.now, ..row })
}
