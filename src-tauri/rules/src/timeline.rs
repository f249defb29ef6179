//! What a run is doing at each moment, as its timeline tells it.

use drover_model::{Phase, RunRow, Stage, Wait};
use drover_protocol::{Cause, Span, SpanKind, Time};

/// Returns what an unfinished run is doing, or `None` if it is to be shown as before.
pub fn cause(run: &RunRow) -> Option<Cause> {
    match &run.phase {
        Phase::Pending(pending) => Some(pending.blocker.unwrap_or(match pending.wait {
            Wait::Time(delay) => delay.cause.into(),
            Wait::Folder => Cause::DirectoryBusy,
            Wait::Slot => Cause::Queued,
        })),
        Phase::Active(active) if active.clocks.at_gate.is_some() => Some(Cause::ApprovalNeeded),
        Phase::Active(active) if active.stop_requested.is_some() => None,
        Phase::Active(active) if active.stage == Stage::Checking => Some(Cause::Checking),
        Phase::Active(active) if active.is_up => Some(Cause::Working),
        Phase::Active(_) => Some(Cause::Starting),
        Phase::Finished(_) => None,
    }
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
        Cause::SandboxUnavailable => (SpanKind::Wait, "Waiting for the sandbox"),
        Cause::SandboxWall => (SpanKind::Wait, "Paused at the sandbox's wall"),
        Cause::LowDisk | Cause::DiskCap => (SpanKind::Wait, "Paused for disk space"),
        Cause::Predecessor | Cause::PredecessorStuck | Cause::PredecessorDropped => {
            (SpanKind::Wait, "Waiting for another task")
        }
        Cause::CheckingBase | Cause::RedBase | Cause::NoBase => (SpanKind::Wait, "Waiting for its batch"),
        Cause::SpendCap
        | Cause::ItemSpendCap
        | Cause::TokenCap
        | Cause::DailySpendCap
        | Cause::RuntimeCap
        | Cause::IterationCap
        | Cause::NoProgress
        | Cause::TalkCap
        | Cause::AuditCap
        | Cause::WaitCap
        | Cause::SilentTurns
        | Cause::GaveUp
        | Cause::MentionChain => (SpanKind::Wait, "Paused by a cap"),
        Cause::User
        | Cause::Stopped
        | Cause::TakenOver
        | Cause::NoParticipants
        | Cause::Question
        | Cause::WakeupExpired
        | Cause::ApprovedActionFailed
        | Cause::ApprovedActionUnknown
        | Cause::StepErrors
        | Cause::CrashLoop => (SpanKind::Wait, "Paused"),
        // These describe a task, and no run is marked with them.
        Cause::NotStarted
        | Cause::Closed
        | Cause::Auditing
        | Cause::Stopping
        | Cause::Landing
        | Cause::StrongWarning
        | Cause::NotLanded
        | Cause::ItemsLeft
        | Cause::PlanReady
        | Cause::PullRequestOpen
        | Cause::PullRequestSync
        | Cause::PushReady
        | Cause::PullRequestStuck
        | Cause::PullRequestClosed
        | Cause::Finished
        | Cause::Verified => (SpanKind::Wait, "Waiting"),
    };
    Span { kind, cause, label: label.to_owned(), from, to }
}

/// Each mark lasts until the next, and the last until `end`. No span runs backwards if the clock did.
pub fn spans(marks: &[(Time, Cause)], end: Option<Time>) -> Vec<Span> {
    let ends = marks.iter().skip(1).map(|(at, _)| Some(*at)).chain([end]);
    marks.iter().zip(ends).map(|(&(from, cause), to)| span(cause, from, to.map(|to| to.max(from)))).collect()
}
