//! The limits at which a task pauses by itself, and what it then says.

use drover_model::Tally;
use drover_protocol::{
    CapUse, Cause, MINUTE, Millis, SettingKey,
    display::{count, dollars, duration},
};

use crate::settings::Settings;

const WITHOUT_WORK_MAX: u32 = 10;
const SILENT_TURNS_MAX: u32 = 3;
const MENTIONS_MAX: u32 = 10;
pub const FAILURES_MAX: u32 = 12;
const NEAR: f64 = 0.8;

/// A limit that holds until its setting is raised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    Spend,
    ItemSpend,
    Tokens,
    WorkingTime,
    DailySpend,
    Iterations,
    Reopenings,
}

pub struct CapSpec {
    pub key: SettingKey,
    pub cause: Cause,
    pub name: &'static str,
}

impl Cap {
    pub fn spec(self) -> CapSpec {
        let (key, cause, name) = match self {
            Self::Spend => (SettingKey::MaxSpendUsd, Cause::SpendCap, "spend cap"),
            Self::ItemSpend => (SettingKey::MaxItemSpendUsd, Cause::ItemSpendCap, "spend cap for one item"),
            Self::Tokens => (SettingKey::MaxTokens, Cause::TokenCap, "token cap"),
            Self::WorkingTime => (SettingKey::MaxRuntimeMin, Cause::RuntimeCap, "cap on working time"),
            Self::DailySpend => (SettingKey::DailySpendUsd, Cause::DailySpendCap, "daily spend cap"),
            Self::Iterations => (SettingKey::MaxIterations, Cause::IterationCap, "iteration cap"),
            Self::Reopenings => {
                (SettingKey::MaxAcceptChecks, Cause::AuditCap, "cap on failed checks and audits")
            }
        };
        CapSpec { key, cause, name }
    }
}

/// How much of one cap is used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gauge {
    pub cap: Cap,
    pub used: f64,
    pub limit: f64,
    /// `used` holds tokens that have no price.
    pub guessed: bool,
}

impl Gauge {
    pub fn is_reached(&self) -> bool {
        // A loop may be reopened as often as its setting says.
        if self.cap == Cap::Reopenings { self.used > self.limit } else { self.used >= self.limit }
    }

    /// Suggests a new limit: as much again as the cap allowed, on top of what is used.
    pub fn suggestion(&self) -> String {
        let step = if self.limit < 1.0 { 100.0 } else { 1.0 };
        (((self.used.max(self.limit) + self.limit) * step).round().max(1.0) / step).to_string()
    }

    pub fn warning(&self) -> Option<String> {
        let shown = self.shown();
        let how = if self.used > self.limit { "Over" } else { "Close to" };
        shown.near.then(|| format!("{how} the {}: {}.", self.cap.spec().name, shown.words))
    }

    /// Returns it as clients see it.
    pub fn shown(&self) -> CapUse {
        let Self { cap, used, limit, guessed } = *self;
        let whole: fn(f64) -> String = |amount| format!("{amount:.0}");
        let (figure, unit): (fn(f64) -> String, _) = match cap {
            Cap::Spend | Cap::ItemSpend | Cap::DailySpend => (dollars, ""),
            Cap::WorkingTime => (|minutes| duration((minutes * MINUTE as f64).round() as Millis), ""),
            Cap::Tokens => (whole, " tokens"),
            Cap::Iterations => (whole, " iterations"),
            Cap::Reopenings => (whole, " reopenings"),
        };
        let guess = if guessed { " (a guess)" } else { "" };
        let note = "Tokens of a model with no price count at the dearest mainstream price for its CLI.";
        CapUse {
            key: cap.spec().key,
            used,
            limit,
            words: format!("{}{guess} of {}{unit}", figure(used), figure(limit)),
            note: guessed.then(|| note.to_owned()),
            near: used >= NEAR * limit,
        }
    }
}

/// Measures the caps that only a loop has.
pub fn of_loop(tally: &Tally, settings: &Settings) -> Vec<Gauge> {
    if !settings.is_loop() {
        return Vec::new();
    }
    let gauge = |cap, used: u32, limit: Option<f64>| {
        Some(Gauge { cap, used: used.into(), limit: limit?, guessed: false })
    };
    let iterations = gauge(Cap::Iterations, tally.iterations, settings.max_iterations());
    let reopenings = gauge(Cap::Reopenings, tally.reopened, settings.max_accept_checks());
    iterations.into_iter().chain(reopenings).collect()
}

/// Too much of one thing in a row. Any word from the user ends it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Streak {
    Failures,
    Waits,
    Mentions,
    SilentTurns,
    Talk,
    NoProgress,
    DiskFills,
}

/// Work that frees its space whenever it is ended could otherwise fill the disk for ever.
const DISK_FILLS_MAX: u32 = 3;

/// Lists the streaks that have reached their limits. Some hold up only a loop's `new_turn`.
pub fn streaks(new_turn: bool, tally: &Tally, settings: &Settings, awake: Millis) -> Vec<Streak> {
    let streaks = &tally.streaks;
    let waited =
        streaks.declined.as_ref().map(|declined| awake.min(declined.until_awake) - declined.since_awake);
    let waited_out = waited.zip(settings.max_wait()).is_some_and(|(so_far, max)| so_far >= max);
    let talked_out = settings.max_talk_turns().is_some_and(|max| f64::from(streaks.talk) >= max);
    let all = [
        (Streak::Failures, streaks.failures >= FAILURES_MAX),
        (Streak::DiskFills, streaks.disk_fills >= DISK_FILLS_MAX),
        (Streak::Waits, waited_out),
        (Streak::Mentions, streaks.mentions > MENTIONS_MAX),
        (Streak::SilentTurns, new_turn && streaks.silent.values().any(|turns| *turns >= SILENT_TURNS_MAX)),
        (Streak::Talk, new_turn && talked_out),
        (Streak::NoProgress, new_turn && streaks.without_work >= WITHOUT_WORK_MAX),
    ];
    all.into_iter().filter(|(_, reached)| *reached).map(|(streak, _)| streak).collect()
}

impl Streak {
    /// Returns its reason, its sentence and its advice.
    pub fn words(self, tally: &Tally) -> (Cause, String, &'static str) {
        let streaks = &tally.streaks;
        let steer = "Read the thread, then send a message that steers it, or resume.";
        match self {
            Self::NoProgress => {
                (Cause::NoProgress, format!("{WITHOUT_WORK_MAX} iterations in a row changed no file."), steer)
            }
            Self::Talk => (
                Cause::TalkCap,
                format!("The agents only talked, for {}.", count(streaks.talk as usize, "post")),
                steer,
            ),
            Self::Mentions => (
                Cause::MentionChain,
                format!("Agents woke each other {MENTIONS_MAX} times without a word from you."),
                steer,
            ),
            Self::SilentTurns => (
                Cause::SilentTurns,
                format!(
                    "An agent ended {SILENT_TURNS_MAX} turns in a row without using a Drover tool or changing a file."
                ),
                "The task's events name the likely cause. Fix that, then resume.",
            ),
            Self::Failures => (
                Cause::GaveUp,
                format!("{FAILURES_MAX} attempts in a row failed."),
                "The last run has the CLI's own words. Resume to keep trying.",
            ),
            Self::DiskFills => (
                Cause::DiskCap,
                format!("Its disk was nearly full {DISK_FILLS_MAX} times in a row while it worked."),
                "See in the transcript what writes so much. Then send a message that steers it, or make room and resume.",
            ),
            Self::Waits => {
                let why = streaks.declined.as_ref().map_or("", |declined| &declined.why);
                (
                    Cause::WaitCap,
                    format!("It has waited as long as max_wait_min allows. {why}"),
                    "Resume starts it anyway.",
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggestion_is_above_what_is_used_and_reads_well() {
        for (used, limit, expected) in
            [(25.13, 25.0, "50"), (0.013, 0.01, "0.02"), (90.0, 5.0, "95"), (0.002, 0.001, "0.01")]
        {
            assert_eq!(Gauge { cap: Cap::Spend, used, limit, guessed: false }.suggestion(), expected);
        }
    }
}
