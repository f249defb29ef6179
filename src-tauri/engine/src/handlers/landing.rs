//! Records what came of a commit, a merge, or a merge that was handed to the agent.

use drover_model::{Reached, TaskRow};
use drover_protocol::{
    CommitOutcome, EvidenceKind, MergeOutcome, SendMessage, TaskId, TaskKind, TaskStatus,
    display::{self, short},
    folder::{MergeTerms, Opened, ShellResult},
};
use drover_rules::review;
use drover_store::FolderRow;

use super::{
    item_landing,
    job_outcome::{log, move_task},
    message,
};
use crate::{
    Result,
    context::Context,
    records::{evidence, folders},
};

/// A task in review is then done, as after a merge. With no commit, git had all of its work already.
pub fn committed(cx: &mut Context, folder: FolderRow, outcome: CommitOutcome) -> Result<CommitOutcome> {
    let id = folder.task;
    if let Some(commit) = &outcome.commit {
        log(cx, &folder, format!("You committed its work as {}.", short(commit)))?;
        cx.db.save(&FolderRow { committed: Some(commit.clone()), ..folder })?;
    }
    let is_kept = outcome.commit.is_some() || outcome.left_out.is_empty() && outcome.not_committed.is_empty();
    let is_in_review = |task: TaskRow| task.kind == TaskKind::Task && task.status() == TaskStatus::InReview;
    if is_kept && cx.db.task(id)?.is_some_and(is_in_review) && !cx.view().is_busy(id)? {
        move_task(cx, id, TaskStatus::Done)?;
    }
    Ok(outcome)
}

/// `passed` is the merge's own check, if it has run one.
pub fn merged(
    cx: &mut Context,
    mut folder: FolderRow,
    terms: &MergeTerms,
    outcome: MergeOutcome,
    passed: Option<ShellResult>,
) -> Result<MergeOutcome> {
    let target = terms.into.clone().or(folder.base.clone());
    let branch = target.clone().unwrap_or_default();
    let message = match &outcome {
        MergeOutcome::Merged { commit, .. } => {
            folder.merged = Some(commit.clone());
            format!("You merged its work into {branch} as {}.", short(commit))
        }
        MergeOutcome::NothingToMerge => format!("{branch} already has all of its work."),
        MergeOutcome::Conflict { .. } | MergeOutcome::CheckFailed { .. } => {
            let (why, failed_merge) = describe_failure(&outcome, &branch);
            log(cx, &folder, why)?;
            cx.db.save(&FolderRow { failed_merge, ..folder })?;
            return Ok(outcome);
        }
    };
    let folder = FolderRow { base: target, failed_merge: None, ..folder };
    cx.db.save(&folder)?;
    note_check(cx, folder.task, terms, passed)?;
    log(cx, &folder, message)?;
    let task = cx.update_task(folder.task, |task| task.landing.reached = Some(Reached::Target))?;
    if !task.is_batch() || item_landing::batch_merged(cx, &task)? {
        move_task(cx, folder.task, TaskStatus::Done)?;
    }
    Ok(outcome)
}

/// Says why a merge has not landed. For a failed check, it also returns what to tell the agent.
pub fn describe_failure(outcome: &MergeOutcome, branch: &str) -> (String, Option<String>) {
    match outcome {
        MergeOutcome::Conflict { paths } => {
            let paths = display::excerpt(&paths.join(", "), 300);
            (format!("Nothing was merged, as it conflicts with {branch} in {paths}."), None)
        }
        MergeOutcome::CheckFailed { command, output } => (
            format!("Nothing was merged, as the check fails on its work together with {branch}."),
            Some(review::failed_merge_message(branch, command, output)),
        ),
        MergeOutcome::Merged { .. } | MergeOutcome::NothingToMerge => Default::default(),
    }
}

/// Keeps the check that a merge has passed as evidence.
pub fn note_check(
    cx: &mut Context,
    task: TaskId,
    terms: &MergeTerms,
    passed: Option<ShellResult>,
) -> Result<()> {
    let last_run = cx.db.get::<TaskRow>(task)?.last_run;
    let Some(((check, result), run)) = terms.check.as_ref().zip(passed).zip(last_run) else { return Ok(()) };
    let tree = result.tree.clone().map(|tree| tree.before);
    let (_, output) = drover_rules::evidence::of_check(result);
    evidence::record(cx, &cx.db.get(run)?, EvidenceKind::Check, true, check.command.clone(), output, tree)
}

/// Asks the agent to settle the conflicts that `prompt` names, or else to mend the check that the last merge has failed.
pub fn handed_over(
    cx: &mut Context,
    mut folder: FolderRow,
    opened: &Opened,
    prompt: Option<String>,
    is_asked_for: bool,
) -> Result<Result<()>> {
    folders::note_opened(cx, &mut folder, opened)?;
    evidence::outdate(cx, folder.task)?;
    let Some(text) = prompt.or(folder.failed_merge) else { return Ok(Ok(())) };
    if !is_asked_for && cx.db.get::<TaskRow>(folder.task)?.is_item() {
        return item_landing::tell_agent(cx, folder.task, text).map(Ok);
    }
    // The agent may have gone meanwhile. Asking again finds the same conflicts.
    cx.attempt(|cx| message::send(cx, SendMessage::new(folder.task, text)).map(drop))
}
