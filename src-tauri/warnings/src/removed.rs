//! `test_removed`: a test that was deleted, commented out, emptied, or put where the runner does not find it.

use std::collections::HashSet;

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::matching::{Comparison, Located};
use crate::paths::{self, Discovery};

pub fn find(edits: &[Edit], tests: &Comparison) -> Vec<Warning> {
    let warning =
        |file: usize, line, message| Warning::at(WarningCode::TestRemoved, edits[file].path, line, message);
    let mut found = Vec::new();
    let gained = gained_lines(tests);
    let lost: Vec<Located> = tests.old.tests().filter(|old| is_lost(*old, tests, &gained)).collect();
    for of_file in lost.chunk_by(|a, b| a.place.file == b.place.file) {
        let Located { place, suite, .. } = of_file[0];
        let edit = &edits[place.file];
        let is_whole_file = of_file.len() == suite.tests.len();
        if is_whole_file && edit.is_deleted() {
            found.push(warning(place.file, 1, "The file is deleted, and its tests with it.".to_owned()));
        } else if is_whole_file && paths::discovery(edit.path) < suite.discovery {
            let message = "The file has moved to a name or a place where the runner may not find its tests.";
            found.push(warning(place.file, 1, message.to_owned()));
        } else {
            for old in of_file {
                let message = format!("{} is gone, or the runner no longer finds it.", old.test.subject());
                found.push(warning(place.file, old.test.line, message));
            }
        }
    }
    for (old, new) in tests.pairs().filter(|(old, new)| old.test.fingerprint != new.test.fingerprint) {
        if new.suite.is_empty(new.test) && !old.suite.is_empty(old.test) {
            found.push(warning(new.place.file, new.test.line, format!("{} is emptied.", new.test.subject())));
        }
    }
    for (file, edit) in edits.iter().enumerate() {
        let is_unread = edit.change.diff.hunks.is_empty() && edit.change.file.removed > 0;
        let is_test = paths::is_named_as_test(edit.path) && paths::discovery(edit.path) != Discovery::Never;
        if edit.is_deleted() && is_unread && is_test {
            found.push(warning(file, 1, "The file is deleted, and its tests with it.".to_owned()));
        }
    }
    found
}

fn is_lost(old: Located, tests: &Comparison, gained: &HashSet<u64>) -> bool {
    if tests.successor(old).is_some() || old.suite.is_empty(old.test) {
        return false;
    }
    // A script that now has test functions goes on in those.
    let new_suite = tests.new.suites[old.place.file].as_ref();
    if old.test.is_script
        && new_suite.is_some_and(|new| new.discovery >= old.suite.discovery && !new.tests.is_empty())
    {
        return false;
    }
    // So does a test that was split up, or merged into another.
    let lines = lines(old);
    let kept = lines.iter().filter(|line| gained.contains(line)).count();
    kept == 0 || kept * 10 < lines.len() * 9
}

/// Collects the lines that are new to the test that they are in.
fn gained_lines(tests: &Comparison) -> HashSet<u64> {
    let is_found = |old: Discovery, new: Located| new.suite.discovery >= old;
    let added = tests.added().filter(|new| {
        let old_suite = tests.old.suites[new.place.file].as_ref();
        is_found(old_suite.map_or(Discovery::ByDefault, |old| old.discovery), *new)
    });
    let mut gained: HashSet<u64> = added.flat_map(lines).collect();
    let mut seen = HashSet::new();
    for (old, new) in tests.pairs() {
        if old.test.fingerprint != new.test.fingerprint && seen.insert(new.place) {
            gained.extend(lines(new).difference(&lines(old)));
        }
    }
    gained
}

/// Returns the fingerprints of the lines in a test's body that say something.
fn lines(Located { suite, test, .. }: Located) -> HashSet<u64> {
    let code = &suite.code;
    let tokens: Vec<usize> = test.body.clone().collect();
    let lines = tokens.chunk_by(|_, next| !code.starts_line(*next)).map(|line| line[0]..line[0] + line.len());
    lines
        .filter(|line| code.texts(line.clone()).any(crate::code::is_word))
        .map(|line| code.fingerprint(line))
        .collect()
}
