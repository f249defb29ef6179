//! What Resume does, besides ending a stop, a pause or an alert.

use drover_model::{AssignedTo, Order, Origin, Progress, RunKey, RunRow};
use drover_protocol::{NextAction, Problem, Trigger};

use super::{Snapshot, blockers};

#[derive(Debug, PartialEq)]
pub enum Resumption {
    /// Nothing more is needed.
    Nothing,
    /// Start these runs, which are set for later, now.
    BringForward(Vec<RunKey>),
    /// Fire the first wake-up early.
    Wake,
    Run(Order),
}

/// Says whether anything holds the task that Resume would end.
pub fn is_held(snapshot: &Snapshot) -> bool {
    let held_item = snapshot.items.as_ref().and_then(|items| items.held.as_ref());
    if held_item.is_some_and(|(_, activity)| activity.action == Some(NextAction::Resume)) {
        return true;
    }
    let runs = snapshot.pending_runs().map(Some).chain([None]);
    runs.flat_map(|run| blockers::blockers(snapshot, run)).any(|blocker| blocker.ends_with_resume())
}

pub fn decide(snapshot: &Snapshot) -> Result<Resumption, Problem> {
    // A batch's work is its items'.
    if snapshot.task.is_batch() {
        return Ok(Resumption::Nothing);
    }
    let is_going = snapshot.unfinished.iter().any(RunRow::is_going);
    let is_asleep = snapshot.is_asleep() && !snapshot.waits_for_answer();
    // The first Resume only ends a pause, so a run or a wake-up that is set for later keeps its time.
    if (is_going || is_asleep) && is_held(snapshot) {
        return Ok(Resumption::Nothing);
    }
    if is_going {
        let later = snapshot
            .pending_runs()
            .filter(|run| run.pending().is_some_and(|pending| pending.delay().is_some()));
        let later = Vec::from_iter(later.map(|run| run.id));
        return Ok(if later.is_empty() { Resumption::Nothing } else { Resumption::BringForward(later) });
    }
    if is_asleep {
        return Ok(Resumption::Wake);
    }
    match unfinished_work(snapshot)? {
        Some(order) => Ok(Resumption::Run(order)),
        None if is_held(snapshot) => Ok(Resumption::Nothing),
        None => Err(Problem::refused(
            format!("{} has completed, so there is nothing to resume.", snapshot.task.id),
            "Send it a message to ask for more.",
        )),
    }
}

/// Returns the run that takes the work up, unless that is complete.
fn unfinished_work(snapshot: &Snapshot) -> Result<Option<Order>, Problem> {
    let Snapshot { task, roster, .. } = snapshot;
    let lead = roster.lead().ok_or_else(|| no_agent(snapshot))?;
    let new = |trigger, agent| Order::new(Origin::User, trigger, Some(agent));
    let again = |run: &RunRow, agent| Order {
        follows: Some(run.id),
        audit: run.is_audit(),
        ..new(Trigger::Rerun, agent)
    };
    if let Some(last) = snapshot.last().filter(|_| snapshot.settings.is_loop() && !task.tally.passed) {
        let was_cut_short = !last.is_completed() && last.start().is_some();
        let can_be_taken_up =
            roster.members.contains(&last.agent) && (!last.is_audit() || snapshot.audit_is_current);
        if was_cut_short && can_be_taken_up {
            return Ok(Some(again(last, last.agent)));
        }
        return Ok(Some(new(Trigger::Loop, roster.turn_holder().unwrap_or(lead))));
    }
    Ok(match &snapshot.leads_last_run {
        _ if !snapshot.messages.is_empty() => Some(new(Trigger::Message, lead)),
        None => Some(new(Trigger::Assignment, lead)),
        Some(run) if !run.is_completed() => Some(Order { audit: false, ..again(run, lead) }),
        Some(_) if task.progress == Progress::Complete => None,
        Some(_) => Some(new(Trigger::Message, lead)),
    })
}

/// Explains why a task has nobody to run.
pub fn no_agent(snapshot: &Snapshot) -> Problem {
    let id = snapshot.task.id;
    match snapshot.task.assignee {
        AssignedTo::Nobody => Problem::refused(format!("{id} has no agent."), "Assign one.")
            .with_command(format!("drover task edit {id} --assign AGENT")),
        AssignedTo::Agent(agent) => Problem::refused(
            format!("The agent {} is archived.", snapshot.roster.agent(agent).name),
            format!("Give {id} to another agent, or restore this one."),
        ),
        AssignedTo::Team(_) => Problem::refused(format!("{id}'s team has no members."), "Add one.")
            .with_command("drover team edit TEAM --members AGENT"),
    }
}
