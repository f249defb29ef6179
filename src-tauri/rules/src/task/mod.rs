//! What a task needs next.
//!
//! The engine's handlers only record facts. For each task that they have touched, the engine takes a `Snapshot` and
//! calls `reconcile`. It carries out the steps that come back and asks again, until there are none. The last answer
//! has the task's status, activity and allowed actions.
//!
//! Each stage looks at how things stand, and never at how they came to be so. A message with no run to carry it
//! gets one, for example, whatever became of the run that it was meant for.

#![deny(clippy::wildcard_enum_match_arm)]

pub mod actions;
pub mod activity;
mod at_rest;
pub mod batch;
mod blocker_words;
pub mod blockers;
mod cancel;
mod conclude;
mod draft;
mod follow_up;
pub mod invariants;
pub mod landing;
pub mod orders;
mod pending;
mod predecessors;
mod pull_request;
pub mod resume;
mod roster;
mod snapshot;
pub mod status;
mod step;

use drover_model::{Standing, TaskRow};

pub use self::{
    predecessors::Predecessor,
    roster::{AgentFacts, Offline, Roster, RuntimeFacts},
    snapshot::{AtGate, FolderFacts, Question, Snapshot, WaitingMessage, WakeupFacts},
    step::Step,
};

pub struct Plan {
    /// The task as it is to be stored.
    pub task: TaskRow,
    /// If there are any, the task is reconciled again once they are done, and its standing is not final yet.
    pub steps: Vec<Step>,
}

/// The first stage that has steps ends a round.
const STAGES: [fn(&mut Snapshot) -> Vec<Step>; 8] = [
    pull_request::note_new_work,
    cancel::unwanted_runs,
    orders::from_the_user,
    follow_up::ended_runs,
    orders::for_waiting_messages,
    orders::from_drover,
    conclude::last_run,
    pending::update,
];

/// Decides which runs a task must get or lose, and once there are none, how it stands.
pub fn reconcile(snapshot: &mut Snapshot) -> Plan {
    for stage in STAGES {
        let steps = stage(snapshot);
        if !steps.is_empty() {
            return Plan { task: snapshot.task.clone(), steps };
        }
    }
    batch::settle_status(snapshot);
    snapshot.task.standing.status = status::of(snapshot);
    let blocker = blockers::foremost(snapshot);
    let activity = activity::of(snapshot, blocker.as_ref());
    let check_failed = activity::check_failed(snapshot, &activity);
    snapshot.task.standing = Standing {
        status: snapshot.task.standing.status,
        check_failed,
        prospect: predecessors::prospect(snapshot, &activity, check_failed),
        activity,
        actions: Some(actions::of_task(snapshot)),
        blocker: blocker.as_ref().map(|blocker| blocker.cause(snapshot)),
        capped_until: blocker.and_then(|blocker| blocker.ends_at(snapshot)),
        recheck_awake: pending::next_expiry(snapshot),
    };
    Plan { task: snapshot.task.clone(), steps: Vec::new() }
}
