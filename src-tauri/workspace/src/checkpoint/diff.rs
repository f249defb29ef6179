//! Compares two snapshots. Paths that go in and come out are from the task's folder.

use std::{collections::BTreeMap, fs::File, sync::Arc};

use drover_protocol::{ChangedFile, FileDiff, FileName, FileStatus, LeftReason, Side};

use super::{
    Snapshot, Store,
    snapshot::{EMPTY_TREE, Files, Manifest},
};
use crate::{
    Result,
    diff::{Listing, StoredFile, Trees},
    git::Call,
    spelling::{from_folder, from_top},
};

/// Two snapshots, and their trees from the highest folder that both cover.
struct Pair {
    before: Manifest,
    after: Manifest,
    from: String,
    to: String,
    /// The task's folder in those trees.
    prefix: String,
}

impl Manifest {
    fn own_path(&self, path: &str) -> Vec<u8> {
        from_top(&self.prefix, path).into()
    }

    fn is_history(&self, path: &str) -> bool {
        self.git_folders.covers(&self.own_path(path)) || path.split('/').any(|part| part == ".git")
    }

    fn may_be_ignored(&self, path: &str) -> bool {
        self.ignored.covers(&self.own_path(path))
    }

    fn left_out(&self, path: &str) -> Option<LeftReason> {
        self.unstored.reason(&self.own_path(path))
    }
}

impl Store {
    /// Sorted by path. A skipped file that came, went or changed to or from a stored one is listed as binary.
    /// A file that either snapshot saves as an ignored one is never listed.
    pub fn changes(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<ChangedFile>> {
        if from == to {
            return Ok(Vec::new());
        }
        let _lock = self.lock_with(File::try_lock_shared)?;
        let pair = self.pair(from, to)?;
        let Pair { before, after, prefix, .. } = &pair;
        let mut stored = if pair.from == pair.to { Vec::new() } else { self.compare(&pair)?.files.clone() };
        for file in &mut stored {
            file.path = from_folder(prefix, &file.path);
            file.old_path = file.old_path.as_ref().map(|path| from_folder(prefix, path));
        }
        let ignored =
            [(before, self.ignored_files(before, &stored)?), (after, self.ignored_files(after, &stored)?)];
        let is_hidden = |path: &str| {
            // Bulk that a later snapshot had room for is not new, nor is a build's output that is no longer ignored.
            matches!(before.left_out(path), Some(LeftReason::Bulk | LeftReason::Ignored))
                || ignored
                    .iter()
                    .any(|(side, files)| side.is_history(path) || files.contains_key(&side.own_path(path)))
        };
        let shown = stored.into_iter().filter_map(|file| without_hidden(file, is_hidden));
        let mut files: BTreeMap<_, _> = shown.map(|file| (file.path.clone(), file)).collect();

        let is_on_disk = |path: &str| self.folder.join(path).symlink_metadata().is_ok();
        for (one, other, alone) in [(before, after, FileStatus::Deleted), (after, before, FileStatus::Added)]
        {
            for (path, reason) in one.unstored.without_rebuildable().spelled(&one.prefix).0 {
                let is_private =
                    [one, other].iter().any(|side| side.is_history(&path) || side.may_be_ignored(&path));
                let is_uncovered = prefix.is_empty() && path.starts_with("../");
                let was_taken_in =
                    alone == FileStatus::Deleted && reason == LeftReason::Bulk && is_on_disk(&path);
                if is_private || is_uncovered || was_taken_in || other.left_out(&path).is_some() {
                    continue;
                }
                let status = if files.contains_key(&path) { FileStatus::Modified } else { alone };
                files.insert(path.clone(), opaque(path, status));
            }
        }
        // A snapshot does not say what a folder that it leaves out holds, so the disk is asked.
        let only_left_out = |path: &str| {
            after.unstored.0.contains_key(&from_top(&after.prefix, path))
                || after.left_out(path).is_some() && is_on_disk(path)
        };
        files.retain(|path, file| file.status != FileStatus::Deleted || !only_left_out(path));
        Ok(files.into_values().collect())
    }

    /// `files` are from [`Self::changes`]. A long list of diffs ends early.
    pub fn file_diffs(
        &self,
        from: &Snapshot,
        to: &Snapshot,
        files: &[FileName],
        context: u32,
    ) -> Result<Vec<FileDiff>> {
        let _lock = self.lock_with(File::try_lock_shared)?;
        let pair = self.pair(from, to)?;
        let in_trees = |path: &String| from_top(&pair.prefix, path);
        let mut unstored = Vec::new();
        for side in [&pair.before, &pair.after] {
            unstored.extend(side.unstored.without_rebuildable().spelled(&side.prefix).0.keys().map(in_trees));
        }
        let name = |file: &FileName| FileName {
            path: in_trees(&file.path),
            old_path: file.old_path.as_ref().map(in_trees),
        };
        let (trees, files) = (self.trees(&pair), Vec::from_iter(files.iter().map(name)));
        let differences = match self.all.last_listing.get(&pair.from, &pair.to) {
            Some(known) => known.differences.clone(),
            None => trees.differences()?,
        };
        trees.file_diffs(&differences, &files, &unstored, context, |tree| self.store_passing_tree(tree))
    }

    /// Reads one side of a file from [`Self::changes`].
    pub fn file(&self, from: &Snapshot, to: &Snapshot, path: &str, side: Side) -> Result<StoredFile> {
        let _lock = self.lock_with(File::try_lock_shared)?;
        let pair = self.pair(from, to)?;
        self.trees(&pair).file(&from_top(&pair.prefix, path), side)
    }

    fn pair(&self, from: &Snapshot, to: &Snapshot) -> Result<Pair> {
        let (before, after) = (self.manifest(from)?, self.manifest(to)?);
        let (from, to, prefix) = if before.prefix == after.prefix {
            (before.tree.clone(), after.tree.clone(), before.prefix.clone())
        } else {
            (self.tree_of_folder(&before)?, self.tree_of_folder(&after)?, String::new())
        };
        Ok(Pair { before, after, from, to, prefix })
    }

    fn compare(&self, pair: &Pair) -> Result<Arc<Listing>> {
        let listings = &self.all.last_listing;
        match listings.get(&pair.from, &pair.to) {
            Some(known) => Ok(known),
            None => Ok(listings.keep(&pair.from, &pair.to, self.trees(pair).list(true)?)),
        }
    }

    fn tree_of_folder(&self, manifest: &Manifest) -> Result<String> {
        let find = self.call("rev-parse -q --verify").arg(format!("{}:{}", manifest.tree, manifest.prefix));
        Ok(find.line_if_any()?.unwrap_or_else(|| EMPTY_TREE.into()))
    }

    fn trees<'a>(&self, pair: &'a Pair) -> Trees<'a, impl Fn(&'static str) -> Call> {
        Trees { call: |words| self.call(words), from: &pair.from, to: &pair.to }
    }

    /// Lists the ignored files that a snapshot saves, but only if one of `changed` may be among them.
    fn ignored_files(&self, side: &Manifest, changed: &[ChangedFile]) -> Result<Files> {
        let is_needed = changed.iter().flat_map(ChangedFile::paths).any(|path| side.may_be_ignored(path));
        self.files(side.extras.iter().filter(|_| is_needed), "")
    }
}

/// Of a rename to or from a hidden path, the other half remains.
fn without_hidden(file: ChangedFile, is_hidden: impl Fn(&str) -> bool) -> Option<ChangedFile> {
    let old_is_hidden = file.old_path.as_deref().map(&is_hidden);
    match (old_is_hidden, is_hidden(&file.path)) {
        (None | Some(false), false) => Some(file),
        (None | Some(true), true) => None,
        (Some(true), false) => Some(opaque(file.path, FileStatus::Added)),
        (Some(false), true) => file.old_path.map(|path| opaque(path, FileStatus::Deleted)),
    }
}

/// A change whose lines are not counted, and whose content has no known version.
fn opaque(path: String, status: FileStatus) -> ChangedFile {
    ChangedFile {
        path,
        status,
        old_path: None,
        old_mode: None,
        new_mode: None,
        added: 0,
        removed: 0,
        binary: true,
        version: String::new(),
        viewed: false,
        generated: false,
    }
}
