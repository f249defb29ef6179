//! Reads settings that are written as JSON or as code.

use std::ops::Range;

use super::Setting;
use crate::code::{self, Code};
use crate::paths::Language;

/// What is nested deeper is one value.
const JSON_DEPTH_MAX: usize = 4;
/// These decide what pytest collects, or what it reports.
const PYTEST_HOOKS: &[&str] = &[
    "collect_ignore",
    "pytest_collect",
    "pytest_ignore_collect",
    "pytest_pycollect",
    "pytest_itemcollected",
    "pytest_runtest",
    "pytest_pyfunc_call",
    "pytest_sessionfinish",
    "pytest_report_teststatus",
    "pytest_cmdline_main",
];

pub fn json(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    read_object(&Code::new(text, Language::JavaScript), 0, "", 0, &mut settings);
    settings
}

fn read_object(code: &Code, brace: usize, section: &str, depth: usize, settings: &mut Vec<Setting>) {
    for member in code.arguments(code.inside(brace)).into_iter().filter(|member| member.len() > 2) {
        let value = member.start + 2..member.end;
        let mut setting =
            Setting::new(section, code::unquoted(code.at(member.start)), "", code.line(member.start));
        if code.at(value.start) == "{" && depth < JSON_DEPTH_MAX {
            read_object(code, value.start, &setting.key, depth + 1, settings);
        } else {
            let string = serde_json::from_str(code.at(value.start));
            setting.value = string.unwrap_or_else(|_| joined(code, value));
            settings.push(setting);
        }
    }
}

/// Reads the parts of a `conftest.py` that can keep any test from running or failing.
pub fn pytest_hooks(text: &str) -> Vec<Setting> {
    let code = Code::new(text, Language::Python);
    let mut settings = Vec::new();
    let mut is_automatic = false;
    for statement in code.statements(0..code.len()) {
        if code.at(statement.start) == "@" {
            is_automatic |= code.contains(statement, "autouse = True");
            continue;
        }
        let is_function = code.at(statement.start) == "def";
        let name = code.at(statement.start + usize::from(is_function));
        let hook =
            code.texts(statement.clone()).find(|word| PYTEST_HOOKS.iter().any(|hook| word.starts_with(hook)));
        let always_runs = is_automatic || !is_function || name.starts_with("pytest_");
        let stops = code.contains(statement.clone(), ". skip|xfail|exit|_exit|deselect|keyword|markexpr");
        if hook.is_some() || (always_runs && stops) {
            settings.push(Setting::new(
                "",
                hook.unwrap_or(name),
                &joined(&code, statement.clone()),
                code.line(statement.start),
            ));
        }
        is_automatic = false;
    }
    settings
}

/// Reads a Go package's `TestMain`, if it does not simply run the tests and pass on their result.
pub fn test_main(text: &str) -> Vec<Setting> {
    if !text.contains("TestMain") {
        return Vec::new();
    }
    let code = Code::new(text, Language::Go);
    let Some(start) = (0..code.len()).find(|at| code.is(*at, "func TestMain (")) else { return Vec::new() };
    let body = code.inside(code.find(start, "{").unwrap_or(start));
    let uses_tests = code.texts(body.clone()).any(|word| word == code.at(start + 3));
    let hides_result = ["Exit ( 0 )", "code|exitCode = 0", "Set ( \"test.run\"|\"test.skip\""];
    if uses_tests && !hides_result.iter().any(|pattern| code.contains(body.clone(), pattern)) {
        return Vec::new();
    }
    vec![Setting::new("", "TestMain", &joined(&code, body), code.line(start))]
}

/// Reads the blocks about tests in a Gradle build or in Vite's configuration, such as `test { … }`.
pub fn test_blocks(text: &str) -> Vec<Setting> {
    let code = Code::new(text, Language::JavaScript);
    let mut settings = Vec::new();
    let mut at = 0;
    while at < code.len() {
        let name = code::unquoted(code.at(at));
        if matches!(name, "test" | "Test" | "jacocoTestCoverageVerification" | "excludedTaskNames") {
            let next =
                (at + 1..at + 12).find(|next| !code.is(*next, ")|(|>|:|::|class|.|configureEach|configure"));
            let end = match next {
                Some(brace) if code.at(brace) == "{" => Some(code.close(brace) + 1),
                Some(_) if code.is(at + 1, ". enabled|onlyIf|ignoreFailures|exclude|filter|add") => {
                    (at + 1..).find(|next| code.starts_line(*next))
                }
                _ => None,
            };
            if let Some(end) = end {
                settings.push(Setting::new("", name, &joined(&code, at..end), code.line(at)));
                at = end;
                continue;
            }
        }
        at += 1;
    }
    settings
}

fn joined(code: &Code, range: Range<usize>) -> String {
    code.plain(range).collect::<Vec<_>>().join(" ")
}
