use drover_model::{RunKey, RunRow};
use drover_protocol::{Entry, Event, Time, limits::MIB};

use crate::{Db, Json, Result};

/// A page ends once it holds this much, so that a reader's memory stays flat.
const PAGE_BYTES: usize = 4 * MIB;
/// One purge removes at most this many events, and stops once it has removed this many bytes.
const PURGE_EVENTS: u32 = 1000;
const PURGE_BYTES: i64 = 4 * MIB as i64;

pub(crate) fn event_id(run: RunKey, seq: u32) -> i64 {
    run.0 << 32 | i64::from(seq)
}

impl Db {
    /// Adds an entry to the transcript, and counts it in `run`, which the caller saves.
    pub fn append(&self, run: &mut RunRow, at: Time, entry: &Entry) -> Result<()> {
        let text = serde_json::to_string(entry)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        run.events += 1;
        run.event_bytes += text.len() as i64;
        self.execute("INSERT INTO events VALUES (?, ?, ?)", (event_id(run.id, run.events), at, text))
            .map(drop)
    }

    /// Up to `limit` events strictly between two sequence numbers, in order. With `from_end` they are the
    /// last ones of that range. Each text is cut to `clip` bytes.
    pub fn events(
        &self,
        run: RunKey,
        between: (u32, u32),
        from_end: bool,
        limit: u32,
        clip: usize,
    ) -> Result<Vec<Event>> {
        let order = if from_end { "DESC" } else { "ASC" };
        let sql =
            format!("SELECT id, at, entry FROM events WHERE id > ? AND id < ? ORDER BY id {order} LIMIT ?");
        let mut statement = self.connection.prepare_cached(&sql)?;
        let mut rows = statement.query((event_id(run, between.0), event_id(run, between.1), limit))?;
        let (mut page, mut bytes) = (Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = rows.next()?
        {
            let (id, Json::<Entry>(mut entry)): (i64, _) = (row.get(0)?, row.get(2)?);
            let mut clipped = false;
            for text in entry.texts_mut() {
                clipped |= text.len() > clip;
                text.truncate(text.floor_char_boundary(clip));
                text.shrink_to_fit();
                bytes += text.len();
            }
            page.push(Event { seq: id as u32, at: row.get(1)?, entry, clipped });
        }
        if from_end {
            page.reverse();
        }
        Ok(page)
    }

    /// Gives `visit` the run's entries after `after`, in order and with their `seq`, for as long as it returns true.
    pub fn visit_entries(
        &self,
        run: RunKey,
        after: u32,
        mut visit: impl FnMut(u32, Entry) -> bool,
    ) -> Result<()> {
        let sql = "SELECT id, entry FROM events WHERE id > ? AND id <= ? ORDER BY id";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query((event_id(run, after), event_id(run, u32::MAX)))?;
        while let Some(row) = rows.next()? {
            if !visit(row.get::<_, i64>(0)? as u32, row.get::<_, Json<Entry>>(1)?.0) {
                break;
            }
        }
        Ok(())
    }

    /// Removes a little of the transcripts of deleted tasks, and says whether there may be more.
    pub fn purge_transcripts(&self) -> Result<bool> {
        let next = "SELECT min(run) FROM purges JOIN runs ON runs.id = run WHERE finished_at IS NOT NULL";
        let Some(run) = self.value::<Option<RunKey>>(next, ())? else { return Ok(false) };
        if self.unindex_some(run)? {
            return Ok(true);
        }
        let (first, last) = (event_id(run, 0), event_id(run, u32::MAX));
        self.execute(
            "DELETE FROM events WHERE id IN (
                SELECT id FROM (
                    SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before FROM (
                        SELECT id, octet_length(entry) AS bytes FROM events WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?
                    )
                ) WHERE bytes_before < ?
            )",
            (first, last, PURGE_EVENTS, PURGE_BYTES),
        )?;
        if !self
            .value::<bool>("SELECT EXISTS (SELECT 1 FROM events WHERE id BETWEEN ? AND ?)", (first, last))?
        {
            self.execute("DELETE FROM purges WHERE run = ?", [run])?;
        }
        Ok(true)
    }
}
