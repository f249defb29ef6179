//! Removes a folder that Drover made, unless that would lose something.

use std::{collections::BTreeSet, fs, path::Path, time::Instant};

use drover_protocol::{LeftReason, Problem, Removal};

use super::{Checkpoint, Checkpoints, Store, snapshot::Unstored, take::Capture};
use crate::{
    Result,
    files::{At, join, parents, real_path, relative, remove_tree, same_bytes, walk},
    git::text,
};

/// Ignored files and folders that a build, an install or the system makes again.
const REBUILDABLE: &str = ".DS_Store .build .cache .coverage .dart_tool .eslintcache .gradle .mypy_cache .next \
    .nuxt .parcel-cache .pytest_cache .ruff_cache .svelte-kit .tox .turbo .venv .zig-cache Pods Thumbs.db \
    __pycache__ _build build coverage dist node_modules obj target vendor venv";
const REBUILDABLE_ENDINGS: [&str; 5] = [".class", ".egg-info", ".o", ".pyc", ".tsbuildinfo"];

/// `sources` are the folders that hold stored files: a `build` folder with scripts in it is no output.
fn is_rebuildable(path: &str, sources: &BTreeSet<&[u8]>) -> bool {
    let path = path.trim_end_matches('/').as_bytes();
    parents(path).chain([path]).filter(|part| !sources.contains(part)).map(text).any(|part| {
        let name = part.rsplit('/').next().unwrap_or_default();
        REBUILDABLE.split(' ').any(|known| known == name)
            || REBUILDABLE_ENDINGS.iter().any(|end| name.ends_with(end))
    })
}

#[derive(Debug)]
pub struct Removed {
    pub outcome: Removal,
    /// None if the folder was gone before it could be checkpointed.
    pub checkpoint: Option<Checkpoint>,
    /// The last commit of a branch that was deleted with it.
    pub tip: Option<String>,
}

impl Checkpoints {
    /// Checkpoints a scratch folder as `name`, then removes it unless it holds something unsaved.
    /// Called again with the same name, it finishes the job and returns the same checkpoint.
    pub fn remove(&self, folder: &Path, name: &str) -> Result<Removed> {
        self.remove_copy(folder, name, None)
    }

    /// `original` is the checkout that the folder is a worktree of.
    pub(crate) fn remove_copy(&self, folder: &Path, name: &str, original: Option<&Path>) -> Result<Removed> {
        if folder.is_symlink() || !real_path(folder).starts_with(&self.data) {
            return Err(Problem::refused(
                format!("{} is not a folder that Drover made.", folder.display()),
                "Remove it yourself if you no longer need it.",
            ));
        }
        let store = self.of(folder);
        let _lock = store.lock()?;
        let trash = store.folder.with_added_extension("removing");
        remove_tree(&trash)?;
        if !folder.exists() {
            return Ok(Removed { outcome: Removal::Removed, checkpoint: store.named(name)?, tip: None });
        }
        let capture = store.capture(&store.scope()?)?;
        let checkpoint = Some(store.keep(name, &capture)?);
        let unsaved = store.unsaved(&capture, original)?.list();
        // A git command that was stopped makes its repository count as unsaved.
        self.git.check_stop(Instant::now())?;
        if !unsaved.is_empty() {
            return Ok(Removed { outcome: Removal::Kept { unsaved }, checkpoint, tip: None });
        }
        // Renamed first, so that a kill cannot leave half a worktree that looks like deleted files.
        fs::rename(&store.folder, &trash).at(folder)?;
        remove_tree(&trash)?;
        Ok(Removed { outcome: Removal::Removed, checkpoint, tip: None })
    }
}

impl Store {
    fn unsaved(&self, capture: &Capture, original: Option<&Path>) -> Result<Unstored> {
        let (folder, unstored) = (&self.folder, &capture.unstored);
        let mut stored = self.call("ls-tree -r -z --name-only").arg(&capture.snapshot.0).records()?;
        stored.retain(|path| !path.ends_with(b"/.gitkeep") && !path.ends_with(b"/.gitignore"));
        let sources = stored.iter().flat_map(|path| parents(path)).collect();
        let mut unsaved = unstored.clone();
        let is_copy = |file: &Path| {
            let twin = original.zip(relative(folder, file)).map(|(original, path)| join(original, &path));
            twin.is_some_and(|twin| same_bytes(file, &twin).unwrap_or(false))
        };
        let is_spare = |entry: walkdir::DirEntry| !entry.file_type().is_file() || is_copy(entry.path());
        let is_rebuilt =
            |path: &str| unstored.0.get(path) == Some(&LeftReason::Ignored) && is_rebuildable(path, &sources);
        unsaved.0.retain(|path, _| {
            !is_rebuilt(path) && !walk(&folder.join(path)).into_iter().all(|entry| entry.is_ok_and(is_spare))
        });

        let name = |path: &Path| text(&relative(folder, path).unwrap_or_default()) + "/";
        let mut entries = walk(folder).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    unsaved.0.insert(name(error.path().unwrap_or(folder)), LeftReason::Unreadable);
                    continue;
                }
            };
            let (path, is_git) = (entry.path(), entry.file_name() == ".git");
            if is_git && self.has_unsaved_commits(path, entry.depth() == 1 && original.is_some()) {
                unsaved.0.insert(name(path), LeftReason::UnsavedCommits);
            }
            if entry.file_type().is_dir() && (is_git || is_rebuilt(&name(path))) {
                entries.skip_current_dir();
            }
        }
        Ok(unsaved)
    }

    /// A worktree's branches outlive it. Any other repository's commits must be on a remote.
    fn has_unsaved_commits(&self, git_dir: &Path, is_worktree: bool) -> bool {
        let words = match is_worktree {
            true => "rev-list -n1 HEAD --not --branches --tags --remotes",
            false => "rev-list -n1 --exclude=refs/tags/* --all --not --remotes",
        };
        !self
            .all
            .git
            .call(&self.folder, words)
            .env("GIT_DIR", git_dir)
            .run()
            .is_ok_and(|found| found.is_empty())
    }
}
