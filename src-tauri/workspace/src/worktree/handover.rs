//! Hands a conflict to the agent.

use std::time::SystemTime;

use super::{Worktree, full_name, rollback::remove_merge_driver_files};
use crate::{Result, files::name_some, git::text};

#[derive(Debug)]
pub struct Handover {
    /// From the root of the worktree.
    pub conflicts: Vec<String>,
    /// What to tell the agent.
    pub prompt: String,
}

impl Worktree {
    /// Commits the worktree's work on its branch with `message`, then starts merging the base into it,
    /// which leaves conflict markers in its files. None if nothing conflicts any more.
    pub fn hand_over(&self, message: &str) -> Result<Option<Handover>> {
        let message = crate::commit::check_message(message)?;
        let _turn = self.project.wait_for_turn(&self.git)?;
        let checkout = self.checkout().ok_or_else(|| self.not_a_worktree())?;
        let mut conflicts = self.unresolved()?;
        if conflicts.is_empty() {
            self.adopt(&self.gather(&checkout, &message)?)?;
            let merge = self.merge_in(&self.root, &self.branch).args(["--no-ff", "--no-commit"]);
            let rollback = self.prepare_rollback(&self.root, &full_name(&self.base))?;
            let started = SystemTime::now();
            let merged = merge.arg(full_name(&self.base)).run();
            if let Some(problem) = merged.as_ref().err().filter(|problem| problem.is_interruption()) {
                let problem = rollback.apply(problem.clone())?;
                remove_merge_driver_files(&self.root, started)?;
                self.git.finishing().call(&self.root, "merge --quit").without_hooks().run()?;
                return Err(problem);
            }
            conflicts = self.finishing().unmerged()?.iter().map(|path| text(path)).collect();
            if conflicts.is_empty() {
                return merged.map(|_| None);
            }
        }
        let prompt = format!(
            "Your work conflicts with {base}. A merge of {base} into your branch has been started in {root}, \
             and these files are in conflict: {files}.\n\n\
             Edit each so that it keeps the intent of both sides, and remove the conflict markers. Where one \
             side deleted a file, or it is binary, decide what should be there. Then check that the project \
             still works. Do not abort the merge or switch branches. You need not commit.",
            base = self.base,
            root = self.root.display(),
            files = name_some(&conflicts),
        );
        Ok(Some(Handover { conflicts, prompt }))
    }
}
