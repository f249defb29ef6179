//! Sorts a batch's items into its report.

use std::cmp::Reverse;

use drover_protocol::{BatchReport, Cause, ItemReport, Prospect, Time, WarningCode, display};

use crate::task::batch::SHARED_CAUSES;

const SUMMARY_CHARS: usize = 160;

/// `from` is when the batch was added. `now` ends its timeline while an item is at work.
pub fn report(items: Vec<ItemReport>, from: Time, now: Time) -> BatchReport {
    let ends = items.iter().flat_map(|item| {
        let is_moving = item.task.prospect == Prospect::Moving;
        let spans =
            item.spans.iter().map(move |span| span.to.unwrap_or(if is_moving { now } else { span.from }));
        spans.chain(item.commits.iter().map(|commit| commit.at))
    });
    let to = ends.max().unwrap_or(from).max(from);
    let (mut landed, open): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.task.prospect.has_landed());
    landed.sort_by_key(|item| Reverse(risk(item)));
    let (needs_you, not_landed) = open.into_iter().partition(needs_user);
    BatchReport { needs_you, landed, not_landed, from, to }
}

fn needs_user(item: &ItemReport) -> bool {
    let mut others_causes = SHARED_CAUSES.iter().chain(&[Cause::PredecessorStuck]);
    matches!(item.task.prospect, Prospect::Stuck | Prospect::Failed)
        && !others_causes.any(|cause| item.task.activity.reason == (*cause).into())
}

/// Ranks by strong warnings, then by weak ones, then by whether it had to be sent back, and then by size.
fn risk(item: &ItemReport) -> (usize, usize, bool, u32) {
    // Having no check says nothing of one item, as all of them share it.
    let warnings = || item.task.warnings.iter().filter(|warning| warning.code != WarningCode::NoCheck);
    let lines = item.commits.iter().map(|commit| commit.added + commit.removed).sum();
    (warnings().filter(|warning| warning.strong).count(), warnings().count(), item.hand_backs > 0, lines)
}

/// Returns the first line of an agent's result that is no heading.
pub fn summary(result: &str) -> Option<String> {
    let line =
        result.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '`']))?;
    Some(display::excerpt(line.trim_start_matches(['-', ' ']), SUMMARY_CHARS))
}
