//! Compares two trees, in a store or in the user's repository.

use std::collections::BTreeMap;

use drover_protocol::{
    ChangedFile, FileDiff, FileName, FileStatus, Problem, ProblemCode, display::excerpt, limits::MIB,
};

use crate::{
    Result,
    git::{Call, text},
    patch::parse_patch,
};

/// The diff of something that has no lines to show.
const OPAQUE: FileDiff = FileDiff { hunks: Vec::new(), binary: true, cut: false };
/// A list of diffs ends once it holds this much.
const PAGE_BYTES: usize = 2 * MIB;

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
            let mode = |at| raw[1..].split(' ').nth(at).filter(|mode| *mode != "000000").map(Into::into);
            let (old_mode, new_mode) = (mode(0), mode(1));
            files.push(ChangedFile {
                path,
                status,
                old_path,
                old_mode,
                new_mode,
                added: 0,
                removed: 0,
                binary: false,
            });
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

    /// The diffs of the first of `files`, as many as fit a page. The `unstored` paths have no lines to show.
    pub fn file_diffs(&self, files: &[FileName], unstored: &[String]) -> Result<Vec<FileDiff>> {
        let differences: BTreeMap<_, _> =
            self.differences()?.into_iter().map(|found| (text(&found.path), found)).collect();
        let find = |path: &String| {
            differences.get(path).ok_or_else(|| {
                let message = format!("“{}” is not among the changed files.", excerpt(path, 200));
                Problem::new(ProblemCode::NotFound, message, "Choose a file from the list of changes.")
            })
        };
        let (mut diffs, mut bytes) = (Vec::new(), 0);
        for FileName { path, old_path } in files {
            let diff = match unstored.contains(path) {
                true => OPAQUE,
                false => self.file_diff(find(old_path.as_ref().unwrap_or(path))?, find(path)?)?,
            };
            let lines = diff.hunks.iter().flat_map(|hunk| &hunk.lines);
            bytes += lines.map(|line| size_of_val(line) + line.text.len()).sum::<usize>();
            diffs.push(diff);
            if bytes > PAGE_BYTES {
                break;
            }
        }
        Ok(diffs)
    }

    fn file_diff(&self, before: &Difference, after: &Difference) -> Result<FileDiff> {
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
