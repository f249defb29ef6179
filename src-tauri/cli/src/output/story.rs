//! What happened to a task, a line at a time.

use drover_protocol::{
    ActivityState, Cause, Evidence, EvidenceKind, HistoryEvent, HistoryKind, Post, PostKind, Report, Time,
    display,
};

use super::{Line, bad, dim, good, warn};

pub fn evidence(evidence: &Evidence) -> Line {
    let (mark, outcome) = if evidence.passed { (good("✓ "), "passed") } else { (bad("✗ "), "failed") };
    let (mark, outcome) = match evidence.outdated {
        true => (warn("! "), format!("is outdated, and {outcome} on earlier files")),
        false => (mark, outcome.to_owned()),
    };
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

fn claim(post: &Post) -> Option<Line> {
    let agent = post.agent.as_ref().filter(|_| post.kind == Some(PostKind::Claim))?;
    Some(dim("· ") + format!("{agent} claims done: “{}”", display::excerpt(&post.text, 100)))
}

/// Holds, hand-overs, failed attempts, pauses, claims, checks and audits, oldest first.
pub fn of(report: &Report, thread: &[Post]) -> Vec<(Time, Line)> {
    let claims = thread.iter().filter_map(|post| Some((post.at, claim(post)?)));
    // A failure is what the next turn was for, so that files have changed since is no news.
    let in_story = |it: &Evidence| Evidence { outdated: it.outdated && it.passed, ..it.clone() };
    let proofs = report.task.evidence.iter().map(|it| (it.at, evidence(&in_story(it))));
    let events = report.history.iter().filter_map(|event| Some((event.at, turning_point(event)?)));
    let mut story: Vec<_> = claims.chain(proofs).chain(events).collect();
    story.sort_by_key(|(at, _)| *at);
    // With nothing to follow it, the list of runs says as much.
    if !story.is_empty()
        && let Some((at, run)) = report.runs.iter().find_map(|run| Some((run.started_at?, run)))
    {
        story.insert(
            story.partition_point(|(other, _)| *other < at),
            (at, dim("· ") + format!("{} starts.", run.agent)),
        );
    }
    story
}
