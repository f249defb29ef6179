//! Times and lengths of time.

use std::time::Duration;

use chrono::{Local, NaiveDate};
use drover_protocol::Time;
pub use drover_service::when::interval;

pub fn start_time(text: &str) -> Result<Time, String> {
    drover_service::when::start_time(text, None)
}

/// Reads a start time, or a day. A day stands for its start, which may have passed.
pub fn day_or_time(text: &str) -> Result<Time, String> {
    let day = text.trim().parse::<NaiveDate>().ok();
    let start = day.and_then(|day| {
        (0..3).find_map(|hour| day.and_hms_opt(hour, 0, 0)?.and_local_timezone(Local).earliest())
    });
    // What is looked for comes after the time given, and midnight belongs to the day.
    start.map_or_else(|| start_time(text), |start| Ok(Time(start.timestamp_millis() - 1)))
}

/// The IANA name of the user's time zone.
pub fn own_zone() -> String {
    let named = std::env::var("TZ").ok().map(|name| name.trim_start_matches(':').to_owned());
    let named = named.filter(|name| !name.is_empty() && !name.starts_with('/'));
    named.or_else(|| iana_time_zone::get_timezone().ok()).unwrap_or_else(|| "UTC".to_owned())
}

/// A number of seconds, or a span with units.
pub fn timeout(text: &str) -> Result<Duration, &'static str> {
    let span = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    span.ok_or("Give a number of seconds, or a span such as 30m.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_seconds_unless_they_have_a_unit() {
        assert_eq!(
            ["0.5", "90", "2m"].map(|text| timeout(text).unwrap().as_millis()),
            [500, 90_000, 120_000]
        );
        assert!(["-1", "nan", "1e99", "soon"].iter().all(|text| timeout(text).is_err()));
    }
}
