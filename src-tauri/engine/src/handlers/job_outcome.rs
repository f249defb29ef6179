//! Records what came of a job that belongs to no run.

use drover_model::{BaseCheck, Reached, TaskRow};
use drover_protocol::{
    Discarded, FolderKind, FolderState, HistoryKind, LeftPath, Moment, Problem, Removal, RestorePreview,
    Restored, TaskId, TaskStatus,
    display::{self, short},
    folder::{Done, Job, Opened, Saved},
};
use drover_store::{CheckpointRow, FolderRow, JobRow};
use serde_json::{Value, json};

use super::{batch, item_landing, landing, notify, pull_request, task};
use crate::{
    Result,
    context::Context,
    records::{evidence, folders, upkeep, warnings},
};

pub(super) fn log(cx: &mut Context, folder: &FolderRow, message: String) -> Result<()> {
    cx.log(folder.task, HistoryKind::Files, None, message)
}

/// Records a job's result, and returns the reply for whoever asked. The outer error is the engine's own.
pub fn record(cx: &mut Context, row: &JobRow, result: Result<Done>) -> Result<Result<Value>> {
    let Some(folder) = row.folder else {
        if let Ok(Done::Trimmed { dropped, over }) = &result {
            upkeep::trimmed(cx, dropped, *over)?;
        }
        if matches!(*row.job, Job::TestNotify { .. }) {
            notify::ended(cx, result.as_ref().err())?;
        }
        return Ok(result.map(|_| Value::Null));
    };
    let folder: FolderRow = cx.db.get(folder)?;
    Ok(Ok(match (&*row.job, result) {
        (Job::OpenBatch { terms, .. }, result) => {
            json!(item_landing::batch_opened(cx, folder, terms, result)?)
        }
        (Job::Merge { terms, .. }, result) if terms.item.is_some() => {
            return Ok(item_landing::attempted(cx, folder, terms, result)?.map(|outcome| json!(outcome)));
        }
        (Job::TakeOut { items, terms, .. }, Ok(Done::TakenOut { tree, rewritten })) => {
            item_landing::branch_rewritten(cx, folder.task, terms, tree, &rewritten)?;
            json!(item_landing::taken_out(cx, items)?)
        }
        (Job::Restore { names, .. }, Ok(Done::Restored(done))) => json!(restored(cx, &folder, names, done)?),
        (_, Ok(Done::Committed(outcome))) => json!(landing::committed(cx, folder, outcome)?),
        (Job::Merge { terms, .. }, Ok(Done::Merged { outcome, passed })) => {
            json!(landing::merged(cx, folder, terms, outcome, passed)?)
        }
        (Job::Publish { terms, .. }, Ok(Done::Published(opened))) => {
            pull_request::pushed(cx, folder.task, &opened, terms)?;
            json!(opened)
        }
        (Job::CatchUp { with_base, .. }, Ok(Done::CaughtUp { opened, head, has_new_commits, prompt })) => {
            folders::note_opened(cx, &mut folder.clone(), &opened)?;
            json!(pull_request::caught_up(cx, folder.task, &head, (has_new_commits, *with_base), prompt)?)
        }
        (_, Ok(Done::HandedOver { opened, conflicts, prompt })) => {
            let sent = landing::handed_over(cx, folder, &opened, prompt, row.asked)?;
            return Ok(sent.map(|()| json!(conflicts)));
        }
        (Job::Discard { name, .. } | Job::Remove { name, .. }, Ok(Done::Removed { outcome, saved, tip })) => {
            if let (Removal::Removed, Some(_), None, Some(branch)) = (&outcome, &saved, &tip, &folder.branch)
            {
                log(cx, &folder, format!("Its work has not been merged, and stays on the branch {branch}."))?;
            }
            if outcome == Removal::Removed && cx.db.get::<TaskRow>(folder.task)?.is_batch() {
                batch_removed(
                    cx,
                    &folder,
                    tip.as_deref().filter(|_| matches!(*row.job, Job::Discard { .. })),
                )?;
            }
            let folder = FolderRow { tip: tip.or(folder.tip), ..folder };
            json!(removed(cx, folder, matches!(*row.job, Job::Discard { .. }), name, outcome, saved)?)
        }
        (_, Ok(_)) => {
            return Ok(Err(Problem::internal("the checkpoint was pruned while it was being restored")));
        }
        (_, Err(problem)) => return failed(cx, row, folder, problem).map(Err),
    }))
}

/// Has a batch's branch made again if it is reopened. `discarded` is the last commit of a branch that the user has discarded.
fn batch_removed(cx: &mut Context, folder: &FolderRow, discarded: Option<&str>) -> Result<()> {
    if let Some(tip) = discarded {
        log(
            cx,
            folder,
            format!("You discarded its branch. `git branch NAME {}` brings that back.", short(tip)),
        )?;
        for item in cx.db.sub_tasks(folder.task)? {
            if item.landing.reached == Some(Reached::BatchBranch) {
                cx.update_task(item.id, |item| item.landing.take_back())?;
                move_task(cx, item.id, TaskStatus::Cancelled)?;
            }
        }
    }
    batch::set_base(cx, folder.task, BaseCheck::Due)
}

fn failed(cx: &mut Context, row: &JobRow, folder: FolderRow, mut problem: Problem) -> Result<Problem> {
    match &*row.job {
        Job::Remove { .. } => keep(cx, folder, problem.to_string())?,
        Job::Restore { names: (_, undo), .. } => {
            problem.advice += &format!(" If it changed any file, restoring {} puts it back.", short(undo));
            log(cx, &folder, format!("The restore failed. {problem}"))?;
        }
        // The history has its steps, and should say how they ended.
        Job::HandOver { .. } if !row.asked && cx.db.get::<TaskRow>(folder.task)?.is_item() => {
            item_landing::failed(cx, &folder, problem.clone())?;
        }
        Job::CatchUp { .. } | Job::Publish { .. } if !row.asked => {
            log(cx, &folder, problem.to_string())?;
            pull_request::job_failed(cx, folder.task, problem.clone())?;
        }
        Job::Merge { .. } | Job::TakeOut { .. } | Job::Publish { .. } => {
            log(cx, &folder, problem.to_string())?
        }
        _ if !row.asked || problem.is_interruption() => log(cx, &folder, problem.to_string())?,
        _ => {}
    }
    Ok(problem)
}

/// Records the undo point, and returns the second half of the restore, unless its checkpoint has gone meanwhile.
pub fn undo_taken(
    cx: &mut Context,
    row: &JobRow,
    saved: Saved,
    opened: Option<&Opened>,
) -> Result<Option<Job>> {
    let Job::TakeUndo { work_folder, name, target, .. } = row.job.0.clone() else { return Ok(None) };
    let mut folder: FolderRow = cx.db.get(row.require_folder()?)?;
    folder.reopen();
    evidence::outdate(cx, folder.task)?;
    match opened {
        Some(opened) => folders::note_opened(cx, &mut folder, opened)?,
        None => cx.db.save(&FolderRow { state: FolderState::Ready, ..folder.clone() })?,
    }
    // Or the folder would be removed again at once.
    if folder.kind != FolderKind::InPlace
        && cx.db.task(folder.task)?.is_some_and(|task| task.status().is_closed())
    {
        move_task(cx, folder.task, TaskStatus::InReview)?;
    }
    let undo = folders::checkpoint(cx, &folder, &name, Moment::Restore, saved);
    let undo = cx.db.insert(CheckpointRow { pinned: true, ..undo })?.snapshot;
    let snapshot = cx.db.checkpoint(&target)?.map(|target| target.snapshot);
    Ok(snapshot.map(|snapshot| Job::Restore { work_folder, target: snapshot, undo, names: (target, name) }))
}

fn restored(
    cx: &mut Context,
    folder: &FolderRow,
    names: &(String, String),
    done: RestorePreview,
) -> Result<Restored> {
    let (target, undo) = names.clone();
    let files = display::count(done.write.len() + done.delete.len(), "file");
    let message = format!(
        "You restored {}, which changed {files}. Restoring {} undoes it.",
        short(&target),
        short(&undo)
    );
    log(cx, folder, message)?;
    warnings::note_restore(cx, folder.task, &done.write)?;
    if let Some(row) = cx.db.checkpoint(&undo)? {
        cx.db.save(&CheckpointRow { restored: Some(target), ..row })?;
    }
    Ok(Restored { undo, done })
}

fn removed(
    cx: &mut Context,
    folder: FolderRow,
    discarded: bool,
    name: &str,
    outcome: Removal,
    saved: Option<Saved>,
) -> Result<Discarded> {
    let task = folder.task;
    let undo = saved.as_ref().map(|_| name.to_owned());
    if let Some(saved) = saved {
        // Nothing else holds the work of a scratch folder or of a discarded worktree.
        let pinned = outcome == Removal::Removed && (discarded || folder.kind == FolderKind::Scratch);
        cx.db.insert(CheckpointRow {
            pinned,
            ..folders::checkpoint(cx, &folder, name, Moment::Removal, saved)
        })?;
        upkeep::trim_soon(cx)?;
    }
    match &outcome {
        Removal::Kept { unsaved } => keep(cx, folder, unsaved_note(unsaved))?,
        Removal::Removed => {
            if let Some(undo) = undo.as_deref().map(short) {
                let who = if discarded { "You discarded" } else { "Drover removed" };
                log(cx, &folder, format!("{who} {}. Restoring {undo} brings it back.", folder.path))?;
            }
            let discarded = discarded || folder.discarded;
            cx.db.save(&FolderRow { state: FolderState::Removed, discarded, note: None, ..folder })?;
        }
    }
    if discarded {
        move_task(cx, task, TaskStatus::Cancelled)?;
    }
    Ok(Discarded { outcome, undo })
}

fn unsaved_note(unsaved: &[LeftPath]) -> String {
    let paths = Vec::from_iter(unsaved.iter().take(20).map(|left| left.path.as_str())).join(", ");
    format!(
        "Removing it could lose {}. Move or delete what is there, then clean up.",
        display::excerpt(&paths, 300)
    )
}

fn keep(cx: &mut Context, folder: FolderRow, note: String) -> Result<()> {
    if folder.note.as_ref() != Some(&note) {
        log(cx, &folder, format!("Drover has kept {}. {note}", folder.path))?;
    }
    Ok(cx.db.save(&FolderRow { state: FolderState::Kept, note: Some(note), ..folder })?)
}

/// Moves the task on the board, unless the user has meanwhile deleted the task or asked it for more.
pub(super) fn move_task(cx: &mut Context, id: TaskId, status: TaskStatus) -> Result<()> {
    if cx.db.task(id)?.is_some() && cx.db.unfinished_runs_of(id)?.is_empty() {
        task::move_to(cx, id, status)?;
    }
    Ok(())
}
