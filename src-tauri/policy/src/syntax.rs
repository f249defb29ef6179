//! Parses Bash into the tree that the policy walks: one pass, to a bounded depth. docs/gate-policy.md says why no
//! library does it.

mod compound;
mod redirect;
mod tree;
mod word;

use std::{cell::OnceCell, rc::Rc};

pub use self::tree::{Node, Piece, Redirect, Word};

/// How deep constructs may nest, here and in the walk.
pub const MAX_DEPTH: usize = 40;

/// The text is not valid shell, or nests too deeply.
#[derive(Debug)]
pub struct Unreadable;

type Parsed<T> = Result<T, Unreadable>;

pub fn parse(text: &str, depth: usize) -> Parsed<Node> {
    let mut parser = Parser::new(text, depth);
    let script = parser.sequence()?;
    if parser.rest.is_empty() { Ok(script) } else { Err(Unreadable) }
}

/// The word's text, if nothing in it is quoted or expanded.
pub fn bare(word: &Word) -> Option<&str> {
    match &word[..] {
        [Piece::Text { text, quoted: false }] => Some(text),
        _ => None,
    }
}

fn literal(text: &str) -> Word {
    vec![Piece::Text { text: text.to_owned(), quoted: false }]
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    heredocs: Vec<Heredoc>,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a str, depth: usize) -> Self {
        Self { rest, depth, heredocs: Vec::new() }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Unreadable);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.eat(token).then_some(()).ok_or(Unreadable)
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest.strip_prefix(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    /// A sequence and the keyword that must close it.
    fn until(&mut self, keyword: &str) -> Parsed<Node> {
        let body = self.sequence()?;
        self.keyword(keyword).then_some(body).ok_or(Unreadable)
    }

    fn blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_while(|c| c != '\n');
        }
    }

    fn blank_lines(&mut self) -> Parsed<()> {
        self.blanks();
        while self.eat("\n") {
            for heredoc in std::mem::take(&mut self.heredocs) {
                self.heredoc_body(&heredoc)?;
            }
            self.blanks();
        }
        Ok(())
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut nodes = Vec::new();
        loop {
            self.blank_lines()?;
            let closers = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
            if self.rest.is_empty()
                || [")", ";;", ";&"].iter().any(|end| self.rest.starts_with(end))
                || closers.iter().any(|closer| self.at_keyword(closer))
            {
                return Ok(Node::Sequence(nodes));
            }
            let chain = self.chain()?;
            nodes.push(if self.eat("&") { Node::Subshell(chain.into()) } else { chain });
            if !self.rest.starts_with(";;") && !self.rest.starts_with(";&") {
                self.eat(";");
            }
        }
    }

    fn chain(&mut self) -> Parsed<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let and = self.eat("&&");
            if !and && !self.eat("||") {
                return Ok(if rest.is_empty() { first } else { Node::Chain(first.into(), rest) });
            }
            self.blank_lines()?;
            rest.push((and, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Node> {
        let mut negated = false;
        loop {
            if self.keyword("!") {
                negated = !negated;
            } else if self.rest.starts_with("time -") || !(self.keyword("time") || self.keyword("coproc")) {
                break;
            }
            self.blanks();
        }
        let mut stages = vec![self.nested(Self::command)?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.blank_lines()?;
            stages.push(self.nested(Self::command)?);
        }
        let node = if stages.len() == 1 { stages.remove(0) } else { Node::Pipeline(stages) };
        Ok(if negated { Node::Not(node.into()) } else { node })
    }

    fn command(&mut self) -> Parsed<Node> {
        let mut redirects = Vec::new();
        let node = match self.compound()? {
            Some(node) => {
                while self.redirect(&mut redirects)? {}
                node
            }
            None => self.simple(&mut redirects)?,
        };
        Ok(if redirects.is_empty() { node } else { Node::Redirected(node.into(), redirects) })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<Node> {
        let start = self.rest.len();
        let mut words = Vec::new();
        loop {
            if self.redirect(redirects)? {
                continue;
            }
            let word = self.word()?;
            if word.is_empty() {
                break;
            }
            words.push(word);
        }
        if let [name] = &words[..]
            && self.rest.starts_with('(')
        {
            return self.function(name);
        }
        // Only a function's name may stand before a bracket: `rm *(.)` is zsh's, and means something else.
        if self.rest.len() == start || self.rest.starts_with('(') {
            return Err(Unreadable);
        }
        Ok(Node::Simple(words))
    }

    fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.blanks();
            match self.word()? {
                word if word.is_empty() => return Ok(words),
                word => words.push(word),
            }
        }
    }
}
