//! Turns what people type or paste into what is stored, or says why it cannot be.

use drover_protocol::{Problem, ProblemCode, display, limits};
use unicode_normalization::UnicodeNormalization;

/// How long a title made from the start of a prompt may be.
const MADE_TITLE_CHARS: usize = 80;
const ROLE_CHARS: usize = 2000;

/// Names are equal when their keys are, whatever their case, spacing or way of encoding accents.
pub fn key(name: &str) -> String {
    one_line(name).nfkc().collect::<String>().to_lowercase()
}

/// As `key`, and blind to accents too.
pub fn search_key(text: &str) -> String {
    let mut key = String::new();
    push_search_key(&mut key, text);
    key.trim_matches(' ').to_owned()
}

/// Keeps a space at either end, so that the pieces of a text add up to the key of the whole.
pub fn push_search_key(key: &mut String, text: &str) {
    let mut push = |c: char| match c {
        '\u{300}'..='\u{36f}' => {}
        'ς' => key.push('σ'),
        _ if !is_blank(c) => key.push(c),
        _ if !key.ends_with(' ') => key.push(' '),
        _ => {}
    };
    match text.is_ascii() {
        true => text.bytes().for_each(|byte| push(byte.to_ascii_lowercase().into())),
        false => text.nfkd().flat_map(char::to_lowercase).for_each(push),
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{feff}'
}

fn one_line(text: &str) -> String {
    text.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn line(what: &str, text: &str, chars_max: usize) -> Result<String, Problem> {
    let line: String = one_line(text).nfc().collect();
    match line.chars().count() {
        0 => Err(Problem::invalid(format!("The {what} is empty."), format!("Give a {what}."))),
        chars if chars > chars_max => Err(Problem::new(
            ProblemCode::TooLarge,
            format!("The {what} has {chars} characters; the limit is {chars_max}."),
            "Shorten it.",
        )),
        _ => Ok(line),
    }
}

pub fn name(text: &str) -> Result<String, Problem> {
    line("name", text, limits::NAME_CHARS)
}

pub fn title(text: &str) -> Result<String, Problem> {
    line("title", text, limits::TITLE_CHARS)
}

/// Reads the name of one of GitHub's labels.
pub fn label(text: &str) -> Result<String, Problem> {
    if text.contains(',') {
        return Err(Problem::invalid("GitHub reads a comma as a list of labels.", "Name one label."));
    }
    line("label", text, limits::NAME_CHARS)
}

pub fn plan_item(text: &str) -> Result<String, Problem> {
    line("checklist item", text, limits::TITLE_CHARS)
}

pub fn role(text: &str) -> Result<String, Problem> {
    if text.trim().is_empty() { Ok(String::new()) } else { line("role", text, ROLE_CHARS) }
}

/// `None` for a blank one, which stands for the default.
pub fn model(text: &str) -> Result<Option<String>, Problem> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let model = line("model name", text, 200)?;
    if model.starts_with('-') {
        return Err(Problem::invalid(
            format!("“{model}” is an option, not a model."),
            "Give the model's name.",
        ));
    }
    Ok(Some(model))
}

/// Reads a reasoning effort. Each CLI has its own words for it, so any one word will do. `None` stands for the default.
pub fn effort(text: &str) -> Result<Option<String>, Problem> {
    let word = key(text);
    let is_word =
        word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) && !word.starts_with('-');
    if !is_word || word.len() > limits::NAME_CHARS {
        let message = format!("“{}” is not a reasoning effort.", display::excerpt(text, 60));
        return Err(Problem::invalid(
            message,
            "Give one word that its CLI knows, such as low, medium or high.",
        )
        .with_command("drover models"));
    }
    Ok(Some(word).filter(|word| !word.is_empty()))
}

/// Says whether a new title would lose the task's instruction, which with no body is its old title.
pub fn renaming_loses_instruction(old_title: &str, new_title: &str, body: &str) -> bool {
    body.is_empty() && !key(new_title).contains(&key(old_title))
}

/// A body, a message or instructions. The first line keeps its indent, which code needs.
pub fn prose(what: &str, text: &str) -> Result<String, Problem> {
    if text.len() > limits::TEXT_BYTES {
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!("The {what} has {} bytes; the limit is 1 MiB.", text.len()),
            "Put the long part in a file in the project, and name the file instead.",
        ));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Ok(text.trim_end().trim_start_matches('\n').to_owned())
}

/// An agent's text, cut to what a post may hold.
pub fn clipped(mut text: String) -> String {
    if text.len() > limits::TEXT_BYTES {
        text.truncate(text.floor_char_boundary(limits::TEXT_BYTES));
        text += "\n\n[Cut at 1 MiB. The transcript has the rest.]";
    }
    text
}

/// A new task's title and body. With no title, the body's first line gives one.
pub fn title_and_body(title: Option<&str>, body: &str) -> Result<(String, String), Problem> {
    let body = prose("description", body)?;
    if let Some(given) = title {
        return Ok((self::title(given)?, body));
    }
    let words = |line: &str| one_line(line.trim_start().trim_start_matches(['#', '`']));
    let Some(first) = body.lines().map(words).find(|line| !line.is_empty()) else {
        return Err(Problem::invalid("The task is empty.", "Say what the agent should do."));
    };
    let title = self::title(&display::excerpt(&first, MADE_TITLE_CHARS))?;
    Ok(if title == body { (title, String::new()) } else { (title, body) })
}

/// Refuses what the operating system cannot pass to a process.
pub fn variable(name: &str, value: &str) -> Result<String, Problem> {
    let name = name.trim();
    if name.is_empty() || name.contains(|c: char| c == '=' || c.is_whitespace() || c.is_control()) {
        return Err(Problem::invalid(
            "An environment variable's name is empty, or holds a space or “=”.",
            "Write it as NAME=value.",
        ));
    }
    argument(value)?;
    Ok(name.to_owned())
}

pub fn argument(text: &str) -> Result<(), Problem> {
    if text.contains('\0') {
        return Err(Problem::invalid("An argument or variable holds a NUL character.", "Remove it."));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_however_they_are_typed() {
        assert_eq!(key(" CAFÉ  Noir\r\n"), key("cafe\u{301} noir"));
        assert_ne!(key("café"), key("cafe"));
        assert_eq!(search_key("Café"), "cafe");
    }

    #[test]
    fn a_prompt_gives_a_title_and_loses_nothing() {
        let made = |body: &str| title_and_body(None, body).unwrap();
        assert_eq!(made("Fix the tests\r\n"), ("Fix the tests".into(), String::new()));
        assert_eq!(made("\u{feff}\r\n# Plan\r\n  one"), ("Plan".into(), "# Plan\n  one".into()));
        let long = "word ".repeat(100);
        let (title, body) = made(&long);
        assert!(title.chars().count() <= 80 && title.ends_with('…'));
        assert_eq!(body, long.trim_end());
        assert!(title_and_body(None, " \n ").is_err());
    }

    #[test]
    fn limits_are_exact_and_named() {
        assert!(title(&"é".repeat(500)).is_ok());
        assert!(title(&"é".repeat(501)).unwrap_err().message.contains("500"));
        assert!(prose("message", &"a".repeat(limits::TEXT_BYTES)).is_ok());
        assert_eq!(
            prose("message", &"a".repeat(limits::TEXT_BYTES + 1)).unwrap_err().code,
            ProblemCode::TooLarge
        );
    }
}
