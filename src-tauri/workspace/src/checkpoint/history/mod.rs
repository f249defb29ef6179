//! Keeps the history of each repository that a run can change, and gives back what a run destroyed.
//!
//! A snapshot records each repository's refs. The store keeps its objects as hard links, and copies of the few files
//! that set it up. A restore only adds: it never deletes a ref or an object, or leaves a commit without a name.

mod journal;
mod layout;
mod objects;
mod recover;
mod refs;
mod repair;
mod save;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use self::refs::Refs;
pub(super) use self::{
    journal::Journal,
    layout::{git_folder_of, is_git_folder},
};
use super::{Store, digest, snapshot::PathSet};
use crate::{Git, git::Call, spelling::from_top};

/// Where a scan met repositories, from the top of the scope.
#[derive(Default)]
pub(super) struct Places {
    /// The folders that have a `.git` in them.
    pub checkouts: BTreeSet<Vec<u8>>,
    /// The git folders that have another name.
    pub git_folders: PathSet,
}

impl Places {
    pub fn extend(&mut self, other: Self) {
        self.checkouts.extend(other.checkouts);
        self.git_folders.0.extend(other.git_folders.0);
    }
}

/// The repositories of one snapshot. Paths here are from the task's folder.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// By the path of their git folder.
    repositories: BTreeMap<String, Repository>,
    /// The text of each `.git` that is a file, by the path of its checkout.
    pointers: BTreeMap<String, String>,
    /// The number that the journal's next entry was to get.
    journal_position: u64,
}

impl History {
    pub fn generations(&self) -> impl Iterator<Item = &str> {
        self.repositories.values().map(|repository| &repository.generation[..])
    }
}

/// Paths here are from its git folder.
#[derive(Clone, Serialize, Deserialize)]
struct Repository {
    refs: Refs,
    /// The name of the folder that holds its objects.
    generation: String,
    /// The folders of objects that were too large to copy.
    uncopied: Vec<String>,
    /// The name of the copy of each file that sets it up, such as `config`.
    setup: BTreeMap<String, String>,
    /// The folders that have an index: its own, and those of its worktrees.
    indexed: Vec<String>,
}

/// A repository as the last snapshot found it.
#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    stamp: Option<String>,
    repository: Repository,
}

/// A folder's full path as a prefix, to spell other paths from.
fn as_prefix(folder: &Path) -> String {
    folder.to_string_lossy().replace(MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned() + "/"
}

impl Store {
    /// Resolves a path from the task's folder, which need not exist.
    fn full_path(&self, path: &str) -> PathBuf {
        Path::new(&from_top(&as_prefix(&self.folder), path)).components().collect()
    }

    /// The folder in the store with the objects and set-up files of the repository at `path`.
    fn archive_of(&self, path: &str) -> PathBuf {
        self.dir.join("history").join(digest(path.as_bytes()))
    }
}

/// Runs git on a git folder. A run may have written its settings, so no hook, monitor or remote is started.
fn call(git: &Git, git_folder: &Path, words: &'static str) -> Call {
    // The checkout that its settings name may be gone, and none of these commands reads one.
    let call = git.call(git_folder, words).env("GIT_DIR", git_folder).env("GIT_WORK_TREE", git_folder);
    let call = call.env("GIT_ALLOW_PROTOCOL", "none").env("GIT_NO_REPLACE_OBJECTS", "1");
    call.without_hooks().without_fsmonitor().config("core.commitGraph", "false")
}
