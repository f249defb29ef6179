//! What follows a run that has ended: a retry, a stand-in, a loop's next turn, or nothing.

use drover_protocol::{
    Canceller, Cause, FailureReason, HistoryKind, Hold, Millis, Reason, TaskKind, Trigger, display,
    session::Failure, tally::Look,
};
use drover_rules::{failure, retry};
use drover_store::{AgentRow, Ending, Json, RunRow, TaskRow};

use super::create;
use crate::{Result, context::Context, failover, looping, provider};

/// Whether Drover may give the task another run by itself.
pub fn is_wanted(cx: &Context, task: &TaskRow) -> Result<bool> {
    let stopped = matches!(
        task.hold,
        Some(Hold::Stopped | Hold::TakenOver | Hold::ApprovedActionFailed | Hold::ApprovedActionUnknown)
    );
    let gone = task.status.is_closed() || task.archived || task.deleted;
    Ok(!gone && !stopped && !cx.view().waits_for_user(task.id)?)
}

pub fn after(cx: &mut Context, run: &RunRow, ending: Option<&Ending>) -> Result<()> {
    if run.started_at.is_some() && run.said.wait.is_none() {
        looping::decline::end_wait(cx, run.task)?;
    }
    let task: TaskRow = cx.db.get(run.task)?;
    match ending {
        None => looping::completed(cx, run),
        Some(Ending::Failed(failure)) => failed(cx, run, &task, failure),
        Some(_) if !is_wanted(cx, &task)? => Ok(()),
        Some(Ending::Cancelled(Canceller::Cap | Canceller::Counting)) => {
            again(cx, run, run.attempt, 0).map(drop)
        }
        Some(Ending::Cancelled(Canceller::AgentArchived | Canceller::LeftTeam))
            if task.team.is_some() && cx.db.unfinished_runs_of(task.id)?.is_empty() =>
        {
            looping::next_turn(cx, task.id)
        }
        Some(Ending::Cancelled(_)) => Ok(()),
    }
}

/// Makes the run that carries on from `run`, unless one that is already waiting will.
fn again(cx: &mut Context, run: &RunRow, attempt: u32, wait: Millis) -> Result<Option<RunRow>> {
    let others = cx.db.unfinished_runs_of(run.task)?;
    if others.iter().any(|other| other.state.is_pending() && (run.audit || other.agent == run.agent)) {
        return Ok(None);
    }
    let draft = RunRow {
        attempt,
        follows: Some(run.id),
        audit: run.audit,
        stands_in_for: run.stands_in_for,
        look: Json(Look::Clear { awake: cx.awake }),
        ..create::draft(cx, run.task, &cx.db.get(run.agent)?, Trigger::Retry)
    };
    let draft = if run.audit { create::keeping_folder(draft, run) } else { draft };
    create::add(cx, create::deferred(draft, cx.now, cx.now + wait, Cause::RetryBackoff)).map(Some)
}

fn failed(cx: &mut Context, run: &RunRow, task: &TaskRow, failure: &Failure) -> Result<()> {
    let wanted = is_wanted(cx, task)?;
    if provider::note_failure(cx, run, failure)? {
        // It uses no attempt. The scheduling pass finds the run a stand-in, or defers it.
        return if wanted { again(cx, run, run.attempt, 0).map(drop) } else { Ok(()) };
    }
    let wanted = wanted && task.kind != TaskKind::RunOnly;
    let in_loop = wanted && cx.settings(task)?.is_loop();
    let broken = in_loop && retry::needs_fixing(failure.reason);
    let wait = match (wanted && !broken, in_loop) {
        (false, _) => None,
        (true, false) => retry::delay(failure.reason, run.attempt),
        (true, true) => {
            let failures =
                cx.update_task(task.id, |task| task.tally.streaks.failures += 1)?.tally.streaks.failures;
            let wait = retry::ladder(failures);
            if wait.is_none() {
                // The run that Resume will start.
                again(cx, run, run.attempt + 1, 0)?;
            }
            wait
        }
    };
    let next = match wait {
        None => String::new(),
        Some(wait) => match again(cx, run, run.attempt + 1, wait)? {
            None => " The run that is already waiting carries on from it.".to_owned(),
            Some(_) if wait == 0 => " Trying again.".to_owned(),
            Some(_) => format!(" Trying again in {}.", display::duration(wait)),
        },
    };
    let (title, words) = (failure::title(failure.reason), display::excerpt(&failure.words, 300));
    let agent = cx.db.get::<AgentRow>(run.agent)?.name;
    // Drover's own words for an interrupted run say no more than the title does.
    let words = if failure.reason == FailureReason::RuntimeRecovery {
        ".".to_owned()
    } else {
        format!(": “{words}”")
    };
    let message = format!("Attempt {} by {agent} failed. {title}{words}{next}", run.attempt);
    cx.log(task.id, HistoryKind::Attempt, Some((&run.uuid, Some(Reason::Failure(failure.reason)))), message)?;
    if broken { leave_provider(cx, run) } else { Ok(()) }
}

/// Moves a loop's turn away from a provider that the user must fix, if there is another.
fn leave_provider(cx: &mut Context, run: &RunRow) -> Result<()> {
    let task = cx.update_task(run.task, |task| task.tally.streaks.broken.push(run.agent))?;
    let others = cx.view().stand_ins(&task, [run.agent].into_iter().chain(run.stands_in_for))?;
    let Some(other) = others.first() else { return Ok(()) };
    match again(cx, run, run.attempt, 0)? {
        Some(next) => failover::hand_off(cx, next, other, "which needs fixing"),
        None => Ok(()),
    }
}
