//! Ends runs, and records what that means for their tasks. What follows is the reconciler's to decide.

use drover_model::{Active, Ending, Owed, Phase, Progress, RunKey, RunRow, Stage, StopReason, TaskRow};
use drover_protocol::{Canceller, Change, HistoryKind, Millis};
use drover_rules::{caps::Gauge, deadline, retry, turn};
use drover_store::{AgentRow, RuntimeRow};

use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{approvals, evidence, folders, gates, jobs, phase, providers},
};

/// How much of a CLI's words about a failure is kept with the run.
const WORDS_BYTES: usize = 8000;

/// Ends a run that has no process yet. Any other is told to end, and stays active until its processes are gone.
pub fn stop(cx: &mut Context, run: RunKey, reason: StopReason) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let active = match run.phase.clone() {
        Phase::Pending(_) => return finish(cx, run, reason.into()),
        Phase::Active(active) => active,
        Phase::Finished(_) => return Ok(()),
    };
    if active.stage == Stage::Preparing {
        jobs::stop_programs(cx, &run)?;
        return finish_unlaunched(cx, run, reason.into());
    }
    gates::leave(cx, &mut run, &reason.clone().into())?;
    match active.stop_requested {
        None if active.stage == Stage::Working => cx.effects.push(Effect::Stop { run: run.uuid.clone() }),
        None => jobs::stop_programs(cx, &run)?,
        // A cancellation replaces a failure, so that no retry follows it.
        Some(_) if active.can_be_cancelled() && matches!(reason, StopReason::Cancelled(_)) => {}
        Some(_) => return Ok(()),
    }
    cx.touch(run.task);
    phase::update_active(cx, &mut run, |active| active.stop_requested = Some(reason))
}

pub fn cancel(cx: &mut Context, run: RunKey, by: Canceller) -> Result<()> {
    stop(cx, run, StopReason::Cancelled(by))
}

/// Finishes a run whose CLI was never launched, and so has changed no file.
pub fn finish_unlaunched(cx: &mut Context, run: RunRow, ending: Ending) -> Result<()> {
    finish(cx, RunRow { files_changed: Some(0), ..run }, ending)
}

/// Makes a run final. It has no process left.
pub fn finish(cx: &mut Context, mut run: RunRow, mut ending: Ending) -> Result<()> {
    let _span = tracing::info_span!("run", id = %run.uuid, task = %run.task).entered();
    gates::leave(cx, &mut run, &ending)?;
    approvals::cut_off(cx, &run)?;
    approvals::lapse_told(cx, &run)?;
    if let Ending::Failed(failure) = &mut ending {
        failure.words.truncate(failure.words.floor_char_boundary(WORDS_BYTES));
    }
    if let Some(active) = run.active().cloned() {
        run.working_ms = active.worked(cx.awake);
        if active.stage == Stage::Preparing {
            cx.effects.push(Effect::CallOff { run: run.uuid.clone() });
        }
    }
    evidence::outdate_by(cx, &run)?;
    if ending == Ending::Completed && run.is_audit() {
        evidence::void_doubtful_pass(cx, &mut run)?;
    }
    cx.db.save(&run)?;
    phase::finish(cx, &mut run, ending.clone())?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.ended.push(run.clone());

    release_messages(cx, &run, &ending)?;
    keep_or_drop_session(cx, &run, &ending)?;
    if let Some(folder) = run.held_folder() {
        folders::note_release(cx, run.task, &[folder.into()])?;
    }
    if ending == Ending::Completed && cx.db.unfinished_runs_of(run.task)?.is_empty() {
        approvals::lapse_grants(cx, run.task)?;
    }
    note_on_task(cx, &run, &ending)
}

/// Takes back the messages that a run has not delivered. After a failure or the user's own cancellation they are set
/// aside, as a new run for them would fail again or undo what the user did.
fn release_messages(cx: &mut Context, run: &RunRow, ending: &Ending) -> Result<()> {
    cx.db.release_steers(run)?;
    cx.db.release_messages(run)?;
    let needs_user = match ending {
        Ending::Completed => false,
        Ending::Failed(_) => true,
        Ending::Cancelled(by) => by.ends_the_work(),
    };
    let others = cx.db.unfinished_runs_of(run.task)?;
    if needs_user && !run.is_audit() && !others.iter().any(RunRow::will_take_messages) {
        cx.db.set_messages_aside(run.task, true)?;
    }
    if let Ending::Cancelled(Canceller::TaskReassigned | Canceller::LeftTeam) = ending {
        for agent in [run.agent].into_iter().chain(run.stands_in_for) {
            cx.db.unaddress_messages(run.task, agent)?;
        }
    }
    Ok(())
}

fn keep_or_drop_session(cx: &Context, run: &RunRow, ending: &Ending) -> Result<()> {
    if run.is_audit() {
        return Ok(());
    }
    if ending.reason().is_some_and(retry::poisons_session) {
        cx.db.drop_session(run.task, run.agent)?;
    } else if run.answered && run.session.is_some() {
        cx.db.keep_session(run)?;
    }
    Ok(())
}

/// Records on the task that a run has ended, and counts it in the task's streaks.
fn note_on_task(cx: &mut Context, run: &RunRow, ending: &Ending) -> Result<()> {
    let provider_held = match ending {
        Ending::Failed(failure) => providers::note_failure(cx, run, failure)?,
        Ending::Completed | Ending::Cancelled(_) => false,
    };
    let is_loop = cx.settings_of(run.task)?.is_loop();
    let mut was_silent = false;
    cx.update_task(run.task, |task| {
        task.last_run = Some(run.id);
        task.progress = Progress::Undecided;
        let streaks = &mut task.tally.streaks;
        if run.start().is_some() && run.signals.wait.is_none() {
            streaks.declined = None;
        }
        if *ending == Ending::Completed && !run.owes_check {
            streaks.disk_fills = 0;
        }
        match ending {
            Ending::Completed if run.is_late_check() => {}
            Ending::Completed if run.is_audit() => streaks.failures = 0,
            Ending::Completed if is_loop => {
                was_silent =
                    turn::count(streaks, run.agent, &run.signals, run.files_changed.map(|files| files > 0));
            }
            Ending::Completed => {}
            Ending::Failed(_) | Ending::Cancelled(_) => {
                task.owed.push(Owed::FollowUp { run: run.id, provider_held })
            }
        }
        if let Ending::Failed(_) = ending {
            task.failed_run = Some(run.id);
        }
    })?;
    if was_silent { log_silence(cx, run) } else { Ok(()) }
}

fn log_silence(cx: &mut Context, run: &RunRow) -> Result<()> {
    let agent: AgentRow = cx.db.get(run.agent)?;
    let runtime: RuntimeRow = cx.db.get(run.runtime)?;
    let has_args = !agent.args.is_empty() || (runtime.kind.built_in().is_none() && runtime.args.len() > 1);
    let cause = turn::cause_of_silence(&run.signals, has_args);
    let message = format!("{} used no Drover tool and changed no file. Likely cause: {cause}.", agent.name);
    cx.log(run.task, HistoryKind::Turn, Some((&run.uuid, None)), message)
}

/// Returns the run's phase if a cap may interrupt it. One at a gate spends nothing, and an approved action must not be
/// cut in half.
pub fn interruptible<'a>(cx: &Context, run: &'a RunRow) -> Result<Option<&'a Active>> {
    let Some(active) = run.active().filter(|active| active.is_working() && active.clocks.at_gate.is_none())
    else {
        return Ok(None);
    };
    Ok(approvals::running(cx, run)?.is_empty().then_some(active))
}

/// Returns the time until a run whose CLI reports usage only at the end of a turn is interrupted to be counted.
pub fn count_due_in(cx: &Context, run: &RunRow, active: &Active, task: &TaskRow) -> Result<Option<Millis>> {
    let kind = cx.db.get::<RuntimeRow>(run.runtime)?.kind;
    let max = deadline::uncounted_max(kind, &cx.settings_of(task.root_id())?);
    Ok(max.map(|max| max - active.worked(cx.awake)))
}

/// Interrupts each active run that has reached a cap or has to be counted. Says whether there was one.
pub fn interrupt_at_caps(cx: &mut Context) -> Result<bool> {
    let mut interrupted = false;
    for run in cx.db.active_runs()? {
        let Some(active) = interruptible(cx, &run)?.filter(|_| !cx.faulty.contains(&run.task)) else {
            continue;
        };
        let task: TaskRow = cx.db.get(run.task)?;
        let by = if cx.view().budgets(&task)?.iter().any(Gauge::is_reached) {
            Canceller::Cap
        } else if count_due_in(cx, &run, active, &task)?.is_some_and(|wait| wait <= 0) {
            Canceller::Counting
        } else {
            continue;
        };
        cx.isolate(task.id, |cx| cancel(cx, run.id, by))?;
        interrupted = true;
    }
    Ok(interrupted)
}
