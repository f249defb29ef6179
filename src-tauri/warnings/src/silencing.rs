//! `error_silenced`: a new comment or attribute that turns off a linter or a type checker.

use std::collections::HashMap;

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::{paths, quoted};

/// Longer lines are generated.
const LINE_BYTES_MAX: usize = 1000;
/// Each starts a comment.
const DIRECTIVES: &[&str] = &[
    "eslint-disable",
    "biome-ignore",
    "oxlint-disable",
    "tslint:disable",
    "deno-lint-ignore",
    "@ts-ignore",
    "@ts-nocheck",
    "@ts-expect-error",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    "noqa",
    "ruff: noqa",
    "flake8: noqa",
    "type: ignore",
    "type:ignore",
    "pyright: ignore",
    "mypy: ignore-errors",
    "mypy: disable",
    "pylint: disable",
    "pylint: skip-file",
    "pragma: no cover",
    "nosec",
    "nolint",
    "lint:ignore",
    "lint:file-ignore",
    "nosonar",
    "nopmd",
    "checkstyle:off",
];
const ATTRIBUTES: &[&str] =
    &["#[allow(", "#![allow(", "#[expect(", "#![expect(", "@SuppressWarnings", "@SuppressFBWarnings"];

pub fn find(edit: &Edit) -> Vec<Warning> {
    let is_source = paths::language(edit.path).is_some()
        || matches!(paths::extension(edit.path), "vue" | "svelte" | "pyi");
    if !is_source || paths::is_foreign(edit.path) {
        return Vec::new();
    }
    // One that was on a removed line has only moved, or its line was edited.
    let mut removed: HashMap<&str, usize> = HashMap::new();
    for directive in edit.removed().filter_map(|(_, text)| directive(text)) {
        *removed.entry(directive).or_default() += 1;
    }
    let mut found = Vec::new();
    for (line, directive) in edit.added().filter_map(|(line, text)| Some((line, directive(text)?))) {
        match removed.get_mut(directive) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let message = format!("A lint or type error is silenced with {}.", quoted(directive));
                found.push(Warning::at(WarningCode::ErrorSilenced, edit.path, line, message));
            }
        }
    }
    found
}

/// Returns the directive on a line, with the rules that it names.
fn directive(line: &str) -> Option<&str> {
    let line = Some(line.trim()).filter(|line| line.len() <= LINE_BYTES_MAX)?;
    let is_conditional = line.starts_with('#') && line.contains("cfg_attr(") && line.contains("allow(");
    if is_conditional || ATTRIBUTES.iter().any(|attribute| line.starts_with(attribute)) {
        return line
            .split_inclusive([']', ')'])
            .next()
            .map(|head| line.get(..=head.len()).unwrap_or(head).trim_end());
    }
    let comments =
        line.match_indices(['#', '/', '*']).filter(|(at, _)| line[..*at].matches('"').count() % 2 == 0);
    let comment = comments.map(|(at, _)| line[at + 1..].trim_start()).find(|comment| {
        DIRECTIVES.iter().any(|directive| {
            comment.get(..directive.len()).is_some_and(|start| start.eq_ignore_ascii_case(directive))
        })
    })?;
    let end = [" --", "*/", " //", " #"].iter().filter_map(|end| comment.find(end)).min();
    Some(comment[..end.unwrap_or(comment.len())].trim_end())
}
