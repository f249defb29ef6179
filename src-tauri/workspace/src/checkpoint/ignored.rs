//! Finds and stores the ignored files that no build remakes. They have an index and a tree of their own, which no diff
//! reads. While none of them changes, no git command is needed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Metadata},
    path::Path,
};

use drover_protocol::{
    LeftReason,
    rebuildable::{self, Folder},
};

use super::{
    Store,
    budget::Budget,
    found::{Found, find},
    history::{Places, is_git_folder},
    scan::Scan,
    scope::Scope,
    snapshot::{PathSet, Unstored},
    tracked::Tracked,
};
use crate::{
    Result,
    files::{join, mode, parent_in_the_way, parents},
    git::text,
};

/// Files that only keep a folder in a repository, or out of it.
const FOLDER_KEEPERS: [&[u8]; 3] = [b".gitignore", b".gitkeep", b".keep"];

/// Paths here are from the top of the scope.
#[derive(Default)]
pub(super) struct Ignored {
    /// The files to save.
    pub files: BTreeMap<Vec<u8>, Metadata>,
    pub modes: BTreeMap<String, u32>,
    /// The ignored paths that are not wholly rebuildable.
    pub roots: PathSet,
    pub unstored: Unstored,
    pub places: Places,
}

struct Search<'a, 't> {
    store: &'a Store,
    scope: &'a Scope,
    tracked: &'a mut Tracked<'t>,
    found: Ignored,
}

impl Store {
    /// Sorts what a scan found to be ignored into saved, rebuildable and skipped.
    pub(super) fn sort_ignored(&self, scan: &mut Scan) -> Ignored {
        let (scope, limits) = (scan.scope, self.all.limits);
        let mut all = Ignored::default();
        for root in roots(&scope.top, &scan.ignored).into_iter().chain(scan.still_ignored.iter().cloned()) {
            let search = Search { store: self, scope, tracked: &mut scan.tracked, found: Ignored::default() };
            let Some(found) = search.run(&root) else {
                all.roots.0.insert(text(&root));
                all.unstored.0.insert(text(&root), LeftReason::Bulk);
                continue;
            };
            if !found.files.is_empty()
                || found.unstored.0.values().any(|reason| *reason != LeftReason::Ignored)
            {
                all.roots.0.insert(text(&root));
            }
            all.files.extend(found.files);
            all.modes.extend(found.modes);
            all.unstored.0.extend(found.unstored.0);
            all.places.extend(found.places);
        }

        let sizes: Vec<_> = all.files.iter().map(|(path, found)| (path.clone(), found.len())).collect();
        let budget = Budget { bytes: limits.ignored_bytes, files: limits.ignored_files };
        let excess = budget.excess(&sizes, |folder| !all.roots.covers(folder));
        let bulk = PathSet(excess.iter().map(|path| text(path)).collect());
        all.files.retain(|path, _| !bulk.covers(path));
        all.modes.retain(|path, _| !bulk.covers(path.as_bytes()));
        all.unstored.0.retain(|path, _| !bulk.covers(path.as_bytes()));
        all.unstored.0.extend(bulk.0.into_iter().map(|path| (path, LeftReason::Bulk)));
        all
    }

    /// Makes `index` hold just these files, which are sorted, and returns its tree.
    pub(super) fn store_ignored(&self, scope: &Scope, index: &Path, files: &[Vec<u8>]) -> Result<String> {
        let call = |words| self.call_on_files(scope, index, words);
        let stored = call("ls-files -z --cached").records()?;
        let (kept, gone): (Vec<_>, Vec<_>) =
            stored.iter().partition(|path| files.binary_search(path).is_ok());
        if !gone.is_empty() {
            call("update-index -z --force-remove --stdin").input_records(gone).run()?;
        }
        self.add_files(scope, index, files, files.len() - kept.len())?;
        call("write-tree").line()
    }
}

/// Puts a rebuildable folder in place of its contents where git lists those one by one, as it does for `build/*`.
fn roots(top: &Path, entries: &BTreeSet<Vec<u8>>) -> BTreeSet<Vec<u8>> {
    // A `build` folder with scripts in it is no output.
    let holds_only_ignored = |folder: &[u8]| {
        names_in(&join(top, folder)).unwrap_or_default().iter().all(|name| {
            let path = [folder, b"/", name].concat();
            FOLDER_KEEPERS.contains(&&name[..])
                || entries.contains(&path)
                || entries.contains(&[&path, &b"/"[..]].concat())
        })
    };
    let mut is_output = BTreeMap::new();
    let mut roots = BTreeSet::new();
    for entry in entries {
        let output = parents(entry).find(|&folder| {
            *is_output
                .entry(folder)
                .or_insert_with(|| kind_of(&join(top, folder)).is_some() && holds_only_ignored(folder))
        });
        roots.insert(output.map_or_else(|| entry.clone(), |folder| [folder, b"/"].concat()));
    }
    roots
}

/// A folder that is a repository is not rebuildable, whatever its name.
fn kind_of(folder: &Path) -> Option<Folder> {
    let by_name = rebuildable::folder(&folder.file_name()?.to_string_lossy());
    let is_marked = || rebuildable::OUTPUT_MARKERS.iter().any(|marker| folder.join(marker).exists());
    by_name.or_else(|| is_marked().then_some(Folder::Output)).filter(|_| !folder.join(".git").exists())
}

fn names_in(folder: &Path) -> std::io::Result<Vec<Vec<u8>>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into_encoded_bytes())).collect()
}

impl Search<'_, '_> {
    /// Returns `None` as soon as `root` is seen to have too many files, so that a large data set is not walked.
    fn run(mut self, root: &[u8]) -> Option<Ignored> {
        let mut waiting = vec![root.strip_suffix(b"/").unwrap_or(root).to_vec()];
        while let Some(path) = waiting.pop() {
            if self.found.files.len() + self.found.unstored.0.len() > self.store.all.limits.ignored_files {
                return None;
            }
            let name = text(path.rsplit(|&byte| byte == b'/').next().unwrap_or_default());
            match find(&self.scope.top, &path, self.store.all.limits.file_bytes) {
                Found::Folder(_) if self.scope.data.as_ref().is_some_and(|data| data.as_bytes() == path) => {}
                Found::Folder(found) => waiting.extend(self.enter([&path, &b"/"[..]].concat(), &found)),
                Found::Special | Found::Nothing => {}
                _ if rebuildable::is_file(&name) => self.pass_over(&path),
                found => self.note_file(path, found),
            }
        }
        Some(self.found)
    }

    /// Returns the paths in the folder that need a closer look.
    fn enter(&mut self, folder: Vec<u8>, found: &Metadata) -> Vec<Vec<u8>> {
        let on_disk = join(&self.scope.top, &folder);
        if is_git_folder(&on_disk) {
            self.found.places.git_folders.0.insert(text(&folder));
            return Vec::new();
        }
        let kind = kind_of(&on_disk);
        let mut names = Vec::new();
        if kind != Some(Folder::Tool) {
            match names_in(&on_disk) {
                Ok(all) => names = all,
                Err(_) => drop(self.found.unstored.0.insert(text(&folder), LeftReason::Unreadable)),
            }
        }
        if kind.is_some() {
            self.pass_over(&folder);
            names.retain(|name| {
                let inner = join(&on_disk, name);
                if inner.is_dir() {
                    inner.join(".git").exists()
                } else {
                    rebuildable::is_precious(&text(name))
                }
            });
        } else if let Some(mode) = mode(found).filter(|&mode| is_private(mode) || names.is_empty()) {
            self.found.modes.insert(text(&folder), mode);
        }
        if let Some(at) = names.iter().position(|name| name == b".git") {
            names.swap_remove(at);
            self.found.places.checkouts.insert(folder.clone());
        }
        names.iter().map(|name| [&folder[..], name].concat()).collect()
    }

    /// Notes a rebuildable path. What an ignored repository tracks there is saved all the same.
    fn pass_over(&mut self, path: &[u8]) {
        self.found.unstored.0.insert(text(path), LeftReason::Ignored);
        if self.found.places.checkouts.is_empty() {
            return;
        }
        for file in self.tracked.at(path) {
            if parent_in_the_way(&self.scope.top, &file).is_none() {
                let found = find(&self.scope.top, &file, self.store.all.limits.file_bytes);
                self.note_file(file, found);
            }
        }
    }

    fn note_file(&mut self, path: Vec<u8>, found: Found) {
        match found {
            Found::Storable(found) => {
                self.found
                    .modes
                    .extend(mode(&found).filter(|&mode| is_private(mode)).map(|mode| (text(&path), mode)));
                self.found.files.insert(path, found);
            }
            Found::Skipped(reason) => drop(self.found.unstored.0.insert(text(&path), reason)),
            Found::Folder(_) | Found::Special | Found::Nothing => {}
        }
    }
}

fn is_private(mode: u32) -> bool {
    mode & 0o004 == 0
}
