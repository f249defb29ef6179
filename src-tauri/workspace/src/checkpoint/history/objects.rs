//! Keeps a repository's object files. Git never changes one, so a hard link is as good as a copy and takes no space.
//!
//! The links are in a folder called a generation, which grows until the repository loses a file, as in a `git gc`. A
//! new one then starts, so that the old packs can go with the last snapshot that needs them.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use drover_os::files::is_same_file;
use drover_protocol::{Problem, ProblemCode};

use crate::{
    Limits, Result, Store,
    files::{At, disk_use, join, parent_in_the_way, place, relative, remove_tree, same_bytes, walk},
};

const GENERATION: &str = "generation-";
/// The folders that can be too large to copy.
const BULKY: [&str; 2] = ["objects/pack/", "lfs/objects/"];

/// Lists the object files of a git folder or a generation. Git's caches and unfinished files are left out.
fn object_files(folder: &Path) -> BTreeSet<Vec<u8>> {
    let is_object = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let is_pack = !name.starts_with(b".")
            && [".pack", ".idx", ".promisor"].iter().any(|end| name.ends_with_str(end));
        entry.file_type().is_file() && (is_pack || name.iter().all(u8::is_ascii_hexdigit))
    };
    let own = walk(&folder.join("objects")).min_depth(2).max_depth(2);
    let entries = own.into_iter().chain(walk(&folder.join("lfs/objects"))).flatten();
    entries.filter(is_object).filter_map(|entry| relative(folder, entry.path())).collect()
}

/// Returns whether the file at `path` could be linked from one folder into the other.
fn link(from: &Path, to: &Path, path: &[u8]) -> bool {
    let (source, target) = (join(from, path), join(to, path));
    let with_folder =
        || target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::hard_link(&source, &target));
    fs::hard_link(&source, &target).is_ok() || with_folder().is_ok()
}

/// Puts a repository's objects in a generation in `archive`: the `last` one if possible. Returns its name, and the
/// folders that could not be linked and are too large to copy.
pub(super) fn keep(
    git_folder: &Path,
    archive: &Path,
    last: Option<&str>,
    limits: Limits,
) -> Result<(String, Vec<String>)> {
    let present = object_files(git_folder);
    let last = last.map(|name| archive.join(name)).filter(|folder| folder.is_dir());
    let held = last.as_deref().map(object_files).unwrap_or_default();
    let generation = match &last {
        Some(last) if held.is_subset(&present) => last.clone(),
        _ => {
            fs::create_dir_all(archive).at(archive)?;
            tempfile::Builder::new().prefix(GENERATION).tempdir_in(archive).at(archive)?.keep()
        }
    };
    let may_link = LazyCell::new(|| {
        limits.unlinked_history_bytes == 0
            || disk_use(&git_folder.join("objects")) > limits.unlinked_history_bytes
    });
    let mut is_too_large = BTreeMap::new();
    for path in &present {
        if let Some(last) = last.as_ref().filter(|_| held.contains(path))
            && (*last == generation || link(last, &generation, path))
        {
            continue;
        }
        if *may_link && link(git_folder, &generation, path) {
            continue;
        }
        let area = BULKY.into_iter().find(|area| path.starts_with(area.as_bytes()));
        let measure = |area: &&str| disk_use(&git_folder.join(area)) > limits.new_bytes;
        if area.is_some_and(|area| *is_too_large.entry(area).or_insert_with_key(measure)) {
            continue;
        }
        place(git_folder, &generation, path).map_err(|problem| match join(git_folder, path).exists() {
            true => problem,
            // It was packed meanwhile, and the caller tries again on this code.
            false => Problem { code: ProblemCode::FolderUnusable, ..problem },
        })?;
    }
    let uncopied = is_too_large.into_iter().filter(|&(_, is)| is).map(|(area, _)| area.to_owned());
    Ok((generation.file_name().unwrap_or_default().to_string_lossy().into(), uncopied.collect()))
}

/// Lists the generations in `archive`, with the one called `first` at the front.
pub(super) fn generations(archive: &Path, first: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(archive).into_iter().flatten().flatten();
    let found = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(GENERATION));
    let mut found: Vec<_> = found.map(|entry| entry.path()).collect();
    found.sort_by_key(|folder| !folder.ends_with(first));
    found
}

/// How a repository's object files differ from a generation's.
pub(super) struct Losses {
    pub missing: Vec<Vec<u8>>,
    pub altered: Vec<Vec<u8>>,
}

pub(super) fn losses(generation: &Path, git_folder: &Path) -> Losses {
    let (present, missing): (Vec<_>, Vec<_>) =
        object_files(generation).into_iter().partition(|path| join(git_folder, path).exists());
    let is_altered = |path: &Vec<u8>| {
        let (kept, found) = (join(generation, path), join(git_folder, path));
        !is_same_file(&kept, &found) && !same_bytes(&kept, &found).unwrap_or(false)
    };
    Losses { missing, altered: present.into_iter().filter(is_altered).collect() }
}

/// Puts some of a generation's files into a repository.
pub(super) fn give_back(generation: &Path, git_folder: &Path, paths: &[Vec<u8>]) -> Result<()> {
    for path in paths {
        if parent_in_the_way(git_folder, path).is_some() || !link(generation, git_folder, path) {
            place(generation, git_folder, path)?;
        }
    }
    Ok(())
}

/// Deletes the files that only speed git up. It makes them again, and would trip over a spoiled one.
pub(super) fn drop_caches(git_folder: &Path) {
    for entry in walk(&git_folder.join("objects")).into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        let endings = [".rev", ".bitmap", ".graph", "commit-graph", "commit-graph-chain", "multi-pack-index"];
        if endings.iter().any(|ending| name.ends_with(ending)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl Store {
    /// Deletes the generations that no snapshot names.
    pub(in crate::checkpoint) fn prune_history(&self) -> Result<()> {
        let Ok(archives) = fs::read_dir(self.dir.join("history")) else { return Ok(()) };
        let titles = self.call("rev-list --all --max-parents=0 --grep=^Extras --format=%s").line()?;
        let named: BTreeSet<_> = titles.split_whitespace().collect();
        let is_named =
            |folder: &PathBuf| named.contains(&*folder.file_name().unwrap_or_default().to_string_lossy());
        for archive in archives.flatten().map(|entry| entry.path()) {
            let (kept, spare): (Vec<_>, Vec<_>) = generations(&archive, "").into_iter().partition(is_named);
            let spare = if kept.is_empty() { vec![archive] } else { spare };
            spare.iter().try_for_each(|folder| remove_tree(folder))?;
        }
        Ok(())
    }
}
