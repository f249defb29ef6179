//! The only writer of a run's phase. A run goes from pending to active to finished, or skips active, and never back.
//!
//! Each function changes the stored phase, so a caller's stale copy cannot undo another change. It then brings that
//! copy up to date.

use drover_model::{Active, Clocks, Ending, Finished, Pending, Phase, RunRow, Stage, Start, Wait};
use drover_protocol::Problem;

use crate::{Result, context::Context};

fn change(cx: &Context, run: &mut RunRow, next: impl FnOnce(RunRow) -> Option<Phase>) -> Result<()> {
    let stored: RunRow = cx.db.get(run.id)?;
    let state = stored.phase.state();
    run.set_for = stored.set_for;
    run.phase = next(stored)
        .ok_or_else(|| Problem::internal(format!("run {} cannot do that while {state}", run.uuid)))?;
    Ok(cx.db.set_phase(run)?)
}

pub fn update_pending(cx: &mut Context, run: &mut RunRow, update: impl FnOnce(&mut Pending)) -> Result<()> {
    cx.touch(run.task);
    change(cx, run, |stored| {
        let Phase::Pending(mut pending) = stored.phase else { return None };
        update(&mut pending);
        Some(Phase::Pending(pending))
    })
}

/// Stores a pending run as the reconciler has changed it.
pub fn replace_pending(cx: &mut Context, run: &RunRow) -> Result<()> {
    let next = run.pending().cloned().map(Phase::Pending);
    cx.db.save(run)?;
    change(cx, &mut run.clone(), |stored| next.filter(|_| stored.is_pending()))
}

/// Puts a deferred run in the queue as of now.
pub fn queue(cx: &mut Context, run: &mut RunRow) -> Result<()> {
    let awake = cx.awake;
    update_pending(cx, run, |pending| {
        pending.wait = Wait::Slot;
        pending.queued_awake = awake;
    })
}

/// Makes a pending run active.
pub fn start(cx: &Context, run: &mut RunRow, start: Start) -> Result<()> {
    let active = Active {
        start,
        stage: Stage::Preparing,
        is_up: false,
        clocks: Clocks::starting_at(cx.awake),
        stop_requested: None,
        tool_in_flight: false,
        judging: Vec::new(),
    };
    change(cx, run, |stored| stored.is_pending().then_some(Phase::Active(active)))
}

pub fn update_active(cx: &Context, run: &mut RunRow, update: impl FnOnce(&mut Active)) -> Result<()> {
    change(cx, run, |stored| {
        let Phase::Active(mut active) = stored.phase else { return None };
        update(&mut active);
        Some(Phase::Active(active))
    })
}

/// Moves an active run to its next stage, which counts as a sign of life.
pub fn enter_stage(cx: &mut Context, run: &mut RunRow, stage: Stage) -> Result<()> {
    cx.touch(run.task);
    update_active(cx, run, |active| {
        active.stage = stage;
        active.clocks.heartbeat = cx.awake;
    })
}

pub fn finish(cx: &Context, run: &mut RunRow, ending: Ending) -> Result<()> {
    change(cx, run, |stored| {
        let finished =
            Finished { at: cx.now, ending, start: stored.start().cloned(), launched: stored.is_launched() };
        stored.finished().is_none().then_some(Phase::Finished(finished))
    })
}
