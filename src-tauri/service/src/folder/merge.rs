//! Carries out a merge or a job on a batch's branch, with the commands that it runs on the way. It blocks.

use std::path::Path;

use drover_engine::check_outcome;
use drover_protocol::{
    Comparison, MergeOutcome, MergeStyle, Problem, ProblemCode,
    folder::{Checked, Done, ItemTerms, Job, MergeTerms, Shell, ShellEnd, ShellResult, WorkFolder},
};
use drover_workspace::{MergeRequest, Runner, Worktree, item_message};
use tokio::runtime::Handle;

use super::{Files, command, running::Progress, scan};
use crate::{Result, machine::Machine, run::remote_command::Stop};

pub(super) struct Merge {
    pub files: Files,
    pub machine: Machine,
    pub terms: MergeTerms,
    pub progress: Progress,
    pub stop: Stop,
    pub why_stopped: Problem,
    /// The last check that it has passed.
    pub passed: Option<ShellResult>,
    /// What it says as the check begins.
    pub checking: &'static str,
}

impl Merge {
    pub fn carry_out(mut self, job: Job) -> Result<Done> {
        match job {
            Job::Merge { work_folder, style, message, terms } => match terms.item {
                Some(item) => self.land_item(&work_folder, &message, &item),
                None => {
                    let outcome = self.land(&self.files.worktree(&work_folder)?, style, &message)?;
                    Ok(Done::Merged { outcome, passed: self.passed })
                }
            },
            Job::OpenBatch { work_folder, .. } => {
                let worktree = self.files.worktree(&work_folder)?;
                let (tree, failure) = worktree.open_batch(&mut self)?;
                Ok(Done::BatchOpened { base: worktree.base().to_owned(), tree, failure })
            }
            Job::TakeOut { work_folder, items, .. } => {
                let (tree, rewritten) = self.files.worktree(&work_folder)?.take_out(&items, &mut self)?;
                Ok(Done::TakenOut { tree, rewritten })
            }
            _ => Err(Problem::internal("the job lands nothing")),
        }
    }

    fn land(&mut self, worktree: &Worktree, style: MergeStyle, message: &str) -> Result<MergeOutcome> {
        let MergeTerms { into, reviewed, skips_hooks, .. } = self.terms.clone();
        worktree.land(
            &MergeRequest { style, message, into: into.as_deref(), reviewed: reviewed.as_ref(), skips_hooks },
            self,
        )
    }

    /// Looks for warnings once more, and lands only the very work that it has looked at.
    fn land_item(mut self, work_folder: &WorkFolder, message: &str, item: &ItemTerms) -> Result<Done> {
        let worktree = self.files.worktree(work_folder)?;
        let pending = worktree.pending()?.ok_or_else(|| {
            Problem::refused(
                "Its worktree and its branch are gone.",
                "Restore one of its checkpoints, or start it afresh.",
            )
        })?;
        let check = self.terms.check.as_ref().map(|check| check.command.as_str());
        let warnings = scan::of_worktree(&worktree, work_folder, &pending, check)?;
        if !item.allow(&warnings) {
            return Ok(Done::Warned(warnings));
        }
        self.terms.reviewed.get_or_insert(Comparison {
            folder: 0,
            unmerged: true,
            from: pending.from,
            to: pending.to,
        });
        let mut outcome = self.land(&worktree, MergeStyle::Squash, &item_message(message, item.task));
        // A hook may want a form of message that the item's title lacks, and only the agent can give it one.
        if outcome.as_ref().is_err_and(|problem| problem.code == ProblemCode::HookRefused)
            && let Some(message) = worktree.agents_message()?
        {
            outcome = self.land(&worktree, MergeStyle::Squash, &item_message(&message, item.task));
        }
        let (left_out, is_new) = match outcome? {
            MergeOutcome::Merged { left_out, .. } => (left_out, true),
            MergeOutcome::NothingToMerge => (Vec::new(), false),
            outcome => return Ok(Done::Merged { outcome, passed: None }),
        };
        // It has landed, so a stop must not keep that from the engine. After a crash, it may have landed earlier.
        let commit = worktree.finishing().last_landed()?;
        let warnings = Some(warnings).filter(|_| is_new || commit.is_none());
        Ok(Done::Landed { commit, left_out, warnings, passed: self.passed })
    }

    fn run(&mut self, shell: Shell, folder: &Path) -> Result<ShellResult> {
        let shell = Shell { folder: folder.into(), ..shell };
        let running = command::run(shell, self.files.clone(), self.machine.clone(), self.stop.clone());
        let result = Handle::current().block_on(running)?;
        if result.end == ShellEnd::Stopped {
            return Err(self.why_stopped.clone());
        }
        Ok(result)
    }
}

impl Runner for Merge {
    fn report(&mut self, step: String) {
        self.progress.report(step);
    }

    fn set_up(&mut self, folder: &Path) -> Result<()> {
        let Some(shell) = self.terms.set_up.clone() else { return Ok(()) };
        match check_outcome(self.run(shell, folder)?) {
            (true, _) => Ok(()),
            (false, output) => Err(Problem::refused(
                format!("The set-up command failed, so the check could not run.\n{output}"),
                "Mend it, then try again.",
            )),
        }
    }

    fn needs_check(&self, tree: &str) -> bool {
        self.terms.check.is_some() && !self.terms.passed.iter().any(|passed| passed == tree)
    }

    fn check(&mut self, folder: &Path, tree: &str) -> Result<Option<MergeOutcome>> {
        let Some(shell) = self.terms.check.clone() else { return Ok(None) };
        let command = shell.command.clone();
        self.report(self.checking.to_owned());
        let result = self.run(shell, folder)?;
        if let (false, output) = check_outcome(result.clone()) {
            return Ok(Some(MergeOutcome::CheckFailed { command, output }));
        }
        self.terms.passed.push(tree.to_owned());
        let tree = Checked { before: tree.to_owned(), after: tree.to_owned() };
        self.passed = Some(ShellResult { tree: Some(tree), ..result });
        Ok(None)
    }
}
