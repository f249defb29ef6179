//! Starting, sleeping and quitting.

use drover_protocol::{Change, FailureReason, HistoryKind, Hold, MINUTE, Millis, display, session::Failure};
use drover_store::{Ending, Stage};

use crate::{Effect, Result, automation, context::Context, folder, looping, run, runtimes, wakeup};

/// A smaller gap between the two clocks is only the wall clock being corrected.
const SLEEP_MIN: Millis = MINUTE;

pub fn start(cx: &mut Context) -> Result<()> {
    runtimes::start(cx)?;
    looping::decline::forget_looks(cx)?;
    wakeup::watch::forget_tries(cx)?;
    automation::trigger::forget_listening(cx)?;
    settle_interrupted(cx, true)?;
    cx.effects.push(Effect::SweepAttachments { kept: cx.db.attachment_paths(None)?, dropped: Vec::new() });
    cx.changes.insert(Change::Everything);
    Ok(())
}

pub fn give_up(cx: &mut Context) -> Result<()> {
    let affected = cx.db.unfinished_runs()?;
    settle_interrupted(cx, false)?;
    for run in affected {
        cx.update_task(run.task, |task| task.hold = task.hold.or(Some(Hold::CrashLoop)))?;
    }
    cx.quitting = true;
    Ok(())
}

/// With `save`, each run's folder is checkpointed first, which takes a host.
fn settle_interrupted(cx: &mut Context, save: bool) -> Result<()> {
    folder::job::recover(cx)?;
    for mut run in cx.db.started_runs()? {
        let words = "Drover stopped unexpectedly while this run was working.";
        let found = Ending::Failed(Failure::new(FailureReason::RuntimeRecovery, words));
        let told = run.ending.clone().map_or(found, |told| told.0);
        let ending = match run.stage.0.clone() {
            Stage::Preparing | Stage::SettingUp => {
                folder::before::give_up(cx, run, told)?;
                continue;
            }
            Stage::Working => {
                // Whatever it used after its last report is unknown.
                run.usage_partial |= run.answered;
                Some(told)
            }
            Stage::Saving(saved) => folder::after::ending(&run, saved),
            Stage::Checking => {
                match told {
                    Ending::Failed(_) if save => {
                        looping::check::begin(cx, drover_store::RunRow { ending: None, ..run })?
                    }
                    told => run::end::finish(cx, run, Some(told))?,
                }
                continue;
            }
        };
        if save { folder::after::save(cx, run, ending)? } else { run::end::finish(cx, run, ending)? }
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
    folder::job::stop_remote(cx)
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
