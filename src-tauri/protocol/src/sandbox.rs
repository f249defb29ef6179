//! What the engine says about the sandbox of a run or a command.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::TaskId;

/// The engine's half of a sandbox's description. The host adds what it knows of the machine. Clients never see it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Containment {
    /// Its temp folder lasts from turn to turn.
    pub task: TaskId,
    /// The files and folders in the task's folder that its checkpoint does not hold, which are therefore read-only.
    pub unsaved: Vec<PathBuf>,
    /// What the user has opened with `sandbox_open`: paths, and the names of variables.
    pub opened: Vec<String>,
    /// The paths of the user's `write:` allow rules, as they were typed.
    pub write_rules: Vec<String>,
}
