//! Compares two trees, in a store or in the user's repository.

use drover_protocol::{ChangedFile, FileDiff, FileStatus, Problem, ProblemCode, display::excerpt};

use crate::{
    Result,
    git::{Call, text},
    patch::parse_patch,
};

/// The diff of something that has no lines to show.
pub(crate) const OPAQUE: FileDiff = FileDiff { hunks: Vec::new(), binary: true, cut: false };

pub(crate) struct Trees<'a, F> {
    /// Runs git in the repository that holds them.
    pub call: F,
    pub from: &'a str,
    pub to: &'a str,
}

/// A path that differs, with its object on each side where it exists.
pub(crate) struct Difference {
    pub path: Vec<u8>,
    pub old: Option<String>,
    pub new: Option<String>,
    pub submodule: bool,
}

impl<F: Fn(&'static str) -> Call> Trees<'_, F> {
    pub fn changes(&self) -> Result<Vec<ChangedFile>> {
        let records =
            (self.call)("diff-tree -r -z -M --raw --numstat").args([self.from, self.to]).records()?;
        let mut records = records.iter().map(|record| text(record)).peekable();
        let mut files = Vec::new();
        while let Some(raw) = records.next_if(|record| record.starts_with(':')) {
            let status = match raw.rsplit(' ').next().and_then(|status| status.chars().next()) {
                Some('A') => FileStatus::Added,
                Some('D') => FileStatus::Deleted,
                Some('R') => FileStatus::Renamed,
                _ => FileStatus::Modified,
            };
            let old_path = records.next_if(|_| status == FileStatus::Renamed);
            let path = records.next().unwrap_or_default();
            files.push(ChangedFile { path, status, old_path, added: 0, removed: 0, binary: false });
        }
        // The counts follow in the same order. After those of a rename come its two paths.
        for file in &mut files {
            let record = records.next().unwrap_or_default();
            let mut counts = record.split('\t').map(|count| count.parse().unwrap_or(0));
            (file.added, file.removed) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
            file.binary = record.starts_with('-');
            if file.old_path.is_some() {
                records.nth(1);
            }
        }
        Ok(files)
    }

    pub fn file_diff(&self, path: &str, old_path: Option<&str>) -> Result<FileDiff> {
        let differences = self.differences()?;
        let find = |path: &str| {
            differences.iter().find(|difference| text(&difference.path) == path).ok_or_else(|| {
                let message = format!("“{}” is not among the changed files.", excerpt(path, 200));
                Problem::new(ProblemCode::NotFound, message, "Choose a file from the list of changes.")
            })
        };
        let (before, after) = (find(old_path.unwrap_or(path))?, find(path)?);
        if before.submodule || after.submodule {
            return Ok(OPAQUE);
        }
        let or_empty = |blob: &Option<String>| match blob {
            Some(blob) => Ok(blob.clone()),
            None => (self.call)("hash-object -w --stdin").line(),
        };
        let diff = (self.call)("diff -U3 --no-color --no-ext-diff --no-textconv");
        let diff = diff.config("diff.suppressBlankEmpty", "false");
        Ok(parse_patch(&diff.args([or_empty(&before.old)?, or_empty(&after.new)?]).run()?))
    }

    pub fn differences(&self) -> Result<Vec<Difference>> {
        let records = (self.call)("diff-tree -r -z --raw").args([self.from, self.to]).records()?;
        let parse = |[raw, path]: &[Vec<u8>; 2]| {
            let raw = text(raw);
            let id = |at| raw.split(' ').nth(at).filter(|id| id.bytes().any(|digit| digit != b'0'));
            Difference {
                path: path.clone(),
                old: id(2).map(Into::into),
                new: id(3).map(Into::into),
                submodule: raw.split([':', ' ']).any(|mode| mode == "160000"),
            }
        };
        Ok(records.as_chunks().0.iter().map(parse).collect())
    }
}
