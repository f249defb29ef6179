//! Lends the worktree to a commit that is about to land, so that the hooks and the check have its installed packages and
//! its builds. The branch holds all of the work meanwhile. After a crash, the next job brings the worktree back.

use std::path::Path;

use super::{Worktree, full_name, record::Away};
use crate::{Result, files::remove_tree};

/// Runs the user's commands for a merge, and hears how it goes. `folder` is the project's place in the worktree.
pub trait Runner {
    /// Says that a slow step begins.
    fn report(&mut self, _step: String) {}

    /// Prepares a worktree that has just been made again.
    fn set_up(&mut self, _folder: &Path) -> Result<()> {
        Ok(())
    }

    /// Says whether this tree has yet to pass the check.
    fn needs_check(&self, _tree: &str) -> bool {
        false
    }

    /// Runs the check on the files of `tree`, and returns the outcome of the merge if it fails.
    fn check(&mut self, _folder: &Path, _tree: &str) -> Result<Option<drover_protocol::MergeOutcome>> {
        Ok(None)
    }
}

/// Runs nothing.
impl Runner for () {}

impl Worktree {
    /// Runs `work`, which may call [`Self::go_to`], and then leaves the worktree as it found it.
    pub(super) fn lend<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let was_there = self.root.exists();
        let result = work();
        let back = if was_there {
            self.finishing().come_back()
        } else {
            remove_tree(&self.root).map(|()| self.unregister()).and_then(|()| self.finishing().come_back())
        };
        if let Err(problem) = back {
            tracing::warn!("the worktree goes back to its branch with the next job: {problem}");
        }
        result
    }

    /// Makes the worktree again if it is gone.
    pub(super) fn make_ready(&self, runner: &mut dyn Runner) -> Result<()> {
        if self.checkout().is_none() {
            runner.report("Making its worktree again.".to_owned());
            runner.set_up(&self.open()?.folder)?;
        }
        Ok(())
    }

    /// Puts the files of `commit` in the worktree.
    pub(super) fn go_to(&self, commit: &str) -> Result<()> {
        let note = |has_arrived| {
            self.update_record(|record| record.away = Some(Away { commit: commit.into(), has_arrived }))
        };
        note(false)?;
        self.switch(&["--detach", commit])?;
        note(true)
    }

    /// Puts the worktree back on its branch, if it is away. Edits that were made meanwhile come along.
    pub(super) fn come_back(&self) -> Result<()> {
        let Some(away) = self.record()?.away else { return Ok(()) };
        if self.checkout().is_some() {
            let call = |words| self.git.call(&self.root, words).without_hooks();
            if away.has_arrived {
                self.update_record(|record| record.away = Some(Away { has_arrived: false, ..away }))?;
                self.switch(&[&self.branch])?;
            } else {
                // The files are part one commit's and part another's. With that one in the index, its new files go too.
                call("read-tree").arg(&away.commit).run()?;
                call("checkout -q --force --no-recurse-submodules").args([&self.branch, "--"]).run()?;
            }
        }
        let delete = self.git.call(&self.project.top, "update-ref -d").arg(self.landing_branch());
        delete.without_hooks().run()?;
        self.update_record(|record| record.away = None)
    }

    /// The branch that the hooks see, since many fail on a detached HEAD.
    pub(super) fn landing_branch(&self) -> String {
        full_name(&format!("{}-landing", self.branch))
    }

    /// Edits that are in the way are kept as a commit, and then dropped.
    fn switch(&self, to: &[&str]) -> Result<()> {
        let call = |words| self.git.call(&self.root, words).without_hooks();
        let checkout = || call("checkout -q --no-recurse-submodules");
        if checkout().args(to).arg("--").complaint()?.is_none() {
            return Ok(());
        }
        let edits = call("stash create").by_drover().line()?;
        if !edits.is_empty() {
            self.keep_commit(&edits)?;
        }
        checkout().arg("--force").args(to).arg("--").run().map(drop)
    }
}
