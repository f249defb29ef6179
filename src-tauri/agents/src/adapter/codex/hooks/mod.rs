//! Drover's hooks in Codex. The adapter writes a plan into the run's folder, and `process` follows it.
//!
//! | Event | Drover's hook |
//! |---|---|
//! | `PreToolUse` | Refuses a forbidden command. Changes any other, so that Codex asks about it |
//! | `PermissionRequest` | Runs the user's hooks for this event, and passes on only a denial |
//! | `PostToolUse` | Tells the agent when a command has met the wall of Drover's sandbox |
//! | `PreModelRequest` | Holds back a request that would be paid with credits, while the adapter ends the run |

pub mod fence;
pub mod process;

use std::path::Path;

use drover_protocol::{
    Guard,
    session::{Failure, Launch},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::rules::Rule;
use crate::{
    adapter::{LaunchContext, guard, hook},
    json::Loose,
};

pub const PLAN_FILE: &str = "codex-hooks.json";
/// Codex kills what a command has put in the background as soon as its shell exits. With this in front the shell
/// stays, and Codex takes it for a command that is still running.
const OUTLIVE_JOBS: &str = "trap wait EXIT; ";

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub rules: Vec<Rule>,
    /// The run has a sandbox, so commands get the fence.
    pub sandboxed: bool,
    pub permission_hooks: Vec<PermissionHook>,
}

/// One of the user's `PermissionRequest` hooks. Left to Codex, it could allow a call in Drover's place.
#[derive(Serialize, Deserialize)]
pub struct PermissionHook {
    matcher: String,
    command: String,
    timeout_s: u64,
}

/// The settings that add Drover's hooks. A JSON string is also a TOML one.
pub fn settings(launch: &Launch, context: &LaunchContext) -> Vec<String> {
    let command = json!(format!("{} {}", hook::command(context), hook::quote(context.private)));
    let setting = |event: &str, matcher: &str| {
        format!("hooks.{event}=[{{{matcher}hooks=[{{type='command',command={command}}}]}}]")
    };
    let mut settings = vec![setting("PreToolUse", "matcher='^Bash$',"), setting("PermissionRequest", "")];
    if launch.sandbox.is_some() {
        settings.push(setting("PostToolUse", "matcher='^Bash$',"));
    }
    if !launch.paid_overage {
        settings.push(setting("PreModelRequest", ""));
    }
    settings
}

/// The hooks that Codex has found, as `hooks/list` gives them.
pub struct Listed<'a> {
    pub hooks: &'a [Value],
    pub launch: &'a Launch,
}

impl Listed<'_> {
    /// An administrator or the user can turn all hooks off.
    pub fn has_ours(&self) -> bool {
        self.hooks.iter().any(is_ours)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.hooks.iter().any(|hook| Path::new(hook["sourcePath"].text()) == path)
    }

    fn is_trusted_by_drover(&self, hook: &Value) -> bool {
        is_ours(hook) || (self.launch.trust_repo_config && hook["source"] == "project")
    }

    /// The user's `PermissionRequest` hooks that Codex would have run.
    pub fn permission_hooks(&self) -> Result<Vec<PermissionHook>, Failure> {
        let would_run = |hook: &&Value| {
            hook["enabled"] == true && (hook["trustStatus"] == "trusted" || self.is_trusted_by_drover(hook))
        };
        let mut hooks = Vec::new();
        for hook in self.hooks.iter().filter(|hook| could_answer(hook)).filter(would_run) {
            if let Some(command) = hook["command"].filled() {
                hooks.push(PermissionHook {
                    matcher: hook["matcher"].text().to_owned(),
                    command: command.to_owned(),
                    timeout_s: hook["timeoutSec"].count().unsigned_abs(),
                });
            } else {
                let words = format!(
                    "The PermissionRequest hook in {} would be off. It could allow a call in Drover's place, and \
                     Drover can run such a hook itself only if it is a command.",
                    hook["sourcePath"].text()
                );
                guard::require_waiver(self.launch, Guard::CodexHooks, words)?;
            }
        }
        Ok(hooks)
    }

    /// Codex skips a hook until its hash is trusted.
    pub fn states(&self, plan: &Plan) -> Map<String, Value> {
        let state = |hook: &Value| {
            let is_idle = is_ours(hook) && is_for_permission(hook) && plan.permission_hooks.is_empty();
            if is_idle || could_answer(hook) {
                return Some(json!({"enabled": false}));
            }
            self.is_trusted_by_drover(hook).then(|| json!({"trusted_hash": hook["currentHash"]}))
        };
        self.hooks.iter().filter_map(|hook| Some((hook["key"].text().to_owned(), state(hook)?))).collect()
    }
}

fn is_ours(hook: &Value) -> bool {
    hook["source"] == "sessionFlags" && hook["command"].text().contains(hook::SUBCOMMAND)
}

fn is_for_permission(hook: &Value) -> bool {
    hook["eventName"] == "permissionRequest"
}

/// Codex does not wait for an `async` hook, and runs an administrator's whatever Drover says.
fn could_answer(hook: &Value) -> bool {
    is_for_permission(hook) && !is_ours(hook) && hook["async"] != true && hook["isManaged"] != true
}
