//! Which agents share a provider, and for how long one is left alone.

use std::collections::BTreeMap;

use drover_protocol::{
    Cause, FailureReason, HOUR, MINUTE, Millis, ModelHold, ProviderHold, Time, UsageWindow, session::Failure,
};

use crate::{settings::Settings, text};

/// The gaps between tries at a provider that cannot be reached. The last one repeats.
const UNREACHABLE_GAPS: [Millis; 5] = [MINUTE, 2 * MINUTE, 4 * MINUTE, 8 * MINUTE, 15 * MINUTE];
/// A reset time that has just passed must not become a tight loop.
const LIMIT_WAIT_MIN: Millis = MINUTE;
/// The ends of the names of variables that choose a key, a sign-in or an endpoint.
const ACCOUNT_VARIABLES: [&str; 8] = [
    "API_KEY",
    "AUTH_TOKEN",
    "BASE_URL",
    "CONFIG_DIR",
    "HOME",
    "COPILOT_GITHUB_TOKEN",
    "USE_BEDROCK",
    "USE_VERTEX",
];

/// Tells apart the accounts of one runtime, without keeping a secret. It is stored, so the hash (FNV-1a) must
/// never change.
pub fn account(env: &BTreeMap<String, String>) -> i64 {
    let chooses = |name: &str| {
        ACCOUNT_VARIABLES.iter().any(|end| name.ends_with(end))
            && (!name.ends_with("_HOME")
                || ["CODEX", "GEMINI", "COPILOT", "XDG"].iter().any(|cli| name.starts_with(cli)))
    };
    let bytes = env
        .iter()
        .filter(|(name, _)| chooses(name))
        .flat_map(|(name, value)| format!("{name}={value}\0").into_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        as i64
}

/// The hold that a failure puts on its provider. `tries` is how many in a row have found it unreachable.
pub fn hold_after(failure: &Failure, tries: u32, settings: &Settings, now: Time) -> Option<ProviderHold> {
    use FailureReason::*;
    let (cause, until) = match failure.reason {
        UsageLimit => {
            (Cause::UsageLimit, failure.reset_at.map_or(now + HOUR, |reset| reset.max(now + LIMIT_WAIT_MIN)))
        }
        Unreachable => (
            Cause::ProviderUnreachable,
            now + UNREACHABLE_GAPS[(tries as usize).min(UNREACHABLE_GAPS.len() - 1)],
        ),
        RuntimeOffline
        | RuntimeRecovery
        | Timeout
        | AgentInactivity
        | Network
        | Overloaded
        | QueuedExpired
        | EnvironmentPrepareFailed
        | SkillBundleUnavailable
        | AgentBlocked
        | IterationLimit
        | GuardLost
        | AgentLooping
        | ApiInvalidRequest
        | ContextOverflow
        | Auth
        | Quota
        | Config
        | Model
        | MissingExecutable
        | UnsupportedVersion
        | Process
        | BadOutput
        | Unknown
        | Cancelled => return None,
    };
    let avoids_credits = cause == Cause::UsageLimit && !settings.allows_credits();
    Some(ProviderHold { cause, since: now, until, words: failure.words.clone(), avoids_credits })
}

/// Whether a hold stops a task with these settings.
pub fn applies(hold: &ProviderHold, settings: &Settings) -> bool {
    !(hold.avoids_credits && settings.allows_credits())
}

/// Whether a limit on `models` is one on `model`. A name with a version stands for that model alone, as
/// `gemini-3-flash-lite` has a limit apart from that of `gemini-3-flash`.
fn covers(models: &str, model: &str) -> bool {
    let (models, model) = (text::key(models), text::key(model));
    let is_one_model = models.contains(|c: char| c.is_ascii_digit()) && !models.ends_with('/');
    if is_one_model {
        model == models || model.ends_with(&format!("/{models}"))
    } else {
        model.contains(&models)
    }
}

/// Until when `model` is held, where `None` is the CLI's default. What an alias or the default stands for is
/// known only once it has met the limit itself, which costs nothing.
pub fn model_held_until(holds: &[ModelHold], model: Option<&str>) -> Option<Time> {
    let applies = |held: &&ModelHold| {
        held.chosen.as_deref() == model || model.is_some_and(|model| covers(&held.models, model))
    };
    holds.iter().filter(applies).map(|held| held.hold.until).max()
}

/// Until when a loop or an automation on `model` leaves the rest of a usage window to the user.
pub fn spared_until(
    windows: &[UsageWindow],
    model: Option<&str>,
    settings: &Settings,
    now: Time,
) -> Option<Time> {
    let max = settings.max_window_percent().filter(|_| settings.is_unattended())?;
    let counts_it = |window: &&UsageWindow| {
        window.models.as_deref().zip(model).is_none_or(|(models, model)| covers(models, model))
    };
    let spent = windows.iter().filter(counts_it).filter(|window| window.used_percent >= max);
    spent.filter_map(|window| window.resets_at).max().filter(|reset| *reset > now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_covers_a_family_a_vendor_or_one_model() {
        for (models, model, covered) in [
            ("opus", "Claude-Opus-5-6[1m]", true),
            ("opus", "sonnet", false),
            ("ai21/", "ai21/jamba", true),
            ("anthropic/", "openai/gpt-5", false),
            ("gemini-3-flash", "google/gemini-3-flash", true),
            ("gemini-3-flash", "gemini-3-flash-lite", false),
        ] {
            assert_eq!(covers(models, model), covered, "{models} {model}");
        }
    }

    #[test]
    fn only_a_key_or_a_sign_in_makes_another_account() {
        let of = |name: &str| account(&BTreeMap::from([(name.to_owned(), "x".to_owned())]));
        let plain = account(&BTreeMap::new());
        assert_eq!(["RUST_LOG", "JAVA_HOME"].map(of), [plain; 2]);
        assert!(
            ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_HOME", "HOME"]
                .iter()
                .all(|name| of(name) != plain)
        );
    }
}
