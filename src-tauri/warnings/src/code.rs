//! Source code as tokens with matched brackets, and the few ways in which the rules move through it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::lexer::{self, Token};
use crate::paths::Language;

/// How far a search goes from its start. It keeps the time linear in code that is minified or broken.
pub const LOOK_AHEAD_MAX: usize = 100;

pub struct Code<'a> {
    pub language: Language,
    tokens: Vec<Token<'a>>,
    /// For an opening bracket, the index of the closing one. For any other token, its own.
    closes: Vec<usize>,
}

impl<'a> Code<'a> {
    /// Leaves out the comments and what is under `if false`, since neither runs.
    pub fn new(text: &'a str, language: Language) -> Self {
        let all = Self::of_tokens(lexer::tokens(text, language), language);
        let mut live = Vec::new();
        let mut at = 0;
        while at < all.len() {
            if let Some(end) = all.end_of_dead_branch(at) {
                at = end;
            } else {
                live.push(all.tokens[at]);
                at += 1;
            }
        }
        Self::of_tokens(live, language)
    }

    fn of_tokens(tokens: Vec<Token<'a>>, language: Language) -> Self {
        let mut closes: Vec<usize> = (0..tokens.len()).collect();
        let mut open = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            match token.text.as_bytes() {
                b"(" | b"[" | b"{" => open.push(at),
                b")" | b"]" | b"}" => {
                    if let Some(opening) = open.pop() {
                        closes[opening] = at;
                    }
                }
                _ => {}
            }
        }
        Self { language, tokens, closes }
    }

    fn end_of_dead_branch(&self, at: usize) -> Option<usize> {
        if self.at(at) != "if" {
            return None;
        }
        let condition = if self.at(at + 1) == "(" { at + 2 } else { at + 1 };
        if !self.is(condition, "false|False|0 )|{|:|&&|and") {
            return None;
        }
        if self.language != Language::Python {
            return self.find(at, "{|;").map(|body| self.close(body) + 1);
        }
        let ends = |token: &Token| token.starts_line && token.column <= self.tokens[at].column;
        Some((at + 1..self.len()).find(|next| ends(&self.tokens[*next])).unwrap_or(self.len()))
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Returns a token's text, which is empty past the end.
    pub fn at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.at(at.wrapping_sub(1))
    }

    pub fn line(&self, at: usize) -> u32 {
        self.tokens.get(at).map_or(1, |token| token.line)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|token| token.starts_line)
    }

    pub fn close(&self, at: usize) -> usize {
        self.closes.get(at).copied().unwrap_or(at)
    }

    /// Returns what is between a bracket and its match. It is empty for any other token.
    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..self.close(at).max(at + 1)
    }

    /// Matches tokens against a pattern such as `t . Skip|SkipNow (`, in which a bar separates choices.
    pub fn is(&self, at: usize, pattern: &str) -> bool {
        pattern
            .split(' ')
            .zip(at..)
            .all(|(choices, at)| choices.split('|').any(|choice| choice == self.at(at)))
    }

    pub fn contains(&self, mut range: Range<usize>, pattern: &str) -> bool {
        range.any(|at| self.is(at, pattern))
    }

    /// Lists the tokens in a range, stepping over what is in brackets.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let end = range.end.min(self.len());
        std::iter::successors(Some(range.start), |at| Some(self.close(*at) + 1))
            .take_while(move |at| *at < end)
    }

    /// Finds the next match nearby that is not in brackets.
    pub fn find(&self, from: usize, pattern: &str) -> Option<usize> {
        self.outermost(from..self.len()).take(LOOK_AHEAD_MAX).find(|at| self.is(*at, pattern))
    }

    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        range.map(|at| self.at(at))
    }

    /// Lists the texts without what formatters change: the kind of quotes, commas and semicolons.
    pub fn plain(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        self.texts(range).filter(|text| !matches!(*text, "," | ";")).map(unquoted)
    }

    pub fn fingerprint(&self, range: Range<usize>) -> u64 {
        let mut hasher = DefaultHasher::new();
        for text in self.plain(range) {
            text.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Splits a range at its outermost commas.
    pub fn arguments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut arguments = Vec::new();
        let mut start = range.start;
        for comma in self.outermost(range.clone()).filter(|at| self.at(*at) == ",") {
            arguments.push(start..comma);
            start = comma + 1;
        }
        if start < range.end {
            arguments.push(start..range.end);
        }
        arguments
    }

    /// Splits a range into its outermost statements. An `if` with all its branches is one.
    pub fn statements(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut statements = Vec::new();
        let mut start = range.start;
        for at in self.outermost(range.clone()) {
            let next = self.close(at) + 1;
            if next >= range.end || self.starts_statement(next, start) {
                statements.push(start..next.min(range.end));
                start = next;
            }
        }
        statements
    }

    fn starts_statement(&self, at: usize, current: usize) -> bool {
        let Some(token) = self.tokens.get(at) else { return true };
        if matches!(token.text, "else" | "elif" | "except" | "catch" | "finally") {
            return false;
        }
        if self.language == Language::Python {
            return token.starts_line && token.column <= self.tokens[current].column;
        }
        if self.before(at) == ";" {
            return self.language != Language::Go || !self.is(current, "if|for|switch");
        }
        let follows_condition = self.is(current, "if (") && self.close(current + 1) + 1 == at;
        let goes_on = matches!(token.text, "." | "{" | "?" | ":" | "&&" | "||")
            || matches!(self.before(at), "." | "=" | "=>" | "," | "&&" | "||" | "else");
        token.starts_line && !follows_condition && !goes_on
    }
}

pub fn is_word(text: &str) -> bool {
    text.bytes().next().is_some_and(lexer::is_word_byte)
}

pub fn is_string(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['"', '\'', '`'])
}

pub fn is_literal(text: &str) -> bool {
    is_string(text) || text.starts_with(|first: char| first.is_ascii_digit())
}

pub fn unquoted(text: &str) -> &str {
    if is_string(text) { text.trim_matches(char::from(text.as_bytes()[0])) } else { text }
}
