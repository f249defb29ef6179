//! The user works in an agent's own session. One job holds the folder throughout: it takes a checkpoint,
//! waits for the user to leave, and takes another.

use drover_model::{Intent, Progress, RunRow, TaskRow};
use drover_protocol::{
    HistoryKind, Interactive, Moment, Problem, TakeOver,
    folder::{Done, Job},
};
use drover_rules::takeover;
use drover_store::{AgentRow, CheckpointRow, FolderRow, JobRow, Json, PostRow, RuntimeRow};
use serde_json::json;

use super::review;
use crate::{
    Result,
    context::Context,
    find,
    io::Effect,
    records::{evidence, folders, jobs, posts, runtimes, tasks, upkeep, variables},
};

pub fn begin(cx: &mut Context, TakeOver { task }: TakeOver) -> Result<()> {
    let task = find::task(cx.db, task)?;
    if cx.db.is_taken_over(task.id)? {
        return Err(Problem::refused(
            format!("{} is already open in a terminal.", task.id),
            "Leave that session first.",
        ));
    }
    if !task.is_open() {
        return Err(Problem::refused(format!("{} is closed or archived.", task.id), "Reopen it first."));
    }
    let (folder, run) = subject(cx, &task)?;
    interactive(cx, &task, &run)?;
    runtimes::require_online(cx, run.runtime)?;
    review::require_free(cx, &[folder.path.clone().into()], Some(task.id))?;
    tasks::halt(cx, task.id, Intent::TakenOver)?;
    let first = checkpoint(cx, &folder, Moment::Before, None)?;
    jobs::ask(cx, JobRow { takeover: true, ..jobs::draft(&folder, first) })
}

/// Returns its folder, and the last run in which an agent worked there.
fn subject(cx: &Context, task: &TaskRow) -> Result<(FolderRow, RunRow)> {
    cx.view().session_to_open(task)?.ok_or_else(|| {
        Problem::refused(
            format!("No agent has worked on {} yet, or its folder is gone.", task.id),
            "Start it first.",
        )
    })
}

fn interactive(cx: &Context, task: &TaskRow, run: &RunRow) -> Result<Interactive> {
    let agent: AgentRow = cx.db.get(run.agent)?;
    let runtime: RuntimeRow = cx.db.get(run.runtime)?;
    let earlier = cx.db.session_run(task.id, run.agent)?.filter(|earlier| earlier.runtime == run.runtime);
    let session = earlier.and_then(|earlier| earlier.session);
    let folder = run.require_start()?.folder.to_string_lossy().into_owned();
    let model = cx.view().model_for(task, &agent)?;
    let args =
        takeover::interactive_args(runtime.kind, session.as_ref(), model.as_deref()).ok_or_else(|| {
            Problem::refused(
                format!("Drover does not know how to open a session of {} in a terminal.", runtime.name),
                format!("Stop {}, and work in {folder} yourself.", task.id),
            )
        })?;
    Ok(Interactive {
        agent: agent.name,
        program: runtime.path.unwrap_or(runtime.program),
        args,
        env: variables::of_task(cx, task.id)?.into_iter().chain(agent.env.0).collect(),
        folder,
    })
}

fn checkpoint(cx: &Context, folder: &FolderRow, moment: Moment, since: Option<String>) -> Result<Job> {
    Ok(Job::Checkpoint {
        work_folder: cx.view().work_folder(folder)?,
        name: cx.host.new_id(),
        moment,
        scan: None,
        since,
    })
}

pub(super) fn go_on(cx: &mut Context, row: JobRow, result: Result<Done>) -> Result<()> {
    let folder: FolderRow = cx.db.get(row.require_folder()?)?;
    match (row.job.0.clone(), result) {
        (Job::Checkpoint { name, moment, .. }, Ok(Done::Saved { saved, changed, .. })) => {
            let since = Some(saved.snapshot.clone());
            let paths = folders::first_paths(changed.as_deref());
            cx.db.insert(CheckpointRow {
                changed: paths,
                ..folders::checkpoint(cx, &folder, &name, moment, saved)
            })?;
            upkeep::trim_soon(cx)?;
            if moment == Moment::Before {
                open(cx, row, &folder, since)
            } else {
                end(cx, &row, &folder, changed)
            }
        }
        (Job::Takeover { since: since @ Some(_), .. }, _) => {
            let job = Json(checkpoint(cx, &folder, Moment::After, since)?);
            jobs::start(cx, JobRow { job, ..row })
        }
        (Job::Checkpoint { moment: Moment::Before, .. }, Err(problem)) => refuse(cx, &row, problem),
        (_, result) => {
            if let Err(problem) = result {
                let message = format!("No checkpoint could be taken after the takeover. {problem}");
                cx.log(folder.task, HistoryKind::Files, None, message)?;
            }
            end(cx, &row, &folder, None)
        }
    }
}

fn refuse(cx: &mut Context, row: &JobRow, problem: Problem) -> Result<()> {
    cx.effects.push(Effect::Reply { job: row.id, reply: Err(problem) });
    cx.touch_all(row.task);
    Ok(cx.db.remove_job(row.id)?)
}

/// Gives the user the session, which is known and free now that the task's runs are over.
pub(super) fn open(cx: &mut Context, row: JobRow, folder: &FolderRow, since: Option<String>) -> Result<()> {
    let found =
        find::task(cx.db, folder.task).and_then(|task| interactive(cx, &task, &subject(cx, &task)?.1));
    let found = match found {
        Ok(found) => found,
        Err(problem) => return refuse(cx, &row, problem),
    };
    cx.log(folder.task, HistoryKind::Session, None, format!("You took over {}'s session.", found.agent))?;
    cx.effects.push(Effect::Reply { job: row.id, reply: Ok(json!(found)) });
    jobs::start(cx, JobRow { asked: false, job: Json(Job::Takeover { task: folder.task, since }), ..row })
}

/// Starts a takeover whose turn at its folder has come.
pub fn start(cx: &mut Context, row: JobRow) -> Result<()> {
    let folder: FolderRow = cx.db.get(row.require_folder()?)?;
    let saves = cx.settings_of(folder.task)?.takes_checkpoints();
    if row.asked && !saves { open(cx, row, &folder, None) } else { jobs::start(cx, row) }
}

fn end(cx: &mut Context, row: &JobRow, folder: &FolderRow, changed: Option<Vec<String>>) -> Result<()> {
    cx.db.remove_job(row.id)?;
    folders::note_release(cx, folder.task, &row.holds)?;
    if cx.db.task(folder.task)?.is_some() {
        if changed.as_ref().is_none_or(|paths| !paths.is_empty()) {
            evidence::outdate(cx, folder.task)?;
        }
        posts::report(cx, PostRow::on(folder.task, cx.now, takeover::note(changed.as_deref())))?;
        // Its agent has still to hear what the user did.
        cx.update_task(folder.task, |task| task.progress = Progress::Incomplete)?;
    }
    Ok(())
}
