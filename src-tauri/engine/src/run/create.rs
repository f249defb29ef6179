//! Makes pending runs. A task has at most one for each agent.

use drover_protocol::{
    Canceller, Cause, Problem, RunId, RunState, TaskId, TaskStatus, Time, Trigger,
    tally::{Look, Streaks},
};
use drover_store::{AgentRow, Json, RunRow, Stage, TaskRow};

use super::end;
use crate::{Result, context::Context, runtimes};

pub fn pending_for(cx: &Context, task: TaskId, agent: i64) -> Result<Option<RunRow>> {
    Ok(cx.db.unfinished_runs_of(task)?.into_iter().find(|run| run.agent == agent && run.state.is_pending()))
}

/// A queued run that is not stored yet.
pub fn draft(cx: &Context, task: TaskId, agent: &AgentRow, trigger: Trigger) -> RunRow {
    RunRow::queued(RunId(cx.world.new_id()), task, agent, trigger, cx.now, cx.awake)
}

pub fn deferred(run: RunRow, now: Time, until: Time, cause: Cause) -> RunRow {
    if until <= now {
        return run;
    }
    RunRow {
        state: RunState::Deferred,
        start_at: Some(until),
        start_cause: Some(cause),
        look: Json(Look::Due),
        ..run
    }
}

/// The user has just asked for it, so it is not declined.
pub fn waived(run: RunRow) -> RunRow {
    RunRow { look: Json(Look::Waived), ..run }
}

/// Puts it first in line for the folder that `before` is leaving.
pub fn keeping_folder(run: RunRow, before: &RunRow) -> RunRow {
    RunRow { ticket: before.started_at.map(|_| 0), folder: before.folder.clone(), ..run }
}

pub fn add(cx: &mut Context, run: RunRow) -> Result<RunRow> {
    let mut audits = cx.db.unfinished_runs_of(run.task)?;
    let run = cx.db.insert(run)?;
    cx.touch(run.task);
    // The claim that they were to judge is about to be out of date.
    audits.retain(|other| other.audit && other.state.is_pending());
    end::cancel_all(cx, audits, Canceller::Superseded)?;
    Ok(run)
}

/// Puts a pending run in the queue as of now.
pub fn queue(cx: &mut Context, run: RunRow) -> Result<RunRow> {
    let ticket = run.ticket.filter(|_| run.audit);
    let run = RunRow { state: RunState::Queued, ticket, queued_awake: cx.awake, ..run };
    cx.db.save(&run)?;
    cx.touch(run.task);
    Ok(run)
}

/// Stores a run that the user has asked for, or refuses it if it could not work.
pub fn request(cx: &mut Context, run: RunRow) -> Result<RunRow> {
    let (agent, task): (AgentRow, TaskRow) = (cx.db.get(run.agent)?, cx.db.get(run.task)?);
    if agent.archived {
        return Err(Problem::refused(
            format!("The agent {} is archived.", agent.name),
            format!("Give {} to another agent, or restore this one.", task.id),
        ));
    }
    if task.archived {
        return Err(Problem::refused(format!("{} is archived.", task.id), "Restore it first."));
    }
    if run.state == RunState::Queued {
        runtimes::require_online(cx, agent.runtime)?;
    }
    cx.update_task(task.id, |task| {
        if task.status.is_closed() || task.status == TaskStatus::Backlog {
            task.status = TaskStatus::Todo;
        }
        task.folder_number += u32::from(run.fresh && task.last_run.is_some());
    })?;
    add(cx, if run.state == RunState::Queued { waived(run) } else { run })
}

/// Makes sure that the agent has a run waiting to take the task's messages.
pub fn ensure_pending(cx: &mut Context, task: TaskId, agent: i64, trigger: Trigger) -> Result<()> {
    // A run takes its messages when its CLI is launched.
    let open = !cx.db.get::<TaskRow>(task)?.status.is_closed();
    let unlaunched = |run: &RunRow| {
        open && run.ending.is_none() && matches!(*run.stage, Stage::Preparing | Stage::SettingUp)
    };
    let will_do =
        |run: &RunRow| run.agent == agent && !run.audit && (run.state.is_pending() || unlaunched(run));
    if !cx.db.unfinished_runs_of(task)?.iter().any(will_do) {
        request(cx, draft(cx, task, &cx.db.get(agent)?, trigger))?;
    }
    Ok(())
}

/// The user has spoken: streaks end, and the task's runs may start again.
pub fn lift_hold(cx: &mut Context, task: &TaskRow) -> Result<()> {
    if task.tally.streaks != Streaks::default() {
        cx.update_task(task.id, |task| task.tally.streaks = Streaks::default())?;
    }
    if task.hold.is_none() {
        return Ok(());
    }
    release(cx, task.id)?;
    let queued = cx.db.unfinished_runs_of(task.id)?.into_iter().filter(|run| run.state == RunState::Queued);
    Ok(queued.map(waived).try_for_each(|run| cx.db.save(&run))?)
}

pub fn release(cx: &mut Context, task: TaskId) -> Result<()> {
    // Time on hold is not time in the queue.
    for run in cx.db.unfinished_runs_of(task)?.into_iter().filter(|run| run.state == RunState::Queued) {
        queue(cx, run)?;
    }
    cx.update_task(task, |task| (task.hold, task.step_errors) = (None, 0)).map(drop)
}
