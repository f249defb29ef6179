//! Reads a task's work for the rules that find warnings in it. It blocks.

use std::{fs, path::Path};

use drover_protocol::{
    ChangedFile, FileDiff, FileName, Warning, WarningCode, display,
    folder::{self, Scan, WorkFolder},
    limits,
};
use drover_warnings::{Change, Work};
use drover_workspace::{CONTEXT_LINES, IgnoredChange, Pending, Worktree};

use super::Files;
use crate::Result;

/// Each is a few MiB of diffs. The files after them are judged by their names alone.
const PAGES_MAX: usize = 8;
/// So many ignored paths are named, which leaves room for other warnings.
const IGNORED_MAX: usize = 20;

impl Files {
    /// `snapshot` is the checkpoint that has just been taken, if one has. The job stands even if the scan fails.
    pub(super) fn scan(
        &self,
        folder: &WorkFolder,
        scan: Option<Scan>,
        snapshot: Option<String>,
    ) -> Option<Vec<Warning>> {
        let Scan { work, all_runs, skips_diff, check } = scan?;
        let in_diff = if skips_diff {
            Ok(Vec::new())
        } else {
            self.scan_diff(folder, ended_at(work, &snapshot), check)
        };
        let found = in_diff.map(|warnings| {
            let ignored = self.store(folder).ignored_changes(&ended_at(all_runs, &snapshot));
            let ignored =
                ignored.inspect_err(|problem| tracing::warn!("ignored files were not compared: {problem}"));
            with_ignored(warnings, ignored.unwrap_or_default())
        });
        found.inspect_err(|problem| tracing::warn!("the work was not looked at for warnings: {problem}")).ok()
    }

    fn scan_diff(
        &self,
        folder: &WorkFolder,
        work: folder::Work,
        check: Option<String>,
    ) -> Result<Vec<Warning>> {
        if folder.worktree.is_some() {
            let worktree = self.worktree(folder)?;
            if let Some(pending) = worktree.pending()? {
                return of_worktree(&worktree, folder, &pending, check.as_deref());
            }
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

/// Ends the work's open span at `snapshot`.
fn ended_at(mut work: folder::Work, snapshot: &Option<String>) -> folder::Work {
    if let Some(last) = work.spans.last_mut().filter(|span| span.to.is_none()) {
        last.to = snapshot.clone();
    }
    work
}

/// Adds a warning for each ignored file or folder that the work has changed.
fn with_ignored(mut warnings: Vec<Warning>, mut changes: Vec<IgnoredChange>) -> Vec<Warning> {
    warnings.retain(|warning| warning.code != WarningCode::NoChange || changes.is_empty());
    // Files such as `.env` are near the top.
    changes.sort_by_key(|change| change.path.matches('/').count());
    let others = changes.split_off(changes.len().min(IGNORED_MAX)).len();
    let total = changes.len();
    for (at, IgnoredChange { path, changed, deleted }) in changes.into_iter().enumerate() {
        let files = |count| display::count(count, "file");
        let what = match (path.ends_with('/'), changed, deleted) {
            (false, 0, _) => "deleted this ignored file".to_owned(),
            (false, ..) => "changed this ignored file".to_owned(),
            (true, 0, _) => format!("deleted {} in this ignored folder", files(deleted)),
            (true, _, 0) => format!("changed {} in this ignored folder", files(changed)),
            (true, ..) => format!("changed {} and deleted {deleted} in this ignored folder", files(changed)),
        };
        let more =
            (others > 0 && at + 1 == total).then(|| format!(", and touched {others} more ignored paths"));
        let message = format!("The work {what}{}, which no diff shows.", more.unwrap_or_default());
        warnings.push(Warning { file: Some(path), ..Warning::of_all(WarningCode::IgnoredChanged, message) });
    }
    warnings.sort_by_key(|warning| warning.code);
    warnings.truncate(limits::WARNINGS);
    warnings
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
