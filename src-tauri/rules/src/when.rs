//! Times and lengths of time, as people type them in the window and on the command line.
//!
//! An error is a sentence that says what is wrong, or how to write it.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use drover_protocol::{Millis, Time};

use crate::calendar;

const FORMS: &str = "Write it like 09:00, 7am, tomorrow 09:00, 2027-01-31 09:00, 30m, in 2h, or in RFC 3339.";

/// Reads a span such as `2h` or `every 10 min`. A bare number could be seconds or minutes, so it needs a unit.
pub fn interval(text: &str) -> Result<Millis, &'static str> {
    let words = text.trim().to_lowercase();
    let span = humantime::parse_duration(words.trim_start_matches("every ")).ok();
    span.and_then(|span| span.as_millis().try_into().ok())
        .ok_or("Give a span with its unit, such as 30m or 2h.")
}

/// Like [`start_time`], on the clock of the zone with this name.
pub fn start_time_in(text: &str, now: Time, zone: &str) -> Result<Time, String> {
    let zone = calendar::zone(zone).map_err(|problem| problem.to_string())?;
    start_time(text, &now.utc().with_timezone(&zone)).map(|time| Time(time.timestamp_millis()))
}

/// Reads a span from `now`, a time on the clock of its zone, or RFC 3339.
pub fn start_time<Z: TimeZone>(text: &str, now: &DateTime<Z>) -> Result<DateTime<Z>, String> {
    // Programs write these, and one that has just passed means now.
    if let Ok(time) = DateTime::parse_from_rfc3339(text.trim()) {
        return Ok(time.with_timezone(&now.timezone()));
    }
    let words = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let time = match humantime::parse_duration(words.trim_start_matches("in ").trim_start_matches('+')) {
        Ok(span) => TimeDelta::from_std(span).ok().and_then(|span| now.clone().checked_add_signed(span)),
        Err(_) => Some(on_the_clock(&words, now)?),
    };
    time.filter(|time| time.year() < 10_000).ok_or_else(|| "That is too far ahead.".to_owned())
}

/// A local time. With no day, it is the next one to come.
fn on_the_clock<Z: TimeZone>(words: &str, now: &DateTime<Z>) -> Result<DateTime<Z>, String> {
    let today = now.date_naive();
    let (first_day, days, rest) = if let Ok((day, rest)) = NaiveDate::parse_and_remainder(words, "%Y-%m-%d") {
        (day, 1, rest.trim_start_matches('t'))
    } else if let Some(rest) = words.strip_prefix("tomorrow") {
        (today + TimeDelta::days(1), 1, rest)
    } else {
        words.strip_prefix("today").map_or((today, 2, words), |rest| (today, 1, rest))
    };
    let clock = clock(rest).ok_or(FORMS)?;
    let mut local = first_day.iter_days().take(days).map(|day| day.and_time(clock));
    let local = local.find(|local| *local > now.naive_local()).ok_or("That time has passed.")?;
    // An hour that happens twice, when the clocks go back, may be half over.
    let time = now.timezone().from_local_datetime(&local);
    let time = time.clone().earliest().filter(|time| time > now).or(time.latest());
    time.ok_or_else(|| "The clocks skip that time. Choose an earlier or later one.".to_owned())
}

fn clock(text: &str) -> Option<NaiveTime> {
    let mut text = text.trim().trim_start_matches("at ").replace(' ', "").replace('.', ":");
    if !text.contains(':') {
        text = text.replace("am", ":00am").replace("pm", ":00pm");
    }
    ["%H:%M", "%H:%M:%S", "%I:%M%p"].iter().find_map(|format| NaiveTime::parse_from_str(&text, format).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Result<String, String> {
        let now = DateTime::parse_from_rfc3339("2026-12-26T11:30:00+02:00").unwrap();
        start_time(text, &now).map(|time| time.format("%m-%d %H:%M").to_string())
    }

    #[test]
    fn times_are_read_as_people_type_them() {
        for (text, expected) in [
            ("2026-12-27T07:00:00Z", "12-27 09:00"),
            ("2026-12-27 09:00", "12-27 09:00"),
            ("2026-12-27T09:00", "12-27 09:00"),
            ("09:00", "12-27 09:00"),
            ("22.30", "12-26 22:30"),
            (" 7 PM ", "12-26 19:00"),
            ("12am", "12-27 00:00"),
            ("Tomorrow at 12:15", "12-27 12:15"),
            ("at 9.15pm", "12-26 21:15"),
            ("11:30", "12-27 11:30"),
            ("today 15:00", "12-26 15:00"),
            ("2026-12-27 9am", "12-27 09:00"),
            ("in 45 mins", "12-26 12:15"),
            ("2 hrs", "12-26 13:30"),
            ("in 1 day", "12-27 11:30"),
            ("30m", "12-26 12:00"),
            ("30M", "12-26 12:00"),
            ("in 2h", "12-26 13:30"),
            ("in 1 hour 15 min", "12-26 12:45"),
        ] {
            assert_eq!(at(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_doubtful_time_is_refused_with_the_cause() {
        for text in ["", "7", "soon", "25:00", "13pm", "9:75", "2026-12-27", "2027-02-30 09:00", "-5m"] {
            assert_eq!(at(text), Err(FORMS.to_owned()), "{text}");
        }
        assert!(at("2025-12-27 09:00").unwrap_err().contains("passed"));
        assert!(at("today 09:00").unwrap_err().contains("passed"));
        assert!(at("99999999 years").unwrap_err().contains("too far"));
    }

    #[test]
    fn a_time_is_on_the_clock_of_the_zone_that_is_named() {
        let now = Time(DateTime::parse_from_rfc3339("2027-03-13T14:00:00Z").unwrap().timestamp_millis());
        let at = |text, zone| start_time_in(text, now, zone).map(String::from);
        assert_eq!(at("9am", "Asia/Tokyo").unwrap(), "2027-03-14T00:00:00.000Z");
        assert_eq!(at("tomorrow 9am", "America/New_York").unwrap(), "2027-03-14T13:00:00.000Z");
        assert!(at("tomorrow 02:30", "America/New_York").unwrap_err().contains("skip"));
    }

    #[test]
    fn an_interval_needs_a_unit() {
        assert_eq!(
            ["10 min", " Every 2 H ", "1 day"].map(|text| interval(text).unwrap() / 60_000),
            [10, 120, 1440]
        );
        assert!(["", "10", "often", "-5m"].iter().all(|text| interval(text).is_err()));
    }
}
