//! What is true of every task once it has been reconciled.

use drover_model::{Intent, Owed, Progress, RunRow};
use drover_protocol::TaskStatus;

use super::{Snapshot, blockers};

/// Returns the first invariant that does not hold.
pub fn broken(snapshot: &Snapshot) -> Option<&'static str> {
    let task = &snapshot.task;
    let has_twin =
        |run: &RunRow| snapshot.pending_runs().any(|other| other.agent == run.agent && other.id != run.id);
    let is_busy = !snapshot.unfinished.is_empty() || snapshot.waits_for_answer() || snapshot.is_asleep();
    let is_stopped = matches!(task.intent, Intent::Stopped | Intent::TakenOver);
    let invariants = [
        ("an agent has at most one pending run", !snapshot.pending_runs().any(has_twin)),
        (
            "a task that is not open has no pending run",
            task.is_open() || snapshot.pending_runs().next().is_none(),
        ),
        (
            "a stopped task has no run that goes on",
            !is_stopped || !snapshot.unfinished.iter().any(RunRow::is_going),
        ),
        (
            "a task is in progress only if it is busy or the user has said so",
            task.standing.status != TaskStatus::InProgress
                || is_busy
                || snapshot.has_moving_items()
                || task.chosen_status.is_some(),
        ),
        (
            "work that is owed has a run to wait for or a blocker to show",
            !snapshot.owes_run() || !snapshot.unfinished.is_empty() || blockers::foremost(snapshot).is_some(),
        ),
        ("every ended run has been followed up", task.owed.iter().all(|owed| matches!(owed, Owed::Run(_)))),
        ("only a busy task is undecided", task.progress != Progress::Undecided || is_busy),
    ];
    invariants.into_iter().find(|(_, holds)| !holds).map(|(invariant, _)| invariant)
}
