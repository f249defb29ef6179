//! Words: quoting, variables and substitutions.

use super::{Parsed, Parser, Piece, Unreadable, Word, ends_word, parse};

fn push(word: &mut Word, more: &str, is_quoted: bool) {
    match word.last_mut() {
        Some(Piece::Text { text, quoted }) if *quoted == is_quoted => text.push_str(more),
        _ => word.push(Piece::Text { text: more.to_owned(), quoted: is_quoted }),
    }
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Parsed<&'a str> {
        let first;
        (first, self.rest) = self.rest.split_at(self.rest.chars().next().ok_or(Unreadable)?.len_utf8());
        Ok(first)
    }

    pub(super) fn at_process(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    /// The next word, which is empty at an operator.
    pub(super) fn word(&mut self) -> Parsed<Word> {
        let mut word = Vec::new();
        loop {
            let last = match word.last() {
                Some(Piece::Text { text, quoted: false }) => text.chars().next_back(),
                _ => None,
            };
            if self.at_process() {
                let reads = self.next()? == ">";
                self.eat("(");
                word.push(Piece::Process { script: self.substitution()?, reads });
            } else if last == Some('=') && self.eat("(") {
                word.push(self.nested(Self::array)?);
            } else if self.rest.chars().next().is_none_or(ends_word) {
                return Ok(word);
            } else {
                self.piece(&mut word)?;
            }
        }
    }

    fn array(&mut self) -> Parsed<Piece> {
        let mut items = Vec::new();
        loop {
            items.extend(self.words()?);
            if !self.rest.starts_with('\n') {
                return self.expect(")").map(|()| Piece::Array(items));
            }
            self.blank_lines()?;
        }
    }

    fn substitution(&mut self) -> Parsed<super::Node> {
        // A heredoc that began outside has its body after the whole line, not after a line in here.
        let outer = std::mem::take(&mut self.heredocs);
        let script = self.nested(Self::sequence)?;
        self.heredocs.splice(..0, outer);
        self.expect(")").map(|()| script)
    }

    /// One character, quotation or expansion, outside double quotes.
    fn piece(&mut self, word: &mut Word) -> Parsed<()> {
        if self.eat("\\\n") {
        } else if self.eat("\\") {
            push(word, self.next().unwrap_or("\\"), true);
        } else if self.eat("'") {
            push(word, self.take_while(|c| c != '\''), true);
            self.expect("'")?;
        } else if self.eat("$'") {
            push(word, &self.escaped()?, true);
        } else if self.eat("\"") || self.eat("$\"") {
            word.extend(self.quoted(Some("\""))?);
        } else if let Some(expansion) = self.expansion(false)? {
            word.push(expansion);
        } else {
            push(word, self.next()?, false);
        }
        Ok(())
    }

    /// The inside of `$'…'`.
    fn escaped(&mut self) -> Parsed<String> {
        let mut text = String::new();
        while !self.eat("'") {
            if self.eat("\\") {
                text.push('\\');
            }
            text.push_str(self.next()?);
        }
        Ok(crate::text::unescape(&text))
    }

    /// Text in double quotes, or with no `end` a heredoc's body.
    pub(super) fn quoted(&mut self, end: Option<&str>) -> Parsed<Word> {
        let mut word = Vec::new();
        push(&mut word, "", true);
        while !end.map_or(self.rest.is_empty(), |end| self.eat(end)) {
            if self.eat("\\\n") {
            } else if self.eat("\\") {
                let special =
                    self.rest.starts_with(['$', '`', '\\']) || end.is_some() && self.rest.starts_with('"');
                push(&mut word, if special { self.next()? } else { "\\" }, true);
            } else if let Some(expansion) = self.expansion(true)? {
                word.push(expansion);
            } else {
                push(&mut word, self.next()?, true);
            }
        }
        Ok(word)
    }

    fn expansion(&mut self, quoted: bool) -> Parsed<Option<Piece>> {
        if self.eat("`") {
            let mut text = String::new();
            while !self.eat("`") {
                if self.eat("\\") && !self.rest.starts_with(['$', '`', '\\']) {
                    text.push('\\');
                }
                text.push_str(self.next()?);
            }
            return Ok(Some(Piece::Output { script: parse(&text, self.depth + 1)?, quoted }));
        }
        let Some(after) = self.rest.strip_prefix('$') else { return Ok(None) };
        Ok(Some(if let Some(sum) = self.arithmetic("$((")? {
            sum
        } else if self.eat("$(") {
            Piece::Output { script: self.substitution()?, quoted }
        } else if self.eat("${") {
            self.nested(|parser| parser.braced(quoted))?
        } else if after.starts_with(|c| in_name(c) || "@*#?$!-".contains(c)) {
            self.rest = after;
            let named = after.starts_with(|c: char| in_name(c) && !c.is_ascii_digit());
            let name = if named { self.take_while(in_name) } else { self.next()? };
            Piece::Variable { name: name.to_owned(), operation: Vec::new(), quoted }
        } else {
            return Ok(None);
        }))
    }

    fn braced(&mut self, quoted: bool) -> Parsed<Piece> {
        // Newer shells run the command in `${ command; }`, and zsh evaluates `${(e)text}`.
        if self.rest.starts_with([' ', '\t', '\n', '|', '(', '}']) {
            return Err(Unreadable);
        }
        let name = if self.rest.starts_with(in_name) { self.take_while(in_name) } else { self.next()? };
        let mut operation = Vec::new();
        while !self.eat("}") {
            // Inside double quotes an apostrophe hides no substitution.
            if quoted && self.eat("'") {
                push(&mut operation, "'", true);
            } else {
                self.piece(&mut operation)?;
            }
        }
        Ok(Piece::Variable { name: name.to_owned(), operation, quoted })
    }

    /// A sum, unless the brackets turn out to be two subshells, as in `((a); b)`.
    pub(super) fn arithmetic(&mut self, opening: &str) -> Parsed<Option<Piece>> {
        let Some(inside) = self.rest.strip_prefix(opening) else { return Ok(None) };
        let mut open = 1;
        let close = inside.find(|c| {
            open += i32::from(c == '(') - i32::from(c == ')');
            open == 0
        });
        let (sum, after) = inside.split_at(close.ok_or(Unreadable)?);
        let Some(after) = after.strip_prefix("))") else { return Ok(None) };
        self.rest = after;
        let pieces = Parser::new(sum, self.depth).nested(|parser| parser.quoted(None))?;
        Ok(Some(Piece::Arithmetic(pieces)))
    }
}
