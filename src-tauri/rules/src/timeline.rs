//! What a run is doing at each moment, as its timeline tells it.

use drover_protocol::{Cause, Hold, Span, SpanKind, Time};

use crate::activity::Phase;

/// `None` if it is to be shown as before.
pub fn cause(phase: &Phase, gated: bool, hold: Option<Hold>) -> Option<Cause> {
    Some(match (phase, hold) {
        _ if gated => Cause::ApprovalNeeded,
        (Phase::Starting | Phase::SettingUp, _) => Cause::Starting,
        (Phase::Working { .. }, _) => Cause::Working,
        (Phase::Checking, _) => Cause::Checking,
        (Phase::Stopping, _) => return None,
        (_, Some(hold)) => hold.cap().unwrap_or(Cause::User),
        (Phase::Deferred { cause, .. }, _) => *cause,
        (Phase::Offline { .. }, _) => Cause::RuntimeOffline,
        (Phase::WaitingForFolder, _) => Cause::DirectoryBusy,
        (Phase::Queued, _) => Cause::Queued,
    })
}

pub fn span(cause: Cause, from: Time, to: Option<Time>) -> Span {
    let (kind, label) = match cause {
        Cause::Queued => (SpanKind::Queue, "Queued"),
        Cause::Starting => (SpanKind::Work, "Starting"),
        Cause::Working => (SpanKind::Work, "Working"),
        Cause::Checking => (SpanKind::Work, "Running the check"),
        Cause::ApprovalNeeded => (SpanKind::Gate, "Waiting for approval"),
        Cause::Parked => (SpanKind::Gate, "Parked, waiting for approval"),
        Cause::Scheduled => (SpanKind::Wait, "Set for later"),
        Cause::DirectoryBusy => (SpanKind::Wait, "Waiting for the folder"),
        Cause::RuntimeOffline => (SpanKind::Wait, "Waiting for its CLI"),
        Cause::RetryBackoff => (SpanKind::Wait, "Waiting to retry"),
        Cause::UsageLimit => (SpanKind::Wait, "Waiting out a usage limit"),
        Cause::ProviderUnreachable => (SpanKind::Wait, "Waiting for the provider"),
        Cause::Declined => (SpanKind::Wait, "Declined to start"),
        Cause::User => (SpanKind::Wait, "Paused"),
        _ => (SpanKind::Wait, "Paused by a cap"),
    };
    Span { kind, cause, label: label.to_owned(), from, to }
}

/// Each mark lasts until the next, and the last until `end`. No span runs backwards if the clock did.
pub fn spans(marks: &[(Time, Cause)], end: Option<Time>) -> Vec<Span> {
    let ends = marks.iter().skip(1).map(|(at, _)| Some(*at)).chain([end]);
    marks.iter().zip(ends).map(|(&(from, cause), to)| span(cause, from, to.map(|to| to.max(from)))).collect()
}
