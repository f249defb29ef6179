//! What a project's settings files forbid.
//!
//! Claude Code loads such a file whole or not at all, and only some of those in the user's own checkout. So Drover
//! reads them, and hands Claude Code the parts that only restrict.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use drover_protocol::session::Failure;
use serde_json::{Value, json};

use super::rules::{Effect, List};
use crate::{
    adapter::{checkouts::Checkouts, guard::ProjectHooks},
    json::Loose,
    settings,
};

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

/// Says whether a settings file holds nothing but deny and ask rules. Those apply without trust, so it needs none.
pub fn only_restricts(path: &Path) -> bool {
    let restricts = |(key, value): (&String, &Value)| match key.as_str() {
        "$schema" => true,
        "permissions" => value.as_object().is_some_and(|lists| {
            lists.iter().all(|(name, rules)| name == "deny" || name == "ask" || *rules == json!([]))
        }),
        _ => false,
    };
    settings::read_json(path).is_ok_and(|read| read.as_object().is_some_and(|all| all.iter().all(restricts)))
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
    /// A file that is not there has null for its settings.
    fn read(folder: &Path, name: &'static str) -> Result<Self, Failure> {
        let path = folder.join(name);
        let settings = settings::read_json(&path)?;
        for key in Effect::ALL.map(Effect::key) {
            if !matches!(settings["permissions"][key], Value::Null | Value::Array(_)) {
                return Err(settings::unreadable(path.display(), format!("permissions.{key} is not a list")));
            }
        }
        Ok(Self { folder: folder.to_owned(), name, settings })
    }

    /// Whether Claude Code loads it for the run of a trusted project.
    fn is_loaded(&self, checkouts: &Checkouts) -> bool {
        let main_root = checkouts.own.first().or(checkouts.working.first());
        Some(&self.folder) == checkouts.working.last()
            || (self.name == LOCAL && Some(&self.folder) == main_root)
    }

    fn get(&self, key: &str) -> &Value {
        key.split('.').fold(&self.settings, |value, part| &value[part])
    }

    /// The folders that its paths start from. Claude Code itself takes the one that it starts in.
    fn anchors(&self, checkouts: &Checkouts) -> Vec<PathBuf> {
        let mut anchors = checkouts.in_both(&self.folder);
        for start in checkouts.starts() {
            if !anchors.contains(&start) {
                anchors.push(start);
            }
        }
        anchors
    }
}

#[derive(Default)]
pub struct Restrictions {
    pub rules: Vec<List>,
    /// The rules and all other restrictions, as a settings file. Null if there are none.
    pub settings: Value,
    pub hooks: Vec<ProjectHooks>,
}

impl Restrictions {
    pub fn read(checkouts: &Checkouts, trusted: bool) -> Result<Self, Failure> {
        let mut files = Vec::new();
        // In a repository at the home folder, `.claude` holds the user's settings and not the project's.
        for (folder, name) in checkouts.all().flat_map(|folder| [(folder, SHARED), (folder, LOCAL)]) {
            if name == LOCAL || Some(folder) != checkouts.home.as_deref() {
                files.push(File::read(folder, name)?);
            }
        }
        let mut found = Self::default();
        for file in &files {
            let path = file.folder.join(file.name);
            let origin = path.display().to_string();
            found.rules.extend(List::both(&file.settings, &origin, &file.anchors(checkouts), checkouts));
            let is_loaded = file.is_loaded(checkouts);
            let is_left_behind = !is_loaded && Some(&file.folder) == checkouts.own.last();
            // Claude Code alone would not run the hooks of the other files either.
            if !trusted || is_loaded || is_left_behind {
                found.hooks.push(ProjectHooks::new(path, &file.settings, !is_left_behind));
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
    let mut sandboxes = files.iter().map(|file| file.get("sandbox")).filter(|sandbox| !sandbox.is_null());
    sandboxes
        .all(|sandbox| files.iter().any(|file| file.is_loaded(checkouts) && file.get("sandbox") == sandbox))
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
        if !entry.is_object() {
            return place;
        }
        entry["path"] = place;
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
