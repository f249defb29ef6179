//! Finds what makes a passed check worth less than it seems, from a diff alone. docs/warnings.md has the rules.
//!
//! The rules compare what a file meant before and after the work, rather than match added lines, so that code which
//! only moved or was formatted again raises nothing. `suite` reads the tests in a file, `matching` finds what became
//! of each, and `settings` reads configuration. The other modules are the rules.

mod assertions;
mod check;
mod code;
mod dependencies;
mod edit;
mod lexer;
mod matching;
mod paths;
mod removed;
mod rust_modules;
mod secrets;
mod settings;
mod silencing;
mod skipped;
mod suite;

use std::collections::HashSet;

use drover_protocol::{ChangedFile, FileDiff, LineKind, Warning, WarningCode};

use crate::edit::Edit;
use crate::matching::Comparison;
pub use crate::paths::is_generated;

/// How many warnings of one code a file gets. One more then counts the rest.
const PER_FILE_MAX: usize = 4;

/// A changed file. Its diff has three lines of context, and is empty if it was not read.
pub struct Change {
    pub file: ChangedFile,
    pub diff: FileDiff,
}

pub struct Work<'a> {
    pub changes: &'a [Change],
    /// The check's command.
    pub check: Option<&'a str>,
    /// The folder that the check runs in, as the start of the paths that are in it: `packages/web/`, or empty.
    pub check_folder: &'a str,
    /// Reads a file of the project as the work has left it, changed or not.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// Says whether `find` has any use for the file's diff.
pub fn is_worth_reading(file: &ChangedFile) -> bool {
    !file.binary && !paths::is_lock_file(&file.path)
}

/// Lists the warnings in the order of their codes, so the strong ones come first.
pub fn find(work: &Work) -> Vec<Warning> {
    let edits: Vec<Edit> = work.changes.iter().map(|change| Edit::new(change, work.read)).collect();
    let tests = Comparison::of(&edits);
    let mut found = secrets::find(&edits);
    found.extend(check::find(work, &edits));
    found.extend(removed::find(&edits, &tests));
    found.extend(rust_modules::find(work, &edits));
    found.extend(skipped::find(&edits, &tests));
    found.extend(assertions::find(&edits, &tests));
    found.extend(edits.iter().flat_map(silencing::find));
    found.extend(edits.iter().flat_map(dependencies::find));
    if work.changes.is_empty() {
        found.push(Warning::of_all(WarningCode::NoChange, "The work has changed no file."));
    }
    if work.check.is_none() {
        found.push(Warning::of_all(WarningCode::NoCheck, "No check has run on the work."));
    }
    shorten(found)
}

/// Sorts the warnings, and drops repeats and all but the first few of each code in a file.
fn shorten(mut found: Vec<Warning>) -> Vec<Warning> {
    found.sort_by(|a, b| (a.code, &a.file, a.line).cmp(&(b.code, &b.file, b.line)));
    let mut seen = HashSet::new();
    found.retain(|warning| seen.insert((warning.code, warning.file.clone(), warning.message.clone())));
    let mut kept = Vec::new();
    for group in found.chunk_by(|a, b| a.code == b.code && a.file == b.file) {
        if group.len() <= PER_FILE_MAX + 1 {
            kept.extend_from_slice(group);
            continue;
        }
        kept.extend_from_slice(&group[..PER_FILE_MAX]);
        let message = format!("The file has {} more findings of this kind.", group.len() - PER_FILE_MAX);
        kept.push(Warning { message, ..group[PER_FILE_MAX].clone() });
    }
    kept
}

/// Puts a name from the project in quotes for a message: on one line, short, and without any secret in it.
fn quoted(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let safe = secrets::hide(&name).replace(char::is_control, "");
    // A test's own name comes after those of its groups, so the end is kept.
    let start = safe.ceil_char_boundary(safe.len().saturating_sub(160));
    format!("\"{}{}\"", if start > 0 { "…" } else { "" }, &safe[start..])
}

/// If the file held only tests at the start, and the work has changed or removed some of their lines, returns the first
/// such line. The check is then worth running with the file as it was.
pub fn first_rewritten_test_line(change: &Change) -> Option<u32> {
    let old_path = change.file.old_path.as_ref().unwrap_or(&change.file.path);
    if !paths::holds_only_tests(old_path) {
        return None;
    }
    change.diff.hunks.iter().find_map(|hunk| {
        let of_kind = |kind| hunk.lines.iter().filter(move |line| line.kind == kind);
        let added: HashSet<&str> = of_kind(LineKind::Added).map(|line| line.text.trim_end()).collect();
        of_kind(LineKind::Removed)
            .find(|line| !edit::is_blank_or_comment(&line.text) && !added.contains(line.text.trim_end()))
            .and_then(|line| line.old_number)
    })
}
