//! The jobs that git does. They block.

use std::path::Path;

use drover_protocol::{
    CommitOutcome, Moment, Problem, ProblemCode, Removal,
    folder::{Done, Job, Opened, Saved, Work, WorkDiff, WorkFolder},
};
use drover_workspace::{CONTEXT_LINES, Changed, Checkpoint, Removed, Spare, Worktree, summarise};

use super::Files;
use crate::Result;

const TURN_MESSAGE: &str = "Keep the work of a turn";

fn saved(checkpoint: Checkpoint) -> Saved {
    Saved { snapshot: checkpoint.snapshot.to_string(), skipped: checkpoint.skipped }
}

fn removed(Removed { outcome, checkpoint, tip }: Removed) -> Done {
    Done::Removed { outcome, saved: checkpoint.map(saved), tip }
}

impl Files {
    pub(super) fn carry_out(&self, job: Job) -> Result<Done> {
        Ok(match job {
            Job::Open { work_folder } => {
                let worktree = self.worktree(&work_folder)?;
                let opened = worktree.open()?;
                if !opened.fresh {
                    self.keep_in_step(&work_folder, Worktree::commit_hand_edits);
                }
                Done::Opened(opened)
            }
            Job::CommitTurn { work_folder, scan } => {
                self.keep_in_step(&work_folder, |worktree| worktree.commit_turn(TURN_MESSAGE));
                Done::TurnCommitted { warnings: self.scan(&work_folder, scan, None) }
            }
            Job::Checkpoint { work_folder, name, since, moment, scan } => {
                let (store, mut changed) = (self.store(&work_folder), None);
                let taken =
                    if moment == Moment::After { store.take_after(&name)? } else { store.take(&name)? };
                if let Some(since) = since {
                    // The checkpoint stands even if the earlier one is damaged.
                    let files = since.parse().and_then(|since| store.changes(&since, &taken.snapshot));
                    match files {
                        Ok(files) => changed = Some(files.into_iter().map(|file| file.path).collect()),
                        Err(problem) => {
                            tracing::warn!("what changed since the last checkpoint is not known: {problem}")
                        }
                    }
                }
                self.keep_in_step(&work_folder, |worktree| {
                    let committed =
                        if moment == Moment::After { worktree.commit_turn(TURN_MESSAGE) } else { Ok(()) };
                    worktree.note_checkpoint(&name).and(committed)
                });
                let warnings = self.scan(&work_folder, scan, Some(taken.snapshot.to_string()));
                Done::Saved { saved: saved(taken), changed, warnings }
            }
            Job::Diff { work_folder, work, bytes_max } => {
                Done::Diff(self.diff(&work_folder, &work, bytes_max)?)
            }
            Job::TakeUndo { work_folder, name, tip, target } => {
                let store = self.store(&work_folder);
                let target = store.snapshot_named(&target)?;
                let opened = self.bring_back(&work_folder, store.covered_by(&target)?, tip)?;
                self.keep_in_step(&work_folder, |worktree| worktree.note_checkpoint(&name));
                Done::UndoTaken { saved: saved(store.take_undo(&name, &target)?), opened }
            }
            Job::Restore { work_folder, target, undo, names: (name, _) } => {
                let done = self.store(&work_folder).restore(&target.parse()?, &undo.parse()?)?;
                if work_folder.worktree.is_some() {
                    self.worktree(&work_folder)?.follow_restore(&name)?;
                }
                Done::Restored(done)
            }
            Job::Commit { work_folder, work, message } => {
                Done::Committed(self.commit(&work_folder, &work, &message)?)
            }
            Job::MoveProject { from, to, worktrees, .. } => {
                for mut work_folder in worktrees {
                    work_folder.worktree.iter_mut().for_each(|branch| branch.project = to.clone());
                    self.worktree(&work_folder)?.repair()?;
                }
                self.checkpoints.follow_move(&from, &to)?;
                Done::ProjectMoved
            }
            Job::HandOver { work_folder, into } => {
                let worktree = self.worktree(&work_folder)?;
                let (opened, handover) = (worktree.open()?, worktree.hand_over(into.as_deref())?);
                let (conflicts, prompt) = handover.map(|found| (found.conflicts, found.prompt)).unzip();
                Done::HandedOver { opened, conflicts: conflicts.unwrap_or_default(), prompt }
            }
            Job::Discard { work_folder, name } | Job::Remove { work_folder, name }
                if work_folder.worktree.is_none() =>
            {
                removed(self.checkpoints.remove(&work_folder.path, &name)?)
            }
            Job::Discard { work_folder, name } => {
                removed(self.worktree(&work_folder)?.discard(&self.checkpoints, &name)?)
            }
            Job::Remove { work_folder, name } => match self.worktree(&work_folder) {
                // It could never be made, or went with its project.
                Err(_) if !work_folder.path.exists() => {
                    Done::Removed { outcome: Removal::Removed, saved: None, tip: None }
                }
                worktree => removed(worktree?.retire(&self.checkpoints, &name)?),
            },
            Job::Trim { bytes_max, spare } => {
                let mut spare: Vec<_> =
                    spare.into_iter().map(|(folder, name)| Spare { folder, name }).collect();
                let trimmed = self.checkpoints.trim(bytes_max, &spare);
                trimmed.problems.iter().for_each(|problem| tracing::warn!("could not prune: {problem}"));
                let dropped = spare.drain(..trimmed.dropped).map(|spare| spare.name).collect();
                Done::Trimmed { dropped, over: trimmed.bytes > bytes_max }
            }
            Job::Shell(_)
            | Job::Skill(_)
            | Job::Takeover { .. }
            | Job::Merge { .. }
            | Job::OpenBatch { .. }
            | Job::TakeOut { .. }
            | Job::CatchUp { .. }
            | Job::TestNotify { .. }
            | Job::Publish { .. } => {
                return Err(Problem::internal("the job must not block"));
            }
        })
    }

    /// Does something to a worktree's branch that the job does not depend on, as a later one makes up for it.
    fn keep_in_step(&self, work_folder: &WorkFolder, step: impl FnOnce(&Worktree) -> Result<()>) {
        if work_folder.worktree.is_some()
            && let Err(problem) = self.worktree(work_folder).and_then(|worktree| step(&worktree))
        {
            tracing::warn!("the branch is behind its worktree: {problem}");
        }
    }

    fn commit(&self, work_folder: &WorkFolder, work: &Work, message: &str) -> Result<CommitOutcome> {
        let store = self.store(work_folder);
        let Some(changed) = store.changed_by(work)? else { return Ok(CommitOutcome::default()) };
        let (to_commit, unknown) = store.to_commit(&changed)?;
        let outcome = self.git.commit(&work_folder.path, &to_commit, message)?;
        Ok(CommitOutcome { not_committed: [changed.left_out, unknown].concat(), ..outcome })
    }

    /// Neither comparison depends on what the agent has committed.
    fn diff(&self, work_folder: &WorkFolder, work: &Work, bytes_max: usize) -> Result<Option<WorkDiff>> {
        if work_folder.worktree.is_some()
            && let Some(pending) = self.worktree(work_folder)?.pending()?
        {
            let text =
                summarise(pending.changes()?, |files| pending.file_diffs(files, CONTEXT_LINES), bytes_max)?;
            return Ok(Some(WorkDiff { text, tree: pending.to }));
        }
        let store = self.store(work_folder);
        let Some(Changed { from, to, files, .. }) = store.changed_by(work)? else { return Ok(None) };
        let text = summarise(files, |files| store.file_diffs(&from, &to, files, CONTEXT_LINES), bytes_max)?;
        Ok(Some(WorkDiff { text, tree: self.tree(work_folder)? }))
    }

    /// Makes a folder that is gone again. `covered` is the folder that the checkpoint covers.
    fn bring_back(
        &self,
        work_folder: &WorkFolder,
        covered: &Path,
        tip: Option<String>,
    ) -> Result<Option<Opened>> {
        if work_folder.worktree.is_some() {
            let worktree = self.worktree(work_folder)?;
            tip.map_or(Ok(()), |tip| worktree.revive(&tip))?;
            return worktree.open().map(Some);
        }
        if !covered.exists() {
            // Not its parents too, which may be on a disk that is not mounted.
            std::fs::create_dir(covered).map_err(|error| {
                let message = format!("{} is gone, and cannot be made again: {error}.", covered.display());
                Problem::new(ProblemCode::FolderUnusable, message, "Put back the folder around it.")
            })?;
        }
        Ok(None)
    }
}
