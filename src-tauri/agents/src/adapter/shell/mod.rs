//! Finds the commands that a shell script runs, because a CLI's rules are about single commands.
//!
//! `scanner` cuts the text into simple commands. This file adds what each of those runs in turn, as `sudo` and
//! `bash -c` do. Nothing is expanded. Whether a script is safe is for the policy crate to say.

mod scanner;
#[cfg(test)]
mod tests;

/// Scripts inside scripts are followed this deep.
const DEPTH_MAX: usize = 16;
/// Wrappers can make a text be read many times over. This bounds the bytes that are read again.
const REREAD_BYTES_MAX: usize = 4 << 20;
/// How many of the words after a wrapper are each tried as the start of a command, whatever they look like.
const WRAPPER_WORDS_MAX: usize = 8;
/// How many words after a wrapper are taken for the program that it runs.
const LIKELY_PROGRAMS_MAX: usize = 4;

/// Words that may stand in front of a command.
const KEYWORDS: &[&str] = &["!", "{", "do", "elif", "else", "if", "then", "until", "while"];
/// Words that start something other than a command.
const NOT_COMMANDS: &[&str] = &["[", "[[", "}", "case", "done", "esac", "fi", "for", "function", "select"];
const SHELLS: &[&str] = &["bash", "dash", "ksh", "sh", "zsh"];
/// Programs that run the command that follows their own options.
const WRAPPERS: &[&str] = &[
    "builtin", "command", "doas", "env", "exec", "nice", "nohup", "setsid", "stdbuf", "sudo", "time",
    "timeout", "xargs",
];

/// How sure it is that some words are run as a command. The surer is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Any words at the end of a wrapper's, such as `rm notes` in `timeout 5 grep rm notes`.
    Unlikely,
    /// What a wrapper seems to run, or another way to write a command that is certain.
    Likely,
    Certain,
}

#[derive(Debug)]
pub struct Command {
    /// As it is written, with its quotes and redirections.
    pub text: String,
    /// Its words without those.
    pub words: Vec<String>,
    pub certainty: Certainty,
}

impl Command {
    /// A rule that covers every command says nothing about a guess.
    pub fn is_guess(&self) -> bool {
        self.certainty != Certainty::Certain
    }
}

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// It puts a command in the background, as with `&`.
    pub has_background: bool,
    reread_bytes: usize,
    /// Some part was not followed, because of a bound.
    is_too_complex: bool,
}

/// One word of a simple command.
struct Word<'a> {
    /// Without its quotes and substitutions.
    value: String,
    written: &'a str,
    /// The command's text from this word on.
    onward: &'a str,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut script = Self::default();
        scanner::scan(text, 0, &mut script);
        if script.is_too_complex {
            script.add_roughly(text);
        }
        script
    }

    /// All but the unlikely commands.
    pub fn likely_commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().filter(|command| command.certainty >= Certainty::Likely)
    }

    /// Whether the bounds let these many bytes be read again at this depth.
    fn may_follow(&mut self, bytes: usize, depth: usize) -> bool {
        self.reread_bytes = self.reread_bytes.saturating_add(bytes);
        let is_within_bounds = depth < DEPTH_MAX && self.reread_bytes <= REREAD_BYTES_MAX;
        self.is_too_complex |= !is_within_bounds;
        is_within_bounds
    }

    fn push(&mut self, text: &str, words: &[Word], certainty: Certainty) {
        let text = text.replace("\\\n", " ").trim().to_owned();
        if !text.is_empty() {
            let words = words.iter().map(|word| word.value.clone()).collect();
            self.commands.push(Command { text, words, certainty });
        }
    }

    /// Adds a simple command, which may start with keywords, assignments and redirections.
    fn add_simple<'a>(
        &mut self,
        mut text: &'a str,
        mut words: &[Word<'a>],
        certainty: Certainty,
        depth: usize,
    ) {
        let keywords = words.iter().take_while(|word| KEYWORDS.contains(&word.value.as_str())).count();
        if let Some(last) = words[..keywords].last() {
            self.push(text, words, Certainty::Likely);
            text = last.onward[last.written.len()..].trim_start();
            words = &words[keywords..];
        }
        let assignments = words.iter().take_while(|word| is_assignment(&word.value)).count();
        let starts_with_redirection = words.first().is_none_or(|word| word.onward.len() < text.len());
        if assignments > 0 {
            self.push(text, words, Certainty::Likely);
            for start in (1..words.len()).take(WRAPPER_WORDS_MAX).filter(|start| *start != assignments) {
                self.add_one_unlikely(&words[start..], depth);
            }
        } else if starts_with_redirection {
            self.push(text, words, certainty);
        }
        self.add(&words[assignments..], certainty, depth);
    }

    /// Adds the command whose program is the first of `words`, and those that it runs in turn.
    fn add(&mut self, words: &[Word], certainty: Certainty, depth: usize) {
        let Some((program, arguments)) = words.split_first() else { return };
        let is_command = !NOT_COMMANDS.contains(&program.value.as_str());
        self.push(program.onward, words, if is_command { certainty } else { Certainty::Likely });
        let plain = plain_spelling(program);
        if plain != program.onward {
            self.push(&plain, words, Certainty::Likely);
        }

        let name = file_name(&program.value);
        // These can return at once, and leave their command running.
        self.has_background |= ["coproc", "setsid"].contains(&name);
        let runs_others = ["eval", "find", "function"].contains(&name) || WRAPPERS.contains(&name);
        if !runs_others {
            return self.add_shell_script(words, depth);
        }
        if !self.may_follow(program.onward.len(), depth) {
            return;
        }
        let only_looks_up =
            name == "command" && arguments.first().is_some_and(|flag| flag.value.eq_ignore_ascii_case("-v"));
        match name {
            "eval" => {
                let values: Vec<_> = arguments.iter().map(|word| word.value.as_str()).collect();
                scanner::scan(&values.join(" "), depth + 1, self);
                self.add_unlikely(arguments, depth + 1);
            }
            "find" => {
                let starts_action = |word: &Word| word.value == "-exec" || word.value == "-execdir";
                for action in arguments.split(starts_action).skip(1) {
                    if self.may_follow(program.onward.len(), depth) {
                        self.add(action, Certainty::Likely, depth + 1);
                    }
                }
            }
            // The function's name comes before its first command.
            "function" => self.add_wrapped(arguments.get(1..).unwrap_or_default(), depth + 1),
            _ if only_looks_up => self.add_unlikely(arguments, depth + 1),
            _ => self.add_wrapped(arguments, depth + 1),
        }
    }

    /// Adds the commands of the script in `bash -c SCRIPT`, if that is what `words` are.
    fn add_shell_script(&mut self, words: &[Word], depth: usize) {
        if !words.first().is_some_and(|program| is_shell(&program.value)) {
            return;
        }
        let takes_script =
            |flag: &str| flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c');
        let mut from_flag =
            words.iter().map(|word| word.value.as_str()).skip_while(|word| !takes_script(word));
        if let Some(script) = from_flag.find(|word| !word.starts_with('-'))
            && self.may_follow(script.len(), depth)
        {
            scanner::scan(script, depth + 1, self);
        }
    }

    /// Adds what a wrapper with these arguments may run.
    fn add_wrapped(&mut self, arguments: &[Word], depth: usize) {
        let programs = likely_programs(arguments);
        for start in 0..arguments.len() {
            if programs.contains(&start) {
                self.add(&arguments[start..], Certainty::Likely, depth);
            } else if start < WRAPPER_WORDS_MAX {
                self.add_one_unlikely(&arguments[start..], depth);
            }
        }
    }

    /// Takes each of the first of `words` for the start of a command.
    fn add_unlikely(&mut self, words: &[Word], depth: usize) {
        for start in 0..words.len().min(WRAPPER_WORDS_MAX) {
            self.add_one_unlikely(&words[start..], depth);
        }
    }

    fn add_one_unlikely(&mut self, words: &[Word], depth: usize) {
        if let Some(first) = words.first()
            && self.may_follow(first.onward.len(), depth)
        {
            self.push(first.onward, words, Certainty::Unlikely);
            self.add_shell_script(words, depth);
        }
    }

    /// Cuts the text at every mark that could end a command, quoted or not. So a script cannot hide a command from
    /// the rules by being too complex to follow.
    fn add_roughly(&mut self, text: &str) {
        let leads_in = |word: &&str| {
            let name = file_name(word);
            is_before_program(word) || name == "eval" || WRAPPERS.contains(&name) || is_shell(name)
        };
        for part in text.replace(['\'', '"', '\\'], "").split([';', '&', '|', '(', ')', '`', '\n']) {
            let words: Vec<_> = part.split_whitespace().skip_while(leads_in).map(str::to_owned).collect();
            if !words.is_empty() {
                self.commands.push(Command { text: words.join(" "), words, certainty: Certainty::Likely });
            }
        }
    }
}

/// Where the program may be among a wrapper's arguments. A word after an option may be its value or the program.
fn likely_programs(arguments: &[Word]) -> Vec<usize> {
    let mut places = Vec::new();
    let mut follows_option = false;
    for (index, Word { value, .. }) in arguments.iter().enumerate() {
        if !is_before_program(value) {
            places.push(index);
            if !follows_option || places.len() == LIKELY_PROGRAMS_MAX || WRAPPERS.contains(&file_name(value))
            {
                break;
            }
        }
        follows_option = value.starts_with('-');
    }
    places
}

/// An option, a number, an assignment or a keyword, as may stand between a wrapper and its program.
fn is_before_program(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
        || KEYWORDS.contains(&word)
}

/// The command as a rule would write it: with single spaces, and `rm` in place of `'rm'` or `/bin/rm`.
fn plain_spelling(program: &Word) -> String {
    let name = if program.value.starts_with('/') { file_name(&program.value) } else { &program.value };
    let rest = program.onward[program.written.len()..].replace("\\\n", " ");
    [name].into_iter().chain(rest.split_whitespace()).collect::<Vec<_>>().join(" ")
}

pub fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

pub fn is_shell(word: &str) -> bool {
    SHELLS.contains(&file_name(word))
}

fn is_assignment(word: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || "_+[]".contains(c);
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(is_in_name))
}
