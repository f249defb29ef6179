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
    /// The program's file, if it was given by a path and is not one of the system's.
    pub file: Option<PathBuf>,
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
    Path {
        path: PathBuf,
        deleted: bool,
    },
    Read(PathBuf),
    /// A page's address.
    Fetch(String),
    Tool(String),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Command(invocation) => {
                let start = invocation.words.iter().take(60).map(|word| word.chars().take(200).collect());
                cite(&join(&start.collect::<Vec<_>>()))
            }
            Self::Path { path, .. } | Self::Read(path) => cite(&path.to_string_lossy()),
            Self::Fetch(name) | Self::Tool(name) => cite(name),
        })
    }
}

enum Kind {
    /// `open` is a final `*`, which stands for any further words.
    Command {
        words: Vec<Pattern>,
        open: bool,
        /// The program's file, if the rule gives its path.
        file: Option<Pattern>,
    },
    Path {
        pattern: Pattern,
        deleted: bool,
    },
    Read(Pattern),
    /// It matches an address without its scheme.
    Fetch(Pattern),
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
            "Write one command, such as `git push origin *`, or `read:.env`, `write:~/notes`, \
             `delete:data/cache`, `fetch:example.com` or `tool:mcp__github__*`.",
        )
    };
    let text = typed.trim().trim_matches('`').trim_start_matches("$ ").trim();
    if text.len() > MAX_RULE {
        return Err(problem(&format!("The rule is longer than {MAX_RULE} bytes.")));
    }
    if text.contains(|c: char| is_marker(c) || c.is_control() && c != '\t') {
        return Err(problem("A rule is one line of text."));
    }
    let text = from_claude(text).unwrap_or_else(|| text.replace(['“', '”'], "\"").replace('\u{a0}', " "));
    if let Some((kind, rest)) = text.split_once(':') {
        let (kind, rest) = (kind.trim().to_lowercase(), rest.trim().trim_matches(['"', '\'']));
        if matches!(&*kind, "read" | "write" | "delete" | "fetch" | "tool") {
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

/// A rule in Claude Code's spelling, which people bring along.
fn from_claude(text: &str) -> Option<String> {
    let (tool, inner) = text.strip_suffix(')')?.split_once('(')?;
    match tool {
        "Bash" => {
            Some(inner.strip_suffix(":*").map_or_else(|| inner.to_owned(), |start| format!("{start} *")))
        }
        "Read" => Some(format!("read:{inner}")),
        "WebFetch" => Some(format!("fetch:{}", inner.trim_start_matches("domain:"))),
        _ => None,
    }
}

fn at_home(place: &Place, word: &str) -> String {
    match word.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{}{rest}", place.home.display()),
        _ => word.to_owned(),
    }
}

/// A path as it is typed in the working folder, with its links resolved.
pub fn real_path(place: &Place, typed: &str) -> PathBuf {
    normal(&place.disk.resolve(&place.folder.join(at_home(place, typed))))
}

/// An address from its host on, without a user name, a query or a final slash.
fn host_and_path(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let host_end = rest.find('/').unwrap_or(rest.len());
    rest[rest[..host_end].rfind('@').map_or(0, |at| at + 1)..].trim_end_matches('/')
}

/// Stored rules that no longer read as rules match nothing.
pub fn parse_all(rules: &[String], place: &Place) -> Vec<Rule> {
    rules.iter().filter_map(|typed| Rule::parse(check_rule(typed).ok()?, place)).collect()
}

/// The rule that allows this and nothing else.
pub fn exactly(subject: &Subject, place: &Place) -> Option<String> {
    let text = match subject {
        Subject::Command(command) => {
            let mut words = command.words.clone();
            if let (Some(file), Some(program)) = (&command.file, words.first_mut()) {
                *program = Path::new(".").join(from_folder(place, file)).to_str()?.to_owned();
            }
            join(&[&command.variables[..], &words].concat())
        }
        Subject::Tool(name) => format!("tool:{name}"),
        // Only an ask rule stops these, and that wins over any allow rule.
        Subject::Read(_) | Subject::Fetch(_) => return None,
        Subject::Path { path, deleted } => {
            let folder = place.disk.resolve(place.folder);
            // A rule covers all beneath its path, which for these would be nearly everything.
            if folder.starts_with(path) || place.disk.resolve(place.home).starts_with(path) {
                return None;
            }
            format!("{}:{}", if *deleted { "delete" } else { "write" }, from_folder(place, path).to_str()?)
        }
    };
    let rule = Rule::parse(check_rule(&text).ok().filter(|text| !text.contains('*'))?, place)?;
    rule.allows(subject).then_some(rule.text)
}

/// Spells a path in the task's repository from the working folder, so that a rule holds in every worktree.
fn from_folder(place: &Place, path: &Path) -> PathBuf {
    let (folder, top) = (place.disk.resolve(place.folder), place.disk.resolve(place.top));
    let mut up = PathBuf::new();
    for start in folder.ancestors().take_while(|start| start.starts_with(&top)) {
        if let Ok(below) = path.strip_prefix(start) {
            return up.join(below);
        }
        up.push("..");
    }
    path.to_owned()
}

impl Rule {
    fn parse(text: String, place: &Place) -> Option<Self> {
        let of_path = |path: &str| Pattern::new(&real_path(place, path).to_string_lossy());
        let kind = match text.split_once(':') {
            Some(("tool", name)) => Kind::Tool(Pattern::new_case_insensitive(name)),
            Some(("fetch", url)) => Kind::Fetch(Pattern::new_case_insensitive(host_and_path(url))),
            Some(("read", path)) => Kind::Read(of_path(path)),
            Some((kind @ ("write" | "delete"), path)) => {
                Kind::Path { pattern: of_path(path), deleted: kind == "delete" }
            }
            _ => {
                let mut words = shlex::split(&text)?;
                let open = words.pop_if(|last| last == "*").is_some();
                let mut file = None;
                if let Some(program) = words.iter_mut().find(|word| !is_assignment(word)) {
                    if program.contains('/') {
                        let path = normal(&place.folder.join(at_home(place, program)));
                        file = Some(Pattern::new(&path.to_string_lossy()));
                    }
                    *program = file_name(program).to_lowercase();
                }
                Kind::Command {
                    words: words.iter().map(|word| Pattern::new(&at_home(place, word))).collect(),
                    open,
                    file,
                }
            }
        };
        Some(Self { text, kind })
    }

    /// Reads the rule narrowly: every word must be accounted for.
    pub fn allows(&self, subject: &Subject) -> bool {
        match (&self.kind, subject) {
            (Kind::Command { words, open, .. }, Subject::Command(command)) => {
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

    /// Says whether the rule lets a command run outside the sandbox. For that, `./git` is not `git`.
    pub fn lets_out(&self, subject: &Subject) -> bool {
        let (Kind::Command { words, file, .. }, Subject::Command(command)) = (&self.kind, subject) else {
            return false;
        };
        let is_same_program = match (file, &command.file) {
            (Some(pattern), Some(file)) => pattern.matches(&file.to_string_lossy()),
            // A name such as `deploy.sh` is a script's, and no installed program's.
            (None, Some(file)) => words.is_empty() || file.extension().is_some(),
            (_, None) => true,
        };
        is_same_program && self.allows(subject)
    }

    /// Reads the rule broadly: its words in order, with any others between and after them.
    pub fn asks_about(&self, subject: &Subject, place: &Place) -> bool {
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
            (Kind::Read(pattern), Subject::Read(path)) => covers(pattern, path),
            (Kind::Fetch(pattern), Subject::Fetch(url)) => covers_address(pattern, url),
            // Most CLIs can read and fetch through their shell too, so a command that names the thing counts.
            (Kind::Read(pattern), Subject::Command(command)) => {
                command.words.iter().skip(1).any(|word| covers(pattern, &real_path(place, word)))
            }
            (Kind::Fetch(pattern), Subject::Command(command)) => {
                command.words.iter().any(|word| word.contains("://") && covers_address(pattern, word))
            }
            _ => self.allows(subject),
        }
    }
}

fn covers(pattern: &Pattern, path: &Path) -> bool {
    path.ancestors().any(|path| pattern.matches(&path.to_string_lossy()))
}

/// A rule for a host covers all its pages, on any port.
fn covers_address(pattern: &Pattern, url: &str) -> bool {
    let address = host_and_path(url);
    let starts = address.match_indices(['/', ':']).map(|(end, _)| &address[..end]);
    starts.chain([address]).any(|start| pattern.matches(start))
}
