//! The user works in an agent's own session. One job holds the folder throughout: it takes a checkpoint,
//! waits for the user to leave, and takes another.

use drover_protocol::{
    Canceller, FolderState, HistoryKind, Hold, Interactive, Moment, PostKind, Problem, SettingKey, TakeOver,
    folder::{Done, Job},
};
use drover_rules::beside;
use drover_store::{AgentRow, CheckpointRow, FolderRow, JobRow, Json, PostRow, RunRow, RuntimeRow, TaskRow};
use serde_json::json;

use super::{PATHS_KEPT, job, review, upkeep};
use crate::{
    Effect, Result, commands::control, context::Context, find, gate, looping::decline, runtimes, variables,
};

pub fn begin(cx: &mut Context, TakeOver { task }: TakeOver) -> Result<()> {
    let task = find::task(cx.db, task)?;
    if cx.db.is_taken_over(task.id)? {
        return Err(Problem::refused(
            format!("{} is already open in a terminal.", task.id),
            "Leave that session first.",
        ));
    }
    if task.status.is_closed() || task.archived {
        return Err(Problem::refused(format!("{} is closed or archived.", task.id), "Reopen it first."));
    }
    let (folder, run) = subject(cx, &task)?;
    interactive(cx, &task, &run)?;
    runtimes::require_online(cx, run.runtime)?;
    review::require_free(cx, &[folder.path.clone().into()], Some(task.id))?;
    control::halt(cx, task.id, Hold::TakenOver, Canceller::TakenOver)?;
    gate::wait::lapse_grants(cx, task.id)?;
    let first = checkpoint(cx, &folder, Moment::Before, None)?;
    job::ask(cx, JobRow { takeover: true, ..job::draft(&folder, first) })
}

/// Its folder, and the last run in which an agent worked there.
fn subject(cx: &Context, task: &TaskRow) -> Result<(FolderRow, RunRow)> {
    let folder = cx.db.current_folder(task.id)?.filter(|folder| folder.state == FolderState::Ready);
    let worked_there = |run: &RunRow| !run.audit && run.site == folder.as_ref().map(|folder| folder.id);
    let run = cx.db.runs_of(task.id)?.into_iter().rfind(worked_there);
    folder.zip(run).ok_or_else(|| {
        Problem::refused(
            format!("No agent has worked on {} yet, or its folder is gone.", task.id),
            "Start it first.",
        )
    })
}

fn interactive(cx: &Context, task: &TaskRow, run: &RunRow) -> Result<Interactive> {
    let (agent, runtime): (AgentRow, RuntimeRow) = (cx.db.get(run.agent)?, cx.db.get(run.runtime)?);
    let earlier = cx.db.session_run(task.id, run.agent)?.filter(|earlier| earlier.runtime == run.runtime);
    let session = earlier.and_then(|earlier| earlier.session).map(|session| session.0);
    let (folder, model) = (run.folder.clone().unwrap_or_default(), cx.view().model_for(task, &agent)?);
    let args =
        beside::interactive_args(runtime.kind, session.as_ref(), model.as_deref()).ok_or_else(|| {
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
    Ok(Job::Checkpoint { site: cx.view().site(folder)?, name: cx.world.new_id(), moment, since })
}

pub(super) fn go_on(cx: &mut Context, row: JobRow, result: Result<Done>) -> Result<()> {
    let folder: FolderRow = cx.db.get(row.folder.unwrap_or_default())?;
    match (row.job.0.clone(), result) {
        (Job::Checkpoint { name, moment, .. }, Ok(Done::Saved { saved, changed })) => {
            let since = Some(saved.snapshot.clone());
            let paths = Json(changed.iter().flatten().take(PATHS_KEPT).cloned().collect());
            cx.db.insert(CheckpointRow {
                changed: paths,
                ..super::checkpoint(cx, &folder, &name, moment, saved)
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
            job::start(cx, JobRow { job, ..row })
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
    Ok(cx.db.remove_job(row.id)?)
}

/// The task's runs are over, so its session is known and free.
pub(super) fn open(cx: &mut Context, row: JobRow, folder: &FolderRow, since: Option<String>) -> Result<()> {
    let found =
        find::task(cx.db, folder.task).and_then(|task| interactive(cx, &task, &subject(cx, &task)?.1));
    let found = match found {
        Ok(found) => found,
        Err(problem) => return refuse(cx, &row, problem),
    };
    cx.log(folder.task, HistoryKind::Session, None, format!("You took over {}'s session.", found.agent))?;
    cx.effects.push(Effect::Reply { job: row.id, reply: Ok(json!(found)) });
    job::start(cx, JobRow { asked: false, job: Json(Job::Takeover { task: folder.task, since }), ..row })
}

/// A takeover's turn at its folder has come.
pub(super) fn start(cx: &mut Context, row: JobRow) -> Result<()> {
    let folder: FolderRow = cx.db.get(row.folder.unwrap_or_default())?;
    let saves = cx.settings(&cx.db.get::<TaskRow>(folder.task)?)?.text(SettingKey::Checkpoints).is_some();
    if row.asked && !saves { open(cx, row, &folder, None) } else { job::start(cx, row) }
}

fn end(cx: &mut Context, row: &JobRow, folder: &FolderRow, changed: Option<Vec<String>>) -> Result<()> {
    cx.db.remove_job(row.id)?;
    decline::release(cx, folder.task, &row.holds)?;
    if cx.db.task(folder.task)?.is_some() {
        let post = PostRow::on(folder.task, cx.now, beside::takeover_note(changed.as_deref()));
        cx.db.insert(PostRow { kind: Some(PostKind::Report), ..post })?;
    }
    Ok(())
}
