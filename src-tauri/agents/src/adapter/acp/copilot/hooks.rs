//! Drover's hook in Copilot CLI, and the hooks of the project.
//!
//! Those in `.github/hooks` always run. Those in the project's settings run if the user has trusted the folder in
//! Copilot CLI itself.

use std::path::{Path, PathBuf};

use drover_protocol::{
    FailureReason,
    session::{Failure, Launch},
};
use serde_json::json;

use crate::{
    adapter::{
        Invocation, LaunchContext,
        checkouts::Checkouts,
        guard::{self, ProjectHooks},
        hook,
        launch_context::SERVER,
    },
    json::Loose,
    settings::{self, folder},
};

const SETTINGS: [&str; 4] = [
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];

/// A plugin is the only way to give it a hook for one process.
pub fn add_ours(invocation: &mut Invocation, context: &LaunchContext) {
    let command = hook::command(context);
    let hook =
        json!({"type": "command", "matcher": "bash|powershell", "bash": command, "powershell": command});
    invocation.add_file("plugin.json", json!({"name": SERVER, "hooks": "hooks.json"}));
    invocation.add_file(
        "hooks.json",
        json!({"version": 1, "hooks": {"preToolUse": [hook], "postToolUse": [hook]}}),
    );
    invocation.args.push(format!("--plugin-dir={}", context.private.display()));
}

/// Fails if an untrusted project's hooks would run, or if a hook that guards the user's own checkout would not.
pub fn check_project(launch: &Launch, checkouts: &Checkouts, home: Option<&Path>) -> Result<(), Failure> {
    let config = match home {
        Some(home) => settings::read_json(&home.join("config.json"))?,
        None => json!({}),
    };
    let trusted: Vec<_> = config["trustedFolders"].list().iter().filter_map(Loose::filled).collect();
    let loaded = files_with_hooks(&checkouts.working, &trusted)?;
    if let Some(path) = loaded.first().filter(|_| !launch.trust_repo_config) {
        let words = format!(
            "Copilot CLI would run the hooks in {}, and has no way to leave them out. Trust the project \
             (trust_repo_config), or give the task to an agent on another CLI.",
            path.display()
        );
        return Err(Failure::new(FailureReason::Config, words));
    }
    let mut files = Vec::new();
    for (paths, can_load) in [(files_with_hooks(&checkouts.own, &trusted)?, false), (loaded, true)] {
        for path in paths {
            // Copilot CLI runs no hook from a file that it cannot read.
            let settings = settings::read_json(&path).unwrap_or_default();
            files.push(ProjectHooks::new(path, &settings, can_load));
        }
    }
    guard::check_project_hooks(launch, &files)
}

/// The files whose hooks it runs when it starts in the last of `folders`.
fn files_with_hooks(folders: &[PathBuf], trusted: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    let reads_settings = folders.last().is_some_and(|start| trusted.iter().any(|it| start.starts_with(it)));
    let mut files = Vec::new();
    for top in folders {
        // The folder is also a common place for git's own hooks, which are not JSON.
        for path in folder::search(&top.join(".github/hooks"), "json") {
            files.push(path?);
        }
        for path in SETTINGS.iter().map(|name| top.join(name)).filter(|_| reads_settings) {
            if settings::read_json(&path)?.to_string().contains("\"hooks\"") {
                files.push(path);
            }
        }
    }
    Ok(files)
}
