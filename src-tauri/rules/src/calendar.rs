//! When a cron schedule fires.
//!
//! The expression is matched against local times, which are then placed in the zone: one that a clock change
//! skips at the end of the gap, and one that it repeats at its first occurrence.

use chrono::{Month, NaiveDateTime, TimeDelta, TimeZone};
use croner::{
    Cron,
    parser::{CronParser, Seconds, Year},
};
use drover_protocol::{Problem, Schedule, Time, Zone, display::excerpt};

use crate::text;

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/// No zone sets its clocks back by more.
const CHANGE_MAX: TimeDelta = TimeDelta::hours(3);
const CONTINENTS: [&str; 5] = ["Africa/", "America/", "Asia/", "Europe/", "Pacific/"];
const CRON_CHARS: usize = 500;

pub struct Calendar {
    text: String,
    cron: Cron,
    zone: Zone,
}

pub fn zone(typed: &str) -> Result<Zone, Problem> {
    let name = text::search_key(typed).replace(' ', "_");
    // Only under a continent: Eastern is a zone in both Canada and the US.
    let is_city = |whole: &String| {
        CONTINENTS.iter().any(|continent| whole.starts_with(continent))
            && whole.rsplit_once('/').is_some_and(|(_, city)| city.eq_ignore_ascii_case(&name))
    };
    let by_city = || Zone::named(&Zone::names().into_iter().filter(is_city).min()?);
    Zone::named(&name).or_else(by_city).ok_or_else(|| {
        Problem::invalid(
            format!("“{}” is not a time zone.", excerpt(typed, 60)),
            "Give its IANA name, such as Europe/Berlin, America/New_York or UTC.",
        )
    })
}

impl Calendar {
    pub fn new(cron: &str, zone: &str) -> Result<Self, Problem> {
        let bad = |why: &str| {
            Problem::invalid(
                format!("“{}” is not a schedule: {why}.", excerpt(cron, 60)),
                "Give minute, hour, day, month and weekday, such as “0 9 * * mon-fri” for weekdays at 09:00.",
            )
        };
        let short = |text: String, name: &str| text.replace(&name.to_lowercase(), &name[..3].to_lowercase());
        let months = (1..=12).filter_map(|month| Month::try_from(month).ok()).map(|month| month.name());
        let text = DAYS.into_iter().chain(months).fold(text::key(cron).replace(", ", ","), short);
        if text.len() > CRON_CHARS {
            return Err(bad(&format!("it has over {CRON_CHARS} characters")));
        }
        if !text.starts_with('@') && text.split(' ').count() != 5 {
            return Err(bad("it does not have five fields"));
        }
        let parser =
            CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true);
        let cron =
            parser.build().parse(&text).map_err(|error| bad(error.to_string().trim_end_matches('.')))?;
        let calendar = Self { text, cron, zone: self::zone(zone)? };
        if calendar.after(Time(0)).is_none() {
            return Err(bad("no date matches it"));
        }
        Ok(calendar)
    }

    fn local(&self, time: Time) -> NaiveDateTime {
        time.utc().with_timezone(&self.zone).naive_local()
    }

    fn place(&self, local: NaiveDateTime) -> Option<Time> {
        let time = self.zone.from_local_datetime(&local).earliest();
        let time = time.map(|time| time.to_utc()).or_else(|| self.zone.end_of_gap(&local))?;
        Some(Time(time.timestamp_millis()))
    }

    /// The first slot after `time`.
    pub fn after(&self, time: Time) -> Option<Time> {
        self.cron
            .iter_after(self.local(whole_second(time)))
            .filter_map(|local| self.place(local))
            .find(|slot| *slot > time)
    }

    /// The last slot that is not after `time`.
    pub fn latest(&self, time: Time) -> Option<Time> {
        let start = self.local(whole_second(time)).checked_add_signed(CHANGE_MAX)?;
        self.cron.iter_before(start).filter_map(|local| self.place(local)).find(|slot| *slot <= time)
    }

    pub fn coming(&self, from: Time) -> impl Iterator<Item = Time> {
        std::iter::successors(self.after(from), |slot| self.after(*slot))
    }

    pub fn schedule(&self) -> Schedule {
        let words =
            plain_words(&self.text).unwrap_or_else(|| self.cron.describe().trim_end_matches('.').to_owned());
        Schedule { cron: self.text.clone(), zone: self.zone.name().to_owned(), words }
    }
}

fn whole_second(time: Time) -> Time {
    Time(time.0 - time.0.rem_euclid(1000))
}

/// The common shapes, as people say them.
fn plain_words(cron: &str) -> Option<String> {
    let number = |field: &str| field.parse::<usize>().ok();
    let step = |field: &str, whole: usize| {
        number(field.strip_prefix("*/")?).filter(|step| *step > 1 && whole.is_multiple_of(*step))
    };
    let [minute, hour, day, "*", weekday] = cron.split(' ').collect::<Vec<_>>()[..] else { return None };
    let past = || {
        number(minute).map(|minute| if minute == 0 { String::new() } else { format!(", at {minute} past") })
    };
    let days = match (minute, hour, day, weekday) {
        ("*", "*", "*", "*") => return Some("Every minute".to_owned()),
        (_, "*", "*", "*") => {
            let minutes = step(minute, 60).map(|step| format!("Every {step} minutes"));
            return minutes.or_else(|| Some(format!("Every hour{}", past()?)));
        }
        (_, _, "*", "*") if hour.contains('/') => {
            return Some(format!("Every {} hours{}", step(hour, 24)?, past()?));
        }
        (_, _, "*", "*") => "Every day".to_owned(),
        (_, _, "*", "1-5" | "mon-fri") => "On weekdays".to_owned(),
        (_, _, "*", _) => {
            let named = || DAYS.iter().position(|name| name[..3].eq_ignore_ascii_case(weekday));
            format!("Every {}", DAYS[number(weekday).or_else(named)? % 7])
        }
        (_, _, _, "*") => format!("On day {} of each month", number(day)?),
        _ => return None,
    };
    Some(format!("{days} at {:02}:{:02}", number(hour)?, number(minute)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Time {
        Time::try_from(format!("{text}:00Z")).unwrap()
    }

    #[track_caller]
    fn check(cron: &str, zone: &str, from: &str, expected: &[&str]) {
        let calendar = Calendar::new(cron, zone).unwrap();
        let slots: Vec<_> = calendar.coming(time(from)).take(expected.len()).collect();
        assert_eq!(slots, Vec::from_iter(expected.iter().map(|slot| time(slot))));
        for pair in slots.windows(2) {
            assert_eq!([pair[0], pair[1] + -1].map(|at| calendar.latest(at)), [Some(pair[0]); 2]);
        }
    }

    #[test]
    fn a_skipped_time_fires_when_the_change_is_over() {
        check(
            "30 2 * * *",
            "America/New_York",
            "2027-03-13T00:00",
            &["2027-03-13T07:30", "2027-03-14T07:00", "2027-03-15T06:30"],
        );
        check(
            "0 * * * *",
            "America/New_York",
            "2027-03-14T05:30",
            &["2027-03-14T06:00", "2027-03-14T07:00", "2027-03-14T08:00"],
        );
        check(
            "15 2 * * *",
            "Australia/Lord_Howe",
            "2026-10-03T00:00",
            &["2026-10-03T15:30", "2026-10-04T15:15"],
        );
    }

    #[test]
    fn a_repeated_time_fires_the_first_time_only() {
        check(
            "30 1 * * *",
            "America/New_York",
            "2026-11-01T00:00",
            &["2026-11-01T05:30", "2026-11-02T06:30"],
        );
        check(
            "*/30 * * * *",
            "America/New_York",
            "2026-11-01T04:45",
            &["2026-11-01T05:00", "2026-11-01T05:30", "2026-11-01T07:00"],
        );
    }

    #[test]
    fn schedules_are_read_as_typed_and_put_in_words() {
        for (cron, words) in [
            (" 0  9 * * MON-FRI ", "On weekdays at 09:00"),
            ("* * * * *", "Every minute"),
            ("*/15 * * * *", "Every 15 minutes"),
            ("0 * * * *", "Every hour"),
            ("5 */6 * * *", "Every 6 hours, at 5 past"),
            ("30 2 * * *", "Every day at 02:30"),
            ("0 18 * * 7", "Every Sunday at 18:00"),
            ("0 18 * * Fri", "Every Friday at 18:00"),
            ("0 9 * * Monday-Friday", "On weekdays at 09:00"),
            ("0 8 1 * *", "On day 1 of each month at 08:00"),
        ] {
            let schedule = Calendar::new(cron, " america/sao paulo ").unwrap().schedule();
            assert_eq!((schedule.words.as_str(), schedule.zone.as_str()), (words, "America/Sao_Paulo"));
        }
        check("@Daily", "utc", "2027-01-01T05:00", &["2027-01-02T00:00"]);
        check("0 9, 17 29 February *", "UTC", "2027-01-01T05:00", &["2028-02-29T09:00", "2028-02-29T17:00"]);
    }

    #[test]
    fn a_bad_schedule_is_refused_with_a_good_one() {
        for cron in [
            "",
            "daily",
            "0 9 * *",
            "0 0 9 * * *",
            "61 * * * *",
            "*/0 * * * *",
            "0 0 30 2 *",
            "é * * * *",
            "@reboot",
        ] {
            assert!(Calendar::new(cron, "UTC").err().expect(cron).advice.contains("0 9 * * mon-fri"));
        }
        assert!(Calendar::new("* * * * *", "Mars/Olympus").err().unwrap().advice.contains("Europe/Berlin"));
    }
}
