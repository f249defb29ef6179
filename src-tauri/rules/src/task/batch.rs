//! How a batch stands, which follows from its items.

use drover_model::{BaseCheck, Intent};
use drover_protocol::{
    Activity, ActivityState, BatchProgress, Cause, NextAction, Prospect, TaskId, TaskStatus, display,
};

use super::{Snapshot, blockers::Blocker, draft::Draft};

/// What holds up all of a batch's items alike. The batch tells of it once, in their place.
pub const SHARED_CAUSES: [Cause; 8] = [
    Cause::SpendCap,
    Cause::TokenCap,
    Cause::RuntimeCap,
    Cause::DailySpendCap,
    Cause::SandboxUnavailable,
    Cause::LowDisk,
    Cause::RedBase,
    Cause::NoBase,
];

#[derive(Debug)]
pub struct Items {
    pub progress: BatchProgress,
    /// Once no item moves: the first that one of `SHARED_CAUSES` holds up, and what it says.
    pub held: Option<(TaskId, Activity)>,
}

pub fn progress(counts: &[(Prospect, u32)]) -> BatchProgress {
    let mut progress = BatchProgress::default();
    for &(prospect, count) in counts {
        progress.items += count;
        match prospect {
            Prospect::Moving => progress.moving += count,
            Prospect::Stuck | Prospect::Failed | Prospect::InPlace => progress.stuck += count,
            Prospect::OnBatchBranch => progress.unmerged += count,
            Prospect::Landed => progress.landed += count,
            Prospect::Dropped => progress.dropped += count,
        }
    }
    BatchProgress { landed: progress.landed + progress.unmerged, ..progress }
}

/// `7 of 10 items have landed, 2 are held up and 1 was dropped.`
fn sum_up(BatchProgress { items, moving, stuck, landed, dropped, .. }: BatchProgress) -> String {
    let verb = |count: u32, one: &'static str, many: &'static str| if count == 1 { one } else { many };
    let all = display::count(items as usize, "item");
    let mut parts = vec![format!("{landed} of {all} {} landed", verb(landed, "has", "have"))];
    for (count, one, many) in [
        (moving, "is under way", "are under way"),
        (stuck, "is held up", "are held up"),
        (dropped, "was dropped", "were dropped"),
    ] {
        if count > 0 {
            parts.push(format!("{count} {}", verb(count, one, many)));
        }
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}.", others.join(", ")),
        Some(_) | None => parts.concat() + ".",
    }
}

/// Lets only a close stand of the user's moves on the board, and closes a batch that has nothing left to merge or to do.
pub(super) fn settle_status(snapshot: &mut Snapshot) {
    let Some(progress) = snapshot.items.as_ref().map(|items| items.progress) else { return };
    let task = &mut snapshot.task;
    task.chosen_status = task.chosen_status.filter(|status| status.is_closed());
    let is_over = progress.open() == 0 && progress.unmerged == 0 && task.landing.reached.is_some();
    if is_over && snapshot.unfinished.is_empty() && !snapshot.has_job {
        task.chosen_status.get_or_insert(TaskStatus::Done);
    }
}

pub(super) fn status(snapshot: &Snapshot, progress: BatchProgress) -> TaskStatus {
    if progress.moving > 0 || !snapshot.unfinished.is_empty() {
        TaskStatus::InProgress
    } else if snapshot.base == Some(BaseCheck::Settled)
        && (snapshot.task.intent == Intent::Go || progress.unmerged > 0)
    {
        TaskStatus::InReview
    } else {
        TaskStatus::Todo
    }
}

/// Describes a batch that has no run of its own.
pub(super) fn activity(snapshot: &Snapshot, items: &Items, blocker: Option<&Blocker>) -> Activity {
    use ActivityState::{AwaitingUser, Completed, Idle, Running};
    let (progress, task) = (items.progress, &snapshot.task);
    let sum = sum_up(progress);
    if task.status().is_closed() {
        return match task.landing.reached {
            Some(_) => Draft::new(Completed, Cause::Finished, format!("It has been merged. {sum}")).activity,
            None => Draft::new(Idle, Cause::Closed, "This batch is closed.").activity,
        };
    }
    let is_users = matches!(blocker, Some(Blocker::Paused | Blocker::Stopped));
    let speaks = !is_users || progress.moving == 0 && progress.stuck > 0;
    if let Some(activity) = blocker.filter(|_| speaks).and_then(|blocker| blocker.describe(snapshot).1) {
        return activity;
    }
    let draft = if progress.moving > 0 && snapshot.base == Some(BaseCheck::Due) {
        Draft::new(Running, Cause::CheckingBase, "Making its branch and checking it, before any item starts.")
    } else if progress.moving > 0 {
        Draft::new(Running, Cause::Working, sum)
    } else if let Some((_, held)) = &items.held {
        return Activity { message: format!("{} {sum}", held.message), ..held.clone() };
    } else if progress.stuck > 0 {
        let can_merge = if progress.unmerged > 0 { " You can merge what has landed now." } else { "" };
        Draft::new(AwaitingUser, Cause::ItemsLeft, sum)
            .advice(format!("Its report says what each needs.{can_merge}"))
            .action(NextAction::Review)
    } else if progress.unmerged > 0 {
        Draft::new(Completed, Cause::Finished, sum + " Its branch is ready for review.")
            .action(NextAction::Review)
    } else {
        Draft::new(Idle, Cause::Closed, sum + " Nothing is left to do.")
    };
    draft.activity
}

/// Rewords a working batch's activity by its liveliest item's, so that it says why if that only waits.
pub fn with_item(batch: Activity, item: &Activity) -> Activity {
    if item.state == ActivityState::Running || !item.state.is_active() {
        return batch;
    }
    let message = format!("{} {}", item.message, batch.message);
    Activity { message, since: batch.since, action: None, ..item.clone() }
}

/// Describes a batch, or an item of one, whose branch is not fit to start from.
pub(super) fn describe_base(snapshot: &Snapshot) -> Draft {
    let batch = snapshot.task.root_id();
    let cause = if snapshot.base == Some(BaseCheck::Red) { Cause::RedBase } else { Cause::NoBase };
    let paused = |message: String| Draft::new(ActivityState::Paused, cause, message);
    match &snapshot.base {
        None => paused(format!("Its batch, {batch}, is closed."))
            .advice(format!("Move {batch} back to To do or restore it, and this goes on.")),
        Some(BaseCheck::Red) => paused(
            "The check already fails on the base, so no item has started.".to_owned(),
        )
        .advice(format!(
            "The thread of {batch} has the output. Mend the base or the command, then check again. Resume \
                 starts the items anyway, and none lands until the check passes."
        ))
        .action(NextAction::Resume),
        Some(BaseCheck::Broken(problem)) => {
            paused(format!("The batch could not be started. {}", display::excerpt(&problem.message, 500)))
                .advice(format!("{} Resume tries again.", problem.advice))
                .action(NextAction::Resume)
        }
        Some(BaseCheck::Due | BaseCheck::Settled) => Draft::new(
            ActivityState::Waiting,
            Cause::CheckingBase,
            "It waits until the batch's branch is checked.",
        ),
    }
}
