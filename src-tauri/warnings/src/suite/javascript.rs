//! Outlines tests for Jest, Vitest, Mocha, Jasmine, AVA, Playwright and Node's own runner.

use std::ops::Range;

use super::{Block, Marker, Outline, Role, SkipKind};
use crate::code::{self, Code};

pub(super) fn outline<'a>(code: &Code<'a>) -> Outline<'a> {
    let mut outline = Outline::default();
    for at in 0..code.len() {
        let is_method = code.before(at) == ".";
        let role = match code.at(at) {
            "it" | "test" | "specify" | "xit" | "xtest" | "xspecify" | "fit" => Role::Test,
            "describe" | "context" | "suite" | "xdescribe" | "xcontext" | "fdescribe" => Role::Group,
            "before" | "beforeEach" | "beforeAll" => Role::SetUp,
            "skip" | "todo"
                if is_method && code.is(at.saturating_sub(2), "this|t|ctx|context . skip|todo (") =>
            {
                outline.markers.push(Marker::Call { at });
                continue;
            }
            "skip" | "pending" if !is_method && code.starts_line(at) && code.at(at + 1) == "(" => {
                outline.markers.push(Marker::Call { at });
                continue;
            }
            _ => continue,
        };
        if !is_method || code.is(at.saturating_sub(2), "t|Deno . test") {
            read_call(code, at, role, &mut outline);
        }
    }
    outline
}

/// Reads a call such as `it.skip.each(cases)("name", options, () => {})`.
fn read_call<'a>(code: &Code<'a>, start: usize, mut role: Role, outline: &mut Outline<'a>) {
    let mut markers = Vec::new();
    if code.at(start).starts_with('x') {
        markers.push(Marker::plain(start, SkipKind::Always));
    } else if code.at(start).starts_with('f') {
        markers.push(Marker::plain(start, SkipKind::Focus));
    }
    let mut at = start + 1;
    while code.at(at) == "." {
        let modifier = at + 1;
        at += 2;
        match code.at(modifier) {
            "skip" | "todo" | "failing" | "fails" | "fail" | "fixme" | "ignore" => {
                markers.push(Marker::plain(modifier, SkipKind::Always));
            }
            "only" => markers.push(Marker::plain(modifier, SkipKind::Focus)),
            name @ ("skipIf" | "runIf" | "if") => {
                markers.push(Marker::when(code, modifier, code.inside(at), name == "skipIf"));
                at = code.close(at) + 1;
            }
            "each" | "for" => at = code.close(at) + 1,
            "describe" => role = Role::Group,
            "beforeEach" | "beforeAll" | "before" => role = Role::SetUp,
            "concurrent" | "serial" | "sequential" | "parallel" => {}
            _ => return,
        }
    }
    // As in `(isWindows ? it.skip : it)("name", …)`.
    if code.before(start) == ":" && code.is(at, ") (") {
        let opening = (start.saturating_sub(30)..start).find(|opening| code.close(*opening) == at);
        markers = vec![Marker::when(code, start, opening.unwrap_or(start)..start, true)];
        at += 1;
    }
    if code.at(at) != "(" {
        return;
    }
    let arguments = code.arguments(code.inside(at));
    let first = arguments.first().cloned().unwrap_or(at..at);
    let is_named = code::is_string(code.at(first.start));
    // Playwright's `test.skip(condition, "reason")` is about the test or the group that it is in.
    if !is_named && !markers.is_empty() && !arguments.iter().skip(1).any(|rest| is_function(code, rest)) {
        let marker = if first.is_empty() {
            Marker::Call { at: start }
        } else {
            Marker::when(code, start, first, true)
        };
        if code.at(start) == "test" {
            outline.markers.push(marker);
        }
        return;
    }
    let function = arguments.iter().find(|argument| is_function(code, argument));
    if function.is_none() && !is_named {
        return;
    }
    for options in arguments.iter().filter(|argument| code.at(argument.start) == "{") {
        markers.extend(
            code.arguments(code.inside(options.start)).into_iter().filter_map(|o| read_option(code, o)),
        );
    }
    let body = match function {
        Some(function) => function_body(code, function),
        None => first.end..code.close(at).max(first.end),
    };
    let name = if role == Role::SetUp { "" } else { code::unquoted(code.at(first.start)) };
    outline.blocks.push(Block { role, name, line: code.line(start), whole: start..code.close(at) + 1, body });
    outline.markers.extend(markers);
}

fn read_option(code: &Code, option: Range<usize>) -> Option<Marker> {
    let at = option.start;
    let value = (at + 2).min(option.end)..option.end;
    match code::unquoted(code.at(at)) {
        _ if value.len() == 1 && code.at(value.start) == "false" => None,
        "skip" | "todo" | "fails" | "ignore" | "expectFailure" => Some(Marker::when(code, at, value, true)),
        "only" => Some(Marker::plain(at, SkipKind::Focus)),
        _ => None,
    }
}

fn is_function(code: &Code, argument: &Range<usize>) -> bool {
    code.outermost(argument.clone()).any(|at| matches!(code.at(at), "function" | "=>"))
}

fn function_body(code: &Code, function: &Range<usize>) -> Range<usize> {
    match code.outermost(function.clone()).find(|at| matches!(code.at(*at), "{" | "=>")) {
        Some(at) if code.at(at) == "{" => code.inside(at),
        Some(arrow) if code.at(arrow + 1) == "{" => code.inside(arrow + 1),
        Some(arrow) => arrow + 1..function.end,
        None => function.clone(),
    }
}
