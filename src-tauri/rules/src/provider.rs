//! Which agents share a provider, and for how long one is left alone.

use std::collections::BTreeMap;

use drover_protocol::{
    Cause, FailureReason, HOUR, MINUTE, Millis, ProviderHold, SettingKey, Time, UsageWindow, session::Failure,
};

use crate::settings::Settings;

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
pub fn hold_after(failure: &Failure, tries: u32, now: Time) -> Option<ProviderHold> {
    let (cause, until) = match failure.reason {
        FailureReason::UsageLimit => {
            (Cause::UsageLimit, failure.reset_at.map_or(now + HOUR, |reset| reset.max(now + LIMIT_WAIT_MIN)))
        }
        FailureReason::Unreachable => (
            Cause::ProviderUnreachable,
            now + UNREACHABLE_GAPS[(tries as usize).min(UNREACHABLE_GAPS.len() - 1)],
        ),
        _ => return None,
    };
    Some(ProviderHold { cause, since: now, until, words: failure.words.clone() })
}

/// Until when a loop or an automation leaves the rest of a usage window to the user.
pub fn spared_until(windows: &[UsageWindow], settings: &Settings, now: Time) -> Option<Time> {
    let max = settings.number(SettingKey::MaxWindowPercent).filter(|_| settings.is_unattended())?;
    let spent = windows.iter().filter(|window| window.used_percent >= max);
    spent.filter_map(|window| window.resets_at).max().filter(|reset| *reset > now)
}

#[cfg(test)]
mod tests {
    use super::*;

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
