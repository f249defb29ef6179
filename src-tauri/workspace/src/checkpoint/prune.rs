//! Bounds the disk that checkpoints use.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::PathBuf};

use drover_protocol::Problem;

use super::{Checkpoints, Store, reference};
use crate::{
    Result,
    files::{At, own_disk_use, remove_tree},
};

/// A file in a store that has had nothing added or dropped since it was pruned.
const TIDY: &str = "tidy";

/// A checkpoint that may go.
#[derive(Debug, Clone)]
pub struct Spare {
    pub folder: PathBuf,
    pub name: String,
}

#[derive(Debug)]
pub struct Trimmed {
    /// How many of the spare checkpoints, from the first on, are to be thought of as gone.
    pub dropped: usize,
    /// What all stores take now. It is over the bound if the checkpoints that must stay are.
    pub bytes: u64,
    /// One damaged store does not keep the others from being trimmed.
    pub problems: Vec<Problem>,
}

impl Checkpoints {
    /// The bytes that all stores take on disk. History that they share with a repository takes none.
    pub fn size(&self) -> u64 {
        own_disk_use(&self.root())
    }

    /// Brings the stores down to `bytes_max`: by compressing them, then by dropping `spare` ones in order.
    pub fn trim(&self, bytes_max: u64, spare: &[Spare]) -> Trimmed {
        let mut trimmed = Trimmed { dropped: 0, bytes: self.size(), problems: Vec::new() };
        if trimmed.bytes > bytes_max {
            // Every store has a lock file, even one that a kill left half removed.
            let entries = fs::read_dir(self.root()).into_iter().flatten().flatten().map(|entry| entry.path());
            for lock in entries.filter(|path| path.extension().is_some_and(|ending| ending == "lock")) {
                let store = Store { all: self.clone(), folder: PathBuf::new(), dir: lock.with_extension("") };
                trimmed.problems.extend(store.prune().err());
            }
            trimmed.bytes = self.size();
        }
        // Snapshots share their files, so only pruning tells what a drop frees. Growing batches keep
        // the number of prunings small. After a stop nothing is pruned, so dropping more would free nothing.
        while trimmed.bytes > bytes_max && trimmed.dropped < spare.len() && !self.git.is_stopped() {
            let end = spare.len().min(trimmed.dropped + 1 + trimmed.dropped / 2);
            let mut batch = BTreeMap::<_, Vec<_>>::new();
            for Spare { folder, name } in &spare[trimmed.dropped..end] {
                batch.entry(folder).or_default().push(name);
            }
            for (folder, names) in batch {
                let store = self.of(folder);
                trimmed.problems.extend(store.forget(&names).and_then(|()| store.prune()).err());
            }
            (trimmed.dropped, trimmed.bytes) = (end, self.size());
        }
        trimmed
    }
}

impl Store {
    pub(super) fn mark_untidy(&self) {
        let _ = fs::remove_file(self.dir.join(TIDY));
    }

    /// Forgets these names, known or not. [`Self::prune`] frees their space.
    pub fn forget(&self, names: &[impl AsRef<str>]) -> Result<()> {
        let _lock = self.lock()?;
        self.mark_untidy();
        names.iter().try_for_each(|name| match fs::remove_file(self.dir.join(reference(name.as_ref()))) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.at(&self.dir),
        })
    }

    /// Deletes what no name keeps and compresses the rest. A store with no names left goes entirely.
    /// Checkpoints of this folder wait meanwhile.
    pub fn prune(&self) -> Result<()> {
        let _lock = self.lock()?;
        let trash = self.dir.with_extension("trash");
        remove_tree(&trash)?;
        if !self.dir.exists() || self.dir.join(TIDY).exists() {
            return Ok(());
        }
        if fs::read_dir(self.dir.join("refs/names")).at(&self.dir)?.next().is_none() {
            // Renamed first, so that a kill cannot leave half a store in use.
            fs::rename(&self.dir, &trash).at(&self.dir)?;
            return remove_tree(&trash);
        }
        for leftover in fs::read_dir(self.dir.join("tmp")).at(&self.dir)?.flatten() {
            fs::remove_file(leftover.path()).or_else(|_| remove_tree(&leftover.path()))?;
        }
        self.call("repack -a -d -q -n --no-write-bitmap-index --threads=1 --window-memory=64m").run()?;
        self.call("prune --expire=now").run()?;
        self.prune_history()?;
        self.write(TIDY, "")
    }
}
