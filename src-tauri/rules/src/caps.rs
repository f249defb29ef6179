//! When a task pauses by itself, and what it then says.

use drover_protocol::{
    CapUse, Hold, MINUTE, Millis, SettingKey,
    display::{count, dollars, duration},
    tally::Tally,
};

use crate::settings::Settings;

const WITHOUT_WORK_MAX: u32 = 10;
const SILENT_TURNS_MAX: u32 = 3;
const MENTIONS_MAX: u32 = 10;
pub const FAILURES_MAX: u32 = 12;
const NEAR: f64 = 0.8;

/// The caps that apply to every task and interrupt a run in flight.
pub const BUDGETS: [(Hold, SettingKey); 4] = [
    (Hold::SpendCap, SettingKey::MaxSpendUsd),
    (Hold::TokenCap, SettingKey::MaxTokens),
    (Hold::RuntimeCap, SettingKey::MaxRuntimeMin),
    (Hold::DailySpendCap, SettingKey::DailySpendUsd),
];

/// The setting to raise. The other pauses end with a plain Resume.
pub fn key_of(hold: Hold) -> Option<SettingKey> {
    match hold {
        Hold::IterationCap => Some(SettingKey::MaxIterations),
        Hold::AuditCap => Some(SettingKey::MaxAcceptChecks),
        _ => BUDGETS.iter().find(|(known, _)| *known == hold).map(|(_, key)| *key),
    }
}

/// `assumed` is whether `used` holds tokens that have no price.
pub fn usage(key: SettingKey, used: f64, limit: f64, assumed: bool) -> CapUse {
    let figure = |amount: f64| match key {
        SettingKey::MaxSpendUsd | SettingKey::DailySpendUsd => dollars(amount),
        SettingKey::MaxRuntimeMin => duration((amount * MINUTE as f64).round() as Millis),
        _ => format!("{amount:.0}"),
    };
    let unit = match key {
        SettingKey::MaxTokens => " tokens",
        SettingKey::MaxIterations => " iterations",
        SettingKey::MaxAcceptChecks => " reopenings",
        _ => "",
    };
    let guess = if assumed { " (a guess)" } else { "" };
    let note = "Tokens of a model with no price count at the dearest mainstream price for its CLI.";
    CapUse {
        key,
        used,
        limit,
        words: format!("{}{guess} of {}{unit}", figure(used), figure(limit)),
        note: assumed.then(|| note.to_owned()),
        near: used >= NEAR * limit,
    }
}

pub fn is_reached(cap: &CapUse) -> bool {
    // A loop may be reopened as often as its setting says.
    if cap.key == SettingKey::MaxAcceptChecks { cap.used > cap.limit } else { cap.used >= cap.limit }
}

/// As much again as the cap allowed, on top of what is used.
pub fn suggestion(cap: &CapUse) -> String {
    let step = if cap.limit < 1.0 { 100.0 } else { 1.0 };
    (((cap.used.max(cap.limit) + cap.limit) * step).round().max(1.0) / step).to_string()
}

pub fn name(key: SettingKey) -> &'static str {
    match key {
        SettingKey::MaxTokens => "token cap",
        SettingKey::MaxRuntimeMin => "cap on working time",
        SettingKey::DailySpendUsd => "daily spend cap",
        SettingKey::MaxIterations => "iteration cap",
        SettingKey::MaxAcceptChecks => "cap on failed checks and audits",
        _ => "spend cap",
    }
}

pub fn warning(cap: &CapUse) -> String {
    format!("Close to the {}: {}.", name(cap.key), cap.words)
}

/// The caps that only a loop has.
pub fn of_loop(tally: &Tally, settings: &Settings) -> Vec<(Hold, CapUse)> {
    let counts = [(Hold::IterationCap, tally.iterations), (Hold::AuditCap, tally.reopened)];
    let cap = |(hold, used): (Hold, u32)| {
        let key = key_of(hold)?;
        Some((hold, usage(key, used.into(), settings.number(key)?, false)))
    };
    counts.into_iter().filter(|_| settings.is_loop()).filter_map(cap).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Iteration,
    /// Finishes an iteration that has been counted, or audits one.
    Sequel,
}

/// What keeps the task's next run from starting, its budgets aside.
pub fn before(next: Next, tally: &Tally, settings: &Settings, awake: Millis) -> Option<Hold> {
    let streaks = &tally.streaks;
    let waited =
        streaks.declined.as_ref().map(|declined| awake.min(declined.until_awake) - declined.since_awake);
    let waited_out =
        waited.zip(settings.span(SettingKey::MaxWaitMin)).is_some_and(|(so_far, max)| so_far >= max);
    let new_turn = next == Next::Iteration && settings.is_loop();
    let talked_out =
        settings.number(SettingKey::MaxTalkTurns).is_some_and(|max| f64::from(streaks.talk) >= max);
    let capped = of_loop(tally, settings).into_iter().find(|(_, cap)| new_turn && is_reached(cap));
    let pauses = [
        (streaks.failures >= FAILURES_MAX, Hold::GaveUp),
        (waited_out, Hold::WaitCap),
        (streaks.mentions > MENTIONS_MAX, Hold::MentionChain),
        (new_turn && streaks.silent.values().any(|turns| *turns >= SILENT_TURNS_MAX), Hold::SilentTurns),
        (new_turn && talked_out, Hold::TalkCap),
        (new_turn && streaks.without_work >= WITHOUT_WORK_MAX, Hold::NoProgress),
    ];
    capped.map(|(hold, _)| hold).or(pauses.into_iter().find(|(reached, _)| *reached).map(|(_, hold)| hold))
}

/// The sentence and the advice for a pause that has no cap to raise.
pub fn streak_words(hold: Hold, tally: &Tally) -> (String, &'static str) {
    let streaks = &tally.streaks;
    let steer = "Read the thread, then send a message that steers it, or resume.";
    match hold {
        Hold::NoProgress => (format!("{WITHOUT_WORK_MAX} iterations in a row changed no file."), steer),
        Hold::TalkCap => {
            (format!("The agents only talked, for {}.", count(streaks.talk as usize, "post")), steer)
        }
        Hold::MentionChain => {
            (format!("Agents woke each other {MENTIONS_MAX} times without a word from you."), steer)
        }
        Hold::SilentTurns => (
            format!(
                "An agent ended {SILENT_TURNS_MAX} turns in a row without using a Drover tool or changing a file."
            ),
            "The task's events name the likely cause. Fix that, then resume.",
        ),
        Hold::GaveUp => (
            format!("{FAILURES_MAX} attempts in a row failed."),
            "The last run has the CLI's own words. Resume to keep trying.",
        ),
        Hold::WaitCap => {
            let why = streaks.declined.as_ref().map_or("", |declined| &declined.why);
            (format!("It has waited as long as max_wait_min allows. {why}"), "Resume starts it anyway.")
        }
        _ => ("The team had no members left.".to_owned(), "Resume once it has one."),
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
            assert_eq!(suggestion(&usage(SettingKey::MaxSpendUsd, used, limit, false)), expected);
        }
    }
}
