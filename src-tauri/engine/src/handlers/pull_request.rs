//! Records what happens to a task's pull request. `rules::task::pull_request` decides what the task does about it.

use drover_model::{Following, Order, Origin, Reached, TaskRow};
use drover_protocol::{
    FollowPullRequest, HistoryKind, Problem, ProblemCode, PullRequest, PullRequestState, TaskId, TaskStatus,
    Trigger,
    display::short,
    folder::PushTerms,
    github::{Address, Finding, PullRequestAnswer, Trouble},
};
use drover_rules::github::{following, following::ROUNDS_MAX, polling, quote};
use drover_store::{FolderRow, PostRow};

use super::{item_landing, task};
use crate::{
    Result,
    context::Context,
    find,
    records::{evidence, landings, posts},
};

/// Changes what is known of a task's pull request. A look that finds nothing new does not move the task up in lists.
pub fn update(cx: &mut Context, task: TaskId, change: impl FnOnce(&mut Following)) -> Result<TaskRow> {
    let mut row: TaskRow = cx.db.get(task)?;
    if let Some(following) = &mut row.following {
        change(following);
    }
    cx.db.save(&row)?;
    cx.touch(task);
    Ok(row)
}

pub fn follow(cx: &mut Context, FollowPullRequest { task, keep_green }: FollowPullRequest) -> Result<TaskId> {
    let row = find::task(cx.db, task)?;
    if !row.following.as_ref().is_some_and(|it| following::can_follow(it, row.is_open())) {
        let problem = Problem::refused(
            format!("{task} has no pull request that Drover follows."),
            "Open one, or push to the one that it has.",
        );
        return Err(problem.with_command(format!("drover pr {task}")));
    }
    update(cx, task, |following| {
        following.keep_green = keep_green.unwrap_or(following.keep_green);
        // It may have been reopened.
        following.news.state = PullRequestState::Open;
        polling::now(&mut following.polling);
    })?;
    Ok(task)
}

pub fn pushed(cx: &mut Context, task: TaskId, opened: &PullRequest, terms: &PushTerms) -> Result<()> {
    let message = match (terms.is_automatic, opened.updated) {
        (true, _) => format!("Drover pushed {} to the pull request {}.", short(&opened.commit), opened.url),
        (false, true) => format!("You pushed to the pull request {}.", opened.url),
        (false, false) => format!("You opened the pull request {}.", opened.url),
    };
    cx.log(task, HistoryKind::Files, None, message)?;
    let now = cx.now;
    cx.update_task(task, |task| {
        task.pull_request = Some(opened.url.clone());
        let before = task.following.take().map(|before| *before);
        task.following =
            following::pushed(before, opened, task.last_run, now).filter(|_| !task.deleted).map(Box::new);
        if let Some((following, keep_green)) = task.following.as_mut().zip(terms.keep_green) {
            following.keep_green = keep_green;
        }
    })?;
    Ok(())
}

pub fn seen(
    cx: &mut Context,
    id: TaskId,
    address: &Address,
    answer: Result<PullRequestAnswer, Trouble>,
) -> Result<()> {
    let is_awaited = |it: &Following| it.address == *address && it.polling.is_asking;
    let Some(before) = cx.db.task(id)?.and_then(|task| task.following).filter(|it| is_awaited(it)) else {
        return Ok(());
    };
    let now = cx.now;
    let answer = match answer {
        Ok(answer) => answer,
        Err(trouble) => {
            if before.trouble.as_ref().map(|problem| problem.code) != Some(trouble.problem.code) {
                cx.log(
                    id,
                    HistoryKind::Files,
                    None,
                    format!("Its pull request cannot be followed just now. {}", trouble.problem),
                )?;
            }
            let note = |following: &mut Following| {
                polling::failed(&mut following.polling, now, &trouble);
                following.trouble = Some(trouble.problem);
            };
            return update(cx, id, note).map(drop);
        }
    };
    let (state, merged) = (answer.news.state, answer.merged.clone());
    let task = update(cx, id, |following| following::seen(following, answer, now))?;
    match merged {
        Some((commit, branch)) => note_merge(cx, &task, commit, branch),
        None if state == PullRequestState::Closed => {
            say(cx, id, "Its pull request was closed on GitHub without being merged.".to_owned())
        }
        None => Ok(()),
    }
}

fn say(cx: &mut Context, task: TaskId, text: String) -> Result<()> {
    cx.db.insert(PostRow::on(task, cx.now, text))?;
    cx.mark_updated(task)
}

/// `branch` is the remote's branch that has the work, which the tasks that come after this one start from.
fn note_merge(cx: &mut Context, task: &TaskRow, commit: String, branch: Option<String>) -> Result<()> {
    let Some(following) = &task.following else { return Ok(()) };
    let folder = landings::folder_of(cx, task.id)?;
    let items = cx.view().items(task)?;
    let has_later_work = following.has_unpushed_work
        || items.iter().flat_map(|item| &item.landing.commits).any(|landed| landed.at > following.pushed_at);
    let rest = match &folder.branch {
        Some(branch) if has_later_work => {
            format!(" What was done after the last push is not in it, and stays on the branch {branch}.")
        }
        Some(_) | None => String::new(),
    };
    say(cx, task.id, format!("Its pull request was merged on GitHub as {}.{rest}", short(&commit)))?;
    // A batch with more to land goes on, and is merged or pushed again.
    if task.is_batch() && (has_later_work || !item_landing::batch_merged(cx, task)?) {
        return Ok(());
    }
    let merged = Some(commit).filter(|_| !has_later_work);
    cx.db.save(&FolderRow { merged, base: branch.or(folder.base.clone()), ..folder })?;
    cx.update_task(task.id, |task| task.landing.reached = Some(Reached::Target))?;
    if task.is_open() { task::set_status(cx, task.id, TaskStatus::Done) } else { Ok(()) }
}

/// Sends the agent to fix what the pull request needs, now that its worktree is up to date. `conflicts` is what to tell
/// it of a merge that has been started.
pub fn caught_up(
    cx: &mut Context,
    id: TaskId,
    head: &str,
    (has_new_commits, has_base): (bool, bool),
    conflicts: Option<String>,
) -> Result<()> {
    if has_new_commits || has_base {
        evidence::outdate(cx, id)?;
    }
    if has_new_commits {
        cx.log(
            id,
            HistoryKind::Files,
            None,
            format!("Drover took in what others have pushed, up to {}.", short(head)),
        )?;
    }
    let mut round = None;
    let task = update(cx, id, |following| {
        following::move_head(following, head);
        (following.failure, following.failures) = (None, 0);
        let has_only_fixes = following.is_fixing || !following.has_unpushed_work;
        following.has_unpushed_work |= has_base || conflicts.is_some();
        // A conflict that GitHub has reported meanwhile waits for a catch-up of its own.
        let is_due = |finding: &mut Finding| has_base || *finding != Finding::Conflict;
        let has_findings = following.rounds < ROUNDS_MAX && following.findings.iter_mut().any(is_due);
        // A merge that has been started has to be settled, whatever the count.
        if has_findings || conflicts.is_some() {
            round = Some(Vec::from_iter(following.findings.extract_if(.., is_due)));
            following.rounds += 1;
            following.is_fixing = has_only_fixes;
        }
    })?;
    let has_unpushed_work = task.following.as_ref().is_some_and(|following| following.has_unpushed_work);
    let order = match round {
        Some(findings) => {
            posts::report(
                cx,
                PostRow::on(id, cx.now, quote::round(&findings, has_new_commits, conflicts.as_deref())),
            )?;
            Order::new(Origin::Drover, Trigger::PullRequest, None)
        }
        // What is to be pushed is no longer what has passed.
        None if has_new_commits && has_unpushed_work && cx.settings(&task)?.check_command().is_some() => {
            let last = cx.db.runs_of(id)?.into_iter().rfind(|run| !run.is_audit() && run.is_completed());
            let Some(last) = last else { return Ok(()) };
            Order { follows: Some(last.id), ..Order::new(Origin::Drover, Trigger::Check, Some(last.agent)) }
        }
        None => return Ok(()),
    };
    cx.update_task(id, |task| task.order(order)).map(drop)
}

/// Records that a catch-up or a push that nobody asked for has failed. One that was only stopped begins again when the
/// task may go on.
pub fn job_failed(cx: &mut Context, task: TaskId, problem: Problem) -> Result<()> {
    let now = cx.now;
    if problem.code != ProblemCode::Stopped {
        update(cx, task, |following| following::job_failed(following, problem, now))?;
    }
    Ok(())
}
