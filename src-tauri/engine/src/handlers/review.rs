//! What the user does with a task's work. Each command that changes files is answered when its job is done.

use std::path::{Path, PathBuf};

use drover_model::{BaseCheck, HumanEditCheck, Order, Origin, PostId, TaskRow};
use drover_protocol::{
    CheckTask, CommitTask, FolderKind, FolderState, HandOverConflict, MarkReviewed, MergeStyle, MergeTask,
    OpenPullRequest, Problem, ProblemCode, Prospect, PullRequestText, RestoreCheckpoint, ReviewAction,
    SendComments, SendMessage, TaskAction, TaskId, Trigger,
    folder::{Job, PushTerms},
};
use drover_rules::{pull_request, review, schedule::clashes, task::actions, text};
use drover_store::{FolderRow, JobRow};

use super::{batch, message, review_marks, task::require_no_other_ending};
use crate::{
    Result,
    context::Context,
    find,
    records::{folders, jobs, landings, runtimes, tasks},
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
            return Err(in_the_way(run.task, format!("A run of {} is working in {held}.", run.task)));
        }
    }
    Ok(())
}

fn in_the_way(task: TaskId, message: String) -> Problem {
    Problem::refused(message, "Wait until it ends, or stop it.").with_command(format!("drover stop {task}"))
}

pub(super) fn require_no_run(cx: &Context, task: TaskId) -> Result<()> {
    if cx.db.unfinished_runs_of(task)?.is_empty() {
        return Ok(());
    }
    Err(in_the_way(task, format!("{task} has a run that has not finished.")))
}

pub(super) fn ask(cx: &mut Context, row: JobRow) -> Result<()> {
    require_free(cx, &row.holds, None)?;
    jobs::ask(cx, row)
}

/// Returns a task that is at rest and its folder, if the work there allows `action`.
pub(super) fn subject(cx: &Context, id: TaskId, action: ReviewAction) -> Result<(TaskRow, FolderRow)> {
    let task = find::task(cx.db, id)?;
    require_no_other_ending(cx, id, None)?;
    let verb = if action == ReviewAction::PullRequest { "open a pull request for" } else { action.code() };
    require_no_run(cx, id)?;
    let Some(mut folder) = cx.db.current_folder(id)?.filter(|folder| folder.state != FolderState::Planned)
    else {
        return Err(Problem::refused(format!("{id} has no work to {verb} yet."), "Start it first."));
    };
    folder.in_repository |=
        folder.kind == FolderKind::InPlace && cx.disk.folder(folder.path.as_ref())?.in_repository;
    // Asking for a commit again does no harm, though it is no longer offered.
    if View::actions(&task, &FolderRow { committed: None, ..folder.clone() }).contains(&action) {
        return Ok((task, folder));
    }
    Err(nothing_to(verb, &task, &folder, action))
}

/// Explains why a task's work does not allow `action`.
fn nothing_to(verb: &str, task: &TaskRow, folder: &FolderRow, action: ReviewAction) -> Problem {
    let (id, batch) = (task.id, task.root_id());
    let since = |why: &str, advice: &str| {
        Problem::refused(format!("{id} {why}, so there is nothing to {verb}."), advice)
    };
    let undo = |why| {
        since(why, "To go back, restore one of its checkpoints.")
            .with_command(format!("drover checkpoints {id}"))
    };
    match (folder.kind, action) {
        _ if task.is_item() && action == ReviewAction::PullRequest => {
            since("is an item of a batch", "Open one for its batch.")
                .with_command(format!("drover pr {batch}"))
        }
        _ if task.standing.prospect == Prospect::OnBatchBranch => {
            since("has landed on its batch's branch", "Merge the batch.")
                .with_command(format!("drover merge {batch}"))
        }
        _ if task.is_batch() && folder.discarded => {
            since("has been discarded", "Its history says how to bring its branch back.")
                .with_command(format!("drover events {id}"))
        }
        _ if task.is_batch() && folder.state == FolderState::Removed => {
            since("is closed, and its branch is gone", "Start another batch for more work.")
        }
        _ if task.is_batch() && folder.merged.is_some() => {
            since("has been merged", "Merge it again once another of its items has landed.")
        }
        _ if folder.merged.is_some() => since("has been merged", "Send it a message to ask for more."),
        _ if folder.discarded => undo("has been discarded"),
        (FolderKind::Worktree, _) => {
            since("works in a worktree", "Merge it.").with_command(format!("drover merge {id}"))
        }
        (FolderKind::Scratch, _) => since("has no project", &format!("Its files are in {}.", folder.path)),
        (_, ReviewAction::PullRequest) if folder.in_repository => since(
            "has no branch of its own",
            "Commit it and push that, or give the work to a task in a worktree.",
        )
        .with_command(format!("drover commit {id}")),
        (_, ReviewAction::Discard) => undo("works in place, in your own folder"),
        _ if folder.in_repository => {
            since("works in place", "Commit it.").with_command(format!("drover commit {id}"))
        }
        _ => since("works in a folder that is not a git repository", "Its changes are already there."),
    }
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

/// Orders a run that only checks. In a loop it stands for the last claim of done, so an audit follows it.
pub fn check(cx: &mut Context, CheckTask { task: id }: CheckTask) -> Result<TaskId> {
    let snapshot = cx.view().snapshot(find::task(cx.db, id)?)?;
    require_no_other_ending(cx, id, None)?;
    if snapshot.task.is_batch() {
        return batch::check_base(cx, &snapshot.task);
    }
    let last = cx.db.runs_of(id)?.into_iter().rfind(|run| !run.is_audit() && run.is_completed());
    let Some(last) = last.filter(|_| actions::allows(&snapshot, TaskAction::Check)) else {
        return Err(match snapshot.settings.check_command() {
            None if !snapshot.settings.is_loop() => {
                Problem::refused(format!("{id} has no check."), "Give it a check command in its settings.")
                    .with_command(format!("drover config set check_command COMMAND --task {id}"))
            }
            Some(_) | None => Problem::refused(
                format!("{id} has no completed work that is waiting for review."),
                "Its check runs by itself when its agent is done.",
            ),
        });
    };
    let order = Order {
        edit_check: HumanEditCheck::Waived,
        ..Order::new(Origin::User, Trigger::Check, Some(last.agent))
    };
    tasks::go_on(cx, id)?;
    tasks::request_run(cx, id, Order { follows: Some(last.id), ..order })?;
    Ok(id)
}

fn branch(typed: Option<String>) -> Result<Option<String>> {
    typed.map(|typed| text::argument(&typed).map(|_| typed.trim().to_owned())).transpose()
}

pub fn merge(cx: &mut Context, command: MergeTask) -> Result<()> {
    let MergeTask { task, message, style, into, reviewed, force, skip_hooks } = command;
    let (mut task, folder) = subject(cx, task, ReviewAction::Merge)?;
    if task.is_item() {
        let is_plain =
            into.is_none() && force != Some(true) && style.is_none_or(|style| style == MergeStyle::Squash);
        task = accept_item(cx, &task, is_plain)?;
    }
    let mut terms = landings::terms(cx, &task, &folder)?;
    terms.check.take_if(|_| force == Some(true));
    if let Some(problem) = cx.view().sandbox_problem(&cx.settings(&task)?)?.filter(|_| terms.check.is_some())
    {
        return Err(problem);
    }
    terms.into = branch(into)?;
    terms.reviewed = reviewed;
    terms.skips_hooks = skip_hooks == Some(true);
    let work_folder = cx.view().work_folder(&folder)?;
    let style = style.unwrap_or(if task.is_batch() { MergeStyle::AsTheyAre } else { MergeStyle::Squash });
    let job = Job::Merge { work_folder, style, message: commit_message(&task, message)?, terms };
    ask(cx, landings::draft_merge(cx, &task, &folder, job)?)
}

/// Records that the user wants an item to land, with the warnings that it shows.
fn accept_item(cx: &mut Context, item: &TaskRow, is_plain: bool) -> Result<TaskRow> {
    let batch = item.root_id();
    if !is_plain {
        return Err(Problem::refused(
            format!(
                "{} is an item of {batch}, and lands only on that batch's branch, as one checked commit.",
                item.id
            ),
            format!("Merge it with no such option. They all work on {batch} itself."),
        ));
    }
    if cx.view().snapshot(item.clone())?.base != Some(BaseCheck::Settled) {
        let message = format!("The branch of {batch} is not ready for {} to land on.", item.id);
        return Err(Problem::refused(message, "The batch's status says why.")
            .with_command(format!("drover status {batch}")));
    }
    tasks::go_on(cx, item.id)?;
    cx.update_task(item.id, |item| {
        item.landing.accepted = item.warnings.iter().filter(|warning| warning.strong).cloned().collect();
    })
}

pub fn publish(
    cx: &mut Context,
    OpenPullRequest { task, title, body, base, draft, skip_hooks, keep_green }: OpenPullRequest,
) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::PullRequest)?;
    let own = cx.view().pull_request_text(&task)?;
    let (title, body) =
        (text::title(&title.unwrap_or(own.title))?, text::prose("description", &body.unwrap_or(own.body))?);
    let body = pull_request::closing(body, &cx.view().issues_of(&task)?);
    if body.len() > pull_request::BODY_BYTES {
        let message = format!("The description is over the limit of {} bytes.", pull_request::BODY_BYTES);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Shorten it."));
    }
    let mut judged = cx.view().current_evidence(task.id)?;
    judged.retain(|_| body.contains(pull_request::EVIDENCE_HEADING));
    let open = task.following.as_ref().filter(|following| following.is_open());
    let job = Job::Publish {
        work_folder: cx.view().work_folder(&folder)?,
        text: PullRequestText { title, body },
        draft: draft == Some(true),
        skips_hooks: skip_hooks == Some(true),
        into: branch(base)?.or(open.map(|open| open.news.base.clone())),
        terms: Box::new(PushTerms {
            open: task.pull_request.clone().filter(|_| open.is_some()),
            keep_green,
            ..PushTerms::default()
        }),
        judged_trees: judged.into_iter().filter_map(|evidence| evidence.tree).collect(),
    };
    ask(cx, jobs::draft(&folder, job))
}

pub fn hand_over_conflict(cx: &mut Context, HandOverConflict { task, into }: HandOverConflict) -> Result<()> {
    let (task, folder) = subject(cx, task, ReviewAction::Merge)?;
    runtimes::require_online(cx, tasks::require_lead(cx, &task)?.runtime)?;
    let work_folder = cx.view().work_folder(&folder)?;
    ask(cx, jobs::draft(&folder, Job::HandOver { work_folder, into: branch(into)? }))
}

/// Sends comments on the diff as one message, and returns the post's id.
pub fn send_comments(
    cx: &mut Context,
    SendComments { task, comments, note, reviewed }: SendComments,
) -> Result<PostId> {
    if let Some(comparison) = reviewed {
        review_marks::mark_reviewed(cx, MarkReviewed { task, comparison })?;
    }
    let text = review::comments_message(&comments, &note.unwrap_or_default())?;
    message::send(cx, SendMessage::new(task, text))
}
