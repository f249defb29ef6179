//! Keeps each pending run in step with its task, its agent and its blockers.

use drover_model::{AgentId, Delay, Pending, Phase, RunRow, StopReason};
use drover_protocol::{Canceller, Cause, HistoryKind, Millis};

use super::{
    Snapshot, Step,
    blockers::{self, Blocker},
    orders,
};
use crate::deadline::{self, Deadline};

pub fn update(snapshot: &mut Snapshot) -> Vec<Step> {
    let mut steps = Vec::new();
    for before in snapshot.unfinished.clone() {
        let Some(mut pending) = before.pending().cloned() else { continue };
        let mut run = RunRow { runtime: snapshot.roster.agent(before.agent).runtime, ..before.clone() };
        if !run.is_audit() {
            run.kind = orders::work_kind(snapshot);
        }
        let blocker = blockers::of_run(snapshot, &run);
        if let Some(Blocker::ProviderHeld(hold)) = blocker {
            return divert(snapshot, run, pending, hold);
        }
        let cause = blocker.map(|blocker| blocker.cause(snapshot));
        if cause != pending.blocker {
            // Time spent blocked is not time in the queue.
            pending.queued_awake = snapshot.awake;
        }
        if cause.is_some() || run.kind != before.kind {
            pending.leave_line();
        }
        pending.blocker = cause;
        pending.priority = snapshot.task.priority;
        let run = RunRow { phase: Phase::Pending(pending), ..run };
        if let Some(expired) = expiry(snapshot, &run).filter(|expiry| expiry.at <= snapshot.awake) {
            steps.push(Step::Stop { run: run.id, reason: StopReason::Failed(expired.failure) });
        } else if run != before {
            steps.push(Step::Update(Box::new(run)));
        }
    }
    steps
}

/// Returns when the first of the runs that wait for an offline runtime gives up.
pub fn next_expiry(snapshot: &Snapshot) -> Option<Millis> {
    snapshot.pending_runs().filter_map(|run| expiry(snapshot, run)).map(|expiry| expiry.at).min()
}

fn expiry(snapshot: &Snapshot, run: &RunRow) -> Option<Deadline> {
    let pending = run.pending().filter(|pending| pending.blocker == Some(Cause::RuntimeOffline))?;
    let offline = snapshot.roster.runtime(run.runtime).offline.as_ref()?;
    deadline::of_queued(pending.queued_awake, offline.since_awake, &snapshot.settings)
}

/// Gives a run whose provider is held to a stand-in, or puts it off until the first of their holds ends.
fn divert(snapshot: &mut Snapshot, run: RunRow, mut pending: Pending, mut first_end: Delay) -> Vec<Step> {
    for other in orders::stand_ins_for(snapshot, &run) {
        let facts = snapshot.roster.agent(other);
        if snapshot.roster.is_available(facts) {
            let mut steps = Vec::from_iter(log_hand_off(snapshot, &run, other, "whose provider is held"));
            if snapshot.has_pending_run_of(other) {
                steps.push(Step::Stop { run: run.id, reason: StopReason::Cancelled(Canceller::Superseded) });
            } else {
                steps.push(Step::Update(Box::new(handed_to(snapshot, run, other))));
            }
            return steps;
        }
        first_end = facts.held.map_or(first_end, |end| end.min(first_end));
    }
    // Waiting for a provider does not count against `max_wait_min`.
    snapshot.task.tally.streaks.declined = None;
    pending.leave_line();
    pending.defer(first_end);
    vec![Step::Update(Box::new(RunRow { phase: Phase::Pending(pending), ..run }))]
}

/// Returns a pending run as another agent's.
pub fn handed_to(snapshot: &Snapshot, run: RunRow, to: AgentId) -> RunRow {
    let wanted = run.stands_in_for.unwrap_or(run.agent);
    RunRow {
        agent: to,
        runtime: snapshot.roster.agent(to).runtime,
        stands_in_for: (wanted != to).then_some(wanted),
        ..run
    }
}

/// Tells the history that `to` takes over a run, unless it has been doing the work anyway. `why` describes the agent
/// that the run is taken from.
pub fn log_hand_off(snapshot: &Snapshot, run: &RunRow, to: AgentId, why: &str) -> Option<Step> {
    if !run.is_audit() && snapshot.last_worker == Some(to) {
        return None;
    }
    let name = |agent| &snapshot.roster.agent(agent).name;
    let message = format!("{} takes over from {}, {why}.", name(to), name(run.agent));
    Some(Step::Log { run: run.id, kind: HistoryKind::Hold, reason: None, message })
}
