//! Functions, conditions and loops.

use super::{Node, Parsed, Parser, Piece, Unreadable, Word, bare, ends_word, literal};

impl Parser<'_> {
    pub(super) fn function(&mut self, name: &Word) -> Parsed<Node> {
        self.blanks();
        if self.eat("(") {
            self.blanks();
            self.expect(")")?;
        }
        self.blank_lines()?;
        Ok(Node::Function(bare(name).ok_or(Unreadable)?.to_owned(), self.nested(Self::command)?.into()))
    }

    pub(super) fn compound(&mut self) -> Parsed<Option<Node>> {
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
        let (subject, mut branches) = (self.word()?, Vec::new());
        self.blank_lines()?;
        self.expect("in")?;
        loop {
            self.blank_lines()?;
            if self.keyword("esac") {
                return Ok(Node::Case(subject, branches));
            }
            self.eat("(");
            let mut words = self.words()?;
            while self.eat("|") {
                words.extend(self.words()?);
            }
            self.expect(")")?;
            branches.push((words, self.sequence()?));
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
    }
}
