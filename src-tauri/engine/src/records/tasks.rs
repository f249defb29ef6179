//! What the user wants of a task.

use drover_model::{Alert, HumanEditCheck, Intent, Order, Progress, Streaks, TaskRow, Wait};
use drover_protocol::{Problem, TaskId, TaskStatus, Trigger};
use drover_rules::{
    github::following,
    task::{orders, resume},
};
use drover_store::AgentRow;

use super::{approvals, gates, phase, questions, runtimes, wakeups};
use crate::{Result, context::Context};

/// Returns the agent that has the task, or says why there is none.
pub fn require_lead(cx: &Context, task: &TaskRow) -> Result<AgentRow> {
    match cx.view().lead(task)? {
        Some(lead) => Ok(lead),
        None => Err(resume::no_agent(&cx.view().snapshot(task.clone())?)),
    }
}

/// Records that the user wants the task to go on. That acknowledges its alerts, ends its streaks, and has its disk
/// measured again.
pub fn go_on(cx: &mut Context, id: TaskId) -> Result<()> {
    let task: TaskRow = cx.db.get(id)?;
    if task.following.is_some() {
        cx.update_task(id, |task| task.following.iter_mut().for_each(|it| following::start_over(it)))?;
    }
    let is_unhindered = task.intent == Intent::Go && task.alerts.is_empty() && task.low_disk.is_none();
    if is_unhindered && task.landing.setback.is_none() && task.tally.streaks == Streaks::default() {
        return Ok(());
    }
    if matches!(task.intent, Intent::Stopped | Intent::TakenOver) {
        cx.db.set_messages_aside(id, false)?;
    }
    cx.update_task(id, |task| {
        task.intent = Intent::Go;
        task.alerts.clear();
        task.low_disk = None;
        task.landing.setback = None;
        task.step_errors = 0;
        task.tally.streaks = Streaks::default();
    })?;
    // The runs that were held up start even while someone edits the folder, since the user has asked for them.
    for mut run in cx.db.unfinished_runs_of(id)? {
        if run.pending().is_some_and(|pending| pending.wait == Wait::Slot && pending.blocker.is_some()) {
            phase::update_pending(cx, &mut run, |pending| pending.edit_check = HumanEditCheck::Waived)?;
        }
    }
    Ok(())
}

/// Records that the user has stopped the task or taken it over. The reconciler then ends its runs.
pub fn halt(cx: &mut Context, id: TaskId, intent: Intent) -> Result<()> {
    questions::drop_blocking(cx, id)?;
    call_off_waits(cx, id)?;
    cx.update_task(id, |task| task.intent = intent).map(drop)
}

/// Records that the task has been closed or archived, after which it needs nothing from the user.
pub fn put_away(cx: &mut Context, id: TaskId) -> Result<()> {
    questions::drop_all(cx, id)?;
    call_off_waits(cx, id)?;
    cx.update_task(id, |task| {
        task.intent = Intent::Go;
        task.alerts.clear();
    })?;
    Ok(())
}

/// Drops the gates, wake-ups and orders that would lead to another run.
fn call_off_waits(cx: &mut Context, id: TaskId) -> Result<()> {
    gates::withdraw_all(cx, id)?;
    approvals::lapse_grants(cx, id)?;
    wakeups::drop_where(cx, id, |_| true)?;
    cx.db.set_messages_aside(id, true)?;
    cx.update_task(id, |task| {
        task.drop_orders(|_| true);
        task.alerts.remove(&Alert::WakeupExpired);
        task.alerts.remove(&Alert::SandboxWall);
        task.low_disk = None;
        leave_undecided_work(task);
    })?;
    Ok(())
}

/// Records that what the task was waiting for will not come, so its last run has not completed the work.
pub fn leave_undecided_work(task: &mut TaskRow) {
    if task.progress == Progress::Undecided {
        task.progress = Progress::Incomplete;
    }
}

/// Records a run that the user has asked for, or refuses it if it could not work. It brings a task that is closed or
/// in the backlog back to the board.
pub fn request_run(cx: &mut Context, id: TaskId, order: Order) -> Result<()> {
    let task: TaskRow = cx.db.get(id)?;
    if task.is_batch() && order.trigger == Trigger::Assignment {
        return Err(Problem::refused(
            format!("{id} is a batch, and its items do its work."),
            "Resume it, or start one of its items.",
        )
        .with_command(format!("drover resume {id}")));
    }
    let agent = match order.agent {
        Some(agent) => Some(cx.db.get::<AgentRow>(agent)?),
        None => cx.view().lead(&task)?,
    };
    if let Some(agent) = agent.as_ref().filter(|agent| agent.archived) {
        return Err(Problem::refused(
            format!("The agent {} is archived.", agent.name),
            format!("Give {id} to another agent, or restore this one."),
        ));
    }
    reopen(cx, &task)?;
    if let Some(agent) = agent {
        let runs = cx.db.unfinished_runs_of(id)?;
        let is_covered = runs.iter().any(|run| run.agent == agent.id && orders::covers(run, order.trigger));
        if !is_covered && order.delay.is_none_or(|delay| delay.until <= cx.now) {
            runtimes::require_online(cx, agent.runtime)?;
        }
    }
    cx.update_task(id, |task| {
        if order.fresh && task.last_run.is_some() {
            task.folder_number += 1;
        }
        task.order(order);
    })?;
    Ok(())
}

/// Moves a task that is closed or in the backlog to To do. One that is archived is refused.
pub fn reopen(cx: &mut Context, task: &TaskRow) -> Result<()> {
    if task.archived {
        return Err(Problem::refused(format!("{} is archived.", task.id), "Restore it first."));
    }
    if task.status().is_closed() || task.status() == TaskStatus::Backlog {
        cx.update_task(task.id, |task| task.chosen_status = Some(TaskStatus::Todo))?;
    }
    Ok(())
}
