//! The search index, and the list of what it still lacks.
//!
//! It holds only which words a text has. That narrows a search down to a few places, whose text is then read.

use drover_model::RunKey;
use drover_protocol::TaskId;

use crate::{Db, Json, Result, transcript::event_id};

/// One purge removes this many passages. Each word is looked up to be wiped, which is slow.
const PURGE_PASSAGES: u32 = 2;

/// A kind of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A title with its body.
    Task,
    Post,
    /// A transcript.
    Run,
}

/// Some events of one transcript that follow each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Passage {
    pub run: RunKey,
    pub first_seq: u32,
    pub last_seq: u32,
}

impl Source {
    fn code(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Post => "post",
            Self::Run => "run",
        }
    }

    fn table(self) -> &'static str {
        match self {
            Self::Task => "task_words",
            Self::Post => "post_words",
            Self::Run => "transcript_words",
        }
    }
}

fn read_passage(row: &rusqlite::Row) -> rusqlite::Result<Passage> {
    let id: i64 = row.get(0)?;
    Ok(Passage { run: RunKey(id >> 32), first_seq: id as u32, last_seq: row.get(1)? })
}

impl Db {
    /// Lists the ids of the texts that the index lacks, newest first.
    pub fn unindexed(&self, source: Source, limit: u32) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM unindexed WHERE source = ? ORDER BY id DESC LIMIT ?";
        self.rows(sql, (source.code(), limit), |row| row.get(0))
    }

    pub fn mark_indexed(&self, source: Source, id: i64) -> Result<()> {
        self.execute("DELETE FROM unindexed WHERE source = ? AND id = ?", (source.code(), id)).map(drop)
    }

    /// Replaces the words of a task or a post.
    pub fn set_words(&self, source: Source, id: i64, words: &str) -> Result<()> {
        self.execute(&format!("REPLACE INTO {} (rowid, words) VALUES (?, ?)", source.table()), (id, words))
            .map(drop)
    }

    pub fn add_passage(&self, passage: Passage, words: &str) -> Result<()> {
        let sql = "INSERT INTO transcript_words (rowid, words, last_seq) VALUES (?, ?, ?)";
        self.execute(sql, (event_id(passage.run, passage.first_seq), words, passage.last_seq)).map(drop)
    }

    /// Returns the `seq` of the run's last event that is in the index, or 0.
    pub fn last_indexed_seq(&self, run: RunKey) -> Result<u32> {
        let sql = "SELECT coalesce((
            SELECT last_seq FROM transcript_words WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT 1), 0)";
        self.value(sql, (event_id(run, 0), event_id(run, u32::MAX)))
    }

    /// Lists the tasks or posts that match an FTS5 `expression`, newest first.
    pub fn matching(&self, source: Source, expression: &str, limit: u32) -> Result<Vec<i64>> {
        let table = source.table();
        let sql = format!("SELECT rowid FROM {table} WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?");
        self.rows(&sql, (expression, limit), |row| row.get(0))
    }

    /// Lists the words in transcripts that start with `prefix`, or returns `None` if there are more than `limit`.
    pub fn completions(&self, prefix: &str, limit: usize) -> Result<Option<Vec<String>>> {
        let (mut words, mut from) = (Vec::new(), prefix.to_owned());
        while words.len() <= limit {
            // The table has a row for each use of a word, so each word is sought by itself.
            let sql = "SELECT term FROM transcript_vocabulary WHERE term >= ? LIMIT 1";
            let next: Option<String> = self.rows(sql, [&from], |row| row.get(0))?.pop();
            let Some(word) = next.filter(|word| word.starts_with(prefix)) else { return Ok(Some(words)) };
            from = format!("{word} ");
            words.push(word);
        }
        Ok(None)
    }

    /// Gives `visit` the passages that match an FTS5 `expression`, newest first, for as long as it returns true.
    pub fn visit_matching_passages<E: From<crate::Error>>(
        &self,
        expression: &str,
        mut visit: impl FnMut(Passage) -> Result<bool, E>,
    ) -> Result<(), E> {
        let sql =
            "SELECT rowid, last_seq FROM transcript_words WHERE transcript_words MATCH ? ORDER BY rowid DESC";
        let mut statement = self.connection.prepare_cached(sql).map_err(crate::Error::from)?;
        for passage in statement.query_map([expression], read_passage).map_err(crate::Error::from)? {
            if !visit(passage.map_err(crate::Error::from)?)? {
                break;
            }
        }
        Ok(())
    }

    /// Lists the run's passages in which each of `parts` is part of some word, in order.
    pub fn passages_with_parts(&self, run: RunKey, parts: &[&str]) -> Result<Vec<Passage>> {
        let sql = "SELECT rowid, last_seq FROM transcript_words WHERE rowid BETWEEN ? AND ?
                   AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(CAST(words AS BLOB), CAST(value AS BLOB)))
                   ORDER BY rowid";
        self.rows(sql, (event_id(run, 0), event_id(run, u32::MAX), Json(parts)), read_passage)
    }

    /// Takes a task and its posts out of the index. The posts must still be there.
    pub(crate) fn unindex_task(&self, task: TaskId) -> Result<()> {
        for sql in [
            "DELETE FROM task_words WHERE rowid = ?",
            "DELETE FROM post_words WHERE rowid IN (SELECT id FROM posts WHERE task = ?)",
            "DELETE FROM unindexed WHERE source = 'task' AND id = ?",
            "DELETE FROM unindexed WHERE source = 'post' AND id IN (SELECT id FROM posts WHERE task = ?)",
        ] {
            self.execute(sql, [task])?;
        }
        Ok(())
    }

    /// Takes a little of a transcript out of the index, and says whether there may be more.
    pub(crate) fn unindex_some(&self, run: RunKey) -> Result<bool> {
        self.mark_indexed(Source::Run, run.0)?;
        let sql = "DELETE FROM transcript_words
                   WHERE rowid IN (SELECT rowid FROM transcript_words WHERE rowid BETWEEN ? AND ? LIMIT ?)";
        Ok(self.execute(sql, (event_id(run, 0), event_id(run, u32::MAX), PURGE_PASSAGES))?
            == PURGE_PASSAGES as usize)
    }
}
