//! Reads the tests in one version of a file.
//!
//! Each language gives an `Outline`: its blocks, and the places that may keep a test from running. The rest is the
//! same for all languages.

mod assertion;
mod go;
mod java;
mod javascript;
mod python;
pub mod rust;
mod skip;

use std::ops::Range;

pub use self::assertion::{Assertion, Strength};
use self::skip::Marker;
pub use self::skip::{Skip, SkipKind};
use crate::code::{self, Code};
use crate::paths::{self, Discovery, Language};
use crate::quoted;

/// Blocks that are nested deeper count as part of the one around them.
const DEPTH_MAX: usize = 12;

pub struct Suite<'a> {
    pub code: Code<'a>,
    pub discovery: Discovery,
    pub tests: Vec<Test<'a>>,
    /// Those in the helpers of a test file.
    pub other_assertions: Vec<Assertion>,
}

pub struct Test<'a> {
    pub name: String,
    /// With the names of the groups around it.
    pub full_name: String,
    pub line: u32,
    /// With its attributes.
    pub whole: Range<usize>,
    pub body: Range<usize>,
    pub fingerprint: u64,
    /// It is a whole file that asserts as it goes, with no test functions.
    pub is_script: bool,
    /// Its own, and those of its groups, its file and the helpers that it calls.
    pub skips: Vec<Skip<'a>>,
    pub assertions: Vec<Assertion>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    File,
    Group,
    Test,
    /// It runs before each test of its group.
    SetUp,
    Helper,
}

struct Block<'a> {
    role: Role,
    name: &'a str,
    line: u32,
    whole: Range<usize>,
    body: Range<usize>,
}

#[derive(Default)]
struct Outline<'a> {
    /// In the order of their starts.
    blocks: Vec<Block<'a>>,
    markers: Vec<Marker>,
}

/// The blocks of a file, nested. The first is the file itself.
struct Tree<'a> {
    blocks: Vec<Block<'a>>,
    parents: Vec<usize>,
    /// For each token, the innermost block that holds it.
    owners: Vec<usize>,
}

impl<'a> Suite<'a> {
    /// Returns None, and does not ask for the text, if no runner would look in the file.
    pub fn read(path: &'a str, text: impl FnOnce() -> &'a str) -> Option<Self> {
        let discovery = paths::discovery(path);
        let language = paths::language(path).filter(|_| discovery != Discovery::Never)?;
        let text = text();
        let code = Code::new(text, language);
        let outline = match language {
            Language::JavaScript => javascript::outline(&code),
            Language::Python => python::outline(&code),
            Language::Rust => rust::outline(&code),
            Language::Go => go::outline(&code),
            Language::Java => java::outline(&code),
        };
        let mut tree = Tree::new(&code, outline.blocks);
        let mut assertions = vec![Vec::new(); tree.blocks.len()];
        let all_assertions = assertion::all(&code);
        for assertion in &all_assertions {
            assertions[tree.owners[assertion.at]].push(*assertion);
        }
        let mut skips = skip::Skips::new(&code, &tree, &outline.markers, &all_assertions);
        if language == Language::Go {
            skips.add_to_file(go::build_constraints(path, text));
        }
        let is_script = matches!(language, Language::JavaScript | Language::Python)
            && paths::is_named_as_test(path)
            && !all_assertions.is_empty()
            && !tree.blocks.iter().any(|block| block.role == Role::Test);
        if is_script {
            tree.blocks[0].role = Role::Test;
            tree.blocks[0].name = paths::name(path);
        }
        let mut tests = Vec::new();
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| block.role == Role::Test) {
            tests.push(Test {
                name: block.name.to_owned(),
                full_name: tree.full_name(index),
                line: block.line,
                whole: block.whole.clone(),
                body: block.body.clone(),
                fingerprint: code.fingerprint(block.body.clone()),
                is_script,
                skips: skips.of_test(&code, &tree, index),
                assertions: std::mem::take(&mut assertions[index]),
            });
        }
        let other_assertions = if paths::holds_only_tests(path) { assertions.concat() } else { Vec::new() };
        Some(Self { code, discovery, tests, other_assertions })
    }

    /// Says whether a test's body does nothing that could fail.
    pub fn is_empty(&self, test: &Test) -> bool {
        let code = &self.code;
        if test.assertions.iter().any(|assertion| assertion.strength != Strength::Trivial) {
            return false;
        }
        code.statements(test.body.clone()).into_iter().all(|statement| {
            let at = statement.start;
            let next_assertion = test.assertions.partition_point(|assertion| assertion.at < at);
            code::is_string(code.at(at))
                || code.is(at, "pass|.|;|print|println|console|done|Ok")
                || code.is(at, "t . Log|Logf|Parallel")
                || skip::is_plain_return(code, at)
                || test.assertions.get(next_assertion).is_some_and(|trivial| trivial.at <= at + 2)
        })
    }
}

impl Test<'_> {
    /// Names it at the start of a sentence.
    pub fn subject(&self) -> String {
        format!("The test {}", quoted(&self.full_name))
    }
}

impl<'a> Tree<'a> {
    fn new(code: &Code, blocks: Vec<Block<'a>>) -> Self {
        let file = Block { role: Role::File, name: "", line: 1, whole: 0..code.len(), body: 0..code.len() };
        let mut tree = Self { blocks: vec![file], parents: vec![0], owners: vec![0; code.len()] };
        for block in blocks {
            let Some(&parent) = tree.owners.get(block.whole.start) else { continue };
            let fits = block.whole.end <= tree.blocks[parent].whole.end;
            if fits && tree.lineage(parent).count() <= DEPTH_MAX {
                tree.owners[block.whole.clone()].fill(tree.blocks.len());
                tree.parents.push(parent);
                tree.blocks.push(block);
            }
        }
        tree
    }

    /// Lists a block and those around it, out to the file.
    fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| (*index != 0).then(|| self.parents[*index]))
    }

    fn full_name(&self, index: usize) -> String {
        let names = self.lineage(index).map(|index| self.blocks[index].name);
        // The nearest groups are enough to tell tests apart.
        let mut names: Vec<&str> = names.filter(|name| !name.is_empty()).take(3).collect();
        names.reverse();
        names.iter().map(|name| &name[..name.floor_char_boundary(160)]).collect::<Vec<_>>().join(" > ")
    }
}
