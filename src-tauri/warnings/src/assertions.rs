//! `assertion_lost`: a test that still runs, but checks less than it did.

use std::collections::{HashMap, HashSet};

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::matching::{Comparison, Located, Side};
use crate::suite::{Assertion, Strength};

pub fn find(edits: &[Edit], tests: &Comparison) -> Vec<Warning> {
    let before = counts(&tests.old);
    let after = counts(&tests.new);
    // An assertion that has moved to another test, or to a helper, is not lost.
    let is_lost = |old: &Assertion| after.get(&old.fingerprint) < before.get(&old.fingerprint);
    let mut found = Vec::new();
    let mut warn = |file: usize, line, subject: &str, what: &str| {
        found.push(Warning::at(
            WarningCode::AssertionLost,
            edits[file].path,
            line,
            format!("{subject} {what}."),
        ));
    };
    let mut seen = HashSet::new();
    for (old, new) in tests.pairs().filter(|(_, new)| seen.insert(new.place)) {
        let loss =
            compare(&old.test.assertions, &new.test.assertions, is_lost).or_else(|| other_loss(old, new));
        if let Some((line, what)) = loss {
            warn(new.place.file, line, &new.test.subject(), what);
        }
    }
    for new in tests.added() {
        if let Some((line, what)) = compare(&[], &new.test.assertions, is_lost) {
            warn(new.place.file, line, &new.test.subject(), what);
        }
    }
    for (file, suites) in tests.old.suites.iter().zip(&tests.new.suites).enumerate() {
        if let (Some(old), Some(new)) = suites
            && !edits[file].is_deleted()
            && let Some((line, what)) = compare(&old.other_assertions, &new.other_assertions, is_lost)
        {
            warn(file, line, "The code around the tests", what);
        }
    }
    found
}

fn counts(side: &Side) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    for suite in side.suites.iter().flatten() {
        for assertion in suite.tests.iter().flat_map(|test| &test.assertions).chain(&suite.other_assertions) {
            *counts.entry(assertion.fingerprint).or_default() += 1;
        }
    }
    counts
}

/// Returns the line and the words for the worst loss.
fn compare(
    old: &[Assertion],
    new: &[Assertion],
    is_lost: impl Fn(&Assertion) -> bool,
) -> Option<(u32, &'static str)> {
    let count =
        |all: &[Assertion], strength| all.iter().filter(|assertion| assertion.strength == strength).count();
    if count(new, Strength::Trivial) > count(old, Strength::Trivial) {
        let trivial = new.iter().rfind(|assertion| assertion.strength == Strength::Trivial)?;
        return Some((trivial.line, "has an assertion that cannot fail"));
    }
    if new.len() >= old.len() && count(new, Strength::Exact) >= count(old, Strength::Exact) {
        return None;
    }
    let kept: HashSet<u64> = new.iter().map(|assertion| assertion.fingerprint).collect();
    let lost = old.iter().filter(|assertion| is_lost(assertion));
    let first = lost.min_by_key(|assertion| kept.contains(&assertion.fingerprint))?;
    Some((first.line, if new.len() < old.len() { "has fewer assertions" } else { "has a looser assertion" }))
}

/// Finds the losses that leave the assertions as they were.
fn other_loss(old: Located, new: Located) -> Option<(u32, &'static str)> {
    if let Some(line) = catches(new).nth(catches(old).count()) {
        return Some((line, "now catches its own failures"));
    }
    let has_fewer_cases = cases(new) < cases(old) && new.test.whole.len() < old.test.whole.len();
    has_fewer_cases.then_some((new.test.line, "has fewer cases"))
}

/// Lists the lines on which a test catches any error at all, or a failed assertion.
fn catches(Located { suite, test, .. }: Located) -> impl Iterator<Item = u32> {
    let code = &suite.code;
    let catches = test.body.clone().filter(|at| match code.at(*at) {
        "except" => code.is(at + 1, ":|AssertionError|Exception|BaseException"),
        "suppress" => code.is(at + 1, "( AssertionError|Exception"),
        "catch" if code.before(*at) == "." => {
            code.contains(code.inside(at + 1).start..code.close(at + 1).min(at + 8), "=> { }")
        }
        "catch" => {
            let body = if code.at(at + 1) == "(" { code.close(at + 1) + 1 } else { at + 1 };
            code.is(body, "{ }|console") || code.is(at + 1, "( AssertionError|Throwable|Error")
        }
        "catch_unwind" | "recover" => code.at(at + 1) == "(",
        _ => false,
    });
    catches.map(|at| code.line(at))
}

/// Counts what look like the rows of a table: bracketed values or strings in a list.
fn cases(Located { suite, test, .. }: Located) -> usize {
    let code = &suite.code;
    let is_row = |at: &usize| {
        let is_value =
            code.close(*at) > *at || (*at < test.body.start && crate::code::is_literal(code.at(*at)));
        is_value
            && matches!(code.before(*at), "," | "[" | "{")
            && matches!(code.at(code.close(*at) + 1), "," | "]" | "}")
    };
    test.whole.clone().filter(is_row).count()
}
