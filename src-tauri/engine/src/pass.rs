//! The scheduling pass: acts on every deadline that has come, then starts what can start.

use std::collections::HashMap;

use drover_protocol::{Hold, Millis, RunState, SECOND, folder::Job};
use drover_rules::deadline::{self, Deadline, STALLED_AFTER, Started};
use drover_store::{Ending, Owner, RunRow, RuntimeRow, Stage, TaskRow};

use crate::{
    Effect, Outlook, Result, activity, automation, caps, claim::claim, context::Context, failover, folder,
    gate, run, wakeup,
};

/// How soon a task that hit an engine error is tried again.
const AFTER_STEP_ERROR: Millis = SECOND;

/// The unfinished runs, each with its task.
fn load(cx: &Context) -> Result<Vec<(RunRow, TaskRow)>> {
    let with_task = |run: RunRow| Ok(cx.db.get(run.task).map(|task| (run, task))?);
    cx.db.unfinished_runs()?.into_iter().map(with_task).collect()
}

pub fn run(cx: &mut Context) -> Result<Outlook> {
    let runtimes: HashMap<i64, RuntimeRow> = cx.db.runtimes()?.into_iter().map(|row| (row.id, row)).collect();
    let offline = |run: &RunRow| runtimes.get(&run.runtime).and_then(|runtime| runtime.offline_awake);
    let next_slot = automation::trigger::fire_due(cx)?;
    folder::upkeep::tend(cx)?;
    let mut runs = load(cx)?;
    // A run that expires or cannot start changes what the others may do, so go round until nothing moves.
    while !cx.quitting
        && (meet_deadlines(cx, &runs, offline)?
            || caps::enforce(cx, &runs)?
            || failover::divert(cx, &runs)?
            || wakeup::watch::look(cx)?
            || claim(cx, &runs, offline)?)
    {
        runs = load(cx)?;
    }

    let mut waits = wakeup::watch::waits(cx)?;
    let will_wake = !waits.is_empty();
    waits.extend(next_slot);
    for (run, task) in &runs {
        waits.extend(due_in(cx, run, task));
        waits.extend(caps::due_in(cx, run, task)?);
        waits.extend(deadline_of(cx, run, task, offline(run))?.map(|deadline| deadline.at - cx.awake));
        if let Some(at) = gate::wait::parks_at(cx, run, task)? {
            waits.push(at - cx.awake);
        } else if activity::is_stalled(cx, run) {
            if !task.activity.stalled && run.ending.is_none() {
                cx.touch(task.id);
            }
        } else if run.state == RunState::Running {
            waits.push(run.heartbeat_awake + STALLED_AFTER - cx.awake);
        }
    }
    // Whatever is still overdue belongs to a task that hit an error.
    waits.retain(|wait| *wait > 0);
    waits.extend((!cx.faulty.is_empty()).then_some(AFTER_STEP_ERROR));
    waits.extend(cx.db.purge_transcripts()?.then_some(0));

    let working = runs.iter().any(|(run, _)| run.state.is_started() && *run.stage != Stage::Checking)
        || cx.db.jobs_in_hand()?.iter().any(|job| job.started && !matches!(*job.job, Job::Takeover { .. }));
    let waiting = will_wake
        || runs.iter().any(|(run, task)| {
            task.hold.is_none_or(|hold| hold == Hold::DailySpendCap) && offline(run).is_none()
        });
    if cx.quitting && !working {
        cx.effects.push(Effect::Exit);
    }
    Ok(Outlook {
        wake_in: waits.into_iter().min(),
        wakefulness: cx.settings(Owner::default())?.wakefulness(working, waiting),
        unfinished: !runs.is_empty(),
    })
}

fn due_in(cx: &Context, run: &RunRow, task: &TaskRow) -> Option<Millis> {
    run.start_at.filter(|_| run.state == RunState::Deferred && task.hold.is_none()).map(|at| at - cx.now)
}

fn deadline_of(
    cx: &Context,
    run: &RunRow,
    task: &TaskRow,
    offline: Option<Millis>,
) -> Result<Option<Deadline>> {
    Ok(match (run.state, offline) {
        (RunState::Dispatched | RunState::Running, _)
            if *run.stage == Stage::Working && run.ending.is_none() && run.gated_awake.is_none() =>
        {
            let started = Started {
                dispatched_at: run.started_awake,
                starting: run.state == RunState::Dispatched,
                useful_output_at: run.useful_awake,
                tool_in_flight: run.tool_in_flight,
            };
            deadline::of_started(started, &cx.settings(task)?)
        }
        (RunState::Dispatched, _) if *run.stage == Stage::Preparing => {
            Some(deadline::of_preparing(run.heartbeat_awake))
        }
        (RunState::Queued, Some(offline)) if task.hold.is_none() => {
            deadline::of_queued(run.queued_awake, offline, &cx.settings(task)?)
        }
        _ => None,
    })
}

/// Says whether any run has changed.
fn meet_deadlines(
    cx: &mut Context,
    runs: &[(RunRow, TaskRow)],
    offline: impl Fn(&RunRow) -> Option<Millis>,
) -> Result<bool> {
    let mut changed = false;
    for (run, task) in runs {
        if cx.faulty.contains(&task.id) {
            continue;
        }
        let left_the_line = run.ticket.is_some() && (task.hold.is_some() || offline(run).is_some());
        if left_the_line || due_in(cx, run, task).is_some_and(|wait| wait <= 0) {
            let run = RunRow { ticket: run.ticket.filter(|_| !left_the_line), ..run.clone() };
            cx.isolate(task.id, |cx| run::create::queue(cx, run).map(drop))?;
        } else if let Some(deadline) =
            deadline_of(cx, run, task, offline(run))?.filter(|due| due.at <= cx.awake)
        {
            cx.isolate(task.id, |cx| run::end::stop(cx, run.clone(), Ending::Failed(deadline.failure)))?;
        } else if gate::wait::parks_at(cx, run, task)?.is_some_and(|at| at <= cx.awake) {
            cx.isolate(task.id, |cx| gate::wait::park(cx, run.clone()))?;
        } else {
            continue;
        }
        changed = true;
    }
    Ok(changed)
}
