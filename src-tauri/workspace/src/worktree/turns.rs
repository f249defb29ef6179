//! Keeps a worktree's branch in step with its files: after a turn or an edit by hand.

use drover_protocol::{Problem, ProblemCode};

use super::{
    Worktree, full_name,
    work::{Purpose, Work},
};
use crate::{Result, files::name_some, repository::Repository};

const HAND_EDITS: &str = "Take in what was not committed yet";

/// The work, once the branch holds it, or the paths whose conflicts keep it from that.
pub(super) enum Gathered {
    Work(Work),
    Conflict(Vec<String>),
}

impl Worktree {
    /// Commits what a turn has changed. While a rebase or a conflict is under way, or the agent is on another branch, the
    /// work waits for a later commit.
    pub fn commit_turn(&self, message: &str) -> Result<()> {
        let Some(checkout) = self.checkout() else { return Ok(()) };
        self.come_back()?;
        if self.git.current_branch(&self.root)?.as_ref() == Some(&self.branch) {
            match self.gather(&checkout, message, Purpose::Turn) {
                Ok(Gathered::Work(_)) => return Ok(()),
                Ok(Gathered::Conflict(_)) => {}
                Err(problem) if problem.code == ProblemCode::Refused => tracing::info!("{}", problem.message),
                Err(problem) => {
                    return self.update_record(|record| record.is_on_branch = false).and(Err(problem));
                }
            }
        }
        self.update_record(|record| record.is_on_branch = false)
    }

    /// Commits what was edited since the last turn, so that the next turn's commit holds only its own work.
    pub fn commit_hand_edits(&self) -> Result<()> {
        // What a set-up command has made so far is not known to be its own until it has ended.
        if self.record()?.before_command.is_some() { Ok(()) } else { self.commit_turn(HAND_EDITS) }
    }

    /// Commits all of the work on the branch. With the folder gone, the branch must hold it already.
    pub(super) fn gather_all(&self) -> Result<Gathered> {
        self.come_back()?;
        if let Some(checkout) = self.checkout() {
            return self.gather(&checkout, HAND_EDITS, Purpose::Land);
        }
        if self.root.exists() && !self.marker().exists() {
            return Err(self.not_a_worktree());
        }
        let record = self.record()?;
        // With no record it is not known whether the branch has it all, but an empty branch is a sure sign.
        let is_whole = |work: &Work| {
            work.is_whole || record.starts.is_empty() && work.position.heads != work.position.starts
        };
        self.work_on_branch(&record)?.filter(is_whole).map(Gathered::Work).ok_or_else(|| {
            Problem::refused(
                format!("{} is gone, and its branch does not hold all of the work.", self.root.display()),
                "Bring it back by restoring the task's last checkpoint.",
            )
            .with_command("drover checkpoints TASK")
        })
    }

    /// Like [`Self::gather_all`], but conflicts are an error.
    pub(super) fn require_settled(&self) -> Result<Work> {
        match self.gather_all()? {
            Gathered::Work(work) => Ok(work),
            Gathered::Conflict(paths) => Err(Problem::refused(
                format!("It holds conflicts that are not settled: {}.", name_some(&paths)),
                "Settle them and `git add` each, or ask the agent to.",
            )),
        }
    }

    fn gather(&self, checkout: &Repository, message: &str, purpose: Purpose) -> Result<Gathered> {
        let (git, root, record) = (&self.git, &self.root, self.record()?);
        if ["rebase-merge", "rebase-apply"].iter().any(|state| checkout.git_dir.join(state).exists()) {
            return Err(Problem::refused(
                format!("A rebase is under way in {}.", root.display()),
                "Finish or abort it, or ask the agent to.",
            ));
        }
        let is_on_branch = git.current_branch(root)?.as_ref() == Some(&self.branch);
        if !is_on_branch
            && let Some(tip) = self.tip(&self.branch)?
            && !git.is_ancestor(root, &tip, "HEAD")?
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
        let mut work = self.work_on_disk(checkout, &record, purpose)?;
        let conflicts = self.unsettled(&record, &work)?;
        if !conflicts.is_empty() {
            return Ok(Gathered::Conflict(conflicts));
        }
        if purpose == Purpose::Land {
            self.refuse_nested_work(&work)?;
        }
        let heads = &work.position.heads;
        if heads.len() > 1 || work.tree != self.tree_of(&heads[0])? {
            work.position.heads = vec![self.draft_commit(&work.tree, heads, message)?];
            self.put_branch_on(&work.position.heads[0])?;
        } else if !is_on_branch {
            self.put_branch_on(&heads[0])?;
        }
        let is_whole = work.is_whole && (purpose == Purpose::Land || self.refuse_nested_work(&work).is_ok());
        self.update_record(|record| {
            record.starts = work.position.starts.clone();
            record.is_on_branch = is_whole;
        })?;
        Ok(Gathered::Work(work))
    }

    /// Puts the worktree's own branch and its index on `commit`, and the worktree on that branch. The files, and any other
    /// branch, stay as they are.
    pub(super) fn put_branch_on(&self, commit: &str) -> Result<()> {
        let call = |words| self.git.call(&self.root, words).without_hooks();
        call("symbolic-ref HEAD").arg(full_name(&self.branch)).run()?;
        call("reset -q").args([commit, "--"]).run().map(drop)
    }
}
