//! Brings an index up to date with the folder.
//!
//! One `git status` finds what changed and what is ignored. It is repeated only when its answer shows
//! that it could not see everything: it met a new nested repository, a file turned into a folder, or
//! a file crossed between ignored and stored.

use std::{collections::BTreeSet, fs::File, io::ErrorKind, path::Path, thread};

use drover_protocol::{LeftReason, Problem};

use super::{Store, scope::Scope, snapshot::Unstored, tracked::Tracked};
use crate::{
    Result,
    files::{join, parent_in_the_way},
    git::{Call, text},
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
    scope: &'a Scope,
    index: &'a Path,
    tracked: Tracked<'a>,
    placeholders: BTreeSet<Vec<u8>>,
    forced: BTreeSet<Vec<u8>>,
    pub unstored: Unstored,
    /// Whether the index may differ from the store's HEAD.
    pub changed: bool,
}

enum Found {
    Storable { bytes: u64 },
    Skipped(LeftReason),
    Folder,
    Nothing,
}

impl<'a> Scan<'a> {
    pub fn run(store: &'a Store, scope: &'a Scope, index: &'a Path) -> Result<Self> {
        let (placeholders, forced, unstored) = Default::default();
        let tracked = Tracked::new(&store.all.git, scope);
        let mut scan = Self { store, scope, index, tracked, placeholders, forced, unstored, changed: false };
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
        let call = self.store.call_in(&self.scope.top, words).env("GIT_WORK_TREE", &self.scope.top);
        self.scope.with_excludes(call).env("GIT_INDEX_FILE", self.index)
    }

    /// Returns whether this walk saw everything.
    fn walk(&mut self) -> Result<bool> {
        let (status, stored_but_ignored) = self.read_status()?;
        let mut complete = true;
        let (mut candidates, mut nested, mut remove) = (BTreeSet::new(), Paths::new(), BTreeSet::new());
        self.unstored.0.clear();
        let stored_but_ignored = BTreeSet::from_iter(stored_but_ignored);
        for path in &stored_but_ignored {
            if !self.placeholders.contains(path) && !self.tracked.at(path).contains(path) {
                remove.insert(path.clone());
                complete = false;
            }
        }
        for Dirty { staged, unstaged, path } in status {
            self.changed |= !b" ?!".contains(&staged);
            match unstaged {
                b' ' => {}
                b'!' => {
                    self.skip(&path, LeftReason::Ignored);
                    for file in self.tracked.at(&path) {
                        let there = parent_in_the_way(&self.scope.top, &file).is_none();
                        if there && matches!(self.find(&file), Found::Storable { .. }) {
                            complete &= !self.forced.insert(file.clone());
                            candidates.insert(file);
                        }
                    }
                }
                b'?' if path.ends_with(b"/") => nested.push([&path, PLACEHOLDER].concat()),
                _ if self.placeholders.contains(&path) || remove.contains(&path) => {}
                b'D' => {
                    // Git lists an ignored folder as one only once the index has nothing in it.
                    complete &=
                        !matches!(self.find(&path), Found::Folder) && !stored_but_ignored.contains(&path);
                    remove.insert(path);
                }
                _ => drop(candidates.insert(path)),
            }
        }

        let (mut add, mut new_bytes) = (Paths::new(), 0);
        for path in candidates {
            match self.find(&path) {
                Found::Storable { bytes } => {
                    new_bytes += bytes;
                    add.push(path);
                    self.store.check_growth(add.len(), new_bytes, self.scope.in_repository)?;
                    continue;
                }
                Found::Skipped(reason) => self.skip(&path, reason),
                Found::Folder => complete = false,
                Found::Nothing => {}
            }
            remove.insert(path);
        }
        complete &= nested.is_empty();
        let entries = nested.iter().map(|path| [format!("100644 {EMPTY_BLOB}\t").as_bytes(), path].concat());
        self.update("update-index -z --force-remove --stdin", Vec::from_iter(remove))?;
        self.add(&add)?;
        self.update("update-index -z --index-info", entries.collect())?;
        self.placeholders.extend(nested);
        Ok(complete)
    }

    /// The folder's status, and the files in the index that match an ignore rule.
    fn read_status(&mut self) -> Result<(Vec<Dirty>, Paths)> {
        let prefix = text(&self.scope.prefix);
        let inside = (!prefix.is_empty()).then(|| format!(":(literal){prefix}"));
        let outside = self.scope.data.as_ref().map(|data| format!(":(exclude,literal){prefix}{data}"));
        let limit = |call: Call| call.arg("--").args(&inside).args(&outside);
        let ignored = limit(self.call("ls-files -z --cached --ignored --exclude-standard"));
        let status = limit(self.call(STATUS).arg("--ignored=matching"));
        thread::scope(|scope| {
            let status = scope.spawn(|| status.records().map(parse_status));
            let ignored = ignored.records();
            // Nearly every walk needs this, and here it overlaps with the status.
            self.tracked.by(b"");
            Ok((status.join().map_err(|_| Problem::internal("a thread panicked"))??, ignored?))
        })
    }

    fn find(&self, path: &[u8]) -> Found {
        let has_part =
            |name: &[u8]| path.split(|&byte| byte == b'/').any(|part| part.eq_ignore_ascii_case(name));
        let path = join(&self.scope.top, path);
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => Found::Folder,
            // Git passes over these names without failing.
            Ok(found) if has_part(b".git") || found.is_symlink() && has_part(b".gitmodules") => {
                Found::Skipped(LeftReason::Unreadable)
            }
            Ok(found) if found.len() > self.store.all.limits.file_bytes => {
                Found::Skipped(LeftReason::Oversize)
            }
            Ok(found) if found.is_symlink() || found.is_file() && File::open(&path).is_ok() => {
                Found::Storable { bytes: found.len() }
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Found::Nothing
            }
            _ => Found::Skipped(LeftReason::Unreadable),
        }
    }

    fn skip(&mut self, path: &[u8], reason: LeftReason) {
        if let Some(path) = path.strip_prefix(&self.scope.prefix[..]) {
            self.unstored.0.insert(text(path), reason);
        }
    }

    fn add(&mut self, paths: &[Vec<u8>]) -> Result<()> {
        for some in paths.chunks(PACKED_FILES.end) {
            let mut call = self.call("update-index -z --add --remove --replace --stdin");
            if some.len() >= PACKED_FILES.start {
                call = call.config("core.bigFileThreshold", "1");
            }
            call.input_records(some).run()?;
            self.changed = true;
        }
        Ok(())
    }

    fn update(&mut self, words: &'static str, records: Paths) -> Result<()> {
        if !records.is_empty() {
            self.changed = true;
            self.call(words).input_records(records).run()?;
        }
        Ok(())
    }
}
