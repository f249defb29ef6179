//! What follows a run that has not completed: a retry, a stand-in, another agent's turn, or nothing.

use drover_model::{AssignedTo, Delay, DelayCause, Ending, Order, Origin, Owed, RunRow};
use drover_protocol::{
    Canceller, FailureReason, HistoryKind, Millis, Reason, TaskKind, Trigger, display, session::Failure,
};

use super::{
    Snapshot, Step, blockers,
    orders::{self, Taker},
    pending,
};
use crate::{failure, retry};

pub fn ended_runs(snapshot: &mut Snapshot) -> Vec<Step> {
    for owed in snapshot.task.owed.clone() {
        let Owed::FollowUp { run, provider_held } = owed else { continue };
        snapshot.task.owed.retain(|other| *other != owed);
        let Some(run) = snapshot.ended_run(run).cloned() else { continue };
        let steps = match run.ending() {
            // It uses no attempt. The new run is then given a stand-in, or waits for the hold to end.
            Some(Ending::Failed(_)) if provider_held => carry_on(snapshot, &run),
            Some(Ending::Failed(failure)) => after_failure(snapshot, &run, failure),
            Some(Ending::Cancelled(by)) => after_cancellation(snapshot, &run, *by),
            Some(Ending::Completed) | None => Vec::new(),
        };
        if !steps.is_empty() {
            return steps;
        }
    }
    Vec::new()
}

fn after_cancellation(snapshot: &mut Snapshot, run: &RunRow, by: Canceller) -> Vec<Step> {
    match by {
        Canceller::Cap | Canceller::Counting | Canceller::LowDisk | Canceller::SandboxWall => {
            return carry_on(snapshot, run);
        }
        Canceller::AgentArchived | Canceller::LeftTeam => pass_on(snapshot, run),
        Canceller::User
        | Canceller::TaskClosed
        | Canceller::TaskArchived
        | Canceller::TaskDeleted
        | Canceller::TaskReassigned
        | Canceller::TaskMovedToBacklog
        | Canceller::Superseded
        | Canceller::Redirected
        | Canceller::TakenOver
        | Canceller::GateParked
        | Canceller::ApprovedActionFailed => {}
    }
    Vec::new()
}

/// Owes the work of an agent that has gone to whoever has the task, unless another run carries it on.
fn pass_on(snapshot: &mut Snapshot, run: &RunRow) {
    let was_assignee = snapshot.task.assignee == AssignedTo::Agent(run.agent);
    if !snapshot.task.is_open() || !(was_assignee || snapshot.unfinished.is_empty()) {
        return;
    }
    let trigger = if snapshot.settings.is_loop() { Trigger::Loop } else { Trigger::Assignment };
    // Only the user's own start time outlasts the agent. Its other waits were about its provider.
    let start_time = run.set_for.filter(|_| run.trigger == Trigger::Assignment && run.start().is_none());
    let delay = start_time.map(|until| Delay { until, cause: DelayCause::Scheduled });
    snapshot.task.order(Order { delay, ..Order::new(Origin::Drover, trigger, None) });
}

/// Repeats a run that was interrupted through no fault of its own.
fn carry_on(snapshot: &mut Snapshot, run: &RunRow) -> Vec<Step> {
    if !blockers::may_add_runs(snapshot) || is_covered(snapshot, run) {
        return Vec::new();
    }
    orders::create(snapshot, retry_of(snapshot, run, run.attempt, 0))
}

/// Says whether a run that is already waiting carries on from `run`.
fn is_covered(snapshot: &Snapshot, run: &RunRow) -> bool {
    snapshot.pending_runs().any(|other| run.only_verifies() || other.agent == run.agent)
}

fn retry_of(snapshot: &Snapshot, run: &RunRow, attempt: u32, wait: Millis) -> RunRow {
    let trigger = if run.is_late_check() { Trigger::Check } else { Trigger::Retry };
    let order = Order {
        audit: run.is_audit(),
        follows: Some(run.id),
        delay: Some(Delay { until: snapshot.now + wait, cause: DelayCause::RetryBackoff }),
        ..orders::straight_after(snapshot, trigger, Some(run.agent))
    };
    let taker = Taker { agent: run.agent, stands_in_for: run.stands_in_for };
    let mut retry = RunRow { attempt, ..orders::draft(snapshot, &order, taker) };
    if run.is_audit() {
        orders::keep_folder(&mut retry, run);
    }
    retry
}

fn after_failure(snapshot: &mut Snapshot, run: &RunRow, failure: &Failure) -> Vec<Step> {
    if !blockers::may_add_runs(snapshot) || snapshot.task.kind == TaskKind::RunOnly {
        return vec![log_attempt(snapshot, run, failure, "")];
    }
    let is_loop = snapshot.settings.is_loop();
    // An auditor that the user did not choose for the task must not hold it up for long.
    let is_outsider =
        run.is_audit() && run.stands_in_for.is_none() && !snapshot.roster.members.contains(&run.agent);
    if is_loop && (retry::needs_fixing(failure.reason) || (is_outsider && run.attempt > 1)) {
        let mut steps = vec![log_attempt(snapshot, run, failure, "")];
        steps.extend(leave_provider(snapshot, run));
        return steps;
    }
    let wait = if is_loop {
        snapshot.task.tally.streaks.failures += 1;
        retry::ladder(snapshot.task.tally.streaks.failures)
    } else {
        retry::delay(failure.reason, run.attempt)
    };
    let covered = is_covered(snapshot, run);
    let next = match wait {
        None => String::new(),
        Some(_) if covered => " The run that is already waiting carries on from it.".to_owned(),
        Some(0) => " Trying again.".to_owned(),
        Some(wait) => format!(" Trying again in {}.", display::duration(wait)),
    };
    let mut steps = vec![log_attempt(snapshot, run, failure, &next)];
    // A loop that has given up gets its next run too. The streak of failures holds that run until Resume.
    if !covered && (wait.is_some() || is_loop) {
        let retry = retry_of(snapshot, run, run.attempt + 1, wait.unwrap_or(0));
        steps.extend(orders::create(snapshot, retry));
    }
    steps
}

fn log_attempt(snapshot: &Snapshot, run: &RunRow, failure: &Failure, next: &str) -> Step {
    // Drover's own words for an interrupted run say no more than the title does.
    let words = if failure.reason == FailureReason::RuntimeRecovery {
        ".".to_owned()
    } else {
        format!(": “{}”", display::excerpt(&failure.words, 300))
    };
    let agent = &snapshot.roster.agent(run.agent).name;
    let message =
        format!("Attempt {} by {agent} failed. {}{words}{next}", run.attempt, failure::title(failure.reason));
    Step::Log {
        run: run.id,
        kind: HistoryKind::Attempt,
        reason: Some(Reason::Failure(failure.reason)),
        message,
    }
}

/// Moves a loop's turn away from a provider that the user must fix, if there is another.
fn leave_provider(snapshot: &mut Snapshot, run: &RunRow) -> Vec<Step> {
    snapshot.task.tally.streaks.broken.push(run.agent);
    let Some(other) = orders::stand_ins_for(snapshot, run).first().copied() else {
        return Vec::new();
    };
    if is_covered(snapshot, run) {
        return Vec::new();
    }
    let mut steps = Vec::from_iter(pending::log_hand_off(snapshot, run, other, "which needs fixing"));
    if !snapshot.has_pending_run_of(other) {
        let retry = pending::handed_to(snapshot, retry_of(snapshot, run, run.attempt, 0), other);
        steps.extend(orders::create(snapshot, retry));
    }
    steps
}
