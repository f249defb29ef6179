//! The user's own commands, such as the check, and how they end.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::WorkFolder;
use crate::{Containment, MINUTE, Millis, RunId, Warning};

/// The longest that a `Job::Shell` may take.
pub const SHELL_TIME: Millis = 30 * MINUTE;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShellPurpose {
    #[default]
    Wakeup,
    SetUp,
    Check,
}

/// A command of the user's, run under a keeper.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    /// Its processes carry this run's marker.
    pub run: RunId,
    pub command: String,
    #[serde(default)]
    pub purpose: ShellPurpose,
    pub folder: PathBuf,
    /// The task's folder, if it is a worktree or has checkpoints.
    pub work_folder: Option<WorkFolder>,
    /// On top of Drover's environment.
    pub env: BTreeMap<String, String>,
    /// `None` if the user has turned the sandbox off.
    pub sandbox: Option<Containment>,
    /// If this check passes on work that has changed tests, it runs once more with those as they were at the start.
    #[serde(default)]
    pub tries_old_tests: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShellResult {
    pub end: ShellEnd,
    /// The end of what it printed on both streams, with secrets hidden.
    pub output: String,
    /// If it failed at the sandbox's wall: the path or socket that it needed, as `sandbox_open` takes it.
    pub wall: Option<String>,
    /// Set for a check, unless nothing records the folder's files.
    pub tree: Option<Checked>,
    /// Set if the check has passed, but fails with the tests as they were at the start.
    pub old_tests: Option<Warning>,
}

/// The ids of the files that a check ran on, and of those that it left. They differ if something changed meanwhile.
#[derive(Debug, Clone, PartialEq)]
pub struct Checked {
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShellEnd {
    /// With 128 plus the signal, if one ended it.
    Exited(i32),
    TimedOut,
    Stopped,
}
