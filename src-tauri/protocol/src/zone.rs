//! The world's time zones, for `chrono`.
//!
//! The rules come from `jiff`, which keeps them as plain bytes. `chrono-tz` keeps them as tables with a megabyte of
//! pointers, which every process of Drover's would have to fill in before it could start.

use chrono::{
    DateTime, FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Utc,
};
use jiff::{
    Timestamp,
    tz::{self, AmbiguousOffset, AmbiguousTimestamp, TimeZoneDatabase},
};

/// A zone of the IANA database, in the version that is built into Drover.
#[derive(Debug, Clone)]
pub struct Zone(tz::TimeZone);

/// How far a zone is from UTC at some moment.
#[derive(Debug, Clone)]
pub struct ZoneOffset {
    zone: Zone,
    offset: tz::Offset,
}

impl Zone {
    /// Finds a zone by its whole name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name().is_some()).map(Self)
    }

    /// Lists every zone's name.
    pub fn names() -> Vec<String> {
        TimeZoneDatabase::bundled().available().map(|name| name.to_string()).collect()
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or_default()
    }

    /// Returns when the clocks jump, if they skip this local time.
    pub fn end_of_gap(&self, local: &NaiveDateTime) -> Option<DateTime<Utc>> {
        let moment = self.moments_at(local);
        let AmbiguousOffset::Gap { .. } = moment.offset() else { return None };
        let jump = self.0.following(moment.earlier().ok()?).next()?;
        DateTime::from_timestamp(jump.timestamp().as_second(), 0)
    }

    fn moments_at(&self, local: &NaiveDateTime) -> AmbiguousTimestamp {
        self.0.to_ambiguous_timestamp(tz::Offset::UTC.to_datetime(timestamp(local)))
    }

    fn with(&self, offset: tz::Offset) -> ZoneOffset {
        ZoneOffset { zone: self.clone(), offset }
    }
}

/// Reads a date and time as one in UTC. A year beyond 9999 has the offset of the last one that is known.
fn timestamp(time: &NaiveDateTime) -> Timestamp {
    let second = time.and_utc().timestamp();
    Timestamp::from_second(second).unwrap_or(if second < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

impl Offset for ZoneOffset {
    fn fix(&self) -> FixedOffset {
        FixedOffset::east_opt(self.offset.seconds()).unwrap_or(Utc.fix())
    }
}

impl TimeZone for Zone {
    type Offset = ZoneOffset;

    fn from_offset(offset: &ZoneOffset) -> Self {
        offset.zone.clone()
    }

    fn offset_from_local_datetime(&self, local: &NaiveDateTime) -> MappedLocalTime<ZoneOffset> {
        match self.moments_at(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => MappedLocalTime::Single(self.with(offset)),
            AmbiguousOffset::Fold { before, after } => {
                MappedLocalTime::Ambiguous(self.with(before), self.with(after))
            }
            AmbiguousOffset::Gap { .. } => MappedLocalTime::None,
        }
    }

    fn offset_from_utc_datetime(&self, utc: &NaiveDateTime) -> ZoneOffset {
        self.with(self.0.to_offset(timestamp(utc)))
    }

    fn offset_from_local_date(&self, local: &NaiveDate) -> MappedLocalTime<ZoneOffset> {
        self.offset_from_local_datetime(&local.and_time(NaiveTime::MIN))
    }

    fn offset_from_utc_date(&self, utc: &NaiveDate) -> ZoneOffset {
        self.offset_from_utc_datetime(&utc.and_time(NaiveTime::MIN))
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use chrono_tz::{GapInfo, TZ_VARIANTS};

    use super::*;

    /// Format 1 has stored these names, in schedules and in the settings.
    #[test]
    fn every_zone_that_a_release_knew_keeps_its_name() {
        for known in TZ_VARIANTS {
            let found = Zone::named(&known.name().to_lowercase());
            assert_eq!(found.as_ref().map(Zone::name), Some(known.name()));
        }
        for other in ["", "Mars/Olympus", "Etc/Unknown", "../UTC", "Europe"] {
            assert!(Zone::named(other).is_none(), "{other}");
        }
    }

    #[test]
    fn every_quarter_hour_of_a_year_is_placed_as_another_library_does() {
        let start = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap().and_time(NaiveTime::MIN);
        for name in ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca"] {
            let (ours, theirs) = (Zone::named(name).unwrap(), name.parse::<chrono_tz::Tz>().unwrap());
            let mut gaps = 0;
            for time in (0..366 * 96).map(|quarter| start + TimeDelta::minutes(15 * quarter)) {
                assert_eq!(
                    ours.from_utc_datetime(&time).naive_local(),
                    theirs.from_utc_datetime(&time).naive_local()
                );
                let placed = theirs.from_local_datetime(&time).map(|time| time.to_utc());
                assert_eq!(
                    ours.from_local_datetime(&time).map(|time| time.to_utc()),
                    placed,
                    "{name} {time}"
                );
                let end = GapInfo::new(&time, &theirs).and_then(|gap| gap.end).map(|end| end.to_utc());
                assert_eq!(ours.end_of_gap(&time), end, "{name} {time}");
                gaps += usize::from(end.is_some());
            }
            assert!(gaps > 0, "{name}");
        }
    }

    #[test]
    fn the_first_and_last_times_have_an_offset() {
        let zone = Zone::named("Asia/Tokyo").unwrap();
        assert_eq!(zone.offset_from_utc_datetime(&NaiveDateTime::MAX).fix().local_minus_utc(), 9 * 3600);
        assert!(zone.offset_from_local_datetime(&NaiveDateTime::MIN).single().is_some());
    }
}
