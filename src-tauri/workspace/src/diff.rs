//! Compares two trees, in a store or in the user's repository.

use std::{collections::BTreeMap, thread};

use bstr::ByteSlice;
use drover_protocol::{
    ChangedFile, FileDiff, FileName, FileStatus, Problem, ProblemCode, Side,
    display::excerpt,
    limits::{DIFF_BYTES, DIFF_LINES, MIB, SHOWN_FILE_BYTES},
};

use crate::{
    Result,
    git::{Call, joined, text},
    patch::parse_patch,
};

/// The diff of something that has no lines to show.
const OPAQUE: FileDiff = FileDiff { hunks: Vec::new(), binary: true, cut: false };
/// A list of diffs ends once it holds this much.
const PAGE_BYTES: usize = 8 * MIB;

/// The unchanged lines that a diff shows around each change, unless more are asked for.
pub const CONTEXT_LINES: u32 = 3;

pub enum StoredFile {
    Read(Vec<u8>),
    TooLarge { bytes: u64 },
    Missing,
}

pub(crate) struct Trees<'a, F> {
    /// Runs git in the repository that holds them.
    pub call: F,
    pub from: &'a str,
    pub to: &'a str,
}

/// A path that differs, with its object on each side where it exists.
#[derive(Clone)]
pub(crate) struct Difference {
    pub path: Vec<u8>,
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
}

/// What differs between two trees.
pub(crate) struct Listing {
    pub files: Vec<ChangedFile>,
    /// The same, with a rename as its two halves.
    pub differences: Vec<Difference>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct TreeEntry {
    pub mode: String,
    pub id: String,
}

impl TreeEntry {
    fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

impl<F: Fn(&'static str) -> Call> Trees<'_, F> {
    pub fn changes(&self) -> Result<Vec<ChangedFile>> {
        Ok(self.list(true)?.files)
    }

    /// Without `counts`, no file's lines are counted and none is known to be binary.
    pub fn list(&self, counts: bool) -> Result<Listing> {
        let list = (self.call)("diff-tree -r -z -M --raw").args(counts.then_some("--numstat"));
        let records = list.args([self.from, self.to]).records()?;
        let mut records = records.iter().map(|record| text(record)).peekable();
        let (mut files, mut differences) = (Vec::new(), Vec::new());
        while let Some(raw) = records.next_if(|record| record.starts_with(':')) {
            let status = match raw.rsplit(' ').next().and_then(|status| status.chars().next()) {
                Some('A') => FileStatus::Added,
                Some('D') => FileStatus::Deleted,
                Some('R') => FileStatus::Renamed,
                _ => FileStatus::Modified,
            };
            let old_path = records.next_if(|_| status == FileStatus::Renamed);
            let path = records.next().unwrap_or_default();
            let [mut old, new] = entries(&raw);
            let [old_mode, new_mode] = [&old, &new].map(|entry| Some(entry.as_ref()?.mode.clone()));
            if let Some(old_path) = &old_path {
                differences.push(Difference { path: old_path.clone().into(), old: old.take(), new: None });
            }
            differences.push(Difference { path: path.clone().into(), old, new });
            let version = Vec::from_iter(raw.split(' ').skip(1).step_by(2).take(2)).join(":");
            files.push(ChangedFile {
                path,
                status,
                old_path,
                old_mode,
                new_mode,
                added: 0,
                removed: 0,
                binary: false,
                version,
                viewed: false,
                generated: false,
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
        Ok(Listing { files, differences })
    }

    /// Returns the diffs of the first of `files`, as many as fit a page. The `unstored` paths have no lines to show.
    /// It starts the same few processes for any number of files. `write_tree` stores a tree's bytes, and returns its id.
    pub fn file_diffs(
        &self,
        differences: &[Difference],
        files: &[FileName],
        unstored: &[String],
        context: u32,
        write_tree: impl Fn(&[u8]) -> Result<String> + Sync,
    ) -> Result<Vec<FileDiff>> {
        let differences: BTreeMap<_, _> =
            differences.iter().map(|found| (text(&found.path), found)).collect();
        let find = |path: &String| {
            differences.get(path).ok_or_else(|| {
                let message = format!("“{}” is not among the changed files.", excerpt(path, 200));
                Problem::new(ProblemCode::NotFound, message, "Choose a file from the list of changes.")
            })
        };
        let mut pairs = Vec::new();
        for FileName { path, old_path } in files {
            if unstored.contains(path) {
                pairs.push(None);
                continue;
            }
            let pair = [find(old_path.as_ref().unwrap_or(path))?.old.as_ref(), find(path)?.new.as_ref()];
            pairs.push(Some(pair).filter(|pair| !pair.iter().flatten().any(|entry| entry.is_submodule())));
        }

        // Each side becomes a flat tree whose names are the files' places in the list.
        let side =
            |at: usize| write_tree(&flat_tree(pairs.iter().map(|pair| pair.and_then(|pair| pair[at])))?);
        let (old, new) = thread::scope(|scope| {
            let (old, new) = (scope.spawn(|| side(0)), side(1));
            (joined(old), new)
        });
        let diff = (self.call)("diff-tree -p --no-color --no-ext-diff --no-textconv")
            .arg(format!("-U{}", context.min(DIFF_LINES as u32)));
        let diff = diff.config("diff.suppressBlankEmpty", "false").args([old?, new?]);
        let output = diff.start_of_output(PAGE_BYTES)?;
        let mut patches = split_by_file(&output);
        let mut count = files.len();
        if output.len() == PAGE_BYTES
            && let Some((&last, patch)) = patches.last_key_value()
        {
            // The output ends inside this file's diff, which is of use only if it would be cut anyway.
            count = if patch.len() > DIFF_BYTES { last + 1 } else { last };
        }

        let (mut diffs, mut bytes) = (Vec::new(), 0);
        for (number, pair) in pairs.iter().enumerate().take(count) {
            let diff = pair.map_or(OPAQUE, |_| parse_patch(patches.remove(&number).unwrap_or_default()));
            let lines = diff.hunks.iter().flat_map(|hunk| &hunk.lines);
            bytes += lines.map(|line| size_of_val(line) + line.text.len()).sum::<usize>();
            diffs.push(diff);
            if bytes > PAGE_BYTES {
                break;
            }
        }
        Ok(diffs)
    }

    /// Reads one side of a changed file.
    pub fn file(&self, path: &str, side: Side) -> Result<StoredFile> {
        let found = self.differences()?.into_iter().find(|found| text(&found.path) == path);
        let entry = found.and_then(|found| if side == Side::Old { found.old } else { found.new });
        let Some(TreeEntry { id, .. }) = entry.filter(|entry| !entry.is_submodule()) else {
            return Ok(StoredFile::Missing);
        };
        let bytes = (self.call)("cat-file -s").arg(&id).line()?.parse().map_err(Problem::internal)?;
        if bytes > SHOWN_FILE_BYTES {
            return Ok(StoredFile::TooLarge { bytes });
        }
        Ok(StoredFile::Read((self.call)("cat-file blob").arg(&id).run()?))
    }

    pub fn differences(&self) -> Result<Vec<Difference>> {
        Ok(parse_raw((self.call)("diff-tree -r -z --raw").args([self.from, self.to]).records()?))
    }
}

/// Returns the bytes of a tree that has each entry under its number. `git mktree` would open each of its files.
fn flat_tree<'a>(entries: impl Iterator<Item = Option<&'a TreeEntry>>) -> Result<Vec<u8>> {
    let mut tree = Vec::new();
    for (number, entry) in entries.enumerate() {
        let Some(TreeEntry { id, .. }) = entry else { continue };
        tree.extend(format!("100644 {number:09}\0").bytes());
        tree.extend(hex::decode(id).map_err(Problem::internal)?);
    }
    Ok(tree)
}

/// Reads the old and the new side from a record of `--raw`.
fn entries(raw: &str) -> [Option<TreeEntry>; 2] {
    let fields: Vec<_> = raw.trim_start_matches(':').split(' ').collect();
    [0, 1].map(|side| {
        let (mode, id) = fields.get(side).zip(fields.get(side + 2)).filter(|(mode, _)| **mode != "000000")?;
        Some(TreeEntry { mode: (*mode).into(), id: (*id).into() })
    })
}

/// Reads the output of a diff with `-z --raw` and no renames.
pub(crate) fn parse_raw(records: Vec<Vec<u8>>) -> Vec<Difference> {
    let parse = |[raw, path]: &[Vec<u8>; 2]| {
        let [old, new] = entries(&text(raw));
        Difference { path: path.clone(), old, new }
    };
    records.as_chunks().0.iter().map(parse).collect()
}

/// Splits the patch of two flat trees by the files' numbers.
fn split_by_file(output: &[u8]) -> BTreeMap<usize, &[u8]> {
    let output = output.strip_prefix(b"diff --git a/").unwrap_or_default();
    let numbered = |patch: &[u8]| patch.split_once_str(" ")?.0.to_str().ok()?.parse().ok();
    output.split_str("\ndiff --git a/").filter_map(|patch| Some((numbered(patch)?, patch))).collect()
}
