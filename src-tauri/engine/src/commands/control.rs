//! Starting, stopping, pausing and rerunning.

use std::collections::BTreeSet;

use drover_protocol::{
    Canceller, Hold, PauseTask, Problem, Rerun, ResumeTask, RunState, StartTask, StopRun, TaskId, TaskStatus,
    Trigger,
};

use drover_store::{AgentRow, RunRow, TaskRow, VariablesOf};

use crate::{
    Result,
    context::Context,
    failover, find, folder, gate, looping, notice, provider,
    run::{create, end},
    runtimes, variables, wakeup,
};

pub fn assignee(cx: &Context, task: &TaskRow) -> Result<AgentRow> {
    cx.view().lead(task)?.ok_or_else(|| {
        if task.team.is_some() {
            return Problem::refused(
                format!("{}'s team has no members.", task.id),
                "Add one, in the window or with `drover team edit`.",
            );
        }
        Problem::refused(
            format!("{} has no agent.", task.id),
            format!("Assign one, in the window or with `drover task edit {} --assign AGENT`.", task.id),
        )
    })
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
    variables::refresh(cx, VariablesOf::Task(task.root.unwrap_or(task.id)), task.project)?;
    create::lift_hold(cx, &task)?;
    notice::settle_blocking(cx, task.id)?;
    match create::pending_for(cx, task.id, run.agent)? {
        Some(pending)
            if !run.fresh
                && pending.audit == run.audit
                && run.follows.is_none_or(|follows| pending.follows == Some(follows)) =>
        {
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
    if failover::is_holding(&run) {
        provider::lift_for(cx, &cx.db.get(run.agent)?)?;
    }
    Ok(create::queue(cx, create::waived(run))?.id)
}

pub fn start(cx: &mut Context, StartTask { task, fresh }: StartTask) -> Result<TaskId> {
    let agent = assignee(cx, &find::task(cx.db, task)?)?;
    run_now(cx, RunRow { fresh, ..create::draft(cx, task, &agent, Trigger::Assignment) })?;
    Ok(task)
}

/// Also stops its sub-tasks. Stopping a task that is at rest only takes back what it was still allowed to do.
pub fn stop(cx: &mut Context, task: TaskId) -> Result<TaskId> {
    let held = find::task(cx.db, task)?.hold.is_some();
    if held
        || wakeup::is_set(cx, task)?
        || cx.view().waits_for_user(task)?
        || !cx.db.unfinished_runs_of(task)?.is_empty()
    {
        halt(cx, task, Hold::Stopped, Canceller::User)?;
    }
    gate::wait::lapse_grants(cx, task)?;
    folder::job::stop_where(cx, |job| job.task == Some(task))?;
    stop_sub_tasks(cx, task)?;
    Ok(task)
}

/// Ends all that the task is doing or waiting for.
pub fn halt(cx: &mut Context, task: TaskId, hold: Hold, by: Canceller) -> Result<()> {
    cx.update_task(task, |task| task.hold = Some(hold))?;
    gate::wait::withdraw_all(cx, task)?;
    notice::settle_blocking(cx, task)?;
    wakeup::drop_where(cx, task, |_| true)?;
    end::cancel_all(cx, cx.db.unfinished_runs_of(task)?, by)?;
    end::leave_progress(cx, task)
}

pub fn stop_sub_tasks(cx: &mut Context, task: TaskId) -> Result<()> {
    for child in cx.view().children(&cx.db.get(task)?)? {
        stop(cx, child.id)?;
    }
    Ok(())
}

pub fn stop_run(cx: &mut Context, StopRun { run }: StopRun) -> Result<i64> {
    let run = find::run(cx.db, &run)?;
    let id = run.id;
    if !run.state.is_final() {
        gate::wait::lapse_grants(cx, run.task)?;
        wakeup::drop_where(cx, run.task, |wakeup| wakeup.run == Some(id))?;
        end::cancel_all(cx, [run], Canceller::User)?;
    }
    folder::job::stop_where(cx, |job| job.run == Some(id))?;
    Ok(id)
}

pub fn stop_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    let mut tasks: BTreeSet<_> = cx.db.wakeups()?.into_iter().map(|wakeup| wakeup.task).collect();
    for run in cx.db.unfinished_runs()? {
        tasks.extend(cx.db.task(run.task)?.map(|task| task.id));
    }
    for task in cx.db.unsettled_tasks()? {
        tasks.extend(cx.view().waits_for_user(task.id)?.then_some(task.id));
    }
    for task in
        cx.db.jobs_in_hand()?.into_iter().filter(|job| job.asked && !job.takeover).filter_map(|job| job.task)
    {
        tasks.extend(cx.db.task(task)?.map(|task| task.id));
    }
    // A deleted or closed task's jobs too.
    folder::job::stop_where(cx, |job| job.task.is_some())?;
    tasks.into_iter().map(|task| stop(cx, task)).collect()
}

pub fn pause(cx: &mut Context, PauseTask { task }: PauseTask) -> Result<TaskId> {
    find::task(cx.db, task)?;
    Ok(cx.update_task(task, |task| task.hold = Some(Hold::Paused))?.id)
}

pub fn pause_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    let mut tasks = Vec::new();
    for task in cx.db.unsettled_tasks()?.into_iter().filter(|task| task.hold.is_none()) {
        if !cx.db.unfinished_runs_of(task.id)?.is_empty() || wakeup::is_set(cx, task.id)? {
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
    let ended_last = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let is_asleep = ended_last.as_ref().is_none_or(|run| run.state == RunState::Completed)
        && !cx.view().waits_for_user(task.id)?;
    if let Some(first) = cx.db.wakeups_of(task.id)?.into_iter().next().filter(|_| is_asleep) {
        if task.hold.is_none() {
            if let Some(agent) = cx.view().lead(&task)? {
                runtimes::require_online(cx, agent.runtime)?;
            }
            wakeup::watch::fire(cx, first, "The user has woken you early.")?;
        }
        return Ok(task.id);
    }
    let agent = assignee(cx, &task)?;
    if cx.settings(&task)?.is_loop() && !task.tally.passed && task.last_run.is_some() {
        return resume_loop(cx, &task, agent).map(|_| task.id);
    }
    let is_its_turn = |run: &RunRow| run.agent == agent.id || run.stands_in_for == Some(agent.id);
    let last = cx.db.runs_of(task.id)?.into_iter().rfind(|run| run.started_at.is_some() && is_its_turn(run));
    let run = match last {
        _ if cx.db.has_waiting_messages(task.id)? => create::draft(cx, task.id, &agent, Trigger::Message),
        None => create::draft(cx, task.id, &agent, Trigger::Assignment),
        Some(last) if last.state != RunState::Completed => {
            RunRow { follows: Some(last.id), ..create::draft(cx, task.id, &agent, Trigger::Rerun) }
        }
        // A further pass ended before it had started.
        Some(_) if ended_last.as_ref().is_some_and(|run| run.started_at.is_none()) => {
            create::draft(cx, task.id, &agent, Trigger::Assignment)
        }
        Some(_) if cx.view().waits_for_user(task.id)? && task.hold.is_none() => {
            create::draft(cx, task.id, &agent, Trigger::Message)
        }
        // It was stopped while it waited for an answer, so its work is not done.
        Some(_) if task.hold == Some(Hold::Stopped) && task.status == TaskStatus::Todo => {
            create::draft(cx, task.id, &agent, Trigger::Message)
        }
        Some(_) if matches!(task.hold, Some(Hold::WakeupExpired | Hold::TakenOver)) => {
            create::draft(cx, task.id, &agent, Trigger::Message)
        }
        // What was stopped is the run of an agent that it had mentioned.
        Some(_) if ended_last.is_some_and(|run| run.state == RunState::Cancelled) => {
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

/// Takes up the run that was cut short, an audit too, or else begins the next turn.
fn resume_loop(cx: &mut Context, task: &TaskRow, lead: AgentRow) -> Result<i64> {
    let last = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let member =
        |run: &RunRow| Ok(cx.view().members(task)?.into_iter().find(|member| member.id == run.agent));
    let mut cut_short = last.filter(|run| run.state != RunState::Completed && run.started_at.is_some());
    if let Some(audit) = cut_short.as_ref().filter(|run| run.audit)
        && !looping::verify::is_current(cx, audit)?
    {
        cut_short = None;
    }
    let agent: Result<_> = cut_short.as_ref().map_or(Ok(None), member);
    let run = match cut_short.zip(agent?) {
        Some((last, agent)) => RunRow {
            follows: Some(last.id),
            audit: last.audit,
            ..create::draft(cx, task.id, &agent, Trigger::Rerun)
        },
        None => create::draft(cx, task.id, &looping::turn_holder(cx, task)?.unwrap_or(lead), Trigger::Loop),
    };
    run_now(cx, run)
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
    if old.audit && !looping::verify::is_current(cx, &old)? {
        return Err(Problem::refused(
            format!("Run {} audited a claim of done that is now out of date.", old.uuid.short()),
            "Resume the task, or send it a message. Its next claim is audited.",
        ));
    }
    let draft = create::draft(cx, old.task, &cx.db.get(old.agent)?, Trigger::Rerun);
    run_now(cx, RunRow { follows: Some(old.id), fresh: fresh && !old.audit, audit: old.audit, ..draft })
}
