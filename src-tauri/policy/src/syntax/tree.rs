//! The parts of a script.

use std::{cell::OnceCell, rc::Rc};

pub type Word = Vec<Piece>;

#[derive(Debug)]
pub enum Piece {
    Text {
        text: String,
        quoted: bool,
    },
    /// `$name`, or `${name<operation>}` such as `${file%.txt}`.
    Variable {
        name: String,
        operation: Word,
        quoted: bool,
    },
    /// `$(…)` or backticks.
    Output {
        script: Node,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process {
        script: Node,
        reads: bool,
    },
    /// `$((…))`, which may hold substitutions.
    Arithmetic(Word),
    /// The `(a b)` of `list=(a b)`.
    Array(Vec<Word>),
}

#[derive(Debug)]
pub enum Redirect {
    Read(Word),
    Write {
        target: Word,
        append: bool,
        stdout: bool,
    },
    /// A here-string, or a heredoc, whose body is only met at the end of the line.
    Text(Rc<OnceCell<Word>>),
}

#[derive(Debug)]
pub enum Node {
    Simple(Vec<Word>),
    Redirected(Box<Node>, Vec<Redirect>),
    Sequence(Vec<Node>),
    /// Commands joined by `&&` (true) and `||` (false).
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    /// Conditions with their branches, then the `else`.
    If(Vec<(Node, Node)>, Box<Node>),
    While(Box<Node>, Box<Node>),
    For {
        name: String,
        items: Vec<Word>,
        body: Box<Node>,
    },
    /// The subject, then each branch with its patterns.
    Case(Word, Vec<(Vec<Word>, Node)>),
    Function(String, Rc<Node>),
}
