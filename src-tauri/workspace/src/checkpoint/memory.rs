//! What a store carries from one checkpoint to the next. Losing it costs time, and makes a restore more careful.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use drover_protocol::Problem;
use serde::{Deserialize, Serialize};

use super::{
    Store,
    history::{Journal, Seen},
};
use crate::{Result, files::At};

const FILE: &str = "memory.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The task's folder, from the top of the last snapshot.
    pub prefix: String,
    /// The files that the last snapshot saved as ignored ones, from its top.
    pub ignored_files: BTreeSet<String>,
    /// The user's `core.excludesFile`, as the last snapshot obeyed it.
    pub global_excludes: Option<String>,
    /// By the path of their git folder.
    pub repositories: BTreeMap<String, Seen>,
    pub journal: Journal,
    pub last: Last,
}

/// The objects of the last snapshot, which need not be written again.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Last {
    pub snapshot: Option<String>,
    pub tree: Option<String>,
    pub extras: Option<String>,
    pub ignored_tree: Option<String>,
    pub ignored_stamp: Option<String>,
}

impl Store {
    pub(super) fn recall(&self) -> Memory {
        let bytes = fs::read(self.dir.join(FILE)).unwrap_or_default();
        let mut memory: Memory = serde_json::from_slice(&bytes).unwrap_or_default();
        // Only what HEAD leads to is sure to have outlived pruning.
        if memory.last.snapshot != fs::read_to_string(self.dir.join("HEAD")).ok() {
            memory.last = Last::default();
        }
        memory
    }

    /// It does not wait for the disk, as a torn file reads as an empty memory.
    pub(super) fn remember(&self, memory: &Memory) -> Result<()> {
        let new = self.dir.join("tmp").join(FILE);
        fs::write(&new, serde_json::to_vec(memory).map_err(Problem::internal)?).at(&new)?;
        fs::rename(&new, self.dir.join(FILE)).at(&new)
    }
}
