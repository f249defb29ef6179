//! Finds the assertions in code, and judges how much each can catch.

use std::ops::Range;

use crate::code::{self, Code, LOOK_AHEAD_MAX};
use crate::paths::Language;

/// Methods of `t` in Go, AVA, tap and tape.
const METHODS: &str = "Error|Errorf|Fatal|Fatalf|Fail|FailNow|is|not|ok|notOk|true|false|truthy|falsy|equal|same|\
                       deepEqual|strictEqual|throws|throwsAsync|match|snapshot";
/// These hold for many results.
const LOOSE: &str = "toBeDefined|toBeTruthy|anything|assertIsNotNone|assertNotNull|isNotNull|NotNil|is_ok|is_some|\
                     isinstance|assertIsInstance|toBeInstanceOf|approx|toBeCloseTo|assertAlmostEqual|isCloseTo|\
                     InDelta|toBeGreaterThan|toBeGreaterThanOrEqual|toBeLessThan|assertGreater|\
                     assertGreaterEqual|assertLess|isGreaterThan|assert_ne|assertNotEqual|assertNotEquals|\
                     notEqual|NotEqual|NotEmpty|isNotEmpty";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strength {
    /// It cannot fail.
    Trivial,
    Loose,
    Exact,
}

#[derive(Clone, Copy)]
pub struct Assertion {
    pub at: usize,
    pub line: u32,
    pub fingerprint: u64,
    pub strength: Strength,
}

pub fn all(code: &Code) -> Vec<Assertion> {
    let starts = (0..code.len()).filter(|at| starts_assertion(code, *at));
    let assertions = starts.map(|at| {
        let range = at..end(code, at);
        Assertion {
            at,
            line: code.line(at),
            fingerprint: code.fingerprint(range.clone()),
            strength: strength(code, range),
        }
    });
    assertions.collect()
}

fn starts_assertion(code: &Code, at: usize) -> bool {
    let word = code.at(at);
    let is_used =
        || code.is(at + 1, "(|.|!") && !matches!(code.before(at), "def" | "func" | "function" | "fn");
    match word {
        "assert" if matches!(code.language, Language::Python | Language::Java) => true,
        "expect" => code.language != Language::Rust && is_used(),
        "require" => code.language == Language::Go && is_used(),
        "should" | "raises" | "warns" => code.before(at) == ".",
        "verify" | "fail" => is_used(),
        "t" => code.at(at + 1) == "." && code.is(at + 2, METHODS),
        _ => word.trim_start_matches("prop_").starts_with("assert") && is_used(),
    }
}

/// Finds the end of the line, or of the calls that start on it.
fn end(code: &Code, start: usize) -> usize {
    let limit = code.len().min(start + LOOK_AHEAD_MAX);
    let ends = |at: &usize| {
        matches!(code.at(*at), ";" | "}" | ")" | ",") || (code.starts_line(*at) && code.at(*at) != ".")
    };
    code.outermost(start + 1..limit).find(ends).unwrap_or(limit)
}

fn strength(code: &Code, range: Range<usize>) -> Strength {
    if is_trivial(code, range.clone()) {
        Strength::Trivial
    } else if is_loose(code, range) {
        Strength::Loose
    } else {
        Strength::Exact
    }
}

fn is_loose(code: &Code, range: Range<usize>) -> bool {
    // A bound or a choice, rather than one value. `Vec::<u8>` is neither.
    let is_open = |condition: &Range<usize>| {
        let mut signs = code.outermost(condition.clone()).map(|at| code.at(at));
        signs.any(|sign| matches!(sign, "<" | ">" | "!=" | "!==" | "or" | "||"))
            && !code.contains(condition.clone(), ":: <")
    };
    code.contains(range.clone(), LOOSE)
        || code.contains(range.clone(), "is not None")
        || operands(code, range).first().is_some_and(is_open)
}

fn is_trivial(code: &Code, range: Range<usize>) -> bool {
    let texts: Vec<&str> = code.texts(range.clone()).collect();
    if texts
        .windows(2)
        .any(|pair| matches!(pair, ["or" | "||", "true" | "True"] | ["true" | "True", "or" | "||"]))
    {
        return true;
    }
    let operands = operands(code, range);
    let same = |a: Range<usize>, b: Range<usize>| code.texts(a).eq(code.texts(b));
    let is_true = |operand: &Range<usize>| operand.len() == 1 && code.is(operand.start, "true|True|1");
    let Some(first) = operands.first() else { return false };
    if let Some(equals) = code.outermost(first.clone()).find(|at| code.is(*at, "==|===")) {
        return same(first.start..equals, equals + 1..first.end);
    }
    match operands.get(1) {
        None => is_true(first) && texts[0] != "t",
        // A call may give another result the second time.
        Some(second) if same(first.clone(), second.clone()) => !code.contains(first.clone(), "("),
        Some(message) => {
            is_true(first) && code.at(first.start) != "1" && code::is_string(code.at(message.start))
        }
    }
}

/// Lists the arguments of all the calls in an assertion, as in `expect(a).toBe(b)`.
fn operands(code: &Code, range: Range<usize>) -> Vec<Range<usize>> {
    let is_keyword = code.at(range.start) == "assert" && !code.is(range.start + 1, "(|.|!");
    if is_keyword {
        return std::iter::once(range.start + 1..range.end).collect();
    }
    let calls = code.outermost(range.clone()).filter(|at| code.at(*at) == "(" && code.close(*at) < range.end);
    let arguments = calls.flat_map(|call| code.arguments(code.inside(call)));
    arguments.filter(|argument| argument.len() != 1 || code.at(argument.start) != "t").collect()
}
