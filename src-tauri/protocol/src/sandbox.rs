//! What the engine says about the sandbox of a run or a command.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Problem, TaskId};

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

plain! {
    pub struct GetSandbox {}

    pub struct SandboxStatus {
        /// The global setting. A project or a task may have its own.
        pub enabled: bool,
        /// Why it cannot work on this machine, and the cure.
        pub problem: Option<Problem>,
    }

    /// Turns the sandbox off for all tasks, and resumes this one, which waits because the sandbox cannot work.
    pub struct RunWithoutSandbox {
        pub task: TaskId,
    }

    /// Opens what the task's check or set-up command needs, in its project from now on, and runs that command again.
    pub struct OpenInSandbox {
        pub task: TaskId,
    }
}
