//! The folders in which a project keeps its files for Claude Code.

use std::path::{Path, PathBuf};

use drover_protocol::session::Launch;

use crate::adapter::{Env, repository};

/// Where a run works, and the user's own checkout if that is somewhere else.
#[derive(Default)]
pub struct Checkouts {
    /// From the repository's root down to the run's folder.
    pub working: Vec<PathBuf>,
    /// The same in the user's own checkout. Empty unless the run is in a worktree.
    pub own: Vec<PathBuf>,
    pub home: Option<PathBuf>,
}

impl Checkouts {
    pub fn of(launch: &Launch, env: &Env) -> Self {
        let folders = |folder: &Path| -> Vec<_> {
            repository::folders(folder).into_iter().map(Path::to_owned).collect()
        };
        let working = folders(&launch.folder);
        let own = launch.project.as_deref().map(folders).filter(|own| own.first() != working.first());
        let home = env.get(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(PathBuf::from);
        Self { working, own: own.unwrap_or_default(), home }
    }

    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.working.iter().chain(&self.own).map(PathBuf::as_path)
    }

    /// The folder that Claude Code starts in, and the same one in the user's own checkout.
    pub fn starts(&self) -> Vec<PathBuf> {
        self.working.last().into_iter().chain(self.own.last()).cloned().collect()
    }

    /// The roots of the worktree and of the user's own checkout, if the run is in a worktree.
    pub fn roots(&self) -> Option<(&Path, &Path)> {
        Some((self.working.first()?, self.own.first()?))
    }

    /// `path`, and the same place in the other checkout.
    pub fn in_both(&self, path: &Path) -> Vec<PathBuf> {
        let moved = |from: &Path, to: &Path| {
            Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
        };
        let other =
            self.roots().and_then(|(worktree, own)| moved(worktree, own).or_else(|| moved(own, worktree)));
        [path.to_owned()].into_iter().chain(other).collect()
    }
}
