//! Tokens and costs, added up.

use std::{collections::BTreeSet, ops::Range};

use chrono::Local;
use drover_protocol::{
    FailureCount, GetUsage, Period, Price, Spend, Time, Totals, Usage, UsageGroup, UsageOverTime, UsagePoint,
    UsageRow,
};
use drover_rules::{failure, period, price, text};
use drover_store::{Among, Owner, Sums};

use super::View;
use crate::Result;

const END_OF_TIME: Time = Time(i64::MAX);

/// Calls a function of `period` with the zone that the settings name, or else the system's.
macro_rules! in_zone {
    ($zone:expr, $function:ident($($argument:expr),+)) => {
        match &$zone {
            Some(zone) => period::$function($($argument),+, zone),
            None => period::$function($($argument),+, &Local),
        }
    };
}

fn totals(sums: Sums) -> Totals {
    let Sums { tokens, spend, runs, working_ms, .. } = sums;
    Totals { spend, tokens, runs, working_ms }
}

impl View<'_> {
    pub fn today(&self) -> Result<Range<Time>> {
        self.day_of(self.now)
    }

    pub fn day_of(&self, time: Time) -> Result<Range<Time>> {
        Ok(in_zone!(self.settings(Owner::default())?.zone(), around(time, Period::Day)))
    }

    pub(super) fn totals(&self, among: Among) -> Result<Totals> {
        Ok(totals(self.db.sums(among)?))
    }

    /// What the daily cap counts: all that was reported today, also by a run that began yesterday.
    pub(super) fn spend_today(&self) -> Result<Spend> {
        let (used, runs) =
            (self.db.spent_during(self.today()?)?, self.totals(Among::Started(self.today()?))?);
        Ok(Spend { cost_usd: used.usd, cost_guessed: used.assumed, ..runs.spend })
    }

    /// Dearest first.
    pub(super) fn usage_rows(&self, among: Among, by: UsageGroup) -> Result<Vec<UsageRow>> {
        let mut sums = self.db.grouped_sums(among, Some(by))?;
        sums.sort_by(|a, b| b.spend.cost_usd.total_cmp(&a.spend.cost_usd));
        Ok(sums.into_iter().map(|sums| UsageRow { key: sums.key.clone(), totals: totals(sums) }).collect())
    }

    fn start_of(&self, days: Option<u32>) -> Result<Time> {
        let zone = self.settings(Owner::default())?.zone();
        Ok(days.map_or(Time(0), |days| in_zone!(zone, days_back(self.now, days))))
    }

    /// The days on which a run started, in order.
    fn days_since(&self, mut since: Time) -> Result<Vec<UsageRow>> {
        let (zone, mut rows) = (self.settings(Owner::default())?.zone(), Vec::new());
        while let Some(start) = self.db.first_start(since)? {
            let day = in_zone!(zone, around(start, Period::Day));
            since = day.end;
            let key = in_zone!(zone, date(start)).to_string();
            rows.push(UsageRow { key, totals: self.totals(Among::Started(day))? });
        }
        Ok(rows)
    }

    pub fn usage(&self, GetUsage { by, days }: GetUsage) -> Result<Usage> {
        let since = self.start_of(days)?;
        let among = Among::Started(since..END_OF_TIME);
        let counted =
            |(reason, runs)| FailureCount { reason, title: failure::title(reason).to_owned(), runs };
        Ok(Usage {
            by,
            rows: if by == UsageGroup::Day {
                self.days_since(since)?
            } else {
                self.usage_rows(among.clone(), by)?
            },
            total: self.totals(among)?,
            failures: self.db.failures_since(since)?.into_iter().map(counted).collect(),
        })
    }

    pub fn usage_over_time(&self, GetUsage { by, days }: GetUsage) -> Result<UsageOverTime> {
        let (zone, today) = (self.settings(Owner::default())?.zone(), self.today()?);
        let mut next = match days {
            Some(_) => self.start_of(days)?,
            None => Time(0),
        };
        if next == Time(0) {
            next = self.db.first_start(next)?.map_or(today.start, |first| first.min(today.start));
        }
        let (period, mut points) = (period::to_chart(next, self.now, today.start), Vec::new());
        while next < today.end {
            let Range { start, end } = in_zone!(zone, around(next, period));
            points
                .push(UsagePoint { start, rows: self.usage_rows(Among::Started(start.max(next)..end), by)? });
            next = end;
        }
        Ok(UsageOverTime { period, points })
    }

    pub fn prices(&self) -> Result<Vec<Price>> {
        let edited = self.db.edited_prices()?;
        let used = self.db.models_used()?.into_iter().map(|model| text::key(&model));
        let models: BTreeSet<_> = price::BUNDLED.keys().chain(edited.keys()).cloned().chain(used).collect();
        let price = |model: String| Price {
            rates: price::rates(&model, &edited),
            edited: edited.contains_key(&model),
            model,
        };
        Ok(models.into_iter().map(price).collect())
    }
}
