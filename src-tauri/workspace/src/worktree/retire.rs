//! Removes a worktree, and brings one back.

use drover_protocol::{Problem, Removal};

use super::Worktree;
use crate::{Checkpoints, Removed, Result, commit::check_message, files::name_some};

impl Worktree {
    /// Checkpoints the root as `name`, then removes it unless it holds something unsaved. The branch stays.
    pub fn remove(&self, checkpoints: &Checkpoints, name: &str) -> Result<Removed> {
        let removed = checkpoints.remove_copy(&self.root, name, Some(&self.project.top))?;
        if removed.outcome == Removal::Removed {
            // The folder has gone, so a stop must not keep its checkpoint from the caller.
            let _turn = self.project.wait_for_turn(&self.git.finishing());
            self.unregister();
        }
        Ok(removed)
    }

    /// Like [`Self::remove`], and deletes the branch if the folder goes. Its commits stay under
    /// `refs/drover/discarded`, since a worktree's checkpoints do not hold its history.
    pub fn discard(&self, checkpoints: &Checkpoints, name: &str) -> Result<Removed> {
        let mut removed = self.remove(checkpoints, name)?;
        if removed.outcome == Removal::Removed {
            removed.tip = self.finishing().delete_branch()?;
        }
        Ok(removed)
    }

    /// Returns the commit that the branch was on, if there was a branch.
    fn delete_branch(&self) -> Result<Option<String>> {
        // After a stop it goes ahead without its turn. At worst git refuses, and the branch stays.
        let _turn = self.project.wait_for_turn(&self.git);
        let Some(tip) = self.tip(&self.branch)? else { return Ok(None) };
        let call = |words| self.git.call(&self.project.top, words).without_hooks();
        if self.tip(&self.base)?.as_ref() != Some(&tip) {
            call("update-ref").arg(format!("refs/drover/discarded/{tip}")).arg(&tip).run()?;
        }
        call("branch -q -D").arg(&self.branch).run()?;
        Ok(Some(tip))
    }

    /// Removes it with nobody watching. Uncommitted work is first committed on the branch, with `message`,
    /// so that it outlasts the checkpoints. A branch with nothing left to merge goes too.
    pub fn retire(self, checkpoints: &Checkpoints, name: &str, message: &str) -> Result<Removed> {
        let worktree = Self { unattended: true, ..self };
        worktree.shelve(message)?;
        match worktree.pending().and_then(|pending| pending.map(|pending| pending.changes()).transpose()) {
            Ok(Some(changes)) if changes.is_empty() => worktree.discard(checkpoints, name),
            _ => worktree.remove(checkpoints, name),
        }
    }

    fn shelve(&self, message: &str) -> Result<()> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        let Some(checkout) = self.checkout() else { return Ok(()) };
        let conflicts = if self.tip(&self.base)?.is_some() { self.unresolved()? } else { Vec::new() };
        if !conflicts.is_empty() {
            let message = format!("It holds conflicts that are not settled: {}.", name_some(&conflicts));
            return Err(Problem::refused(message, "Settle them, or discard the task."));
        }
        self.adopt(&self.gather(&checkout, &check_message(message)?)?)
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
