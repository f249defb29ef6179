//! A small project in memory, and the work done to it.

use std::collections::BTreeMap;

use drover_protocol::{ChangedFile, DiffLine, FileDiff, FileStatus, Hunk, LineKind, Warning};
use drover_warnings::{Change, Work};
use similar::{ChangeTag, TextDiff};

#[derive(Clone, Default)]
pub struct Project {
    check: Option<String>,
    check_folder: String,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    /// From the new path to the old.
    renames: BTreeMap<String, String>,
}

impl Project {
    pub fn checked_by(check: &str) -> Self {
        Self { check: Some(check.to_owned()), ..Self::default() }
    }

    pub fn in_folder(mut self, folder: &str) -> Self {
        self.check_folder = folder.to_owned();
        self
    }

    /// Gives it a file from the start.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.before.insert(path.to_owned(), text.to_owned());
        self.write(path, text)
    }

    pub fn write(mut self, path: &str, text: &str) -> Self {
        self.after.insert(path.to_owned(), text.to_owned());
        self
    }

    pub fn replace(self, path: &str, from: &str, to: &str) -> Self {
        assert!(self.after[path].contains(from), "{path} does not have {from:?}");
        let text = self.after[path].replacen(from, to, 1);
        self.write(path, &text)
    }

    pub fn delete(mut self, path: &str) -> Self {
        self.after.remove(path).unwrap();
        self
    }

    pub fn rename(mut self, from: &str, to: &str) -> Self {
        let text = self.after.remove(from).unwrap();
        self.renames.insert(to.to_owned(), from.to_owned());
        self.write(to, &text)
    }

    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (path, new) in &self.after {
            let old_path = self.renames.get(path);
            match self.before.get(old_path.unwrap_or(path)) {
                Some(old) if old_path.is_some() => {
                    changes.push(change(path, old_path, FileStatus::Renamed, old, new))
                }
                Some(old) if old != new => changes.push(change(path, None, FileStatus::Modified, old, new)),
                Some(_) => {}
                None => changes.push(change(path, None, FileStatus::Added, "", new)),
            }
        }
        for (path, old) in &self.before {
            if !self.after.contains_key(path) && !self.renames.values().any(|from| from == path) {
                changes.push(change(path, None, FileStatus::Deleted, old, ""));
            }
        }
        changes
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings_for(&self.changes())
    }

    pub fn warnings_for(&self, changes: &[Change]) -> Vec<Warning> {
        let read = |path: &str| self.after.get(path).cloned();
        drover_warnings::find(&Work {
            changes,
            check: self.check.as_deref(),
            check_folder: &self.check_folder,
            read: &read,
        })
    }

    /// Compares the warnings with a list such as `test_skipped a.py:3, no_check`.
    #[track_caller]
    pub fn gives(&self, expected: &str) {
        let warnings = self.warnings();
        let place = |warning: &Warning| match warning.file.as_ref().zip(warning.line) {
            Some((file, line)) => format!("{} {file}:{line}", warning.code),
            None => warning.code.to_string(),
        };
        let found: Vec<String> = warnings.iter().map(place).collect();
        assert_eq!(found.join(", "), expected, "{warnings:#?} in {:#?}", self.after);
    }
}

fn change(path: &str, old_path: Option<&String>, status: FileStatus, old: &str, new: &str) -> Change {
    let diff = TextDiff::from_lines(old, new);
    let mut hunks = Vec::new();
    for group in diff.grouped_ops(3) {
        let lines = group.iter().flat_map(|operation| diff.iter_changes(operation)).map(|line| DiffLine {
            kind: match line.tag() {
                ChangeTag::Equal => LineKind::Context,
                ChangeTag::Insert => LineKind::Added,
                ChangeTag::Delete => LineKind::Removed,
            },
            old_number: line.old_index().map(|index| index as u32 + 1),
            new_number: line.new_index().map(|index| index as u32 + 1),
            text: line.value().trim_end_matches('\n').to_owned(),
            no_newline: line.missing_newline(),
        });
        hunks.push(Hunk { header: "@@".to_owned(), lines: lines.collect() });
    }
    let count =
        |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count() as u32;
    let file = ChangedFile {
        version: String::new(),
        viewed: false,
        generated: false,
        path: path.to_owned(),
        status,
        old_path: old_path.cloned(),
        old_mode: None,
        new_mode: None,
        added: count(LineKind::Added),
        removed: count(LineKind::Removed),
        binary: false,
    };
    Change { file, diff: FileDiff { hunks, binary: false, cut: false } }
}
