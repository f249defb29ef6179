//! Ends runs, and sets up what follows.

use drover_protocol::{
    Canceller, Change, Entry, FailureReason, HistoryKind, Hold, NoticeKind, Reason, RunId, RunState, TaskId,
    Trigger, display,
    session::{Failure, Outcome},
};
use drover_rules::{failure, retry, status, text};
use drover_store::{AgentRow, Ending, Json, PostRow, RunRow, Stage, TaskRow};

use super::{create, start};
use crate::{Effect, Result, context::Context, folder, gate};

/// How much of a CLI's words about a failure is kept with the run.
const WORDS_BYTES: usize = 8000;

/// A run with no process yet ends at once. Any other is told to, and stays as it is until its processes are gone.
pub fn stop(cx: &mut Context, run: RunRow, ending: Ending) -> Result<()> {
    if run.state.is_pending() {
        return finish(cx, run, Some(ending));
    }
    if *run.stage == Stage::Preparing {
        return folder::before::give_up(cx, run, ending);
    }
    let mut run = gate::wait::leave(cx, run, Some(&ending))?;
    match (run.ending.as_deref(), &ending) {
        (None, _) if *run.stage == Stage::Working => cx.effects.push(Effect::Stop { run: run.uuid.clone() }),
        (None, _) => folder::job::stop_shells(cx, run.task, run.id)?,
        // A cancellation replaces a failure, so that no retry follows it.
        (Some(Ending::Failed(_)), Ending::Cancelled(_)) => {}
        _ => return Ok(()),
    }
    run.ending = Some(Json(ending));
    cx.touch(run.task);
    Ok(cx.db.save(&run)?)
}

pub fn cancel_all(cx: &mut Context, runs: impl IntoIterator<Item = RunRow>, by: Canceller) -> Result<()> {
    runs.into_iter().try_for_each(|run| stop(cx, run, Ending::Cancelled(by)))
}

/// A task that only waited for an answer is no longer in progress once it is called off.
pub fn leave_progress(cx: &mut Context, task: TaskId) -> Result<()> {
    if cx.db.unfinished_runs_of(task)?.is_empty() {
        let cancelled = Some(FailureReason::Cancelled);
        cx.update_task(task, |task| task.status = status::after_last_run(task.status, cancelled, false))?;
    }
    Ok(())
}

pub fn ended(cx: &mut Context, id: &RunId, outcome: Outcome) -> Result<()> {
    let Some(mut run) = cx.db.run(id)?.filter(|run| run.state.is_started()) else { return Ok(()) };
    let failed = |reason, words| Some(Ending::Failed(Failure::new(reason, words)));
    let ending = match (outcome, run.ending.clone()) {
        // The CLI had finished before it was told to stop, so the work is whole and must not be retried.
        (Outcome::Success { message }, _) => {
            run.answered = true;
            cx.db.deliver_messages(&run)?;
            post_result(cx, &run, message)?;
            let blocked = cx.db.blocking_notice(run.task)?;
            let blocked = blocked.filter(|notice| notice.kind == NoticeKind::Blocked && notice.run == run.id);
            blocked.and_then(|notice| failed(FailureReason::AgentBlocked, notice.text))
        }
        (_, Some(told)) => Some(told.0),
        (Outcome::ResumeRejected { words }, None) if run.resumed => {
            cx.db.append(&mut run, cx.now, &Entry::Notice { text: words })?;
            return start::launch_afresh(cx, run, "as the CLI no longer has the old one");
        }
        (Outcome::ResumeRejected { words }, None) => failed(FailureReason::Unknown, words),
        (Outcome::Interrupted, None) => {
            failed(FailureReason::Process, "The CLI ended its turn early.".to_owned())
        }
        (Outcome::Failed(failure), None) => Some(Ending::Failed(failure)),
    };
    folder::after::save(cx, run, ending)
}

fn post_result(cx: &mut Context, run: &RunRow, text: String) -> Result<()> {
    if !text.trim().is_empty() && cx.db.task(run.task)?.is_some() && !cx.db.has_posted(run)? {
        cx.db.insert(PostRow::by_agent(run, cx.now, text::clipped(text)))?;
    }
    Ok(())
}

/// Makes a run final. It has no process, and with no `ending` it completed.
pub fn finish(cx: &mut Context, run: RunRow, mut ending: Option<Ending>) -> Result<()> {
    let mut run = gate::wait::leave(cx, run, ending.as_ref())?;
    gate::execution::cut_off(cx, &run)?;
    gate::wait::lapse_told(cx, &run)?;
    if let Some(Ending::Failed(failure)) = &mut ending {
        failure.words.truncate(failure.words.floor_char_boundary(WORDS_BYTES));
    }
    if run.state.is_started() {
        run.working_ms = run.worked(cx.awake);
    }
    run.state = match &ending {
        None => RunState::Completed,
        Some(Ending::Failed(_)) => RunState::Failed,
        Some(Ending::Cancelled(_)) => RunState::Cancelled,
    };
    (run.finished_at, run.ticket, run.ending) = (Some(cx.now), None, ending.clone().map(Json));
    cx.db.save(&run)?;
    cx.db.release_messages(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    tracing::info!(run = %run.uuid, task = %run.task, state = %run.state, reason = ending.as_ref().map(|ending| ending.reason().code()), "run ended");

    if ending.as_ref().is_some_and(|ending| retry::poisons_session(ending.reason())) {
        cx.db.drop_session(run.task, run.agent)?;
    } else if run.answered && run.session.is_some() {
        cx.db.keep_session(&run)?;
    }
    if let Some(Ending::Failed(failure)) = &ending {
        follow_failure(cx, &run, failure)?;
    }
    let at_rest = cx.db.unfinished_runs_of(run.task)?.is_empty();
    let waits = cx.view().waits_for_user(run.task)?;
    let blocked = cx.db.blocking_notice(run.task)?.is_some_and(|notice| notice.kind == NoticeKind::Blocked);
    let failure =
        if blocked { Some(FailureReason::AgentBlocked) } else { ending.as_ref().map(Ending::reason) };
    if at_rest && ending.is_none() {
        gate::wait::lapse_grants(cx, run.task)?;
    }
    cx.update_task(run.task, |task| {
        task.last_run = Some(run.id);
        if at_rest {
            task.status = status::after_last_run(task.status, failure, waits);
        }
    })?;
    Ok(())
}

fn follow_failure(cx: &mut Context, run: &RunRow, failure: &Failure) -> Result<()> {
    let (task, agent): (TaskRow, AgentRow) = (cx.db.get(run.task)?, cx.db.get(run.agent)?);
    let stopped =
        matches!(task.hold, Some(Hold::Stopped | Hold::ApprovedActionFailed | Hold::ApprovedActionUnknown));
    let wanted = !task.status.is_closed() && !stopped && !cx.view().waits_for_user(task.id)?;
    let retry = retry::after(failure, run.attempt, run.unreachable_tries, cx.now).filter(|_| wanted);
    let next = match (retry, create::pending_for(cx, task.id, agent.id)?) {
        (None, _) => String::new(),
        (Some(_), Some(_)) => " The run that is already waiting carries on from it.".to_owned(),
        (Some(retry), None) => {
            let draft = RunRow {
                attempt: retry.attempt,
                unreachable_tries: retry.unreachable_tries,
                follows: Some(run.id),
                ..create::draft(cx, task.id, &agent, Trigger::Retry)
            };
            create::add(cx, create::deferred(draft, cx.now, retry.at, retry.cause))?;
            match retry.at - cx.now {
                0 => " Trying again.".to_owned(),
                wait => format!(" Trying again in {}.", display::duration(wait)),
            }
        }
    };
    let (title, words) = (failure::title(failure.reason), display::excerpt(&failure.words, 300));
    let message = format!("Attempt {} by {} failed. {title}: “{words}”{next}", run.attempt, agent.name);
    cx.log(task.id, HistoryKind::Attempt, Some((&run.uuid, Some(Reason::Failure(failure.reason)))), message)
}
