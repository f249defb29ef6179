//! Brings the search index up to date, a little at a time. No step depends on the index, so this is done between steps.

use drover_model::{PostId, RunKey, RunRow};
use drover_protocol::{TaskId, Time};
use drover_rules::search::words_of;
use drover_store::{Db, Durability, Passage, PostRow, Source};

use crate::{Result, view::View};

/// One slice takes up this many tasks or posts, or makes this many passages. That takes some milliseconds.
const TEXTS: u32 = 100;
const PASSAGES: usize = 16;
/// How far down the list to look for a run with a whole passage. It passes over those that are still at work.
const RUNS: u32 = 200;

/// Indexes a slice of the newest text, and says whether there may be more. With nothing to do, it writes nothing.
pub fn next_slice(db: &Db) -> Result<bool> {
    for source in [Source::Task, Source::Post] {
        let ids = db.unindexed(source, TEXTS)?;
        if !ids.is_empty() {
            db.write(Durability::Crash, || ids.into_iter().try_for_each(|id| index_text(db, source, id)))?;
            return Ok(true);
        }
    }
    let runs = db.unindexed(Source::Run, RUNS)?;
    if runs.is_empty() {
        return Ok(false);
    }
    db.write(Durability::Crash, || {
        let mut passages = 0;
        for run in runs {
            while index_passage(db, RunKey(run))? {
                passages += 1;
                if passages == PASSAGES {
                    return Ok(true);
                }
            }
        }
        Ok(passages > 0)
    })
}

fn index_text(db: &Db, source: Source, id: i64) -> Result<()> {
    let texts = match source {
        Source::Post => vec![db.get::<PostRow>(PostId(id))?.text],
        Source::Task | Source::Run => vec![db.title(TaskId(id))?, db.body(TaskId(id))?],
    };
    db.set_words(source, id, &words_of(texts.iter().map(String::as_str)))?;
    Ok(db.mark_indexed(source, id)?)
}

/// Indexes the run's next passage, and says whether it had one. The last waits until the run has ended, as it may grow.
fn index_passage(db: &Db, run: RunKey) -> Result<bool> {
    let (row, after) = (db.get::<RunRow>(run)?, db.last_indexed_seq(run)?);
    let messages = View::new(db, Time::default(), true).passage_after(run, after)?;
    if messages.list.is_empty() || db.task(row.task)?.is_none() {
        db.mark_indexed(Source::Run, run.0)?;
        return Ok(false);
    }
    if !messages.is_full && row.finished().is_none() {
        return Ok(false);
    }
    let words = words_of(messages.list.iter().map(|message| message.text.as_str()));
    db.add_passage(Passage { run, first_seq: after + 1, last_seq: messages.last_seq }, &words)?;
    Ok(true)
}
