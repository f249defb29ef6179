//! Describes the user's commands that run in a task's folder: the set-up command, the check and a wake-up's.

use std::path::PathBuf;

use drover_model::{RunKey, TaskRow};
use drover_protocol::{
    RunId,
    folder::{Shell, ShellPurpose},
};

use super::sandbox;
use crate::{Result, context::Context};

/// Tells the set-up command where the project's own checkout is.
const PROJECT_VARIABLE: &str = "DROVER_PROJECT";

/// Its processes carry the marker of `run`. What the checkpoint before the run `saved_by` could not hold is read-only.
pub fn describe(
    cx: &Context,
    task: &TaskRow,
    (purpose, command): (ShellPurpose, &str),
    folder: PathBuf,
    run: RunId,
    saved_by: Option<RunKey>,
) -> Result<Shell> {
    let current = cx.db.current_folder(task.id)?.filter(|current| folder.starts_with(&current.path));
    let has_checkpoints = cx.settings(task)?.takes_checkpoints();
    let work_folder = current.map(|current| cx.view().work_folder(&current)).transpose()?;
    let work_folder = work_folder.filter(|found| found.worktree.is_some() || has_checkpoints);
    let mut shell = Shell {
        run,
        command: command.to_owned(),
        purpose,
        folder,
        work_folder,
        env: Default::default(),
        sandbox: sandbox::containment(cx, task, saved_by)?,
        tries_old_tests: false,
    };
    if purpose == ShellPurpose::SetUp
        && let Some(branch) = shell.work_folder.as_ref().and_then(|found| found.worktree.as_ref())
    {
        shell.env.insert(PROJECT_VARIABLE.to_owned(), branch.project.to_string_lossy().into_owned());
    }
    Ok(shell)
}
