//! Asking before irreversible actions.

mod answers;
mod cli_rules;
mod execution;
mod modes;
mod outside;
mod parking;
mod requested;
mod waiting;

use crate::rig::*;

/// A task in `/a` whose model has answered.
pub fn at_work() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    rig.answer(task);
    (rig, task)
}

/// Also returns the request for the push that waits there.
fn at_gate() -> (Rig, TaskId, String) {
    let (mut rig, task) = at_work();
    let request = rig.try_to(task, PUSH);
    (rig, task, request)
}

fn parked() -> (Rig, TaskId) {
    let (mut rig, task, _) = at_gate();
    rig.park();
    (rig, task)
}

fn edit(path: &str) -> Action {
    Action::Edit { paths: vec![path.into()], diff: "-old\n+new".into() }
}

#[track_caller]
fn assert_cannot_be_answered(rig: &mut Rig, gate: &Gate, why: &str) {
    for problem in [
        rig.refusal(ApproveGate { note: None, gate: gate.id.clone(), always: false }),
        rig.refusal(DenyGate { gate: gate.id.clone(), note: None }),
    ] {
        assert!(problem.message.contains(why), "{problem}");
    }
}
