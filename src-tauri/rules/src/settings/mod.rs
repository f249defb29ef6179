//! Which scope's value of a setting applies.

mod parse;
mod read;
mod spec;

use std::collections::BTreeMap;

use drover_protocol::{Setting, SettingKey, SettingSource, TaskKind};
pub use parse::parse;
use spec::{Kind, spec};

pub const OFF: &str = "off";
const UNATTENDED_SPEND_USD: &str = "25";
const ASK: &str = "ask";
const SYSTEM: &str = "system";

fn default(key: SettingKey, unattended: bool) -> &'static str {
    if key == SettingKey::MaxSpendUsd && unattended { UNATTENDED_SPEND_USD } else { spec(key).default }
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

    /// A team always works as a loop. A chat or an Ask is neither looped nor checked.
    pub fn of_task(mut self, kind: TaskKind, team: bool, automated: bool) -> Self {
        let (chat, ask) = (kind == TaskKind::Chat, self.is_read_only());
        let forced = [
            (chat || ask, SettingKey::UntilDone, OFF),
            (chat || ask, SettingKey::CheckCommand, OFF),
            (ask, SettingKey::Workspace, "in_place"),
            (team && !ask, SettingKey::UntilDone, "on"),
        ];
        for (_, key, value) in forced.into_iter().filter(|(applies, ..)| *applies) {
            self.values.insert(key, (SettingSource::Task, value.to_owned()));
        }
        Self { automated, ..self }
    }

    /// Proposing a plan takes one turn, and leaves nothing to check.
    pub fn while_planning(mut self) -> Self {
        for key in [SettingKey::UntilDone, SettingKey::CheckCommand] {
            self.values.insert(key, (SettingSource::Task, OFF.to_owned()));
        }
        self
    }

    /// A batch has a worktree and a loop's budget. Its own agent only answers messages.
    pub fn of_batch(self) -> Self {
        Self { automated: true, ..self.in_worktree(OFF) }
    }

    /// An item is a loop in a worktree.
    pub fn of_item(self) -> Self {
        self.in_worktree("on")
    }

    fn in_worktree(mut self, until_done: &str) -> Self {
        for (key, value) in [
            (SettingKey::Workspace, "worktree"),
            (SettingKey::ReadOnly, OFF),
            (SettingKey::UntilDone, until_done),
        ] {
            self.values.insert(key, (SettingSource::Task, value.to_owned()));
        }
        self
    }

    /// Says whether the user has given the setting a value at any scope, even `off`.
    pub fn is_set(&self, key: SettingKey) -> bool {
        self.values.contains_key(&key)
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

    pub fn source(&self, key: SettingKey) -> SettingSource {
        self.values.get(&key).map_or(SettingSource::Default, |(source, _)| *source)
    }

    /// `wider` are the settings of the scope that these inherit from.
    pub fn describe(&self, key: SettingKey, wider: &Self) -> Setting {
        let spec = spec(key);
        Setting {
            key,
            value: self.value(key).to_owned(),
            value_in_loop: self.values.get(&key).map_or(default(key, true), |(_, value)| value).to_owned(),
            default: self.default_of(key).to_owned(),
            inherited: wider.values.get(&key).map_or(self.default_of(key), |(_, value)| value).to_owned(),
            source: self.source(key),
            meaning: spec.meaning.to_owned(),
            choices: match spec.kind {
                Kind::Choice(choices) => choices.iter().map(|choice| (*choice).to_owned()).collect(),
                _ => Vec::new(),
            },
            global_only: spec.global_only,
        }
    }

    /// Decides whether the machine is kept awake. `working` is whether a run has started; `waiting`, whether a wait will end by itself.
    pub fn wakefulness(&self, working: bool, waiting: bool) -> Wakefulness {
        match self.value(SettingKey::KeepAwake) {
            "on" | "working" if working => Wakefulness::Always,
            "on" if waiting => Wakefulness::OnMains,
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
    use drover_protocol::MINUTE;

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
            (TimeZone, " são paulo", "America/Sao_Paulo"),
            (TimeZone, "Local", "system"),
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
        assert_eq!([0, 1, 3].map(|from| at(from).agent_timeout()), [None, Some(7 * MINUTE), None]);
    }
}
