//! Starting, stopping, pausing and rerunning.

use std::collections::BTreeSet;

use drover_model::{HumanEditCheck, Intent, Order, Origin, RunKey, RunRow, TaskRow};
use drover_protocol::{
    Canceller, PauseTask, Problem, Prospect, Rerun, ResumeTask, StartTask, StopRun, TaskAction, TaskId, Time,
    Trigger,
};
use drover_rules::task::{
    actions,
    blockers::{self, Blocker},
    resume::{self, Resumption},
};
use drover_store::{AgentRow, VariablesOf};

use super::batch;
use crate::{
    Result,
    context::Context,
    find,
    records::{
        approvals, dependencies, jobs, phase, providers, questions, runtimes, sandbox_probe, tasks,
        variables, wakeups,
    },
    runs,
};

/// Orders a run to start as soon as it can. If its agent has the same run waiting, that is brought forward instead.
fn run_now(cx: &mut Context, id: TaskId, order: Order) -> Result<()> {
    let task: TaskRow = cx.db.get(id)?;
    let mut own = cx.db.unfinished_runs_of(id)?;
    own.retain(|run| Some(run.agent) == order.agent && run.is_going());
    if let Some(working) =
        own.iter().find(|run| order.agent.is_some_and(|agent| actions::keeps_busy(run, agent)))
    {
        return Err(Problem::refused(
            format!("{} is already working on {id}.", cx.db.get::<AgentRow>(working.agent)?.name),
            "Send it a message, or stop it first.",
        ));
    }
    variables::refresh(cx, VariablesOf::Task(task.root_id()), task.project)?;
    tasks::go_on(cx, id)?;
    questions::drop_blocking(cx, id)?;
    if let Some(pending) = own.first() {
        let is_same =
            pending.is_audit() == order.audit && order.follows.is_none_or(|run| pending.follows == Some(run));
        if is_same && !order.fresh && !pending.is_late_check() {
            return bring_forward(cx, pending.id);
        }
        // Its messages pass to the new run.
        runs::cancel(cx, pending.id, Canceller::User)?;
    }
    tasks::request_run(cx, id, order)
}

/// Queues a run that is set for later. If it was waiting for its provider, that hold is lifted.
fn bring_forward(cx: &mut Context, run: RunKey) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let Some(delay) = run.pending().and_then(|pending| pending.delay()) else { return Ok(()) };
    runtimes::require_online(cx, run.runtime)?;
    if delay.cause.is_provider_hold() {
        providers::lift_for(cx, &cx.db.get(run.agent)?)?;
    }
    phase::queue(cx, &mut run)?;
    phase::update_pending(cx, &mut run, |pending| pending.edit_check = HumanEditCheck::Waived)
}

pub fn start(cx: &mut Context, StartTask { task, fresh }: StartTask) -> Result<TaskId> {
    let agent = tasks::require_lead(cx, &find::task(cx.db, task)?)?;
    run_now(cx, task, Order { fresh, ..Order::new(Origin::User, Trigger::Assignment, Some(agent.id)) })?;
    Ok(task)
}

/// Stops a task and everything under it.
pub fn stop(cx: &mut Context, id: TaskId) -> Result<TaskId> {
    let task = find::task(cx.db, id)?;
    stop_one(cx, id)?;
    stop_sub_tasks(cx, &task)?;
    Ok(id)
}

pub fn stop_sub_tasks(cx: &mut Context, task: &TaskRow) -> Result<()> {
    cx.view().descendants(task)?.into_iter().try_for_each(|id| stop_one(cx, id))
}

/// Stops a single task. For one that is at rest, it only takes back the approvals that were not used.
fn stop_one(cx: &mut Context, id: TaskId) -> Result<()> {
    let snapshot = cx.view().snapshot(find::task(cx.db, id)?)?;
    // An item that waits for the user's word stays in Needs you.
    let is_held = resume::is_held(&snapshot) && snapshot.task.landing.setback.is_none();
    if actions::allows(&snapshot, TaskAction::Stop) || is_held {
        tasks::halt(cx, id, Intent::Stopped)?;
    }
    approvals::lapse_grants(cx, id)?;
    jobs::stop_where(cx, |job| job.task == Some(id))
}

pub fn stop_items(cx: &mut Context, task: &TaskRow) -> Result<()> {
    if task.is_batch() { stop_sub_tasks(cx, task) } else { Ok(()) }
}

pub fn stop_run(cx: &mut Context, StopRun { run }: StopRun) -> Result<RunKey> {
    let run = find::run(cx.db, &run)?;
    if run.finished().is_none() {
        approvals::lapse_grants(cx, run.task)?;
        wakeups::drop_where(cx, run.task, |wakeup| wakeup.run == Some(run.id))?;
        runs::cancel(cx, run.id, Canceller::User)?;
    }
    jobs::stop_where(cx, |job| job.run == Some(run.id))?;
    Ok(run.id)
}

/// Lists the tasks that allow an action, among those that are not at rest.
fn tasks_that_allow(cx: &Context, action: TaskAction) -> Result<BTreeSet<TaskId>> {
    let mut ids = BTreeSet::from_iter(cx.db.unsettled_tasks()?.into_iter().map(|task| task.id));
    ids.extend(cx.db.unfinished_runs()?.into_iter().map(|run| run.task));
    ids.extend(cx.db.wakeups()?.into_iter().map(|wakeup| wakeup.task));
    ids.extend(cx.db.followed_tasks(Time(i64::MAX))?.into_iter().map(|task| task.id));
    let mut allowed = BTreeSet::new();
    for id in ids {
        if let Some(task) = cx.db.task(id)?
            && cx.view().actions_of(&task)?.contains(&action)
        {
            allowed.insert(id);
        }
    }
    Ok(allowed)
}

pub fn stop_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    let mut tasks = tasks_that_allow(cx, TaskAction::Stop)?;
    let asked_for = cx.db.jobs_in_hand()?.into_iter().filter(|job| job.asked && !job.takeover);
    for task in asked_for.filter_map(|job| job.task) {
        tasks.extend(cx.db.task(task)?.map(|task| task.id));
    }
    // A deleted or closed task's jobs too.
    jobs::stop_where(cx, |job| job.task.is_some())?;
    tasks.into_iter().map(|task| stop(cx, task)).collect()
}

pub fn pause(cx: &mut Context, PauseTask { task }: PauseTask) -> Result<TaskId> {
    batch::pause_items(cx, &find::task(cx.db, task)?)?;
    Ok(cx.update_task(task, |task| task.intent = Intent::Paused)?.id)
}

pub fn pause_all(cx: &mut Context) -> Result<Vec<TaskId>> {
    tasks_that_allow(cx, TaskAction::Pause)?.into_iter().map(|task| pause(cx, PauseTask { task })).collect()
}

/// Continues a task from wherever it stands.
pub fn resume(cx: &mut Context, command: ResumeTask) -> Result<TaskId> {
    let snapshot = cx.view().snapshot(find::task(cx.db, command.task)?)?;
    let task = &snapshot.task;
    if task.is_batch() && !actions::allows(&snapshot, TaskAction::Resume) && !snapshot.has_moving_items() {
        return Err(Problem::refused(
            format!("{} is neither paused nor stopped, so there is nothing to resume.", task.id),
            "Its report says what each of its items needs.",
        )
        .with_command(format!("drover report {}", task.id)));
    }
    let shown = blockers::foremost(&snapshot);
    batch::resume_items(cx, task)?;
    let id = go_on(cx, command)?;
    if let Some(blocker) = shown {
        waive(cx, task, blocker)?;
    }
    Ok(id)
}

/// Gives up what the blocker waits for, where only a user who has been shown it may do that.
fn waive(cx: &mut Context, task: &TaskRow, blocker: Blocker) -> Result<()> {
    use Blocker::*;
    match blocker {
        UnfitBase => batch::go_past_base(cx, task.root_id()),
        Predecessor(before) if before.prospect == Prospect::Dropped => dependencies::forget_dropped(cx, task),
        InTerminal | Alert(_) | Stopped | TakenOver | NoAgent | NoSandbox | Setback | Predecessor(_)
        | UncheckedBase | Cap(_) | Streak(_) | Paused | LowDisk | Unanswered | ProviderHeld(_) | Offline => {
            Ok(())
        }
    }
}

/// Ends a task's pause or stop, and takes its work up again.
pub fn go_on(cx: &mut Context, ResumeTask { task: id }: ResumeTask) -> Result<TaskId> {
    let task = find::task(cx.db, id)?;
    let resumption = resume::decide(&cx.view().snapshot(task.clone())?)?;
    sandbox_probe::probe_if_failing(cx)?;
    tasks::go_on(cx, id)?;
    match resumption {
        Resumption::Nothing => {}
        Resumption::BringForward(runs) => runs.into_iter().try_for_each(|run| bring_forward(cx, run))?,
        Resumption::Wake => {
            runtimes::require_online(cx, tasks::require_lead(cx, &task)?.runtime)?;
            if let Some(first) = cx.db.wakeups_of(id)?.into_iter().next() {
                wakeups::fire(cx, first, "The user has woken you early.")?;
            }
        }
        Resumption::Run(order) => run_now(cx, id, order)?,
    }
    Ok(id)
}

/// Runs a failed or cancelled run again. Returns the old run.
pub fn rerun(cx: &mut Context, Rerun { run, fresh }: Rerun) -> Result<RunRow> {
    let old = find::run(cx.db, &run)?;
    if old.finished().is_none() || old.is_completed() {
        let (is, advice) = if old.is_completed() {
            ("has completed", "Send the task a message to ask for more.")
        } else {
            ("has not finished", "Stop it first.")
        };
        let message =
            format!("Run {} {is}, and only a failed or cancelled run can be rerun.", old.uuid.short());
        return Err(Problem::refused(message, advice));
    }
    if old.is_audit() && !cx.view().is_current(&old)? {
        return Err(Problem::refused(
            format!("Run {} audited a claim of done that is now out of date.", old.uuid.short()),
            "Resume the task, or send it a message. Its next claim is audited.",
        ));
    }
    let order = Order {
        follows: Some(old.id),
        fresh: fresh && !old.is_audit(),
        audit: old.is_audit(),
        repeats_request: true,
        ..Order::new(Origin::User, Trigger::Rerun, Some(old.agent))
    };
    run_now(cx, old.task, order)?;
    Ok(old)
}
