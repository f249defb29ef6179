//! Parses Bash into the tree that the policy walks: one pass, to a bounded depth.

mod word;

use std::{cell::OnceCell, rc::Rc};

/// How deep constructs may nest, here and in the walk.
pub const MAX_DEPTH: usize = 40;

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
    /// The subject and the patterns, then the branches.
    Case(Vec<Word>, Vec<Node>),
    Function(String, Rc<Node>),
}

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

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> Parsed<()> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.take_while(|c| c == '\t');
            }
            // Bash lets `EOF)` close both the heredoc and the substitution around it.
            let closes = self.rest.strip_prefix(&heredoc.delimiter).is_some_and(|rest| rest.starts_with(')'));
            if closes && self.depth > 1 {
                self.eat(&heredoc.delimiter);
                break;
            }
            let line = self.take_while(|c| c != '\n');
            if line.trim_end_matches('\r') == heredoc.delimiter {
                self.eat("\n");
                break;
            }
            self.eat("\n");
            text.extend([line, "\n"]);
        }
        let body = if heredoc.expands {
            Parser::new(&text, self.depth).quoted(None)?
        } else {
            vec![Piece::Text { text, quoted: true }]
        };
        heredoc.body.set(body).map_err(|_| Unreadable)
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

    fn function(&mut self, name: &Word) -> Parsed<Node> {
        self.blanks();
        if self.eat("(") {
            self.blanks();
            self.expect(")")?;
        }
        self.blank_lines()?;
        Ok(Node::Function(bare(name).ok_or(Unreadable)?.to_owned(), self.nested(Self::command)?.into()))
    }

    fn compound(&mut self) -> Parsed<Option<Node>> {
        Ok(Some(if let Some(sum) = self.arithmetic("((")? {
            Node::Simple(vec![literal("let"), vec![sum]])
        } else if self.eat("(") {
            let body = self.sequence()?;
            self.expect(")")?;
            Node::Subshell(body.into())
        } else if self.keyword("{") {
            self.until("}")?
        } else if self.keyword("[[") {
            self.condition()?
        } else if self.keyword("if") {
            self.branches()?
        } else if self.keyword("while") {
            Node::While(self.until("do")?.into(), self.until("done")?.into())
        } else if self.keyword("until") {
            Node::While(Node::Not(self.until("do")?.into()).into(), self.until("done")?.into())
        } else if self.keyword("for") || self.keyword("select") {
            self.for_loop()?
        } else if self.keyword("case") {
            self.case()?
        } else if self.keyword("function") {
            self.blanks();
            let name = self.word()?;
            self.function(&name)?
        } else {
            return Ok(None);
        }))
    }

    /// `[[ … ]]`, in which operators and brackets are plain text.
    fn condition(&mut self) -> Parsed<Node> {
        let mut words = vec![literal("test")];
        loop {
            self.blank_lines()?;
            if self.keyword("]]") {
                return Ok(Node::Simple(words));
            }
            let word = self.word()?;
            if !word.is_empty() {
                words.push(word);
            } else if !["&", "|", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                return Err(Unreadable);
            }
        }
    }

    fn branches(&mut self) -> Parsed<Node> {
        let mut branches = vec![(self.until("then")?, self.sequence()?)];
        while self.keyword("elif") {
            branches.push((self.until("then")?, self.sequence()?));
        }
        self.keyword("else");
        Ok(Node::If(branches, self.until("fi")?.into()))
    }

    fn for_loop(&mut self) -> Parsed<Node> {
        self.blanks();
        let (name, items) = if let Some(sum) = self.arithmetic("((")? {
            let counter = match &sum {
                Piece::Arithmetic(pieces) => match pieces.first() {
                    Some(Piece::Text { text, .. }) => text.split('=').next().unwrap_or_default().trim(),
                    _ => "",
                },
                _ => "",
            };
            (counter.to_owned(), vec![vec![sum]])
        } else {
            let name = self.take_while(|c| !ends_word(c)).to_owned();
            self.blank_lines()?;
            let all = || vec![Piece::Variable { name: "@".to_owned(), operation: Vec::new(), quoted: true }];
            (name, if self.keyword("in") { self.words()? } else { vec![all()] })
        };
        self.blanks();
        self.eat(";");
        self.blank_lines()?;
        self.expect("do")?;
        Ok(Node::For { name, items, body: self.until("done")?.into() })
    }

    fn case(&mut self) -> Parsed<Node> {
        self.blanks();
        let (mut words, mut branches) = (vec![self.word()?], Vec::new());
        self.blank_lines()?;
        self.expect("in")?;
        loop {
            self.blank_lines()?;
            if self.keyword("esac") {
                return Ok(Node::Case(words, branches));
            }
            self.eat("(");
            words.extend(self.words()?);
            while self.eat("|") {
                words.extend(self.words()?);
            }
            self.expect(")")?;
            branches.push(self.sequence()?);
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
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

    /// Skips blanks, then reads one redirection if there is one.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.blanks();
        let start = self.rest;
        let descriptor = self.take_while(|c| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let operator = operators.into_iter().find(|operator| self.rest.starts_with(operator));
        let Some(operator) = operator
            .filter(|operator| !self.at_process() && (descriptor.is_empty() || !operator.starts_with('&')))
        else {
            self.rest = start;
            return Ok(false);
        };
        self.eat(operator);
        self.blanks();
        let before = self.rest;
        let target = self.word()?;
        if target.is_empty() {
            return Err(Unreadable);
        }
        let duplicates = bare(&target).is_some_and(|to| to.chars().all(|c| c.is_ascii_digit() || c == '-'));
        redirects.push(match operator {
            "<&" | ">&" if duplicates => return Ok(true),
            "<" | "<&" => Redirect::Read(target),
            "<<<" => Redirect::Text(Rc::new(target.into())),
            "<<" | "<<-" => {
                let typed = &before[..before.len() - self.rest.len()];
                let delimiter = shlex::split(typed).ok_or(Unreadable)?.concat();
                let body = Rc::new(OnceCell::new());
                let (expands, strips_tabs) = (delimiter == typed, operator == "<<-");
                self.heredocs.push(Heredoc { delimiter, expands, strips_tabs, body: body.clone() });
                Redirect::Text(body)
            }
            _ => Redirect::Write {
                target,
                append: operator.ends_with(">>"),
                stdout: matches!(descriptor, "" | "1"),
            },
        });
        Ok(true)
    }
}
