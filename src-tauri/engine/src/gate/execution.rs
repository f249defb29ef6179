//! Follows an approved action to its result.

use drover_protocol::{Approver, Canceller, Execution};
use drover_rules::gate;
use drover_store::{AgentRow, Ending, GateRow, PostRow, RunRow};

use crate::{Result, context::Context, run::end};

/// Puts an irreversible action that has been approved on the thread.
pub fn announce(cx: &mut Context, gate: &GateRow) -> Result<()> {
    let Some(approver) = gate.approved_by.filter(|_| gate::is_irreversible(gate.risk)) else { return Ok(()) };
    if approver == Approver::AutoMode {
        super::log(cx, gate, &format!("{} With gate_mode auto, Drover did not ask about", gate.why))?;
    }
    let run: RunRow = cx.db.get(gate.run)?;
    let text = gate::let_through(&cx.db.get::<AgentRow>(run.agent)?.name, &gate.action, approver);
    cx.db.insert(PostRow::by_drover(&run, cx.now, text))?;
    cx.touch(gate.task);
    Ok(())
}

/// Uses up the approval.
pub fn begin(cx: &mut Context, gate: GateRow) -> Result<()> {
    Ok(cx.db.save(&GateRow { execution: Some(Execution::Running), ..gate })?)
}

fn running(cx: &Context, run: &RunRow) -> Result<Vec<GateRow>> {
    let mut gates = cx.db.gates_in_use(run.task)?;
    gates.retain(|gate| gate.run == run.id && gate.execution == Some(Execution::Running));
    Ok(gates)
}

/// `results` are tool calls' ids, each with whether it failed.
pub fn results(cx: &mut Context, run: &RunRow, results: &[(String, bool)]) -> Result<()> {
    for gate in running(cx, run)? {
        let execution = match results.iter().find(|(call, _)| Some(call) == gate.call.as_ref()) {
            None => continue,
            Some((_, false)) => Execution::Succeeded,
            // CLIs report a command that was interrupted as one that failed.
            Some(_) if run.ending.is_some() => Execution::Unknown,
            Some(_) => Execution::Failed,
        };
        if record(cx, gate, execution)? && execution == Execution::Failed {
            cx.rescheduling = true;
            end::stop(cx, cx.db.get(run.id)?, Ending::Cancelled(Canceller::ApprovedActionFailed))?;
        }
    }
    Ok(())
}

/// The run has ended, so what has not reported back never will.
pub fn cut_off(cx: &mut Context, run: &RunRow) -> Result<()> {
    running(cx, run)?.into_iter().try_for_each(|gate| record(cx, gate, Execution::Unknown).map(drop))
}

/// Says whether the task is now held for the user.
fn record(cx: &mut Context, gate: GateRow, execution: Execution) -> Result<bool> {
    let (task, hold) = (gate.task, gate::hold_after(gate.risk, gate.approved_by, execution));
    cx.db.save(&GateRow { execution: Some(execution), ..gate })?;
    if hold.is_some() {
        cx.update_task(task, |task| task.hold = hold.filter(|_| !task.status.is_closed() && !task.archived))?;
    }
    Ok(hold.is_some())
}
