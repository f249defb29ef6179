use std::ops::{Add, Sub};

use chrono::{DateTime, SecondsFormat};
use serde::{Deserialize, Serialize};

/// A length of time, or a reading of a clock that has no calendar, in milliseconds.
pub type Millis = i64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;

/// A wall-clock time: Unix milliseconds in the database, RFC 3339 in JSON.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct Time(pub i64);
sql_wrapper!(Time);

impl Time {
    pub fn utc(self) -> DateTime<chrono::Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }

    /// `None` for a number that no calendar date has, which an agent CLI is free to send.
    pub fn from_unix_seconds(seconds: i64) -> Option<Self> {
        const YEAR_10000: i64 = 253_402_300_800;
        (0..YEAR_10000).contains(&seconds).then(|| Self(seconds * SECOND))
    }
}

impl Add<Millis> for Time {
    type Output = Self;

    fn add(self, span: Millis) -> Self {
        Self(self.0.saturating_add(span))
    }
}

impl Sub for Time {
    type Output = Millis;

    fn sub(self, earlier: Self) -> Millis {
        self.0.saturating_sub(earlier.0)
    }
}

impl TryFrom<String> for Time {
    type Error = chrono::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        DateTime::parse_from_rfc3339(&text).map(|time| Self(time.timestamp_millis()))
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.utc().to_rfc3339_opts(SecondsFormat::Millis, true)
    }
}
