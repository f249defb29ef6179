//! Moves a branch forward, along with the checkout that is on it, if there is one.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use drover_protocol::Problem;

use super::{Worktree, full_name};
use crate::{
    Git, Result,
    base::Base,
    files::{join, name_some, parents},
    git::text,
    repository::{STATUS, parse_status, when_unlocked},
};

impl Worktree {
    /// Refuses if the target's checkout could not move from `tip` to `tree`. Returns that checkout, if there is one.
    pub(super) fn require_free_way(&self, target: &Base, tip: &str, tree: &str) -> Result<Option<PathBuf>> {
        let Some(checkout) = self.checkout_on(&target.name)? else { return Ok(None) };
        self.git.repository(&checkout)?.require_no_merge()?;
        let at_risk = self.edits_in_the_way(&checkout, tip, tree)?;
        if at_risk.is_empty() {
            return Ok(Some(checkout));
        }
        Err(Problem::refused(
            format!(
                "The merge would overwrite uncommitted work in {}: {}.",
                checkout.display(),
                name_some(&at_risk)
            ),
            "Commit, stash or move those files, then merge again.",
        ))
    }

    /// Moves the target from `tip` to `commit`, and returns the checkout that has moved with it. If the target is no longer
    /// at `tip`, it fails and changes nothing.
    pub(super) fn advance(&self, target: &Base, tip: &str, commit: &str) -> Result<Option<PathBuf>> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        let checkout = self.require_free_way(target, tip, commit)?;
        if self.tip(&target.name)? != target.local {
            return Err(Problem::refused(format!("{} has moved meanwhile.", target.name), "Merge again."));
        }
        match &checkout {
            Some(checkout) => self.advance_checkout(checkout, &target.name, tip, commit)?,
            None => self.advance_branch(target, commit)?,
        }
        Ok(checkout)
    }

    /// Finishes a move that a crash has cut off after the checkout's files and before its branch, and returns that checkout.
    /// Otherwise it changes nothing.
    pub(super) fn finish_advance(&self, target: &Base, tip: &str, commit: &str) -> Result<Option<PathBuf>> {
        let _turn = self.project.wait_for_turn(&self.git)?;
        let Some(checkout) = self.checkout_on(&target.name)? else { return Ok(None) };
        let touched = self.git.paths_between(&checkout, tip, commit)?;
        let differing = self.git.call(&checkout, "diff-index --cached -z --name-only").args([commit, "--"]);
        let differing = BTreeSet::from_iter(differing.records()?);
        let has_its_files = !touched.is_empty() && !touched.iter().any(|path| differing.contains(path));
        if !has_its_files || !self.git.is_ancestor(&self.project.top, tip, commit)? {
            return Ok(None);
        }
        self.move_checked_out_branch(&checkout, &target.name, tip, commit)?;
        Ok(Some(checkout))
    }

    fn advance_branch(&self, target: &Base, commit: &str) -> Result<()> {
        let (top, branch) = (&self.project.top, &target.name);
        // Unlike `update-ref`, this also refuses a branch that is being rebased.
        let words = "fetch --no-tags --no-prune --no-write-fetch-head --no-auto-gc --no-recurse-submodules .";
        let fetch = self.git.call(top, words).arg(format!("{commit}:{}", full_name(branch)));
        match fetch.config("protocol.file.allow", "always").without_hooks().run() {
            Err(problem) if problem.is_interruption() && self.has_reached(branch, commit)? => {}
            fetched => drop(fetched?),
        }
        // A branch that only a remote had until now follows that one, as after `git switch`.
        if let Some(remote) = target.remotes.first().filter(|_| target.local.is_none()) {
            let follow = self
                .git
                .finishing()
                .call(top, "branch -q --set-upstream-to")
                .args([&remote.full_name, branch]);
            if let Err(problem) = follow.run() {
                tracing::warn!("{branch} follows no remote: {problem}");
            }
        }
        Ok(())
    }

    /// `git merge` moves the branch without asking where it is by then, which would drop a commit that the user has just
    /// made. So the files and the branch are moved in two steps, and either both are or neither is.
    fn advance_checkout(&self, checkout: &Path, branch: &str, tip: &str, commit: &str) -> Result<()> {
        let rollback = self.prepare_rollback(checkout, commit)?;
        match switch_files(&self.git, checkout, tip, commit) {
            Err(problem) if problem.is_interruption() => return Err(rollback.apply(problem)?),
            switched => switched?,
        }
        self.move_checked_out_branch(checkout, branch, tip, commit)
    }

    /// Moves the branch of a checkout that has the files of `commit` already. If that fails, it takes those back.
    fn move_checked_out_branch(&self, checkout: &Path, branch: &str, tip: &str, commit: &str) -> Result<()> {
        let git = self.git.finishing();
        let call = |words| git.call(checkout, words).without_hooks();
        let moved = when_unlocked(|| {
            call("update-ref -m").args(["drover: merge", &full_name(branch), commit, tip]).run()
        });
        match moved {
            // It is what `git reset ORIG_HEAD` goes back to.
            Ok(_) => call("update-ref ORIG_HEAD").arg(tip).complaint().map(drop),
            Err(problem) => switch_files(&git, checkout, commit, "HEAD").and(Err(problem)),
        }
    }

    /// Whether an interrupted command had already moved the branch to `commit`.
    fn has_reached(&self, branch: &str, commit: &str) -> Result<bool> {
        Ok(self.finishing().tip(branch)?.as_deref() == Some(commit))
    }

    fn checkout_on(&self, branch: &str) -> Result<Option<PathBuf>> {
        let list = self.git.call(&self.project.top, "worktree list --porcelain -z").records()?;
        let wanted = format!("branch {}", full_name(branch)).into_bytes();
        let fields = list.split(Vec::is_empty).find(|fields| fields.contains(&wanted));
        Ok(fields.and_then(|fields| Some(fields.first()?.strip_prefix(b"worktree ")?.to_path_lossy().into())))
    }

    /// Lists the edited, untracked and ignored files that moving `from` one tree `to` another would touch.
    pub(super) fn edits_in_the_way(&self, checkout: &Path, from: &str, to: &str) -> Result<Vec<String>> {
        let touched = self.git.paths_between(checkout, from, to)?;
        let folders: BTreeSet<_> = touched.iter().flat_map(|path| parents(path)).collect();
        let touched: BTreeSet<_> = touched.iter().map(Vec::as_slice).collect();
        let mut at_risk = BTreeSet::new();
        for entry in parse_status(self.git.call(checkout, STATUS).arg("--ignored=matching").records()?) {
            let path = &entry.path[..];
            if touched.contains(path)
                || folders.contains(path)
                || parents(path).any(|parent| touched.contains(parent))
            {
                at_risk.insert(text(path));
            } else if path.ends_with(b"/") {
                let inside = touched.range(path..).take_while(|file| file.starts_with(path));
                at_risk.extend(
                    inside
                        .filter(|file| join(checkout, file).symlink_metadata().is_ok())
                        .map(|file| text(file)),
                );
            }
        }
        Ok(at_risk.into_iter().collect())
    }
}

/// Changes a checkout's files and index `from` one commit `to` another, and keeps the user's edits to other files.
fn switch_files(git: &Git, checkout: &Path, from: &str, to: &str) -> Result<()> {
    when_unlocked(|| {
        git.call(checkout, "update-index -q --ignore-submodules --refresh").without_hooks().answer()?;
        git.call(checkout, "read-tree -m -u --no-recurse-submodules").args([from, to]).without_hooks().run()
    })
    .map(drop)
}
