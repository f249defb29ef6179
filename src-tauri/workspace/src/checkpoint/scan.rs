//! Brings an index up to date with the files that are not ignored.
//!
//! One `git status` finds what changed and what is ignored. It is repeated only when its answer shows
//! that it could not see everything: it met a new nested repository, a file turned into a folder, or
//! a file crossed between ignored and stored.

use std::{collections::BTreeSet, path::Path, thread};

use drover_protocol::{LeftReason, Problem};

use super::{
    Store,
    budget::{Budget, SizedFile},
    found::{Found, find},
    history::{Places, is_git_folder},
    scope::Scope,
    snapshot::Unstored,
    tracked::Tracked,
};
use crate::{
    Result,
    files::{join, parent_in_the_way, parents},
    git::{Call, joined, text},
    repository::{Dirty, STATUS, parse_status},
};

/// Git walks into a nested repository only if the index has an entry there.
const PLACEHOLDER: &[u8] = b".drover-placeholder";
const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const WALKS_MAX: usize = 32;
/// This many new files go into one pack, which is far quicker than a file for each. Git's time to write a
/// pack this way grows with the square of its files, hence the upper end.
const PACKED_FILES: std::ops::Range<usize> = 200..5000;

type Paths = Vec<Vec<u8>>;

/// Paths here are from the top of the scope.
pub(super) struct Scan<'a> {
    store: &'a Store,
    pub scope: &'a Scope,
    index: &'a Path,
    /// What the last snapshot saved as ignored files.
    was_ignored: &'a BTreeSet<String>,
    placeholders: BTreeSet<Vec<u8>>,
    forced: BTreeSet<Vec<u8>>,
    pub tracked: Tracked<'a>,
    /// The files and folders that git ignores.
    pub ignored: BTreeSet<Vec<u8>>,
    /// The files that git has stopped ignoring, and that are kept out of the index all the same.
    pub still_ignored: Paths,
    pub unstored: Unstored,
    pub places: Places,
    /// Whether the index may differ from the store's HEAD.
    pub changed: bool,
}

/// What git says at the start of a walk.
struct WalkStart {
    status: Vec<Dirty>,
    /// The files in the index, sorted.
    stored: Paths,
    stored_but_ignored: BTreeSet<Vec<u8>>,
}

impl<'a> Scan<'a> {
    pub fn run(
        store: &'a Store,
        scope: &'a Scope,
        index: &'a Path,
        was_ignored: &'a BTreeSet<String>,
    ) -> Result<Self> {
        let mut scan = Self {
            store,
            scope,
            index,
            was_ignored,
            placeholders: BTreeSet::new(),
            forced: BTreeSet::new(),
            tracked: Tracked::new(&store.all.git, scope),
            ignored: BTreeSet::new(),
            still_ignored: Paths::new(),
            unstored: Unstored::default(),
            places: Places::default(),
            changed: false,
        };
        for _ in 0..WALKS_MAX {
            if scan.walk()? {
                scan.update(
                    "update-index -z --force-remove --stdin",
                    Vec::from_iter(scan.placeholders.clone()),
                )?;
                return Ok(scan);
            }
        }
        Err(Problem::refused(
            format!("{} keeps changing while it is being checkpointed.", store.folder.display()),
            "Stop whatever is writing to it, then try again.",
        ))
    }

    pub fn call(&self, words: &'static str) -> Call {
        self.store.call_on_files(self.scope, self.index, words)
    }

    /// Returns whether this walk saw everything.
    fn walk(&mut self) -> Result<bool> {
        let WalkStart { status, stored, stored_but_ignored } = self.list()?;
        let mut complete = true;
        let (mut candidates, mut nested, mut remove) = (BTreeSet::new(), Paths::new(), BTreeSet::new());
        self.unstored.0.clear();
        self.ignored.clear();
        self.still_ignored.clear();
        self.places = Places::default();
        self.find_git_folders(&status);
        for path in &stored_but_ignored {
            if !self.placeholders.contains(path) && !self.tracked.has(path) {
                remove.insert(path.clone());
                complete = false;
            }
        }
        for Dirty { staged, unstaged, path } in status {
            self.changed |= !b" ?!".contains(&staged);
            match unstaged {
                b' ' => {}
                b'?' | b'!' if self.places.git_folders.covers(&path) => {}
                b'!' => {
                    for file in self.tracked.at(&path) {
                        let there = parent_in_the_way(&self.scope.top, &file).is_none();
                        if there && matches!(self.find(&file), Found::Storable(_)) {
                            complete &= !self.forced.insert(file.clone());
                            candidates.insert(file);
                        }
                    }
                    self.ignored.insert(path);
                }
                b'?' if path.ends_with(b"/") => nested.push([&path, PLACEHOLDER].concat()),
                b'?' if self.stays_ignored(&path) => self.still_ignored.push(path),
                _ if self.placeholders.contains(&path) || remove.contains(&path) => {}
                b'D' => {
                    // Git lists an ignored folder as one only once the index has nothing in it.
                    complete &=
                        !matches!(self.find(&path), Found::Folder(_)) && !stored_but_ignored.contains(&path);
                    remove.insert(path);
                }
                _ => drop(candidates.insert(path)),
            }
        }

        let mut storable = Vec::new();
        for path in candidates {
            match self.find(&path) {
                Found::Storable(found) => {
                    storable.push((path, found.len()));
                    continue;
                }
                Found::Skipped(reason) => self.skip(&path, reason),
                Found::Special => self.skip(&path, LeftReason::Unreadable),
                Found::Folder(_) => complete = false,
                Found::Nothing => {}
            }
            remove.insert(path);
        }
        self.skip_bulk(&storable, &stored);
        let all = storable.into_iter().map(|(path, _)| path);
        let (bulk, add): (Paths, Paths) =
            all.partition(|path| self.unstored.reason(path) == Some(LeftReason::Bulk));
        self.find_checkouts(stored.iter().chain(&add).chain(&bulk));
        remove.extend(bulk.into_iter().filter(|path| stored.binary_search(path).is_ok()));

        complete &= nested.is_empty();
        let entries = nested.iter().map(|path| [format!("100644 {EMPTY_BLOB}\t").as_bytes(), path].concat());
        self.update("update-index -z --force-remove --stdin", Vec::from_iter(remove))?;
        self.store.add_files(self.scope, self.index, &add, add.len())?;
        self.changed |= !add.is_empty();
        self.update("update-index -z --index-info", entries.collect())?;
        self.placeholders.extend(nested);
        Ok(complete)
    }

    fn list(&mut self) -> Result<WalkStart> {
        let outside = self.scope.data.as_ref().map(|data| format!(":(exclude,literal){data}"));
        let limit = |call: Call| call.arg("--").args(&outside);
        let ignored = limit(self.call("ls-files -z --cached --ignored --exclude-standard"));
        let stored = self.call("ls-files -z --cached");
        let status = limit(self.call(STATUS).arg("--ignored=matching"));
        thread::scope(|scope| {
            let status = scope.spawn(|| status.records().map(parse_status));
            let (ignored, stored) = (scope.spawn(|| ignored.records()), scope.spawn(|| stored.records()));
            // Nearly every walk needs this, and here it overlaps with the status.
            self.tracked.by(b"");
            Ok(WalkStart {
                status: joined(status)?,
                stored: joined(stored)?,
                stored_but_ignored: BTreeSet::from_iter(joined(ignored)?),
            })
        })
    }

    /// Finds the git folders that are not called `.git`. One that a repository tracks is test data, and is files.
    fn find_git_folders(&mut self, status: &[Dirty]) {
        for Dirty { path, .. } in status.iter().filter(|entry| entry.path.ends_with(b"/HEAD")) {
            let folder = &path[..path.len() - "HEAD".len()];
            if is_git_folder(&join(&self.scope.top, folder)) && !self.tracked.has(path) {
                self.places.git_folders.0.insert(text(folder));
            }
        }
    }

    /// Git says nothing of a nested repository once the index has files in it, so each folder is asked.
    fn find_checkouts<'p>(&mut self, files: impl Iterator<Item = &'p Vec<u8>>) {
        let (mut folders, mut last) = (BTreeSet::new(), None);
        for file in files {
            let folder = parents(file).next_back();
            if folder != last {
                folders.extend(parents(file));
                last = folder;
            }
        }
        folders.retain(|folder| join(&self.scope.top, folder).join(".git").symlink_metadata().is_ok());
        self.places.checkouts.extend(folders.into_iter().map(|folder| [folder, b"/"].concat()));
    }

    /// A file that was ignored counts as such until it is tracked, so that a rewritten `.gitignore` gives away no secret.
    fn stays_ignored(&mut self, path: &[u8]) -> bool {
        self.scope.in_repository && self.was_ignored.contains(&text(path)) && !self.tracked.has(path)
    }

    /// Changed files have a budget of their own, so that new ones cannot crowd them out.
    fn skip_bulk(&mut self, files: &[SizedFile], stored: &Paths) {
        let limits = self.store.all.limits;
        let files_max = if self.scope.in_repository { usize::MAX } else { limits.plain_files };
        let (changed, new): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|(path, _)| stored.binary_search(path).is_ok());
        let holds_others = |folder: &[u8]| {
            let next = stored.get(stored.partition_point(|file| file[..] < *folder));
            next.is_some_and(|file| file.starts_with(folder)) || self.tracked.has(folder)
        };
        let mut bulk = Budget { bytes: limits.new_bytes, files: files_max }.excess(&new, holds_others);
        bulk.extend(Budget { bytes: limits.new_bytes, files: usize::MAX }.excess(&changed, |_| true));
        for path in bulk {
            self.skip(&path, LeftReason::Bulk);
        }
    }

    fn find(&self, path: &[u8]) -> Found {
        find(&self.scope.top, path, self.store.all.limits.file_bytes)
    }

    fn skip(&mut self, path: &[u8], reason: LeftReason) {
        self.unstored.0.insert(text(path), reason);
    }

    fn update(&mut self, words: &'static str, records: Paths) -> Result<()> {
        if !records.is_empty() {
            self.changed = true;
            self.call(words).input_records(records).run()?;
        }
        Ok(())
    }
}

impl Store {
    pub(super) fn call_on_files(&self, scope: &Scope, index: &Path, words: &'static str) -> Call {
        let call = self.call_in(&scope.top, words).env("GIT_WORK_TREE", &scope.top);
        scope.with_excludes(call).env("GIT_INDEX_FILE", index)
    }

    /// Stores the files, of which about `new` have not been stored before. Git reads only those that have changed.
    pub(super) fn add_files(&self, scope: &Scope, index: &Path, paths: &[Vec<u8>], new: usize) -> Result<()> {
        for some in paths.chunks(PACKED_FILES.end) {
            let add = || {
                let call =
                    self.call_on_files(scope, index, "update-index -z --add --remove --replace --stdin");
                call.config("pack.compression", "1").input_records(some)
            };
            let add_packed = || add().config("core.bigFileThreshold", "1").run();
            if new.min(some.len()) >= PACKED_FILES.start {
                add_packed()?;
            } else {
                // Git reads a file only once for a pack, so that also works on a database that is being written.
                add().run().or_else(|_| add_packed())?;
            }
        }
        Ok(())
    }
}
