//! A rough reading of Python, JavaScript, Ruby, Perl and PHP: enough to tell code from the text in it.

use crate::text::{NAME, is_marker};

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(String),
    /// Text in backticks, which some languages run.
    Ticked(String),
    Sign(char),
}

pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_' || is_marker(c);
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(c) = rest.chars().next() {
        let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
        if let Some(quote) = quote {
            let formats = tokens.pop_if(|last| matches!(last, Token::Name("f" | "r" | "b" | "rb")))
                == Some(Token::Name("f"));
            let text;
            (text, rest) = quoted(&rest[quote.len()..], quote);
            let text = if formats { filled(&text, "{") } else { filled(&filled(&text, "${"), "#{") };
            tokens.push(if quote == "`" { Token::Ticked(text) } else { Token::Text(text) });
        } else if rest.starts_with("# ")
            || rest.starts_with("#!")
            || rest.starts_with("// ") && matches!(tokens.last(), None | Some(Token::Sign('\n' | ';' | '{')))
        {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if in_name(c) {
            let name;
            (name, rest) = rest.split_at(rest.find(|c| !in_name(c)).unwrap_or(rest.len()));
            tokens.push(Token::Name(name));
        } else {
            if !" \t\r$".contains(c) {
                tokens.push(Token::Sign(c));
            }
            rest = &rest[c.len_utf8()..];
        }
    }
    tokens
}

/// The text up to the closing quote, and what follows. A stray quote, as in a regex, ends with its line.
fn quoted<'a>(code: &'a str, quote: &str) -> (String, &'a str) {
    let (mut text, mut chars) = (String::new(), code.chars());
    loop {
        if let Some(rest) = chars.as_str().strip_prefix(quote) {
            return (text, rest);
        }
        match chars.next() {
            Some('\\') => text.extend(chars.next().map(|c| if c == 'n' { '\n' } else { c })),
            Some(c) if c != '\n' || !matches!(quote, "'" | "\"") => text.push(c),
            _ => return (text, chars.as_str()),
        }
    }
}

/// Puts a name where the language would put a value.
fn filled(text: &str, opening: &str) -> String {
    let mut parts = text.split(opening);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| all + NAME + part.split_once('}').map_or(part, |(_, after)| after))
}

/// The expression at the start: up to a bracket that closes, or to one of `ends` outside brackets.
pub fn expression<'t, 'a>(tokens: &'t [Token<'a>], ends: &str) -> &'t [Token<'a>] {
    let tokens = &tokens[..tokens.len().min(96)];
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        let Token::Sign(sign) = token else { return false };
        depth += i32::from("([{".contains(*sign)) - i32::from(")]}".contains(*sign));
        depth < 0 || depth == 0 && ends.contains(*sign)
    });
    &tokens[..end.unwrap_or(tokens.len())]
}
