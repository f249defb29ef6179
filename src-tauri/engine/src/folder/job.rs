//! A job's way from its row to the host and back.

use std::path::{Path, PathBuf};

use drover_protocol::{
    HistoryKind, Moment, Problem, ProblemCode, SkillJob, Time,
    folder::{Done, Job},
};
use drover_rules::schedule::folders_conflict;
use drover_store::{FolderRow, JobRow, Json, RunRow, Stage};

use super::{after, before, outcome, takeover, upkeep};
use crate::{Effect, Result, commands::skill, context::Context, looping, variables};

const REMOVALS_AT_ONCE: usize = 2;

/// A job that holds `folder`, is due at once, and is not stored yet.
pub fn draft(folder: &FolderRow, job: Job) -> JobRow {
    JobRow {
        id: 0,
        task: Some(folder.task),
        run: None,
        folder: Some(folder.id),
        due_at: Time(0),
        started: false,
        asked: false,
        takeover: false,
        holds: Json(vec![folder.path.clone().into()]),
        job: Json(job),
    }
}

/// For a caller that holds the job's folders already, as a run does. The job keeps them if the run ends first.
pub fn begin(cx: &mut Context, job: JobRow) -> Result<()> {
    start(cx, cx.db.insert(job)?)
}

/// Stores a job for the user's command, which is answered with its result.
pub fn ask(cx: &mut Context, job: JobRow) -> Result<()> {
    if cx.quitting {
        return Err(Problem::refused("Drover is shutting down.", "Try again."));
    }
    let job = cx.db.insert(JobRow { asked: true, ..job })?;
    cx.effects.push(Effect::ReplyLater { job: job.id });
    Ok(())
}

pub(super) fn start(cx: &mut Context, row: JobRow) -> Result<()> {
    let row = JobRow { started: true, due_at: Time(0), ..row };
    cx.db.save(&row)?;
    let terminal_env = variables::of_job(cx, &row)?;
    let job = match row.job.0 {
        Job::Trim { .. } => upkeep::trim_order(cx)?,
        job => job,
    };
    cx.effects.push(Effect::Job { id: row.id, job: Box::new(job), terminal_env });
    Ok(())
}

/// Ends the jobs of a run, but for the checkpoint after it. Their results still come.
pub fn stop_programs(cx: &mut Context, task: drover_protocol::TaskId, run: i64) -> Result<()> {
    let jobs = cx.db.jobs_of(Some(task))?.into_iter().filter(|row| row.run == Some(run) && row.started);
    let programs = jobs.filter(|row| !matches!(*row.job, Job::Checkpoint { moment: Moment::After, .. }));
    cx.effects.extend(programs.map(|row| Effect::StopJob { id: row.id }));
    Ok(())
}

/// Ends the jobs that the user's Stop covers, and drops those that still wait for their turn. A takeover goes on.
pub fn stop_where(cx: &mut Context, is_covered: impl Fn(&JobRow) -> bool) -> Result<()> {
    for row in cx.db.jobs_in_hand()?.into_iter().filter(|row| !row.takeover && is_covered(row)) {
        if row.started {
            cx.effects.push(Effect::StopJob { id: row.id });
            continue;
        }
        cx.db.remove_job(row.id)?;
        let message = "What you asked for was stopped before it began.";
        if let Some(task) = row.task {
            cx.log(task, HistoryKind::Files, None, message.to_owned())?;
        }
        let problem = Problem::new(ProblemCode::Stopped, message, "Ask again when you want it done.");
        cx.effects.push(Effect::Reply { job: row.id, reply: Err(problem) });
    }
    Ok(())
}

/// Ends the jobs that could wait on a remote for minutes.
pub fn stop_remote(cx: &mut Context) -> Result<()> {
    let is_remote = |job: &Job| matches!(job, Job::Skill(SkillJob::Read { .. }) | Job::Publish { .. });
    let jobs = cx.db.jobs_in_hand()?.into_iter().filter(|row| row.started && is_remote(&row.job));
    cx.effects.extend(jobs.map(|row| Effect::StopJob { id: row.id }));
    Ok(())
}

pub fn clashes(holds: &[PathBuf], folder: &Path) -> bool {
    holds.iter().any(|held| folders_conflict(held, folder))
}

/// Starts the jobs whose folders are free, oldest first.
pub fn start_due(cx: &mut Context) -> Result<()> {
    let (started, waiting): (Vec<_>, Vec<_>) =
        cx.db.jobs_due(cx.now)?.into_iter().partition(|row| row.started);
    if waiting.is_empty() {
        return Ok(());
    }
    let is_upkeep = |row: &JobRow| matches!(*row.job, Job::Remove { .. } | Job::Trim { .. });
    let mut upkeep = started.iter().filter(|row| is_upkeep(row)).count();
    let mut taken: Vec<PathBuf> = started.into_iter().flat_map(|row| row.holds.0).collect();
    let runs = cx.db.started_runs()?;
    taken.extend(runs.iter().filter_map(|run| run.held_folder().map(Into::into)));
    for row in waiting {
        let has_turn = match *row.job {
            Job::Remove { .. } => upkeep < REMOVALS_AT_ONCE,
            // Removals add checkpoints.
            Job::Trim { .. } => upkeep == 0,
            // Even a run that holds no folder has the session open.
            _ if row.takeover => runs.iter().all(|run| Some(run.task) != row.task),
            _ => true,
        };
        let starts = has_turn && !taken.iter().any(|folder| clashes(&row.holds, folder));
        if starts || row.asked {
            taken.extend(row.holds.iter().cloned());
        }
        if starts {
            upkeep += usize::from(is_upkeep(&row));
            if row.takeover { takeover::start(cx, row)? } else { start(cx, row)? }
        }
    }
    Ok(())
}

pub fn done(cx: &mut Context, id: i64, result: Result<Done>) -> Result<()> {
    let Some(row) = cx.db.job(id)?.filter(|row| row.started) else { return Ok(()) };
    if let Some(task) = row.task {
        cx.touch(task);
    }
    if row.takeover {
        return takeover::go_on(cx, row, result);
    }
    if let (Job::TakeUndo { .. }, Ok(Done::UndoTaken { saved, opened })) = (&*row.job, &result) {
        // It stays one job, so that its folder is held and its asker answered.
        if let Some(job) = outcome::undo_taken(cx, &row, saved.clone(), opened.as_ref())? {
            return start(cx, JobRow { job: Json(job), ..row });
        }
    }
    cx.db.remove_job(id)?;
    if let Some(task) = row.task.filter(|_| row.run.is_none()) {
        looping::decline::release(cx, task, &row.holds)?;
    }
    if let (Job::Shell(shell), Some(run)) =
        (&*row.job, row.run.map(|run| cx.db.get::<RunRow>(run)).transpose()?)
        && *run.stage == Stage::Checking
    {
        return looping::check::done(cx, run, shell, result);
    }
    let reply = match (&*row.job, row.run) {
        (Job::Checkpoint { moment: Moment::After, .. }, Some(run)) => {
            return after::done(cx, &row, run, result);
        }
        (Job::Skill(job), _) => return skill::done(cx, id, job, result),
        (_, Some(run)) => return before::done(cx, &row, run, result),
        (_, None) => outcome::record(cx, &row, result)?,
    };
    if row.asked {
        cx.effects.push(Effect::Reply { job: id, reply });
    }
    Ok(())
}

/// No job has a host any more, nor anyone waiting for it. Those that must not stay half done will start
/// again. The rest of what the user asked for is dropped, as the files may have moved on since.
pub fn recover(cx: &mut Context) -> Result<()> {
    for row in cx.db.jobs_in_hand()? {
        let again = match *row.job {
            // The user is still in the terminal, or has left edits there.
            Job::Takeover { .. } | Job::Checkpoint { .. } if row.takeover => !row.asked,
            Job::Restore { .. } | Job::Remove { .. } | Job::Trim { .. } | Job::Takeover { .. } => true,
            Job::Merge { .. } | Job::HandOver { .. } | Job::Discard { .. } => row.started,
            Job::Open { .. } | Job::Shell(_) | Job::Checkpoint { .. } | Job::Diff { .. } => false,
            Job::TakeUndo { .. } | Job::Commit { .. } | Job::Skill(_) | Job::Publish { .. } => false,
        };
        if again {
            // Its task may have been reopened since its removal began.
            row.task.into_iter().for_each(|task| cx.touch(task));
            cx.db.save(&JobRow { started: false, asked: false, ..row })?;
            continue;
        }
        cx.db.remove_job(row.id)?;
        if let Some(task) = row.task.filter(|_| row.asked) {
            cx.touch(task);
            let message =
                "Drover stopped before it had finished what you asked for. Look at the files, and ask again.";
            cx.log(task, HistoryKind::Files, None, message.to_owned())?;
        }
    }
    Ok(())
}
