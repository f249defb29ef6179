//! The folders in which a project keeps its files for a CLI.
//!
//! A worktree lacks the files that are not committed, so they are also looked for in the user's own checkout.

use std::path::{Path, PathBuf};

use drover_protocol::session::Launch;

use super::{Env, repository};
use crate::settings;

/// Where a run works, and the user's own checkout if that is somewhere else.
#[derive(Default)]
pub struct Checkouts {
    /// From the repository's root down to the run's folder.
    pub working: Vec<PathBuf>,
    /// The same in the user's own checkout. Empty if the run works there.
    pub own: Vec<PathBuf>,
    pub home: Option<PathBuf>,
}

impl Checkouts {
    pub fn of(launch: &Launch, env: &Env) -> Self {
        let folders = |folder: &Path| -> Vec<_> {
            repository::folders(folder).into_iter().map(Path::to_owned).collect()
        };
        let working = folders(&launch.folder);
        let own = launch.project.as_deref().filter(|project| *project != launch.folder).map(folders);
        Self { working, own: own.unwrap_or_default(), home: settings::home(env) }
    }

    /// The folders of the user's own checkout that are not the run's too.
    pub fn own_only(&self) -> impl Iterator<Item = &Path> {
        self.own.iter().filter(|folder| !self.working.contains(folder)).map(PathBuf::as_path)
    }

    /// Every folder once, the run's first.
    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.working.iter().map(PathBuf::as_path).chain(self.own_only())
    }

    /// The folder that the CLI starts in, and then the same one in the user's own checkout.
    pub fn starts(&self) -> Vec<PathBuf> {
        self.working.last().into_iter().chain(self.own.last()).cloned().collect()
    }

    /// The roots of the worktree and of the user's own checkout, if the run is in a worktree.
    pub fn roots(&self) -> Option<(&Path, &Path)> {
        let (worktree, own) = (self.working.first()?, self.own.first()?);
        (worktree != own).then_some((worktree, own))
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
