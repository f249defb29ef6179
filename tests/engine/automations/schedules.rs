use std::collections::{BTreeMap, BTreeSet};

use chrono::{TimeDelta, Timelike};
use chrono_tz::Tz;

use crate::rig::*;

const DAY: Millis = 24 * HOUR;

fn on_schedule(cron: &str, zone: &str) -> Rig {
    let mut rig = Rig::new();
    rig.automate(|fields| (fields.cron, fields.zone) = (Some(cron.into()), Some(zone.into())));
    rig
}

fn finish_all(rig: &mut Rig) {
    while let Some(task) = rig.working().pop() {
        rig.complete(task);
    }
}

/// Watches a clock on the wall, a quarter of an hour at a time: a slot is when it first shows, or jumps past, a
/// wanted time.
fn slots_by_the_wall_clock(zone: Tz, from: Time, to: Time, wanted: impl Fn(u32, u32) -> bool) -> Vec<Time> {
    let local = |time: Time| time.utc().with_timezone(&zone).naive_local();
    let (mut shown, mut slots) = (local(from), Vec::new());
    for time in (from.0..=to.0).step_by(15 * MINUTE as usize).map(Time) {
        while shown < local(time) {
            shown += TimeDelta::minutes(15);
            if wanted(shown.hour(), shown.minute()) && slots.last() != Some(&time) {
                slots.push(time);
            }
        }
    }
    slots
}

/// Unless it `works`, a paused task makes every firing a skipped one, which costs a tenth of the time.
fn a_year(cron: &str, zone: Tz, works: bool, wanted: impl Fn(u32, u32) -> bool) {
    let (mut rig, mut rng) = (on_schedule(cron, zone.name()), fastrand::Rng::with_seed(zone as u64));
    if !works {
        let task = rig.fire();
        rig.call(PauseTask { task });
        finish_all(&mut rig);
    }
    let (start, mut away, mut fired) = (rig.now, Vec::new(), BTreeMap::new());
    while rig.now - start < 366 * DAY {
        let (left, span) = (rig.now, rng.i64(0..2 * DAY));
        let roll = rng.u32(..300);
        match roll {
            0 => rig.sleep(span),
            1 => rig.quit(),
            2 => rig.crash(),
            _ => rig.advance(rig.wake_in().unwrap().min(rng.i64(MINUTE..DAY))),
        }
        if !rig.is_alive() {
            rig.start_after(if rng.bool() { span } else { 0 });
        }
        away.extend((roll <= 2).then_some((left, rig.now)));
        finish_all(&mut rig);
        for firing in rig.ask(ListFirings { automation: "auto".into(), limit: Some(2) }) {
            if let Some(slot) = firing.slot {
                assert_eq!(firing.result == FiringResult::Completed, works);
                fired.insert(firing.id, (slot, firing.at));
            }
        }
    }
    let slots = slots_by_the_wall_clock(zone, start, rig.now, wanted);
    let mut expected: BTreeSet<_> = slots.iter().map(|slot| (*slot, *slot)).collect();
    for (left, back) in &away {
        let passed: Vec<_> = expected.extract_if(.., |(slot, _)| slot > left && slot <= back).collect();
        expected.extend(passed.last().map(|(slot, _)| (*slot, *back)));
    }

    assert!(fired.len() > 300 && away.len() > 1, "{} firings, {} absences", fired.len(), away.len());
    assert_eq!(fired.values().zip(&expected).find(|(fired, expected)| fired != expected), None);
    assert_eq!(fired.len(), expected.len());
}

macro_rules! in_each_zone {
    ($($name:ident: $zone:ident),+) => {$(
        mod $name {
            #[test]
            fn a_year_of_hourly_slots_fires_each_once() {
                super::a_year("0 * * * *", chrono_tz::Tz::$zone, false, |_, minute| minute == 0);
            }

            /// At times that the clock changes of these zones skip and repeat.
            #[test]
            fn a_year_of_daily_slots_fires_each_once() {
                super::a_year("15 2 * * *", chrono_tz::Tz::$zone, false, |hour, minute| (hour, minute) == (2, 15));
                super::a_year("45 1 * * *", chrono_tz::Tz::$zone, false, |hour, minute| (hour, minute) == (1, 45));
            }
        }
    )+};
}

in_each_zone!(berlin: Europe__Berlin, new_york: America__New_York, lord_howe: Australia__Lord_Howe);

#[test]
fn a_year_of_daily_tasks_completes_each_once() {
    a_year("15 2 * * *", Tz::Europe__Berlin, true, |hour, minute| (hour, minute) == (2, 15));
}

#[test]
fn a_one_minute_schedule_never_runs_two_copies() {
    let mut rig = on_schedule("* * * * *", "UTC");
    rig.advance(4 * MINUTE);
    assert_eq!(rig.results(), ["active", "still_active", "still_active", "still_active"]);
    finish_all(&mut rig);
    rig.advance(MINUTE);
    assert_eq!((rig.results()[0], rig.results()[4], rig.launched.len()), ("completed", "active", 2));
    rig.set(SettingKey::SkipWhileActive, "off");
    rig.advance(MINUTE);
    assert_eq!(rig.results()[5], "active");
}

#[test]
fn a_night_asleep_is_caught_up_on_once_when_the_provider_can_be_reached() {
    let mut rig = on_schedule("0 * * * *", "UTC");
    let start = rig.now;
    rig.sleep(8 * HOUR + 20 * MINUTE);
    assert_eq!(rig.results(), ["missed", "active"]);
    let [missed, fired] = &rig.firings()[..] else { unreachable!() };
    assert!(missed.message.starts_with("7 earlier slots"), "{missed:?}");
    assert_eq!(fired.slot, Some(start + 8 * HOUR));
    rig.fail(fired.task.unwrap(), FailureReason::Unreachable);
    rig.advance(MINUTE);
    finish_all(&mut rig);
    assert_eq!(rig.results(), ["missed", "completed"]);
}

#[test]
fn nine_o_clock_fires_in_its_own_zone_only() {
    let mut rig = on_schedule("0 9 * * *", "Asia/Tokyo");
    rig.advance(DAY);
    let times: Vec<_> = rig.firings().into_iter().map(|firing| String::from(firing.at)).collect();
    assert_eq!(times, ["2026-06-16T00:00:00.000Z"]);
}

#[test]
fn a_clock_that_is_set_back_repeats_no_slot_and_stalls_no_schedule() {
    let mut rig = on_schedule("0 * * * *", "UTC");
    rig.advance(HOUR);
    finish_all(&mut rig);
    rig.sleep(-30 * MINUTE);
    rig.advance(HOUR);
    assert_eq!(rig.results(), ["completed"]);
    rig.sleep(365 * DAY);
    finish_all(&mut rig);
    rig.sleep(-365 * DAY);
    rig.advance(HOUR);
    assert_eq!(rig.results(), ["completed", "missed", "completed", "active"]);
}

#[test]
fn a_pause_is_not_caught_up_on() {
    let mut rig = on_schedule("0 * * * *", "UTC");
    let pause =
        |paused| EditAutomation { automation: " AUTO ".into(), paused: Some(paused), ..Default::default() };
    rig.call(pause(true));
    rig.advance(5 * HOUR + MINUTE);
    assert!(!rig.has_active_work());
    assert_eq!(rig.call(pause(false)).automation.next_at, Some(rig.now + 59 * MINUTE));
    assert!(rig.results().is_empty() && rig.has_active_work());
}
