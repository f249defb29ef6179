//! Decides what a restore may touch. It overwrites or deletes only what the undo snapshot holds.

use std::{collections::BTreeSet, fs, path::Path};

use drover_protocol::{LeftReason, RestorePreview};

use super::{Snapshot, Store, scope::Scope, snapshot::Unstored, take::Capture, tracked::Tracked};
use crate::{
    Result,
    diff::Difference,
    files::{At, join, parent_in_the_way, parents, place, relative, walk},
    git::{records, text},
};

type Paths = BTreeSet<Vec<u8>>;

#[derive(Default)]
pub(super) struct Plan {
    pub overwrite: Paths,
    pub create: Paths,
    pub delete: Paths,
    left: Unstored,
}

impl Plan {
    pub fn writes(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.overwrite.union(&self.create)
    }

    pub fn preview(&self) -> RestorePreview {
        RestorePreview {
            write: self.writes().map(|path| text(path)).collect(),
            delete: self.delete.iter().map(|path| text(path)).collect(),
            left: self.left.list(),
        }
    }

    fn leave(&mut self, path: &[u8], reason: LeftReason) {
        if !self.left.covers(path) {
            self.left.0.insert(text(path), reason);
        }
    }

    /// Whether nothing will be at `path`, or in the way of it, once the deletions are done.
    fn is_free(&self, folder: &Path, path: &[u8]) -> bool {
        if let Some(parent) = parent_in_the_way(folder, path) {
            return self.delete.contains(parent);
        }
        let goes = |entry: walkdir::DirEntry| {
            entry.file_type().is_dir()
                || relative(folder, entry.path()).is_some_and(|file| self.delete.contains(&file))
        };
        let path = join(folder, path);
        path.symlink_metadata().is_err() || walk(&path).into_iter().all(|entry| entry.is_ok_and(goes))
    }
}

impl Store {
    pub(super) fn plan(
        &self,
        scope: &Scope,
        target: &Snapshot,
        undo: &Snapshot,
        now: &Capture,
    ) -> Result<Plan> {
        let then = self.unstored(target)?;
        self.unstored(undo)?;
        let changed = self.trees(undo, &now.snapshot).differences()?;
        let changed: Paths = changed.into_iter().map(|found| found.path).collect();
        let differences = self.trees(&now.snapshot, target).differences()?;
        let present = differences.iter().filter(|found| found.old.is_some()).map(|found| &found.path[..]);
        let mut ignored_then = self.ignored_at(scope, target, &now.unstored, present.collect())?;
        let mut tracked = Tracked::new(&self.all.git, scope);
        ignored_then.retain(|path| tracked.at(&[&scope.prefix[..], path].concat()).is_empty());
        let absent_then = self.created_after(target);

        let mut plan = Plan { left: now.unstored.clone(), ..Plan::default() };
        let mut wanted = Vec::new();
        for Difference { path, old, new, .. } in differences {
            if old.is_none() {
                wanted.push(path);
            } else if changed.contains(&path) {
                plan.leave(&path, LeftReason::Changed);
            } else if new.is_some() {
                // With the old rules back, it would be ignored, and the undo would have to leave it.
                if ignored_then.contains(&path) {
                    plan.leave(&path, LeftReason::IgnoredThen);
                } else {
                    plan.overwrite.insert(path);
                }
            } else if absent_then.contains(&path) || !(then.covers(&path) || ignored_then.contains(&path)) {
                plan.delete.insert(path);
            } else if !then.covers(&path) {
                plan.leave(&path, LeftReason::IgnoredThen);
            }
        }
        // A missing file comes back even if it would be ignored now, since that destroys nothing.
        for path in wanted {
            if plan.is_free(&self.folder, &path) {
                plan.create.insert(path);
            } else {
                plan.leave(&path, LeftReason::Blocked);
            }
        }
        for (path, reason) in then.0 {
            plan.leave(
                path.as_bytes(),
                if reason == LeftReason::Ignored { LeftReason::IgnoredThen } else { reason },
            );
        }
        Ok(plan)
    }

    /// The files that restores have created since `undo`. They are known not to have been there, so
    /// undoing removes them whatever its ignore rules say.
    pub(super) fn created_after(&self, undo: &Snapshot) -> Paths {
        records(&fs::read(self.dir.join(format!("created/{undo}"))).unwrap_or_default()).into_iter().collect()
    }

    /// Which of `paths` would be ignored with the snapshot's `.gitignore` files back in place.
    fn ignored_at(
        &self,
        scope: &Scope,
        snapshot: &Snapshot,
        staying: &Unstored,
        paths: Vec<&[u8]>,
    ) -> Result<Paths> {
        if paths.is_empty() {
            return Ok(Paths::new());
        }
        let mut rules = self.call("ls-tree -r -z --name-only").arg(&snapshot.0).records()?;
        let is_rules = |path: &[u8]| path == b".gitignore" || path.ends_with(b"/.gitignore");
        rules.retain(|path| is_rules(path));
        let temporary = self.temporary()?;
        let top = temporary.path().join("top");
        let folder = join(&top, &scope.prefix);
        fs::create_dir_all(&folder).at(&folder)?;
        self.export(snapshot, &rules, &folder)?;
        let from_top = |path: &[u8]| [b"./", &scope.prefix[..], path].concat();
        let inner = from_top(b"");
        let above = parents(&inner).rev().skip(1).map(|parent| [parent, b"/.gitignore"].concat());
        let staying = staying.0.keys().map(String::as_bytes).filter(|path| is_rules(path)).map(from_top);
        for file in above.chain(staying).filter(|file| join(&scope.top, file).is_file()) {
            // Git, too, does without the rules that it cannot read.
            let _ = place(&scope.top, &top, &file);
        }
        let check = self.call_in(&folder, "check-ignore --no-index -z --stdin").env("GIT_WORK_TREE", &top);
        // The `./` keeps a name that starts with a colon from being read as an instruction.
        let check =
            scope.with_excludes(check).input_records(paths.iter().map(|path| [b"./", *path].concat()));
        Ok(records(&check.answer()?.1).iter().filter_map(|path| path.get(2..)).map(Into::into).collect())
    }
}
