//! From the end of a run's processes to its last checkpoint.

use drover_model::{Ending, RunKey, RunKind, RunRow, Stage, StopReason};
use drover_protocol::{
    Canceller, Entry, FailureReason, HistoryKind, Moment, NoticeKind, RunId,
    folder::{Done, Job, Scan},
    session::Outcome,
};
use drover_store::{CheckpointRow, FolderRow, JobRow};

use super::{check, launch};
use crate::{
    Result,
    context::Context,
    records::{approvals, folders, gates, jobs, phase, posts, upkeep, warnings},
};

/// Takes a run on whose processes are all gone.
pub fn cli_ended(cx: &mut Context, id: &RunId, outcome: Outcome) -> Result<()> {
    let Some(mut run) = cx.db.run(id)?.filter(RunRow::is_active) else { return Ok(()) };
    let ending = match (outcome, run.stop_requested().cloned()) {
        // The CLI had finished before it was told to stop, so the work is whole and must not be retried.
        (Outcome::Success { message }, _) => succeeded(cx, &mut run, message)?,
        (_, Some(reason)) => reason.into(),
        (Outcome::ResumeRejected { words }, None) if run.resumed => {
            cx.db.append(&mut run, cx.now, &Entry::Notice { text: words })?;
            return launch::afresh(cx, run, "as the CLI no longer has the old one");
        }
        (Outcome::ResumeRejected { words }, None) => Ending::failed(FailureReason::Unknown, words),
        (Outcome::Interrupted, None) => {
            Ending::failed(FailureReason::Process, "The CLI ended its turn early.")
        }
        (Outcome::Failed(failure), None) => Ending::Failed(failure),
    };
    save_folder(cx, run, ending)
}

/// Records a turn that its CLI calls a success, and returns whether the run is one.
fn succeeded(cx: &mut Context, run: &mut RunRow, message: String) -> Result<Ending> {
    run.answered = true;
    cx.db.deliver_messages(run)?;
    // An auditor's answer is its verdict.
    if !run.is_audit() && !message.trim().is_empty() {
        posts::last_message(cx, run, message)?;
    }
    let mut notices = cx.db.blocking_notices(run.task)?.into_iter();
    Ok(match notices.rfind(|notice| notice.kind == NoticeKind::Blocked && notice.run == run.id) {
        Some(notice) => Ending::failed(FailureReason::AgentBlocked, notice.text),
        None if run.is_audit() && run.signals.verdict.is_none() => {
            Ending::failed(FailureReason::BadOutput, "The auditor ended its turn without a verdict.")
        }
        None => Ending::Completed,
    })
}

/// Checkpoints the folder of a run that has no process left, and then ends the run this way.
pub fn save_folder(cx: &mut Context, mut run: RunRow, ending: Ending) -> Result<()> {
    cx.db.save(&run)?;
    // The messages that came too late for the CLI wait for another run, unless the user has stopped this one.
    if cx.db.release_steers(&run)? && matches!(ending, Ending::Cancelled(by) if by.ends_the_work()) {
        cx.db.set_messages_aside(run.task, true)?;
    }
    let Some((folder, job)) = last_job(cx, &run)? else { return check::then_finish(cx, run, ending) };
    gates::leave(cx, &mut run, &ending)?;
    approvals::cut_off(cx, &run)?;
    phase::enter_stage(cx, &mut run, Stage::Saving(ending))?;
    jobs::begin(cx, JobRow { run: Some(run.id), ..jobs::draft(&folder, job) })?;
    // The user is waiting for the stop, so the checkpoint gets only a few seconds.
    if run.stop_requested() == Some(&StopReason::Cancelled(Canceller::User)) {
        jobs::stop_where(cx, |job| job.run == Some(run.id))?;
    }
    Ok(())
}

/// Returns the job that keeps what a run has done: a checkpoint, or with checkpoints off only a worktree's commit.
fn last_job(cx: &Context, run: &RunRow) -> Result<Option<(FolderRow, Job)>> {
    let folder: FolderRow = cx.db.get(run.require_start()?.folder_id)?;
    let work_folder = cx.view().work_folder(&folder)?;
    // The user is waiting for a stop, and a later scan reads the diff.
    let is_stopped = run.stop_requested() == Some(&StopReason::Cancelled(Canceller::User));
    let scan = warnings::scan(cx, run, &folder)?.map(|scan| Scan { skips_diff: is_stopped, ..scan });
    let job = match cx.db.checkpoint_of(run.id, Moment::Before)? {
        Some(before) => Job::Checkpoint {
            work_folder,
            name: cx.host.new_id(),
            moment: Moment::After,
            since: Some(before.snapshot),
            scan,
        },
        None if work_folder.worktree.is_some() && run.kind == RunKind::Work && run.is_launched() => {
            Job::CommitTurn { work_folder, scan: scan.filter(|_| !is_stopped) }
        }
        None => return Ok(None),
    };
    Ok(Some((folder, job)))
}

/// Returns how a run ends that was `Saving`. If it was to fail and has been cancelled meanwhile, no retry follows.
pub fn ending_after_saving(run: &RunRow, saved: Ending) -> Ending {
    match run.stop_requested() {
        Some(StopReason::Cancelled(by)) if saved != Ending::Completed => Ending::Cancelled(*by),
        _ => saved,
    }
}

/// Records a run's last checkpoint.
pub fn job_done(cx: &mut Context, row: &JobRow, run: RunKey, result: Result<Done>) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let Some(Stage::Saving(saved_ending)) = run.active().map(|active| active.stage.clone()) else {
        return Ok(());
    };
    match (&*row.job, result) {
        (Job::Checkpoint { name, scan, .. }, Ok(Done::Saved { saved, changed, warnings: found })) => {
            match scan {
                Some(Scan { skips_diff: true, .. }) => warnings::note_ignored(cx, run.task, found)?,
                Some(_) | None => warnings::note_scan(cx, run.task, found)?,
            }
            run.files_changed = changed.as_ref().map(|paths| paths.len() as u32);
            let folder = cx.db.get(row.require_folder()?)?;
            let after = folders::checkpoint(cx, &folder, name, Moment::After, saved);
            cx.db.insert(CheckpointRow {
                run: Some(run.id),
                changed: folders::first_paths(changed.as_deref()),
                ..after
            })?;
            upkeep::trim_soon(cx)?;
        }
        (_, Ok(Done::TurnCommitted { warnings: found })) => warnings::note_scan(cx, run.task, found)?,
        (Job::CommitTurn { .. }, _) => {}
        (_, result) => {
            let why = result.err().map(|problem| format!(" {problem}")).unwrap_or_default();
            let message = format!("No checkpoint could be taken after the run.{why}");
            cx.log(run.task, HistoryKind::Files, Some((&run.uuid, None)), message)?;
        }
    }
    let ending = ending_after_saving(&run, saved_ending);
    check::then_finish(cx, run, ending)
}
