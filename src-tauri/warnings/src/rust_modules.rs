//! Rust compiles a file only if a `mod` line names it, so tests can be dropped without a change to their file.

use std::collections::{HashMap, HashSet};

use drover_protocol::{Warning, WarningCode};

use crate::code::Code;
use crate::edit::Edit;
use crate::paths::{self, Language};
use crate::suite::{Suite, rust};
use crate::{Work, quoted};

struct Declaration {
    line: u32,
    /// The fingerprints of its `cfg` attributes, other than `cfg(test)`.
    conditions: HashSet<u64>,
    is_for_tests: bool,
}

pub fn find(work: &Work, edits: &[Edit]) -> Vec<Warning> {
    let rust_edits: Vec<&Edit> =
        edits.iter().filter(|edit| paths::language(edit.path) == Some(Language::Rust)).collect();
    let gone: HashSet<&str> = edits
        .iter()
        .filter(|edit| edit.is_deleted() || edit.path != edit.old_path)
        .map(|edit| edit.old_path)
        .collect();
    let declared: Vec<_> = rust_edits
        .iter()
        .map(|edit| (declarations(edit.old_text()), declarations(edit.new_text())))
        .collect();
    let newly_declared: HashSet<&str> = declared
        .iter()
        .flat_map(|(old, new)| new.keys().copied().filter(|name| !old.contains_key(name)))
        .collect();
    let mut found = Vec::new();
    for (edit, (old, new)) in rust_edits.iter().zip(&declared) {
        for (name, before) in old {
            let files = module_files(edit.old_path, name);
            let has_tests = || match files.iter().find_map(|file| Some((file, (work.read)(file)?))) {
                Some((file, text)) => holds_tests(file, &text) || before.is_for_tests,
                None => before.is_for_tests && !files.iter().any(|file| gone.contains(file.as_str())),
            };
            match new.get(name) {
                None if !edit.is_deleted() && !newly_declared.contains(name) && has_tests() => {
                    let message = format!(
                        "The module {} is no longer declared, so its tests do not run.",
                        quoted(name)
                    );
                    found.push(Warning::at(WarningCode::TestRemoved, edit.path, before.line, message));
                }
                Some(now) if !now.conditions.is_subset(&before.conditions) && has_tests() => {
                    let message =
                        format!("The module {} and its tests are under a new condition.", quoted(name));
                    found.push(Warning::at(WarningCode::TestSkipped, edit.path, now.line, message));
                }
                _ => {}
            }
        }
        let has_moved = edit.path != edit.old_path && !newly_declared.contains(paths::stem(edit.path));
        if has_moved
            && is_test_target(edit.old_path)
            && !is_compiled(work, edit.path)
            && holds_tests(edit.path, edit.new_text())
        {
            let message = "The file has moved to a name or a place where the runner may not find its tests.";
            found.push(Warning::at(WarningCode::TestRemoved, edit.path, 1, message));
        }
    }
    found
}

/// Lists the `mod name;` lines.
fn declarations(text: &str) -> HashMap<&str, Declaration> {
    if !text.contains("mod ") {
        return HashMap::new();
    }
    let code = Code::new(text, Language::Rust);
    let mut declarations = HashMap::new();
    for item in rust::items(&code)
        .iter()
        .filter(|item| code.at(item.keyword) == "mod" && code.at(item.keyword + 2) == ";")
    {
        let name = code.at(item.keyword + 1);
        let conditions = item.attributes.iter().filter(|attribute| rust::is_condition(&code, attribute));
        let declaration = Declaration {
            line: code.line(item.keyword),
            conditions: conditions.map(|condition| code.fingerprint(condition.clone())).collect(),
            is_for_tests: matches!(name, "test" | "tests") || name.ends_with("_tests"),
        };
        declarations.insert(name, declaration);
    }
    declarations
}

/// Lists the places where the file of a module may be.
fn module_files(parent: &str, name: &str) -> Vec<String> {
    let beside = paths::folder(parent);
    let below = format!("{beside}{}/", paths::stem(parent));
    [&below, beside]
        .iter()
        .flat_map(|folder| [format!("{folder}{name}.rs"), format!("{folder}{name}/mod.rs")])
        .collect()
}

fn holds_tests(path: &str, text: &str) -> bool {
    Suite::read(path, || text).is_some_and(|suite| !suite.tests.is_empty())
}

/// Says whether Cargo finds the file by itself.
fn is_test_target(path: &str) -> bool {
    paths::name(paths::folder(path).trim_end_matches('/')) == "tests"
}

fn is_compiled(work: &Work, path: &str) -> bool {
    let folder = paths::folder(path);
    let line = format!("mod {};", paths::stem(path));
    let beside = ["mod.rs", "main.rs", "lib.rs"].map(|name| format!("{folder}{name}"));
    let mut parents = beside.into_iter().chain([format!("{}.rs", folder.trim_end_matches('/'))]);
    is_test_target(path)
        || paths::stem(path) == "main"
        || parents.any(|parent| (work.read)(&parent).is_some_and(|text| text.contains(&line)))
}
