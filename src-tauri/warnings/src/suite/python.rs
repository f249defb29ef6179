//! Outlines tests for pytest and unittest.

use std::collections::HashSet;
use std::ops::Range;

use super::{Block, DEPTH_MAX, Marker, Outline, Role, SkipKind};
use crate::code::Code;

pub(super) fn outline<'a>(code: &Code<'a>) -> Outline<'a> {
    let mut blocks = Vec::new();
    read_blocks(code, 0..code.len(), true, 0, &mut blocks);
    blocks.sort_by_key(|block| block.whole.start);
    Outline { blocks, markers: (0..code.len()).filter_map(|at| marker(code, at)).collect() }
}

/// Reads the definitions in a module or a class. `is_collected` says whether the runner looks there.
fn read_blocks<'a>(
    code: &Code<'a>,
    range: Range<usize>,
    is_collected: bool,
    depth: usize,
    blocks: &mut Vec<Block<'a>>,
) {
    if depth > DEPTH_MAX {
        return;
    }
    let statements = code.statements(range);
    // It goes backwards, because a later definition or `del` of a name replaces an earlier one.
    let mut taken = HashSet::new();
    for (index, statement) in statements.iter().enumerate().rev() {
        let keyword = statement.start + usize::from(code.at(statement.start) == "async");
        if code.at(keyword) == "@" {
            continue;
        }
        let decorators = statements[..index].iter().rev().take_while(|above| code.at(above.start) == "@");
        let start = decorators.last().map_or(statement.start, |first| first.start);
        let colon = code.outermost(statement.clone()).find(|at| code.at(*at) == ":");
        let body = colon.map_or(statement.end, |colon| colon + 1)..statement.end;
        let mut name = code.at(keyword + 1);
        let role = match code.at(keyword) {
            "def" => {
                let is_fixture = code.contains(start..keyword, "fixture");
                if name.to_lowercase().starts_with("setup") || code.contains(start..keyword, "autouse = True")
                {
                    Role::SetUp
                } else if taken.insert(name) && is_collected && name.starts_with("test") && !is_fixture {
                    Role::Test
                } else {
                    Role::Helper
                }
            }
            "class" => {
                let has_base = code.at(keyword + 2) == "(" && !code.is(keyword + 3, ")|object");
                let is_shared = name.contains("Mixin") || name.contains("Base");
                let is_found = taken.insert(name) && (name.starts_with("Test") || has_base || is_shared);
                read_blocks(code, body.clone(), is_collected && is_found, depth + 1, blocks);
                Role::Group
            }
            "if" | "try" | "with" => {
                read_blocks(code, body, is_collected, depth + 1, blocks);
                continue;
            }
            "del" => {
                taken.insert(name);
                continue;
            }
            // As in `needs_network = pytest.mark.skipif(…)`.
            alias
                if alias != "pytestmark"
                    && code.is(keyword + 1, "= pytest|unittest . mark|skip|skipIf|skipUnless") =>
            {
                name = alias;
                Role::Helper
            }
            _ => continue,
        };
        blocks.push(Block { role, name, line: code.line(keyword), whole: start..statement.end, body });
    }
}

fn marker(code: &Code, at: usize) -> Option<Marker> {
    let word = code.at(at);
    let owner = if code.before(at) == "." { code.before(at - 1) } else { code.before(at) };
    let is_decorator = matches!(owner, "mark" | "unittest" | "@");
    let first_argument = || {
        let first = if code.at(at + 1) == "(" {
            code.arguments(code.inside(at + 1)).into_iter().next()
        } else {
            None
        };
        first.filter(|first| code.at(first.start + 1) != "=" || code.at(first.start) == "condition")
    };
    match word {
        "skip" | "expectedFailure" if is_decorator => Some(Marker::plain(at, SkipKind::Always)),
        "skipif" | "skipIf" | "skipUnless" | "xfail" if is_decorator => Some(match first_argument() {
            Some(condition) => Marker::when(code, at, condition, word != "skipUnless"),
            None => Marker::plain(at, SkipKind::Always),
        }),
        "importorskip" if code.at(at + 1) == "(" => Some(Marker::when(code, at, first_argument()?, true)),
        "skip" | "xfail" if owner == "pytest" || (code.starts_line(at) && code.at(at + 1) == "(") => {
            Some(Marker::Call { at })
        }
        "skipTest" => Some(Marker::Call { at }),
        "SkipTest" if matches!(owner, "raise" | "unittest") => Some(Marker::Call { at }),
        "__test__" if code.is(at + 1, "= False") => Some(Marker::plain(at, SkipKind::Always)),
        // A decorator of the project's own, such as `@skip_on_windows`.
        _ if is_decorator && word.starts_with("skip") => Some(Marker::when(code, at, at..at + 1, true)),
        _ => None,
    }
}
