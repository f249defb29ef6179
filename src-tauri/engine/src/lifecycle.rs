//! Starting, sleeping and quitting.

use drover_protocol::{Change, FailureReason, HistoryKind, Hold, MINUTE, Millis, display, session::Failure};
use drover_store::Ending;

use crate::{Result, context::Context, run, runtimes};

/// A smaller gap between the two clocks is only the wall clock being corrected.
const SLEEP_MIN: Millis = MINUTE;

pub fn start(cx: &mut Context) -> Result<()> {
    runtimes::start(cx)?;
    settle_interrupted(cx)?;
    cx.changes.insert(Change::Everything);
    Ok(())
}

pub fn give_up(cx: &mut Context) -> Result<()> {
    let affected = cx.db.unfinished_runs()?;
    settle_interrupted(cx)?;
    for run in affected {
        cx.update_task(run.task, |task| task.hold = task.hold.or(Some(Hold::CrashLoop)))?;
    }
    cx.quitting = true;
    Ok(())
}

fn settle_interrupted(cx: &mut Context) -> Result<()> {
    for mut run in cx.db.started_runs()? {
        let words = "Drover stopped unexpectedly while this run was working.";
        let found = Ending::Failed(Failure::new(FailureReason::RuntimeRecovery, words));
        let ending = run.ending.take().map_or(found, |told| told.0);
        // Whatever it used after its last report is unknown.
        run.usage_partial |= run.answered;
        run::end::finish(cx, run, Some(ending))?;
    }
    Ok(())
}

pub fn quit(cx: &mut Context) -> Result<()> {
    cx.quitting = true;
    for run in cx.db.started_runs()? {
        let failure =
            Failure::new(FailureReason::RuntimeOffline, "Drover was shut down while this run was working.");
        run::end::stop(cx, run, Ending::Failed(failure))?;
    }
    Ok(())
}

pub fn note_sleep(cx: &mut Context, slept: Millis) -> Result<()> {
    if slept < SLEEP_MIN {
        return Ok(());
    }
    let message = format!("The machine slept for {}.", display::duration(slept));
    tracing::info!("{message}");
    cx.rescheduling = true;
    for task in cx.db.unsettled_tasks()?.into_iter().filter(|task| task.activity.state.is_active()) {
        cx.log(task.id, HistoryKind::Sleep, None, message.clone())?;
    }
    Ok(())
}
