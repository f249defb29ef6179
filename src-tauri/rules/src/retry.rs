//! What follows a failed run.

use drover_protocol::{FailureReason, HOUR, MINUTE, Millis, SECOND};

/// The waits after a loop's failures in a row. Then it is hourly.
const LADDER: [Millis; 7] = [SECOND, MINUTE, 2 * MINUTE, 4 * MINUTE, 8 * MINUTE, 15 * MINUTE, 30 * MINUTE];

/// The wait after a single pass's failed attempt, if it gets another.
pub fn delay(reason: FailureReason, attempt: u32) -> Option<Millis> {
    use FailureReason::*;
    let delays: &[Millis] = match reason {
        RuntimeOffline | RuntimeRecovery | Timeout | AgentInactivity | SkillBundleUnavailable => &[0],
        Network => &[0, 5 * SECOND],
        Overloaded => &[30 * SECOND, 2 * MINUTE],
        // These put the provider on hold instead, and use no attempt.
        UsageLimit | Unreachable => &[],
        QueuedExpired
        | EnvironmentPrepareFailed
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
        | Cancelled => &[],
    };
    delays.get(attempt.saturating_sub(1) as usize).copied()
}

/// The wait after a loop's `failures` in a row. After the last there is none, as the loop pauses.
pub fn ladder(failures: u32) -> Option<Millis> {
    let step = LADDER.get(failures.saturating_sub(1) as usize).copied();
    (failures < crate::caps::FAILURES_MAX).then_some(step.unwrap_or(HOUR))
}

/// Whether trying again is pointless until the user has fixed something.
pub fn needs_fixing(reason: FailureReason) -> bool {
    use FailureReason::*;
    matches!(reason, Auth | Quota | Config | Model | MissingExecutable | UnsupportedVersion | GuardLost)
}

/// Whether resuming the session would only bring the same failure back.
pub fn poisons_session(reason: FailureReason) -> bool {
    use FailureReason::*;
    matches!(reason, AgentInactivity | IterationLimit | AgentLooping | ApiInvalidRequest | ContextOverflow)
}
