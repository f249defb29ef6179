//! Reads when a usage limit lifts from a CLI's words, where no field says so.

use chrono::{DateTime, Datelike, FixedOffset, Month, NaiveDate, NaiveTime, TimeDelta, TimeZone, Utc};
use drover_protocol::{HOUR, MINUTE, Millis, SECOND, Time, Zone};

const MARKS: [&str; 4] = ["reset", "try again", "retry", "until"];
/// How far after a mark the time may stand.
const PHRASE_BYTES: usize = 80;
/// A clock time has lost its seconds, so a limit can outlast it a little. That is no reason to wait a day.
const JUST_PASSED: TimeDelta = TimeDelta::minutes(2);
/// Anything later has been misread.
const WAIT_MAX: Millis = 32 * 24 * HOUR;

/// A time with no zone is in `local`, as the CLI runs on this machine.
pub fn from_words(words: &str, now: DateTime<Utc>, local: &impl TimeZone) -> Option<Time> {
    let (lower, start) = (words.to_ascii_lowercase(), Time(now.timestamp_millis()));
    let mut phrases = MARKS.iter().flat_map(|mark| lower.match_indices(mark)).map(|(at, mark)| {
        let from = at + mark.len();
        &words[from..words.floor_char_boundary(from + PHRASE_BYTES)]
    });
    phrases.find_map(|phrase| {
        let lower = phrase.to_ascii_lowercase().replace("a.m", "am").replace("p.m", "pm");
        let parts = parts(&lower);
        let reset = span(&parts).map(|span| start + span).or_else(|| stamp(phrase));
        reset.or_else(|| by_clock(phrase, &parts, now, local)).filter(|reset| *reset - start <= WAIT_MAX)
    })
}

/// Runs of letters and runs of figures: `3:35am` is `3:35` and `am`.
fn parts(text: &str) -> Vec<&str> {
    let class = |byte: &u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit() || b":.".contains(byte));
    let runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b)).flat_map(str::from_utf8);
    runs.map(|run| run.trim_matches(|c: char| !c.is_ascii_alphanumeric()))
        .filter(|run| !run.is_empty())
        .collect()
}

/// `in 2 hours 5 minutes`, `after 1h30m2.5s`.
fn span(parts: &[&str]) -> Option<Millis> {
    let start = parts.iter().take(2).position(|part| ["in", "after"].contains(part))?;
    let rest: Vec<_> = parts[start + 1..].iter().filter(|part| **part != "and").collect();
    let amounts = rest.chunks_exact(2).map_while(|pair| {
        let unit = match *pair[1] {
            "d" | "day" | "days" => 24 * HOUR,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "m" | "min" | "mins" | "minute" | "minutes" => MINUTE,
            "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
            _ => return None,
        };
        Some((pair[0].parse::<f64>().ok()? * unit as f64) as Millis)
    });
    amounts.reduce(Millis::saturating_add)
}

fn stamp(phrase: &str) -> Option<Time> {
    words(phrase).find_map(|word| Time::try_from(word.to_owned()).ok())
}

fn words(phrase: &str) -> impl Iterator<Item = &str> {
    phrase.split(|c: char| c.is_whitespace() || "(),".contains(c)).map(|word| word.trim_end_matches('.'))
}

fn by_clock(phrase: &str, parts: &[&str], now: DateTime<Utc>, local: &impl TimeZone) -> Option<Time> {
    let (at, time) =
        (0..parts.len()).find_map(|at| Some((at, clock(parts[at], parts.get(at + 1).copied())?)))?;
    let day = parts[..at].windows(2).find_map(|pair| {
        Some((pair[0].parse::<Month>().ok()?.number_from_month(), pair[1].parse::<u32>().ok()?))
    });
    let dated = words(phrase).find_map(|word| word.parse::<NaiveDate>().ok());
    let day = day.or(dated.map(|date| (date.month(), date.day())));
    if let Some(offset) = words(phrase).find_map(offset) {
        next(time, day, now, &offset)
    } else if let Some(zone) = words(phrase).find_map(zone) {
        next(time, day, now, &zone)
    } else {
        next(time, day, now, local)
    }
}

/// `3:35 AM`, `3pm` or `15:35`. A bare number is no time.
fn clock(figures: &str, after: Option<&str>) -> Option<NaiveTime> {
    let mut fields = figures.split(':').map(|field| field.parse::<u32>().ok());
    let (hour, minute) = (fields.next()??, fields.next());
    let hour = match after {
        Some(half @ ("am" | "pm")) if (1..=12).contains(&hour) => {
            hour % 12 + if half == "pm" { 12 } else { 0 }
        }
        _ => minute.map(|_| hour)?,
    };
    NaiveTime::from_hms_opt(hour, minute.unwrap_or(Some(0))?, 0)
}

/// `GMT+2`, `UTC-05:30` or `+02:00`.
fn offset(word: &str) -> Option<FixedOffset> {
    let signed = word.trim_start_matches("UTC").trim_start_matches("GMT");
    let (sign, figures) = signed.split_at_checked(1).filter(|(sign, _)| ["+", "-"].contains(sign))?;
    let (hours, minutes) = figures.split_once(':').unwrap_or((figures, "00"));
    format!("{sign}{hours:0>2}:{minutes}").parse().ok()
}

/// People write `PST` in summer too, so an abbreviation stands for a place.
fn zone(word: &str) -> Option<Zone> {
    let name = match word {
        "PT" | "PST" | "PDT" => "America/Los_Angeles",
        "MT" | "MDT" => "America/Denver",
        "CT" | "CDT" => "America/Chicago",
        "ET" | "EST" | "EDT" => "America/New_York",
        "CEST" => "Europe/Berlin",
        "BST" => "Europe/London",
        name => name,
    };
    // In another letter case it is more likely a plain word, such as "met" or "wet".
    Zone::named(name).filter(|zone| zone.name() == name)
}

/// The next time that the clock in `zone` shows `time`, on this month and day if they are given.
fn next(time: NaiveTime, day: Option<(u32, u32)>, now: DateTime<Utc>, zone: &impl TimeZone) -> Option<Time> {
    let dates = (now - JUST_PASSED).with_timezone(zone).date_naive().iter_days().take(366);
    let dates = dates.filter(|date| day.is_none_or(|day| day == (date.month(), date.day())));
    let moments = dates.flat_map(|date| {
        // When the clocks change, a time can come twice, or be skipped.
        let wall = date.and_time(time);
        let found = zone.from_local_datetime(&wall);
        let skipped = || zone.from_local_datetime(&(wall + TimeDelta::hours(1))).earliest();
        [found.clone().earliest().or_else(skipped), found.latest()]
    });
    let moment =
        moments.flatten().map(|moment| moment.to_utc()).find(|moment| *moment > now - JUST_PASSED)?;
    Some(Time(moment.timestamp_millis()))
}
