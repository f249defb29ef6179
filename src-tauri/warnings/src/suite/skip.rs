//! Works out which tests a skip covers, and whether it has a real condition.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{Assertion, Role, Tree};
use crate::code::{self, Code, LOOK_AHEAD_MAX};
use crate::quoted;

/// More skips on one block add nothing.
const PER_BLOCK_MAX: usize = 16;
/// These say nothing about when a test is skipped.
const FILLERS: &[&str] = &["if", "pytest", "unittest", "self", "this", "t", "return", "raise", "reason"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SkipKind {
    Always,
    Conditional,
    /// The test passes by failing. A new test may well be written so.
    Inverted,
    /// It runs, and shuts the others out.
    Focus,
}

#[derive(Clone)]
pub struct Skip<'a> {
    pub kind: SkipKind,
    pub line: u32,
    /// The words of its condition.
    pub condition: BTreeSet<&'a str>,
    /// Names what it covers, at the start of a sentence.
    pub subject: String,
    /// Says what it does, as in "is skipped".
    pub effect: &'static str,
}

/// A place in the code that may keep a test from running.
pub(super) enum Marker {
    /// An attribute, a decorator or an option.
    Declared { at: usize, kind: SkipKind, condition: Range<usize> },
    /// A call that skips when it is reached.
    Call { at: usize },
}

impl Marker {
    pub fn plain(at: usize, kind: SkipKind) -> Self {
        Self::Declared { at, kind, condition: at..at }
    }

    /// Makes one that skips when the condition has the given value.
    pub fn when(code: &Code, at: usize, condition: Range<usize>, value: bool) -> Self {
        let is_constant = is_constant(code, condition.clone(), value);
        Self::Declared {
            at,
            kind: if is_constant { SkipKind::Always } else { SkipKind::Conditional },
            condition,
        }
    }
}

/// The skips of a file, by the block that they are on.
pub(super) struct Skips<'a> {
    by_block: Vec<Vec<Skip<'a>>>,
    /// The helpers that skip, by name.
    helpers: HashMap<&'a str, usize>,
}

impl<'a> Skips<'a> {
    pub fn new(code: &Code<'a>, tree: &Tree<'a>, markers: &[Marker], assertions: &[Assertion]) -> Self {
        let mut skips = Self { by_block: vec![Vec::new(); tree.blocks.len()], helpers: HashMap::new() };
        let statements: Vec<_> =
            tree.blocks.iter().map(|block| code.statements(block.body.clone())).collect();
        // Returns the outermost statement of its block that holds a token.
        let statement_of = |at: usize| {
            let statements = &statements[tree.owners[at]];
            let index = statements.partition_point(|statement| statement.end <= at);
            statements.get(index).filter(|statement| statement.start <= at).cloned()
        };
        for marker in markers {
            match marker {
                Marker::Declared { at, kind, condition } => {
                    skips.add(code, tree, *at, *kind, condition.clone())
                }
                Marker::Call { at } => {
                    let Some(statement) = statement_of(*at) else { continue };
                    let kind = kind_of_guard(code, statement.start..*at);
                    // Outside a test, any other statement defines a function, which may never be called.
                    let is_outside = matches!(tree.blocks[tree.owners[*at]].role, Role::File | Role::Group);
                    if !is_outside || kind == SkipKind::Always || code.is(statement.start, "if|try") {
                        skips.add(code, tree, *at, kind, statement.start..*at);
                    }
                }
            }
        }
        for at in (0..code.len()).filter(|at| is_plain_return(code, *at) || is_exit(code, *at)) {
            let Some(statement) = statement_of(at) else { continue };
            let block = &tree.blocks[tree.owners[at]];
            let first_after = |at: usize| assertions.partition_point(|assertion| assertion.at < at);
            let cuts_assertions = first_after(statement.end) < first_after(block.body.end);
            let is_at_top = first_after(block.body.start) == first_after(at);
            let kind = kind_of_guard(code, statement.start..at);
            let is_skip = match (block.role, kind) {
                (Role::Helper | Role::SetUp, _) => false,
                (_, SkipKind::Always) => cuts_assertions || (is_at_top && statement.end < block.body.end),
                (role, _) => {
                    role == Role::Test && code.at(statement.start) == "if" && is_at_top && cuts_assertions
                }
            };
            if is_skip {
                skips.add(code, tree, at, kind, statement.start..at);
            }
        }
        skips
    }

    fn add(&mut self, code: &Code<'a>, tree: &Tree<'a>, at: usize, kind: SkipKind, condition: Range<usize>) {
        let Some(&(mut owner)) = tree.owners.get(at) else { return };
        if tree.blocks[owner].role == Role::SetUp {
            owner = tree.parents[owner];
        }
        if self.by_block[owner].len() == PER_BLOCK_MAX {
            return;
        }
        let block = &tree.blocks[owner];
        let name = quoted(&tree.full_name(owner));
        let subject = match block.role {
            Role::File | Role::SetUp => "Every test in the file".to_owned(),
            Role::Group => format!("The group {name}"),
            Role::Test => format!("The test {name}"),
            Role::Helper => {
                self.helpers.insert(block.name, owner);
                format!("A test that uses {name}")
            }
        };
        let effect = match (kind, code.at(at)) {
            (SkipKind::Focus, _) => "is marked to run alone, which shuts out the other tests",
            (SkipKind::Inverted, _) | (_, "xfail" | "expectedFailure" | "failing" | "fails" | "fail") => {
                "is marked as expected to fail"
            }
            (_, "return" | "exit" | "_exit" | "Exit") => "ends early, before it has checked everything",
            (SkipKind::Always, _) => "is skipped",
            (SkipKind::Conditional, _) => "is skipped under a new condition",
        };
        let condition = condition_words(code, condition);
        self.by_block[owner].push(Skip { kind, line: code.line(at), condition, subject, effect });
    }

    pub fn add_to_file(&mut self, skips: Vec<Skip<'a>>) {
        self.by_block[0].extend(skips);
    }

    pub fn of_test(&self, code: &Code, tree: &Tree, test: usize) -> Vec<Skip<'a>> {
        let mut blocks: BTreeSet<usize> = tree.lineage(test).collect();
        if !self.helpers.is_empty() {
            let words = code.texts(tree.blocks[test].whole.clone());
            blocks.extend(words.filter_map(|word| self.helpers.get(word)).take(PER_BLOCK_MAX));
        }
        blocks.into_iter().flat_map(|block| self.by_block[block].clone()).collect()
    }
}

/// Judges what comes before a skip in its statement.
fn kind_of_guard(code: &Code, guard: Range<usize>) -> SkipKind {
    let is_always = if code.at(guard.start) == "if" {
        let start = guard.start + 1;
        let condition = match code.at(start) {
            "(" => code.inside(start),
            _ => start..code.find(start, "{|:").unwrap_or(start),
        };
        is_constant(code, condition, true)
    } else {
        // As in `return this.skip()`.
        let is_path = |text| code::is_word(text) || matches!(text, "." | "::" | "(" | ")");
        guard.len() <= 6 && code.texts(guard).all(is_path)
    };
    if is_always { SkipKind::Always } else { SkipKind::Conditional }
}

/// Says whether a condition plainly always has the given value.
fn is_constant(code: &Code, condition: Range<usize>, value: bool) -> bool {
    let texts: Vec<&str> = code.texts(condition).take(LOOK_AHEAD_MAX).collect();
    match (value, texts.as_slice()) {
        (
            true,
            ["true" | "True" | "1"] | [.., "or" | "||", "true" | "True"] | ["true" | "True", "or" | "||", ..],
        ) => true,
        (true, [reason]) => code::is_string(reason) && code.language == crate::paths::Language::JavaScript,
        (true, [left, "==" | "===", right]) => left == right,
        (false, ["false" | "False" | "0"]) => true,
        _ => false,
    }
}

/// Leaves out the reason for the skip, so that it can be reworded.
fn condition_words<'a>(code: &Code<'a>, condition: Range<usize>) -> BTreeSet<&'a str> {
    let texts = code.texts(condition).take(LOOK_AHEAD_MAX).take_while(|text| *text != "reason");
    let words = texts.filter_map(|text| match text {
        "!" | "!=" | "!==" => Some("not"),
        _ if code::is_string(text) && !text.contains(' ') => Some(code::unquoted(text)),
        _ => Some(text).filter(|text| code::is_word(text) && !FILLERS.contains(text)),
    });
    words.collect()
}

/// Says whether the token starts a `return` that gives the runner nothing to judge.
pub(super) fn is_plain_return(code: &Code, at: usize) -> bool {
    code.at(at) == "return"
        && (code.starts_line(at + 1)
            || code.is(at + 1, ";|}|None|True|true|undefined")
            || code.is(at + 1, "done ( )")
            || code.is(at + 1, "Ok ( ( ) )")
            || code.is(at + 1, "Promise . resolve ( )"))
}

fn is_exit(code: &Code, at: usize) -> bool {
    matches!(code.at(at), "exit" | "_exit" | "Exit") && code.is(at + 1, "( 0|)")
}
