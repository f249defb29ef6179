//! Runs the set-up command or the check, and records which files it ran on and which it has left.

use drover_protocol::{
    Warning,
    folder::{Checked, SHELL_TIME, Shell, ShellEnd, ShellPurpose, ShellResult, WorkFolder},
};
use drover_workspace::{Checkpoint, Worktree};

use super::{Files, scan};
use crate::{
    Result,
    machine::Machine,
    run::{
        remote_command::{Stop, blocking},
        shell,
    },
    sandbox::Role,
};

/// A folder as it was before the command.
enum Before {
    /// With the tree of its work, for a check.
    Worktree(Box<Worktree>, Option<String>),
    Plain(Checkpoint),
}

/// Returns once its processes are gone.
pub(super) async fn run(shell: Shell, files: Files, machine: Machine, mut stop: Stop) -> Result<ShellResult> {
    let Some(folder) = shell.work_folder.clone() else {
        return shell::run(shell, machine, Role::Works, SHELL_TIME, stop.changed()).await;
    };
    let (purpose, looking, looked_at) = (shell.purpose, files.clone(), folder.clone());
    let tries_old_tests = shell.tries_old_tests && folder.worktree.is_some();
    let before = blocking(move || {
        // A crash may have left the old tests there.
        if tries_old_tests {
            looking.worktree(&looked_at)?.return_to_branch()?;
        }
        looking.before(&looked_at, purpose)
    })
    .await?;
    let mut result =
        shell::run(shell.clone(), machine.clone(), Role::Works, SHELL_TIME, stop.changed()).await;
    if let (Ok(passed), Before::Worktree(worktree, _)) = (&mut result, &before)
        && tries_old_tests
        && passed.end == ShellEnd::Exited(0)
    {
        passed.old_tests = with_old_tests(shell, worktree, machine, stop).await.unwrap_or_else(|problem| {
            tracing::warn!("the check did not run with the old tests: {problem}");
            None
        });
    }
    let tree = blocking(move || files.after(&folder, purpose, before)).await.unwrap_or_else(|problem| {
        tracing::warn!("what a command has left is not known: {problem}");
        None
    });
    Ok(ShellResult { tree, ..result? })
}

/// Runs the check again with the tests that the work has rewritten as they were. Returns a warning if it then fails.
async fn with_old_tests(
    shell: Shell,
    worktree: &Worktree,
    machine: Machine,
    mut stop: Stop,
) -> Result<Option<Warning>> {
    let (leaving, returning) = (worktree.clone(), worktree.clone());
    let left = blocking(move || {
        let Some(pending) = leaving.pending()? else { return Ok(None) };
        let Some((paths, warning)) = scan::rewritten_tests(&pending)? else { return Ok(None) };
        // What the first run has left must not count as work.
        leaving.after_command(ShellPurpose::Check)?;
        leaving.before_command(ShellPurpose::Check)?;
        Ok(leaving.leave_with_old(&paths)?.then_some(warning))
    })
    .await;
    let result = match left {
        Ok(Some(warning)) => {
            shell::run(shell, machine, Role::Works, SHELL_TIME, stop.changed()).await.map(|result| {
                matches!(result.end, ShellEnd::Exited(1..) | ShellEnd::TimedOut).then_some(warning)
            })
        }
        other => other,
    };
    blocking(move || returning.return_to_branch()).await.and(result)
}

impl Files {
    fn before(&self, folder: &WorkFolder, purpose: ShellPurpose) -> Result<Before> {
        if folder.worktree.is_none() {
            return self.store(folder).now().map(Before::Plain);
        }
        let tree = (purpose == ShellPurpose::Check).then(|| self.tree(folder)).transpose()?;
        let worktree = self.worktree(folder)?;
        worktree.before_command(purpose)?;
        Ok(Before::Worktree(Box::new(worktree), tree))
    }

    fn after(&self, folder: &WorkFolder, purpose: ShellPurpose, before: Before) -> Result<Option<Checked>> {
        match before {
            Before::Plain(checkpoint) => self.store(folder).checked_since(checkpoint).map(Some),
            Before::Worktree(worktree, tree) => {
                worktree.after_command(purpose)?;
                tree.map(|before| Ok(Checked { before, after: self.tree(folder)? })).transpose()
            }
        }
    }
}
