//! Removes a folder that Drover made, unless that would lose something.

use std::{fs, path::Path, time::Instant};

use drover_protocol::{LeftReason, Problem, Removal};

use super::{Checkpoint, Checkpoints, Store, snapshot::Unstored, take::Capture};
use crate::{
    Result,
    files::{At, join, real_path, relative, remove_tree, same_bytes, walk},
    git::text,
};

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
        let capture = store.look()?;
        let checkpoint = Some(store.keep(name, &capture)?);
        let unsaved = store.unsaved(&capture, original).shortened().list();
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
    /// Ignored files count although the checkpoint has them, since it may be pruned and no branch holds them.
    fn unsaved(&self, capture: &Capture, original: Option<&Path>) -> Unstored {
        let (folder, unstored) = (&self.folder, &capture.manifest.unstored);
        let mut unsaved = unstored.without_rebuildable();
        unsaved.0.extend(capture.ignored_files.iter().map(|path| (text(path), LeftReason::Ignored)));
        let is_copy = |file: &Path| {
            let twin = original.zip(relative(folder, file)).map(|(original, path)| join(original, &path));
            twin.is_some_and(|twin| same_bytes(file, &twin).unwrap_or(false))
        };
        let is_spare = |entry: walkdir::DirEntry| !entry.file_type().is_file() || is_copy(entry.path());
        let is_rebuilt = |path: &str| unstored.0.get(path) == Some(&LeftReason::Ignored);
        unsaved
            .0
            .retain(|path, _| !walk(&folder.join(path)).into_iter().all(|entry| entry.is_ok_and(is_spare)));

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
            let path = entry.path();
            let is_dot_git = entry.file_name() == ".git";
            let is_git = is_dot_git || capture.manifest.git_folders.0.contains(&name(path));
            if is_git
                && self.has_unsaved_commits(path, is_dot_git && entry.depth() == 1 && original.is_some())
            {
                unsaved.0.insert(name(path), LeftReason::UnsavedCommits);
            }
            if entry.file_type().is_dir() && (is_git || is_rebuilt(&name(path))) {
                entries.skip_current_dir();
            }
        }
        unsaved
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
