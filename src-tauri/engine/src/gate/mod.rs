//! Gates. A request is judged, and either let through or held at an open gate. An open gate is answered,
//! withdrawn, or parked when its run has to end. An approval is good for one execution.

pub mod answer;
pub mod execution;
pub mod request;
pub mod wait;

use drover_protocol::{
    Change, Entry, GateState, HistoryKind, display,
    session::{Decision, PermissionRequest},
};
use drover_rules::gate;
use drover_store::{GateRow, RunRow};

use crate::{Effect, Result, context::Context};

/// Answers the CLI, and notes that in the transcript.
fn decide(cx: &mut Context, run: i64, request: PermissionRequest, decision: Decision) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let (summary, allowed) = (request.action.summary(), decision == Decision::Allow);
    run.said.refused |= !allowed;
    cx.db.append(&mut run, cx.now, &Entry::Permission { id: request.call, summary, allowed })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.effects.push(Effect::Decide { run: run.uuid, request: request.id, decision });
    Ok(())
}

/// Saves the gate's new state, and tells whoever was waiting at it.
fn settle(cx: &mut Context, gate: &GateRow, was: GateState) -> Result<()> {
    cx.db.save(gate)?;
    if was == GateState::Open {
        if let Some((id, call)) = gate.request.clone().zip(gate.call.clone()) {
            let decision = match gate.state {
                GateState::Approved => Decision::Allow,
                state => Decision::Deny { note: gate::answer(state, gate.note.as_deref()) },
            };
            decide(
                cx,
                gate.run,
                PermissionRequest { id, call, action: gate.action.0.clone(), ask_rule: None },
                decision,
            )?;
        }
        wait::update(cx, gate.run)?;
    }
    Ok(())
}

/// `what` is followed by the action.
fn log(cx: &mut Context, gate: &GateRow, what: &str) -> Result<()> {
    let run: RunRow = cx.db.get(gate.run)?;
    let message = format!("{what} “{}”.", display::excerpt(&gate.action.summary(), 200));
    cx.log(gate.task, HistoryKind::Gate, Some((&run.uuid, None)), message)
}
