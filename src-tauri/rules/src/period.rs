//! Where hours, days and months begin and end in a time zone.

use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone, Timelike};
use drover_protocol::{HOUR, MINUTE, Period, Time};

/// A chart has days for a range of up to about three months.
const DAYS_MAX: i64 = 93;

pub fn date(time: Time, zone: &impl TimeZone) -> NaiveDate {
    time.utc().with_timezone(zone).date_naive()
}

/// Some zones change their clocks at midnight, so that it happens twice or not at all.
fn start_of(day: NaiveDate, zone: &impl TimeZone) -> Time {
    let mut quarters = (0..200).map(|count| day.and_time(NaiveTime::MIN) + TimeDelta::minutes(15 * count));
    let first = quarters.find_map(|local| zone.from_local_datetime(&local).earliest());
    Time(first.map_or(0, |time| time.timestamp_millis()))
}

/// The hour, day or month that `time` is in.
pub fn around(time: Time, period: Period, zone: &impl TimeZone) -> Range<Time> {
    let day = date(time, zone);
    let (first, next) = match period {
        Period::Hour => {
            let minute = i64::from(time.utc().with_timezone(zone).minute());
            let start = time + -(minute * MINUTE + time.0.rem_euclid(MINUTE));
            return start..start + HOUR;
        }
        Period::Day => (day, day + Days::new(1)),
        Period::Month => {
            let first = day - Days::new(day.day0().into());
            (first, first + Months::new(1))
        }
    };
    start_of(first, zone)..start_of(next, zone).max(time + 1)
}

/// When the last `days` days began, today included.
pub fn days_back(now: Time, days: u32, zone: &impl TimeZone) -> Time {
    let first = date(now, zone).checked_sub_days(Days::new(days.saturating_sub(1).into()));
    first.filter(|day| day.year() > 1970).map_or(Time(0), |day| start_of(day, zone))
}

/// The steps in which to show the time since `start`.
pub fn to_chart(start: Time, now: Time, today: Time) -> Period {
    match (now - start) / (24 * HOUR) {
        _ if start >= today => Period::Hour,
        ..DAYS_MAX => Period::Day,
        _ => Period::Month,
    }
}

#[cfg(test)]
mod tests {
    use drover_protocol::Zone;

    use super::*;

    fn at(text: &str) -> Time {
        text.to_owned().try_into().unwrap()
    }

    #[test]
    fn periods_follow_the_zone_through_its_clock_changes() {
        for (zone, time, period, start, hours) in [
            ("Asia/Kathmandu", "2026-06-15T12:00:30Z", Period::Hour, "2026-06-15T11:15:00Z", 1),
            ("Asia/Tokyo", "2026-06-15T15:00:00Z", Period::Day, "2026-06-15T15:00:00Z", 24),
            ("Europe/Berlin", "2026-10-25T12:00:00Z", Period::Day, "2026-10-24T22:00:00Z", 25),
            ("America/Santiago", "2026-09-06T12:00:00Z", Period::Day, "2026-09-06T04:00:00Z", 23),
            ("UTC", "2028-02-29T23:59:59Z", Period::Month, "2028-02-01T00:00:00Z", 29 * 24),
        ] {
            assert_eq!(
                around(at(time), period, &Zone::named(zone).unwrap()),
                at(start)..at(start) + hours * HOUR,
                "{zone}"
            );
        }
    }

    #[test]
    fn a_range_of_days_includes_today() {
        let back = |days| days_back(at("2026-03-30T08:00:00Z"), days, &Zone::named("Europe/Berlin").unwrap());
        assert_eq!(
            [1, 7, u32::MAX].map(back),
            [at("2026-03-29T22:00:00Z"), at("2026-03-23T23:00:00Z"), Time(0)]
        );
    }
}
