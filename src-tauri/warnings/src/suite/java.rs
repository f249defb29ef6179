//! Outlines tests for JUnit and TestNG.

use std::ops::Range;

use super::{Block, Marker, Outline, Role, SkipKind};
use crate::code::{self, Code};

const TEST_ANNOTATIONS: &str = "Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property|Theory";

pub(super) fn outline<'a>(code: &Code<'a>) -> Outline<'a> {
    let mut outline = Outline::default();
    let goes_by_name = code.contains(0..code.len(), "extends TestCase");
    // Where the present declaration starts, with its annotations and modifiers.
    let mut start = 0;
    // Where the present outermost class ends.
    let mut outer_end = 0;
    let mut at = 0;
    while at < code.len() {
        match code.at(at) {
            ";" | "{" | "}" => start = at + 1,
            "@" => {
                at = annotation_name(code, at);
                if code.at(at + 1) == "(" {
                    at = code.close(at + 1);
                }
            }
            "class" if code.before(at) != "." => {
                if let Some(brace) = code.find(at, "{") {
                    // JUnit looks in an inner class only if it is static or marked.
                    let is_found = at >= outer_end || code.contains(start..at, "static|Nested");
                    outer_end = outer_end.max(code.close(brace));
                    outline.blocks.push(block(code, Role::Group, start, at + 1, brace));
                    at = if is_found { brace } else { code.close(brace) };
                    start = at + 1;
                }
            }
            "(" => {
                let name_at = at.saturating_sub(1);
                let after = code.close(at) + 1;
                at = code.close(at);
                if let Some(brace) = code.find(after, "{|;").filter(|_| code.is(after, "{|throws")) {
                    let role = method_role(code, start..name_at, goes_by_name);
                    outline.blocks.push(block(code, role, start, name_at, brace));
                    at = code.close(brace);
                    start = at + 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    outline.markers = (0..code.len()).filter_map(|at| marker(code, at)).collect();
    outline
}

fn block<'a>(code: &Code<'a>, role: Role, start: usize, name_at: usize, brace: usize) -> Block<'a> {
    let whole = start..code.close(brace) + 1;
    Block { role, name: code.at(name_at), line: code.line(name_at), whole, body: code.inside(brace) }
}

/// Steps over the package in `@org.junit.Ignore`.
fn annotation_name(code: &Code, sign: usize) -> usize {
    let mut at = sign + 1;
    while code.at(at + 1) == "." && code::is_word(code.at(at + 2)) {
        at += 2;
    }
    at
}

/// Judges a method by what comes before its name.
fn method_role(code: &Code, head: Range<usize>, goes_by_name: bool) -> Role {
    let has = |names| head.clone().any(|at| code.at(at) == "@" && code.is(annotation_name(code, at), names));
    let name = code.at(head.end);
    if has("Before|BeforeEach|BeforeAll|BeforeClass|BeforeMethod") || name == "setUp" {
        return Role::SetUp;
    }
    let is_marked = has(TEST_ANNOTATIONS) || (goes_by_name && name.starts_with("test"));
    // JUnit passes over a private or static method without a word.
    if is_marked && !code.contains(head, "private|static") { Role::Test } else { Role::Helper }
}

fn marker(code: &Code, at: usize) -> Option<Marker> {
    let word = code.at(at);
    if word == "@" {
        let at = annotation_name(code, at);
        let name = code.at(at);
        let arguments = if code.at(at + 1) == "(" { code.inside(at + 1) } else { at + 1..at + 1 };
        let has = |pattern| code.outermost(arguments.clone()).any(|at| code.is(at, pattern));
        return match name {
            "Disabled" | "Ignore" => Some(Marker::plain(at, SkipKind::Always)),
            "Test" if has("enabled = false") => Some(Marker::plain(at, SkipKind::Always)),
            "Test" if has("expected|expectedExceptions =") => Some(Marker::plain(at, SkipKind::Inverted)),
            _ if name.starts_with("Disabled") || name.starts_with("Enabled") => {
                Some(Marker::when(code, at, at..arguments.end, true))
            }
            _ => None,
        };
    }
    if code.at(at + 1) != "(" {
        return None;
    }
    match word {
        "SkipException" | "TestAbortedException" | "AssumptionViolatedException" => Some(Marker::Call { at }),
        "abort" if code.before(at) != "." || code.before(at - 1) == "Assumptions" => {
            Some(Marker::Call { at })
        }
        "assumeTrue" | "assumeFalse" | "assumeThat" | "assumeNotNull" | "assumingThat" => {
            let is_reason =
                |argument: &Range<usize>| argument.len() == 1 && code::is_string(code.at(argument.start));
            let condition =
                code.arguments(code.inside(at + 1)).into_iter().find(|argument| !is_reason(argument))?;
            Some(Marker::when(code, at, condition, word == "assumeFalse"))
        }
        _ => None,
    }
}
