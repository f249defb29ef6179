//! The jobs that git does. They block.

use drover_protocol::{
    ChangedFile, Problem, ProblemCode, Removal,
    folder::{Done, Job, Opened, Saved, Site, Work},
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
            Job::Open { site } => Done::Opened(self.worktree(&site)?.open()?),
            Job::Checkpoint { site, name, since, .. } => {
                let (store, mut changed) = (self.store(&site), None);
                let taken = store.take(&name)?;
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
            Job::Diff { site, work, bytes_max } => Done::Diff(self.diff(&site, &work, bytes_max)?),
            Job::TakeUndo { site, name, tip, .. } => {
                let opened = self.bring_back(&site, tip)?;
                Done::UndoTaken { saved: saved(self.store(&site).take(&name)?), opened }
            }
            Job::Restore { site, target, undo, .. } => {
                Done::Restored(self.store(&site).restore(&target.parse()?, &undo.parse()?)?)
            }
            Job::Commit { site, work, message } => {
                let files =
                    self.store(&site).changed_by(&work)?.map(|changed| changed.files).unwrap_or_default();
                let paths: Vec<_> = files.iter().flat_map(ChangedFile::paths).cloned().collect();
                Done::Committed(self.git.commit(&site.path, &paths, &message)?)
            }
            Job::Merge { site, style, message } => {
                Done::Merged(self.worktree(&site)?.merge(style, &message)?)
            }
            Job::HandOver { site, message } => {
                let worktree = self.worktree(&site)?;
                let (opened, handover) = (worktree.open()?, worktree.hand_over(&message)?);
                let (conflicts, prompt) = handover.map(|found| (found.conflicts, found.prompt)).unzip();
                Done::HandedOver { opened, conflicts: conflicts.unwrap_or_default(), prompt }
            }
            Job::Discard { site, name } | Job::Remove { site, name, .. } if site.worktree.is_none() => {
                removed(self.checkpoints.remove(&site.path, &name)?)
            }
            Job::Discard { site, name } => removed(self.worktree(&site)?.discard(&self.checkpoints, &name)?),
            Job::Remove { site, name, message } => match self.worktree(&site) {
                // It could never be made, or went with its project.
                Err(_) if !site.path.exists() => {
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
    fn diff(&self, site: &Site, work: &Work, bytes_max: usize) -> Result<Option<String>> {
        if site.worktree.is_some()
            && let Some(pending) = self.worktree(site)?.pending()?
        {
            return summarise(pending.changes()?, |files| pending.file_diffs(files), bytes_max).map(Some);
        }
        let store = self.store(site);
        let Some(Changed { from, to, files }) = store.changed_by(work)? else { return Ok(None) };
        summarise(files, |files| store.file_diffs(&from, &to, files), bytes_max).map(Some)
    }

    fn bring_back(&self, site: &Site, tip: Option<String>) -> Result<Option<Opened>> {
        if site.worktree.is_some() {
            let worktree = self.worktree(site)?;
            tip.map_or(Ok(()), |tip| worktree.revive(&tip))?;
            return worktree.open().map(Some);
        }
        if !site.path.exists() {
            // Not its parents too, which may be on a disk that is not mounted.
            std::fs::create_dir(&site.path).map_err(|error| {
                let message = format!("{} is gone, and cannot be made again: {error}.", site.path.display());
                Problem::new(ProblemCode::FolderUnusable, message, "Put back the folder around it.")
            })?;
        }
        Ok(None)
    }
}
