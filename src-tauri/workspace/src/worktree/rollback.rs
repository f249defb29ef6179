//! Takes back a merge that was interrupted.
//!
//! Git writes a merge's files one by one, through the user's filters, and leaves them as they are if it is ended.
//! It cannot put them back either, as that would run the filter that hung. So they are copied first.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use drover_protocol::Problem;

use super::Worktree;
use crate::{
    Git, Result,
    files::{At, join, parent_in_the_way, parents, place, remove_tree, same_bytes},
};

/// A file that was written later than this after the merge began may have been saved by a person, while git hung.
const GIT_WRITES_WITHIN: Duration = Duration::from_secs(2);

/// Copies of the files that a merge may change. They are removed when it is dropped.
pub(super) struct Rollback {
    git: Git,
    checkout: PathBuf,
    copies: PathBuf,
    paths: Vec<Vec<u8>>,
    started: SystemTime,
}

impl Worktree {
    /// Copies the files of `checkout` that differ between its HEAD and `commit`. None may have uncommitted edits.
    pub(super) fn prepare_rollback(&self, checkout: &Path, commit: &str) -> Result<Rollback> {
        let paths = self.git.paths_between(checkout, "HEAD", commit)?;
        let copies = self.root.with_added_extension("rollback");
        remove_tree(&copies)?;
        let started = SystemTime::now();
        let rollback =
            Rollback { git: self.git.finishing(), checkout: checkout.into(), copies, paths, started };
        for path in rollback.paths.iter().filter(|path| is_file_or_link(checkout, path)) {
            place(checkout, &rollback.copies, path)?;
        }
        Ok(rollback)
    }
}

impl Rollback {
    /// Takes the merge back, and returns what to tell the user of the `interruption`.
    pub fn apply(&self, mut interruption: Problem) -> Result<Problem> {
        if let Some(folder) = self.keep_late_edits()? {
            interruption.advice += &format!(
                " Files that were saved meanwhile have been put back too, and copied to {} first.",
                folder.display()
            );
        }
        self.put_back()?;
        Ok(interruption)
    }

    /// Copies the files that a person may have saved to a new folder, and returns that if there were any.
    fn keep_late_edits(&self) -> Result<Option<PathBuf>> {
        let seconds = self.started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let folder = self.copies.with_extension(format!("edits-{seconds}"));
        for path in self.paths.iter().filter(|path| is_file_or_link(&self.checkout, path)) {
            let file = join(&self.checkout, path);
            let written = file.symlink_metadata().and_then(|found| found.modified()).at(&file)?;
            if written > self.started + GIT_WRITES_WITHIN {
                place(&self.checkout, &folder, path)?;
            }
        }
        Ok(folder.exists().then_some(folder))
    }

    /// Puts the files, and their entries in the index, back as they were.
    fn put_back(&self) -> Result<()> {
        if self.paths.is_empty() {
            return Ok(());
        }
        let (checkout, copies) = (&self.checkout, &self.copies);
        // All removals come first, as the merge may have put a file where a folder was.
        for path in self.paths.iter().filter(|path| is_file_or_link(checkout, path)) {
            if !is_file_or_link(copies, path) {
                let file = join(checkout, path);
                fs::remove_file(&file).at(&file)?;
            }
        }
        for path in self.paths.iter().filter(|path| parent_in_the_way(checkout, path).is_none()) {
            if !is_file_or_link(copies, path) {
                // This stops at the first folder that still holds something.
                let _ = parents(path).rev().try_for_each(|parent| fs::remove_dir(join(checkout, parent)));
            }
        }
        for path in self.paths.iter().filter(|path| is_file_or_link(copies, path)) {
            if !is_exact_copy(&join(copies, path), &join(checkout, path)) {
                place(copies, checkout, path)?;
            }
        }
        self.git.call(checkout, "reset -q --no-refresh").paths(&self.paths).without_hooks().run().map(drop)
    }
}

impl Drop for Rollback {
    fn drop(&mut self) {
        if let Err(problem) = remove_tree(&self.copies) {
            tracing::warn!("a merge's copies were left behind: {problem}");
        }
    }
}

/// Removes the temporary files that git has handed to a merge driver since `started`. It leaves them at the top of
/// the checkout if it is ended.
pub(super) fn remove_merge_driver_files(checkout: &Path, started: SystemTime) -> Result<()> {
    // A file's time can be a little behind the clock.
    let since = started - Duration::from_secs(2);
    for entry in fs::read_dir(checkout).at(checkout)?.flatten() {
        let is_new = || entry.metadata().and_then(|found| found.modified()).is_ok_and(|at| at >= since);
        if entry.file_name().to_string_lossy().starts_with(".merge_file_") && is_new() {
            fs::remove_file(entry.path()).at(&entry.path())?;
        }
    }
    Ok(())
}

fn is_file_or_link(folder: &Path, path: &[u8]) -> bool {
    parent_in_the_way(folder, path).is_none()
        && join(folder, path).symlink_metadata().is_ok_and(|found| !found.is_dir())
}

/// Whether both are plain files with the same bytes and permissions.
fn is_exact_copy(one: &Path, other: &Path) -> bool {
    let permissions = |path: &Path| {
        path.symlink_metadata().ok().filter(|found| found.is_file()).map(|found| found.permissions())
    };
    permissions(one).is_some()
        && permissions(one) == permissions(other)
        && same_bytes(one, other).unwrap_or(false)
}
