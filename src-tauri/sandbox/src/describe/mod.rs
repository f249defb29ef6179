//! Works out what a run may touch, from what is on this machine.
//!
//! The innermost entry of a plan decides about a path. Of two entries for the same path the later one does, so the steps
//! of `describe` go from the general to the particular.

mod caches;
mod clis;
mod credentials;
mod machine;
mod project;
mod variables;

use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{Containment, KnownAgent, RuntimeKind};

pub use self::project::open_repository;
pub(crate) use self::project::others_worktrees;
use crate::{Access, Env, Plan, plan::real_path};

/// What is to run.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub path: &'a Path,
    /// The user's own arguments, which may name files.
    pub args: &'a [String],
    /// `None` for a check or another command of the user's.
    pub cli: Option<RuntimeKind>,
    pub known: Option<&'a KnownAgent>,
    /// The variables that the user has given this agent, which are never hidden.
    pub own_env: &'a Env,
}

pub struct Request<'a> {
    pub program: Program<'a>,
    pub containment: &'a Containment,
    /// The environment that it would have with no sandbox.
    pub env: &'a Env,
    /// Where it starts, as a real path.
    pub folder: &'a Path,
    /// The folder that it works on, which is `folder` or the repository around that.
    pub top: &'a Path,
    pub is_read_only: bool,
    /// The task's own temp folder.
    pub temp: &'a Path,
    /// Drover's data folder.
    pub data: &'a Path,
    /// More files that it has to read, such as the user's own checkout.
    pub reads: Vec<PathBuf>,
    /// What Drover itself puts inside, by real path.
    pub places: Vec<(PathBuf, Access)>,
}

/// The user's folders, as the run's environment has them.
struct Folders<'a> {
    env: &'a Env,
    home: PathBuf,
}

impl Folders<'_> {
    /// Returns the whole path that a variable holds.
    fn named(&self, variable: &str) -> Option<PathBuf> {
        self.env.get(variable).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// Returns where a path under the home folder really is, given the variables that move such folders.
    fn at(&self, path: &str) -> PathBuf {
        const MOVABLE: [(&str, &str); 7] = [
            (".config", "XDG_CONFIG_HOME"),
            (".cache", "XDG_CACHE_HOME"),
            (".local/share", "XDG_DATA_HOME"),
            (".local/state", "XDG_STATE_HOME"),
            (".cargo", "CARGO_HOME"),
            (".gradle", "GRADLE_USER_HOME"),
            ("go", "GOPATH"),
        ];
        let moved = MOVABLE.iter().find_map(|(usual, variable)| {
            Some(self.named(variable)?.join(Path::new(path).strip_prefix(usual).ok()?))
        });
        moved.unwrap_or_else(|| self.home.join(path))
    }

    /// Reads a path as the user types it.
    fn typed(&self, path: &str) -> PathBuf {
        self.home.join(Path::new(path).strip_prefix("~").unwrap_or(Path::new(path)))
    }

    fn on_path(&self) -> Vec<PathBuf> {
        let folders = self.env.get("PATH").into_iter().flat_map(std::env::split_paths);
        folders.filter(|folder| folder.is_absolute()).collect()
    }
}

/// Makes the plan for a request. It also makes the folders that have to be writable and are missing, such as a package
/// cache, as the run could not.
pub fn describe(request: &Request) -> Plan {
    let home = request.env.get("HOME").map(PathBuf::from).or_else(std::env::home_dir);
    let folders = Folders { env: request.env, home: real_path(&home.unwrap_or_default()) };
    let mut plan = Plan {
        folder: request.folder.into(),
        home: folders.home.clone(),
        data: request.data.into(),
        ..Plan::default()
    };
    let needs = clis::needs(request.program, &folders);
    let opened = opened_paths(request.containment, &folders);

    machine::cover_shared_folders(&mut plan, request, &folders);
    caches::open(&mut plan, request, &folders);
    needs.open(&mut plan);
    machine::protect_programs(&mut plan, request, &folders);
    let registry_settings = credentials::hide(&mut plan, request, &folders, &needs);
    plan.env = variables::for_run(request, &needs, &registry_settings);
    credentials::hide_in_shell_files(&mut plan, request, &folders);
    plan.set(request.data, Access::Hidden);
    // A command that runs outside names it by this path, and Codex's own sandbox does not start unless it is there.
    plan.set(request.temp, Access::Write);
    project::open(&mut plan, request);
    for path in opened.iter().filter(|path| !request.is_read_only || !path.starts_with(request.top)) {
        // No setting opens Drover's own data.
        if !path.starts_with(request.data) {
            plan.set(path, Access::Write);
        }
    }
    machine::hide_sockets(&mut plan, request, &opened);
    plan.places.extend(request.places.iter().cloned());
    plan
}

/// Lists the real paths that the user has opened. One in `sandbox_open` is made if it is missing.
fn opened_paths(containment: &Containment, folders: &Folders) -> Vec<PathBuf> {
    let is_path = |typed: &&String| typed.starts_with(['/', '~']);
    let mut paths = Vec::new();
    for path in containment.opened.iter().filter(is_path).map(|typed| real_path(&folders.typed(typed))) {
        // Elsewhere it is more likely the socket of a server that is not running.
        if path.starts_with(&folders.home) && !path.exists() {
            make(&path);
        }
        paths.push(path);
    }
    // A rule with a wildcard before its end cannot be told to the operating system. It still covers commands and edits.
    for rule in containment.write_rules.iter().filter(is_path) {
        let path = rule.strip_suffix("/**").or(rule.strip_suffix("/*")).unwrap_or(rule);
        paths.push(real_path(&folders.typed(path)));
    }
    paths
}

/// Makes an empty file if the name is like a file's, and otherwise a folder.
fn make(path: &Path) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_file = path.extension().is_some_and(|ending| ending != "d")
        || ["rc", "history", "log", "ignore"].iter().any(|ending| name.ends_with(ending)) && name != "src";
    let made = match path.parent() {
        Some(parent) if is_file => fs::create_dir_all(parent).and_then(|()| fs::write(path, "")),
        _ => fs::create_dir_all(path),
    };
    if let Err(error) = made {
        tracing::warn!("{} cannot be made, so the sandbox lacks it: {error}", path.display());
    }
}

/// Makes a folder writable, and first makes it if it is missing.
fn make_writable(plan: &mut Plan, folder: &Path) {
    if let Err(error) = fs::create_dir_all(folder) {
        tracing::warn!("{} cannot be made, so the sandbox lacks it: {error}", folder.display());
    }
    plan.set(folder, Access::Write);
}

/// Says whether the user has pointed the task at this path, by making its folder a project. That does not go for a
/// project that holds the whole home folder.
fn is_part_of_project(path: &Path, request: &Request, folders: &Folders) -> bool {
    !folders.home.starts_with(request.top) && real_path(path).starts_with(request.top)
}
