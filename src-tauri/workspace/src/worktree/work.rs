//! Gathers a worktree's work, committed or not, into a commit that no branch has yet.

use std::{collections::BTreeSet, fs};

use bstr::ByteSlice;
use drover_protocol::Problem;

use super::{Worktree, full_name};
use crate::{
    Result,
    files::{copy_index, join},
    git::text,
    repository::Repository,
};

impl Worktree {
    pub(super) fn gather(&self, checkout: &Repository, message: &str) -> Result<String> {
        let (git, root) = (&self.git, &self.root);
        if ["rebase-merge", "rebase-apply"].iter().any(|state| checkout.git_dir.join(state).exists()) {
            return Err(Problem::refused(
                format!("A rebase is under way in {}.", root.display()),
                "Finish or abort it, or ask the agent to.",
            ));
        }
        let heads = self.heads()?;
        if let Some(tip) = self.tip(&self.branch)?
            && !git.call(root, "merge-base --is-ancestor").args([&tip, "HEAD"]).answer()?.0
        {
            return Err(Problem::refused(
                format!(
                    "{} has left its branch, {}, and lacks commits that are on it.",
                    root.display(),
                    self.branch
                ),
                "Switch back to that branch, or ask the agent to.",
            ));
        }
        self.refuse_nested_work()?;
        let tree = self.tree_on_disk(checkout, false)?;
        match &heads[..] {
            [head] if tree == self.tree_of(head)? => Ok(head.clone()),
            _ => self.commit_tree(&tree, &Vec::from_iter(heads.iter().map(String::as_str)), message),
        }
    }

    /// HEAD, and the commit that is being merged into it.
    pub(super) fn heads(&self) -> Result<Vec<String>> {
        let head = self.git.call(&self.root, "rev-parse --verify HEAD").line()?;
        Ok([head].into_iter().chain(self.git.commit_of(&self.root, "MERGE_HEAD")?).collect())
    }

    /// The files as `git add -A` would stage them. A `lenient` call passes over those it cannot read.
    pub(super) fn tree_on_disk(&self, checkout: &Repository, lenient: bool) -> Result<String> {
        let temporary = tempfile::tempdir().map_err(Problem::internal)?;
        let index = temporary.path().join("index");
        copy_index(&checkout.git_dir.join("index"), &index)?;
        let call = |words| self.git.call(&self.root, words).env("GIT_INDEX_FILE", &index).without_hooks();
        match lenient {
            true => drop(call("add -A --ignore-errors").answer()?),
            false => drop(call("add -A").run()?),
        }
        call("write-tree").line()
    }

    /// The files that still hold conflict markers: any in an unmerged file, and those of a handover
    /// even if they were committed. Staging is not asked for, since an agent's sandbox may keep it
    /// from writing to the repository.
    pub(super) fn unresolved(&self) -> Result<Vec<String>> {
        let changed = self.git.call(&self.root, "diff-index -z --name-only").arg(self.base_tip()?).arg("--");
        let ours = format!(">>>>>>> {}", full_name(&self.base));
        let holds = |path: &Vec<u8>, marker: &str| {
            let file = join(&self.root, path);
            file.symlink_metadata().is_ok_and(|found| found.is_file())
                && fs::read(file)
                    .is_ok_and(|bytes| bytes.lines().any(|line| line.starts_with(marker.as_bytes())))
        };
        let handed_over = changed.records()?.into_iter().filter(|path| holds(path, &ours));
        let unmerged =
            self.unmerged()?.into_iter().filter(|path| holds(path, "<<<<<<< ") || holds(path, ">>>>>>> "));
        Ok(BTreeSet::from_iter(handed_over.chain(unmerged)).iter().map(|path| text(path)).collect())
    }

    pub(super) fn unmerged(&self) -> Result<Vec<Vec<u8>>> {
        self.git.call(&self.root, "diff-files -z --name-only --diff-filter=U").records()
    }

    /// Puts the worktree's own branch on gathered work, and the worktree back on that branch if the
    /// agent left it. The files, and any other branch, stay as they are.
    pub(super) fn adopt(&self, work: &str) -> Result<()> {
        let call = |words| self.git.call(&self.root, words).without_hooks();
        if self.git.current_branch(&self.root)?.as_ref() != Some(&self.branch) {
            call("branch -q -f").args([&self.branch, "HEAD"]).run()?;
            call("symbolic-ref HEAD").arg(full_name(&self.branch)).run()?;
        }
        call("reset -q").args([work, "--"]).run().map(drop)
    }

    pub(super) fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.call(&self.project.top, "rev-parse --verify").arg(format!("{commit}^{{tree}}")).line()
    }

    /// Commits as the user, signed if they sign their commits.
    pub(super) fn commit_tree(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let top = &self.project.top;
        let signs = self.git.call(top, "config --type=bool commit.gpgSign").line_if_any()?;
        let mut call = self.git.call(top, "commit-tree");
        if self.unattended {
            call = call.config("user.name", "Drover").config("user.email", "drover@localhost");
        } else if signs.as_deref() == Some("true") {
            call = call.arg("-S");
        }
        call.args(parents.iter().flat_map(|parent| ["-p", parent])).arg(tree).input(message).line()
    }
}
