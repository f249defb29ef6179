//! What a merge would bring to the base. Unlike a diff of two checkpoints, it leaves out what the
//! worktree has taken in from the base, and what was merged before.

use std::path::PathBuf;

use drover_protocol::{ChangedFile, FileDiff};

use super::Worktree;
use crate::{Git, Result, diff::Trees, files::missing, git::Call};

/// The unmerged work as it was at one moment. Paths are from the root of the worktree.
#[derive(Clone)]
pub struct Pending {
    git: Git,
    repository: PathBuf,
    from: String,
    to: String,
}

impl Worktree {
    /// Changes nothing, so an agent may be at work meanwhile. With the folder gone, it reads the branch.
    pub fn pending(&self) -> Result<Pending> {
        let (to, heads) = match self.checkout() {
            Some(checkout) => (self.tree_on_disk(&checkout, true)?, self.heads()?),
            None => {
                let tip = self.tip(&self.branch)?.ok_or_else(|| missing(&self.root))?;
                (tip.clone(), vec![tip])
            }
        };
        let (top, base) = (&self.project.top, self.start()?);
        let from = self.git.call(top, "merge-base").arg(&base).args(heads).line_if_any()?.unwrap_or(base);
        Ok(Pending { git: self.git.clone(), repository: top.clone(), from, to })
    }
}

impl Pending {
    pub fn changes(&self) -> Result<Vec<ChangedFile>> {
        self.trees().changes()
    }

    /// `path` and `old_path` are those of a file from [`Self::changes`].
    pub fn file_diff(&self, path: &str, old_path: Option<&str>) -> Result<FileDiff> {
        self.trees().file_diff(path, old_path)
    }

    fn trees(&self) -> Trees<'_, impl Fn(&'static str) -> Call> {
        Trees { call: |words| self.git.call(&self.repository, words), from: &self.from, to: &self.to }
    }
}
