//! Takes a checkpoint.

use std::fs;

use drover_protocol::{LeftPath, ProblemCode};

use super::{Snapshot, Store, reference, scan::Scan, scope::Scope, snapshot::Unstored};
use crate::{
    Result,
    files::{At, copy_index},
    git::text,
};

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub snapshot: Snapshot,
    /// Equal for two checkpoints whose stored files are equal, whatever happened to ignored ones.
    pub fingerprint: String,
    /// Oversize and unreadable files.
    pub skipped: Vec<LeftPath>,
}

pub(super) struct Capture {
    pub snapshot: Snapshot,
    pub unstored: Unstored,
    tree: String,
}

impl Store {
    /// Stores the folder as it is, until `name` is forgotten or taken again.
    pub fn take(&self, name: &str) -> Result<Checkpoint> {
        let _lock = self.lock()?;
        let capture = self.capture(&self.scope()?)?;
        self.keep(name, &capture)
    }

    pub(super) fn keep(&self, name: &str, capture: &Capture) -> Result<Checkpoint> {
        self.write(&reference(name), &capture.snapshot.0)?;
        let (snapshot, fingerprint) = (capture.snapshot.clone(), capture.tree.clone());
        Ok(Checkpoint { snapshot, fingerprint, skipped: capture.unstored.skipped().collect() })
    }

    /// The checkpoint last taken as `name`, unless it was forgotten.
    pub(super) fn named(&self, name: &str) -> Result<Option<Checkpoint>> {
        let Ok(id) = fs::read_to_string(self.dir.join(reference(name))) else { return Ok(None) };
        let snapshot: Snapshot = id.parse()?;
        let fingerprint = self.call("rev-parse --verify").arg(format!("{snapshot}^{{tree}}")).line()?;
        Ok(Some(Checkpoint { skipped: self.unstored(&snapshot)?.skipped().collect(), snapshot, fingerprint }))
    }

    /// A snapshot of the folder that nothing keeps yet. The caller holds the lock.
    pub(super) fn capture(&self, scope: &Scope) -> Result<Capture> {
        self.mark_untidy();
        match self.capture_once(scope) {
            // A file vanished while git read it, or a power cut tore the index, which is only a cache.
            Err(problem) if problem.code == ProblemCode::FolderUnusable => {
                self.capture_once(scope).or_else(|_| {
                    let _ = fs::remove_file(self.dir.join("index"));
                    self.capture_once(scope)
                })
            }
            result => result,
        }
    }

    fn capture_once(&self, scope: &Scope) -> Result<Capture> {
        let (temporary, kept_index) = (self.temporary()?, self.dir.join("index"));
        let index = temporary.path().join("index");
        if !scope.in_repository && !kept_index.exists() {
            self.refuse_huge_tree()?;
        }
        copy_index(&kept_index, &index)?;
        let scan = Scan::run(self, scope, &index)?;
        let whole = match scan.changed || !kept_index.exists() {
            true => scan.call("write-tree").line()?,
            false => self.call("rev-parse --verify HEAD^{tree}").line()?,
        };
        let head = self.write_snapshot(&whole, &scan.unstored)?;
        // With HEAD at the index, the next status reports only what changed on disk.
        self.write("HEAD", &head.0)?;
        if index.exists() {
            fs::rename(&index, &kept_index).at(&kept_index)?;
        }
        if scope.prefix.is_empty() {
            return Ok(Capture { snapshot: head, tree: whole, unstored: scan.unstored });
        }
        let subtree = self.call("rev-parse -q --verify").arg(format!("{whole}:{}", text(&scope.prefix)));
        let tree = subtree.line_if_any()?.unwrap_or_else(|| EMPTY_TREE.into());
        Ok(Capture { snapshot: self.write_snapshot(&tree, &scan.unstored)?, tree, unstored: scan.unstored })
    }
}
