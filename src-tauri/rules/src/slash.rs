//! Finds the user's words that may be one of a CLI's own commands, such as `/review src`.

use drover_protocol::session::SlashCommand;

use crate::{
    automation,
    prompt::{self, Cue, Statement, Turn},
};

/// The name and all that follows it. A path such as `/etc/hosts` is no name.
pub fn parse(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim().strip_prefix('/')?;
    let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let is_name = name
        .split(':')
        .all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')));
    is_name.then_some((name, arguments.trim_start()))
}

/// A CLI expands one command in a message. The first among the turn's messages goes before the task's own.
pub fn in_turn(turn: &Turn) -> Option<SlashCommand> {
    if turn.cue == Cue::Audit {
        return None;
    }
    in_messages(turn).or_else(|| in_statement(turn))
}

/// `rest` is the turn without the command's words.
fn command((name, arguments): (&str, &str), rest: &Turn) -> SlashCommand {
    SlashCommand { name: name.to_owned(), arguments: arguments.to_owned(), context: prompt::message(rest) }
}

fn in_messages(turn: &Turn) -> Option<SlashCommand> {
    let (index, words) =
        turn.messages.iter().enumerate().find_map(|(index, it)| Some((index, parse(&it.text)?)))?;
    let mut messages = turn.messages.to_vec();
    messages[index].text.clear();
    Some(command(words, &Turn { messages: &messages, ..turn.clone() }))
}

fn in_statement(turn: &Turn) -> Option<SlashCommand> {
    let statement = turn.statement.filter(|statement| statement.may_be_command)?;
    let without =
        |title, body| Turn { statement: Some(Statement { title, body, ..statement }), ..turn.clone() };
    // A webhook's payload comes from outside, so it must never become a command's arguments.
    let (body, trigger) = automation::split_prompt(statement.body);
    let (in_title, first_line) = (parse(statement.title), body.lines().next().unwrap_or_default());
    match (parse(body), in_title) {
        (Some(words), _) => Some(command(words, &without(in_title.map_or(statement.title, |_| ""), trigger))),
        // A title is also made from a first line such as "# /review is slow".
        (None, Some((name, _)))
            if !first_line.trim_start_matches(['#', '`', ' ']).starts_with(&format!("/{name}")) =>
        {
            Some(command(parse(&format!("{}\n\n{body}", statement.title))?, &without("", trigger)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_told_from_a_path() {
        assert_eq!(parse("/review"), Some(("review", "")));
        assert_eq!(parse("  /git:fix-up_2\t a  b\n\nc\n"), Some(("git:fix-up_2", "a  b\n\nc")));
        assert_eq!(parse("/résumé\nnow"), Some(("résumé", "now")));
        for text in
            ["/etc/hosts is wrong", "/etc: what is in it?", "/a.md is old", "/ a", "// a", "/", "Run /review"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
