//! Splits a script into its commands, because a CLI's rules are about single commands.
//!
//! This only finds what a rule should be tried on. Whether a script is safe is for the policy crate to say.

use crate::adapter::action::unwrap_shell;

/// Scripts inside scripts are followed this deep.
const DEPTH_MAX: usize = 16;
/// How many of a wrapper's words may be its own options.
const WRAPPER_WORDS_MAX: usize = 8;
/// Programs that run the command in their arguments.
const WRAPPERS: &str = "builtin command doas env eval exec nice nohup setsid stdbuf sudo time timeout xargs";
/// Words that may stand in front of a command.
const KEYWORDS: &str = "! { do elif else if then until while";
/// Words that start something other than a command.
const NOT_COMMANDS: &str = "[ [[ } case done esac fi for function select";

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// It puts a command in the background with `&`.
    pub has_background: bool,
}

#[derive(Debug)]
pub struct Command {
    pub text: String,
    /// It may be what a wrapper such as `sudo` runs, or only the end of that. So a rule that covers every
    /// command says nothing about it.
    pub is_guess: bool,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut script = Self::default();
        script.read(text, None, 0);
        script
    }

    /// Reads up to the byte that closes this part of the script, and returns how many bytes it has taken.
    fn read(&mut self, text: &str, closer: Option<u8>, depth: usize) -> usize {
        let bytes = text.as_bytes();
        let find = |from: usize, mark: &str| text[from..].find(mark).map_or(text.len(), |at| from + at);
        let (mut start, mut at, mut quoted) = (0, 0, false);
        let mut heredocs = Vec::new();
        while let Some(&byte) = bytes.get(at) {
            let before = at.checked_sub(1).map(|before| bytes[before]);
            let after = bytes.get(at + 1).copied();
            let can_nest = depth < DEPTH_MAX;
            match byte {
                b'\\' => at += 1,
                _ if Some(byte) == closer && !quoted => break,
                b'"' => quoted = !quoted,
                b'(' if after == Some(b'(') && before == Some(b'$') => at = find(at, "))") + 1,
                b'(' if can_nest && (before == Some(b'$') || !quoted) => {
                    at += self.read(&text[at + 1..], Some(b')'), depth + 1)
                }
                b'`' if can_nest => at += self.read(&text[at + 1..], Some(b'`'), depth + 1),
                _ if quoted => {}
                b'\'' => at = find(at + 1, "'"),
                b'#' if before.is_none_or(|before| before.is_ascii_whitespace()) => {
                    self.add(&text[start..at], depth);
                    start = find(at, "\n");
                    at = start - 1;
                }
                b'<' if after == Some(b'<') && before != Some(b'<') => {
                    heredocs.extend(heredoc_end(&text[at + 2..]))
                }
                b'&' if matches!(before, Some(b'>' | b'<')) || after == Some(b'>') => {}
                b';' | b'|' | b'&' | b'\n' | b')' => {
                    self.has_background |=
                        byte == b'&' && after != Some(b'&') && !matches!(before, Some(b'&' | b'|'));
                    // A bracket that closes nothing follows a pattern in a `case`.
                    if byte != b')' {
                        self.add(&text[start..at], depth);
                    }
                    if byte == b'\n' {
                        at += heredoc_bytes(&text[at + 1..], std::mem::take(&mut heredocs));
                    }
                    start = at + 1;
                }
                _ => {}
            }
            at += 1;
        }
        let end = at.min(text.len());
        self.add(text.get(start..end).unwrap_or_default(), depth);
        end + 1
    }

    fn add(&mut self, text: &str, depth: usize) {
        let text = text.replace("\\\n", " ");
        let mut text = text.trim();
        while is_among(first_word(text), KEYWORDS) {
            text = after_first_word(text);
        }
        if text.is_empty() || text.starts_with('(') || is_among(first_word(text), NOT_COMMANDS) {
            return;
        }
        let is_assignment = first_word(text).contains('=');
        let wraps = is_assignment || is_among(first_word(text), WRAPPERS);
        let mut is_guess = is_assignment;
        for _ in 0..=if wraps { WRAPPER_WORDS_MAX } else { 0 } {
            self.commands.push(Command { text: text.to_owned(), is_guess });
            let inner = unwrap_shell(text);
            if inner != text && depth < DEPTH_MAX {
                self.read(&inner, None, depth + 1);
                return;
            }
            // What follows the assignments is the command for certain.
            let is_next = is_assignment && !first_word(after_first_word(text)).contains('=');
            is_guess = !(is_next && first_word(text).contains('=') && !text.contains(['"', '\'', '(', '`']));
            text = after_first_word(text);
            if text.is_empty() {
                return;
            }
        }
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn after_first_word(text: &str) -> &str {
    text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start())
}

/// The word that ends a here-document, from the text after its `<<`.
fn heredoc_end(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    text.split(|c: char| c.is_whitespace() || "'\";|&<>)".contains(c)).next().filter(|word| !word.is_empty())
}

/// The length of the here-documents that `text` starts with. One that never ends is taken for commands.
fn heredoc_bytes(text: &str, ends: Vec<&str>) -> usize {
    let mut lines = text.split_inclusive('\n');
    let mut length = 0;
    for end in ends {
        if !lines.by_ref().inspect(|line| length += line.len()).any(|line| line.trim() == end) {
            return 0;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn commands(script: &str, guesses: bool) -> Vec<String> {
        let found = Script::parse(script).commands.into_iter();
        found.filter(|command| command.is_guess == guesses).map(|command| command.text).collect()
    }

    #[test]
    fn every_command_of_a_script_is_found_and_no_quoted_text() {
        for (script, expected) in [
            ("a 1 && b || c | d; e\nf &", &["a 1", "b", "c", "d", "e", "f"][..]),
            ("echo 'a; b' \"c && é\" 2>&1 # d; e\nf", &["echo 'a; b' \"c && é\" 2>&1", "f"]),
            ("echo \"$(rm x)\" `id` $((1+2))", &["rm x", "id", "echo \"$(rm x)\" `id` $((1+2))"]),
            ("if [ -e x ]; then (cd a && rm b); fi", &["cd a", "rm b"]),
            ("for f in *; do rm $f; done", &["rm $f"]),
            ("cat > x <<'END'\nrm it's\nEND\nls", &["cat > x <<'END'", "ls"]),
            ("bash -c 'a; b'", &["bash -c 'a; b'", "a", "b"]),
            ("A=1 B=2 rm x", &["rm x"]),
        ] {
            assert_eq!(commands(script, false), expected, "{script}");
        }
        assert_eq!(commands("sudo -n rm x", true), ["-n rm x", "rm x", "x"]);
    }

    #[test]
    fn only_a_lone_ampersand_is_a_background_command() {
        assert!(Script::parse("npm run dev > log 2>&1 &").has_background);
        assert!(!Script::parse("a && b 2>&1 |& c &> d; echo '&'").has_background);
    }

    proptest! {
        #[test]
        fn no_text_makes_it_panic(script in "[a é\n\\\\'\"`$()<&|;#=]{0,40}") {
            let found = Script::parse(&script).commands;
            prop_assert!(found.iter().all(|command| !command.text.is_empty()));
        }
    }
}
