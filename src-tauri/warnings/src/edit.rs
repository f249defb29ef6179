//! A changed file with its whole text before and after the work.

use std::cell::OnceCell;

use drover_protocol::{DiffLine, FileStatus, LineKind};

use crate::Change;

pub struct Edit<'a> {
    pub change: &'a Change,
    pub path: &'a str,
    /// The same as `path`, unless the file was renamed.
    pub old_path: &'a str,
    read: &'a dyn Fn(&str) -> Option<String>,
    /// Most files need only their diff, so the texts are made when a rule first asks.
    texts: OnceCell<Texts>,
}

#[derive(Default)]
struct Texts {
    old: String,
    new: String,
}

impl<'a> Edit<'a> {
    pub fn new(change: &'a Change, read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        let path = change.file.path.as_str();
        let old_path = change.file.old_path.as_deref().unwrap_or(path);
        Self { change, path, old_path, read, texts: OnceCell::new() }
    }

    pub fn is_added(&self) -> bool {
        self.change.file.status == FileStatus::Added
    }

    pub fn is_deleted(&self) -> bool {
        self.change.file.status == FileStatus::Deleted
    }

    pub fn old_text(&self) -> &str {
        &self.texts.get_or_init(|| self.rebuild()).old
    }

    pub fn new_text(&self) -> &str {
        &self.texts.get_or_init(|| self.rebuild()).new
    }

    /// Lists the added lines with their numbers in the new file.
    pub fn added(&self) -> impl Iterator<Item = (u32, &'a str)> {
        let added = self.diff_lines().filter(|line| line.kind == LineKind::Added);
        added.map(|line| (line.new_number.unwrap_or(1), line.text.trim_end()))
    }

    /// Lists the removed lines with their numbers in the old file.
    pub fn removed(&self) -> impl Iterator<Item = (u32, &'a str)> {
        let removed = self.diff_lines().filter(|line| line.kind == LineKind::Removed);
        removed.map(|line| (line.old_number.unwrap_or(1), line.text.trim_end()))
    }

    fn diff_lines(&self) -> impl Iterator<Item = &'a DiffLine> {
        self.change.diff.hunks.iter().flat_map(|hunk| &hunk.lines)
    }

    /// Takes the lines in the hunks from the diff, and those between them from the new file. If that cannot be read,
    /// they are blank. What follows a cut in the diff counts as unchanged.
    fn rebuild(&self) -> Texts {
        let whole = if self.is_deleted() { None } else { (self.read)(self.path) };
        if self.is_added()
            && let Some(new) = whole
        {
            return Texts { old: String::new(), new };
        }
        let mut unchanged = whole.as_deref().unwrap_or_default().lines();
        let mut texts = Texts::default();
        let mut old_count = 0;
        let mut new_count = 0;
        for line in self.diff_lines() {
            let gap = match line.new_number {
                Some(number) => number.saturating_sub(new_count + 1),
                None => line.old_number.unwrap_or(0).saturating_sub(old_count + 1),
            };
            for _ in 0..gap {
                texts.push_to_both(unchanged.next().unwrap_or_default());
            }
            old_count += gap;
            new_count += gap;
            if line.kind != LineKind::Added {
                push_line(&mut texts.old, &line.text);
                old_count += 1;
            }
            if line.kind != LineKind::Removed {
                push_line(&mut texts.new, &line.text);
                unchanged.next();
                new_count += 1;
            }
        }
        for line in unchanged {
            texts.push_to_both(line);
        }
        texts
    }
}

impl Texts {
    fn push_to_both(&mut self, line: &str) {
        push_line(&mut self.old, line);
        push_line(&mut self.new, line);
    }
}

fn push_line(text: &mut String, line: &str) {
    text.push_str(line.trim_end_matches('\r'));
    text.push('\n');
}

/// Judges one line alone, in any language.
pub fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim();
    let is_hash_comment = line.starts_with('#') && !line.starts_with("#[") && !line.starts_with("#!");
    line.is_empty() || is_hash_comment || ["//", "/*", "* ", "*/"].iter().any(|start| line.starts_with(start))
}
