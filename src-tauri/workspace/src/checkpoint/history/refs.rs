//! Reads a repository's branches, tags and stash.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use super::layout::read_id;
use crate::{Result, git::Call};

pub(super) const STASH: &str = "refs/stash";
pub(super) const REMOTES: &str = "refs/remotes/";
/// Refs that git makes and drops by itself.
const PASSING: [&str; 4] = ["refs/bisect/", "refs/prefetch/", "refs/rewritten/", "refs/worktree/"];

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Refs {
    /// What each ref points at, by its full name. `HEAD` is here while it is on no branch.
    pub tips: BTreeMap<String, String>,
    /// Newest first.
    pub stash: Vec<StashEntry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StashEntry {
    pub commit: String,
    pub message: String,
}

impl StashEntry {
    /// A name that no ref can have, and that stays the same as other entries come and go.
    pub fn name(&self) -> String {
        format!("{STASH} {}", self.commit)
    }
}

impl Refs {
    /// `call` runs git on `git_folder`.
    pub fn read(git_folder: &Path, call: impl Fn(&'static str) -> Call) -> Result<Self> {
        let mut refs = Self::default();
        for line in call("for-each-ref").arg("--format=%(objectname) %(refname) %(symref)").line()?.lines() {
            if let [tip, name, ""] = line.split(' ').collect::<Vec<_>>()[..]
                && !PASSING.iter().any(|start| name.starts_with(start))
            {
                refs.tips.insert(name.into(), tip.into());
            }
        }
        refs.tips.extend(read_id(&git_folder.join("HEAD")).map(|tip| ("HEAD".into(), tip)));
        if refs.tips.remove(STASH).is_some() {
            let log = call("log --walk-reflogs --no-show-signature --no-color").args([
                "--format=%H %gs",
                STASH,
                "--",
            ]);
            // A stash whose commits are gone has no entries.
            let log = or_nothing(log.line())?.unwrap_or_default();
            for (commit, message) in log.lines().filter_map(|line| line.split_once(' ')) {
                refs.stash.push(StashEntry { commit: commit.into(), message: message.into() });
            }
        }
        Ok(refs)
    }

    /// Every ref and stash entry, with what it points at.
    pub fn all(&self) -> BTreeMap<String, String> {
        let entries = self.stash.iter().map(|entry| (entry.name(), entry.commit.clone()));
        self.tips.clone().into_iter().chain(entries).collect()
    }
}

/// Turns git's failure on a damaged repository into `None`. A stop stays an error.
pub(super) fn or_nothing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(problem) if problem.is_interruption() => Err(problem),
        result => Ok(result.ok()),
    }
}
