//! What happened to a task, a line at a time.

use drover_protocol::{
    ActivityState, Cause, Evidence, EvidenceKind, HistoryEvent, HistoryKind, Report, Time, display,
};

use super::{Line, bad, dim, good, warn};

pub fn evidence(evidence: &Evidence) -> Line {
    let (mark, outcome) = if evidence.passed { (good("✓ "), "passed") } else { (bad("✗ "), "failed") };
    mark + match evidence.kind {
        EvidenceKind::Check => {
            Line::from(format!("The check {outcome}: ")) + dim(display::excerpt(&evidence.by, 100))
        }
        EvidenceKind::Audit => format!("The audit by {} {outcome}.", evidence.by).into(),
    }
}

/// `None` for the ordinary course of a run.
fn turning_point(event: &HistoryEvent) -> Option<Line> {
    use ActivityState::{AwaitingUser, Paused, RateLimited};
    let mark = match event.kind {
        HistoryKind::Activity => {
            let waits = matches!(event.state, Some(AwaitingUser | Paused | RateLimited))
                || [Cause::Declined, Cause::Stopped]
                    .iter()
                    .any(|cause| event.reason == Some((*cause).into()));
            waits.then(|| warn("◐ "))?
        }
        HistoryKind::Attempt | HistoryKind::StepError => bad("✗ "),
        HistoryKind::Hold | HistoryKind::Gate | HistoryKind::Turn => warn("! "),
        _ => dim("· "),
    };
    Some(mark + &event.message)
}

/// Holds, hand-overs, failed attempts, pauses, checks and audits, oldest first.
pub fn of(report: &Report) -> Vec<(Time, Line)> {
    let proofs = report.task.evidence.iter().map(|it| (it.at, evidence(it)));
    let events = report.history.iter().filter_map(|event| Some((event.at, turning_point(event)?)));
    let mut story: Vec<_> = proofs.chain(events).collect();
    story.sort_by_key(|(at, _)| *at);
    story
}
