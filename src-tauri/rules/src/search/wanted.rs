//! The words that the user is looking for.

use std::ops::Range;

use drover_protocol::{Excerpt, Problem, ProblemCode, display, limits};

use super::words::{are_joined, split};
use crate::text;

/// In threads and transcripts, a shorter word has to match whole, as it is the start of too many.
const PREFIX_CHARS_MIN: usize = 3;
const CHARS_BEFORE: usize = 40;
const CHARS_AFTER: usize = 100;

pub struct Wanted {
    /// The search key of each word, or of the words inside each pair of quotes.
    terms: Vec<String>,
    /// A word of this many letters also finds those that start with it.
    prefix_chars_min: usize,
}

/// Where the first term stands.
#[derive(Debug, PartialEq)]
pub struct Found {
    /// Which of the texts holds it.
    pub index: usize,
    pub bytes: Range<usize>,
}

impl Wanted {
    /// Returns `None` if no word was typed.
    pub fn parse(typed: &str) -> Result<Option<Self>, Problem> {
        if typed.chars().nth(limits::TITLE_CHARS).is_some() {
            let message = format!("The search is over the limit of {} characters.", limits::TITLE_CHARS);
            return Err(Problem::new(ProblemCode::TooLarge, message, "Look for a few words."));
        }
        let key = text::search_key(typed);
        let mut terms = Vec::new();
        for (number, part) in key.split(['"', '“', '”', '„']).enumerate() {
            let is_quoted = number % 2 == 1;
            let found = part.split(|c| c == ' ' && !is_quoted);
            terms.extend(found.map(|term| term.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()));
        }
        terms.retain(|term| !term.is_empty());
        Ok((!terms.is_empty()).then_some(Self { terms, prefix_chars_min: PREFIX_CHARS_MIN }))
    }

    /// Returns the search for titles and instructions. They are few, so a task stays found with each letter that is typed.
    pub fn in_tasks(&self) -> Self {
        Self { terms: self.terms.clone(), prefix_chars_min: 1 }
    }

    fn is_prefix(&self, word: &str) -> bool {
        word.chars().count() >= self.prefix_chars_min
    }

    /// Finds where a term starts a word in a search key.
    fn place_of(&self, term: &str, key: &str) -> Option<usize> {
        let (first, last) = (term.chars().next()?, term.chars().next_back()?);
        let may_go_on = split(term).last().is_some_and(|word| self.is_prefix(word));
        key.match_indices(term).map(|(start, _)| start).find(|&start| {
            let (before, after) =
                (key[..start].chars().next_back(), key[start + term.len()..].chars().next());
            !before.is_some_and(|c| are_joined(c, first))
                && (may_go_on || !after.is_some_and(|c| are_joined(last, c)))
        })
    }

    /// Writes the FTS5 query for the texts that can hold the terms. A word has only letters and digits, so it needs no escapes.
    pub fn expression(&self) -> String {
        self.expression_with(|_| None)
    }

    /// As `expression`, but names the words that a prefix stands for where `completions` lists them. The index then
    /// stops at the newest hits, whereas for a prefix it first gathers all.
    pub fn expression_with(&self, mut completions: impl FnMut(&str) -> Option<Vec<String>>) -> String {
        let mut all = Vec::new();
        for term in &self.terms {
            let words = Vec::from_iter(split(term));
            for (number, word) in words.iter().enumerate() {
                if number + 1 < words.len() || !self.is_prefix(word) {
                    all.push(format!("\"{word}\""));
                } else if let Some(whole) = completions(word).filter(|whole| !whole.is_empty()) {
                    all.push(format!("(\"{}\")", whole.join("\" OR \"")));
                } else {
                    all.push(format!("\"{word}\"*"));
                }
            }
        }
        all.join(" AND ")
    }

    /// Looks for all of the terms in texts that belong together. It points into the first that holds them all, or else
    /// into the first that holds the first term.
    pub fn find(&self, texts: &[&str]) -> Option<Found> {
        let mut is_seen = vec![false; self.terms.len()];
        let mut first = None;
        for (index, text) in texts.iter().enumerate() {
            let mut key = String::new();
            text::push_search_key(&mut key, text);
            let places = Vec::from_iter(self.terms.iter().map(|term| self.place_of(term, &key)));
            for (is_seen, place) in is_seen.iter_mut().zip(&places) {
                *is_seen |= place.is_some();
            }
            let has_all = places.iter().all(Option::is_some);
            if let Some(start) = places[0].filter(|_| has_all || first.is_none()) {
                first = Some((index, start));
            }
            if has_all {
                break;
            }
        }
        let (index, start) = first.filter(|_| !is_seen.contains(&false))?;
        Some(Found { index, bytes: in_text(texts[index], start..start + self.terms[0].len()) })
    }
}

/// Turns a range of a text's search key into the range of the text that it came from.
fn in_text(text: &str, in_key: Range<usize>) -> Range<usize> {
    let (mut key, mut start) = (String::new(), 0);
    for (at, c) in text.char_indices() {
        let known = key.len();
        text::push_search_key(&mut key, &text[at..at + c.len_utf8()]);
        if known <= in_key.start {
            start = at;
        } else if known >= in_key.end && key.len() > known {
            return start..at;
        }
    }
    start..text.len()
}

impl Found {
    pub fn excerpt(&self, text: &str) -> Excerpt {
        let (before, after) = (&text[..self.bytes.start], &text[self.bytes.end..]);
        let from = before.char_indices().nth_back(CHARS_BEFORE).map_or(0, |(at, _)| at);
        let cut = if from > 0 { "…" } else { "" };
        let gap = |c: Option<char>| if c.is_some_and(char::is_whitespace) { " " } else { "" };
        let lead = display::excerpt(&before[from..], usize::MAX) + gap(before.chars().next_back());
        Excerpt {
            before: format!("{cut}{}", lead.trim_start()),
            found: display::excerpt(&text[self.bytes.clone()], usize::MAX),
            after: (gap(after.chars().next()).to_owned() + &display::excerpt(after, CHARS_AFTER))
                .trim_end()
                .to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows the hit with what was found in brackets.
    fn shown(typed: &str, texts: &[&str]) -> Option<String> {
        let found = Wanted::parse(typed).unwrap()?.find(texts)?;
        let Excerpt { before, found, after } = found.excerpt(texts[found.index]);
        Some(format!("{before}[{found}]{after}"))
    }

    #[test]
    fn words_are_found_as_people_type_them() {
        for (typed, text, hit) in [
            ("CAFE", "Un  Café\r\nnoir", "Un [Café] noir"),
            ("café", "cafe\u{301}s", "[cafe\u{301}]s"),
            ("noir café", "café noir", "café [noir]"),
            ("test", "the tests pass", "the [test]s pass"),
            ("total()", "fn cart_total() {", "fn cart_[total]() {"),
            ("src/cart.rs", "in src/cart.rs:12", "in [src/cart.rs]:12"),
            ("“red check”", "check the red\ncheck", "check the [red check]"),
            ("測試", "單元測試失敗", "單元[測試]失敗"),
            ("db", "dbus and db", "dbus and [db]"),
            ("file", "ﬁle ①", "[ﬁle] ①"),
        ] {
            assert_eq!(shown(typed, &[text]).as_deref(), Some(hit), "{typed}");
        }
    }

    #[test]
    fn every_word_has_to_be_there_at_the_start_of_a_word() {
        for typed in ["lock", "deadlock timeout", "\"found deadlock\"", "de", "", " * ", "\""] {
            assert_eq!(shown(typed, &["a deadlock was found"]), None, "{typed}");
        }
    }

    #[test]
    fn a_text_with_all_of_the_words_beats_an_earlier_one_with_some() {
        assert_eq!(shown("red car", &["red", "a car", "the red car"]).unwrap(), "the [red] car");
        assert_eq!(shown("red car", &["a car", "so red", "red"]).unwrap(), "so [red]");
    }

    #[test]
    fn a_title_stays_found_with_each_letter_that_is_typed() {
        for end in 1..="fix login".len() {
            let wanted = Wanted::parse(&"fix login"[..end]).unwrap().unwrap().in_tasks();
            assert!(wanted.expression().ends_with('*') && wanted.find(&["Fix the login"]).is_some(), "{end}");
        }
    }

    #[test]
    fn nothing_typed_is_an_operator_of_the_index() {
        let wanted = Wanted::parse("NOT a:b* \"x\"\" OR (near").unwrap().unwrap();
        assert_eq!(wanted.expression(), r#""not"* AND "a" AND "b" AND "x" AND "or" AND "near"*"#);
        let completed =
            wanted.expression_with(|word| (word == "not").then(|| vec!["not".into(), "note".into()]));
        assert!(completed.starts_with(r#"("not" OR "note") AND "a""#) && completed.ends_with('*'));
        assert!(Wanted::parse(&"a".repeat(501)).is_err());
    }
}
