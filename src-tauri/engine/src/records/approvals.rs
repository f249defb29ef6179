//! Follows an approval from its grant to the result of its action. An approval is good for one execution.

use drover_model::{RunRow, TaskRow};
use drover_protocol::{Execution, TaskId};
use drover_rules::gate;
use drover_store::GateRow;

use crate::{Result, context::Context};

/// Uses up the approval.
pub fn begin(cx: &mut Context, gate: GateRow) -> Result<()> {
    Ok(cx.db.save(&GateRow { execution: Some(Execution::Running), ..gate })?)
}

/// Returns the gates whose approved action the run is in the middle of.
pub fn running(cx: &Context, run: &RunRow) -> Result<Vec<GateRow>> {
    let mut gates = cx.db.gates_in_use(run.task)?;
    gates.retain(|gate| gate.run == run.id && gate.execution == Some(Execution::Running));
    Ok(gates)
}

/// Records how an approved action has ended. Says whether that calls for an alert.
pub fn record(cx: &mut Context, gate: GateRow, execution: Execution) -> Result<bool> {
    let task: TaskRow = cx.db.get(gate.task)?;
    let alert = gate::alert_after(gate.risk, gate.approved_by, execution);
    cx.db.save(&GateRow { execution: Some(execution), ..gate })?;
    if let Some(alert) = alert.filter(|_| task.is_open()) {
        cx.raise_alert(task.id, alert)?;
    }
    Ok(alert.is_some())
}

/// Records that the actions which an ended run has not reported on have no known result.
pub fn cut_off(cx: &mut Context, run: &RunRow) -> Result<()> {
    for gate in running(cx, run)? {
        record(cx, gate, Execution::Unknown)?;
    }
    Ok(())
}

/// Takes back the task's approvals that have not been used.
pub fn lapse_grants(cx: &mut Context, task: TaskId) -> Result<()> {
    lapse_where(cx, task, |_| true)
}

/// Takes back what `request_approval` has told a run. The run may have acted on it unseen, so no later run may.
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
