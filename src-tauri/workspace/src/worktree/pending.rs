//! What a merge would bring to the base. Unlike a diff of two checkpoints, it leaves out what the
//! worktree has taken in from the base, and what was merged before.

use std::path::PathBuf;

use drover_protocol::{ChangedFile, FileDiff, FileName, Problem};

use super::Worktree;
use crate::{Git, Result, diff::Trees, git::Call};

/// The unmerged work as it was at one moment. Paths are from the root of the worktree.
#[derive(Clone)]
pub struct Pending {
    git: Git,
    repository: PathBuf,
    pub from: String,
    pub to: String,
}

impl Worktree {
    /// Changes nothing, so an agent may be at work meanwhile. With the folder gone, it reads the branch.
    /// None if that is gone too.
    pub fn pending(&self) -> Result<Option<Pending>> {
        let (to, heads) = match self.checkout() {
            Some(checkout) => (self.tree_on_disk(&checkout, true)?, self.heads()?),
            None => {
                let Some(tip) = self.tip(&self.branch)? else { return Ok(None) };
                (tip.clone(), vec![tip])
            }
        };
        let (top, base) = (&self.project.top, self.start()?);
        let from = self.git.call(top, "merge-base").arg(&base).args(heads).line_if_any()?.unwrap_or(base);
        self.pending_between(from, to).map(Some)
    }

    /// An earlier [`Pending`] again, by its two ids.
    pub fn pending_between(&self, from: String, to: String) -> Result<Pending> {
        if !from.chars().chain(to.chars()).all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Problem::invalid("That is not a comparison of Drover's.", "List the changes again."));
        }
        Ok(Pending { git: self.git.clone(), repository: self.project.top.clone(), from, to })
    }
}

impl Pending {
    pub fn changes(&self) -> Result<Vec<ChangedFile>> {
        self.trees().changes()
    }

    /// `files` are from [`Self::changes`]. A long list of diffs ends early.
    pub fn file_diffs(&self, files: &[FileName]) -> Result<Vec<FileDiff>> {
        self.trees().file_diffs(files, &[])
    }

    fn trees(&self) -> Trees<'_, impl Fn(&'static str) -> Call> {
        Trees { call: |words| self.git.call(&self.repository, words), from: &self.from, to: &self.to }
    }
}
