//! Decides which files a restore may touch. It overwrites or deletes only what the undo snapshot holds.

use std::{collections::BTreeSet, fs, path::Path};

use drover_protocol::{LeftReason, RestorePreview};

use super::{
    Snapshot, Store,
    scope::Scope,
    snapshot::{Files, Manifest, PathSet, Unstored},
};
use crate::{
    Result,
    files::{join, parent_in_the_way, relative, walk},
    git::{records, text},
    spelling::from_folder,
};

type Paths = BTreeSet<Vec<u8>>;

/// A snapshot, with its paths from the top of the scope.
pub(super) struct State {
    pub files: Files,
    /// The folder that it covers: empty, unless that is less than the scope.
    pub start: String,
    unstored: Unstored,
    git_folders: PathSet,
    /// The files that restores have created since. They are known not to have been there, whatever it leaves out.
    pub created_since: Paths,
}

/// Paths here are from the top of the scope.
#[derive(Default)]
pub(super) struct Plan {
    pub overwrite: Paths,
    pub create: Paths,
    pub delete: Paths,
    left: Unstored,
}

impl Plan {
    pub fn new(top: &Path, then: &State, undo: &State, now: &State) -> Self {
        let mut plan = Self { left: now.unstored.clone(), ..Self::default() };
        plan.left
            .0
            .retain(|path, _| path.starts_with(&then.start) && !now.files.contains_key(path.as_bytes()));
        let is_file = |path: &[u8]| {
            path.starts_with(then.start.as_bytes())
                && !then.git_folders.covers(path)
                && !now.git_folders.covers(path)
        };
        for (path, entry) in &now.files {
            let wanted = then.files.get(path);
            if wanted == Some(entry) || !is_file(path) {
                continue;
            }
            if undo.files.get(path) != Some(entry) {
                plan.leave(path, LeftReason::Changed);
            } else if wanted.is_some() {
                plan.overwrite.insert(path.clone());
            } else if then.created_since.contains(path) || !then.unstored.covers(path) {
                plan.delete.insert(path.clone());
            }
        }
        for path in then.files.keys().filter(|path| !now.files.contains_key(*path) && is_file(path)) {
            if plan.is_free(top, path) {
                plan.create.insert(path.clone());
            } else {
                plan.leave(path, LeftReason::Blocked);
            }
        }
        for (path, &reason) in &then.unstored.0 {
            if !then.files.contains_key(path.as_bytes()) {
                let reason = if reason == LeftReason::Ignored { LeftReason::IgnoredThen } else { reason };
                plan.leave(path.as_bytes(), reason);
            }
        }
        plan
    }

    pub fn writes(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.overwrite.union(&self.create)
    }

    /// `prefix` is the task's folder, from which the preview spells its paths.
    pub fn preview(&self, prefix: &str) -> RestorePreview {
        let spell = |path: &Vec<u8>| from_folder(prefix, &text(path));
        RestorePreview {
            write: self.writes().map(spell).collect(),
            delete: self.delete.iter().map(spell).collect(),
            left: self.left.spelled(prefix).list(),
            ..RestorePreview::default()
        }
    }

    fn leave(&mut self, path: &[u8], reason: LeftReason) {
        if !self.left.covers(path) {
            self.left.0.insert(text(path), reason);
        }
    }

    /// Whether nothing will be at `path`, or in the way of it, once the deletions are done.
    fn is_free(&self, folder: &Path, path: &[u8]) -> bool {
        if let Some(parent) = parent_in_the_way(folder, path) {
            return self.delete.contains(parent);
        }
        let goes = |entry: walkdir::DirEntry| {
            entry.file_type().is_dir()
                || relative(folder, entry.path()).is_some_and(|file| self.delete.contains(&file))
        };
        let path = join(folder, path);
        path.symlink_metadata().is_err() || walk(&path).into_iter().all(|entry| entry.is_ok_and(goes))
    }
}

impl Store {
    pub(super) fn state(&self, scope: &Scope, snapshot: &Snapshot, manifest: &Manifest) -> Result<State> {
        let start = scope.start_of(&manifest.prefix);
        let unstored = manifest.unstored.0.iter().map(|(path, &reason)| (format!("{start}{path}"), reason));
        let created = records(&fs::read(self.dir.join(created_list(snapshot))).unwrap_or_default());
        Ok(State {
            files: self.all_files(manifest, start)?,
            start: start.into(),
            unstored: Unstored(unstored.collect()),
            git_folders: PathSet(
                manifest.git_folders.0.iter().map(|path| format!("{start}{path}")).collect(),
            ),
            created_since: created.iter().map(|path| [start.as_bytes(), path].concat()).collect(),
        })
    }

    /// Records the files that the restore after `undo` creates, so that undoing it removes them.
    pub(super) fn note_created(&self, snapshot: &Snapshot, undo: &State, plan: &Plan) -> Result<()> {
        let created = undo.created_since.union(&plan.create);
        let from_start = created.filter_map(|path| path.strip_prefix(undo.start.as_bytes()));
        self.write(&created_list(snapshot), bstr::join([0], from_start))
    }
}

fn created_list(snapshot: &Snapshot) -> String {
    format!("created/{snapshot}")
}
