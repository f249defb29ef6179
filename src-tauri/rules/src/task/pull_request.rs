//! What a task whose work is complete does about its pull request, and what it says of that.

use drover_model::{Following, Progress, Role};
use drover_protocol::{ActivityState, Cause, CheckState, NextAction, PullRequestState, TaskStatus, display};

use super::{Snapshot, Step, blockers, draft::Draft, landing::Chore};
use crate::github::following::{FAILURES_MAX, ROUNDS_MAX};

enum Need {
    Nothing,
    Job(Chore),
    /// The user's word, to push what the worktree has.
    Approval,
    /// The user's help, for this reason.
    Help(String),
}

/// Says whether Drover may give the task more work because of its pull request.
pub(super) fn is_followed(snapshot: &Snapshot) -> bool {
    let task = &snapshot.task;
    task.is_open() && task.role == Role::Single && task.following.as_ref().is_some_and(|it| it.is_open())
}

/// Notes that a run since the last push has changed something. It never has steps.
pub(super) fn note_new_work(snapshot: &mut Snapshot) -> Vec<Step> {
    let changed =
        snapshot.last().filter(|run| run.start().is_some() && run.files_changed != Some(0)).map(|run| run.id);
    if let Some(following) = &mut snapshot.task.following {
        following.has_unpushed_work |= changed.is_some() && changed != following.pushed_run;
    }
    Vec::new()
}

/// Returns the pull request, if it is followed and the task is doing nothing else.
fn at_rest(snapshot: &Snapshot) -> Option<&Following> {
    let task = &snapshot.task;
    let is_at_rest = task.progress == Progress::Complete
        && task.status() != TaskStatus::Backlog
        && snapshot.unfinished.is_empty()
        && !snapshot.owes_run()
        && !task.planning;
    task.following.as_deref().filter(|_| is_at_rest && is_followed(snapshot))
}

fn need(snapshot: &Snapshot, following: &Following) -> Need {
    let has_findings = !following.findings.is_empty();
    let has_rounds_left = following.rounds < ROUNDS_MAX;
    let is_red = following.news.checks.iter().any(|check| check.state == CheckState::Failed)
        && following.news.checks.iter().all(|check| check.state != CheckState::Pending);
    let has_passed =
        snapshot.settings.check_command().is_none() || snapshot.evidence.is_some_and(|(_, passed)| passed);
    let has_strong_warning = snapshot.task.warnings.iter().any(|warning| warning.strong);
    match &following.failure {
        Some(problem) if following.failures >= FAILURES_MAX => Need::Help(problem.to_string()),
        Some(_) => Need::Nothing,
        None if following.is_behind() || (has_findings && has_rounds_left) => Need::Job(Chore::CatchUp),
        None if following.has_unpushed_work && !has_passed => {
            Need::Help("Its new work has not passed the check here, so it has not been pushed.".to_owned())
        }
        None if following.has_unpushed_work
            && following.keep_green
            && following.is_fixing
            && !has_strong_warning =>
        {
            Need::Job(Chore::Push)
        }
        None if following.has_unpushed_work => Need::Approval,
        None if has_findings => {
            Need::Help(format!("Its pull request still needs work after {ROUNDS_MAX} rounds of fixes."))
        }
        None if is_red || following.news.conflicts => {
            Need::Help("Its pull request cannot be merged, and its agent has no fix for that.".to_owned())
        }
        None if following.is_fixing => Need::Help(
            "Its agent has answered and changed nothing. Nobody on GitHub sees that answer.".to_owned(),
        ),
        None => Need::Nothing,
    }
}

/// Returns the job that the task is to have waiting.
pub(super) fn chore(snapshot: &Snapshot) -> Option<Chore> {
    match need(snapshot, at_rest(snapshot)?) {
        Need::Job(chore) if blockers::blockers(snapshot, None).is_empty() => Some(chore),
        Need::Job(_) | Need::Nothing | Need::Approval | Need::Help(_) => None,
    }
}

/// Describes completed work that has a pull request.
pub(super) fn describe(snapshot: &Snapshot) -> Option<Draft> {
    let task = &snapshot.task;
    if task
        .following
        .as_ref()
        .is_some_and(|it| it.news.state == PullRequestState::Closed && !it.has_unpushed_work)
    {
        let draft = Draft::new(
            ActivityState::Completed,
            Cause::PullRequestClosed,
            "Its pull request was closed without being merged.",
        );
        return Some(
            draft.advice("Discard the work, or send a message and open another.").action(NextAction::Review),
        );
    }
    let following = at_rest(snapshot)?;
    let syncing = |message| Draft::new(ActivityState::Running, Cause::PullRequestSync, message);
    Some(match need(snapshot, following) {
        Need::Job(Chore::Push) => syncing("Pushing the fix to its pull request."),
        Need::Job(_) => syncing("Taking in what is new on its pull request."),
        Need::Approval => {
            let strong = task.warnings.iter().filter(|warning| warning.strong).count();
            let flags = if strong > 0 { format!(" It has {}.", display::count(strong, "strong warning")) } else { String::new() };
            let what = if following.is_fixing { "A fix" } else { "New work" };
            Draft::new(ActivityState::AwaitingUser, Cause::PushReady, format!("{what} is ready to be pushed to its pull request.{flags}"))
                .advice("Look at its changes. Then push them, or send a message.")
                .action(NextAction::Push)
        }
        Need::Help(why) => Draft::new(ActivityState::AwaitingUser, Cause::PullRequestStuck, why)
            .advice(format!("Send a message that steers it, which gives it {ROUNDS_MAX} more rounds, or take it from here yourself."))
            .action(NextAction::Reply),
        Need::Nothing => waiting(following),
    })
}

fn waiting(following: &Following) -> Draft {
    let open = |message: String| {
        Draft::new(ActivityState::Completed, Cause::PullRequestOpen, message).action(NextAction::Review)
    };
    if let Some(problem) = following.trouble.as_ref().or(following.failure.as_ref()) {
        return open(format!("Drover cannot follow its pull request just now. {}", problem.message))
            .advice(format!("{} Drover tries again by itself.", problem.advice));
    }
    let checks = &following.news.checks;
    let state = if checks.is_empty() {
        ""
    } else if checks.iter().any(|check| check.state == CheckState::Pending) {
        ", and its checks are running"
    } else {
        ", and its checks have passed"
    };
    open(format!("Its pull request is open{state}."))
}
