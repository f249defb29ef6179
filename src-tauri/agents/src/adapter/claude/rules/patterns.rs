//! The patterns in rules that are not about paths, such as the one in `Bash(git push:*)`.

use wildmatch::WildMatchPattern;

use crate::adapter::shell::{Command, Script};

/// Whether `pattern`, as in `git push:*` or `git * main`, fits one of the commands in `script`.
pub fn fits_script(pattern: &str, script: &str) -> bool {
    let pattern =
        pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |prefix| format!("{prefix} *"));
    let fits = |text: &str| wildcard(&pattern, text) || pattern.strip_suffix(" *") == Some(text);
    let fits_command = |command: &Command| {
        let without_quotes = shlex::split(&command.text).unwrap_or_default().join(" ");
        fits(&command.text) || fits(&without_quotes) || fits(&command.words.join(" "))
    };
    pattern == script.trim() || Script::parse(script).likely_commands().any(fits_command)
}

/// Says whether a rule's pattern matches the text. Only `*` is special in it.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}
