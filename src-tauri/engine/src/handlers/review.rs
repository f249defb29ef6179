//! What the user does with a task's work. Each command that changes files is answered when its job is done.

use std::path::{Path, PathBuf};

use drover_model::TaskRow;
use drover_protocol::{
    CommitTask, DiscardTask, FolderKind, FolderState, HandOverConflict, MergeStyle, MergeTask, Moment,
    OpenPullRequest, Problem, ProblemCode, PullRequestText, RestoreCheckpoint, ReviewAction, SendComments,
    SendMessage, TaskId, folder::Job,
};
use drover_rules::{pull_request, review, schedule::clashes, text};
use drover_store::{FolderRow, JobRow};

use super::{message, task::require_no_other_ending};
use crate::{
    Result,
    context::Context,
    find,
    records::{folders, jobs, runtimes, tasks},
    view::View,
};

/// Refuses if a run or a takeover has one of the folders, as that can last for hours. Any other job is waited for.
pub(super) fn require_free(cx: &Context, folders: &[PathBuf], but_for: Option<TaskId>) -> Result<()> {
    for other in cx.db.jobs_in_hand()?.into_iter().filter(|other| other.takeover) {
        if let Some(task) = other.task.filter(|_| other.holds.iter().any(|held| clashes(folders, held))) {
            return Err(Problem::refused(
                format!("You have {task} open in a terminal, in that folder."),
                "Leave that session first.",
            ));
        }
    }
    for run in cx.db.active_runs()?.into_iter().filter(|run| Some(run.task) != but_for) {
        if let Some(held) = run.held_folder().filter(|held| clashes(folders, held)).map(Path::display) {
            return Err(Problem::refused(
                format!("A run of {} is working in {held}.", run.task),
                format!("Wait until it ends, or stop it with `drover stop {}`.", run.task),
            ));
        }
    }
    Ok(())
}

fn ask(cx: &mut Context, row: JobRow) -> Result<()> {
    require_free(cx, &row.holds, None)?;
    jobs::ask(cx, row)
}

/// Returns a task that is at rest and its folder, if the work there allows `action`.
fn subject(cx: &Context, id: TaskId, action: ReviewAction) -> Result<(TaskRow, FolderRow)> {
    let task = find::task(cx.db, id)?;
    require_no_other_ending(cx, id, None)?;
    let verb = if action == ReviewAction::PullRequest { "open a pull request for" } else { action.code() };
    if !cx.db.unfinished_runs_of(id)?.is_empty() {
        let advice = format!("Wait until it ends, or stop it with `drover stop {id}`.");
        return Err(Problem::refused(format!("{id} has a run that has not finished."), advice));
    }
    let Some(mut folder) = cx.db.current_folder(id)?.filter(|folder| folder.state != FolderState::Planned)
    else {
        return Err(Problem::refused(format!("{id} has no work to {verb} yet."), "Start it first."));
    };
    folder.in_repository |=
        folder.kind == FolderKind::InPlace && cx.disk.folder(folder.path.as_ref())?.in_repository;
    if View::actions(&folder).contains(&action) {
        return Ok((task, folder));
    }
    let undo = format!("To go back, restore one of `drover checkpoints {id}`.");
    let (why, advice) = match (folder.kind, action) {
        _ if folder.merged.is_some() => ("has been merged", "Send it a message to ask for more.".to_owned()),
        _ if folder.discarded => ("has been discarded", undo),
        (FolderKind::Worktree, _) => ("works in a worktree", format!("Merge it with `drover merge {id}`.")),
        (FolderKind::Scratch, _) => ("has no project", format!("Its files are in {}.", folder.path)),
        (_, ReviewAction::PullRequest) if folder.in_repository => (
            "has no branch of its own",
            format!(
                "Commit it with `drover commit {id}` and push that, or give the work to a task with --worktree."
            ),
        ),
        (_, ReviewAction::Discard) => ("works in place, in your own folder", undo),
        _ if folder.in_repository => ("works in place", format!("Commit it with `drover commit {id}`.")),
        _ => ("works in a folder that is not a git repository", "Its changes are already there.".to_owned()),
    };
    Err(Problem::refused(format!("{id} {why}, so there is nothing to {verb}."), advice))
}

fn commit_message(task: &TaskRow, typed: Option<String>) -> Result<String> {
    typed.map_or(Ok(task.title.clone()), |typed| text::prose("message", &typed))
}

pub fn restore(cx: &mut Context, RestoreCheckpoint { checkpoint }: RestoreCheckpoint) -> Result<()> {
    let target = find::checkpoint(cx.db, &checkpoint)?;
    let folder: FolderRow = cx.db.get(target.folder)?;
    let (work_folder, name, tip) = (cx.view().work_folder(&folder)?, cx.host.new_id(), folder.tip.clone());
    let mut row = jobs::draft(&folder, Job::TakeUndo { work_folder, name, tip, target: target.uuid });
    row.holds.0 = vec![folders::to_lock(cx, folder.kind, folder.path.as_ref())?];
    ask(cx, row)
}

pub fn commit(cx: &mut Context, CommitTask { task, message }: CommitTask) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::Commit)?;
    let (work, partial) = cx.view().work(&folder, None)?;
    if partial {
        let message = format!("Some of {}'s runs have no checkpoints, so its files are not known.", task.id);
        return Err(Problem::refused(message, "Commit them with git."));
    }
    let work_folder = cx.view().work_folder(&folder)?;
    let message = commit_message(&task, message)?;
    ask(cx, jobs::draft(&folder, Job::Commit { work_folder, work, message }))
}

pub fn merge(cx: &mut Context, MergeTask { task, message, style, into }: MergeTask) -> Result<()> {
    let (task, mut folder) = subject(cx, task, ReviewAction::Merge)?;
    if let Some(into) = into {
        text::argument(&into)?;
        folder.base = Some(into.trim().to_owned());
    }
    let work_folder = cx.view().work_folder(&folder)?;
    let message = commit_message(&task, message)?;
    let mut row =
        jobs::draft(&folder, Job::Merge { work_folder, style: style.unwrap_or(MergeStyle::Squash), message });
    if let Some(project) = task.project {
        row.holds.push(folders::of_project(cx, project)?.0);
    }
    ask(cx, row)
}

pub fn publish(
    cx: &mut Context,
    OpenPullRequest { task, title, body, base, draft }: OpenPullRequest,
) -> Result<()> {
    let (task, mut folder) = subject(cx, task, ReviewAction::PullRequest)?;
    if let Some(base) = base {
        text::argument(&base)?;
        folder.base = Some(base.trim().to_owned());
    }
    let own = cx.view().pull_request_text(&task)?;
    let (title, body) =
        (text::title(&title.unwrap_or(own.title))?, text::prose("description", &body.unwrap_or(own.body))?);
    if body.len() > pull_request::BODY_BYTES {
        let message = format!("The description is over the limit of {} bytes.", pull_request::BODY_BYTES);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Shorten it."));
    }
    let mut checkpoints = cx.db.checkpoints_of(task.id)?;
    checkpoints.retain(|row| row.moment == Moment::After && row.run.is_some());
    let judged =
        checkpoints.pop().filter(|_| body.contains(pull_request::EVIDENCE_HEADING)).map(|row| row.snapshot);
    let work_folder = cx.view().work_folder(&folder)?;
    let text = PullRequestText { title, body };
    ask(cx, jobs::draft(&folder, Job::Publish { work_folder, text, draft: draft == Some(true), judged }))
}

pub fn hand_over_conflict(cx: &mut Context, HandOverConflict { task }: HandOverConflict) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::Merge)?;
    runtimes::require_online(cx, tasks::require_lead(cx, &task)?.runtime)?;
    let work_folder = cx.view().work_folder(&folder)?;
    ask(cx, jobs::draft(&folder, Job::HandOver { work_folder, message: task.title }))
}

pub fn discard(cx: &mut Context, DiscardTask { task }: DiscardTask) -> Result<()> {
    let (_, folder) = subject(cx, task, ReviewAction::Discard)?;
    let work_folder = cx.view().work_folder(&folder)?;
    let name = cx.host.new_id();
    ask(cx, jobs::draft(&folder, Job::Discard { work_folder, name }))
}

/// Sends comments on the diff as one message, and returns the post's id.
pub fn send_comments(cx: &mut Context, SendComments { task, comments, note }: SendComments) -> Result<i64> {
    let text = review::comments_message(&comments, &note.unwrap_or_default())?;
    message::send(cx, SendMessage::new(task, text))
}
