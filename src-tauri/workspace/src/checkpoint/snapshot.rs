//! How a snapshot is written and read.

use std::{collections::BTreeMap, fmt, str::FromStr};

use drover_protocol::{LeftPath, LeftReason, Problem, ProblemCode};

use super::Store;
use crate::{Result, files::parents, git::text};

/// The id of a folder's contents at one moment. Equal contents have equal ids.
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

fn gone() -> Problem {
    Problem::new(ProblemCode::NotFound, "That checkpoint is no longer stored.", "Choose a later one.")
}

/// The paths that were in the folder but are not in its snapshot.
#[derive(Default, Clone)]
pub(super) struct Unstored(pub BTreeMap<String, LeftReason>);

impl Unstored {
    /// Whether `path`, or a folder that holds it, is listed.
    pub fn covers(&self, path: &[u8]) -> bool {
        self.0.contains_key(&text(path))
            || parents(path).any(|parent| self.0.contains_key(&(text(parent) + "/")))
    }

    /// The oversize and unreadable ones.
    pub fn skipped(&self) -> impl Iterator<Item = LeftPath> {
        self.list().into_iter().filter(|left| left.reason != LeftReason::Ignored)
    }

    pub fn list(&self) -> Vec<LeftPath> {
        self.0.iter().map(|(path, &reason)| LeftPath { path: path.clone(), reason }).collect()
    }
}

impl Store {
    pub(super) fn write_snapshot(&self, tree: &str, unstored: &Unstored) -> Result<Snapshot> {
        let list = serde_json::to_string(&unstored.0).map_err(Problem::internal)?;
        let who = "Drover <drover@localhost> 0 +0000";
        let commit = format!("tree {tree}\nauthor {who}\ncommitter {who}\n\n{list}\n");
        self.call("hash-object -w -t commit --stdin").input(commit).line().map(Snapshot)
    }

    /// Fails if the snapshot is not in the store.
    pub(super) fn unstored(&self, snapshot: &Snapshot) -> Result<Unstored> {
        let commit = self.call("cat-file commit").arg(&snapshot.0).line().or_else(|problem| {
            let is_stored = self.dir.exists() && self.call("cat-file -e").arg(&snapshot.0).answer()?.0;
            Err(if is_stored { problem } else { gone() })
        })?;
        let (_, list) = commit.split_once("\n\n").ok_or_else(gone)?;
        serde_json::from_str(list).map(Unstored).map_err(Problem::internal)
    }
}
