//! Records what came of a commit, a merge, or a merge that was handed to the agent.

use drover_model::TaskRow;
use drover_protocol::{
    CommitOutcome, EvidenceKind, MergeOutcome, SendMessage, TaskStatus,
    display::{self, short},
    folder::{MergeTerms, Opened, ShellResult},
};
use drover_rules::review;
use drover_store::FolderRow;

use super::{
    job_outcome::{log, move_task},
    message,
};
use crate::{
    Result,
    context::Context,
    records::{evidence, folders},
};

pub fn committed(cx: &mut Context, folder: FolderRow, outcome: CommitOutcome) -> Result<CommitOutcome> {
    if let Some(commit) = &outcome.commit {
        log(cx, &folder, format!("You committed its work as {}.", short(commit)))?;
        cx.db.save(&FolderRow { committed: Some(commit.clone()), ..folder })?;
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
    folder.failed_merge = None;
    let (message, has_landed) = match &outcome {
        MergeOutcome::Merged { commit, .. } => {
            folder.merged = Some(commit.clone());
            (format!("You merged its work into {branch} as {}.", short(commit)), true)
        }
        MergeOutcome::NothingToMerge => (format!("{branch} already has all of its work."), true),
        MergeOutcome::Conflict { paths } => {
            let paths = display::excerpt(&paths.join(", "), 300);
            (format!("Nothing was merged, as it conflicts with {branch} in {paths}."), false)
        }
        MergeOutcome::CheckFailed { command, output } => {
            folder.failed_merge = Some(review::failed_merge_message(&branch, command, output));
            (format!("Nothing was merged, as the check fails on its work together with {branch}."), false)
        }
    };
    if has_landed {
        folder.base = target;
    }
    cx.db.save(&folder)?;
    if let Some((check, result)) = terms.check.as_ref().zip(passed).filter(|_| has_landed)
        && let Some(run) = cx.db.get::<TaskRow>(folder.task)?.last_run
    {
        let tree = result.tree.clone().map(|tree| tree.before);
        let (_, output) = drover_rules::evidence::of_check(result);
        evidence::record(
            cx,
            &cx.db.get(run)?,
            EvidenceKind::Check,
            true,
            check.command.clone(),
            output,
            tree,
        )?;
    }
    log(cx, &folder, message)?;
    if has_landed {
        move_task(cx, folder.task, TaskStatus::Done)?;
    }
    Ok(outcome)
}

/// Asks the agent to settle the conflicts that `prompt` names, or else to mend the check that the last merge has failed.
pub fn handed_over(
    cx: &mut Context,
    mut folder: FolderRow,
    opened: &Opened,
    prompt: Option<String>,
) -> Result<Result<()>> {
    folders::note_opened(cx, &mut folder, opened)?;
    evidence::outdate(cx, folder.task)?;
    let Some(text) = prompt.or(folder.failed_merge) else { return Ok(Ok(())) };
    // The agent may have gone meanwhile. Asking again finds the same conflicts.
    cx.attempt(|cx| message::send(cx, SendMessage::new(folder.task, text)).map(drop))
}
