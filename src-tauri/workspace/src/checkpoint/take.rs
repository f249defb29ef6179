//! Takes a checkpoint.

use std::{collections::BTreeSet, fs, path::Path};

use drover_protocol::{LeftPath, ProblemCode};

use super::{
    Snapshot, Store,
    found::{Found, find},
    ignored::Ignored,
    memory::{Last, Memory},
    reference,
    scan::Scan,
    scope::Scope,
    snapshot::{EMPTY_TREE, Extras, Files, Manifest, Unstored, gone},
    stamp::Stamp,
};
use crate::{
    Result,
    files::{At, copy_index, parent_in_the_way},
    git::text,
};

const INDEX: &str = "index";
const IGNORED_INDEX: &str = "ignored-index";

#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub snapshot: Snapshot,
    /// Equal for two checkpoints whose stored files are equal, whatever happened to ignored ones.
    pub fingerprint: String,
    /// A short list of the files and folders that are neither saved nor rebuildable.
    pub skipped: Vec<LeftPath>,
}

impl Checkpoint {
    pub(super) fn new(snapshot: Snapshot, manifest: &Manifest) -> Self {
        Self { snapshot, fingerprint: manifest.tree.clone(), skipped: manifest.skipped() }
    }
}

/// Why a snapshot is taken.
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    BeforeWork,
    AfterWork,
    /// These files are about to be restored, so whatever is at their paths is saved, however large or rebuildable.
    BeforeRestore(&'a Files),
    Look,
}

pub(super) struct Capture {
    pub snapshot: Snapshot,
    pub manifest: Manifest,
    /// The ignored files that it saves.
    pub ignored_files: Vec<Vec<u8>>,
}

impl Store {
    /// Stores the folder as it is ahead of some work, until `name` is forgotten or taken again.
    pub fn take(&self, name: &str) -> Result<Checkpoint> {
        let _lock = self.lock()?;
        self.keep(name, &self.capture(&self.scope("")?, Occasion::BeforeWork)?)
    }

    /// Like [`Self::take`], once the work has ended. What happens to branches from now on is the user's doing.
    pub fn take_after(&self, name: &str) -> Result<Checkpoint> {
        let _lock = self.lock()?;
        self.keep(name, &self.capture(&self.scope_of_work()?, Occasion::AfterWork)?)
    }

    /// Like [`Self::take`], ahead of restoring `target`. It holds every file that the restore would overwrite.
    pub fn take_undo(&self, name: &str, target: &Snapshot) -> Result<Checkpoint> {
        let _lock = self.lock()?;
        let target = self.manifest(target)?;
        let scope = self.scope(&target.prefix)?;
        let wanted = self.all_files(&target, scope.start_of(&target.prefix))?;
        self.keep(name, &self.capture(&scope, Occasion::BeforeRestore(&wanted))?)
    }

    pub(super) fn keep(&self, name: &str, capture: &Capture) -> Result<Checkpoint> {
        self.write(&reference(name), &capture.snapshot.0)?;
        Ok(Checkpoint::new(capture.snapshot.clone(), &capture.manifest))
    }

    /// The snapshot last taken as `name`.
    pub fn snapshot_named(&self, name: &str) -> Result<Snapshot> {
        fs::read_to_string(self.dir.join(reference(name))).map_err(|_| gone())?.parse()
    }

    /// The checkpoint last taken as `name`, unless it was forgotten.
    pub(super) fn named(&self, name: &str) -> Result<Option<Checkpoint>> {
        let Ok(snapshot) = self.snapshot_named(name) else { return Ok(None) };
        let manifest = self.manifest(&snapshot)?;
        Ok(Some(Checkpoint::new(snapshot, &manifest)))
    }

    /// The folder that a snapshot covers: the task's own, or the repository around it.
    pub fn covered_by(&self, snapshot: &Snapshot) -> Result<&Path> {
        Ok(self.top_for(&self.manifest(snapshot)?.prefix))
    }

    /// While work goes on, the scope stays as wide as it began, and keeps the user's file of ignore rules.
    fn scope_of_work(&self) -> Result<Scope> {
        let memory = self.recall();
        if memory.journal.is_at_work() {
            self.scope_with(&memory.prefix, |_| memory.global_excludes)
        } else {
            self.scope("")
        }
    }

    /// A snapshot that nothing keeps yet, at any time. The caller holds the lock.
    pub(super) fn look(&self) -> Result<Capture> {
        self.capture(&self.scope_of_work()?, Occasion::Look)
    }

    /// A snapshot that nothing keeps yet. The caller holds the lock.
    pub(super) fn capture(&self, scope: &Scope, occasion: Occasion) -> Result<Capture> {
        self.mark_untidy();
        let is_first =
            fs::read_dir(self.dir.join("refs/names")).is_ok_and(|mut names| names.next().is_none());
        if is_first && !scope.in_repository {
            self.refuse_huge_tree()?;
        }
        match self.capture_once(scope, occasion, self.recall()) {
            // A file vanished while git read it, or a power cut tore an index, which is only a cache.
            Err(problem) if problem.code == ProblemCode::FolderUnusable => {
                self.capture_once(scope, occasion, self.recall()).or_else(|_| {
                    for index in [INDEX, IGNORED_INDEX] {
                        let _ = fs::remove_file(self.dir.join(index));
                    }
                    self.capture_once(scope, occasion, Memory { last: Last::default(), ..self.recall() })
                })
            }
            result => result,
        }
    }

    fn capture_once(&self, scope: &Scope, occasion: Occasion, mut memory: Memory) -> Result<Capture> {
        let temporary = self.temporary()?;
        let (index, ignored_index) = (temporary.path().join(INDEX), temporary.path().join(IGNORED_INDEX));
        let last = std::mem::take(&mut memory.last);
        let was_ignored = moved(std::mem::take(&mut memory.ignored_files), &memory.prefix, &scope.prefix);

        copy_index(&self.dir.join(INDEX), &index)?;
        let mut scan = Scan::run(self, scope, &index, &was_ignored)?;
        let tree = match last.tree.filter(|_| !scan.changed) {
            Some(tree) => tree,
            None => scan.call("write-tree").line()?,
        };

        let mut stamp = Stamp::begin();
        let Ignored { mut files, modes, roots, mut unstored, mut places } = self.sort_ignored(&mut scan);
        unstored.0.extend(scan.unstored.0);
        places.extend(scan.places);
        let ignored_files = Vec::from_iter(files.keys().cloned());
        if let Occasion::BeforeRestore(wanted) = occasion {
            files.extend(in_the_way(scope, wanted, &unstored));
        }
        files.iter().for_each(|(path, found)| stamp.add(path, found));
        let ignored_stamp = stamp.finish();
        let is_unchanged = ignored_stamp.is_some() && ignored_stamp == last.ignored_stamp;
        let ignored_tree = match last.ignored_tree.filter(|_| is_unchanged) {
            Some(tree) => tree,
            None if files.is_empty() => {
                // Pruning will drop the objects that it names.
                let _ = fs::remove_file(self.dir.join(IGNORED_INDEX));
                EMPTY_TREE.into()
            }
            None => {
                copy_index(&self.dir.join(IGNORED_INDEX), &ignored_index)?;
                self.store_ignored(scope, &ignored_index, &Vec::from_iter(files.into_keys()))?
            }
        };

        let history = self.save_history(scope, &places, occasion, &mut memory, &mut unstored)?;
        let extras = self.write_extras(&ignored_tree, &Extras { modes, history }, last.extras.as_deref())?;
        let manifest = Manifest {
            tree,
            extras: Some(extras),
            prefix: scope.prefix.clone(),
            unstored,
            ignored: roots,
            git_folders: places.git_folders,
        };
        let snapshot = self.write_snapshot(&manifest, last.snapshot.as_deref())?;
        // With HEAD at the index, the next status reports only what changed on disk.
        self.write("HEAD", &snapshot.0)?;
        for (new, name) in [(&index, INDEX), (&ignored_index, IGNORED_INDEX)] {
            if new.exists() {
                fs::rename(new, self.dir.join(name)).at(new)?;
            }
        }
        self.remember(&Memory {
            prefix: scope.prefix.clone(),
            global_excludes: scope.global_excludes.clone(),
            ignored_files: ignored_files.iter().map(|path| text(path)).collect(),
            last: Last {
                snapshot: Some(snapshot.0.clone()),
                tree: Some(manifest.tree.clone()),
                extras: manifest.extras.clone(),
                ignored_tree: Some(ignored_tree),
                ignored_stamp,
            },
            ..memory
        })?;
        Ok(Capture { snapshot, manifest, ignored_files })
    }
}

/// Spells paths from another top, at which the task's folder is `to` and not `from`.
fn moved(paths: BTreeSet<String>, from: &str, to: &str) -> BTreeSet<String> {
    if from == to {
        return paths;
    }
    paths.iter().filter_map(|path| Some(format!("{to}{}", path.strip_prefix(from)?))).collect()
}

/// The files at `wanted` paths that a snapshot would otherwise leave out.
fn in_the_way(scope: &Scope, wanted: &Files, unstored: &Unstored) -> Vec<(Vec<u8>, fs::Metadata)> {
    let mut files = Vec::new();
    for path in wanted.keys().filter(|path| unstored.covers(path)) {
        if parent_in_the_way(&scope.top, path).is_none()
            && let Found::Storable(found) = find(&scope.top, path, u64::MAX)
        {
            files.push((path.clone(), found));
        }
    }
    files
}
