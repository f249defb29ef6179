//! Runs the set-up command or the check, and records which files it ran on and which it has left.

use drover_protocol::folder::{Checked, SHELL_TIME, Shell, ShellPurpose, ShellResult, WorkFolder};
use drover_workspace::{Checkpoint, Worktree};

use super::Files;
use crate::{
    Result,
    machine::Machine,
    run::{remote_command::blocking, shell},
    sandbox::Role,
};

/// A folder as it was before the command.
enum Before {
    /// With the tree of its work, for a check.
    Worktree(Box<Worktree>, Option<String>),
    Plain(Checkpoint),
}

/// Returns once its processes are gone. It is stopped when `stop` resolves.
pub(super) async fn run(
    shell: Shell,
    files: Files,
    machine: Machine,
    stop: impl Future,
) -> Result<ShellResult> {
    let Some(folder) = shell.work_folder.clone() else {
        return shell::run(shell, machine, Role::Works, SHELL_TIME, stop).await;
    };
    let (purpose, looking, looked_at) = (shell.purpose, files.clone(), folder.clone());
    let before = blocking(move || looking.before(&looked_at, purpose)).await?;
    let result = shell::run(shell, machine, Role::Works, SHELL_TIME, stop).await;
    let tree = blocking(move || files.after(&folder, purpose, before)).await.unwrap_or_else(|problem| {
        tracing::warn!("what a command has left is not known: {problem}");
        None
    });
    Ok(ShellResult { tree, ..result? })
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
