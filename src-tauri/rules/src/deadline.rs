//! When a run is given up on. Every time here is a reading of the awake clock, which stands still while
//! the machine sleeps or Drover is closed.

use drover_protocol::{
    FailureReason, MINUTE, Millis, RuntimeKind, SettingKey, display::duration, session::Failure,
};

use crate::settings::Settings;

const STARTUP_MAX: Millis = 5 * MINUTE;
/// Gemini CLI gives up on an MCP call after ten minutes, and cannot be told otherwise.
const GEMINI_TOOL_WAIT_MAX: Millis = 9 * MINUTE;
const UNCOUNTED_MAX: Millis = 30 * MINUTE;
/// A started run with no sign of life for this long is shown as stalled.
pub const STALLED_AFTER: Millis = 40 * MINUTE;

#[derive(Debug, Clone, PartialEq)]
pub struct Deadline {
    pub at: Millis,
    pub failure: Failure,
}

#[derive(Debug, Clone, Copy)]
pub struct Started {
    pub dispatched_at: Millis,
    /// The CLI has not opened a session yet.
    pub starting: bool,
    pub useful_output_at: Millis,
    pub tool_in_flight: bool,
}

fn deadline(from: Millis, span: Millis, reason: FailureReason, what: &str) -> Deadline {
    Deadline { at: from + span, failure: Failure::new(reason, format!("{what} {}.", duration(span))) }
}

/// For one step of getting a run's folder ready, which git can hang in. The set-up command has a limit of its own.
pub fn of_preparing(since: Millis) -> Deadline {
    deadline(since, STARTUP_MAX, FailureReason::Timeout, "Its folder was not ready within")
}

/// The first deadline that a started run will meet.
pub fn of_started(run: Started, settings: &Settings) -> Option<Deadline> {
    let whole = settings.span(SettingKey::AgentTimeoutMin).map(|span| {
        deadline(run.dispatched_at, span, FailureReason::Timeout, "The run reached its time limit of")
    });
    let silence = if run.starting {
        Some(deadline(run.dispatched_at, STARTUP_MAX, FailureReason::Timeout, "The CLI did not start within"))
    } else {
        settings.span(SettingKey::IdleTimeoutMin).map(|span| {
            let span = if run.tool_in_flight { 2 * span } else { span };
            deadline(
                run.useful_output_at,
                span,
                FailureReason::AgentInactivity,
                "There was no useful output for",
            )
        })
    };
    whole.into_iter().chain(silence).min_by_key(|deadline| deadline.at)
}

/// A queued run on an offline runtime expires once both have lasted for the whole grace.
pub fn of_queued(queued_at: Millis, offline_at: Millis, settings: &Settings) -> Option<Deadline> {
    let grace = settings.span(SettingKey::ReconnectGraceMin)?;
    Some(deadline(
        queued_at.max(offline_at),
        grace,
        FailureReason::QueuedExpired,
        "The run waited for its CLI for",
    ))
}

/// When a run that is waiting at a gate is parked. `in_tool` is whether it waits in `request_approval`.
pub fn of_gated(gated_at: Millis, kind: RuntimeKind, in_tool: bool, settings: &Settings) -> Millis {
    let hold = settings.span(SettingKey::GateHoldMin).unwrap_or_default();
    gated_at + if in_tool && kind == RuntimeKind::Gemini { hold.min(GEMINI_TOOL_WAIT_MAX) } else { hold }
}

/// How long a run under a cap on spend or tokens may work before it is interrupted to be counted.
pub fn uncounted_max(kind: RuntimeKind, settings: &Settings) -> Option<Millis> {
    let reports_mid_turn = kind.built_in().is_some();
    let caps = [SettingKey::MaxSpendUsd, SettingKey::DailySpendUsd, SettingKey::MaxTokens];
    (!reports_mid_turn && caps.iter().any(|key| settings.number(*key).is_some())).then_some(UNCOUNTED_MAX)
}
