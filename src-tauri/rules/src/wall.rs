//! When a check or a set-up command that has failed at the sandbox's wall is worth a question to the user.

use drover_model::TaskRow;
use drover_protocol::{
    SettingKey, SettingSource,
    folder::{ShellEnd, ShellResult},
};

use crate::settings::{self, Settings};

/// A command that names another path each time stops its task no more often than this.
const WALLS_MAX: usize = 10;
const PATH_BYTES_MAX: usize = 500;

/// Returns the path to ask the user about. With none, the command's failure is an ordinary one.
pub fn to_ask_about<'a>(result: &'a ShellResult, task: &TaskRow, settings: &Settings) -> Option<&'a str> {
    let path = result.wall.as_deref()?;
    let has_failed = !matches!(result.end, ShellEnd::Exited(0) | ShellEnd::Stopped);
    let is_new = task.walls.iter().all(|wall| wall.path != path)
        && settings.sandbox_openings().iter().all(|opened| opened != path);
    let may_ask = task.is_open() && task.walls.len() < WALLS_MAX;
    (has_failed && is_new && may_ask && is_one_path(path)).then_some(path)
}

/// Says whether `sandbox_open` would take it as just this path. It comes from a program's output, so it can be anything.
fn is_one_path(path: &str) -> bool {
    path.len() <= PATH_BYTES_MAX
        && path.contains('/')
        && !path.contains(|c: char| c == ',' || c.is_control())
        && settings::parse(SettingKey::SandboxOpen, SettingSource::Task, path).is_ok_and(|read| read == path)
}

/// Says what a failed command lacked, for when the task does not stop to ask.
pub fn remark(path: &str) -> String {
    format!("It needs {path}, which the sandbox keeps from it. The setting sandbox_open can open that.")
}
