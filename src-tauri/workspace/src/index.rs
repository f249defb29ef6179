//! A throw-away index, in which a tree is put together without touching what the user has staged.

use std::path::{Path, PathBuf};

use drover_protocol::Problem;
use tempfile::TempDir;

use crate::{
    Git, Result,
    diff::TreeEntry,
    files::{copy_index, join, parent_in_the_way},
    git::Call,
    repository::{Dirty, Repository, STATUS, parse_status},
};

pub(crate) struct Index {
    git: Git,
    checkout: PathBuf,
    folder: TempDir,
}

impl Index {
    fn empty(git: &Git, checkout: &Path) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Problem::internal)?;
        Ok(Self { git: git.clone(), checkout: checkout.into(), folder })
    }

    /// Starts from a checkout's own index, which knows which files are unchanged and which a sparse checkout lacks.
    pub fn copy_of(git: &Git, checkout: &Repository) -> Result<Self> {
        let index = Self::empty(git, &checkout.top)?;
        copy_index(&checkout.git_dir.join("index"), &index.file())?;
        Ok(index)
    }

    pub fn of_tree(git: &Git, checkout: &Path, tree: &str) -> Result<Self> {
        let index = Self::empty(git, checkout)?;
        index.call("read-tree").config("core.sparseCheckout", "false").arg(tree).run()?;
        Ok(index)
    }

    pub fn file(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn call(&self, words: &'static str) -> Call {
        let call = self.git.call(&self.checkout, words).env("GIT_INDEX_FILE", self.file());
        // Git would write the larger half of a split index into the repository.
        call.config("core.splitIndex", "false").without_hooks()
    }

    pub fn status(&self) -> Result<Vec<Dirty>> {
        self.call(STATUS).arg("--ignore-submodules=dirty").records().map(parse_status)
    }

    /// Stages these paths as they are on the disk.
    pub fn stage<'a>(&self, paths: impl IntoIterator<Item = &'a Vec<u8>>) -> Result<()> {
        stage(|words| self.call(words), &self.checkout, paths)
    }

    pub fn set<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a Vec<u8>, Option<&'a TreeEntry>)>,
    ) -> Result<()> {
        set(|words| self.call(words), entries)
    }

    pub fn tree(&self) -> Result<String> {
        self.call("write-tree").line()
    }
}

/// Stages paths as they are on the disk, in the index that `call` works on. Unlike `git add`, it takes a path outside a
/// sparse checkout, and its time does not grow with the square of their number.
pub(crate) fn stage<'a>(
    call: impl Fn(&'static str) -> Call,
    checkout: &Path,
    paths: impl IntoIterator<Item = &'a Vec<u8>>,
) -> Result<()> {
    let is_there = |path: &&Vec<u8>| {
        let file = join(checkout, path);
        parent_in_the_way(checkout, path).is_none()
            && file.symlink_metadata().is_ok_and(|found| !found.is_dir() || file.join(".git").exists())
    };
    let (there, gone): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_there);
    set(&call, gone.into_iter().map(|path| (path, None)))?;
    if !there.is_empty() {
        call("update-index --add --remove --replace -z --stdin").input_records(there).run()?;
    }
    Ok(())
}

/// Gives each path its entry, or removes it, in the index that `call` works on.
pub(crate) fn set<'a>(
    call: impl Fn(&'static str) -> Call,
    entries: impl IntoIterator<Item = (&'a Vec<u8>, Option<&'a TreeEntry>)>,
) -> Result<()> {
    let (mut gone, mut lines) = (Vec::new(), Vec::new());
    for (path, entry) in entries {
        match entry {
            Some(TreeEntry { mode, id }) => lines.push([format!("{mode} {id}\t").as_bytes(), path].concat()),
            None => gone.push(path),
        }
    }
    if !gone.is_empty() {
        call("update-index --force-remove -z --stdin").input_records(gone).run()?;
    }
    if !lines.is_empty() {
        call("update-index -z --index-info").input_records(lines).run()?;
    }
    Ok(())
}
