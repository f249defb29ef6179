//! Rewinds a folder to a snapshot.

use std::{collections::BTreeMap, fs, path::Path};

use drover_protocol::RestorePreview;

use super::{
    Snapshot, Store,
    plan::Plan,
    snapshot::{Files, Manifest},
    take::Occasion,
};
use crate::{
    Result,
    files::{At, join, parent_in_the_way, parents, place, set_mode, walk},
    git::text,
    spelling::from_folder,
};

impl Store {
    /// What restoring `target` would do to the folder as it is now. One that is gone counts as empty.
    pub fn preview(&self, target: &Snapshot) -> Result<RestorePreview> {
        let _lock = self.lock()?;
        let manifest = self.manifest(target)?;
        let mut preview = self.preview_files(target, &manifest)?;
        let top = self.top_for(&manifest.prefix);
        self.preview_history(top, &self.extras(&manifest)?.history, &mut preview)?;
        Ok(preview)
    }

    fn preview_files(&self, target: &Snapshot, manifest: &Manifest) -> Result<RestorePreview> {
        let prefix = &manifest.prefix;
        if !self.top_for(prefix).exists() {
            let write =
                self.all_files(manifest, "")?.keys().map(|path| from_folder(prefix, &text(path))).collect();
            return Ok(RestorePreview { write, left: manifest.skipped(), ..RestorePreview::default() });
        }
        let scope = self.scope(prefix)?;
        let then = self.state(&scope, target, manifest)?;
        let now = self.capture(&scope, Occasion::BeforeRestore(&then.files))?;
        let now = self.state(&scope, &now.snapshot, &now.manifest)?;
        Ok(Plan::new(&scope.top, &then, &now, &now).preview(&scope.prefix))
    }

    /// `undo` is a checkpoint that the caller has just had from [`Self::take_undo`], and recorded. Restoring it
    /// reverses what this restore does to files, even if it failed part way.
    pub fn restore(&self, target: &Snapshot, undo: &Snapshot) -> Result<RestorePreview> {
        let _lock = self.lock()?;
        let (manifest, undo_manifest) = (self.manifest(target)?, self.manifest(undo)?);
        let extras = self.extras(&manifest)?;
        let scope =
            self.scope(std::cmp::max_by_key(&manifest.prefix, &undo_manifest.prefix, |prefix| prefix.len()))?;
        let then = self.state(&scope, target, &manifest)?;
        let saved = self.state(&scope, undo, &undo_manifest)?;
        let now = self.capture(&scope, Occasion::BeforeRestore(&then.files))?;
        let plan = Plan::new(&scope.top, &then, &saved, &self.state(&scope, &now.snapshot, &now.manifest)?);

        // A damaged store or a full disk shows here, before the folder is touched.
        let staged = self.temporary()?;
        self.export(&then.files, plan.writes(), staged.path())?;
        self.note_created(undo, &saved, &plan)?;
        let modes = extras.modes.into_iter().map(|(path, mode)| (format!("{}{path}", then.start), mode));
        carry_out(&plan, staged.path(), &scope.top, &modes.collect())?;

        let mut done = plan.preview(&scope.prefix);
        self.restore_history(self.top_for(&manifest.prefix), &extras.history, &mut done)?;
        Ok(done)
    }

    /// Writes some of a snapshot's files into an empty folder.
    fn export<'a>(&self, files: &Files, paths: impl Iterator<Item = &'a Vec<u8>>, to: &Path) -> Result<()> {
        let temporary = self.temporary()?;
        let index = temporary.path().join("index");
        let call = |words| self.call_in(to, words).env("GIT_WORK_TREE", to).env("GIT_INDEX_FILE", &index);
        let entries = paths.filter_map(|path| Some([files.get(path)?.as_bytes(), b"\t", path].concat()));
        call("update-index -z --index-info").input_records(entries).run()?;
        call("checkout-index --all").run().map(drop)
    }
}

/// `staged` holds the files to write. `modes` has the permissions of private files, and of folders that must exist.
fn carry_out(plan: &Plan, staged: &Path, top: &Path, modes: &BTreeMap<String, u32>) -> Result<()> {
    let is_reachable = |path: &[u8]| parent_in_the_way(top, path).is_none();
    for path in plan.delete.iter().filter(|path| is_reachable(path)) {
        let file = join(top, path);
        fs::remove_file(&file).at(&file)?;
    }
    for path in plan.writes() {
        if is_reachable(path) {
            make_way(&join(staged, path), &join(top, path))?;
        }
        if let Some(&mode) = modes.get(&text(path)) {
            set_mode(&join(staged, path), mode)?;
        }
        place(staged, top, path)?;
    }
    for path in plan.delete.iter().filter(|path| is_reachable(path)) {
        // This stops at the first folder that still holds something.
        let _ = parents(path).rev().try_for_each(|parent| fs::remove_dir(join(top, parent)));
    }
    for (path, &mode) in modes.iter().filter(|(path, _)| path.ends_with('/') && is_reachable(path.as_bytes()))
    {
        // This fails for a folder of another account's, which no run could change either.
        let folder = top.join(path);
        let _ = fs::create_dir_all(&folder).at(&folder).and_then(|()| set_mode(&folder, mode));
    }
    Ok(())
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
        (Ok(old), new) if old.is_file() && new.is_file() => {
            let [Some(old), Some(new)] = [&old, &new].map(drover_os::files::mode) else { return Ok(()) };
            let executable = new & 0o100;
            let mode = match executable {
                _ if old & 0o100 == executable => old,
                0 => old & !0o111,
                _ => old | (old & 0o444) >> 2,
            };
            set_mode(staged, mode)
        }
        _ => Ok(()),
    }
}
