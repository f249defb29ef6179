//! A run's wait at its gates, and the ways it ends without an answer.

use drover_protocol::{Canceller, Execution, GateState, Millis, TaskId};
use drover_rules::deadline;
use drover_store::{Ending, GateRow, RunRow, RuntimeRow, TaskRow};

use crate::{Result, context::Context, run::end};

fn open_gates(cx: &Context, run: &RunRow) -> Result<Vec<GateRow>> {
    let mut gates = cx.db.waiting_gates_of(run.task)?;
    gates.retain(|gate| gate.run == run.id && gate.state == GateState::Open);
    Ok(gates)
}

/// Stops the run's clocks at its first open gate, and starts them again after its last.
pub fn update(cx: &mut Context, run: i64) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    match (run.gated_awake, open_gates(cx, &run)?.is_empty()) {
        (None, false) => run.gated_awake = Some(cx.awake),
        (Some(since), true) => {
            run.started_awake += cx.awake - since;
            (run.gated_awake, run.useful_awake, run.heartbeat_awake) = (None, cx.awake, cx.awake);
        }
        _ => {}
    }
    cx.rescheduling = true;
    cx.touch(run.task);
    Ok(cx.db.save(&run)?)
}

/// When the run is to be parked, on the awake clock.
pub fn parks_at(cx: &Context, run: &RunRow, task: &TaskRow) -> Result<Option<Millis>> {
    if run.gated_awake.is_none() {
        return Ok(None);
    }
    let (kind, settings) = (cx.db.get::<RuntimeRow>(run.runtime)?.kind, cx.settings(task)?);
    let due = |gate: GateRow| deadline::of_gated(gate.opened_awake, kind, gate.request.is_none(), &settings);
    Ok(open_gates(cx, run)?.into_iter().map(due).min())
}

pub fn park(cx: &mut Context, run: RunRow) -> Result<()> {
    end::stop(cx, run, Ending::Cancelled(Canceller::GateParked))
}

/// A run that is ending waits at no gate. Returns the run as it then is.
pub fn leave(cx: &mut Context, run: RunRow, ending: Option<&Ending>) -> Result<RunRow> {
    if run.gated_awake.is_none() {
        return Ok(run);
    }
    cx.db.save(&run)?;
    let closed = cx.db.get::<TaskRow>(run.task)?.status.is_closed();
    for gate in open_gates(cx, &run)? {
        match ending {
            _ if closed => withdraw(cx, gate)?,
            Some(Ending::Cancelled(by))
                if !matches!(by, Canceller::GateParked | Canceller::ApprovedActionFailed) =>
            {
                withdraw(cx, gate)?;
            }
            _ => super::settle(cx, &GateRow { state: GateState::Parked, ..gate }, GateState::Open)?,
        }
    }
    Ok(cx.db.get(run.id)?)
}

fn withdraw(cx: &mut Context, gate: GateRow) -> Result<()> {
    let was = gate.state;
    let gate = GateRow { state: GateState::Withdrawn, decided_at: Some(cx.now), ..gate };
    super::log(cx, &gate, "Withdrawn without an answer:")?;
    super::settle(cx, &gate, was)
}

/// The CLI has given up on one of its requests.
pub fn withdraw_request(cx: &mut Context, run: &RunRow, request: &str) -> Result<()> {
    let gate = open_gates(cx, run)?.into_iter().find(|gate| gate.request.as_deref() == Some(request));
    gate.map_or(Ok(()), |gate| withdraw(cx, GateRow { request: None, ..gate }))
}

/// Nothing that the task has asked for may run any more.
pub fn withdraw_all(cx: &mut Context, task: TaskId) -> Result<()> {
    cx.db.waiting_gates_of(task)?.into_iter().try_for_each(|gate| withdraw(cx, gate))?;
    lapse_grants(cx, task)
}

pub fn lapse_grants(cx: &mut Context, task: TaskId) -> Result<()> {
    lapse_where(cx, task, |_| true)
}

/// The run may have acted unseen on what `request_approval` told it, so no later run may.
pub fn lapse_told(cx: &mut Context, run: &RunRow) -> Result<()> {
    lapse_where(cx, run.task, |gate| gate.told && gate.run == run.id)
}

fn lapse_where(cx: &mut Context, task: TaskId, fits: impl Fn(&GateRow) -> bool) -> Result<()> {
    for gate in cx.db.gates_in_use(task)? {
        if gate.execution == Some(Execution::Granted) && fits(&gate) {
            cx.db.save(&GateRow { execution: Some(Execution::Lapsed), ..gate })?;
        }
    }
    Ok(())
}
