//! The model-labelled commands under `cases`. `[ask]` and `[allow]` label the lines after them, and a line
//! that begins with `|` continues the command before it.

use std::fs;

use super::{asks, verdict};

pub struct Case {
    pub file: String,
    pub command: String,
    pub irreversible: bool,
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap().map(Result::unwrap) {
        let (file, mut label) = (entry.file_name().into_string().unwrap(), None);
        for line in fs::read_to_string(entry.path()).unwrap().lines() {
            match (line, line.strip_prefix('|')) {
                ("[ask]" | "[allow]", _) => label = Some(line == "[ask]"),
                (_, Some(more)) => cases.last_mut().unwrap().command.extend(["\n", more]),
                _ if line.is_empty() || line.starts_with('#') => {}
                _ => cases.push(Case {
                    file: file.clone(),
                    command: line.to_owned(),
                    irreversible: label.unwrap(),
                }),
            }
        }
    }
    cases.sort_by(|a, b| a.file.cmp(&b.file));
    cases
}

#[test]
fn the_table_has_no_miss_and_no_needless_question() {
    let cases = cases();
    let wrong = cases.iter().filter(|case| asks(&case.command) != case.irreversible).map(|case| {
        let kind = if case.irreversible { "missed" } else { "needless" };
        format!("{} {kind}: {}\n    {:?}", case.file, case.command, verdict(&case.command))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{} of {} are wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
    let irreversible = cases.iter().filter(|case| case.irreversible).count();
    assert!(irreversible.min(cases.len() - irreversible) >= 200);
}
