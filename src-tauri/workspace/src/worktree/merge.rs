//! Merges a worktree's work into its base branch. The result is worked out in git's object store, so
//! no file, index or branch changes until it is known to be clean.

use std::time::SystemTime;

use drover_protocol::{MergeOutcome, MergeStyle, Problem};

use super::{Worktree, rollback::remove_merge_driver_files};
use crate::{
    Result,
    commit::check_message,
    files::missing,
    git::{records, text},
};

impl Worktree {
    pub fn merge(&self, style: MergeStyle, message: &str) -> Result<MergeOutcome> {
        let message = check_message(message)?;
        let _turn = self.project.wait_for_turn(&self.git)?;
        let (base, checkout) = (self.base_tip()?, self.checkout());
        let work = match &checkout {
            Some(checkout) => {
                let paths = self.unresolved()?;
                if !paths.is_empty() {
                    return Ok(MergeOutcome::Conflict { paths });
                }
                self.gather(checkout, &message)?
            }
            None if self.root.exists() && !self.marker().exists() => return Err(self.not_a_worktree()),
            None => self.tip(&self.branch)?.ok_or_else(|| missing(&self.root))?,
        };

        let merge = self.git.call(&self.project.top, "merge-tree --write-tree -z --name-only --no-messages");
        let started = SystemTime::now();
        let merged = merge.args([&base, &work]).answer();
        if merged.as_ref().is_err_and(Problem::is_interruption) {
            remove_merge_driver_files(&self.project.top, started)?;
        }
        let (clean, output) = merged?;
        let mut output = records(&output).into_iter().map(|record| text(&record));
        let tree = output.next().ok_or_else(|| Problem::internal("git merge-tree gave no result"))?;
        if !clean {
            return Ok(MergeOutcome::Conflict { paths: output.filter(|path| !path.is_empty()).collect() });
        }
        if tree == self.tree_of(&base)? {
            return Ok(MergeOutcome::NothingToMerge);
        }
        let commit = match style {
            MergeStyle::Squash => self.commit_tree(&tree, &[&base], &message)?,
            MergeStyle::MergeCommit => self.commit_tree(&tree, &[&base, &work], &message)?,
        };
        self.advance(&self.base, &commit)?;

        // The worktree's branch takes in the result, or more work on the same lines would conflict
        // with its own squashed copy. The merge stands whether or not this succeeds.
        let catch_up = || {
            let joined = self.commit_tree(&tree, &[&work, &commit], &format!("Merge {}\n", self.base))?;
            let tip = if style == MergeStyle::Squash { &joined } else { &commit };
            match checkout {
                Some(_) => self.adopt(&work).and_then(|()| self.fast_forward(&self.root, &self.branch, tip)),
                None => self.advance(&self.branch, tip),
            }
        };
        if let Err(problem) = catch_up() {
            tracing::warn!(
                branch = self.branch,
                "the branch did not take in its merge, so more work on it may conflict: {problem}"
            );
        }
        Ok(MergeOutcome::Merged { commit })
    }
}
