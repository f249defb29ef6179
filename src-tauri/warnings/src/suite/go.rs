//! Outlines Go's tests and subtests.

use super::{Block, Marker, Outline, Role, Skip, SkipKind};
use crate::code::{self, Code};
use crate::paths;

/// A file whose name ends in one of these is built only there.
const PLATFORMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "illumos",
    "ios",
    "js",
    "linux",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "386",
    "amd64",
    "arm",
    "arm64",
    "mips",
    "ppc64",
    "riscv64",
    "s390x",
    "wasm",
];

pub(super) fn outline<'a>(code: &Code<'a>) -> Outline<'a> {
    let mut outline = Outline::default();
    for at in 0..code.len() {
        match code.at(at) {
            "func" if code.starts_line(at) => outline.blocks.extend(function(code, at)),
            "Run" if code.before(at) == "." => outline.blocks.extend(subtest(code, at)),
            "Skip" | "Skipf" | "SkipNow" if is_skip_call(code, at) => {
                outline.markers.push(Marker::Call { at })
            }
            _ => {}
        }
    }
    outline
}

/// Query builders and readers have a `Skip` too, which takes a number.
fn is_skip_call(code: &Code, at: usize) -> bool {
    let is_method_call = code.before(at) == "." && code.at(at + 1) == "(";
    is_method_call
        && (code.at(at + 2) == ")" || code::is_string(code.at(at + 2)) || code.before(at - 1) == "t")
}

fn function<'a>(code: &Code<'a>, start: usize) -> Option<Block<'a>> {
    let name_at = if code.at(start + 1) == "(" { code.close(start + 1) + 1 } else { start + 1 };
    let name = Some(code.at(name_at)).filter(|name| code::is_word(name))?;
    let brace = code.find(name_at, "{")?;
    let rest = ["Test", "Fuzz", "Example"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let role = match rest {
        _ if matches!(name, "SetupTest" | "SetupSuite") => Role::SetUp,
        Some(rest) if name != "TestMain" && !rest.starts_with(char::is_lowercase) => Role::Test,
        _ => Role::Helper,
    };
    Some(Block {
        role,
        name,
        line: code.line(start),
        whole: start..code.close(brace) + 1,
        body: code.inside(brace),
    })
}

/// Reads `t.Run("name", func(t *testing.T) {})`. A subtest whose name is in a table is part of its test.
fn subtest<'a>(code: &Code<'a>, at: usize) -> Option<Block<'a>> {
    if code.at(at + 1) != "(" || !code::is_string(code.at(at + 2)) || !code.is(at + 3, ", func") {
        return None;
    }
    let body = code.inside(code.find(at + 4, "{")?);
    let name = code::unquoted(code.at(at + 2));
    Some(Block { role: Role::Test, name, line: code.line(at), whole: at..code.close(at + 1) + 1, body })
}

/// Reads the build tags above the package clause, and the platform in the file's name.
pub(super) fn build_constraints<'a>(path: &'a str, text: &'a str) -> Vec<Skip<'a>> {
    let head = text.lines().zip(1..).take_while(|(line, _)| !line.starts_with("package "));
    let tags = head.filter_map(|(line, number)| {
        Some((line.strip_prefix("//go:build ").or(line.strip_prefix("// +build "))?, number))
    });
    let suffix = paths::stem(path).trim_end_matches("_test").rsplit_once('_').map(|(_, suffix)| (suffix, 1));
    let constraints = tags.take(4).chain(suffix.filter(|(suffix, _)| PLATFORMS.contains(suffix)));
    let skips = constraints.map(|(tags, line)| Skip {
        kind: if matches!(tags.trim(), "ignore" | "never" | "skip") {
            SkipKind::Always
        } else {
            SkipKind::Conditional
        },
        line,
        condition: tags
            .split([' ', ',', '&', '|', '(', ')'])
            .filter(|tag| !tag.is_empty())
            .take(32)
            .collect(),
        subject: "Every test in the file".to_owned(),
        effect: "is under a new build constraint",
    });
    skips.collect()
}
