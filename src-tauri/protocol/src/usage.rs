use std::ops::AddAssign;

use crate::{FailureReason, Millis, Time};

codes! {
    #[derive(Default)]
    pub enum UsageGroup {
        #[default]
        Agent = "agent",
        Model = "model",
        Project = "project",
        Day = "day",
    }

    pub enum Period {
        Hour = "hour",
        Day = "day",
        Month = "month",
    }
}

plain! {
    /// Disjoint counts: `input` holds no cached tokens.
    #[derive(Copy, Default, Eq)]
    pub struct Tokens {
        pub input: i64,
        pub output: i64,
        pub cache_read: i64,
        pub cache_write: i64,
    }

    /// An estimate of cost. It is the figure that caps count.
    #[derive(Copy, Default)]
    pub struct Spend {
        pub cost_usd: f64,
        /// Some usage was not reported, so the true figure may be higher.
        pub cost_at_least: bool,
        /// Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
        pub cost_guessed: bool,
    }

    pub struct ModelUsage {
        pub model: String,
        pub tokens: Tokens,
        pub cost_usd: Option<f64>,
    }

    pub struct Totals {
        #[serde(flatten)]
        pub spend: Spend,
        pub tokens: Tokens,
        pub runs: u32,
        pub working_ms: Millis,
    }

    pub struct UsageRow {
        /// The agent, model, project or local date.
        pub key: String,
        #[serde(flatten)]
        pub totals: Totals,
    }

    pub struct Usage {
        pub by: UsageGroup,
        pub rows: Vec<UsageRow>,
        pub total: Totals,
        /// The commonest first.
        pub failures: Vec<FailureCount>,
    }

    pub struct FailureCount {
        pub reason: FailureReason,
        pub title: String,
        pub runs: u32,
    }

    pub struct UsagePoint {
        pub start: Time,
        pub rows: Vec<UsageRow>,
    }

    pub struct UsageOverTime {
        pub period: Period,
        /// One for every period up to now, oldest first.
        pub points: Vec<UsagePoint>,
    }

    /// US dollars per million tokens.
    #[derive(Copy)]
    pub struct Rates {
        pub input: f64,
        pub output: f64,
        pub cache_read: f64,
        pub cache_write: f64,
    }

    pub struct Price {
        pub model: String,
        /// Null for a model that has been used and has no price.
        pub rates: Option<Rates>,
        /// The user set it.
        pub edited: bool,
    }
}

impl Tokens {
    pub fn total(self) -> i64 {
        [self.output, self.cache_read, self.cache_write].into_iter().fold(self.input, i64::saturating_add)
    }

    /// What a running total has grown by since `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        self.zip(earlier, |now, before| now.saturating_sub(before).max(0))
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, i64::saturating_add);
    }
}
