//! Runs the set-up command or the check, and records which files it ran on and which it has left.

use drover_protocol::folder::{SHELL_TIME, Shell, ShellPurpose, ShellResult, WorkFolder};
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
    Plain(WorkFolder, Checkpoint),
}

/// Returns once its processes are gone. It is stopped when `stop` resolves.
pub(super) async fn run(
    shell: Shell,
    files: Files,
    machine: Machine,
    stop: impl Future,
) -> Result<ShellResult> {
    let (purpose, work_folder, looking) = (shell.purpose, shell.work_folder.clone(), files.clone());
    let before =
        blocking(move || work_folder.map(|folder| looking.before(folder, purpose)).transpose()).await?;
    let result = shell::run(shell, machine, Role::Works, SHELL_TIME, stop).await;
    let tree = blocking(move || match before {
        Some(Before::Worktree(worktree, tree)) => worktree.after_command(purpose).map(|()| tree),
        Some(Before::Plain(folder, checkpoint)) => files.store(&folder).checked_tree(checkpoint).map(Some),
        None => Ok(None),
    });
    let tree =
        tree.await.inspect_err(|problem| tracing::warn!("what a command has left is not known: {problem}"));
    Ok(ShellResult { tree: tree.ok().flatten(), ..result? })
}

impl Files {
    fn before(&self, folder: WorkFolder, purpose: ShellPurpose) -> Result<Before> {
        if folder.worktree.is_none() {
            let checkpoint = self.store(&folder).now()?;
            return Ok(Before::Plain(folder, checkpoint));
        }
        let worktree = self.worktree(&folder)?;
        let tree = (purpose == ShellPurpose::Check).then(|| self.tree(&folder)).transpose()?;
        worktree.before_command(purpose)?;
        Ok(Before::Worktree(Box::new(worktree), tree))
    }
}
