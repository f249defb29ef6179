//! When a run is given up on. Every time here is a reading of the awake clock, which stands still while
//! the machine sleeps or Drover is closed.

use drover_model::{Active, Stage};
use drover_protocol::{FailureReason, MINUTE, Millis, RuntimeKind, display::duration, session::Failure};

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

fn deadline(from: Millis, span: Millis, reason: FailureReason, what: &str) -> Deadline {
    Deadline { at: from + span, failure: Failure::new(reason, format!("{what} {}.", duration(span))) }
}

/// Returns when an active run that shows no further sign of life counts as stalled.
pub fn stalls_at(run: &Active) -> Option<Millis> {
    (run.is_up && run.clocks.at_gate.is_none()).then_some(run.clocks.heartbeat + STALLED_AFTER)
}

pub fn is_stalled(run: &Active, awake: Millis) -> bool {
    stalls_at(run).is_some_and(|at| at <= awake)
}

/// Returns the first deadline that an active run will meet.
pub fn of_active(run: &Active, settings: &Settings) -> Option<Deadline> {
    match run.stage {
        // Git can hang in any step of getting the folder ready.
        Stage::Preparing => {
            let what = "Its folder was not ready within";
            Some(deadline(run.clocks.heartbeat, STARTUP_MAX, FailureReason::Timeout, what))
        }
        Stage::Working if run.stop_requested.is_none() && run.clocks.at_gate.is_none() => {
            of_working(run, settings)
        }
        // The host keeps the time limits of shell commands and of stopping.
        Stage::Working | Stage::SettingUp | Stage::Saving(_) | Stage::Checking => None,
    }
}

fn of_working(run: &Active, settings: &Settings) -> Option<Deadline> {
    let whole = settings.agent_timeout().map(|span| {
        deadline(run.clocks.started, span, FailureReason::Timeout, "The run reached its time limit of")
    });
    let silence = if !run.is_up {
        Some(deadline(
            run.clocks.started,
            STARTUP_MAX,
            FailureReason::Timeout,
            "The CLI did not start within",
        ))
    } else {
        settings.idle_timeout().map(|span| {
            let span = if run.tool_in_flight { 2 * span } else { span };
            deadline(
                run.clocks.useful_output,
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
    let grace = settings.reconnect_grace()?;
    Some(deadline(
        queued_at.max(offline_at),
        grace,
        FailureReason::QueuedExpired,
        "The run waited for its CLI for",
    ))
}

/// When a run that is waiting at a gate is parked. `in_tool` is whether it waits in `request_approval`.
pub fn of_gated(gated_at: Millis, kind: RuntimeKind, in_tool: bool, settings: &Settings) -> Millis {
    let hold = settings.gate_hold().unwrap_or_default();
    gated_at + if in_tool && kind == RuntimeKind::Gemini { hold.min(GEMINI_TOOL_WAIT_MAX) } else { hold }
}

/// How long a run under a cap on spend or tokens may work before it is interrupted to be counted.
pub fn uncounted_max(kind: RuntimeKind, settings: &Settings) -> Option<Millis> {
    let reports_mid_turn = kind.built_in().is_some();
    let caps = [settings.max_spend_usd(), settings.daily_spend_usd(), settings.max_tokens()];
    (!reports_mid_turn && caps.iter().any(Option::is_some)).then_some(UNCOUNTED_MAX)
}
