//! What counts as a word.

use std::collections::HashSet;

use crate::text;

/// Chinese, Japanese, Thai and their neighbours put no spaces between words, so each of their characters counts as one.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..)
}

/// Says whether two characters that follow each other are in the same word.
pub(super) fn are_joined(left: char, right: char) -> bool {
    [left, right].into_iter().all(|c| c.is_alphanumeric() && !stands_alone(c))
}

/// Splits a search key into its words.
pub(super) fn split(key: &str) -> impl Iterator<Item = &str> {
    let mut rest = key;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let first = rest.chars().next()?;
        let end = rest
            .char_indices()
            .skip(1)
            .find(|(_, c)| !are_joined(first, *c))
            .map_or(rest.len(), |(at, _)| at);
        let word = &rest[..end];
        rest = &rest[end..];
        Some(word)
    })
}

/// Lists each word of the texts once, with spaces between them. That is all that the index holds of them.
pub fn words_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut key = String::new();
    for text in texts {
        text::push_search_key(&mut key, text);
        key.push(' ');
    }
    let mut seen = HashSet::new();
    Vec::from_iter(split(&key).filter(|word| seen.insert(*word))).join(" ")
}

#[test]
fn words_are_listed_once_without_case_accents_or_punctuation() {
    assert_eq!(words_of(["Café::total_due(CAFE, 12)", "due\r\n單元ok"]), "cafe total due 12 單 元 ok");
}
