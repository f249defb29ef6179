//! How a snapshot is written and read.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    str::FromStr,
};

use bstr::ByteSlice;
use drover_protocol::{LeftPath, LeftReason, Problem, ProblemCode};
use serde::{Deserialize, Serialize};

use super::{Store, history::History};
use crate::{Result, files::parents, git::text, spelling::from_folder};

pub(super) const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
/// The first format has no title. Its message is the unstored paths, and its tree starts at the task's folder.
const TITLE: &str = "Snapshot, format 2";

/// The id of a folder's contents at one moment. It stays the same while they and their history do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot(pub(super) String);

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Snapshot {
    type Err = Problem;

    fn from_str(id: &str) -> Result<Self> {
        let valid = id.len() == 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        valid.then(|| Self(id.into())).ok_or_else(gone)
    }
}

pub(super) fn gone() -> Problem {
    Problem::new(ProblemCode::NotFound, "That checkpoint is no longer stored.", "Choose a later one.")
}

/// `path`, and each folder that holds it.
fn with_folders(path: &[u8]) -> impl Iterator<Item = String> {
    parents(path).map(|parent| text(parent) + "/").chain([text(path)])
}

/// Files, and folders that end in `/`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct PathSet(pub BTreeSet<String>);

impl PathSet {
    /// Whether `path`, or a folder that holds it, is listed.
    pub fn covers(&self, path: &[u8]) -> bool {
        !self.0.is_empty() && with_folders(path).any(|listed| self.0.contains(&listed))
    }
}

/// The paths that were in the folder but are not in its snapshot. Those that are `Ignored` are rebuildable, except in
/// the first format.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Unstored(pub BTreeMap<String, LeftReason>);

impl Unstored {
    /// Why `path`, or a folder that holds it, is listed.
    pub fn reason(&self, path: &[u8]) -> Option<LeftReason> {
        with_folders(path).find_map(|listed| self.0.get(&listed).copied())
    }

    pub fn covers(&self, path: &[u8]) -> bool {
        self.reason(path).is_some()
    }

    pub fn without_rebuildable(&self) -> Self {
        let kept = self.0.iter().filter(|(_, reason)| **reason != LeftReason::Ignored);
        Self(kept.map(|(path, &reason)| (path.clone(), reason)).collect())
    }

    /// Spells the paths from the task's folder, which is at `prefix`.
    pub fn spelled(&self, prefix: &str) -> Self {
        Self(self.0.iter().map(|(path, &reason)| (from_folder(prefix, path), reason)).collect())
    }

    pub fn list(&self) -> Vec<LeftPath> {
        self.0.iter().map(|(path, &reason)| LeftPath { path: path.clone(), reason }).collect()
    }
}

/// A snapshot's own commit. Paths are from the top of its tree.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    #[serde(skip)]
    pub tree: String,
    #[serde(skip)]
    pub extras: Option<String>,
    /// The task's folder: empty, or ending in `/`.
    pub prefix: String,
    pub unstored: Unstored,
    /// The ignored paths that are not wholly rebuildable.
    pub ignored: PathSet,
    /// What is in these is history, and never counts as files.
    pub git_folders: PathSet,
}

impl Manifest {
    /// A short list of what is neither stored nor rebuildable, from the task's folder.
    pub fn skipped(&self) -> Vec<LeftPath> {
        self.unstored.without_rebuildable().shortened().spelled(&self.prefix).list()
    }
}

/// The message of a snapshot's parent.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Extras {
    /// What a tree cannot say of ignored paths: the permissions of private files, and of private or empty folders.
    pub modes: BTreeMap<String, u32>,
    pub history: History,
}

/// Each file's mode and object, as `ls-tree` writes them, by its path.
pub(super) type Files = BTreeMap<Vec<u8>, String>;

/// Reads the output of `ls-tree`, and puts `under` before each path.
pub(super) fn parse_files(records: Vec<Vec<u8>>, under: &str) -> Files {
    let halves = records.iter().filter_map(|record| record.split_once_str("\t"));
    halves.map(|(entry, path)| ([under.as_bytes(), path].concat(), text(entry))).collect()
}

impl Store {
    /// `known` is a commit that is in the store already.
    pub(super) fn write_snapshot(&self, manifest: &Manifest, known: Option<&str>) -> Result<Snapshot> {
        let parent = manifest.extras.as_deref();
        self.write_commit(&manifest.tree, parent, TITLE, manifest, known).map(Snapshot)
    }

    /// The title names the history's generations, so that pruning need not read the rest.
    pub(super) fn write_extras(&self, tree: &str, extras: &Extras, known: Option<&str>) -> Result<String> {
        let title = ["Extras"].into_iter().chain(extras.history.generations()).collect::<Vec<_>>().join(" ");
        self.write_commit(tree, None, &title, extras, known)
    }

    fn write_commit(
        &self,
        tree: &str,
        parent: Option<&str>,
        title: &str,
        body: &impl Serialize,
        known: Option<&str>,
    ) -> Result<String> {
        let body = serde_json::to_string(body).map_err(Problem::internal)?;
        let parent = parent.map(|parent| format!("parent {parent}\n")).unwrap_or_default();
        let who = "Drover <drover@localhost> 0 +0000";
        let commit = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\n{title}\n\n{body}\n");
        self.store_commit(&commit, known)
    }

    /// Fails if the snapshot is not in the store.
    pub(super) fn manifest(&self, snapshot: &Snapshot) -> Result<Manifest> {
        let commit = self.read_commit(&snapshot.0)?;
        let (headers, message) = commit.split_once("\n\n").ok_or_else(gone)?;
        let header = |name| headers.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        let manifest = match message.strip_prefix(TITLE) {
            Some(body) => serde_json::from_str(body),
            None => {
                serde_json::from_str(message).map(|unstored| Manifest { unstored, ..Manifest::default() })
            }
        };
        let tree = header("tree ").ok_or_else(gone)?;
        Ok(Manifest { tree, extras: header("parent "), ..manifest.map_err(Problem::internal)? })
    }

    pub(super) fn extras(&self, manifest: &Manifest) -> Result<Extras> {
        let Some(id) = &manifest.extras else { return Ok(Extras::default()) };
        let commit = self.read_commit(id)?;
        let (_, body) = commit.rsplit_once('\n').ok_or_else(gone)?;
        serde_json::from_str(body).map_err(Problem::internal)
    }

    /// Lists the files of some trees or commits, with `under` before each path.
    pub(super) fn files<'a>(
        &self,
        trees: impl IntoIterator<Item = &'a String>,
        under: &str,
    ) -> Result<Files> {
        let mut files = Files::new();
        for tree in trees {
            files.extend(parse_files(self.call("ls-tree -r -z").arg(tree).records()?, under));
        }
        Ok(files)
    }

    /// Lists all that a snapshot holds, ignored or not.
    pub(super) fn all_files(&self, manifest: &Manifest, under: &str) -> Result<Files> {
        self.files([&manifest.tree].into_iter().chain(&manifest.extras), under)
    }
}
