//! Makes a run wait for the user if it would lose a protection that they have set up in their CLI.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use drover_protocol::{
    Guard,
    session::{Failure, Launch},
};
use serde_json::Value;

use crate::json::Loose;

/// The events whose hooks can refuse a tool call, in each CLI's spelling.
const GUARD_EVENTS: [&str; 4] = ["PreToolUse", "preToolUse", "PermissionRequest", "permissionRequest"];

/// Fails unless the user has agreed to do without `guard`. `words` say what would be lost, and why.
pub fn require_waiver(launch: &Launch, guard: Guard, words: impl Into<String>) -> Result<(), Failure> {
    if launch.waived_guards.contains(&guard) { Ok(()) } else { Err(Failure::guard_lost(guard, words)) }
}

/// The hooks in one of a project's files that can refuse a tool call.
pub struct ProjectHooks {
    path: PathBuf,
    hooks: Vec<Value>,
    /// The CLI loads this file for the run if the project is trusted.
    pub can_load: bool,
}

impl ProjectHooks {
    pub fn new(path: PathBuf, settings: &Value, can_load: bool) -> Self {
        let hooks = GUARD_EVENTS.iter().flat_map(|event| settings["hooks"][event].list()).cloned().collect();
        Self { path, hooks, can_load }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Fails if one of these hooks would not run, and the user has not agreed to that.
pub fn check_project_hooks(launch: &Launch, files: &[ProjectHooks]) -> Result<(), Failure> {
    let loadable: HashSet<_> =
        files.iter().filter(|file| file.can_load).flat_map(|file| &file.hooks).collect();
    for file in files.iter().filter(|file| !file.hooks.is_empty()) {
        let cause = if !file.hooks.iter().all(|hook| loadable.contains(hook)) {
            "The CLI does not load them in the folder that this run works in. Run the task in your own checkout to \
             keep them."
        } else if !launch.trust_repo_config {
            "They are programs, so they are off until you trust the project."
        } else {
            continue;
        };
        let words = format!("The hooks in {} can refuse a tool call. {cause}", file.path.display());
        require_waiver(launch, Guard::ProjectHooks, words)?;
    }
    Ok(())
}
