//! Turns a checkpoint of the user's checkout into a tree of their repository.

use std::{collections::BTreeSet, fs, path::Path};

use super::{Snapshot, Store, snapshot::parse_files};
use crate::{
    Result,
    files::{At, join, parents},
    git::text,
    index::{self, Index},
    repository::Repository,
};

/// How `ls-tree` starts the entry of a submodule.
const SUBMODULE: &str = "160000";

impl Store {
    /// Returns the tree of `commit` with the edits that a snapshot holds on top of it. It has no ignored file, and nothing
    /// that `git add` would not take either. `None` if the snapshot covers only a part of the repository.
    pub(crate) fn tree_with_edits(
        &self,
        snapshot: &Snapshot,
        repository: &Repository,
        commit: &str,
    ) -> Result<Option<String>> {
        let (git, top) = (&self.all.git, &repository.top);
        let _lock = self.lock_with(fs::File::try_lock_shared)?;
        let manifest = self.manifest(snapshot)?;
        if manifest.prefix != text(&repository.prefix) {
            return Ok(None);
        }
        let saved = self.files([&manifest.tree], "")?;
        let committed = parse_files(git.call(top, "ls-tree -r -z").arg(commit).records()?, "");
        // `ls-files -v` gives a tag of `S` or in lower case to a file whose changes git does not see.
        let listed = git.call(top, "ls-files -v -z").records()?;
        let unseen = BTreeSet::from_iter(listed.iter().filter_map(|line| match &line[..] {
            [b'S' | b'a'..=b'z', b' ', path @ ..] => Some(path),
            _ => None,
        }));
        let is_submodule =
            |path: &[u8]| committed.get(path).is_some_and(|entry| entry.starts_with(SUBMODULE));
        let is_nested = |folder: &[u8]| is_submodule(folder) || join(top, folder).join(".git").exists();
        let is_edit = |path: &&Vec<u8>| {
            saved.get(*path) != committed.get(*path)
                && !unseen.contains(&path[..])
                && (saved.contains_key(*path) || !manifest.unstored.covers(path))
                && !is_submodule(path)
                && !parents(path).any(is_nested)
        };
        let edited = BTreeSet::from_iter(saved.keys().chain(committed.keys()).filter(is_edit));

        // A snapshot has the bytes as they were on the disk, so git has to take them in through its filters.
        let temporary = self.temporary()?;
        let files = temporary.path().join("files");
        fs::create_dir(&files).at(&files)?;
        let to_write = edited.iter().copied().filter(|path| saved.contains_key(*path));
        self.write_files(&manifest.tree, to_write, &temporary.path().join("index"), &files)?;
        let index = Index::of_tree(git, top, commit)?;
        let in_files = |words| {
            let call =
                git.call(&files, words).env("GIT_DIR", &repository.git_dir).env("GIT_WORK_TREE", &files);
            let call = call.env("GIT_INDEX_FILE", index.file()).config("core.splitIndex", "false");
            call.config("core.sparseCheckout", "false").without_hooks().without_fsmonitor()
        };
        index::stage(in_files, &files, edited)?;
        index.tree().map(Some)
    }

    /// Writes some files of a stored tree into an empty folder.
    fn write_files<'a>(
        &self,
        tree: &str,
        paths: impl Iterator<Item = &'a Vec<u8>>,
        index: &Path,
        folder: &Path,
    ) -> Result<()> {
        let call =
            |words| self.call_in(folder, words).env("GIT_WORK_TREE", folder).env("GIT_INDEX_FILE", index);
        call("read-tree").arg(tree).run()?;
        call("checkout-index -z --stdin").input_records(paths).run().map(drop)
    }
}
