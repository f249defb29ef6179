//! What each setting means, what it accepts, and which scope's value applies.

use std::collections::BTreeMap;

use drover_protocol::{
    GateMode, MINUTE, Millis, Problem, Setting, SettingKey, SettingSource, TaskKind, display, limits,
};

use crate::text;

pub const OFF: &str = "off";
const UNATTENDED_SPEND_USD: &str = "25";
const ASK: &str = "ask";
/// Keeps every sum of times and counts far from overflow.
const NUMBER_MAX: f64 = 1e7;

#[derive(Clone, Copy)]
enum Kind {
    Count,
    /// A whole number, or `off`.
    Limit,
    /// Or `off`.
    Dollars,
    /// Or `off`.
    Percent,

    /// Or `off`.
    Minutes,
    MinutesUpTo(u32),
    Choice(&'static [&'static str]),
    /// Or `off`.
    Agent,
    /// Or `off`.
    Gigabytes,
    /// Or `off`.
    Port,
    /// A command or a branch, kept as it is typed. Or `off`.
    Text,
}

struct Spec {
    kind: Kind,
    default: &'static str,
    global_only: bool,
    meaning: &'static str,
}

fn spec(key: SettingKey) -> Spec {
    let anywhere = |kind, default, meaning| Spec { kind, default, global_only: false, meaning };
    let global = |kind, default, meaning| Spec { kind, default, global_only: true, meaning };
    match key {
        SettingKey::DefaultAgent => anywhere(
            Kind::Agent,
            OFF,
            "The agent for tasks that name none. When off, the oldest agent whose CLI is available.",
        ),
        SettingKey::MaxConcurrentRuns => global(Kind::Count, "4", "How many runs may work at once."),
        SettingKey::IdleTimeoutMin => anywhere(
            Kind::Minutes,
            "60",
            "Minutes without useful output before a run is ended. Twice as long while a tool is running.",
        ),
        SettingKey::AgentTimeoutMin => anywhere(Kind::Minutes, OFF, "Minutes that one run may take in all."),
        SettingKey::ReconnectGraceMin => {
            anywhere(Kind::Minutes, "180", "Minutes that a queued run waits for its CLI to come back.")
        }
        SettingKey::Workspace => anywhere(
            Kind::Choice(&["in_place", "worktree"]),
            "in_place",
            "Where a task works. In_place: in the project's folder, one run at a time. Worktree: in a git worktree \
             and branch of its own. A task that has started keeps its folder until it is started fresh.",
        ),
        SettingKey::BaseBranch => anywhere(
            Kind::Text,
            OFF,
            "The branch that a new worktree starts from and merges into. When off, the one the project is on.",
        ),
        SettingKey::SetupCommand => anywhere(
            Kind::Text,
            OFF,
            "A shell command that prepares each new worktree, such as npm ci. It may take 30 minutes.",
        ),
        SettingKey::Checkpoints => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Saves the files before and after every run. When off, a run can be neither reviewed nor undone.",
        ),
        SettingKey::MaxCheckpointGb => global(
            Kind::Gigabytes,
            "5",
            "Gigabytes of checkpoints to keep. Past that, the oldest of closed tasks are dropped.",
        ),
        SettingKey::UntilDone => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Gives the agent turn after turn, until its work passes the check and the audit. A team always works so.",
        ),
        SettingKey::CheckCommand => anywhere(
            Kind::Text,
            OFF,
            "A command that Drover itself runs when an agent is done, such as `npm test`. If it fails, a loop goes on.",
        ),
        SettingKey::AuditByAgent => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Whether a loop's result is compared with the task by an auditor in a new session.",
        ),
        SettingKey::MaxSpendUsd => anywhere(
            Kind::Dollars,
            OFF,
            "Estimated US dollars that a task and its sub-tasks may spend. Unless set, 25 for a loop or an automation.",
        ),
        SettingKey::DailySpendUsd => global(
            Kind::Dollars,
            OFF,
            "Estimated US dollars that all tasks may spend in a day. Work goes on at midnight.",
        ),
        SettingKey::MaxTokens => {
            anywhere(Kind::Limit, OFF, "Tokens, cached ones too, that a task and its sub-tasks may use.")
        }
        SettingKey::MaxRuntimeMin => anywhere(
            Kind::Minutes,
            OFF,
            "Minutes that a task and its sub-tasks may work in all. Waits do not count.",
        ),
        SettingKey::MaxIterations => anywhere(Kind::Limit, "50", "Turns that a loop may take."),
        SettingKey::MaxTalkTurns => {
            anywhere(Kind::Limit, "6", "Posts in a row that are only talk before a loop pauses.")
        }
        SettingKey::MaxAcceptChecks => {
            anywhere(Kind::Limit, "3", "How often a failed check or audit may reopen a loop.")
        }
        SettingKey::MaxWaitMin => {
            anywhere(Kind::Minutes, "240", "Minutes that a task may keep declining to start.")
        }
        SettingKey::MaxWindowPercent => anywhere(
            Kind::Percent,
            OFF,
            "The share of a provider's usage window that loops and automations may use, so that some is left for you.",
        ),
        SettingKey::SkipWhileActive => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Skips an automation's firing while its last one is still active.",
        ),
        SettingKey::CloseUnchanged => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Closes an automation's task that ends with nothing changed and nothing asked.",
        ),
        SettingKey::WebhookPort => global(
            Kind::Port,
            OFF,
            "The port on 127.0.0.1 that webhooks listen on. When off, the first webhook picks a free one.",
        ),
        SettingKey::GateMode => anywhere(
            Kind::Choice(&["gated", "strict", "auto"]),
            "gated",
            "When Drover asks first. Gated: before what cannot be undone. Strict: before every command and \
             edit. Auto: never, and it logs what it would have asked.",
        ),
        SettingKey::GateHoldMin => anywhere(
            Kind::MinutesUpTo(limits::GATE_HOLD_MINUTES),
            "15",
            "Minutes that a run waits at a gate before it ends and frees its folder. You can still answer later.",
        ),
        SettingKey::TrustRepoConfig => anywhere(
            Kind::Choice(&[ASK, "on", OFF]),
            ASK,
            "Whether a repository's own agent hooks and MCP servers may run. With ask they do not, until you \
             have answered.",
        ),
        SettingKey::Notifications => global(
            Kind::Choice(&["all", "needs_you", OFF]),
            "all",
            "Desktop notifications. They can leave out work that has completed.",
        ),
        SettingKey::KeepAwake => global(
            Kind::Choice(&["on", "working", OFF]),
            "on",
            "Keeps the machine awake. On: while a run works and, on mains power, through waits that end by \
             themselves. Working: only while a run works.",
        ),
    }
}

fn default(key: SettingKey, unattended: bool) -> &'static str {
    if key == SettingKey::MaxSpendUsd && unattended { UNATTENDED_SPEND_USD } else { spec(key).default }
}

/// The value as it is stored and shown.
pub fn parse(key: SettingKey, source: SettingSource, typed: &str) -> Result<String, Problem> {
    let Spec { kind, global_only, .. } = spec(key);
    if global_only && source != SettingSource::Global {
        return Err(Problem::invalid(
            format!("{key} is one setting for all of Drover."),
            "Set it without a project or task.",
        ));
    }
    let lower = text::key(typed);
    let word = match lower.as_str() {
        "false" | "no" | "none" | "never" => OFF,
        "true" | "yes" => "on",
        other => other,
    };
    let (value, expected) = match kind {
        Kind::Minutes
        | Kind::Agent
        | Kind::Gigabytes
        | Kind::Limit
        | Kind::Dollars
        | Kind::Percent
        | Kind::Port
            if word == OFF =>
        {
            return Ok(OFF.to_owned());
        }
        // `true` and `false` are commands too.
        Kind::Text if ["", OFF].contains(&lower.as_str()) => return Ok(OFF.to_owned()),
        Kind::Text => return text::argument(typed).and_then(|()| text::prose("value", typed.trim())),
        Kind::Gigabytes => (
            gigabytes(word).map(|amount| amount.to_string()),
            "gigabytes above 0, such as 5, 0.5 or 500 MB, or off".to_owned(),
        ),

        Kind::Limit => (
            whole(word).map(|count| count.to_string()),
            "a whole number from 1 up, such as 40, 500k or 2m, or off".to_owned(),
        ),
        Kind::Dollars => {
            let usd = ungrouped(word.replace("usd", "").trim_matches(['$', ' ']))
                .and_then(|digits| number(&digits));
            (
                usd.map(|usd| usd.to_string()),
                "US dollars above 0, with a point for cents, such as 5 or $0.50, or off".to_owned(),
            )
        }
        Kind::Percent => {
            let percent =
                number(word.trim_end_matches('%')).filter(|percent| (1.0..=100.0).contains(percent));
            (percent.map(|percent| percent.to_string()), "a percentage from 1 to 100, or off".to_owned())
        }
        Kind::Port => (
            word.parse::<u16>().ok().filter(|port| *port >= 1024).map(|port| port.to_string()),
            "a port from 1024 to 65535, or off".to_owned(),
        ),
        Kind::Agent => return text::name(typed),
        Kind::Count => {
            let count = number(word).filter(|number| number.fract() == 0.0);
            (count.map(|count| count.to_string()), "a whole number from 1 up".to_owned())
        }
        Kind::Minutes => (
            minutes(word).map(|minutes| minutes.to_string()),
            "minutes above 0, such as 90, 0.5 or 2h, or off".to_owned(),
        ),
        Kind::MinutesUpTo(max) => (
            minutes(word).filter(|minutes| *minutes <= f64::from(max)).map(|minutes| minutes.to_string()),
            format!("minutes above 0 and up to {max}, such as 15 or 30s"),
        ),
        Kind::Choice(choices) => {
            let word = word.replace([' ', '-'], "_");
            (choices.contains(&word.as_str()).then_some(word), format!("one of: {}", choices.join(", ")))
        }
    };
    value.ok_or_else(|| {
        Problem::invalid(
            format!("{key} cannot be “{}”.", display::excerpt(typed, 60)),
            format!("Give {expected}."),
        )
    })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number| *number > 0.0 && *number <= NUMBER_MAX)
}

/// Without the marks between thousands. `None` if one is elsewhere, as "1,5" may mean either 1.5 or 15.
fn ungrouped(text: &str) -> Option<String> {
    let whole = text.split('.').next().unwrap_or(text);
    let grouped = whole.split([',', '_', ' ']).skip(1).all(|group| group.len() == 3);
    (grouped && !text[whole.len()..].contains(',')).then(|| text.replace([',', '_', ' '], ""))
}

fn whole(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale =
        [("", 1.0), ("k", 1e3), ("m", 1e6), ("b", 1e9)].into_iter().find(|(name, _)| *name == unit)?.1;
    let amount = ungrouped(digits.trim())?.parse::<f64>().ok()? * scale;
    ((1.0..=1e15).contains(&amount) && (amount - amount.round()).abs() < 1e-3).then(|| amount.round() as u64)
}

fn minutes(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let amount = number(digits)?;
    match unit {
        "" | "m" | "min" | "mins" | "minute" | "minutes" => Some(amount),
        "h" | "hr" | "hour" | "hours" => Some(amount * 60.0),
        "s" | "sec" | "second" | "seconds" => Some(amount / 60.0),
        _ => None,
    }
}

fn gigabytes(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    match unit {
        "" | "g" | "gb" | "gib" => number(digits),
        "m" | "mb" | "mib" => Some(number(digits)? / 1e3),
        _ => None,
    }
}

/// The settings in force at one scope.
#[derive(Debug, Default)]
pub struct Settings {
    values: BTreeMap<SettingKey, (SettingSource, String)>,
    automated: bool,
}

impl Settings {
    /// Task beats project beats global.
    pub fn resolve(stored: impl IntoIterator<Item = (SettingKey, SettingSource, String)>) -> Self {
        let mut stored: Vec<_> = stored.into_iter().collect();
        stored.sort();
        Self {
            values: stored.into_iter().map(|(key, source, value)| (key, (source, value))).collect(),
            automated: false,
        }
    }

    /// A team always works as a loop. A chat is neither looped nor checked.
    pub fn of_task(mut self, kind: TaskKind, team: bool, automated: bool) -> Self {
        let chat = kind == TaskKind::Chat;
        let forced = [
            (chat, SettingKey::UntilDone, OFF),
            (chat, SettingKey::CheckCommand, OFF),
            (team, SettingKey::UntilDone, "on"),
        ];
        for (_, key, value) in forced.into_iter().filter(|(applies, ..)| *applies) {
            self.values.insert(key, (SettingSource::Task, value.to_owned()));
        }
        Self { automated, ..self }
    }

    /// Whether the task takes runs that nobody has just asked for.
    pub fn is_unattended(&self) -> bool {
        self.automated || self.is_loop()
    }

    fn default_of(&self, key: SettingKey) -> &'static str {
        default(key, key != SettingKey::UntilDone && self.is_unattended())
    }

    fn value(&self, key: SettingKey) -> &str {
        self.values.get(&key).map_or_else(|| self.default_of(key), |(_, value)| value)
    }

    pub fn is_loop(&self) -> bool {
        self.text(SettingKey::UntilDone).is_some()
    }

    /// `None` when it is off.
    pub fn number(&self, key: SettingKey) -> Option<f64> {
        self.value(key).parse().ok()
    }

    /// `None` when it is off.
    pub fn text(&self, key: SettingKey) -> Option<&str> {
        Some(self.value(key)).filter(|value| *value != OFF)
    }

    /// `None` when it is off.
    pub fn span(&self, key: SettingKey) -> Option<Millis> {
        self.value(key).parse::<f64>().ok().map(|minutes| (minutes * MINUTE as f64).round() as Millis)
    }

    pub fn slots(&self) -> usize {
        self.value(SettingKey::MaxConcurrentRuns).parse().unwrap_or(1)
    }

    /// `None` when it is off.
    pub fn checkpoint_bytes_max(&self) -> Option<u64> {
        self.value(SettingKey::MaxCheckpointGb).parse::<f64>().ok().map(|amount| (amount * 1e9) as u64)
    }

    /// A choice made for all projects passes over those that cannot have a worktree.
    pub fn wants_worktree(&self, in_repository: bool) -> bool {
        let chosen = self.values.get(&SettingKey::Workspace).filter(|(_, value)| value == "worktree");
        chosen.is_some_and(|(source, _)| in_repository || *source != SettingSource::Global)
    }

    pub fn gate_mode(&self) -> GateMode {
        self.value(SettingKey::GateMode).parse().unwrap_or(GateMode::Gated)
    }

    /// `None` until the user has said.
    pub fn trusts_repo(&self) -> Option<bool> {
        Some(self.value(SettingKey::TrustRepoConfig)).filter(|value| *value != ASK).map(|value| value != OFF)
    }

    pub fn describe(&self, key: SettingKey) -> Setting {
        let spec = spec(key);
        Setting {
            key,
            value: self.value(key).to_owned(),
            value_in_loop: self.values.get(&key).map_or(default(key, true), |(_, value)| value).to_owned(),
            default: self.default_of(key).to_owned(),
            source: self.values.get(&key).map_or(SettingSource::Default, |(source, _)| *source),
            meaning: spec.meaning.to_owned(),
            choices: match spec.kind {
                Kind::Choice(choices) => choices.iter().map(|choice| (*choice).to_owned()).collect(),
                _ => Vec::new(),
            },
            global_only: spec.global_only,
        }
    }

    /// `working` is whether a run has started; `waiting`, whether a wait will end by itself.
    pub fn wakefulness(&self, working: bool, waiting: bool) -> Wakefulness {
        match self.text(SettingKey::KeepAwake) {
            Some(_) if working => Wakefulness::Always,
            Some("on") if waiting => Wakefulness::OnMains,
            _ => Wakefulness::MaySleep,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wakefulness {
    #[default]
    MaySleep,
    OnMains,
    Always,
}

#[cfg(test)]
mod tests {
    use SettingKey::*;
    use SettingSource::*;

    use super::*;

    #[test]
    fn values_are_read_as_people_type_them() {
        for (key, typed, stored) in [
            (IdleTimeoutMin, " 90 ", "90"),
            (IdleTimeoutMin, "2H", "120"),
            (IdleTimeoutMin, "30 s", "0.5"),
            (IdleTimeoutMin, "OFF\r\n", "off"),
            (MaxConcurrentRuns, "08", "8"),
            (KeepAwake, "False", "off"),
            (Workspace, "In Place", "in_place"),
            (MaxCheckpointGb, "500 MB", "0.5"),
            (SetupCommand, " npm ci &&\r\n  echo 'É  $5' ", "npm ci &&\n  echo 'É  $5'"),
            (SetupCommand, "false", "false"),
            (BaseBranch, " OFF", "off"),
            (MaxSpendUsd, "$5", "5"),
            (MaxSpendUsd, "1,250.50 USD", "1250.5"),
            (MaxTokens, "2.5M", "2500000"),
            (MaxTokens, "20,000,000", "20000000"),
            (MaxWindowPercent, "80 %", "80"),
            (CheckCommand, " false\r\n", "false"),
            (CheckCommand, "make TEST=A", "make TEST=A"),
        ] {
            assert_eq!(parse(key, Global, typed).as_deref(), Ok(stored), "{typed}");
        }
        for typed in ["", "0", "-1", "nan", "inf", "1e99", "1,5", "5 parsecs"] {
            assert!(parse(IdleTimeoutMin, Global, typed).is_err(), "{typed}");
        }
        assert!(parse(GateHoldMin, Global, "off").is_err() && parse(GateHoldMin, Global, "2h").is_err());
        for typed in ["1,5", "€5", "$0", "1.000,50"] {
            assert!(parse(MaxSpendUsd, Global, typed).is_err(), "{typed}");
        }
        assert!(parse(MaxConcurrentRuns, Global, "1.5").is_err());
        assert!(parse(MaxConcurrentRuns, Task, "2").is_err());
    }

    #[test]
    fn every_default_is_a_valid_value() {
        for &key in SettingKey::ALL {
            assert_eq!(parse(key, Global, spec(key).default).as_deref(), Ok(spec(key).default));
        }
    }

    #[test]
    fn the_narrowest_scope_wins_even_when_it_is_off() {
        let stored = [(Task, "off"), (Global, "5"), (Project, "7")];
        let at = |from: usize| {
            Settings::resolve(
                stored[from..].iter().map(|(source, value)| (AgentTimeoutMin, *source, value.to_string())),
            )
        };
        assert_eq!([0, 1, 3].map(|from| at(from).span(AgentTimeoutMin)), [None, Some(7 * MINUTE), None]);
    }
}
