//! Tokens, costs and the user's prices.

use std::{collections::BTreeMap, ops::Range};

use drover_protocol::{FailureReason, Millis, Rates, TaskId, Time, Tokens, UsageGroup};
use rusqlite::{Row, params_from_iter};

use crate::{Db, Json, Result};

record! {
    pub struct UsageRow in "usage" {
        pub id: i64,
        pub run: i64,
        pub model: String,
        pub input: i64,
        pub output: i64,
        pub cache_read: i64,
        pub cache_write: i64,
        /// The CLI's own figure.
        pub reported_usd: Option<f64>,
        /// None while the model has no price.
        pub cost_usd: Option<f64>,
        /// What caps count meanwhile.
        pub assumed_usd: f64,
    }
}

impl UsageRow {
    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input,
            output: self.output,
            cache_read: self.cache_read,
            cache_write: self.cache_write,
        }
    }
}

/// Which started runs to add up.
#[derive(Debug, Clone)]
pub enum Among {
    Task(TaskId),
    /// Those that started then, but for the practice agent's.
    Started(Range<Time>),
}

const NO_PRACTICE: &str = "runtime IS NOT (SELECT id FROM runtimes WHERE kind = 'practice')";

/// What some started runs add up to.
#[derive(Debug, Clone, Default)]
pub struct Sums {
    pub key: String,
    pub tokens: Tokens,
    pub priced_usd: Option<f64>,
    pub any_unpriced: bool,
    pub any_partial: bool,
    pub runs: u32,
    pub working_ms: Millis,
}

fn read_sums(row: &Row) -> rusqlite::Result<Sums> {
    // `total` gives a float where `sum` would fail on a CLI's absurd count.
    let count = |column| row.get::<_, f64>(column).map(|total| total as i64);
    Ok(Sums {
        key: row.get(0)?,
        tokens: Tokens { input: count(1)?, output: count(2)?, cache_read: count(3)?, cache_write: count(4)? },
        priced_usd: row.get(5)?,
        any_unpriced: count(6)? > 0,
        any_partial: count(7)? > 0,
        runs: row.get(8)?,
        working_ms: count(9)?,
    })
}

impl Db {
    /// With no `by`, or by day, which only the caller can tell apart, there is at most one row.
    pub fn grouped_sums(&self, among: Among, by: Option<UsageGroup>) -> Result<Vec<Sums>> {
        let key = match by {
            Some(UsageGroup::Agent) => "(SELECT name FROM agents WHERE id = agent)",
            Some(UsageGroup::Model) => "model",
            Some(UsageGroup::Project) => {
                "(SELECT coalesce(name, '(no project)') FROM tasks LEFT JOIN projects ON projects.id = project
                  WHERE tasks.id = task)"
            }
            Some(UsageGroup::Day) | None => "''",
        };
        let (filter, params) = match among {
            Among::Task(task) => ("task = ? AND +started_at IS NOT NULL".to_owned(), vec![task.0]),
            Among::Started(times) => (
                format!("started_at >= ? AND started_at < ? AND {NO_PRACTICE}"),
                vec![times.start.0, times.end.0],
            ),
        };
        // The inner query leaves one row per run and key, so that a run with two models counts once.
        let sql = format!(
            "SELECT key, total(input), total(output), total(cache_read), total(cache_write), sum(cost),
                    total(unpriced), total(usage_partial), count(*), total(working_ms)
             FROM (SELECT {key} AS key, total(input) AS input, total(output) AS output,
                          total(cache_read) AS cache_read, total(cache_write) AS cache_write, sum(cost_usd) AS cost,
                          count(usage.id) > count(cost_usd) AS unpriced, usage_partial, working_ms
                   FROM runs LEFT JOIN usage ON usage.run = runs.id WHERE {filter} GROUP BY runs.id, 1)
             WHERE key IS NOT NULL GROUP BY key"
        );
        self.rows(&sql, params_from_iter(params), read_sums)
    }

    pub fn sums(&self, among: Among) -> Result<Sums> {
        Ok(self.grouped_sums(among, None)?.pop().unwrap_or_default())
    }

    /// When the first run that counts started, at or after `since`.
    pub fn first_start(&self, since: Time) -> Result<Option<Time>> {
        let first =
            format!("SELECT started_at FROM runs WHERE started_at >= ? AND {NO_PRACTICE} ORDER BY 1 LIMIT 1");
        self.value(&format!("SELECT ({first})"), [since])
    }

    /// How many runs have failed for each reason, the commonest first.
    pub fn failures_since(&self, since: Time) -> Result<Vec<(FailureReason, u32)>> {
        let sql = format!(
            "SELECT ending ->> '$.failed.reason', count(*) FROM runs INDEXED BY runs_failed
             WHERE state = 'failed' AND finished_at >= ? AND {NO_PRACTICE} GROUP BY 1 ORDER BY 2 DESC, 1"
        );
        self.rows(&sql, [since], |row| row.try_into())
    }

    pub fn usage_of(&self, run: i64) -> Result<Vec<UsageRow>> {
        self.all("WHERE run = ? ORDER BY model", [run])
    }

    pub fn clear_usage(&self, run: i64) -> Result<()> {
        self.execute("DELETE FROM usage WHERE run = ?", [run]).map(drop)
    }

    pub fn usage_on(&self, model: &str) -> Result<Vec<UsageRow>> {
        self.all("WHERE model = ?", [model])
    }

    pub fn models_used(&self) -> Result<Vec<String>> {
        self.rows("SELECT DISTINCT model FROM usage", (), |row| row.get(0))
    }

    pub fn edited_prices(&self) -> Result<BTreeMap<String, Rates>> {
        let read = |row: &Row| Ok((row.get(0)?, row.get::<_, Json<Rates>>(1)?.0));
        Ok(self.rows("SELECT model, rates FROM prices", (), read)?.into_iter().collect())
    }

    pub fn set_price(&self, model: &str, rates: Option<Rates>) -> Result<()> {
        match rates {
            Some(rates) => self.execute("REPLACE INTO prices VALUES (?, ?)", (model, Json(rates))),
            None => self.execute("DELETE FROM prices WHERE model = ?", [model]),
        }
        .map(drop)
    }
}
