//! Turns the words of a command into the arguments that the program would get.

use wildmatch::WildMatch;

use crate::{
    review::{Review, STEP},
    shell::Shell,
    syntax::{Piece, Word},
    text::{NAME, SEPARATOR, UNKNOWN, derived_from, has_gap},
};

const MAX_BRACE_WORDS: usize = 256;
/// Stand for unquoted `{`, `,` and `}` until the braces are expanded.
const BRACES: [(char, &str); 3] = [('{', "\u{FDD4}"), (',', "\u{FDD5}"), ('}', "\u{FDD6}")];

impl Review<'_> {
    pub fn arguments(&mut self, words: &[Word], shell: &Shell, stdin: &str) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in words {
            let text = self.expand(word, shell, stdin, true);
            // `""` is an argument; an empty `$x` or `"$@"` is none.
            let is_list = |piece: &Piece| matches!(piece, Piece::Variable { name, .. } if name == "@");
            let is_quoted = |piece: &Piece| matches!(piece, Piece::Text { quoted: true, .. });
            if text.is_empty() && word.iter().any(is_quoted) && !word.iter().any(is_list) {
                arguments.push(String::new());
            }
            for field in text.split(SEPARATOR).filter(|field| !field.is_empty()) {
                self.spend(STEP / 16);
                let alternatives = self.braces(field);
                arguments.extend(alternatives.iter().map(|word| at_home(word, shell)));
            }
        }
        if self.spend(0) { arguments } else { Vec::new() }
    }

    /// A word that is not split, such as an assignment's value.
    pub fn value(&mut self, word: &Word, shell: &Shell, stdin: &str) -> String {
        self.expand(word, shell, stdin, false)
    }

    fn expand(&mut self, word: &Word, shell: &Shell, stdin: &str, split: bool) -> String {
        let mut all = String::new();
        for piece in word {
            let (text, quoted) = match piece {
                Piece::Text { text, quoted: false } if split => {
                    (BRACES.iter().fold(text.clone(), |text, (from, to)| text.replace(*from, to)), true)
                }
                Piece::Text { text, .. } => (text.clone(), true),
                Piece::Variable { name, operation, quoted } => {
                    let operation = self.deeper(|review| review.value(operation, shell, stdin));
                    self.has_read_private |= shell.get(name).is_none() && !is_number(name);
                    (parameter(shell, name, &operation), *quoted)
                }
                Piece::Output { script, quoted } => {
                    (self.output(script, shell, stdin).trim_end_matches('\n').to_owned(), *quoted)
                }
                Piece::Process { script, reads } => {
                    let output = self.output(script, shell, if *reads { UNKNOWN } else { stdin });
                    let path = format!("/dev/fd/{}", self.written.len() + 10);
                    self.written.insert(path.clone().into(), output);
                    (path, true)
                }
                Piece::Arithmetic(inner) => {
                    self.deeper(|review| review.value(inner, shell, stdin));
                    (NAME.to_owned(), true)
                }
                Piece::Array(items) => {
                    (self.deeper(|review| review.arguments(items, shell, stdin)).join(SEPARATOR), true)
                }
            };
            if !self.spend(text.len() + 1) {
                break;
            }
            if split && !quoted {
                let separators: String = shell.get("IFS").unwrap_or_default().chars().take(8).collect();
                all.push_str(
                    &text.replace(|c: char| c.is_ascii_whitespace() || separators.contains(c), SEPARATOR),
                );
            } else {
                all.push_str(&text);
            }
        }
        all
    }

    fn braces(&mut self, word: &str) -> Vec<String> {
        let [(_, open), (_, comma), (_, close)] = BRACES;
        let (mut done, mut pending) = (Vec::new(), vec![word.to_owned()]);
        while let Some(word) = pending.pop() {
            if done.len() + pending.len() > MAX_BRACE_WORDS || !self.spend(word.len()) {
                return vec![UNKNOWN.to_owned()];
            }
            let innermost =
                word.rsplit_once(open).and_then(|(before, rest)| Some((before, rest.split_once(close)?)));
            let Some((before, (inside, after))) = innermost else {
                done.push(BRACES.iter().fold(word, |word, (to, from)| word.replace(from, &to.to_string())));
                continue;
            };
            if inside.contains(comma) {
                let items = inside.rsplit(comma).take(MAX_BRACE_WORDS + 1);
                pending.extend(items.map(|item| format!("{before}{item}{after}")));
            } else if inside.split_once("..").is_some_and(|(from, _)| from.parse::<i64>().is_ok()) {
                pending.push(format!("{before}{NAME}{after}"));
            } else {
                pending.push(format!("{before}{{{inside}}}{after}"));
            }
        }
        done
    }
}

pub fn at_home(word: &str, shell: &Shell) -> String {
    let Some(rest) = word.strip_prefix('~') else { return word.to_owned() };
    let (user, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    match user {
        "" => format!("{}{below}", shell.get("HOME").unwrap_or(UNKNOWN)),
        _ if user.starts_with(|c: char| c.is_alphabetic() || "+-".contains(c)) => format!("{UNKNOWN}{below}"),
        _ => word.to_owned(),
    }
}

/// `${name<operation>}`.
fn parameter(shell: &Shell, name: &str, operation: &str) -> String {
    let value = shell.get(name);
    let known = value.unwrap_or(UNKNOWN);
    let operation = operation.strip_prefix("[@]").or(operation.strip_prefix("[*]")).unwrap_or(operation);
    let (operator, operand) = {
        let rest = operation.strip_prefix(':').unwrap_or(operation);
        rest.split_at(rest.chars().next().map_or(0, char::len_utf8))
    };
    match operator {
        _ if is_number(name) => NAME.to_owned(),
        "" | "?" => known.to_owned(),
        // A variable that the command gives a default is taken to be unset.
        "-" | "=" => {
            value.filter(|value| !value.is_empty()).map_or_else(|| at_home(operand, shell), str::to_owned)
        }
        "+" => if known.is_empty() { "" } else { operand }.to_owned(),
        _ if has_gap(known) || has_gap(operand) || known.len() + operand.len() > 256 => derived_from(known),
        "%" | "#" => trimmed(known, operator, operand).to_owned(),
        "/" => {
            let (all, operand) = operand.strip_prefix('/').map_or((false, operand), |rest| (true, rest));
            let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
            match from.contains(['*', '?', '[', '#', '%']) || from.is_empty() {
                true => UNKNOWN.to_owned(),
                false => known.replacen(from, to, if all { usize::MAX } else { 1 }),
            }
        }
        "[" => {
            let index = operand.strip_suffix(']').and_then(|index| index.parse().ok());
            index.and_then(|index| known.split(SEPARATOR).nth(index)).unwrap_or(UNKNOWN).to_owned()
        }
        _ => UNKNOWN.to_owned(),
    }
}

/// Parameters that are always a number.
fn is_number(name: &str) -> bool {
    crate::text::among(name, "# ? $ RANDOM SECONDS PPID BASHPID UID")
}

/// `${value%pattern}` and its kin.
fn trimmed<'a>(value: &'a str, operator: &str, operand: &str) -> &'a str {
    let (longest, pattern) = operand.strip_prefix(operator).map_or((false, operand), |rest| (true, rest));
    let (pattern, from_end) = (WildMatch::new(pattern), operator == "%");
    let mut kept = (0..=value.len()).filter_map(|at| {
        let (start, end) = value.split_at_checked(at)?;
        let (cut, kept) = if from_end { (end, start) } else { (start, end) };
        pattern.matches(cut).then_some(kept)
    });
    if longest == from_end { kept.next() } else { kept.next_back() }.unwrap_or(value)
}
