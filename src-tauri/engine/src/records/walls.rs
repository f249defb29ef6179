//! What the sandbox has kept from a task's check or set-up command.

use drover_model::{Alert, TaskRow, Wall};
use drover_protocol::{SettingKey, TaskId, folder::ShellResult};
use drover_rules::wall;

use crate::{Result, context::Context};

/// Holds the task for the user if the command in the setting `command` has failed at a new wall. Says whether it has.
pub fn hold_if_new(
    cx: &mut Context,
    task: TaskId,
    command: SettingKey,
    result: &ShellResult,
) -> Result<bool> {
    let task: TaskRow = cx.db.get(task)?;
    let Some(path) = wall::to_ask_about(result, &task, &cx.settings(&task)?) else { return Ok(false) };
    cx.update_task(task.id, |task| task.walls.push(Wall { path: path.to_owned(), command }))?;
    cx.raise_alert(task.id, Alert::SandboxWall)?;
    Ok(true)
}
