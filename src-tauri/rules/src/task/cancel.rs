//! Ends the runs that a task, as it now stands, may not have.

use drover_model::{Intent, RunRow, StopReason};
use drover_protocol::{Canceller, TaskStatus, Trigger};

use super::{Snapshot, Step};

pub fn unwanted_runs(snapshot: &mut Snapshot) -> Vec<Step> {
    if !snapshot.task.is_open() {
        snapshot.task.drop_orders(|_| true);
    }
    if snapshot.task.status() == TaskStatus::Backlog {
        snapshot.task.drop_orders(|order| order.trigger == Trigger::Assignment);
    }
    let mut steps = Vec::new();
    for run in &snapshot.unfinished {
        if run.active().is_none_or(|active| active.can_be_cancelled())
            && let Some(by) = canceller(snapshot, run)
        {
            steps.push(Step::Stop { run: run.id, reason: StopReason::Cancelled(by) });
        }
    }
    steps
}

fn canceller(snapshot: &Snapshot, run: &RunRow) -> Option<Canceller> {
    let task = &snapshot.task;
    if task.deleted {
        return Some(Canceller::TaskDeleted);
    }
    if task.archived {
        return Some(Canceller::TaskArchived);
    }
    match task.intent {
        Intent::Stopped => return Some(Canceller::User),
        Intent::TakenOver => return Some(Canceller::TakenOver),
        Intent::Go | Intent::Paused => {}
    }
    if snapshot.roster.agent(run.agent).archived {
        return Some(Canceller::AgentArchived);
    }
    // A move on the board lets a run that has started carry on.
    if run.is_pending() && task.status().is_closed() {
        return Some(Canceller::TaskClosed);
    }
    if run.is_pending() && task.status() == TaskStatus::Backlog && run.trigger == Trigger::Assignment {
        return Some(Canceller::TaskMovedToBacklog);
    }
    None
}
