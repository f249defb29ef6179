//! Outlines Rust's tests, and the modules around them.

use std::ops::Range;

use super::{Block, Marker, Outline, Role, SkipKind};
use crate::code::Code;

/// A function or a module.
pub struct Item {
    /// The `fn` or `mod`, which the name follows.
    pub keyword: usize,
    /// What is between the brackets of each.
    pub attributes: Vec<Range<usize>>,
}

pub fn items(code: &Code) -> Vec<Item> {
    let mut items = Vec::new();
    let mut attributes = Vec::new();
    let mut at = 0;
    while at < code.len() {
        match code.at(at) {
            "#" if code.at(at + 1) == "[" => {
                attributes.push(code.inside(at + 1));
                at = code.close(at + 1);
            }
            "pub" if code.at(at + 1) == "(" => at = code.close(at + 1),
            "pub" | "async" | "unsafe" | "const" => {}
            "fn" | "mod" => items.push(Item { keyword: at, attributes: std::mem::take(&mut attributes) }),
            _ => attributes.clear(),
        }
        at += 1;
    }
    items
}

pub(super) fn outline<'a>(code: &Code<'a>) -> Outline<'a> {
    let mut outline = Outline::default();
    for Item { keyword, attributes } in items(code) {
        let role = if code.at(keyword) == "mod" {
            Role::Group
        } else if attributes.iter().any(|attribute| marks_test(code, attribute.clone())) {
            Role::Test
        } else {
            continue;
        };
        let Some(brace) = code.find(keyword, "{|;").filter(|at| code.at(*at) == "{") else { continue };
        let whole = attributes.first().map_or(keyword, |first| first.start)..code.close(brace) + 1;
        let name = code.at(keyword + 1);
        outline.blocks.push(Block { role, name, line: code.line(keyword), whole, body: code.inside(brace) });
        outline.markers.extend(attributes.into_iter().filter_map(|attribute| marker(code, attribute)));
    }
    let inner_attributes = (0..code.len()).filter(|at| code.at(*at) == "#" && code.is(at + 1, "! ["));
    outline.markers.extend(inner_attributes.filter_map(|at| marker(code, code.inside(at + 2))));
    outline
}

/// Knows `test`, `tokio::test`, `rstest`, `test_case` and their like.
fn marks_test(code: &Code, attribute: Range<usize>) -> bool {
    let name =
        code.texts(attribute).take_while(|text| !matches!(*text, "(" | "=")).last().unwrap_or_default();
    name.ends_with("test") || matches!(name, "test_case" | "quickcheck")
}

/// Says whether an attribute is a `cfg` that asks for more than a test build.
pub fn is_condition(code: &Code, attribute: &Range<usize>) -> bool {
    code.is(attribute.start, "cfg (") && !code.is(attribute.start + 2, "test )")
}

fn marker(code: &Code, attribute: Range<usize>) -> Option<Marker> {
    let at = attribute.start;
    let condition = code.inside(at + 1);
    let declared = |is_always, condition| {
        Some(Marker::Declared {
            at,
            kind: if is_always { SkipKind::Always } else { SkipKind::Conditional },
            condition,
        })
    };
    match code.at(at) {
        "ignore" => Some(Marker::plain(at, SkipKind::Always)),
        "should_panic" => Some(Marker::plain(at, SkipKind::Inverted)),
        "cfg_attr" if code.contains(condition.clone(), ", ignore") => {
            let condition = code.arguments(condition).into_iter().next()?;
            declared(code.is(condition.start, "test|true") || code.is(condition.start, "all ( )"), condition)
        }
        "cfg" if is_condition(code, &attribute) => {
            let never = ["any ( )", "not ( test )", "not ( all ( ) )", "false|FALSE|never|ignore|disabled"];
            declared(never.iter().any(|pattern| code.contains(condition.clone(), pattern)), condition)
        }
        _ => None,
    }
}
