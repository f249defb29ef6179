//! `test_skipped`: a test that is still there, but no longer has to pass.

use std::collections::HashSet;

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::matching::{Comparison, Located};
use crate::suite::{Skip, SkipKind};

pub fn find(edits: &[Edit], tests: &Comparison) -> Vec<Warning> {
    let warning = |new: Located, skip: &Skip| {
        let message = format!("{} {}.", skip.subject, skip.effect);
        Warning::at(WarningCode::TestSkipped, edits[new.place.file].path, skip.line, message)
    };
    let mut found = Vec::new();
    for (old, new) in tests.pairs() {
        let fresh =
            new.test.skips.iter().filter(|skip| !old.test.skips.iter().any(|before| covers(before, skip)));
        found.extend(fresh.map(|skip| warning(new, skip)));
    }
    // A new test may have a condition, and may join a group that was skipped before.
    let added_lines: Vec<HashSet<u32>> =
        edits.iter().map(|edit| edit.added().map(|(line, _)| line).collect()).collect();
    for new in tests.added() {
        let fresh = new.test.skips.iter().filter(|skip| {
            matches!(skip.kind, SkipKind::Always | SkipKind::Focus)
                && added_lines[new.place.file].contains(&skip.line)
        });
        found.extend(fresh.map(|skip| warning(new, skip)));
    }
    found
}

/// Says whether an old skip already did all that a new one does.
fn covers(old: &Skip, new: &Skip) -> bool {
    match (old.kind, new.kind) {
        (SkipKind::Conditional, SkipKind::Conditional) => new.condition.is_subset(&old.condition),
        (SkipKind::Always, kind) => kind != SkipKind::Focus,
        (old, new) => old == new,
    }
}
