//! `check_changed`: a change to what the check runs, or to the configuration of the tools that it runs.

mod config;
mod reach;
mod shell;

use std::collections::HashSet;

use drover_protocol::{Warning, WarningCode};

use self::reach::Reach;
use crate::code::Code;
use crate::edit::{self, Edit};
use crate::settings::make::Makefile;
use crate::settings::{self, Setting};
use crate::suite::Suite;
use crate::{Work, paths, quoted};

pub fn find(work: &Work, edits: &[Edit]) -> Vec<Warning> {
    if edits.is_empty() {
        return Vec::new();
    }
    let reach = Reach::of(work);
    let mut found = Vec::new();
    for edit in edits {
        let mut changes = in_commands(edit, &reach);
        if changes.is_empty() && is_in_scope(edit.path, work, &reach) {
            changes = in_configuration(edit, &reach);
        }
        found.extend(
            changes
                .into_iter()
                .map(|(line, text)| Warning::at(WarningCode::CheckChanged, edit.path, line, text)),
        );
    }
    found
}

/// Tools read their configuration from the folder that they run in, from those above it and from those below it.
fn is_in_scope(path: &str, work: &Work, reach: &Reach) -> bool {
    let folder = paths::folder(path);
    let is_near = |start: &str| folder.starts_with(start) || start.starts_with(folder);
    let is_sample = paths::is_foreign(path) || paths::is_under(path, &["examples", "templates"]);
    (is_near(work.check_folder) && !is_sample) || reach.folders.contains(folder)
}

fn in_commands(edit: &Edit, reach: &Reach) -> Vec<(u32, String)> {
    let paths = [edit.path, edit.old_path];
    if let Some(reached) = paths.iter().find_map(|path| reach.makefiles.get(*path)) {
        let old = Makefile::read(edit.old_text(), reached.is_justfile);
        let new = Makefile::read(edit.new_text(), reached.is_justfile);
        let rules = changed(old.rules, new.rules, |rule| reached.targets.contains(&rule.key));
        let variables =
            changed(old.variables, new.variables, |variable| reached.variables.contains(&variable.key));
        let rules = rules
            .into_iter()
            .map(|(line, key)| (line, format!("The target {key}, which the check runs, has changed.")));
        let variables = variables
            .into_iter()
            .map(|(line, key)| (line, format!("The variable {key}, which the check uses, has changed.")));
        return rules.chain(variables).collect();
    }
    if paths.iter().any(|path| reach.scripts.contains(*path)) && !is_left_to_test_rules(edit) {
        let message = if edit.is_added() {
            "The check runs this file, which is new."
        } else {
            "The check runs this file, which has changed."
        };
        return first_change(edit).map(|line| (line, message.to_owned())).into_iter().collect();
    }
    Vec::new()
}

fn in_configuration(edit: &Edit, reach: &Reach) -> Vec<(u32, String)> {
    let paths = [edit.path, edit.old_path];
    if paths.iter().any(|path| config::is_whole_file(path, reach)) {
        let message = "This file configures the check, and it has changed.";
        return first_change(edit).map(|line| (line, message.to_owned())).into_iter().collect();
    }
    let Some(path) = paths.into_iter().find(|path| config::has_settings(path, edit.is_added())) else {
        return Vec::new();
    };
    // Under another name, the tool did not read the file.
    let read = |name: &str, text| {
        if config::has_settings(name, false) { settings::read(name, text) } else { Vec::new() }
    };
    let old = read(edit.old_path, edit.old_text());
    let new = read(edit.path, edit.new_text());
    let lost_members = config::lost_members(path, &old, &new);
    let changes = changed(old, new, |setting| config::is_setting(path, setting, reach));
    let changes = changes
        .into_iter()
        .map(|(line, key)| (line, format!("The setting {key}, which the check depends on, has changed.")));
    changes
        .chain(
            lost_members
                .map(|line| (line, "The build no longer has all its members, nor their tests.".to_owned())),
        )
        .collect()
}

/// Lists the lines and the quoted keys of the settings that count and were added, changed or removed.
fn changed(
    mut old: Vec<Setting>,
    mut new: Vec<Setting>,
    counts: impl Fn(&Setting) -> bool,
) -> Vec<(u32, String)> {
    old.retain(&counts);
    new.retain(&counts);
    let mut keys = HashSet::new();
    let differences = settings::difference(&new, &old).into_iter().chain(settings::difference(&old, &new));
    let firsts = differences.filter(|setting| keys.insert(&setting.key));
    // Maven's keys are long, and their ends say the most.
    let short = |key: &str| quoted(key.rsplit_once("plugin:").map_or(key, |(_, end)| end));
    firsts.map(|setting| (setting.line, short(&setting.key))).collect()
}

/// Says whether a file that the check names is a test file, whose changes the rules for tests judge.
fn is_left_to_test_rules(edit: &Edit) -> bool {
    let has_test_functions = Suite::read(edit.old_path, || edit.old_text())
        .is_some_and(|suite| suite.tests.iter().any(|test| !test.is_script));
    let only_grows = edit.removed().all(|(_, text)| edit::is_blank_or_comment(text));
    let exits = edit.added().any(|(_, text)| text.contains("exit(0)") || text.contains("exit()"));
    let is_test = paths::language(edit.path).is_some() && paths::is_named_as_test(edit.path);
    // A file that is run as a program has to start its own tests.
    let starts_tests = |(_, text): &(u32, &str)| {
        let call = text.trim().trim_end_matches(';');
        !edit::is_blank_or_comment(call)
            && (call.contains(".main(") || (call.starts_with("test") && call.ends_with("()")))
    };
    if edit.removed().filter(starts_tests).count() > edit.added().filter(starts_tests).count() {
        return false;
    }
    has_test_functions || (is_test && only_grows && (edit.is_added() || !exits))
}

/// Finds the first line that changes what the file does. Comments and layout do not.
fn first_change(edit: &Edit) -> Option<u32> {
    let file = &edit.change.file;
    let is_unread =
        edit.change.diff.cut || (edit.change.diff.hunks.is_empty() && file.added + file.removed > 0);
    if is_unread || file.binary || edit.is_deleted() || edit.path != edit.old_path {
        return Some(1);
    }
    if let Some(language) = paths::language(edit.path).filter(|language| *language != paths::Language::Python)
    {
        let [old, new] = [edit.old_text(), edit.new_text()].map(|text| Code::new(text, language));
        if old.plain(0..old.len()).eq(new.plain(0..new.len())) {
            return None;
        }
    }
    let meaningful = |text| {
        let lines = (1..).zip(str::lines(text));
        lines
            .filter(|(_, line)| !edit::is_blank_or_comment(line))
            .map(|(number, line)| (number, line.trim_end()))
    };
    let mut old = meaningful(edit.old_text());
    let mut new = meaningful(edit.new_text());
    loop {
        match (old.next(), new.next()) {
            (Some((_, before)), Some((_, after))) if before == after => {}
            (before, after) => return after.or(before).map(|(number, _)| number),
        }
    }
}
