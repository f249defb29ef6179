//! The user's always-ask and always-allow rules.

use std::{
    fmt,
    path::{Path, PathBuf},
    rc::Rc,
};

use drover_protocol::Problem;
use wildmatch::WildMatchPattern;

use crate::{
    Place,
    paths::normal,
    shell::is_assignment,
    syntax::{self, Node},
    text::{cite, file_name, has_gap, is_marker, join},
};

const MAX_RULE: usize = 1000;

/// Only `*` is special, so that a `?` in a URL is itself.
type Pattern = WildMatchPattern<'*', '\0'>;

/// One simple command, after expansion.
#[derive(Debug)]
pub struct Invocation {
    /// The variables that the command line sets for it, as `NAME=value`.
    pub variables: Vec<String>,
    pub words: Vec<String>,
    /// It reads a pipe or a heredoc, so its words do not say all that it does.
    pub fed: bool,
    /// It runs outside the working folder, where the same words mean something else.
    pub elsewhere: bool,
}

/// What a rule can be about.
#[derive(Debug, Clone)]
pub enum Subject {
    Command(Rc<Invocation>),
    Path { path: PathBuf, deleted: bool },
    Tool(String),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Command(invocation) => {
                let start = invocation.words.iter().take(60).map(|word| word.chars().take(200).collect());
                cite(&join(&start.collect::<Vec<_>>()))
            }
            Self::Path { path, .. } => cite(&path.to_string_lossy()),
            Self::Tool(name) => cite(name),
        })
    }
}

enum Kind {
    /// `open` is a final `*`, which stands for any further words.
    Command {
        words: Vec<Pattern>,
        open: bool,
    },
    Path {
        pattern: Pattern,
        deleted: bool,
    },
    Tool(Pattern),
}

pub struct Rule {
    pub text: String,
    kind: Kind,
}

/// A rule as the user typed it, tidied.
pub fn check_rule(typed: &str) -> Result<String, Problem> {
    let problem = |message: &str| {
        Problem::invalid(
            message,
            "Write one command, such as `git push origin *`, or `write:~/notes`, `delete:data/cache` or \
             `tool:mcp__github__*`.",
        )
    };
    let text = typed.trim().trim_matches('`').trim_start_matches("$ ").trim();
    if text.len() > MAX_RULE {
        return Err(problem(&format!("The rule is longer than {MAX_RULE} bytes.")));
    }
    if text.contains(|c: char| is_marker(c) || c.is_control() && c != '\t') {
        return Err(problem("A rule is one line of text."));
    }
    // Claude Code's spelling, which people bring along.
    let text = match text.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => {
            inner.strip_suffix(":*").map_or_else(|| inner.to_owned(), |start| format!("{start} *"))
        }
        None => text.replace(['“', '”'], "\"").replace('\u{a0}', " "),
    };
    if let Some((kind, rest)) = text.split_once(':') {
        let (kind, rest) = (kind.trim().to_lowercase(), rest.trim().trim_matches(['"', '\'']));
        if matches!(&*kind, "write" | "delete" | "tool") {
            return match rest {
                "" => Err(problem(&format!("Nothing follows `{kind}:`."))),
                _ => Ok(format!("{kind}:{rest}")),
            };
        }
    }
    let Ok(Node::Sequence(commands)) = syntax::parse(&text, 0) else {
        return Err(problem("The rule has an unclosed quote or bracket."));
    };
    let plain = |word: &syntax::Word| word.iter().all(|piece| matches!(piece, syntax::Piece::Text { .. }));
    match &commands[..] {
        [] => Err(problem("The rule is empty.")),
        [Node::Simple(words)] if words.iter().all(plain) => {
            let words = shlex::split(&text).ok_or_else(|| problem("The rule ends in a backslash."))?;
            Ok(join(&words))
        }
        [Node::Simple(_)] => Err(problem("A rule cannot hold variables or substitutions; use `*`.")),
        _ => Err(problem("A rule is about one command, without `&&`, `;`, pipes or redirections.")),
    }
}

/// Stored rules that no longer read as rules match nothing.
pub fn parse_all(rules: &[String], place: &Place) -> Vec<Rule> {
    rules.iter().filter_map(|typed| Rule::parse(check_rule(typed).ok()?, place)).collect()
}

/// The rule that allows this and nothing else.
pub fn exactly(subject: &Subject, place: &Place) -> Option<String> {
    let text = match subject {
        Subject::Command(command) => join(&[&command.variables[..], &command.words].concat()),
        Subject::Tool(name) => format!("tool:{name}"),
        Subject::Path { path, deleted } => {
            let folder = place.disk.resolve(place.folder);
            // A rule covers all beneath its path, which for these would be nearly everything.
            if folder.starts_with(path) || place.disk.resolve(place.home).starts_with(path) {
                return None;
            }
            let path = path.strip_prefix(&folder).unwrap_or(path).to_str()?;
            format!("{}:{path}", if *deleted { "delete" } else { "write" })
        }
    };
    let rule = Rule::parse(check_rule(&text).ok().filter(|text| !text.contains('*'))?, place)?;
    rule.allows(subject).then_some(rule.text)
}

impl Rule {
    fn parse(text: String, place: &Place) -> Option<Self> {
        let at_home = |word: &str| match word.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                format!("{}{rest}", place.home.display())
            }
            _ => word.to_owned(),
        };
        let kind = match text.split_once(':') {
            Some(("tool", name)) => Kind::Tool(Pattern::new_case_insensitive(name)),
            Some((kind @ ("write" | "delete"), path)) => {
                let path = normal(&place.disk.resolve(&place.folder.join(at_home(path))));
                Kind::Path { pattern: Pattern::new(&path.to_string_lossy()), deleted: kind == "delete" }
            }
            _ => {
                let mut words = shlex::split(&text)?;
                let open = words.pop_if(|last| last == "*").is_some();
                if let Some(program) = words.iter_mut().find(|word| !is_assignment(word)) {
                    *program = file_name(program).to_lowercase();
                }
                Kind::Command { words: words.iter().map(|word| Pattern::new(&at_home(word))).collect(), open }
            }
        };
        Some(Self { text, kind })
    }

    /// Reads the rule narrowly: every word must be accounted for.
    pub fn allows(&self, subject: &Subject) -> bool {
        match (&self.kind, subject) {
            (Kind::Command { words, open }, Subject::Command(command)) => {
                let count = command.variables.len() + command.words.len();
                let actual = command.variables.iter().chain(&command.words);
                // `dir/*` does not reach out of `dir`.
                let matches = |(pattern, word): (&Pattern, &String)| {
                    pattern.matches(word)
                        && !has_gap(word)
                        && (!word.contains("/..") || pattern.pattern() == *word)
                };
                !command.elsewhere
                    && if *open { count >= words.len() } else { count == words.len() && !command.fed }
                    && words.iter().zip(actual).all(matches)
            }
            (Kind::Path { pattern, deleted }, Subject::Path { path, deleted: is_deleted }) => {
                deleted == is_deleted && covers(pattern, path)
            }
            (Kind::Tool(pattern), Subject::Tool(name)) => pattern.matches(name),
            _ => false,
        }
    }

    /// Reads the rule broadly: its words in order, with any others between and after them.
    pub fn asks_about(&self, subject: &Subject) -> bool {
        match (&self.kind, subject) {
            (Kind::Command { words, .. }, Subject::Command(command)) => {
                let program = words.iter().find(|word| !is_assignment(&word.pattern()));
                let mut actual = command.variables.iter().chain(&command.words);
                program.is_none_or(|program| command.words.first().is_some_and(|name| program.matches(name)))
                    && words.iter().all(|pattern| actual.any(|word| pattern.matches(word)))
            }
            (Kind::Path { pattern, deleted }, Subject::Path { path, deleted: is_deleted }) => {
                let holds_it = *is_deleted && Path::new(&pattern.pattern()).starts_with(path);
                (*is_deleted || !deleted) && (holds_it || covers(pattern, path))
            }
            _ => self.allows(subject),
        }
    }
}

fn covers(pattern: &Pattern, path: &Path) -> bool {
    path.ancestors().any(|path| pattern.matches(&path.to_string_lossy()))
}
