//! What the user does with a task's work. Each command that changes files is answered when its job is done.

use drover_protocol::{
    CommitTask, DiscardTask, FolderKind, FolderState, HandOverConflict, MergeStyle, MergeTask, Problem,
    RestoreCheckpoint, ReviewAction, SendComments, SendMessage, TaskId, folder::Job,
};
use drover_rules::{review, text};
use drover_store::{FolderRow, JobRow, TaskRow};

use super::{choose, job};
use crate::{Result, commands::control, context::Context, find, runtimes, view::View};

/// A run can hold a folder for hours, so it is not waited for. Another job is.
fn ask(cx: &mut Context, row: JobRow) -> Result<()> {
    for run in cx.db.started_runs()? {
        if let Some(held) = run.folder.filter(|folder| job::clashes(&row.holds, folder.as_ref())) {
            return Err(Problem::refused(
                format!("A run of {} is working in {held}.", run.task),
                format!("Wait until it ends, or stop it with `drover stop {}`.", run.task),
            ));
        }
    }
    job::ask(cx, row)
}

/// A task that is at rest, and its folder, if the work there allows `action`.
fn subject(cx: &Context, id: TaskId, action: ReviewAction) -> Result<(TaskRow, FolderRow)> {
    let task = find::task(cx.db, id)?;
    if !cx.db.unfinished_runs_of(id)?.is_empty() {
        let advice = format!("Wait until it ends, or stop it with `drover stop {id}`.");
        return Err(Problem::refused(format!("{id} has a run that has not finished."), advice));
    }
    let Some(mut folder) = cx.db.current_folder(id)?.filter(|folder| folder.state != FolderState::Planned)
    else {
        return Err(Problem::refused(format!("{id} has no work to {action} yet."), "Start it first."));
    };
    folder.in_repository |=
        folder.kind == FolderKind::InPlace && cx.world.in_repository(folder.path.as_ref());
    if View::actions(&folder).contains(&action) {
        return Ok((task, folder));
    }
    let undo = format!("To go back, restore one of `drover checkpoints {id}`.");
    let (why, advice) = match (folder.kind, action) {
        _ if folder.merged.is_some() => ("has been merged", "Send it a message to ask for more.".to_owned()),
        _ if folder.discarded => ("has been discarded", undo),
        (FolderKind::Worktree, _) => ("works in a worktree", format!("Merge it with `drover merge {id}`.")),
        (FolderKind::Scratch, _) => ("has no project", format!("Its files are in {}.", folder.path)),
        (_, ReviewAction::Discard) => ("works in place, in your own folder", undo),
        _ if folder.in_repository => ("works in place", format!("Commit it with `drover commit {id}`.")),
        _ => ("works in a folder that is not a git repository", "Its changes are already there.".to_owned()),
    };
    Err(Problem::refused(format!("{id} {why}, so there is nothing to {action}."), advice))
}

fn commit_message(task: &TaskRow, typed: Option<String>) -> Result<String> {
    typed.map_or(Ok(task.title.clone()), |typed| text::prose("message", &typed))
}

pub fn restore(cx: &mut Context, RestoreCheckpoint { checkpoint }: RestoreCheckpoint) -> Result<()> {
    let target = find::checkpoint(cx.db, &checkpoint)?;
    let folder: FolderRow = cx.db.get(target.folder)?;
    let (site, name, tip) = (cx.view().site(&folder)?, cx.world.new_id(), folder.tip.clone());
    ask(cx, job::draft(&folder, Job::TakeUndo { site, name, tip, target: target.uuid }))
}

pub fn commit(cx: &mut Context, CommitTask { task, message }: CommitTask) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::Commit)?;
    let (work, partial) = cx.view().work(&folder, None)?;
    if partial {
        let message = format!("Some of {}'s runs have no checkpoints, so its files are not known.", task.id);
        return Err(Problem::refused(message, "Commit them with git."));
    }
    let (site, message) = (cx.view().site(&folder)?, commit_message(&task, message)?);
    ask(cx, job::draft(&folder, Job::Commit { site, work, message }))
}

pub fn merge(cx: &mut Context, MergeTask { task, message, style, into }: MergeTask) -> Result<()> {
    let (task, mut folder) = subject(cx, task, ReviewAction::Merge)?;
    if let Some(into) = into {
        text::argument(&into)?;
        folder.base = Some(into.trim().to_owned());
    }
    let (site, message) = (cx.view().site(&folder)?, commit_message(&task, message)?);
    let mut row =
        job::draft(&folder, Job::Merge { site, style: style.unwrap_or(MergeStyle::Squash), message });
    if let Some(project) = task.project {
        row.holds.push(choose::of_project(cx, project)?.0);
    }
    ask(cx, row)
}

pub fn hand_over(cx: &mut Context, HandOverConflict { task }: HandOverConflict) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::Merge)?;
    runtimes::require_online(cx, control::assignee(cx, &task)?.runtime)?;
    let site = cx.view().site(&folder)?;
    ask(cx, job::draft(&folder, Job::HandOver { site, message: task.title }))
}

pub fn discard(cx: &mut Context, DiscardTask { task }: DiscardTask) -> Result<()> {
    let (_, folder) = subject(cx, task, ReviewAction::Discard)?;
    let (site, name) = (cx.view().site(&folder)?, cx.world.new_id());
    ask(cx, job::draft(&folder, Job::Discard { site, name }))
}

/// Returns the post's id.
pub fn send_comments(cx: &mut Context, SendComments { task, comments, note }: SendComments) -> Result<i64> {
    let text = review::comments_message(&comments, &note.unwrap_or_default())?;
    crate::thread::send(cx, SendMessage { task, text })
}
