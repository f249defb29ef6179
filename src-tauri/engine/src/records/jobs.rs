//! Jobs. Whatever takes time in a folder is one: a row that holds its folders, an effect that the host carries out,
//! and a result that comes back as an input.

use drover_model::{JobId, RunRow};
use drover_protocol::{HistoryKind, Moment, Problem, ProblemCode, SkillJob, TaskId, Time, folder::Job};
use drover_store::{FolderRow, JobRow, Json, Owner};

use super::variables;
use crate::{Result, context::Context, io::Effect};

/// How many checkpoints one trim may drop. If that is not enough, another follows.
const SPARE_MAX: u32 = 2000;

/// Makes a job that belongs to no task, is due at once, and is not stored yet.
pub fn draft_global(job: Job) -> JobRow {
    JobRow {
        id: JobId::default(),
        task: None,
        run: None,
        folder: None,
        due_at: Time(0),
        started: false,
        asked: false,
        takeover: false,
        holds: Json::default(),
        job: Json(job),
    }
}

/// Makes a job that holds `folder`, is due at once, and is not stored yet.
pub fn draft(folder: &FolderRow, job: Job) -> JobRow {
    JobRow {
        task: Some(folder.task),
        folder: Some(folder.id),
        holds: Json(vec![folder.path.clone().into()]),
        ..draft_global(job)
    }
}

/// Stores and starts a job whose folders the caller holds already, as a run does. The job keeps them if the run ends first.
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

pub fn start(cx: &mut Context, row: JobRow) -> Result<()> {
    let row = JobRow { started: true, due_at: Time(0), ..row };
    cx.db.save(&row)?;
    let terminal_env = variables::of_job(cx, &row)?;
    let job = match row.job.0 {
        Job::Trim { .. } => trim_order(cx)?,
        job => job,
    };
    cx.effects.push(Effect::Job { id: row.id, job: Box::new(job), terminal_env });
    Ok(())
}

/// Says whether a job is under way whose check needs the task's sandbox.
pub fn is_merging(cx: &Context, task: TaskId) -> Result<bool> {
    Ok(cx.db.jobs_of(Some(task))?.iter().any(|row| row.job.terms().is_some()))
}

/// Ends the jobs of a run, but for the checkpoint after it. Their results still come.
pub fn stop_programs(cx: &mut Context, run: &RunRow) -> Result<()> {
    let jobs =
        cx.db.jobs_of(Some(run.task))?.into_iter().filter(|row| row.run == Some(run.id) && row.started);
    let programs = jobs.filter(|row| {
        !matches!(*row.job, Job::Checkpoint { moment: Moment::After, .. } | Job::CommitTurn { .. })
    });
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

/// Ends the jobs that could wait for minutes, on a remote or on the check.
pub fn stop_slow(cx: &mut Context) -> Result<()> {
    let is_slow = |job: &Job| match job.terms() {
        Some(terms) => terms.check.is_some(),
        None => matches!(
            job,
            Job::Skill(SkillJob::Read { .. })
                | Job::Publish { .. }
                | Job::CatchUp { .. }
                | Job::TestNotify { .. }
        ),
    };
    let jobs = cx.db.jobs_in_hand()?.into_iter().filter(|row| row.started && is_slow(&row.job));
    cx.effects.extend(jobs.map(|row| Effect::StopJob { id: row.id }));
    Ok(())
}

/// Fills in a trim's bound and the checkpoints that may go, as they are when it starts.
fn trim_order(cx: &Context) -> Result<Job> {
    let bytes_max = cx.settings(Owner::default())?.checkpoint_bytes_max().unwrap_or(u64::MAX);
    let spare = cx.db.spare_checkpoints(SPARE_MAX)?.into_iter().map(|(path, name)| (path.into(), name));
    Ok(Job::Trim { bytes_max, spare: spare.collect() })
}
