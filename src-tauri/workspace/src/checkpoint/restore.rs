//! Rewinds a folder to a snapshot.

use std::{fs, path::Path};

use drover_protocol::RestorePreview;

use super::{Snapshot, Store};
use crate::{
    Result,
    files::{At, join, parent_in_the_way, parents, place, walk},
    git::text,
};

impl Store {
    /// What restoring `target` would do to the folder as it is now. One that is gone counts as empty.
    pub fn preview(&self, target: &Snapshot) -> Result<RestorePreview> {
        let _lock = self.lock()?;
        if !self.folder.exists() {
            let left = self.unstored(target)?.skipped().collect();
            let files = self.call("ls-tree -r -z --name-only").arg(&target.0).records()?;
            return Ok(RestorePreview {
                write: files.iter().map(|path| text(path)).collect(),
                delete: Vec::new(),
                left,
            });
        }
        let scope = self.scope()?;
        let now = self.capture(&scope)?;
        Ok(self.plan(&scope, target, &now.snapshot, &now)?.preview())
    }

    /// `undo` is a checkpoint that the caller has just taken and recorded. Restoring it reverses this
    /// restore, even one that failed part way.
    pub fn restore(&self, target: &Snapshot, undo: &Snapshot) -> Result<RestorePreview> {
        let _lock = self.lock()?;
        let (scope, folder) = (self.scope()?, &self.folder);
        let plan = self.plan(&scope, target, undo, &self.capture(&scope)?)?;
        // A damaged store or a full disk shows here, before the folder is touched.
        let staged = self.temporary()?;
        self.export(target, plan.writes(), staged.path())?;
        let created = self.created_after(undo);
        self.write(&format!("created/{undo}"), bstr::join([0], created.union(&plan.create)))?;

        for path in plan.delete.iter().filter(|path| parent_in_the_way(folder, path).is_none()) {
            let file = join(folder, path);
            fs::remove_file(&file).at(&file)?;
        }
        for path in plan.writes() {
            if parent_in_the_way(folder, path).is_none() {
                make_way(&join(staged.path(), path), &join(folder, path))?;
            }
            place(staged.path(), folder, path)?;
        }
        for path in plan.delete.iter().filter(|path| parent_in_the_way(folder, path).is_none()) {
            // This stops at the first folder that still holds something.
            let _ = parents(path).rev().try_for_each(|parent| fs::remove_dir(join(folder, parent)));
        }
        Ok(plan.preview())
    }

    /// Writes some of a snapshot's files into an empty folder.
    pub(super) fn export(
        &self,
        snapshot: &Snapshot,
        paths: impl IntoIterator<Item: AsRef<[u8]>>,
        to: &Path,
    ) -> Result<()> {
        let temporary = self.temporary()?;
        let index = temporary.path().join("index");
        let call = |words| self.call_in(to, words).env("GIT_WORK_TREE", to).env("GIT_INDEX_FILE", &index);
        call("read-tree").arg(&snapshot.0).run()?;
        call("checkout-index -z --stdin").input_records(paths).run().map(drop)
    }
}

/// Removes empty folders at `target`. A file there passes its permissions on to `staged`, since a
/// snapshot records only whether a file is executable.
fn make_way(staged: &Path, target: &Path) -> Result<()> {
    match (target.symlink_metadata(), staged.symlink_metadata().at(staged)?) {
        (Ok(old), _) if old.is_dir() => walk(target)
            .contents_first(true)
            .into_iter()
            .try_for_each(|entry| fs::remove_dir(entry?.path()))
            .at(target),
        #[cfg(unix)]
        (Ok(old), new) if old.is_file() && new.is_file() => {
            use std::os::unix::fs::PermissionsExt;
            let (old, executable) = (old.permissions().mode(), new.permissions().mode() & 0o100);
            let mode = match executable {
                _ if old & 0o100 == executable => old,
                0 => old & !0o111,
                _ => old | (old & 0o444) >> 2,
            };
            fs::set_permissions(staged, fs::Permissions::from_mode(mode)).at(staged)
        }
        _ => Ok(()),
    }
}
