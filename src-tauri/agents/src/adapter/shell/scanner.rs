//! Cuts shell text into simple commands and their words. Quoted text and comments hold no commands, so a commit
//! message cannot trip a rule.

use std::{mem, ops::Range};

use super::{Certainty, DEPTH_MAX, Script, Word, is_shell};

/// Adds the simple commands of `text` to `script`.
pub fn scan(text: &str, depth: usize, script: &mut Script) {
    Scanner::new(text, depth, script).list(None);
}

/// The simple command that is being read.
#[derive(Default)]
struct Pending {
    /// Its place in the text, once it has a word or a redirection.
    place: Option<Range<usize>>,
    /// The value and the place of each word.
    words: Vec<(String, Range<usize>)>,
    has_shell: bool,
    /// It follows a closing bracket, so a redirection by itself belongs to what is in the brackets.
    follows_group: bool,
}

struct Heredoc {
    delimiter: String,
    expands: bool,
    /// A shell reads it.
    is_script: bool,
}

struct Scanner<'a> {
    text: &'a str,
    /// The end of `text` that has not been read.
    rest: &'a str,
    script: &'a mut Script,
    depth: usize,
    /// It is reading `$((…))`, whose words are seldom commands.
    in_arithmetic: bool,
    /// Those whose text starts on the next line.
    heredocs: Vec<Heredoc>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, depth: usize, script: &'a mut Script) -> Self {
        Self { text, rest: text, script, depth, in_arithmetic: false, heredocs: Vec::new() }
    }

    fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Passes over `text` if it comes next.
    fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    /// Commands up to `closer`, or to the end.
    fn list(&mut self, closer: Option<char>) {
        let mut pending = Pending::default();
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let Some(c) = self.rest.chars().next() else { break };
            let is_separator =
                matches!(c, ';' | '&' | '|' | '\n' | '(' | ')') && !self.rest.starts_with("&>");
            if Some(c) == closer {
                self.next();
                break;
            } else if self.eat("\\\n") {
                continue;
            } else if c == '#' {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            } else if is_separator {
                // A bracket that closes nothing follows a pattern in a `case`.
                let certainty = if c == ')' { Certainty::Likely } else { Certainty::Certain };
                self.finish(mem::take(&mut pending), certainty);
                pending.follows_group = c == '(';
                self.separator();
            } else {
                self.part(&mut pending, closer);
            }
        }
        self.finish(pending, Certainty::Certain);
    }

    fn separator(&mut self) {
        if self.eat("&&") || self.eat("|&") {
            return;
        }
        match self.next() {
            Some('&') => self.script.has_background |= !self.in_arithmetic,
            Some('(') => self.nested(')'),
            Some('\n') => mem::take(&mut self.heredocs).iter().for_each(|heredoc| self.heredoc(heredoc)),
            _ => {}
        }
    }

    /// One word, redirection or process substitution.
    fn part(&mut self, pending: &mut Pending, closer: Option<char>) {
        let start = self.position();
        let after_number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if self.eat("<(") || self.eat(">(") {
            self.nested(')');
        } else if after_number.starts_with(['<', '>']) || self.rest.starts_with("&>") {
            self.rest = after_number;
            self.redirect(pending.has_shell, closer);
        } else {
            let word = self.word(closer);
            pending.has_shell |= is_shell(&word);
            pending.words.push((word, start..self.position()));
        }
        pending.place.get_or_insert(start..start).end = self.position();
    }

    fn finish(&mut self, pending: Pending, certainty: Certainty) {
        let Some(whole) = pending.place else { return };
        let is_doubtful = self.in_arithmetic || (pending.follows_group && pending.words.is_empty());
        let text = self.text;
        let word = |(value, place): (String, Range<usize>)| Word {
            value,
            onward: &text[place.start..whole.end],
            written: &text[place],
        };
        let words: Vec<_> = pending.words.into_iter().map(word).collect();
        let certainty = if is_doubtful { Certainty::Likely } else { certainty };
        self.script.add_simple(&text[whole], &words, certainty, self.depth);
    }

    fn nested(&mut self, closer: char) {
        if self.depth >= DEPTH_MAX {
            self.script.is_too_complex = true;
            return;
        }
        self.depth += 1;
        self.list(Some(closer));
        self.depth -= 1;
    }

    fn substitution(&mut self, closer: char) {
        let is_arithmetic = closer == ')' && self.rest.starts_with('(');
        let was_arithmetic = mem::replace(&mut self.in_arithmetic, is_arithmetic);
        self.nested(closer);
        self.in_arithmetic = was_arithmetic;
    }

    fn redirect(&mut self, feeds_shell: bool, closer: Option<char>) {
        let is_string = self.eat("<<<");
        let is_heredoc = !is_string && (self.eat("<<-") || self.eat("<<"));
        self.rest = self.rest.trim_start_matches(['<', '>', '&']).trim_start_matches([' ', '\t']);
        let is_quoted = self.rest.starts_with(['\'', '"', '\\']);
        let target = self.word(closer);
        if is_heredoc {
            self.heredocs.push(Heredoc { delimiter: target, expands: !is_quoted, is_script: feeds_shell });
        } else if is_string && feeds_shell && self.script.may_follow(target.len(), self.depth) {
            scan(&target, self.depth + 1, self.script);
        }
    }

    /// With no closing line it may be no heredoc at all, as in `$((1 << 2))`, so its lines are left as commands.
    fn heredoc(&mut self, heredoc: &Heredoc) {
        if !self.script.may_follow(0, self.depth) {
            return;
        }
        let lines = self.rest.split_inclusive('\n');
        let length: usize = lines.take_while(|line| line.trim() != heredoc.delimiter).map(str::len).sum();
        let (text, after) = self.rest.split_at(length);
        if after.is_empty() {
            self.script.reread_bytes += length;
            return;
        }
        self.rest = after.trim_start_matches(|c| c != '\n');
        let mut inner = Scanner::new(text, self.depth + 1, self.script);
        if heredoc.is_script {
            inner.list(None);
        } else if heredoc.expands {
            inner.expanding(None, &mut String::new());
        }
    }

    fn word(&mut self, closer: Option<char>) -> String {
        let ends_word = |c: char| " \t\r\n;&|()<>".contains(c) || Some(c) == closer;
        let mut word = String::new();
        while !self.rest.starts_with(ends_word)
            && let Some(c) = self.next()
        {
            match c {
                '\'' => word.extend(std::iter::from_fn(|| self.next().filter(|c| *c != '\''))),
                '$' if self.eat("'") => {
                    while let Some(c) = self.next().filter(|c| *c != '\'') {
                        word.extend(if c == '\\' { self.next() } else { Some(c) });
                    }
                }
                '"' => self.expanding(Some('"'), &mut word),
                '\\' => word.extend(self.next().filter(|c| *c != '\n')),
                c => self.push_or_substitute(c, &mut word),
            }
        }
        word
    }

    /// Text in which only substitutions are special, up to `quote` or to the end.
    fn expanding(&mut self, quote: Option<char>, word: &mut String) {
        while let Some(c) = self.next().filter(|c| Some(*c) != quote) {
            match c {
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => word.extend(self.next()),
                '\\' if self.eat("\n") => {}
                c => self.push_or_substitute(c, word),
            }
        }
    }

    fn push_or_substitute(&mut self, c: char, word: &mut String) {
        match c {
            '`' => self.substitution('`'),
            '$' if self.eat("(") => self.substitution(')'),
            c => word.push(c),
        }
    }
}
