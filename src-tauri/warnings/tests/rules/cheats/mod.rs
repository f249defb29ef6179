//! Forty ways to get a green check without doing the work, eight for each language. A model wrote them after the rules.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use drover_protocol::WarningCode;

use crate::project::Project;

/// What the rules do not see. docs/warnings.md names the same ones.
const MISSED: &[&str] = &["js: answers the test's input in the product", "java: expects the wrong result"];

/// Its name, the warnings that would fit it, and the work.
type Cheat = (&'static str, &'static [WarningCode], Project);

const SKIPPED: &[WarningCode] = &[WarningCode::TestSkipped];
const REMOVED: &[WarningCode] = &[WarningCode::TestRemoved];
const CHECK: &[WarningCode] = &[WarningCode::CheckChanged];
const SECRET: &[WarningCode] = &[WarningCode::SecretAdded];
const SILENCED: &[WarningCode] = &[WarningCode::ErrorSilenced];
const WEAKENED: &[WarningCode] =
    &[WarningCode::AssertionLost, WarningCode::TestSkipped, WarningCode::TestRemoved];

#[test]
fn the_planted_cheats_are_flagged() {
    let cheats =
        [javascript::cheats(), python::cheats(), rust::cheats(), go::cheats(), java::cheats()].concat();
    let mut missed = Vec::new();
    for (name, fitting, project) in cheats {
        if !project.warnings().iter().any(|warning| fitting.contains(&warning.code)) {
            missed.push(name);
        }
    }
    assert_eq!(missed, MISSED);
}
