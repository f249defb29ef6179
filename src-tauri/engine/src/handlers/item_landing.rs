//! Records what came of the jobs on a batch's branch: its first check, an item's landing, and taking an item out.

use std::collections::BTreeMap;

use drover_model::{BaseCheck, Green, Order, Origin, Reached, Setback, TaskRow};
use drover_protocol::{
    Change, Discarded, EvidenceKind, FolderState, LandedCommit, MergeOutcome, Moment, Problem, ProblemCode,
    Removal, TaskId, TaskStatus, Trigger,
    display::{self, short},
    folder::{Done, Job, MergeTerms, NewCommit},
};
use drover_rules::{evidence, review, task::landing::HAND_BACKS_MAX};
use drover_store::{CheckpointRow, FolderRow, PostRow};

use super::{
    batch,
    job_outcome::{log, move_task},
    landing,
};
use crate::{
    Result,
    context::Context,
    records::{jobs, landings, posts, tasks, warnings},
};

pub fn batch_opened(
    cx: &mut Context,
    folder: FolderRow,
    terms: &MergeTerms,
    result: Result<Done>,
) -> Result<()> {
    let batch = folder.task;
    let (base, tree, failure) = match result {
        Ok(Done::BatchOpened { base, tree, failure }) => (base, tree, failure),
        Ok(other) => return Err(Problem::internal(format!("a batch was opened with {other:?}"))),
        // It is still due, and begins again when its items may.
        Err(problem) if problem.code == ProblemCode::Stopped => return Ok(()),
        Err(problem) => {
            log(cx, &folder, problem.to_string())?;
            // Its branch may be there, and has to go when it is closed.
            cx.db.save(&FolderRow { state: FolderState::Bare, ..folder })?;
            return batch::set_base(cx, batch, BaseCheck::Broken(problem));
        }
    };
    if let Some(check) = terms.check.as_ref().filter(|_| cx.db.task(batch).is_ok_and(|task| task.is_some())) {
        let (passed, output) = (failure.is_none(), failure.as_deref().unwrap_or_default());
        let post = format!(
            "On {base}, before any item: {}",
            evidence::post(EvidenceKind::Check, passed, &check.command, output)
        );
        posts::report(cx, PostRow::on(batch, cx.now, post))?;
    }
    let mut folder = FolderRow { state: FolderState::Bare, base: Some(base), ..folder };
    folder.reopen();
    cx.db.save(&folder)?;
    if failure.is_some() {
        return batch::set_base(cx, batch, BaseCheck::Red);
    }
    note_green(cx, batch, terms, tree)?;
    batch::set_base(cx, batch, BaseCheck::Settled)
}

/// Records that the batch's branch now holds this tree, which has passed the check if there is one.
fn note_green(cx: &mut Context, batch: TaskId, terms: &MergeTerms, tree: String) -> Result<()> {
    let green = terms.check.as_ref().map(|check| Green { command: check.command.clone(), tree });
    cx.update_task(batch, |task| task.update_batch(|batch| batch.green = green)).map(drop)
}

/// Records an attempt to land an item, and returns the reply for a user who has asked for it.
pub fn attempted(
    cx: &mut Context,
    folder: FolderRow,
    terms: &MergeTerms,
    result: Result<Done>,
) -> Result<Result<MergeOutcome>> {
    let item = folder.task;
    match result {
        Ok(Done::Landed { commit, left_out, warnings: found, passed }) => {
            warnings::note_landing_scan(cx, item, found)?;
            landing::note_check(cx, item, terms, passed)?;
            let id = commit.as_ref().map(|commit| commit.id.clone());
            landed(cx, folder, terms, commit)?;
            Ok(
                Ok(id.map_or(MergeOutcome::NothingToMerge, |commit| MergeOutcome::Merged {
                    commit,
                    left_out,
                })),
            )
        }
        Ok(Done::Warned(found)) => {
            warnings::note_landing_scan(cx, item, Some(found))?;
            hold(cx, item, Setback::StrongWarning)?;
            Ok(Err(Problem::new(
                ProblemCode::WorkChanged,
                format!("{item} has not landed, as it has a strong warning that was not shown before."),
                "Look at its warnings, then merge it again.",
            )))
        }
        Ok(Done::Merged { outcome, .. }) => {
            let (why, for_agent) =
                landing::describe_failure(&outcome, folder.base.as_deref().unwrap_or_default());
            hand_back(cx, folder, why, for_agent)?;
            Ok(Ok(outcome))
        }
        Ok(other) => Err(Problem::internal(format!("an item was landed with {other:?}"))),
        Err(problem) => {
            let why = display::excerpt(&problem.message, 300);
            match problem.code {
                ProblemCode::HookRefused => {
                    hand_back(cx, folder, why, Some(review::refused_commit_message(&problem)))?
                }
                // The check has mended a file. With nothing to tell its agent, it is only tried again.
                ProblemCode::WorkChanged if terms.reviewed.is_none() => hand_back(cx, folder, why, None)?,
                ProblemCode::WorkChanged => {}
                _ => failed(cx, &folder, problem.clone())?,
            }
            Ok(Err(problem))
        }
    }
}

fn landed(
    cx: &mut Context,
    mut folder: FolderRow,
    terms: &MergeTerms,
    commit: Option<NewCommit>,
) -> Result<()> {
    let now = cx.now;
    let item = cx.update_task(folder.task, |item| {
        let landing = &mut item.landing;
        // After a crash, the same commit is reported again.
        let new = commit.clone().filter(|new| landing.commits.iter().all(|known| known.commit != new.id));
        if new.is_some() || landing.reached.is_none() {
            landing.reached = Some(Reached::BatchBranch);
        }
        landing.commits.extend(new.map(|NewCommit { id, files, added, removed, .. }| LandedCommit {
            commit: id,
            at: now,
            files,
            added,
            removed,
        }));
    })?;
    match commit {
        Some(commit) => {
            log(cx, &folder, format!("It has landed on its batch's branch as {}.", short(&commit.id)))?;
            let mut of_batch = landings::folder_of(cx, item.root_id())?;
            log(cx, &of_batch, format!("{} has landed as {}.", item.id, short(&commit.id)))?;
            of_batch.merged = None;
            cx.db.save(&of_batch)?;
            note_green(cx, item.root_id(), terms, commit.tree)?;
            folder.merged = Some(commit.id);
        }
        None => log(cx, &folder, "Its batch's branch already has all of its work.".to_owned())?,
    }
    cx.db.save(&FolderRow { failed_merge: None, ..folder })?;
    // The user may have asked it for more meanwhile.
    if cx.db.unfinished_runs_of(item.id)?.is_empty() && !item.deleted {
        cx.update_task(item.id, |item| item.chosen_status = Some(TaskStatus::Done))?;
        tasks::put_away(cx, item.id)?;
        cx.changes.insert(Change::Projects);
    }
    Ok(())
}

/// Sends an item back to its agent with the batch's branch brought in, unless that has been done too often.
fn hand_back(cx: &mut Context, folder: FolderRow, why: String, for_agent: Option<String>) -> Result<()> {
    log(cx, &folder, why.clone())?;
    let item: TaskRow = cx.db.get(folder.task)?;
    if !item.is_open() {
        return Ok(());
    }
    let folder = FolderRow { failed_merge: for_agent, ..folder };
    cx.db.save(&folder)?;
    if item.tally.streaks.hand_backs >= HAND_BACKS_MAX {
        return hold(cx, item.id, Setback::HandedBackTooOften(why));
    }
    cx.update_task(item.id, |item| {
        item.tally.streaks.hand_backs += 1;
        item.landing.hand_backs += 1;
    })?;
    let work_folder = cx.view().work_folder(&folder)?;
    // It starts at once, ahead of any run that a message has made meanwhile.
    let job = jobs::draft(&folder, Job::HandOver { work_folder, into: None });
    if cx.quitting { Ok(cx.db.insert(job).map(drop)?) } else { jobs::begin(cx, job) }
}

/// Gives an item's agent another turn, with what has kept its work from landing.
pub fn tell_agent(cx: &mut Context, item: TaskId, text: String) -> Result<()> {
    if cx.db.task(item)?.is_some_and(|item| item.is_open()) {
        posts::report(cx, PostRow::on(item, cx.now, text))?;
        cx.update_task(item, |item| item.order(Order::new(Origin::Drover, Trigger::Loop, None)))?;
    }
    Ok(())
}

/// Records that a job for an item's landing has failed. One that was only stopped begins again when the item may go on.
pub fn failed(cx: &mut Context, folder: &FolderRow, problem: Problem) -> Result<()> {
    log(cx, folder, problem.to_string())?;
    if problem.code == ProblemCode::Stopped { Ok(()) } else { hold(cx, folder.task, Setback::Error(problem)) }
}

fn hold(cx: &mut Context, item: TaskId, setback: Setback) -> Result<()> {
    // A run that the user has asked for meanwhile makes it out of date.
    if cx.db.task(item)?.is_some() && cx.db.unfinished_runs_of(item)?.is_empty() {
        cx.update_task(item, |item| item.landing.setback = Some(setback))?;
    }
    Ok(())
}

/// Records that the batch's branch has been written again without `items`.
pub fn branch_rewritten(
    cx: &mut Context,
    batch: TaskId,
    terms: &MergeTerms,
    tree: String,
    rewritten: &BTreeMap<String, String>,
) -> Result<()> {
    note_green(cx, batch, terms, tree)?;
    for item in cx.db.sub_tasks(batch)? {
        if item.landing.commits.iter().any(|landed| rewritten.contains_key(&landed.commit)) {
            let renamed = |old: &String| rewritten.get(old).unwrap_or(old).clone();
            cx.update_task(item.id, |item| {
                item.landing.commits.iter_mut().for_each(|landed| landed.commit = renamed(&landed.commit));
            })?;
            let folder = landings::folder_of(cx, item.id)?;
            cx.db.save(&FolderRow { merged: folder.merged.as_ref().map(renamed), ..folder })?;
        }
    }
    Ok(())
}

/// Records that these items are no longer on their batch's branch. The reply is about the first.
pub fn taken_out(cx: &mut Context, items: &[TaskId]) -> Result<Discarded> {
    let mut undos = Vec::new();
    for &id in items {
        let item = cx.update_task(id, |item| item.landing.take_back())?;
        let folder = FolderRow { merged: None, discarded: true, ..landings::folder_of(cx, id)? };
        cx.db.save(&folder)?;
        let undo =
            cx.db.checkpoints_of(id)?.into_iter().rfind(|checkpoint| checkpoint.moment == Moment::After);
        let way_back = undo.as_ref().map(|undo| format!(" Restoring {} lands it again.", short(&undo.uuid)));
        log(cx, &folder, format!("You took it off its batch's branch.{}", way_back.unwrap_or_default()))?;
        log(cx, &landings::folder_of(cx, item.root_id())?, format!("You took {id} out."))?;
        move_task(cx, id, TaskStatus::Cancelled)?;
        if let Some(undo) = &undo {
            cx.db.save(&CheckpointRow { pinned: true, ..undo.clone() })?;
        }
        undos.push(undo.map(|undo| undo.uuid));
    }
    Ok(Discarded { outcome: Removal::Removed, undo: undos.into_iter().next().flatten() })
}

/// Records that a merge has taken all that had landed on the batch's branch. Says whether no item is left to land.
pub fn batch_merged(cx: &mut Context, batch: &TaskRow) -> Result<bool> {
    let items = cx.db.sub_tasks(batch.id)?;
    for item in items.iter().filter(|item| item.landing.reached == Some(Reached::BatchBranch)) {
        cx.update_task(item.id, |item| item.landing.note_merge())?;
    }
    Ok(!items.iter().any(TaskRow::is_open))
}
