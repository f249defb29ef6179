//! Reads a task's work for the rules that find warnings in it. It blocks.

use std::{fs, path::Path};

use drover_protocol::{
    ChangedFile, FileDiff, FileName, Warning, WarningCode,
    folder::{Scan, WorkFolder},
    limits,
};
use drover_warnings::{Change, Work};
use drover_workspace::{CONTEXT_LINES, Pending, Worktree};

use super::Files;
use crate::Result;

/// Each is a few MiB of diffs. The files after them are judged by their names alone.
const PAGES_MAX: usize = 8;

impl Files {
    /// `snapshot` is the checkpoint that has just been taken, if one has. The job stands even if the scan fails.
    pub(super) fn scan(
        &self,
        folder: &WorkFolder,
        scan: Option<Scan>,
        snapshot: Option<String>,
    ) -> Option<Vec<Warning>> {
        let found = self.try_scan(folder, scan?, snapshot);
        found.inspect_err(|problem| tracing::warn!("the work was not looked at for warnings: {problem}")).ok()
    }

    fn try_scan(
        &self,
        folder: &WorkFolder,
        Scan { mut work, check }: Scan,
        snapshot: Option<String>,
    ) -> Result<Vec<Warning>> {
        if folder.worktree.is_some() {
            let worktree = self.worktree(folder)?;
            if let Some(pending) = worktree.pending()? {
                return of_worktree(&worktree, folder, &pending, check.as_deref());
            }
        }
        if let Some(last) = work.spans.last_mut().filter(|span| span.to.is_none()) {
            last.to = snapshot;
        }
        let store = self.store(folder);
        let changes = match store.changed_by(&work)? {
            Some(changed) => read(changed.files, |files| {
                store.file_diffs(&changed.from, &changed.to, files, CONTEXT_LINES)
            })?,
            None => Vec::new(),
        };
        Ok(find(&changes, &folder.path, "", check.as_deref()))
    }
}

pub(super) fn of_worktree(
    worktree: &Worktree,
    folder: &WorkFolder,
    pending: &Pending,
    check: Option<&str>,
) -> Result<Vec<Warning>> {
    let changes = read(pending.changes()?, |files| pending.file_diffs(files, CONTEXT_LINES))?;
    Ok(find(&changes, &folder.path, &worktree.prefix(), check))
}

/// Lists the test files whose old lines the work has rewritten, with the warning to give if those lines now fail.
pub(super) fn rewritten_tests(pending: &Pending) -> Result<Option<(Vec<String>, Warning)>> {
    let mut files = pending.changes()?;
    files.retain(|file| file.removed > 0 && file.old_path.is_none());
    let changes = read(files, |files| pending.file_diffs(files, CONTEXT_LINES))?;
    let rewritten = |change: &Change| {
        Some((change.file.path.clone(), drover_warnings::first_rewritten_test_line(change)?))
    };
    let (paths, lines): (Vec<_>, Vec<_>) = changes.iter().filter_map(rewritten).unzip();
    let message = "The check fails with the tests as they were at the start, so it passes only because they were changed.";
    let warning = paths
        .first()
        .zip(lines.first())
        .map(|(path, line)| Warning::at(WarningCode::OldTestsFail, path, *line, message));
    Ok(warning.map(|warning| (paths, warning)))
}

fn read(
    files: Vec<ChangedFile>,
    diffs: impl Fn(&[FileName]) -> Result<Vec<FileDiff>>,
) -> Result<Vec<Change>> {
    let (mut wanted, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(drover_warnings::is_worth_reading);
    // A few huge files must not use up the pages.
    wanted.sort_by_key(|file| file.added + file.removed);
    let (names, mut found) = (Vec::from_iter(wanted.iter().map(ChangedFile::name)), Vec::new());
    for _ in 0..PAGES_MAX {
        if found.len() < names.len() {
            found.extend(diffs(&names[found.len()..])?);
        }
    }
    let unread = std::iter::repeat(FileDiff { hunks: Vec::new(), binary: false, cut: true });
    let all = wanted.into_iter().chain(others).zip(found.into_iter().chain(unread));
    let mut changes = Vec::from_iter(all.map(|(file, diff)| Change { file, diff }));
    changes.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    Ok(changes)
}

fn find(changes: &[Change], root: &Path, check_folder: &str, check: Option<&str>) -> Vec<Warning> {
    // An agent may have left a link, a pipe or something huge under that name.
    let read = |path: &str| {
        let file = root.join(path);
        file.symlink_metadata()
            .ok()
            .filter(|found| found.is_file() && found.len() <= limits::DIFF_BYTES as u64)?;
        Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
    };
    let mut warnings = drover_warnings::find(&Work { changes, check, check_folder, read: &read });
    warnings.truncate(limits::WARNINGS);
    warnings
}
