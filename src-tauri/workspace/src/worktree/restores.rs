//! Keeps a worktree's branch and index in step with a restore, which by itself changes only the files.

use super::{Worktree, record::AtCheckpoint};
use crate::{Result, git::text, index};

impl Worktree {
    /// Records where the branch stands as the checkpoint `name` is taken.
    pub fn note_checkpoint(&self, name: &str) -> Result<()> {
        let Some(checkout) = self.checkout() else { return Ok(()) };
        let record = self.record()?;
        let position = self.position(&record, self.heads(&checkout)?)?;
        let mut conflicts = Vec::new();
        if let Some(handover) = &record.handover {
            conflicts.extend(
                self.git.call(&self.root, "ls-files -z --unmerged").records()?.iter().map(|line| text(line)),
            );
            conflicts.retain(|line| {
                let path = path_of(line);
                handover.conflicts.get(path) == Some(&self.stamp(path.as_bytes()))
            });
        }
        let noted = AtCheckpoint { position, undone: record.undone, conflicts };
        self.update_record(|record| drop(record.checkpoints.insert(name.to_owned(), noted)))
    }

    /// Follows a restore of the checkpoint `name`. If the worktree has taken in more of its base since, the branch goes
    /// back too. Or the work would seem to undo what the base had gained.
    pub fn follow_restore(&self, name: &str) -> Result<()> {
        let Some(checkout) = self.checkout() else { return Ok(()) };
        let record = self.record()?;
        if let Some(AtCheckpoint { position: then, undone, conflicts }) = record.checkpoints.get(name) {
            let now = self.position(&record, self.heads(&checkout)?)?;
            let since = self.git.call(&self.root, "rev-list --ignore-missing").arg(&now.heads[0]);
            let since = since.arg("--not").args(&now.starts).args(&then.heads).line()?;
            if then.starts != now.starts {
                self.keep_commit(&now.heads[0])?;
                let commit = match &then.heads[..] {
                    [head] => head.clone(),
                    heads => self.draft_commit(&self.tree_of(&heads[0])?, heads, "Take in the base")?,
                };
                self.put_branch_on(&commit)?;
            }
            self.update_record(|record| {
                record.starts = then.starts.clone();
                record.undone = undone.iter().cloned().chain(since.lines().map(str::to_owned)).collect();
            })?;
            self.put_back_conflicts(conflicts)?;
        }
        self.commit_turn("Restore a checkpoint")
    }

    /// A binary or deleted file has no markers, so only the index shows that it is in conflict.
    fn put_back_conflicts(&self, lines: &[String]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let call = |words| self.git.call(&self.root, words).without_hooks();
        let paths: Vec<Vec<u8>> = lines.iter().map(|line| path_of(line).into()).collect();
        index::set(call, paths.iter().map(|path| (path, None)))?;
        call("update-index -z --index-info").input_records(lines).run()?;
        self.update_record(|record| {
            if let Some(handover) = &mut record.handover {
                handover.conflicts.extend(paths.iter().map(|path| (text(path), self.stamp(path))));
            }
        })
    }
}

fn path_of(index_line: &str) -> &str {
    index_line.split_once('\t').map_or(index_line, |(_, path)| path)
}
