//! Moves a branch forward, along with the checkout that is on it, if there is one.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use drover_protocol::Problem;

use super::{Worktree, full_name};
use crate::{
    Result,
    files::{join, name_some, parents},
    git::text,
    repository::{STATUS, parse_status},
};

impl Worktree {
    /// Fails, and changes nothing, if the branch has meanwhile gained commits that `commit` lacks.
    pub(super) fn advance(&self, branch: &str, commit: &str) -> Result<()> {
        let Some(checkout) = self.checkout_on(branch)? else {
            // Unlike `update-ref`, this also refuses a branch that is being rebased.
            let words =
                "fetch --no-tags --no-prune --no-write-fetch-head --no-auto-gc --no-recurse-submodules .";
            let fetch =
                self.git.call(&self.project.top, words).arg(format!("{commit}:{}", full_name(branch)));
            return match fetch.config("protocol.file.allow", "always").without_hooks().run() {
                Err(problem) if problem.is_interruption() && self.has_reached(branch, commit)? => Ok(()),
                fetched => fetched.map(drop),
            };
        };
        let at_risk = self.edits_in_the_way(&checkout, commit)?;
        if !at_risk.is_empty() {
            return Err(Problem::refused(
                format!(
                    "The merge would overwrite uncommitted work in {}: {}.",
                    checkout.display(),
                    name_some(&at_risk)
                ),
                "Commit, stash or move those files, then merge again.",
            ));
        }
        self.fast_forward(&checkout, branch, commit)
    }

    /// If it is interrupted, the checkout and the branch are either both moved or both as they were.
    pub(super) fn fast_forward(&self, checkout: &Path, branch: &str, commit: &str) -> Result<()> {
        let rollback = self.prepare_rollback(checkout, commit)?;
        match self.merge_in(checkout, branch).args(["--ff-only", commit]).run() {
            Err(problem) if problem.is_interruption() && self.has_reached(branch, commit)? => Ok(()),
            Err(problem) if problem.is_interruption() => Err(rollback.apply(problem)?),
            merged => merged.map(drop),
        }
    }

    /// Whether an interrupted command had already moved the branch to `commit`.
    fn has_reached(&self, branch: &str, commit: &str) -> Result<bool> {
        Ok(self.finishing().tip(branch)?.as_deref() == Some(commit))
    }

    /// `git merge`, without the settings that would change what it does.
    pub(super) fn merge_in(&self, checkout: &Path, branch: &str) -> crate::git::Call {
        let call =
            self.git.call(checkout, "merge -q --no-autostash --no-overwrite-ignore --no-verify-signatures");
        call.config(&format!("branch.{branch}.mergeOptions"), "--no-stat").without_hooks()
    }

    fn checkout_on(&self, branch: &str) -> Result<Option<PathBuf>> {
        let list = self.git.call(&self.project.top, "worktree list --porcelain -z").records()?;
        let wanted = format!("branch {}", full_name(branch)).into_bytes();
        let fields = list.split(Vec::is_empty).find(|fields| fields.contains(&wanted));
        Ok(fields.and_then(|fields| Some(fields.first()?.strip_prefix(b"worktree ")?.to_path_lossy().into())))
    }

    /// The edited, untracked and ignored files that moving to `commit` would touch.
    fn edits_in_the_way(&self, checkout: &Path, commit: &str) -> Result<Vec<String>> {
        let touched =
            self.git.call(checkout, "diff-tree -r -z --name-only HEAD").args([commit, "--"]).records()?;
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
