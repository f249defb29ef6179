//! A task's issue and pull request.

use drover_protocol::{CheckState, PullRequestState, PullRequestStatus, RemoteCheck, Task};

use super::{Line, bad, dim, format, good, warn};

type Field = (&'static str, Option<Line>);

pub fn fields(task: &Task) -> Vec<Field> {
    let status = task.pull_request_status.as_ref();
    let standing = status.map(|status| format!(" ({})", state(status))).unwrap_or_default();
    let mut fields = vec![
        ("Issue", task.issue.as_ref().map(Line::from)),
        ("Pull request", task.pull_request.as_ref().map(|url| Line::from(url) + dim(standing))),
    ];
    fields.extend(status.into_iter().flat_map(details));
    fields
}

fn state(PullRequestStatus { news, .. }: &PullRequestStatus) -> &'static str {
    match news.state {
        PullRequestState::Open if news.draft => "draft",
        state => state.code(),
    }
}

fn details(status: &PullRequestStatus) -> Vec<Field> {
    let PullRequestStatus {
        news,
        followed,
        keep_green,
        rounds,
        rounds_max,
        seen_at,
        next_look_at,
        problem,
        ..
    } = status;
    let is_open = news.state == PullRequestState::Open;
    let reviews =
        news.reviews.iter().map(|review| format!("{}: {}", review.author, format::words(review.state)));
    let pushes = if *keep_green { "pushed without asking" } else { "pushed when you say so" };
    let next = next_look_at.map(|time| format!(", and next at {}", format::clock(time))).unwrap_or_default();
    vec![
        ("Checks", checks(&news.checks)),
        ("Reviews", reviews.reduce(|all, next| all + ", " + &next).map(Line::from)),
        ("Conflicts", news.conflicts.then(|| bad(format!("with {}", news.base)))),
        ("Fixes", followed.then(|| format!("{rounds} of {rounds_max} rounds used, {pushes}").into())),
        ("Looked", seen_at.filter(|_| is_open).map(|time| Line::from(format::ago(time)) + dim(next))),
        ("Problem", problem.as_ref().map(|problem| warn(problem.to_string()))),
    ]
}

/// Counts the checks in each state, and names those that have failed.
fn checks(checks: &[RemoteCheck]) -> Option<Line> {
    let named =
        |state| Vec::from_iter(checks.iter().filter(|it| it.state == state).map(|it| it.name.as_str()));
    let (failed, pending, passed) =
        (named(CheckState::Failed), named(CheckState::Pending), named(CheckState::Passed));
    let parts = [
        (failed.len(), bad(format!("{} failed ({})", failed.len(), failed.join(", ")))),
        (pending.len(), warn(format!("{} running", pending.len()))),
        (passed.len(), good(format!("{} passed", passed.len()))),
    ];
    parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, words)| words)
        .reduce(|all, next| all + ", " + next)
}
