//! Compares two snapshots.

use std::{collections::BTreeMap, fs::File};

use drover_protocol::{ChangedFile, FileDiff, FileName, FileStatus};

use super::{Snapshot, Store};
use crate::{Result, diff::Trees, git::Call};

impl Store {
    /// Sorted by path. An oversize or unreadable file that came, went or changed to or from a stored
    /// one is listed as binary. A file that only became ignored is not listed.
    pub fn changes(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<ChangedFile>> {
        if from == to {
            return Ok(Vec::new());
        }
        let _lock = self.lock_with(File::try_lock_shared)?;
        let (before, after) = (self.unstored(from)?, self.unstored(to)?);
        let stored = self.trees(from, to).changes()?;
        let mut files: BTreeMap<_, _> = stored.into_iter().map(|file| (file.path.clone(), file)).collect();
        for (one, other, alone) in
            [(&before, &after, FileStatus::Deleted), (&after, &before, FileStatus::Added)]
        {
            for path in one.skipped().map(|left| left.path).filter(|path| !other.covers(path.as_bytes())) {
                let status = if files.contains_key(&path) { FileStatus::Modified } else { alone };
                let (old_path, old_mode, new_mode, added, removed) = Default::default();
                let file =
                    ChangedFile { path, status, old_path, old_mode, new_mode, added, removed, binary: true };
                files.insert(file.path.clone(), file);
            }
        }
        // A snapshot does not say what an ignored folder holds, so the disk is asked.
        let only_ignored = |path: &String| {
            after.0.contains_key(path)
                || after.covers(path.as_bytes()) && self.folder.join(path).symlink_metadata().is_ok()
        };
        files.retain(|path, file| file.status != FileStatus::Deleted || !only_ignored(path));
        Ok(files.into_values().collect())
    }

    /// `files` are from [`Self::changes`]. A long list of diffs ends early.
    pub fn file_diffs(&self, from: &Snapshot, to: &Snapshot, files: &[FileName]) -> Result<Vec<FileDiff>> {
        let _lock = self.lock_with(File::try_lock_shared)?;
        let (before, after) = (self.unstored(from)?, self.unstored(to)?);
        let unstored: Vec<_> = before.skipped().chain(after.skipped()).map(|left| left.path).collect();
        self.trees(from, to).file_diffs(files, &unstored)
    }

    pub(super) fn trees<'a>(
        &self,
        from: &'a Snapshot,
        to: &'a Snapshot,
    ) -> Trees<'a, impl Fn(&'static str) -> Call> {
        Trees { call: |words| self.call(words), from: &from.0, to: &to.0 }
    }
}
