//! Ends runs.

use drover_protocol::{
    Canceller, Change, Entry, FailureReason, NoticeKind, RunId, RunState, TaskId,
    session::{Failure, Outcome},
};
use drover_rules::{retry, status};
use drover_store::{Ending, Json, RunRow, Stage, TaskRow};

use super::{follow, start, steer};
use crate::{Effect, Result, automation, context::Context, folder, gate, looping, sub_task, thread, wakeup};

/// How much of a CLI's words about a failure is kept with the run.
const WORDS_BYTES: usize = 8000;

/// A run with no process yet ends at once. Any other is told to, and stays as it is until its processes are gone.
pub fn stop(cx: &mut Context, run: RunRow, ending: Ending) -> Result<()> {
    if run.state.is_pending() {
        return finish(cx, run, Some(ending));
    }
    if *run.stage == Stage::Preparing {
        folder::job::stop_programs(cx, run.task, run.id)?;
        return folder::before::give_up(cx, run, ending);
    }
    let mut run = gate::wait::leave(cx, run, Some(&ending))?;
    match (run.ending.as_deref(), &ending) {
        (None, _) if *run.stage == Stage::Working => cx.effects.push(Effect::Stop { run: run.uuid.clone() }),
        (None, _) => folder::job::stop_programs(cx, run.task, run.id)?,
        // A cancellation replaces a failure, so that no retry follows it.
        (
            Some(Ending::Failed(_) | Ending::Cancelled(Canceller::Cap | Canceller::Counting)),
            Ending::Cancelled(_),
        ) => {}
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
            // An auditor's answer is its verdict.
            if !run.audit && !message.trim().is_empty() {
                thread::last_message(cx, &mut run, message)?;
            }
            let blocked = cx.db.blocking_notice(run.task)?;
            let blocked = blocked.filter(|notice| notice.kind == NoticeKind::Blocked && notice.run == run.id);
            match blocked {
                Some(notice) => failed(FailureReason::AgentBlocked, notice.text),
                None if run.audit && run.said.verdict.is_none() => failed(
                    FailureReason::BadOutput,
                    "The auditor ended its turn without a verdict.".to_owned(),
                ),
                None => None,
            }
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
        cx.effects
            .extend((*run.stage == Stage::Preparing).then(|| Effect::CallOff { run: run.uuid.clone() }));
    }
    run.state = match &ending {
        None => RunState::Completed,
        Some(Ending::Failed(_)) => RunState::Failed,
        Some(Ending::Cancelled(_)) => RunState::Cancelled,
    };
    (run.finished_at, run.ticket, run.ending) = (Some(cx.now), None, ending.clone().map(Json));
    cx.db.save(&run)?;
    steer::take_back(cx, &run)?;
    cx.db.release_messages(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    tracing::info!(run = %run.uuid, task = %run.task, state = %run.state, reason = ending.as_ref().map(|ending| ending.reason().code()), "run ended");

    if let Some(folder) = run.held_folder().filter(|_| run.started_at.is_some()) {
        looping::decline::release(cx, run.task, &[folder.into()])?;
    }
    match ending.as_ref().is_some_and(|ending| retry::poisons_session(ending.reason())) {
        _ if run.audit => {}
        true => cx.db.drop_session(run.task, run.agent)?,
        false if run.answered && run.session.is_some() => cx.db.keep_session(&run)?,
        false => {}
    }
    if ending.is_none() && cx.db.unfinished_runs_of(run.task)?.is_empty() {
        gate::wait::lapse_grants(cx, run.task)?;
    }
    follow::after(cx, &run, ending.as_ref())?;
    settle(cx, &run)
}

/// A run that failed in the queue while another worked. That one's success must not hide the message left waiting.
fn failed_with_a_message(cx: &Context, task: &TaskRow) -> Result<Option<RunRow>> {
    let Some(last) = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()? else { return Ok(None) };
    let in_the_queue = last.state == RunState::Failed && last.started_at.is_none() && !last.audit;
    Ok((in_the_queue && cx.db.has_waiting_messages(task.id)?).then_some(last))
}

/// Moves the task on the board if nothing follows its run.
pub fn settle(cx: &mut Context, run: &RunRow) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let at_rest = cx.db.unfinished_runs_of(run.task)?.is_empty();
    let stranded = if at_rest && run.ending.is_none() { failed_with_a_message(cx, &task)? } else { None };
    let run = stranded.as_ref().unwrap_or(run);
    let sleeps = run.ending.is_none() && wakeup::is_set(cx, run.task)?;
    let waits = sleeps || cx.view().waits_for_user(run.task)?;
    let blocked = cx.db.blocking_notice(run.task)?.is_some_and(|notice| notice.kind == NoticeKind::Blocked);
    let unproven = !task.tally.passed && cx.settings(&task)?.is_loop();
    let failure = match &run.ending {
        _ if blocked => Some(FailureReason::AgentBlocked),
        Some(ending) => Some(ending.reason()),
        None => unproven.then_some(FailureReason::Cancelled),
    };
    if at_rest && !waits {
        sub_task::report(cx, &task, run)?;
    }
    let task = cx.update_task(run.task, |task| {
        task.last_run = Some(run.id);
        if at_rest {
            task.status = status::after_last_run(task.status, failure, waits);
        }
    })?;
    if at_rest && !waits && failure.is_none() {
        automation::firing::close_if_quiet(cx, &task)
    } else {
        Ok(())
    }
}
