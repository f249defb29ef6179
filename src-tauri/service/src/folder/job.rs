//! The jobs that git does. They block.

use std::path::Path;

use drover_protocol::{
    ChangedFile, Moment, Problem, ProblemCode, Removal,
    folder::{Done, Job, Opened, Saved, Work, WorkFolder},
};
use drover_workspace::{Changed, Checkpoint, Removed, Spare, summarise};

use super::Files;
use crate::Result;

fn saved(checkpoint: Checkpoint) -> Saved {
    Saved { snapshot: checkpoint.snapshot.to_string(), skipped: checkpoint.skipped }
}

fn removed(Removed { outcome, checkpoint, tip }: Removed) -> Done {
    Done::Removed { outcome, saved: checkpoint.map(saved), tip }
}

impl Files {
    pub(super) fn carry_out(&self, job: Job) -> Result<Done> {
        Ok(match job {
            Job::Open { work_folder } => Done::Opened(self.worktree(&work_folder)?.open()?),
            Job::Checkpoint { work_folder, name, since, moment } => {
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
                Done::Saved { saved: saved(taken), changed }
            }
            Job::Diff { work_folder, work, bytes_max } => {
                Done::Diff(self.diff(&work_folder, &work, bytes_max)?)
            }
            Job::TakeUndo { work_folder, name, tip, target } => {
                let store = self.store(&work_folder);
                let target = store.snapshot_named(&target)?;
                let opened = self.bring_back(&work_folder, store.covered_by(&target)?, tip)?;
                Done::UndoTaken { saved: saved(store.take_undo(&name, &target)?), opened }
            }
            Job::Restore { work_folder, target, undo, .. } => {
                Done::Restored(self.store(&work_folder).restore(&target.parse()?, &undo.parse()?)?)
            }
            Job::Commit { work_folder, work, message } => {
                let files = self
                    .store(&work_folder)
                    .changed_by(&work)?
                    .map(|changed| changed.files)
                    .unwrap_or_default();
                let paths: Vec<_> = files.iter().flat_map(ChangedFile::paths).cloned().collect();
                Done::Committed(self.git.commit(&work_folder.path, &paths, &message)?)
            }
            Job::Merge { work_folder, style, message } => {
                Done::Merged(self.worktree(&work_folder)?.merge(style, &message)?)
            }
            Job::HandOver { work_folder, message } => {
                let worktree = self.worktree(&work_folder)?;
                let (opened, handover) = (worktree.open()?, worktree.hand_over(&message)?);
                let (conflicts, prompt) = handover.map(|found| (found.conflicts, found.prompt)).unzip();
                Done::HandedOver { opened, conflicts: conflicts.unwrap_or_default(), prompt }
            }
            Job::Discard { work_folder, name } | Job::Remove { work_folder, name, .. }
                if work_folder.worktree.is_none() =>
            {
                removed(self.checkpoints.remove(&work_folder.path, &name)?)
            }
            Job::Discard { work_folder, name } => {
                removed(self.worktree(&work_folder)?.discard(&self.checkpoints, &name)?)
            }
            Job::Remove { work_folder, name, message } => match self.worktree(&work_folder) {
                // It could never be made, or went with its project.
                Err(_) if !work_folder.path.exists() => {
                    Done::Removed { outcome: Removal::Removed, saved: None, tip: None }
                }
                worktree => removed(worktree?.retire(&self.checkpoints, &name, &message)?),
            },
            Job::Trim { bytes_max, spare } => {
                let mut spare: Vec<_> =
                    spare.into_iter().map(|(folder, name)| Spare { folder, name }).collect();
                let trimmed = self.checkpoints.trim(bytes_max, &spare);
                trimmed.problems.iter().for_each(|problem| tracing::warn!("could not prune: {problem}"));
                let dropped = spare.drain(..trimmed.dropped).map(|spare| spare.name).collect();
                Done::Trimmed { dropped, over: trimmed.bytes > bytes_max }
            }
            Job::Shell(_) | Job::Skill(_) | Job::Takeover { .. } | Job::Publish { .. } => {
                return Err(Problem::internal("the job must not block"));
            }
        })
    }

    /// Neither comparison depends on what the agent has committed.
    fn diff(&self, work_folder: &WorkFolder, work: &Work, bytes_max: usize) -> Result<Option<String>> {
        if work_folder.worktree.is_some()
            && let Some(pending) = self.worktree(work_folder)?.pending()?
        {
            return summarise(pending.changes()?, |files| pending.file_diffs(files), bytes_max).map(Some);
        }
        let store = self.store(work_folder);
        let Some(Changed { from, to, files }) = store.changed_by(work)? else { return Ok(None) };
        summarise(files, |files| store.file_diffs(&from, &to, files), bytes_max).map(Some)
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
