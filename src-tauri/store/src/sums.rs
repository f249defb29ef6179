//! What runs add up to. A day that is over is added up once, so that a year's usage need not read every run.

use std::ops::Range;

use drover_protocol::{Millis, Spend, TaskId, Time, Tokens, UsageGroup};
use rusqlite::{Params, Row};

use crate::{Db, Result, progress::FAMILY, usage::USD};

/// Which started runs to add up.
#[derive(Debug, Clone)]
pub enum Among {
    Task(TaskId),
    /// A task's and its sub-tasks', which spend from the same caps.
    Family(TaskId),
    /// Those that started then, but for the practice agent's.
    Started(Range<Time>),
}

/// What some started runs add up to.
#[derive(Debug, Clone, Default)]
pub struct Sums {
    pub key: String,
    pub tokens: Tokens,
    pub spend: Spend,
    pub runs: u32,
    pub working_ms: Millis,
}

pub(crate) const NO_PRACTICE: &str = "runtime IS NOT (SELECT id FROM runtimes WHERE kind = 'practice')";

/// `total` gives a float where `sum` would fail on a CLI's absurd count.
const TOTALS: &str = "total(input), total(output), total(cache_read), total(cache_write), total(cost),
                      total(unpriced), total(partial), total(runs), total(working_ms)";
const COLUMNS: &str =
    "key, input, output, cache_read, cache_write, cost, unpriced, partial, runs, working_ms";

fn read_sums(row: &Row) -> rusqlite::Result<Sums> {
    let count = |column| row.get::<_, f64>(column).map(|total| total as i64);
    Ok(Sums {
        key: row.get(0)?,
        tokens: Tokens { input: count(1)?, output: count(2)?, cache_read: count(3)?, cache_write: count(4)? },
        spend: Spend { cost_usd: row.get(5)?, cost_guessed: count(6)? > 0, cost_at_least: count(7)? > 0 },
        runs: count(8)? as u32,
        working_ms: count(9)?,
    })
}

#[derive(Clone, Copy, PartialEq)]
struct Grouping {
    code: &'static str,
    key: &'static str,
    /// Looked up last, as names change.
    label: &'static str,
}

const ALL: Grouping = Grouping { code: "all", key: "''", label: "key" };
const MODEL: Grouping = Grouping { code: "model", key: "coalesce(model, '(no model)')", label: "key" };
const AGENT: Grouping =
    Grouping { code: "agent", key: "agent", label: "(SELECT name FROM agents WHERE id = sums.key)" };
const PROJECT: Grouping = Grouping {
    code: "project",
    key: "(SELECT coalesce(project, 0) FROM tasks WHERE id = task)",
    label: "coalesce((SELECT name FROM projects WHERE id = sums.key), '(no project)')",
};

impl Grouping {
    /// One row for each run and key. A run with two models, and its time, count for the dearer one, so that the rows add
    /// up. `order` is that of the index which `filter` uses, and spares a sort.
    fn runs(self, filter: &str, order: &str) -> String {
        let (key, by_model) = (self.key, if self == MODEL { ", model" } else { "" });
        let dearest =
            format!("(SELECT model FROM usage WHERE run = runs.id ORDER BY {USD} DESC, id LIMIT 1)");
        let counts = if self == MODEL { &format!("(model IS {dearest})") } else { "1" };
        format!(
            "SELECT {key} AS key, total(input) AS input, total(output) AS output, total(cache_read) AS cache_read,
                    total(cache_write) AS cache_write, total({USD}) AS cost, count(usage.id) > count(cost_usd) AS unpriced,
                    usage_partial AS partial, {counts} AS runs, {counts} * working_ms AS working_ms
             FROM runs LEFT JOIN usage ON usage.run = runs.id WHERE {filter} GROUP BY {order}{by_model}"
        )
    }

    fn runs_between(self, from: &str, to: &str) -> String {
        self.runs(
            &format!("started_at >= {from} AND started_at < {to} AND {NO_PRACTICE}"),
            "started_at, runs.id",
        )
    }

    fn days_between(self, from: &str, to: &str) -> String {
        format!(
            "SELECT {COLUMNS} FROM day_sums WHERE grouping = '{}' AND start_at >= {from} AND start_at < {to}",
            self.code
        )
    }
}

fn by_key(rows: &str) -> String {
    format!("SELECT key, {TOTALS} FROM ({rows}) GROUP BY key")
}

impl Db {
    /// With no `by`, or by day, which only the caller can tell apart, there is at most one row.
    pub fn grouped_sums(&self, among: Among, by: Option<UsageGroup>) -> Result<Vec<Sums>> {
        let by = match by {
            Some(UsageGroup::Agent) => AGENT,
            Some(UsageGroup::Model) => MODEL,
            Some(UsageGroup::Project) => PROJECT,
            Some(UsageGroup::Day) | None => ALL,
        };
        let times = match among {
            Among::Task(task) => {
                return self.add_up(by, &by.runs("task = ? AND +started_at IS NOT NULL", "runs.id"), [task]);
            }
            Among::Family(root) => {
                return self.add_up(
                    by,
                    &by.runs(&format!("{FAMILY} AND +started_at IS NOT NULL"), "runs.id"),
                    [root],
                );
            }
            Among::Started(times) => times,
        };
        match self.summed_within(&times)? {
            None => self.add_up(by, &by.runs_between("?1", "?2"), [times.start, times.end]),
            Some(summed) if summed == times => {
                self.add_up(by, &by.days_between("?1", "?2"), [times.start, times.end])
            }
            Some(summed) => {
                let parts =
                    [by.runs_between("?1", "?2"), by.days_between("?2", "?3"), by.runs_between("?3", "?4")];
                self.add_up(
                    by,
                    &parts.join(" UNION ALL "),
                    [times.start, summed.start, summed.end, times.end],
                )
            }
        }
    }

    fn add_up(&self, by: Grouping, rows: &str, params: impl Params) -> Result<Vec<Sums>> {
        let sql = match by {
            ALL => format!("SELECT '', {TOTALS} FROM ({rows}) HAVING count(*) > 0"),
            Grouping { label, .. } => {
                format!(
                    "WITH sums({COLUMNS}) AS ({}) SELECT {label}, {TOTALS} FROM sums GROUP BY 1",
                    by_key(rows)
                )
            }
        };
        self.rows(&sql, params, read_sums)
    }

    pub fn sums(&self, among: Among) -> Result<Sums> {
        Ok(self.grouped_sums(among, None)?.pop().unwrap_or_default())
    }

    /// From the start of the first summed day that lies wholly in `times` to the end of the last.
    fn summed_within(&self, times: &Range<Time>) -> Result<Option<Range<Time>>> {
        let sql = "SELECT min(start_at), max(end_at) FROM day_sums
                   WHERE grouping = 'all' AND start_at >= ?1 AND start_at < ?2 AND end_at <= ?2 HAVING count(*) > 0";
        Ok(self.rows(sql, [times.start, times.end], |row| Ok(row.get(0)?..row.get(1)?))?.pop())
    }

    pub fn last_summed_day(&self) -> Result<Option<Range<Time>>> {
        let sql = "SELECT start_at, end_at FROM day_sums ORDER BY end_at DESC LIMIT 1";
        Ok(self.rows(sql, (), |row| Ok(row.get(0)?..row.get(1)?))?.pop())
    }

    /// No run may have started between the last summed day and this one.
    pub fn sum_day(&self, day: Range<Time>) -> Result<()> {
        [ALL, MODEL, AGENT, PROJECT].into_iter().try_for_each(|by| {
            let sums = by_key(&by.runs_between("?1", "?2"));
            let sql = format!("INSERT INTO day_sums SELECT ?3, ?1, ?2, * FROM ({sums})");
            self.execute(&sql, (day.start, day.end, by.code)).map(drop)
        })
    }

    pub fn forget_summed_days(&self) -> Result<()> {
        self.execute("DELETE FROM day_sums", ()).map(drop)
    }

    /// When the first run that counts started, at or after `since`.
    pub fn first_start(&self, since: Time) -> Result<Option<Time>> {
        let first =
            format!("SELECT started_at FROM runs WHERE started_at >= ? AND {NO_PRACTICE} ORDER BY 1 LIMIT 1");
        self.value(&format!("SELECT ({first})"), [since])
    }
}
