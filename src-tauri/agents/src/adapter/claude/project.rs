//! What a project's settings files forbid.
//!
//! Claude Code loads such a file whole or not at all, and never the uncommitted one in the user's own checkout.
//! So Drover reads them, and hands Claude Code the parts that only restrict.

use std::{
    collections::HashSet,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{
    checkouts::Checkouts,
    rules::{Effect, List},
};
use crate::json::Loose;

const SHARED: &str = ".claude/settings.json";
/// The user's own for one project. Its single values override those of the shared file.
const LOCAL: &str = ".claude/settings.local.json";

/// Single settings, each with the value at which it restricts.
fn switches() -> [(&'static str, Value); 15] {
    [
        ("disableSkillShellExecution", json!(true)),
        ("permissions.blockReadsOutsideWorkingDirectories", json!(true)),
        ("permissions.blockWritesOutsideWorkingDirectories", json!(true)),
        ("permissions.disableAutoMode", json!("disable")),
        ("permissions.disableBypassPermissionsMode", json!("disable")),
        ("sandbox.allowUnsandboxedCommands", json!(false)),
        ("sandbox.autoAllowBashIfSandboxed", json!(false)),
        ("sandbox.credentials.preset", json!("standard")),
        ("sandbox.enableWeakerNestedSandbox", json!(false)),
        ("sandbox.enableWeakerNetworkIsolation", json!(false)),
        ("sandbox.enabled", json!(true)),
        ("sandbox.failIfUnavailable", json!(true)),
        ("sandbox.network.allowAllUnixSockets", json!(false)),
        ("sandbox.network.allowLocalBinding", json!(false)),
        ("sandbox.network.covers", json!("everything")),
    ]
}

/// The sandbox's lists of what it refuses or asks about.
const PATH_LISTS: [&str; 5] = [
    "sandbox.credentials.files",
    "sandbox.filesystem.ask",
    "sandbox.filesystem.deny",
    "sandbox.filesystem.denyRead",
    "sandbox.filesystem.denyWrite",
];
const OTHER_LISTS: [&str; 4] = [
    "sandbox.credentials.envVars",
    "sandbox.network.ask",
    "sandbox.network.deniedDomains",
    "sandbox.network.deny",
];

struct File {
    /// The folder that holds its `.claude`.
    folder: PathBuf,
    name: &'static str,
    settings: Value,
}

impl File {
    /// A file that may hold restrictions is never skipped, so the error says why the run must not start.
    fn read(folder: &Path, name: &'static str) -> Result<Option<Self>, String> {
        let path = folder.join(name);
        let refusal = |cause: String| {
            format!(
                "Drover could not read {}, which may hold deny rules: {cause}. Correct the file or remove it.",
                path.display()
            )
        };
        // Opening a pipe would block.
        let bytes =
            match path.metadata().and_then(|file| file.is_file().then(|| std::fs::read(&path)).transpose()) {
                Ok(bytes) => bytes.unwrap_or_default(),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    Vec::new()
                }
                Err(error) => return Err(refusal(error.to_string())),
            };
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Ok(None);
        }
        let settings: Value = json5::from_str(text).map_err(|error| refusal(error.to_string()))?;
        for effect in Effect::ALL {
            if !matches!(settings["permissions"][effect.key()], Value::Null | Value::Array(_)) {
                return Err(refusal(format!("permissions.{} is not a list", effect.key())));
            }
        }
        Ok(Some(Self { folder: folder.to_owned(), name, settings }))
    }

    fn get(&self, key: &str) -> &Value {
        key.split('.').fold(&self.settings, |value, part| &value[part])
    }

    /// The folders that its paths start from. Claude Code itself takes the one that it starts in.
    fn anchors(&self, checkouts: &Checkouts) -> Vec<PathBuf> {
        let mut anchors = checkouts.in_both(&self.folder);
        anchors.extend(
            checkouts.starts().into_iter().filter(|start| !anchors.contains(start)).collect::<Vec<_>>(),
        );
        anchors
    }
}

#[derive(Default)]
pub struct Restrictions {
    pub rules: Vec<List>,
    /// The rules and all other restrictions, as a settings file. Null if there are none.
    pub settings: Value,
    /// The files with hooks that could refuse a tool call.
    pub with_guard_hooks: Vec<PathBuf>,
}

impl Restrictions {
    pub fn read(checkouts: &Checkouts, trusted: bool) -> Result<Self, String> {
        let mut files = Vec::new();
        // In a repository at the home folder, `.claude` holds the user's settings and not the project's.
        for (folder, name) in checkouts.all().flat_map(|folder| [(folder, SHARED), (folder, LOCAL)]) {
            if name == LOCAL || Some(folder) != checkouts.home.as_deref() {
                files.extend(File::read(folder, name)?);
            }
        }
        let mut found = Self::default();
        for file in &files {
            let path = file.folder.join(file.name);
            let origin = path.display().to_string();
            found.rules.extend(List::both(&file.settings, &origin, &file.anchors(checkouts), checkouts));
            if !file.get("hooks.PreToolUse").list().is_empty() {
                found.with_guard_hooks.push(path);
            }
        }
        found.copy_rules();
        found.copy_switches(&files);
        found.copy_sandbox_lists(&files, checkouts);
        // A copy would outrank the project's own exceptions to its sandbox, which a trusted one may make.
        if trusted
            && loads_whole_sandbox(&files, checkouts)
            && let Some(settings) = found.settings.as_object_mut()
        {
            settings.remove("sandbox");
        }
        Ok(found)
    }

    /// An exception lifts the rules before it, and must not lift another file's. So one file's exceptions are
    /// kept, in first place.
    fn copy_rules(&mut self) {
        for effect in Effect::ALL {
            let lists = || self.rules.iter().filter(|list| list.effect == effect);
            let first = lists().find(|list| list.has_exceptions()).map(|list| list.portable(true));
            let mut others: Vec<_> = lists()
                .filter(|list| Some(list.portable(true)) != first)
                .flat_map(|list| list.portable(false))
                .collect();
            let mut seen = HashSet::new();
            others.retain(|rule| seen.insert(rule.clone()));
            let rules = first.into_iter().flatten().chain(others).map(Value::from);
            extend(&mut self.settings, &format!("permissions.{}", effect.key()), rules);
        }
    }

    fn copy_switches(&mut self, files: &[File]) {
        for (key, strict) in switches() {
            let is_local = files.iter().any(|file| file.name == LOCAL && !file.get(key).is_null());
            let mut deciding = files.iter().filter(|file| file.name == LOCAL || !is_local);
            if deciding.any(|file| *file.get(key) == strict) {
                *slot(&mut self.settings, key) = strict;
            }
        }
    }

    fn copy_sandbox_lists(&mut self, files: &[File], checkouts: &Checkouts) {
        for file in files {
            // A masked credential is still sent to some hosts, which a project may not choose.
            let entries = |key| {
                file.get(key).list().iter().filter(|entry| entry["mode"].is_null() || entry["mode"] == "deny")
            };
            for key in PATH_LISTS {
                let anchored = entries(key).flat_map(|entry| with_absolute_paths(entry, file, checkouts));
                extend(&mut self.settings, key, anchored);
            }
            for key in OTHER_LISTS {
                extend(&mut self.settings, key, entries(key).cloned());
            }
        }
    }
}

/// Whether the files that Claude Code loads by itself say all that any file says of the sandbox.
fn loads_whole_sandbox(files: &[File], checkouts: &Checkouts) -> bool {
    let main_root = checkouts.own.first().or(checkouts.working.first());
    let is_loaded = |file: &File| {
        Some(&file.folder) == checkouts.working.last()
            || (file.name == LOCAL && Some(&file.folder) == main_root)
    };
    let mut sandboxes = files.iter().map(|file| file.get("sandbox")).filter(|sandbox| !sandbox.is_null());
    sandboxes.all(|sandbox| files.iter().any(|file| is_loaded(file) && file.get("sandbox") == sandbox))
}

/// A sandbox entry is a path or has one. Unlike in a rule, `/x` is absolute there.
fn with_absolute_paths(entry: &Value, file: &File, checkouts: &Checkouts) -> Vec<Value> {
    let Some(path) = entry.filled().or(entry["path"].filled()) else { return vec![entry.clone()] };
    let places = match (path.strip_prefix("~/"), &checkouts.home) {
        (Some(rest), Some(home)) => vec![home.join(rest)],
        _ if path.starts_with('~') => return vec![entry.clone()],
        _ => file.anchors(checkouts).iter().map(|anchor| anchor.join(path)).collect(),
    };
    let with_path = |place: PathBuf| {
        let place = json!(place.components().collect::<PathBuf>().to_string_lossy());
        let mut entry = entry.clone();
        *if entry.is_object() { &mut entry["path"] } else { &mut entry } = place;
        entry
    };
    places.iter().flat_map(|place| checkouts.in_both(place)).map(with_path).collect()
}

fn slot<'a>(settings: &'a mut Value, key: &str) -> &'a mut Value {
    key.split('.').fold(settings, |value, part| &mut value[part])
}

/// Adds to the list at `key`, which is made only if there is something to put in it.
pub fn extend(settings: &mut Value, key: &str, entries: impl Iterator<Item = Value>) {
    for entry in entries {
        match slot(settings, key) {
            Value::Array(list) => list.push(entry),
            empty => *empty = json!([entry]),
        }
    }
}
