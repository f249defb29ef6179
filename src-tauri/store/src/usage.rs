//! Tokens, costs and the user's prices.

use std::collections::BTreeMap;

use drover_model::RunKey;
use drover_protocol::{FailureReason, Rates, Time, Tokens};
use rusqlite::Row;

use crate::{Db, Json, Result, sums::NO_PRACTICE};

pub(crate) const USD: &str = "coalesce(cost_usd, assumed_usd)";

record! {
    pub struct UsageRow in "usage" {
        pub id: i64,
        pub run: RunKey,
        pub model: String,
        pub input: i64,
        pub output: i64,
        pub cache_read: i64,
        pub cache_write: i64,
        /// The CLI's own figure.
        pub reported_usd: Option<f64>,
        /// None while the model has no price.
        pub cost_usd: Option<f64>,
        /// The guess that stands in for it meanwhile.
        pub assumed_usd: f64,
    }
}

impl UsageRow {
    /// The one figure that is shown and that caps count. `USD` is the same in SQL.
    pub fn usd(&self) -> f64 {
        self.cost_usd.unwrap_or(self.assumed_usd)
    }

    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input,
            output: self.output,
            cache_read: self.cache_read,
            cache_write: self.cache_write,
        }
    }
}

impl Db {
    /// How many runs have failed for each reason, the commonest first.
    pub fn failures_since(&self, since: Time) -> Result<Vec<(FailureReason, u32)>> {
        // Asked reason by reason, it needs no sort and no run's row.
        let sql = format!(
            "SELECT count(*) FROM runs INDEXED BY runs_failed
             WHERE state = 'failed' AND ending ->> '$.failed.reason' = ? AND finished_at >= ? AND {NO_PRACTICE}"
        );
        let count = |reason: &FailureReason| Ok((*reason, self.value(&sql, (reason, since))?));
        let mut counts: Vec<(_, u32)> = FailureReason::ALL.iter().map(count).collect::<Result<_>>()?;
        counts.retain(|(_, runs)| *runs > 0);
        counts.sort_by_key(|(reason, runs)| (std::cmp::Reverse(*runs), reason.code()));
        Ok(counts)
    }

    pub fn usage_of(&self, run: RunKey) -> Result<Vec<UsageRow>> {
        self.all("WHERE run = ? ORDER BY model", [run])
    }

    pub fn clear_usage(&self, run: RunKey) -> Result<()> {
        self.execute("DELETE FROM usage WHERE run = ?", [run]).map(drop)
    }

    pub fn usage_on(&self, model: &str) -> Result<Vec<UsageRow>> {
        self.all("WHERE model = ?", [model])
    }

    pub fn models_used(&self) -> Result<Vec<String>> {
        // It hops from one model to the next, where DISTINCT would read every row.
        let sql = "WITH RECURSIVE used(name) AS (SELECT min(model) FROM usage UNION ALL
                       SELECT (SELECT min(model) FROM usage WHERE model > name) FROM used WHERE name IS NOT NULL)
                   SELECT name FROM used WHERE name IS NOT NULL";
        self.rows(sql, (), |row| row.get(0))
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
