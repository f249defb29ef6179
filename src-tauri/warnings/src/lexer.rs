//! Splits source text into words, literals and punctuation, and drops the comments. It accepts any text.

use crate::paths::Language;

const OPERATORS: &[&str] = &["===", "!==", "==", "!=", "=>", "||", "&&", "::"];
/// In JavaScript, a slash after one of these starts a regular expression.
const BEFORE_PATTERN: &[&str] = &["(", ",", "=", ":", "[", "!", "&&", "||", "?", "{", ";", "=>", "return"];

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// A string keeps its quotes, so it never equals a keyword.
    pub text: &'a str,
    pub line: u32,
    pub column: usize,
    pub starts_line: bool,
}

pub fn tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    let mut line = 1;
    let mut line_start = 0;
    let mut starts_line = true;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte.is_ascii_whitespace() {
            at += 1;
            if byte == b'\n' {
                line += 1;
                line_start = at;
                starts_line = true;
            }
            continue;
        }
        let rest = &text[at..];
        let comment = comment_length(rest, language);
        let previous = tokens.last().map_or(";", |token| token.text);
        let piece = &rest[..comment.unwrap_or_else(|| token_length(rest, previous, language))];
        if comment.is_none() {
            tokens.push(Token { text: piece, line, column: at - line_start, starts_line });
            starts_line = false;
        }
        line += piece.bytes().filter(|byte| *byte == b'\n').count() as u32;
        at += piece.len();
    }
    tokens
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn comment_length(rest: &str, language: Language) -> Option<usize> {
    match (language == Language::Python, rest.as_bytes()) {
        (true, [b'#', ..]) | (false, [b'/', b'/', ..]) => Some(rest.find('\n').unwrap_or(rest.len())),
        (false, [b'/', b'*', ..]) => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
        _ => None,
    }
}

fn token_length(rest: &str, previous: &str, language: Language) -> usize {
    use Language::{Go, Java, JavaScript, Python, Rust};
    match (language, rest.as_bytes()) {
        (Python | Java, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => literal_length(rest, 3, true),
        (Go, [b'`', ..]) => rest[1..].find('`').map_or(rest.len(), |end| end + 2),
        (JavaScript, [b'`', ..]) | (Rust, [b'"', ..]) => literal_length(rest, 1, true),
        (JavaScript, [b'/', ..]) if BEFORE_PATTERN.contains(&previous) => literal_length(rest, 1, false),
        // A lifetime.
        (Rust, [b'\'', next, ..]) if *next != b'\\' && rest.chars().nth(2) != Some('\'') => 1,
        (_, [b'"' | b'\'', ..]) => literal_length(rest, 1, false),
        (_, [first, ..]) if is_word_byte(*first) => {
            let length = rest.bytes().take_while(|byte| is_word_byte(*byte)).count();
            match (language, &rest[..length]) {
                (Rust, "r" | "br") => length + raw_string_length(&rest[length..]),
                // The apostrophe in the text of an element, as in `<p>don't</p>`, starts no string.
                (JavaScript, word) if rest[length..].starts_with('\'') && word != "from" => length + 1,
                _ => length,
            }
        }
        (_, [b'=' | b'!' | b'|' | b'&' | b':', ..]) => OPERATORS
            .iter()
            .find(|operator| rest.starts_with(**operator))
            .map_or(1, |operator| operator.len()),
        _ => 1,
    }
}

/// Measures a literal that ends with the same quotes that it starts with.
fn literal_length(rest: &str, quote_length: usize, may_span_lines: bool) -> usize {
    let bytes = rest.as_bytes();
    let quote = &bytes[..quote_length];
    let mut at = quote_length;
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if !may_span_lines => return at,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote_length,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// Measures the `#"…"#` after Rust's `r`. It is zero if no string follows.
fn raw_string_length(rest: &str) -> usize {
    let hashes = rest.bytes().take_while(|byte| *byte == b'#').count();
    let Some(inside) = rest[hashes..].strip_prefix('"') else { return 0 };
    let end = format!("\"{}", &rest[..hashes]);
    inside.find(&end).map_or(rest.len(), |length| length + 2 * end.len())
}
