//! Reads what each item of a backlog says that it comes after.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use drover_protocol::{Problem, display};

use super::outline::Entry;
use crate::text;

const DEPENDS: [&str; 4] = ["depends on", "depends:", "blocked by", PACKAGES_OR_ITEMS];
const PACKAGES_OR_ITEMS: &str = "dependencies:";
/// What may follow a number without making it a quantity.
const AFTER_NUMBER: [&str; 6] = ["being", "first", "has", "is", "landing", "lands"];
/// What people put before an item's number.
const NOUNS: [&str; 7] = ["items", "item", "tasks", "task", "steps", "step", "no"];
/// No link is longer, and a longer line must not be read again for each word in it.
const CLAUSE_BYTES: usize = 2000;

/// How many titles are searched for a part of one. A file may hold any number of ticked items.
const SEARCHED_MAX: usize = 2000;

/// Words such as `(after 5)` in a line.
struct Clause<'a> {
    place: Range<usize>,
    names: &'a str,
    /// It stands in the middle of a sentence, or is a bare "after", and so is a link only if it names items exactly.
    may_be_prose: bool,
}

/// Returns, for each entry that is not ticked, the places among those of the entries that it comes after.
pub(super) fn resolve(entries: &[Entry]) -> Result<Vec<Vec<u32>>, Problem> {
    let index = Index::of(entries);
    let mut all = Vec::new();
    for entry in index.open.iter().map(|at| &entries[*at]) {
        let mut after = BTreeSet::new();
        let mut is_code = false;
        let lines = Vec::from_iter([entry.title.as_str()].into_iter().chain(entry.body.lines()));
        for (offset, line) in lines.iter().enumerate() {
            is_code ^= line.trim_start().starts_with("```");
            let end = line.trim_end().to_ascii_lowercase();
            let is_wrapped = ["depends", "depends on", "blocked", "blocked by", "(after"]
                .iter()
                .any(|it| end.ends_with(it));
            let next = lines.get(offset + 1).filter(|_| is_wrapped).map_or("", |next| next.trim());
            let line = format!("{} {next}", line.trim_end());
            for clause in clauses(if is_code { "" } else { &line }) {
                match index.find_all(&clause, entry) {
                    Ok(found) => {
                        after.extend(found.iter().filter_map(|at| index.open.binary_search(at).ok()))
                    }
                    Err(_) if clause.may_be_prose => {}
                    Err(problem) => {
                        let message = format!("Line {}: {}", entry.line + offset, problem.message);
                        return Err(Problem { message, ..problem });
                    }
                }
            }
        }
        all.push(after.into_iter().map(|at| at as u32).collect());
    }
    Ok(all)
}

pub(super) fn starts_with_link(line: &str) -> bool {
    clauses(line).first().is_some_and(|clause| clause.place.start == 0 && !clause.may_be_prose)
}

/// Returns a title without its links.
pub(super) fn without_clauses(title: &str) -> String {
    let (mut rest, mut from) = (String::new(), 0);
    for Clause { place, .. } in clauses(title).into_iter().filter(|clause| !clause.may_be_prose) {
        rest += title[from..place.start].trim_end();
        from = place.end;
    }
    if from == 0 {
        return title.to_owned();
    }
    (rest + &title[from..]).trim().trim_end_matches(['.', ',', ';', '-', '–', '—', ' ']).to_owned()
}

fn clauses(line: &str) -> Vec<Clause<'_>> {
    let lower = line.to_ascii_lowercase();
    let (mut found, mut is_code, mut next) = (Vec::new(), false, 0);
    for (at, letter) in lower.char_indices() {
        is_code ^= letter == '`';
        let Some(words) = DEPENDS.iter().chain(&["after"]).find(|words| lower[at..].starts_with(**words))
        else {
            continue;
        };
        let from = at + words.len();
        let is_word =
            !line[..at].ends_with(char::is_alphanumeric) && !line[from..].starts_with(char::is_alphanumeric);
        if is_code || at < next || !is_word {
            continue;
        }
        let before = line[..at].trim_end_matches([' ', '\t', '*', '_']);
        let is_bracketed = before.ends_with(['(', '[']);
        let rest = &line[from..line.floor_char_boundary(from + CLAUSE_BYTES)];
        let closes = |(at, letter): &(usize, char)| match letter {
            ')' | ']' => is_bracketed,
            '.' | ';' => !is_bracketed && rest[at + 1..].chars().next().is_none_or(char::is_whitespace),
            _ => false,
        };
        let end = rest.char_indices().find(closes).map_or(rest.len(), |(at, _)| at);
        let starts_sentence = before.is_empty() || before.ends_with(['.', ';', ',', '!', '-', '+', '–', '—']);
        let is_link = is_bracketed || starts_sentence && (*words != "after" || rest.starts_with(':'));
        let start = if is_bracketed { before.len() - 1 } else { before.len() }.max(next);
        next = from + end + usize::from(end < rest.len());
        let names = rest[..end].trim_matches([':', '*', '_', ' ']);
        // "After 3" is a link only as a sentence of its own, since "retry after 3" is not.
        if is_link || *words != "after" || starts_sentence {
            found.push(Clause {
                place: start..next,
                names,
                may_be_prose: !is_link || *words == PACKAGES_OR_ITEMS,
            });
        } else {
            next = from;
        }
    }
    found
}

/// Returns a title or a name as it is compared.
fn key(name: &str) -> String {
    let key = text::search_key(name);
    Vec::from_iter(key.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())).join(" ")
}

/// Reads `3`, `item #3`, `3 (the model)` or `3 being done`.
fn number(name: &str) -> Option<u32> {
    let words = key(name.split('(').next()?);
    let mut words = words.split(' ').skip_while(|word| NOUNS.contains(word));
    words.next()?.parse().ok().filter(|_| words.next().is_none_or(|word| AFTER_NUMBER.contains(&word)))
}

struct Index<'a> {
    entries: &'a [Entry],
    /// The places of those that are not ticked.
    open: Vec<usize>,
    titles: Vec<String>,
    by_title: HashMap<String, Vec<usize>>,
    by_number: HashMap<u32, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(entries: &'a [Entry]) -> Self {
        let titles = Vec::from_iter(entries.iter().map(|entry| key(&without_clauses(&entry.title))));
        // Bullets are counted, and so is a list that has `1.` on every line.
        let is_counted = entries.iter().all(|entry| entry.number == entries[0].number);
        let (mut by_title, mut by_number) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, entry) in entries.iter().enumerate() {
            by_title.entry(titles[at].clone()).or_default().push(at);
            if let Some(number) = if is_counted { Some(at as u32 + 1) } else { entry.number } {
                by_number.entry(number).or_default().push(at);
            }
        }
        let open = (0..entries.len()).filter(|at| !entries[*at].is_ticked).collect();
        Self { entries, open, titles, by_title, by_number }
    }

    fn find_all(&self, clause: &Clause, from: &Entry) -> Result<Vec<usize>, Problem> {
        let whole = key(clause.names);
        if ["none", "nothing"].contains(&whole.as_str()) {
            return Ok(Vec::new());
        }
        // A title may itself hold a comma or an "and".
        if self.by_title.contains_key(&whole) {
            return Ok(vec![self.find(clause.names, clause, from)?]);
        }
        let mut found = Vec::new();
        for name in clause
            .names
            .split([',', '&'])
            .flat_map(|part| part.split(" and "))
            .filter(|name| !key(name).is_empty())
        {
            let ends = name.split_once(['-', '–']).and_then(|(first, last)| number(first).zip(number(last)));
            match ends.filter(|(first, last)| first < last) {
                Some((first, last)) => {
                    for number in first..=last {
                        found.push(self.find(&number.to_string(), clause, from)?);
                    }
                }
                None => found.push(self.find(name, clause, from)?),
            }
        }
        Ok(found)
    }

    fn find(&self, name: &str, clause: &Clause, from: &Entry) -> Result<usize, Problem> {
        let wanted = key(name);
        // One word, as in "(after saving)", is too little to pick a title by.
        let is_too_short = !wanted.contains(' ') && !name.trim().starts_with(['"', '“', '\'', '`']);
        let mut found = match (number(name), self.by_title.get(&wanted)) {
            (Some(number), _) => self.by_number.get(&number).cloned().unwrap_or_default(),
            (_, Some(found)) => found.clone(),
            _ if clause.may_be_prose || is_too_short => Vec::new(),
            _ => {
                let has_words =
                    |at: &usize| format!(" {} ", self.titles[*at]).contains(&format!(" {wanted} "));
                (0..self.titles.len().min(SEARCHED_MAX))
                    .filter(has_words)
                    .filter(|at| self.entries[*at].line != from.line)
                    .collect()
            }
        };
        if found.len() > 1 && found.iter().any(|at| self.entries[*at].section == from.section) {
            found.retain(|at| self.entries[*at].section == from.section);
        }
        let name = display::excerpt(name.trim(), 100);
        match found[..] {
            [at] => Ok(at),
            [] => Err(Problem::invalid(
                format!("No item is numbered or titled “{name}”."),
                "Name an item by its number or its title. If those words are no link, reword them.",
            )),
            [one, other, ..] => Err(Problem::invalid(
                format!(
                    "“{name}” could be the item on line {} or on line {}.",
                    self.entries[one].line, self.entries[other].line
                ),
                "Name it by its whole title, or by a number that only it has.",
            )),
        }
    }
}
