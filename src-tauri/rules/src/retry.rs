//! What follows a failed run.

use drover_protocol::{Cause, FailureReason, HOUR, MINUTE, Millis, SECOND, Time, session::Failure};

/// The gaps between tries at a provider that cannot be reached. The last one repeats.
const UNREACHABLE_GAPS: [Millis; 5] = [MINUTE, 2 * MINUTE, 4 * MINUTE, 8 * MINUTE, 15 * MINUTE];
/// A reset time that has just passed must not become a tight loop.
const LIMIT_WAIT_MIN: Millis = MINUTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retry {
    pub at: Time,
    /// Why it waits until then.
    pub cause: Cause,
    pub attempt: u32,
    /// How many tries in a row have found the provider unreachable.
    pub unreachable_tries: u32,
}

/// The wait before each further attempt.
fn delays(reason: FailureReason) -> &'static [Millis] {
    use FailureReason::*;
    match reason {
        RuntimeOffline | RuntimeRecovery | Timeout | AgentInactivity => &[0],
        Network => &[0, 5 * SECOND],
        Overloaded => &[30 * SECOND, 2 * MINUTE],
        _ => &[],
    }
}

/// `attempt` and `unreachable_tries` are those of the run that failed.
pub fn after(failure: &Failure, attempt: u32, unreachable_tries: u32, now: Time) -> Option<Retry> {
    let retry = |at, cause, attempt, unreachable_tries| Some(Retry { at, cause, attempt, unreachable_tries });
    match failure.reason {
        FailureReason::UsageLimit => {
            let reset = failure.reset_at.map_or(now + HOUR, |reset| reset.max(now + LIMIT_WAIT_MIN));
            retry(reset, Cause::UsageLimit, attempt, 0)
        }
        FailureReason::Unreachable => {
            let gap = UNREACHABLE_GAPS[(unreachable_tries as usize).min(UNREACHABLE_GAPS.len() - 1)];
            retry(now + gap, Cause::ProviderUnreachable, attempt, unreachable_tries + 1)
        }
        reason => {
            let delay = delays(reason).get(attempt.saturating_sub(1) as usize)?;
            retry(now + *delay, Cause::RetryBackoff, attempt + 1, 0)
        }
    }
}

/// Whether resuming the session would only bring the same failure back.
pub fn poisons_session(reason: FailureReason) -> bool {
    use FailureReason::*;
    matches!(reason, AgentInactivity | IterationLimit | ApiInvalidRequest | ContextOverflow)
}
