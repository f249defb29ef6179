//! Finds what became of each test that there was at the start, in whichever file and under whichever name.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::code;
use crate::edit::Edit;
use crate::suite::{Suite, Test};

/// How many words may be compared in the search for tests that were both renamed and edited.
const COMPARED_WORDS_MAX: usize = 2_000_000;

/// A test on one side of the work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// The index of its edit.
    pub file: usize,
    pub test: usize,
}

/// The tests before or after the work, for each edit.
pub struct Side<'a> {
    pub suites: Vec<Option<Suite<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Located<'s> {
    pub place: Place,
    pub suite: &'s Suite<'s>,
    pub test: &'s Test<'s>,
}

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// From an old test to the new one that carries it on.
    successors: HashMap<Place, Place>,
}

impl Side<'_> {
    pub fn tests(&self) -> impl Iterator<Item = Located<'_>> {
        let suites = self.suites.iter().enumerate().filter_map(|(file, suite)| Some((file, suite.as_ref()?)));
        suites.flat_map(|(file, suite)| {
            let tests = suite.tests.iter().enumerate();
            tests.map(move |(index, test)| Located { place: Place { file, test: index }, suite, test })
        })
    }

    fn get(&self, place: Place) -> Option<Located<'_>> {
        let suite = self.suites.get(place.file)?.as_ref()?;
        Some(Located { place, suite, test: suite.tests.get(place.test)? })
    }
}

impl<'a> Comparison<'a> {
    pub fn of(edits: &'a [Edit<'a>]) -> Self {
        let old = Side {
            suites: edits.iter().map(|edit| Suite::read(edit.old_path, || edit.old_text())).collect(),
        };
        let new =
            Side { suites: edits.iter().map(|edit| Suite::read(edit.path, || edit.new_text())).collect() };
        let mut unmatched =
            Unmatched { old: old.tests().collect(), new: new.tests().collect(), pairs: HashMap::new() };
        // From the surest sign to the weakest.
        unmatched.pair_by(|it| (it.place.file, &it.test.full_name, it.test.fingerprint));
        unmatched.pair_by(|it| (it.place.file, &it.test.full_name));
        unmatched.pair_by(|it| (&it.test.name, it.test.fingerprint));
        unmatched.pair_by(|it| it.test.fingerprint);
        unmatched.pair_by(|it| (it.place.file, &it.test.name));
        unmatched.pair_by(|it| &it.test.full_name);
        unmatched.pair_similar();
        let successors = unmatched.pairs;
        Self { old, new, successors }
    }

    pub fn successor(&self, old: Located) -> Option<Located<'_>> {
        self.new.get(*self.successors.get(&old.place)?)
    }

    /// Lists each old test that goes on, with its successor.
    pub fn pairs(&self) -> impl Iterator<Item = (Located<'_>, Located<'_>)> {
        self.old.tests().filter_map(|old| Some((old, self.successor(old)?)))
    }

    pub fn added(&self) -> impl Iterator<Item = Located<'_>> {
        let successors: HashSet<&Place> = self.successors.values().collect();
        self.new.tests().filter(move |new| !successors.contains(&new.place))
    }
}

struct Unmatched<'s> {
    old: Vec<Located<'s>>,
    new: Vec<Located<'s>>,
    pairs: HashMap<Place, Place>,
}

impl<'s> Unmatched<'s> {
    /// Pairs the tests that have the same key, in their order.
    fn pair_by<Key: Hash + Eq>(&mut self, key: impl Fn(Located<'s>) -> Key) {
        let mut waiting: HashMap<Key, VecDeque<Located>> = HashMap::new();
        for new in &self.new {
            waiting.entry(key(*new)).or_default().push_back(*new);
        }
        let mut taken = HashSet::new();
        self.old.retain(|old| {
            let queue = waiting.get_mut(&key(*old));
            let Some(new) = queue.and_then(|queue| queue.pop_front_if(|new| is_still_found(*old, *new)))
            else {
                return true;
            };
            self.pairs.insert(old.place, new.place);
            taken.insert(new.place);
            false
        });
        self.new.retain(|new| !taken.contains(&new.place));
    }

    /// Pairs tests that are much alike. Several may go on in one, as when they become the cases of a table.
    fn pair_similar(&mut self) {
        let candidates: Vec<(Located, Content)> =
            self.new.iter().map(|new| (*new, Content::of(*new))).collect();
        let mut compared = 0;
        for old in &self.old {
            let content = Content::of(*old);
            compared += (1 + content.words.len() + content.phrases.len()) * candidates.len();
            if compared > COMPARED_WORDS_MAX {
                return;
            }
            let found = candidates.iter().filter(|(new, _)| is_still_found(*old, *new));
            let scored = found.filter_map(|(new, other)| Some((content.likeness(other)?, new.place)));
            if let Some((_, place)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                self.pairs.insert(old.place, place);
            }
        }
    }
}

fn is_still_found(old: Located, new: Located) -> bool {
    new.suite.discovery >= old.suite.discovery
}

/// What a test says, without its layout.
struct Content<'s> {
    words: HashSet<&'s str>,
    literals: HashSet<&'s str>,
    /// Each two neighbouring words.
    phrases: HashSet<[&'s str; 2]>,
}

impl<'s> Content<'s> {
    fn of(Located { suite, test, .. }: Located<'s>) -> Self {
        let texts = |range| {
            suite
                .code
                .texts(range)
                .filter(|text| code::is_word(text) || code::is_string(text) || *text == "-")
        };
        let body: Vec<&str> = texts(test.body.clone()).map(code::unquoted).collect();
        Self {
            words: texts(test.whole.clone()).map(code::unquoted).collect(),
            literals: texts(test.body.clone())
                .filter(|text| code::is_literal(text) || *text == "-")
                .map(code::unquoted)
                .collect(),
            phrases: body.windows(2).map(|pair| [pair[0], pair[1]]).collect(),
        }
    }

    /// Returns the share of this test that is in the other, if that is enough to call it the same test. Tests of one
    /// function differ in little but their values, so less will do when all the values are kept.
    fn likeness(&self, other: &Self) -> Option<f64> {
        let shared = self.phrases.iter().filter(|phrase| other.phrases.contains(*phrase)).count();
        let share = shared as f64 / self.phrases.len().max(1) as f64;
        let keeps_values =
            self.literals.len() > 1 && self.literals.iter().all(|value| other.words.contains(value));
        (share >= 0.8 || (keeps_values && share >= 0.2)).then_some(share)
    }
}
