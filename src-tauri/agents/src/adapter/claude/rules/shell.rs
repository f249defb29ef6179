//! Finds the simple commands in shell text, which are what a `Bash(…)` rule is compared with.

use std::{iter::Peekable, str::Chars};

use wildmatch::WildMatchPattern;

/// Words that only lead up to the command that follows them.
const LEAD_INS: &[&str] = &[
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "builtin", "command", "env", "exec",
    "nice", "nohup", "time", "timeout", "xargs",
];

/// Whether `pattern`, as in `git push:*` or `git * main`, fits one of the commands in `script`.
pub fn matches(pattern: &str, script: &str) -> bool {
    let pattern =
        pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |prefix| format!("{prefix} *"));
    let fits = |command: &str| wildcard(&pattern, command) || pattern.strip_suffix(" *") == Some(command);
    pattern == script.trim()
        || commands(script).iter().any(|command| fits(command.trim()) || fits(&bare(command)))
}

/// Only `*` is special in a rule.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}

/// The command without its quotes, and without the keywords, wrappers and assignments before it.
fn bare(command: &str) -> String {
    let words = shlex::split(command).unwrap_or_default();
    let leads_in = |word: &str| {
        LEAD_INS.contains(&word) || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit())
    };
    words.into_iter().skip_while(|word| leads_in(word)).collect::<Vec<_>>().join(" ")
}

/// One level of nesting: the script itself, a subshell or a substitution.
#[derive(Default)]
struct Level {
    command: String,
    in_quotes: bool,
    closer: Option<char>,
}

/// Quoted text, comments and here-documents hold no commands, so a commit message cannot trip a rule.
fn commands(script: &str) -> Vec<String> {
    let mut chars = script.chars().peekable();
    let mut found = Vec::new();
    let mut level = Level::default();
    let mut outer = Vec::new();
    let mut document_ends = Vec::new();
    while let Some(c) = chars.next() {
        let opens = c == '`' || (c == '(' && (!level.in_quotes || level.command.ends_with('$')));
        match c {
            '\\' => level
                .command
                .extend(chars.next().filter(|next| *next != '\n').into_iter().flat_map(|it| [c, it])),
            _ if level.closer == Some(c) && !level.in_quotes => {
                found.push(std::mem::replace(&mut level, outer.pop().unwrap_or_default()).command);
            }
            _ if opens => {
                let closer = Some(if c == '(' { ')' } else { c });
                outer.push(std::mem::replace(&mut level, Level { closer, ..Level::default() }));
            }
            '"' => {
                level.in_quotes = !level.in_quotes;
                level.command.push(c);
            }
            _ if level.in_quotes => level.command.push(c),
            '\'' => level.command += &format!("'{}'", up_to(&mut chars, '\'')),
            '#' if level.command.is_empty() || level.command.ends_with(' ') => {
                while chars.next_if(|next| *next != '\n').is_some() {}
            }
            '<' if chars.next_if_eq(&'<').is_some() => document_ends.extend(document_end(&mut chars)),
            '&' if level.command.ends_with('>') => level.command.push(c),
            ';' | '&' | '|' => found.push(std::mem::take(&mut level.command)),
            '\n' => {
                found.push(std::mem::take(&mut level.command));
                for end in document_ends.drain(..) {
                    while chars.peek().is_some() && up_to(&mut chars, '\n').trim() != end {}
                }
            }
            _ => level.command.push(c),
        }
    }
    found.extend(outer.into_iter().chain([level]).map(|level| level.command));
    found
}

fn up_to(chars: &mut Peekable<Chars>, end: char) -> String {
    chars.take_while(|c| *c != end).collect()
}

/// The word after `<<` that will end a here-document. `<<<` starts none.
fn document_end(chars: &mut Peekable<Chars>) -> Option<String> {
    if chars.next_if_eq(&'<').is_some() {
        return None;
    }
    while chars.next_if(|c| matches!(c, '-' | ' ')).is_some() {}
    let word = std::iter::from_fn(|| chars.next_if(|c| !c.is_whitespace() && !";&|<>()".contains(*c)));
    Some(word.filter(|c| !matches!(c, '\'' | '"' | '\\')).collect())
}
