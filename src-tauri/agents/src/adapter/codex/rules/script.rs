//! Finds the commands that a shell script runs, as far as its text shows them. Nothing is expanded.

use std::mem::take;

const DEPTH_MAX: usize = 16;
const READINGS_MAX: usize = 4;
const KEYWORDS: [&str; 9] = ["!", "{", "if", "then", "elif", "else", "while", "until", "do"];
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
/// Programs that run the command that follows their own options.
const WRAPPERS: [&str; 13] = [
    "builtin", "command", "doas", "env", "exec", "nice", "nohup", "setsid", "stdbuf", "sudo", "time",
    "timeout", "xargs",
];

/// The words of each command.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    scan(script, 0, &mut found);
    found
}

pub fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

fn scan(script: &str, depth: usize, found: &mut Vec<Vec<String>>) {
    Scanner { rest: script, found, depth, heredocs: Vec::new() }.list(None);
}

fn is_shell(word: &str) -> bool {
    SHELLS.contains(&file_name(word))
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// Adds a command, and those that it runs in turn.
fn add(words: &[String], depth: usize, found: &mut Vec<Vec<String>>) {
    let start = words.iter().position(|word| !KEYWORDS.contains(&word.as_str()) && !is_assignment(word));
    let words = &words[start.unwrap_or(words.len())..];
    let Some((program, arguments)) = words.split_first().filter(|_| depth < DEPTH_MAX) else { return };
    found.push(words.to_vec());
    match file_name(program) {
        "eval" => scan(&arguments.join(" "), depth + 1, found),
        "command" if arguments.first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) => {}
        "find" => {
            let actions = arguments.split(|word| word == "-exec" || word == "-execdir").skip(1);
            actions.for_each(|action| add(action, depth + 1, found));
        }
        shell if is_shell(shell) => {
            let takes_script =
                |flag: &str| flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c');
            let mut rest = arguments.iter().skip_while(|word| !takes_script(word));
            if let Some(script) = rest.find(|word| !word.starts_with('-')) {
                scan(script, depth + 1, found);
            }
        }
        wrapper if WRAPPERS.contains(&wrapper) => add_wrapped(arguments, depth + 1, found),
        _ => {}
    }
}

/// A word after an option may be its value or the command, so both readings are added.
fn add_wrapped(arguments: &[String], depth: usize, found: &mut Vec<Vec<String>>) {
    let mut follows_option = false;
    let mut readings = 0;
    for (index, word) in arguments.iter().enumerate() {
        let is_option = word.starts_with('-');
        if !is_option && !is_assignment(word) && !word.starts_with(|c: char| c.is_ascii_digit()) {
            add(&arguments[index..], depth, found);
            readings += 1;
            if !follows_option || readings == READINGS_MAX || WRAPPERS.contains(&file_name(word)) {
                return;
            }
        }
        follows_option = is_option;
    }
}

struct Heredoc {
    delimiter: String,
    expands: bool,
    /// A shell reads it.
    is_script: bool,
}

struct Scanner<'a> {
    rest: &'a str,
    found: &'a mut Vec<Vec<String>>,
    depth: usize,
    /// Those whose text starts on the next line.
    heredocs: Vec<Heredoc>,
}

impl Scanner<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Commands up to `closer`, or to the end.
    fn list(&mut self, closer: Option<char>) {
        let mut words: Vec<String> = Vec::new();
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let after_number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let Some(c) = self.rest.chars().next() else { break };
            if Some(c) == closer {
                self.next();
                break;
            } else if self.eat("\\\n") {
                continue;
            } else if self.eat("<(") || self.eat(">(") {
                self.nested(')');
            } else if after_number.starts_with(['<', '>']) || self.rest.starts_with("&>") {
                self.rest = after_number;
                self.redirect(words.iter().any(|word| is_shell(word)), closer);
            } else if c == '#' {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            } else if matches!(c, ';' | '&' | '|' | '\n' | '(' | ')') {
                self.next();
                add(&take(&mut words), self.depth, self.found);
                match c {
                    '(' => self.nested(')'),
                    '\n' => take(&mut self.heredocs).iter().for_each(|heredoc| self.heredoc(heredoc)),
                    _ => {}
                }
            } else {
                words.push(self.word(closer));
            }
        }
        add(&words, self.depth, self.found);
    }

    fn nested(&mut self, closer: char) {
        if self.depth < DEPTH_MAX {
            self.depth += 1;
            self.list(Some(closer));
            self.depth -= 1;
        }
    }

    fn redirect(&mut self, feeds_shell: bool, closer: Option<char>) {
        let is_string = self.eat("<<<");
        let is_heredoc = !is_string && (self.eat("<<-") || self.eat("<<"));
        self.rest = self.rest.trim_start_matches(['<', '>', '&']).trim_start_matches([' ', '\t']);
        let is_quoted = self.rest.starts_with(['\'', '"', '\\']);
        let target = self.word(closer);
        if is_heredoc {
            self.heredocs.push(Heredoc { delimiter: target, expands: !is_quoted, is_script: feeds_shell });
        } else if is_string && feeds_shell && self.depth < DEPTH_MAX {
            scan(&target, self.depth + 1, self.found);
        }
    }

    /// With no closing line it may be no heredoc at all, as in `$((1 << 2))`, so its lines are left as commands.
    fn heredoc(&mut self, heredoc: &Heredoc) {
        let lines = self.rest.split_inclusive('\n');
        let length: usize = lines.take_while(|line| line.trim() != heredoc.delimiter).map(str::len).sum();
        let (text, after) = self.rest.split_at(length);
        if after.is_empty() || self.depth >= DEPTH_MAX {
            return;
        }
        self.rest = after.trim_start_matches(|c| c != '\n');
        let mut inner =
            Scanner { rest: text, found: self.found, depth: self.depth + 1, heredocs: Vec::new() };
        if heredoc.is_script {
            inner.list(None);
        } else if heredoc.expands {
            inner.expanding(None, &mut String::new());
        }
    }

    fn word(&mut self, closer: Option<char>) -> String {
        let ends_word = |c: char| " \t\r\n;&|()<>".contains(c) || Some(c) == closer;
        let mut word = String::new();
        while !self.rest.starts_with(ends_word)
            && let Some(c) = self.next()
        {
            match c {
                '\'' => word.extend(std::iter::from_fn(|| self.next().filter(|c| *c != '\''))),
                '$' if self.eat("'") => {
                    while let Some(c) = self.next().filter(|c| *c != '\'') {
                        word.extend(if c == '\\' { self.next() } else { Some(c) });
                    }
                }
                '"' => self.expanding(Some('"'), &mut word),
                '\\' => word.extend(self.next().filter(|c| *c != '\n')),
                c => self.push_or_substitute(c, &mut word),
            }
        }
        word
    }

    /// Text in which only substitutions are special, up to `quote` or to the end.
    fn expanding(&mut self, quote: Option<char>, word: &mut String) {
        while let Some(c) = self.next().filter(|c| Some(*c) != quote) {
            match c {
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => word.extend(self.next()),
                c => self.push_or_substitute(c, word),
            }
        }
    }

    fn push_or_substitute(&mut self, c: char, word: &mut String) {
        match c {
            '`' => self.nested('`'),
            '$' if self.eat("(") => self.nested(')'),
            c => word.push(c),
        }
    }
}
