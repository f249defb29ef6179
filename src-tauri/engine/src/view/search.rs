//! Searching. The index names the places that may hold the words, and each is then read to see whether it does. Text
//! that is not in the index yet is read as well, so a search finds what was written a moment ago.

use std::collections::BTreeSet;

use drover_model::{PostId, RunKey, RunRow, TaskRow};
use drover_protocol::{
    Excerpt, Hit, HitPlace, Matches, Search, SearchResults, SearchTranscript, TaskId, TaskKind,
};
use drover_rules::search::{Finder, Messages, Wanted};
use drover_store::{Passage, PostRow, Source};

use super::View;
use crate::{Result, find};

const HITS: u32 = 30;
const HITS_MAX: u32 = 1000;
/// In one transcript.
const MATCHES_MAX: usize = 10_000;
/// A search reads this many texts of each kind that are not in the index, and this many passages of them.
const UNINDEXED_MAX: u32 = 100;
/// It gives up after this many places of one kind that have the words, but not in the order that was asked for.
const NEAR_MISSES_MAX: u32 = 2000;
/// A prefix that stands for more words than this is left to the index.
const COMPLETIONS_MAX: usize = 20;

/// A search that is under way.
struct Searching<'a> {
    view: &'a View<'a>,
    wanted: Wanted,
    limit: usize,
    results: SearchResults,
    /// One hit is enough to lead to a transcript, where finding goes on.
    runs_with_hits: BTreeSet<RunKey>,
}

impl View<'_> {
    pub(super) fn search(&self, Search { text, limit }: Search) -> Result<SearchResults> {
        let Some(wanted) = Wanted::parse(&text)? else { return Ok(SearchResults::default()) };
        let limit = limit.unwrap_or(HITS).min(HITS_MAX) as usize;
        let mut search = Searching {
            view: self,
            wanted,
            limit,
            results: SearchResults::default(),
            runs_with_hits: BTreeSet::new(),
        };
        if let Ok(id) = text.trim().trim_start_matches('#').parse()
            && let Some(task) = search.task(id)?
        {
            search.add(task, HitPlace::Id, Excerpt::default());
        }
        search.in_tasks()?;
        search.in_posts()?;
        search.in_new_events()?;
        search.in_passages()?;
        let mut results = search.results;
        results.more |= results.hits.len() > limit;
        results.hits.truncate(limit);
        Ok(results)
    }

    pub(super) fn search_transcript(
        &self,
        SearchTranscript { run, text }: SearchTranscript,
    ) -> Result<Matches> {
        let run = find::run(self.db, &run)?.id;
        let mut events = Vec::new();
        if let Some(finder) = Finder::new(&text) {
            let rest = Passage { run, first_seq: self.db.last_indexed_seq(run)? + 1, last_seq: u32::MAX };
            for passage in self.db.passages_with_parts(run, &finder.parts())?.into_iter().chain([rest]) {
                let mut finder = finder.clone();
                self.db.visit_entries(run, passage.first_seq - 1, |seq, entry| {
                    if finder.finds(entry) {
                        events.push(seq);
                    }
                    seq < passage.last_seq && events.len() <= MATCHES_MAX
                })?;
                if events.len() > MATCHES_MAX {
                    break;
                }
            }
        }
        let more = events.len() > MATCHES_MAX;
        events.truncate(MATCHES_MAX);
        Ok(Matches { events, more })
    }

    /// Reads the passage that follows the event `after`.
    pub fn passage_after(&self, run: RunKey, after: u32) -> Result<Messages> {
        let mut messages = Messages::default();
        self.db.visit_entries(run, after, |seq, entry| messages.add(seq, entry))?;
        Ok(messages)
    }
}

impl Searching<'_> {
    /// One more than the limit shows that there are more.
    fn is_full(&self) -> bool {
        self.results.hits.len() > self.limit
    }

    fn task(&self, id: TaskId) -> Result<Option<TaskRow>> {
        Ok(self.view.db.task(id)?.filter(|task| task.kind != TaskKind::Trial))
    }

    fn add(&mut self, task: TaskRow, place: HitPlace, excerpt: Excerpt) {
        let (status, TaskRow { id, title, kind, archived, .. }) = (task.standing.status, task);
        self.results.hits.push(Hit { task: id, title, kind, status, archived, place, excerpt });
    }

    fn unindexed(&mut self, source: Source) -> Result<Vec<i64>> {
        let ids = self.view.db.unindexed(source, UNINDEXED_MAX)?;
        self.results.indexing |= ids.len() == UNINDEXED_MAX as usize;
        Ok(ids)
    }

    /// Lists the tasks or posts that may hold the words, newest first.
    fn candidates(&mut self, source: Source, expression: &str) -> Result<Vec<i64>> {
        let limit = self.limit as u32 + NEAR_MISSES_MAX;
        let mut ids = BTreeSet::from_iter(self.view.db.matching(source, expression, limit)?);
        self.results.more |= ids.len() == limit as usize;
        ids.extend(self.unindexed(source)?);
        Ok(ids.into_iter().rev().collect())
    }

    fn in_tasks(&mut self) -> Result<()> {
        let wanted = self.wanted.in_tasks();
        // An old task with the words in its title beats a new one with them in its instruction.
        let mut in_instructions = Vec::new();
        for id in self.candidates(Source::Task, &wanted.expression())? {
            if self.is_full() {
                break;
            }
            let has_room = in_instructions.len() <= self.limit;
            if !has_room && wanted.find(&[&self.view.db.title(TaskId(id))?]).is_none() {
                continue;
            }
            let Some(task) = self.task(TaskId(id))? else { continue };
            let body = self.view.db.body(task.id)?;
            let texts = [task.title.as_str(), &body];
            let Some(found) = wanted.find(&texts) else { continue };
            let excerpt = found.excerpt(texts[found.index]);
            match found.index {
                0 => self.add(task, HitPlace::Title, excerpt),
                _ => in_instructions.push((task, excerpt)),
            }
        }
        for (task, excerpt) in in_instructions {
            self.add(task, HitPlace::Instruction, excerpt);
        }
        Ok(())
    }

    fn in_posts(&mut self) -> Result<()> {
        if self.is_full() {
            return Ok(());
        }
        for id in self.candidates(Source::Post, &self.wanted.expression())? {
            let post: PostRow = self.view.db.get(PostId(id))?;
            if let Some(found) = self.wanted.find(&[&post.text])
                && let Some(task) = self.task(post.task)?
            {
                self.add(task, HitPlace::Post { post: id }, found.excerpt(&post.text));
            }
            if self.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn in_new_events(&mut self) -> Result<()> {
        let mut passages_left = UNINDEXED_MAX;
        for run in self.unindexed(Source::Run)?.into_iter().map(RunKey) {
            let mut after = self.view.db.last_indexed_seq(run)?;
            while !self.is_full() && !self.runs_with_hits.contains(&run) {
                if passages_left == 0 {
                    self.results.indexing = true;
                    return Ok(());
                }
                passages_left -= 1;
                let messages = self.view.passage_after(run, after)?;
                self.in_messages(run, &messages)?;
                if !messages.is_full {
                    break;
                }
                after = messages.last_seq;
            }
        }
        Ok(())
    }

    fn in_passages(&mut self) -> Result<()> {
        if self.is_full() {
            return Ok(());
        }
        let mut misses = 0;
        // If the words cannot be listed, the prefix finds the same.
        let expression =
            self.wanted.expression_with(|prefix| self.view.db.completions(prefix, COMPLETIONS_MAX).ok()?);
        self.view.db.visit_matching_passages(&expression, |passage| {
            if !self.runs_with_hits.contains(&passage.run) {
                let messages = self.read_up_to_hit(&passage)?;
                self.in_messages(passage.run, &messages)?;
                misses += u32::from(!self.runs_with_hits.contains(&passage.run));
            }
            self.results.more |= misses == NEAR_MISSES_MAX;
            Ok(!self.is_full() && misses < NEAR_MISSES_MAX)
        })
    }

    /// Reads a passage, but no further than its first whole message that has all of the words.
    fn read_up_to_hit(&self, passage: &Passage) -> Result<Messages> {
        let mut messages = Messages::default();
        self.view.db.visit_entries(passage.run, passage.first_seq - 1, |seq, entry| {
            let count = messages.list.len();
            let has_room = messages.add(seq, entry);
            let ended = messages.list[..count].last().filter(|it| messages.list.len() > count && !it.is_echo);
            has_room && ended.is_none_or(|message| self.wanted.find(&[&message.text]).is_none())
        })?;
        Ok(messages)
    }

    fn in_messages(&mut self, run: RunKey, messages: &Messages) -> Result<()> {
        let messages = Vec::from_iter(messages.list.iter().filter(|message| !message.is_echo));
        let texts = Vec::from_iter(messages.iter().map(|message| message.text.as_str()));
        let Some(found) = self.wanted.find(&texts) else { return Ok(()) };
        self.runs_with_hits.insert(run);
        let run: RunRow = self.view.db.get(run)?;
        if let Some(task) = self.task(run.task)? {
            let place =
                HitPlace::Transcript { run: run.uuid, seq: messages[found.index].seq_at(found.bytes.start) };
            self.add(task, place, found.excerpt(texts[found.index]));
        }
        Ok(())
    }
}
