//! Removes a worktree, and brings one back.

use drover_protocol::Removal;

use super::Worktree;
use crate::{Checkpoints, Removed, Result};

impl Worktree {
    /// Checkpoints the root as `name`, then removes it unless it holds something unsaved. The branch stays.
    pub fn remove(&self, checkpoints: &Checkpoints, name: &str) -> Result<Removed> {
        self.come_back()?;
        if let Err(problem) = self.note_checkpoint(name) {
            tracing::warn!("restoring its last checkpoint will not move its branch: {problem}");
        }
        let removed = checkpoints.remove_copy(&self.root, name, Some(&self.project.top))?;
        if removed.outcome == Removal::Removed {
            // The folder has gone, so a stop must not keep its checkpoint from the caller.
            let _turn = self.project.wait_for_turn(&self.git.finishing());
            self.unregister();
            self.drop_scratch()?;
        }
        Ok(removed)
    }

    /// Like [`Self::remove`], and deletes the branch if the folder goes. Its commits stay under
    /// `refs/drover/discarded`, since a worktree's checkpoints do not hold its history.
    pub fn discard(&self, checkpoints: &Checkpoints, name: &str) -> Result<Removed> {
        let mut removed = self.remove(checkpoints, name)?;
        if removed.outcome == Removal::Removed {
            removed.tip = self.finishing().delete_branch()?;
            self.drop_scratch()?;
        }
        Ok(removed)
    }

    /// Returns the commit that the branch was on, if there was a branch.
    fn delete_branch(&self) -> Result<Option<String>> {
        // After a stop it goes ahead without its turn. At worst git refuses, and the branch stays.
        let _turn = self.project.wait_for_turn(&self.git);
        let Some(tip) = self.tip(&self.branch)? else { return Ok(None) };
        if self.tip(&self.base)?.as_ref() != Some(&tip) {
            self.keep_commit(&tip)?;
        }
        self.git.call(&self.project.top, "branch -q -D").arg(&self.branch).without_hooks().run()?;
        Ok(Some(tip))
    }

    /// Removes it with nobody watching. All of its work is first committed on the branch, so that it outlasts the
    /// checkpoints. A branch with nothing left to merge goes too.
    pub fn retire(&self, checkpoints: &Checkpoints, name: &str) -> Result<Removed> {
        if self.checkout().is_some() {
            self.require_settled()?;
        }
        match self.pending().and_then(|pending| pending.map(|pending| pending.changes()).transpose()) {
            Ok(Some(changes)) if changes.is_empty() => self.discard(checkpoints, name),
            _ => self.remove(checkpoints, name),
        }
    }

    /// Puts a deleted branch back at `tip`, so that [`Self::open`] starts from there.
    pub fn revive(&self, tip: &str) -> Result<()> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        if self.tip(&self.branch)?.is_none()
            && let Some(tip) = self.git.commit_of(&self.project.top, tip)?
        {
            self.git.call(&self.project.top, "branch -q").args([&self.branch, &tip]).without_hooks().run()?;
        }
        Ok(())
    }
}
