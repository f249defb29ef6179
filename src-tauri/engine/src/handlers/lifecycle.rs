//! Starting, sleeping and quitting.

use drover_model::{Alert, Ending, Intent, Stage, StopReason, TaskRow};
use drover_protocol::{
    Canceller, Change, FailureReason, HistoryKind, MINUTE, Millis, display, session::Failure,
};

use super::{automation::trigger, job_result, wakeup};
use crate::{
    Result,
    context::Context,
    io::Effect,
    pipeline::{check, edit_check, wrap_up},
    records::{disk_space, jobs, runtimes, sandbox_probe},
    runs,
};

/// A smaller gap between the two clocks is only the wall clock being corrected.
const SLEEP_MIN: Millis = MINUTE;

pub fn start(cx: &mut Context) -> Result<()> {
    sandbox_probe::probe(cx)?;
    runtimes::start(cx)?;
    disk_space::release_where_room(cx)?;
    edit_check::forget_scans(cx)?;
    wakeup::forget_tries(cx)?;
    trigger::forget_listening(cx)?;
    // Their standing may have been worked out by an older Drover.
    cx.touch_all(cx.db.unfinished_runs()?.into_iter().map(|run| run.task));
    cx.touch_all(cx.db.unsettled_tasks()?.into_iter().map(|task| task.id));
    settle_interrupted(cx, true)?;
    cx.effects.push(Effect::SweepAttachments { kept: cx.db.attachment_paths(None)?, dropped: Vec::new() });
    cx.changes.insert(Change::Everything);
    Ok(())
}

/// Settles what the last engine left, and holds the tasks that were going on by themselves until the user has looked.
pub fn give_up(cx: &mut Context) -> Result<()> {
    let affected = cx.db.unfinished_runs()?;
    settle_interrupted(cx, false)?;
    for run in affected {
        let task: TaskRow = cx.db.get(run.task)?;
        if task.intent == Intent::Go && task.alerts.is_empty() {
            cx.raise_alert(task.id, Alert::CrashLoop)?;
        }
    }
    cx.quitting = true;
    Ok(())
}

/// Ends the runs that were active when the last engine died. With `save`, each one's folder is checkpointed first,
/// which takes a host.
fn settle_interrupted(cx: &mut Context, save: bool) -> Result<()> {
    job_result::recover(cx)?;
    for mut run in cx.db.active_runs()? {
        let active = run.require_active()?.clone();
        let crashed = Ending::failed(
            FailureReason::RuntimeRecovery,
            "Drover stopped unexpectedly while this run was working.",
        );
        let cut_off = active.stop_requested.map_or(crashed, Ending::from);
        let ending = match active.stage {
            Stage::Preparing | Stage::SettingUp => {
                runs::finish_unlaunched(cx, run, cut_off)?;
                continue;
            }
            Stage::Checking
                if save && matches!(cut_off, Ending::Failed(_) | Ending::Cancelled(Canceller::LowDisk)) =>
            {
                check::begin(cx, run)?;
                continue;
            }
            Stage::Checking => {
                runs::finish(cx, run, cut_off)?;
                continue;
            }
            Stage::Working => {
                // Whatever it used after its last report is unknown.
                run.usage_partial |= run.answered;
                cut_off
            }
            Stage::Saving(saved) => wrap_up::ending_after_saving(&run, saved),
        };
        if save { wrap_up::save_folder(cx, run, ending)? } else { runs::finish(cx, run, ending)? }
    }
    Ok(())
}

pub fn quit(cx: &mut Context) -> Result<()> {
    cx.quitting = true;
    for run in cx.db.active_runs()? {
        let failure =
            Failure::new(FailureReason::RuntimeOffline, "Drover was shut down while this run was working.");
        runs::stop(cx, run.id, StopReason::Failed(failure))?;
    }
    jobs::stop_slow(cx)
}

pub fn note_sleep(cx: &mut Context, slept: Millis) -> Result<()> {
    if slept < SLEEP_MIN {
        return Ok(());
    }
    let message = format!("The machine slept for {}.", display::duration(slept));
    tracing::info!("{message}");
    cx.rescheduling = true;
    for task in cx.db.unsettled_tasks()?.into_iter().filter(|task| task.standing.activity.state.is_active()) {
        cx.log(task.id, HistoryKind::Sleep, None, message.clone())?;
    }
    Ok(())
}
