//! Times and lengths of time.

use std::time::Duration;

use chrono::{DateTime, Datelike, Local, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use drover_protocol::{Millis, Time};

const FORMS: &str = "Write it like 09:00, 7am, tomorrow 09:00, 2027-01-31 09:00, 30m, in 2h, or in RFC 3339.";

pub fn start_time(text: &str) -> Result<Time, String> {
    parse(text, &Local::now()).map(|time| Time(time.timestamp_millis()))
}

/// Also a day, for its start, which may have passed.
pub fn day_or_time(text: &str) -> Result<Time, String> {
    let day = text.trim().parse::<NaiveDate>().ok();
    let start = day.and_then(|day| {
        (0..3).find_map(|hour| day.and_hms_opt(hour, 0, 0)?.and_local_timezone(Local).earliest())
    });
    // What is looked for comes after the time given, and midnight belongs to the day.
    start.map_or_else(|| start_time(text), |start| Ok(Time(start.timestamp_millis() - 1)))
}

/// A bare number could be seconds or minutes, so it needs a unit.
pub fn interval(text: &str) -> Result<Millis, &'static str> {
    let span = humantime::parse_duration(&text.to_lowercase())
        .ok()
        .and_then(|span| span.as_millis().try_into().ok());
    span.ok_or("Give a span with its unit, such as 30m or 2h.")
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

fn parse<Z: TimeZone>(text: &str, now: &DateTime<Z>) -> Result<DateTime<Z>, String> {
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
        parse(text, &now).map(|time| time.format("%m-%d %H:%M").to_string())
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
        for text in ["", "7", "soon", "25:00", "13pm", "2026-12-27", "2027-02-30 09:00", "-5m"] {
            assert_eq!(at(text), Err(FORMS.to_owned()), "{text}");
        }
        assert!(at("2025-12-27 09:00").unwrap_err().contains("passed"));
        assert!(at("today 09:00").unwrap_err().contains("passed"));
        assert!(at("99999999 years").unwrap_err().contains("too far"));
    }

    #[test]
    fn timeouts_are_seconds_unless_they_have_a_unit() {
        assert_eq!(
            ["0.5", "90", "2m"].map(|text| timeout(text).unwrap().as_millis()),
            [500, 90_000, 120_000]
        );
        assert!(["-1", "nan", "1e99", "soon"].iter().all(|text| timeout(text).is_err()));
    }
}
