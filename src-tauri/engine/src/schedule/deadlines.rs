//! What time alone brings about.

use drover_model::{Active, RunRow, StopReason, TaskRow};
use drover_protocol::{Canceller, Cause, MINUTE, Millis};
use drover_rules::{caps::Cap, deadline};
use drover_store::RuntimeRow;

use crate::{
    Result,
    context::Context,
    records::{gates, phase},
    runs,
};

/// Queues the deferred runs that are due, and ends the active runs that are overdue. Says whether there was any.
pub fn meet(cx: &mut Context) -> Result<bool> {
    let mut changed = false;
    for mut run in cx.db.due_runs(cx.now)? {
        if !cx.faulty.contains(&run.task) {
            cx.isolate(run.task, |cx| phase::queue(cx, &mut run))?;
            changed = true;
        }
    }
    for run in cx.db.active_runs()? {
        let task: TaskRow = cx.db.get(run.task)?;
        let active = run.require_active()?;
        if let Some((_, reason)) = next_stop(cx, &run, active, &task)?.filter(|(at, _)| *at <= cx.awake)
            && !cx.faulty.contains(&task.id)
        {
            cx.isolate(task.id, |cx| runs::stop(cx, run.id, reason))?;
            changed = true;
        }
        let shown_stalled = cx.activities.get(&task.id).map_or(task.standing.activity.stalled, |_| true);
        if deadline::is_stalled(active, cx.awake) && active.stop_requested.is_none() && !shown_stalled {
            cx.touch(task.id);
        }
    }
    Ok(changed)
}

/// Returns when an active run is to be stopped, on the awake clock, and why.
fn next_stop(
    cx: &Context,
    run: &RunRow,
    active: &Active,
    task: &TaskRow,
) -> Result<Option<(Millis, StopReason)>> {
    let settings = cx.settings(task)?;
    if active.clocks.at_gate.is_none() {
        return Ok(deadline::of_active(active, &settings)
            .map(|deadline| (deadline.at, StopReason::Failed(deadline.failure))));
    }
    let kind = cx.db.get::<RuntimeRow>(run.runtime)?.kind;
    let open = gates::open_gates(cx, run)?.into_iter();
    let parks_at =
        open.map(|gate| deadline::of_gated(gate.opened_awake, kind, gate.request.is_none(), &settings)).min();
    Ok(parks_at.map(|at| (at, StopReason::Cancelled(Canceller::GateParked))))
}

/// Touches the tasks whose blockers have changed with the time or with the day's spend. Says whether there was any.
pub fn recheck_tasks(cx: &mut Context) -> Result<bool> {
    let mut tasks = cx.db.tasks_to_recheck(cx.awake)?;
    let mut midnight = None;
    if cx.view().daily_cap()?.is_some_and(|cap| cap.is_reached()) {
        midnight = Some(cx.view().today()?.end);
        tasks.extend(cx.db.tasks_ready_to_start()?);
    }
    // A clock that has been set back or forward can lead from one spent day to another.
    tasks.extend(cx.db.tasks_capped_until_other_than(midnight)?);
    let any = !tasks.is_empty();
    cx.touch_all(tasks);
    Ok(any)
}

/// Lists the times until each deadline to come.
pub fn waits(cx: &Context, active_runs: &[RunRow]) -> Result<Vec<Millis>> {
    let mut waits = Vec::new();
    waits.extend(cx.db.next_due_at()?.map(|at| at - cx.now));
    waits.extend(cx.db.next_recheck()?.map(|at| at - cx.awake));
    if cx.db.has_pending_run_with(Some(Cause::DailySpendCap))? {
        waits.push(cx.view().today()?.end - cx.now);
    }
    for run in active_runs {
        let task: TaskRow = cx.db.get(run.task)?;
        let active = run.require_active()?;
        waits.extend(next_stop(cx, run, active, &task)?.map(|(at, _)| at - cx.awake));
        waits.extend(deadline::stalls_at(active).map(|at| at - cx.awake));
        if runs::interruptible(cx, run)?.is_some() {
            waits.extend(runs::count_due_in(cx, run, active, &task)?);
            waits.extend(working_time_left(cx, &task)?);
        }
    }
    Ok(waits)
}

/// Returns the time until the family's active runs, between them, reach its cap on working time.
fn working_time_left(cx: &Context, task: &TaskRow) -> Result<Option<Millis>> {
    let Some(cap) = cx.view().budgets(task)?.into_iter().find(|gauge| gauge.cap == Cap::WorkingTime) else {
        return Ok(None);
    };
    let sharing = cx.view().family_at_work(task.root_id())?.len().max(1);
    Ok(Some((((cap.limit - cap.used) * MINUTE as f64 / sharing as f64).round() as Millis).max(1)))
}
