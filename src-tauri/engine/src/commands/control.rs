//! Starting, messaging, stopping, pausing and rerunning.

use std::collections::BTreeSet;

use drover_protocol::{
    Canceller, Hold, PauseTask, Problem, Rerun, ResumeTask, RunState, SendMessage, StartTask, StopRun,
    TaskId, TaskStatus, Trigger,
};
use drover_rules::text;
use drover_store::{AgentRow, PostRow, RunRow, TaskRow};

use crate::{
    Result,
    context::Context,
    find, gate, notice,
    run::{create, end},
    runtimes,
};

pub fn assignee(cx: &Context, task: &TaskRow) -> Result<AgentRow> {
    let agent = task.assignee.ok_or_else(|| {
        Problem::refused(
            format!("{} has no agent.", task.id),
            format!("Assign one, in the window or with `drover task edit {} --assign AGENT`.", task.id),
        )
    })?;
    Ok(cx.db.get(agent)?)
}

/// Runs `run` as soon as it can. A run that its agent already has waiting is brought forward instead.
fn run_now(cx: &mut Context, run: RunRow) -> Result<i64> {
    let task: TaskRow = cx.db.get(run.task)?;
    let working =
        |other: &RunRow| other.agent == run.agent && other.state.is_started() && other.ending.is_none();
    if cx.db.unfinished_runs_of(task.id)?.iter().any(working) {
        return Err(Problem::refused(
            format!("{} is already working on {}.", cx.db.get::<AgentRow>(run.agent)?.name, task.id),
            "Send it a message, or stop it first.",
        ));
    }
    create::lift_hold(cx, &task)?;
    notice::settle_blocking(cx, task.id)?;
    match create::pending_for(cx, task.id, run.agent)? {
        Some(pending) if !run.fresh && run.follows.is_none_or(|follows| pending.follows == Some(follows)) => {
            bring_forward(cx, pending)
        }
        other => {
            // Its messages pass to the new run.
            end::cancel_all(cx, other, Canceller::User)?;
            Ok(create::request(cx, run)?.id)
        }
    }
}

fn bring_forward(cx: &mut Context, run: RunRow) -> Result<i64> {
    if run.state != RunState::Deferred {
        return Ok(run.id);
    }
    runtimes::require_online(cx, run.runtime)?;
    Ok(create::queue(cx, run)?.id)
}

pub fn start(cx: &mut Context, StartTask { task, fresh }: StartTask) -> Result<TaskId> {
    let agent = assignee(cx, &find::task(cx.db, task)?)?;
    run_now(cx, RunRow { fresh, ..create::draft(cx, task, &agent, Trigger::Assignment) })?;
    Ok(task)
}

pub fn message(typed: &str) -> Result<String> {
    Some(text::prose("message", typed)?)
        .filter(|text| !text.is_empty())
        .ok_or_else(|| Problem::invalid("The message is empty.", "Say what the agent should do next."))
}

/// Returns the post's id. With no agent assigned, the message waits for one.
pub fn send(cx: &mut Context, SendMessage { task, text }: SendMessage) -> Result<i64> {
    let (task, text) = (find::task(cx.db, task)?, message(&text)?);
    create::lift_hold(cx, &task)?;
    notice::settle_blocking(cx, task.id)?;
    if let Some(agent) = task.assignee {
        create::ensure_pending(cx, task.id, agent, Trigger::Message)?;
    }
    cx.update_task(task.id, |_| {})?;
    Ok(cx.db.insert(PostRow::by_user(task.id, cx.now, text))?.id)
}

/// Stopping a task that is at rest only takes back what it was still allowed to do.
pub fn stop(cx: &mut Context, task: TaskId) -> Result<TaskId> {
    let held = find::task(cx.db, task)?.hold.is_some();
    if held || cx.view().waits_for_user(task)? || !cx.db.unfinished_runs_of(task)?.is_empty() {
        cx.update_task(task, |task| task.hold = Some(Hold::Stopped))?;
        gate::wait::withdraw_all(cx, task)?;
        notice::settle_blocking(cx, task)?;
        end::cancel_all(cx, cx.db.unfinished_runs_of(task)?, Canceller::User)?;
        end::leave_progress(cx, task)?;
    }
    gate::wait::lapse_grants(cx, task)?;
    Ok(task)
}

pub fn stop_run(cx: &mut Context, StopRun { run }: StopRun) -> Result<i64> {
    let run = find::run(cx.db, &run)?;
    let id = run.id;
    if !run.state.is_final() {
        gate::wait::lapse_grants(cx, run.task)?;
        end::cancel_all(cx, [run], Canceller::User)?;
    }
    Ok(id)
}

pub fn stop_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    let mut tasks = BTreeSet::new();
    for run in cx.db.unfinished_runs()? {
        tasks.extend(cx.db.task(run.task)?.map(|task| task.id));
    }
    tasks.into_iter().map(|task| stop(cx, task)).collect()
}

pub fn pause(cx: &mut Context, PauseTask { task }: PauseTask) -> Result<TaskId> {
    find::task(cx.db, task)?;
    Ok(cx.update_task(task, |task| task.hold = Some(Hold::Paused))?.id)
}

pub fn pause_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    let mut tasks = Vec::new();
    for task in cx.db.unsettled_tasks()?.into_iter().filter(|task| task.hold.is_none()) {
        if !cx.db.unfinished_runs_of(task.id)?.is_empty() {
            tasks.push(pause(cx, PauseTask { task: task.id })?);
        }
    }
    Ok(tasks)
}

/// Continues a task from wherever it stands.
pub fn resume(cx: &mut Context, ResumeTask { task }: ResumeTask) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    create::lift_hold(cx, &task)?;
    let mut going = cx.db.unfinished_runs_of(task.id)?;
    going.retain(|run| run.ending.is_none());
    if !going.is_empty() {
        // The first Resume only ends a pause: a run that is set for later keeps its time.
        for run in going.into_iter().filter(|_| task.hold.is_none()) {
            bring_forward(cx, run)?;
        }
        return Ok(task.id);
    }
    let agent = assignee(cx, &task)?;
    let last =
        cx.db.runs_of(task.id)?.into_iter().rfind(|run| run.started_at.is_some() && run.agent == agent.id);
    let ended_last = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let run = match last {
        _ if cx.db.has_waiting_messages(task.id)? => create::draft(cx, task.id, &agent, Trigger::Message),
        None => create::draft(cx, task.id, &agent, Trigger::Assignment),
        Some(last) if last.state != RunState::Completed => {
            RunRow { follows: Some(last.id), ..create::draft(cx, task.id, &agent, Trigger::Rerun) }
        }
        // A further pass ended before it had started.
        Some(_) if ended_last.is_some_and(|run| run.started_at.is_none()) => {
            create::draft(cx, task.id, &agent, Trigger::Assignment)
        }
        Some(_) if cx.view().waits_for_user(task.id)? && task.hold.is_none() => {
            create::draft(cx, task.id, &agent, Trigger::Message)
        }
        // It was stopped while it waited for an answer, so its work is not done.
        Some(_) if task.hold == Some(Hold::Stopped) && task.status == TaskStatus::Todo => {
            create::draft(cx, task.id, &agent, Trigger::Message)
        }
        Some(_) if task.hold.is_some() => return Ok(task.id),
        Some(_) => {
            return Err(Problem::refused(
                format!("{} has completed, so there is nothing to resume.", task.id),
                "Send it a message to ask for more.",
            ));
        }
    };
    run_now(cx, run)?;
    Ok(task.id)
}

pub fn rerun(cx: &mut Context, Rerun { run, fresh }: Rerun) -> Result<i64> {
    let old = find::run(cx.db, &run)?;
    if !matches!(old.state, RunState::Failed | RunState::Cancelled) {
        let (is, advice) = match old.state {
            RunState::Completed => ("has completed", "Send the task a message to ask for more."),
            _ => ("has not finished", "Stop it first."),
        };
        let message =
            format!("Run {} {is}, and only a failed or cancelled run can be rerun.", old.uuid.short());
        return Err(Problem::refused(message, advice));
    }
    let draft = create::draft(cx, old.task, &cx.db.get(old.agent)?, Trigger::Rerun);
    run_now(cx, RunRow { follows: Some(old.id), fresh, ..draft })
}
