//! Carries out a merge, with the commands that it runs on the way. It blocks.

use std::path::Path;

use drover_engine::check_outcome;
use drover_protocol::{
    MergeOutcome, MergeStyle, Problem, ProblemCode,
    folder::{Checked, Done, MergeTerms, Shell, ShellEnd, ShellResult, WorkFolder},
};
use drover_workspace::{MergeRequest, Runner};
use tokio::runtime::Handle;

use super::{Files, command, running::Progress};
use crate::{Result, machine::Machine, run::remote_command::Stop};

pub(super) struct Merge {
    pub files: Files,
    pub machine: Machine,
    pub terms: MergeTerms,
    pub progress: Progress,
    pub stop: Stop,
    /// The last check that it has passed.
    pub passed: Option<ShellResult>,
}

impl Merge {
    pub fn carry_out(mut self, work_folder: &WorkFolder, style: MergeStyle, message: &str) -> Result<Done> {
        let MergeTerms { into, reviewed, skips_hooks, .. } = self.terms.clone();
        let request =
            MergeRequest { style, message, into: into.as_deref(), reviewed: reviewed.as_ref(), skips_hooks };
        let outcome = self.files.worktree(work_folder)?.land(&request, &mut self)?;
        Ok(Done::Merged { outcome, passed: self.passed })
    }

    fn run(&mut self, shell: Shell, folder: &Path) -> Result<ShellResult> {
        let shell = Shell { folder: folder.into(), ..shell };
        let running = command::run(shell, self.files.clone(), self.machine.clone(), self.stop.changed());
        let result = Handle::current().block_on(running)?;
        if result.end == ShellEnd::Stopped {
            return Err(Problem::new(
                ProblemCode::Stopped,
                "The merge was stopped.",
                "Try again when you want it done.",
            ));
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
                format!("Nothing was merged, as the set-up command failed.\n{output}"),
                "Mend it, then merge again.",
            )),
        }
    }

    fn needs_check(&self, tree: &str) -> bool {
        self.terms.check.is_some() && !self.terms.passed.iter().any(|passed| passed == tree)
    }

    fn check(&mut self, folder: &Path, tree: &str) -> Result<Option<MergeOutcome>> {
        let Some(shell) = self.terms.check.clone() else { return Ok(None) };
        let command = shell.command.clone();
        self.report("Running the check on the commit that would land.".to_owned());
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
