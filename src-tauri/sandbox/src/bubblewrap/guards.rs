//! Notices when a running sandbox lacks a mount that should guard a path.
//!
//! A mount belongs to a file, and not to its name. When a program outside replaces the file, as git does whenever it
//! writes its settings, the kernel drops the mount. The new file is then writable or visible until it is mounted again.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{Access, Plan, describe::others_worktrees, plan::real_path};

/// Tells a file from another that has taken its name. The time is needed because numbers are soon used again.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Identity {
    device: u64,
    number: u64,
    created: Option<SystemTime>,
}

impl Identity {
    #[cfg(target_os = "linux")]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let found = path.metadata().ok()?;
        Some(Self { device: found.dev(), number: found.ino(), created: found.created().ok() })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(_path: &Path) -> Option<Self> {
        None
    }
}

struct Guard {
    access: Access,
    /// The file that was at its path at the last look.
    seen: Option<Identity>,
}

impl Guard {
    /// Says whether a new secret lies where the run is meant to write, as in a project of dotfiles that the home folder
    /// links to.
    fn is_for_runs_own(&self, plan: &Plan, path: &Path) -> bool {
        self.access == Access::Hidden && *plan.place_of(&real_path(path)).1 == Access::Write
    }
}

/// The paths that only a mount of their own keeps from a run.
pub struct Guards(BTreeMap<PathBuf, Guard>);

impl Guards {
    /// It has to be called before the sandbox starts, so that no change is missed.
    pub fn of(plan: &Plan) -> Self {
        let mut guards = BTreeMap::new();
        for (path, access) in &plan.places {
            let is_guard = match access {
                Access::Hidden | Access::Text(_) => true,
                Access::Read => is_in_writable_folder(plan, path),
                _ => false,
            };
            if is_guard {
                guards.insert(path.clone(), Guard { access: access.clone(), seen: Identity::of(path) });
            }
        }
        for path in &plan.missing_secrets {
            guards.insert(path.clone(), Guard { access: Access::Hidden, seen: None });
        }
        Self(guards)
    }

    /// Lists the paths that have another file than at the last call, with the access that each is to have.
    pub fn take_lapsed(&mut self, plan: &Plan) -> Vec<(PathBuf, Access)> {
        // Until the repository has a folder of worktrees to guard as a whole, each new one in it needs a guard.
        if let Some(folder) = plan.worktrees.as_ref().filter(|folder| !self.0.contains_key(*folder)) {
            for worktree in others_worktrees(plan, folder) {
                self.0.entry(worktree).or_insert(Guard { access: Access::Read, seen: None });
            }
        }
        let mut lapsed = Vec::new();
        self.0.retain(|path, guard| {
            let now = Identity::of(path);
            if now.is_some() && now != guard.seen && !guard.is_for_runs_own(plan, path) {
                lapsed.push((path.clone(), guard.access.clone()));
            }
            guard.seen = now;
            // What next appears in a writable folder may be the run's own.
            now.is_some() || !is_in_writable_folder(plan, path)
        });
        lapsed
    }
}

fn is_in_writable_folder(plan: &Plan, path: &Path) -> bool {
    path.parent().is_some_and(|folder| *plan.place_of(folder).1 == Access::Write)
}
