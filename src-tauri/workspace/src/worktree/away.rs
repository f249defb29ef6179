//! Lends the worktree to a commit that is about to land, so that the hooks and the check have its installed packages and
//! its builds. The branch holds all of the work meanwhile. After a crash, the next job brings the worktree back.

use std::path::Path;

use drover_protocol::folder::ShellPurpose;

use super::{Worktree, full_name, record::Away, work::Purpose};
use crate::{
    Result,
    files::remove_tree,
    git::text,
    repository::{STATUS, parse_status},
};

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

    /// Ends a leave that its caller was to end, even after a stop.
    pub fn return_to_branch(&self) -> Result<()> {
        self.finishing().come_back()
    }

    /// Puts these files back as they were at the start, until [`Self::return_to_branch`]. Says whether it could: the branch
    /// must hold all of the work, with no merge under way.
    pub fn leave_with_old(&self, paths: &[String]) -> Result<bool> {
        let Some(checkout) = self.checkout() else { return Ok(false) };
        let work = self.work_on_disk(&checkout, &self.record()?, Purpose::Look)?;
        let heads = &work.position.heads;
        let is_on_branch = self.git.current_branch(&self.root)?.as_ref() == Some(&self.branch);
        if !is_on_branch || heads.len() > 1 || work.tree != self.tree_of(&heads[0])? {
            return Ok(false);
        }
        let mut changes = self.differences(&work.from, &work.tree)?;
        changes.retain(|file| paths.contains(&text(&file.path)));
        self.go_to(&self.draft_commit(&self.without(&changes, &work.tree)?, heads, "The old tests")?)?;
        Ok(true)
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
        if let Some(away) = self.record()?.away.filter(|away| away.has_arrived) {
            self.turn_commits_into_edits(&away)?;
        }
        self.note_away(commit, false)?;
        self.switch(Some("--detach"), commit)?;
        self.note_away(commit, true)
    }

    /// Moves HEAD to `commit` while the worktree is away, and leaves the files and the index as they are.
    pub(super) fn stay_at(&self, commit: &str) -> Result<()> {
        self.git.call(&self.root, "update-ref --no-deref HEAD").arg(commit).without_hooks().run()?;
        self.note_away(commit, true)
    }

    fn note_away(&self, commit: &str, has_arrived: bool) -> Result<()> {
        self.update_record(|record| record.away = Some(Away { commit: commit.into(), has_arrived }))
    }

    /// A commit that somebody makes by hand while the worktree is away is on no branch, and would be left behind.
    fn turn_commits_into_edits(&self, away: &Away) -> Result<()> {
        let branch = self.git.current_branch(&self.root)?;
        if branch.is_none_or(|branch| full_name(&branch) == self.landing_branch()) {
            self.stay_at(&away.commit)?;
        }
        Ok(())
    }

    /// Lists the project's files that are not as the worktree's commit has them, but for what the set-up command changed.
    pub(super) fn changed_while_away(&self) -> Result<Vec<String>> {
        let record = self.record()?;
        if let Some(away) = &record.away {
            self.turn_commits_into_edits(away)?;
        }
        let status =
            self.git.call(&self.root, STATUS).args(["--untracked-files=no", "--ignore-submodules=all"]);
        let mut dirty = parse_status(status.records()?);
        dirty.retain(|entry| self.untouched_leftover(&record, &entry.path).is_none());
        Ok(dirty.iter().map(|entry| text(&entry.path)).collect())
    }

    /// Puts the worktree back on its branch, if it is away. Edits that were made meanwhile come along.
    pub(super) fn come_back(&self) -> Result<()> {
        let record = self.record()?;
        let Some(away) = record.away else { return Ok(()) };
        if self.checkout().is_some() {
            let call = |words| self.git.call(&self.root, words).without_hooks();
            // A crash has cut off the check or a hook.
            if record.before_command.is_some() {
                self.after_command(ShellPurpose::Check)?;
            }
            if away.has_arrived {
                self.turn_commits_into_edits(&away)?;
                self.note_away(&away.commit, false)?;
                self.switch(None, &self.branch)?;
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

    /// Edits that are in the way are merged. If even that fails, they are kept as a commit, and then dropped.
    fn switch(&self, flag: Option<&str>, to: &str) -> Result<()> {
        let call = |words| self.git.call(&self.root, words).without_hooks();
        let checkout = |force: Option<&str>| {
            call("checkout -q --no-recurse-submodules").args(force).args(flag).args([to, "--"])
        };
        if checkout(None).complaint()?.is_none() {
            return Ok(());
        }
        // Git merges only what is not staged.
        call("reset -q").run()?;
        self.clear_the_way(to)?;
        let edits = call("stash create").by_drover().line()?;
        if !edits.is_empty() {
            self.keep_commit(&edits)?;
        }
        if checkout(Some("--merge")).complaint()?.is_some() {
            checkout(Some("--force")).run()?;
        }
        Ok(())
    }
}
