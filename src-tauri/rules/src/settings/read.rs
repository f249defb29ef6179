//! Each setting as the type that it has. There is no way to read one by its key, so a wrong type does not compile.

use drover_protocol::{FolderKind, GateMode, Guard, MINUTE, Millis, SettingKey, SettingSource};

use super::{ASK, OFF, Settings};
use crate::disk::Floor;

/// Makes a method for each plain setting, and a test that it reads the kind of value that the setting takes.
macro_rules! accessors {
    ($($reader:ident for $kinds:pat => $type:ty { $($name:ident: $key:ident,)+ })+) => {
        impl Settings {
            $($(pub fn $name(&self) -> $type { $reader(self.value(SettingKey::$key)) })+)+
        }

        #[test]
        fn each_setting_is_read_as_the_kind_that_it_is() {
            use super::spec::{Kind, spec};
            $($(assert!(matches!(spec(SettingKey::$key).kind, $kinds), stringify!($name));)+)+
        }
    };
}

// A setting that is off reads as `false` or `None`.
accessors! {
    flag for Kind::Choice(["on", OFF]) => bool {
        is_loop: UntilDone,
        is_read_only: ReadOnly,
        plans_first: PlanFirst,
        takes_checkpoints: Checkpoints,
        is_sandboxed: Sandbox,
        is_audited: AuditByAgent,
        allows_credits: PaidOverage,
        skips_while_active: SkipWhileActive,
        closes_unchanged: CloseUnchanged,
    }
    text for Kind::Text | Kind::Agent => Option<&str> {
        default_agent: DefaultAgent,
        base_branch: BaseBranch,
        setup_command: SetupCommand,
        check_command: CheckCommand,
        notify_command: NotifyCommand,
    }
    number for Kind::Dollars | Kind::Limit | Kind::Percent => Option<f64> {
        max_spend_usd: MaxSpendUsd,
        daily_spend_usd: DailySpendUsd,
        max_tokens: MaxTokens,
        max_iterations: MaxIterations,
        max_talk_turns: MaxTalkTurns,
        max_accept_checks: MaxAcceptChecks,
        max_window_percent: MaxWindowPercent,
    }
    number for Kind::Minutes => Option<f64> {
        max_runtime_minutes: MaxRuntimeMin,
    }
    span for Kind::Minutes | Kind::MinutesUpTo(_) => Option<Millis> {
        idle_timeout: IdleTimeoutMin,
        agent_timeout: AgentTimeoutMin,
        reconnect_grace: ReconnectGraceMin,
        max_wait: MaxWaitMin,
        gate_hold: GateHoldMin,
    }
    bytes for Kind::Gigabytes => Option<u64> {
        checkpoint_bytes_max: MaxCheckpointGb,
    }
    list for Kind::Openings => Vec<String> {
        sandbox_openings: SandboxOpen,
    }
    port for Kind::Port => Option<u16> {
        webhook_port: WebhookPort,
    }
}

fn flag(value: &str) -> bool {
    value != OFF
}

fn text(value: &str) -> Option<&str> {
    (value != OFF).then_some(value)
}

fn number(value: &str) -> Option<f64> {
    value.parse().ok()
}

fn span(minutes: &str) -> Option<Millis> {
    number(minutes).map(|minutes| (minutes * MINUTE as f64).round() as Millis)
}

fn bytes(gigabytes: &str) -> Option<u64> {
    number(gigabytes).map(|gigabytes| (gigabytes * 1e9) as u64)
}

fn list(value: &str) -> Vec<String> {
    text(value).map(|items| items.split(',').map(str::to_owned).collect()).unwrap_or_default()
}

fn port(value: &str) -> Option<u16> {
    value.parse().ok()
}

impl Settings {
    pub fn slots(&self) -> usize {
        self.value(SettingKey::MaxConcurrentRuns).parse().unwrap_or(1)
    }

    /// Returns where a task in a project works. A choice made for all projects passes over those that cannot have a
    /// worktree.
    pub fn workspace(&self, in_repository: bool) -> FolderKind {
        let chosen = self.values.get(&SettingKey::Workspace).filter(|(_, value)| value == "worktree");
        let applies = chosen.is_some_and(|(source, _)| in_repository || *source != SettingSource::Global);
        if applies { FolderKind::Worktree } else { FolderKind::InPlace }
    }

    /// Returns the place to propose for a loop or an automation. Such work would hold the project's folder unseen, so
    /// it gets a worktree unless the project has made its own choice.
    pub fn unattended_workspace(&self, in_repository: bool) -> FolderKind {
        let source = self.values.get(&SettingKey::Workspace).map(|(source, _)| *source);
        if in_repository && source != Some(SettingSource::Project) {
            return FolderKind::Worktree;
        }
        self.workspace(in_repository)
    }

    /// Returns the free space that runs must leave, or `None` if they may fill a disk.
    pub fn disk_floor(&self) -> Option<Floor> {
        let bytes = bytes(self.value(SettingKey::MinFreeGb))?;
        let is_chosen = self.is_set(SettingKey::MinFreeGb);
        Some(if is_chosen { Floor::Chosen(bytes) } else { Floor::Default(bytes) })
    }

    /// Returns what one of a batch's `items` may spend. Unless set, it is three even shares of the `budget`, so that a
    /// hard item has room and cannot eat the night.
    pub fn max_item_spend_usd(&self, budget: Option<f64>, items: u32) -> Option<f64> {
        if self.is_set(SettingKey::MaxItemSpendUsd) {
            return number(self.value(SettingKey::MaxItemSpendUsd));
        }
        let Some(budget) = budget else { return number(super::UNATTENDED_SPEND_USD) };
        (items > 1).then(|| budget * (3.0 / f64::from(items)).clamp(0.1, 0.5))
    }

    pub fn gate_mode(&self) -> GateMode {
        self.value(SettingKey::GateMode).parse().unwrap_or(GateMode::Gated)
    }

    /// Returns the time zone, or `None` for the system's.
    pub fn zone(&self) -> Option<drover_protocol::Zone> {
        drover_protocol::Zone::named(self.value(SettingKey::TimeZone))
    }

    /// Says whether the repository is trusted, or `None` until the user has said.
    pub fn trusts_repo(&self) -> Option<bool> {
        Some(self.value(SettingKey::TrustRepoConfig)).filter(|value| *value != ASK).map(|value| value != OFF)
    }

    /// Lists the protections that the user does without. To distrust a project is also to do without its hooks.
    pub fn waived_guards(&self) -> Vec<Guard> {
        let named = self.value(SettingKey::WaivedGuards).split(',').filter_map(|code| code.parse().ok());
        named.chain((self.trusts_repo() == Some(false)).then_some(Guard::ProjectHooks)).collect()
    }
}
