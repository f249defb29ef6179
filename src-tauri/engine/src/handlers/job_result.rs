//! Hands a job's result to whatever asked for the job.

use drover_model::{JobId, RunRow, Stage};
use drover_protocol::{
    HistoryKind, Moment,
    folder::{Done, Job},
};
use drover_store::{JobRow, Json};

use super::{job_outcome, project_move, skill, takeover};
use crate::{
    Result,
    context::Context,
    io::Effect,
    pipeline::{check, prepare, wrap_up},
    records::{folders, jobs},
};

pub fn done(cx: &mut Context, id: JobId, result: Result<Done>) -> Result<()> {
    let Some(row) = cx.db.job(id)?.filter(|row| row.started) else { return Ok(()) };
    cx.touch_all(row.task);
    if row.takeover {
        return takeover::go_on(cx, row, result);
    }
    if let (Job::TakeUndo { .. }, Ok(Done::UndoTaken { saved, opened })) = (&*row.job, &result) {
        // It stays one job, so that its folder is held and its asker answered.
        if let Some(job) = job_outcome::undo_taken(cx, &row, saved.clone(), opened.as_ref())? {
            return jobs::start(cx, JobRow { job: Json(job), ..row });
        }
    }
    cx.db.remove_job(id)?;
    if let Some(run) = row.run {
        let run: RunRow = cx.db.get(run)?;
        let is_checking = run.active().is_some_and(|active| active.stage == Stage::Checking);
        return match &*row.job {
            Job::Shell(shell) if is_checking => check::job_done(cx, run, shell, result),
            Job::Checkpoint { moment: Moment::After, .. } | Job::CommitTurn { .. } => {
                wrap_up::job_done(cx, &row, run.id, result)
            }
            _ => prepare::job_done(cx, &row, run.id, result),
        };
    }
    if let Some(task) = row.task {
        folders::note_release(cx, task, &row.holds)?;
    }
    if let Job::Skill(job) = &*row.job {
        return skill::done(cx, id, job, result);
    }
    let reply = match &*row.job {
        Job::MoveProject { project, to, .. } => cx
            .attempt(|cx| project_move::done(cx, project, to, result))?
            .map(|project| serde_json::json!(project)),
        _ => job_outcome::record(cx, &row, result)?,
    };
    if row.asked {
        cx.effects.push(Effect::Reply { job: id, reply });
    }
    Ok(())
}

pub fn progress(cx: &mut Context, id: JobId, message: String) -> Result<()> {
    match cx.db.job(id)?.and_then(|row| row.task) {
        Some(task) => cx.log(task, HistoryKind::Progress, None, message),
        None => Ok(()),
    }
}

/// Settles the jobs of the last engine, which have no host and no asker any more. Those that must not stay half done
/// will start again. The rest of what the user asked for is dropped, as the files may have moved on since.
pub fn recover(cx: &mut Context) -> Result<()> {
    for mut row in cx.db.jobs_in_hand()? {
        let again = match *row.job {
            // The user is still in the terminal, or has left edits there.
            Job::Takeover { .. } | Job::Checkpoint { .. } if row.takeover => !row.asked,
            Job::Restore { .. } | Job::Remove { .. } | Job::Trim { .. } | Job::Takeover { .. } => true,
            Job::Merge { .. }
            | Job::OpenBatch { .. }
            | Job::TakeOut { .. }
            | Job::HandOver { .. }
            | Job::Discard { .. }
            | Job::MoveProject { .. } => row.started,
            Job::Open { .. }
            | Job::Shell(_)
            | Job::Checkpoint { .. }
            | Job::CommitTurn { .. }
            | Job::Diff { .. } => false,
            Job::TakeUndo { .. } | Job::Commit { .. } | Job::Skill(_) | Job::Publish { .. } => false,
            // The reconciler plans a catch-up again if it is still needed.
            Job::CatchUp { .. } | Job::TestNotify { .. } => false,
        };
        if again {
            // Its task may have been reopened since its removal began.
            cx.touch_all(row.task);
            if let Job::Merge { terms, .. } = &mut row.job.0 {
                terms.item.iter_mut().for_each(|item| item.is_resumed = true);
            }
            cx.db.save(&JobRow { started: false, asked: false, ..row })?;
            continue;
        }
        cx.db.remove_job(row.id)?;
        cx.touch_all(row.task);
        if let Some(task) = row.task.filter(|_| row.asked) {
            let message =
                "Drover stopped before it had finished what you asked for. Look at the files, and ask again.";
            cx.log(task, HistoryKind::Files, None, message.to_owned())?;
        }
    }
    Ok(())
}
