//! A run's wait at its gates. An open gate is answered, withdrawn, or parked when its run has to end.

use drover_model::{Ending, ProjectId, RunKey, RunRow, TaskRow};
use drover_policy::UserRules;
use drover_protocol::{
    Approver, Canceller, Change, Entry, GateState, HistoryKind, RuleEffect, TaskId, display,
    session::{Decision, PermissionRequest},
};
use drover_rules::gate;
use drover_store::{AgentRow, GateRow, PostRow};

use super::phase;
use crate::{Result, context::Context, io::Effect};

/// Returns the user's rules that apply in a project.
pub fn rules(cx: &Context, project: Option<ProjectId>) -> Result<UserRules> {
    let mut rules = UserRules::default();
    for rule in
        cx.db.gate_rules()?.into_iter().filter(|rule| rule.project.is_none() || rule.project == project)
    {
        match rule.effect {
            RuleEffect::Ask => rules.ask.push(rule.pattern),
            RuleEffect::Allow => rules.allow.push(rule.pattern),
        }
    }
    Ok(rules)
}

/// Lets the CLI go ahead, `outside` the sandbox or in it.
pub fn allow(cx: &mut Context, run: RunKey, request: PermissionRequest, outside: bool) -> Result<()> {
    decide(cx, run, request, Decision::Allow, outside)
}

pub fn deny(cx: &mut Context, run: RunKey, request: PermissionRequest, note: String) -> Result<()> {
    decide(cx, run, request, Decision::Deny { note }, false)
}

/// Answers the CLI, and notes that in the transcript.
fn decide(
    cx: &mut Context,
    run: RunKey,
    request: PermissionRequest,
    decision: Decision,
    outside: bool,
) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let allowed = decision == Decision::Allow;
    run.signals.refused |= !allowed;
    let entry = Entry::Permission { id: request.call, summary: request.action.summary(), allowed };
    cx.db.append(&mut run, cx.now, &entry)?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.effects.push(Effect::Decide { run: run.uuid, request: request.id, decision, outside });
    Ok(())
}

/// Saves the gate's new state, and tells whoever was waiting at it.
pub fn settle(cx: &mut Context, gate: &GateRow, was: GateState) -> Result<()> {
    cx.db.save(gate)?;
    if was != GateState::Open {
        return Ok(());
    }
    if let Some((id, call)) = gate.request.clone().zip(gate.call.clone()) {
        let request = PermissionRequest { id, call, action: gate.action.0.clone(), ask_rule: None };
        if gate.state == GateState::Approved {
            allow(cx, gate.run, request, gate.outside_sandbox)?;
        } else {
            deny(cx, gate.run, request, gate::answer(gate.state, gate.note.as_deref()))?;
        }
    }
    update_clocks(cx, gate.run)
}

/// Adds a line to the history, in which `what` is followed by the action.
pub fn log(cx: &mut Context, gate: &GateRow, what: &str) -> Result<()> {
    let run: RunRow = cx.db.get(gate.run)?;
    let message = format!("{what} “{}”.", display::excerpt(&gate.action.summary(), 200));
    cx.log(gate.task, HistoryKind::Gate, Some((&run.uuid, None)), message)
}

/// Puts an irreversible action that has been approved on the thread.
pub fn announce(cx: &mut Context, gate: &GateRow) -> Result<()> {
    let Some(approver) = gate.approved_by.filter(|_| gate::is_irreversible(gate.risk)) else { return Ok(()) };
    if approver == Approver::AutoMode {
        log(cx, gate, &format!("{} With gate_mode auto, Drover did not ask about", gate.why))?;
    }
    let run: RunRow = cx.db.get(gate.run)?;
    let text = gate::let_through(&cx.db.get::<AgentRow>(run.agent)?.name, &gate.action, approver);
    cx.db.insert(PostRow::by_drover(&run, cx.now, text))?;
    cx.touch(gate.task);
    Ok(())
}

pub fn open_gates(cx: &Context, run: &RunRow) -> Result<Vec<GateRow>> {
    let mut gates = cx.db.waiting_gates_of(run.task)?;
    gates.retain(|gate| gate.run == run.id && gate.state == GateState::Open);
    Ok(gates)
}

/// Stops the run's clocks at its first open gate, and starts them again after its last.
pub fn update_clocks(cx: &mut Context, run: RunKey) -> Result<()> {
    let mut run: RunRow = cx.db.get(run)?;
    let is_at_gate = !open_gates(cx, &run)?.is_empty();
    cx.rescheduling = true;
    cx.touch(run.task);
    phase::update_active(cx, &mut run, |active| {
        let clocks = &mut active.clocks;
        if is_at_gate {
            clocks.at_gate.get_or_insert(cx.awake);
        } else if let Some(since) = clocks.at_gate.take() {
            clocks.started += cx.awake - since;
            clocks.useful_output = cx.awake;
            clocks.heartbeat = cx.awake;
        }
    })
}

/// Parks or withdraws the open gates of a run that is ending. If it has any, `run` is saved and read again.
pub fn leave(cx: &mut Context, run: &mut RunRow, ending: &Ending) -> Result<()> {
    let open = open_gates(cx, run)?;
    if open.is_empty() {
        return Ok(());
    }
    cx.db.save(run)?;
    let is_called_off = match ending {
        Ending::Cancelled(by) => {
            !matches!(by, Canceller::GateParked | Canceller::ApprovedActionFailed | Canceller::LowDisk)
        }
        Ending::Completed | Ending::Failed(_) => false,
    };
    let is_closed = cx.db.get::<TaskRow>(run.task)?.status().is_closed();
    for gate in open {
        if is_called_off || is_closed {
            withdraw(cx, gate)?;
        } else {
            settle(cx, &GateRow { state: GateState::Parked, ..gate }, GateState::Open)?;
        }
    }
    *run = cx.db.get(run.id)?;
    Ok(())
}

fn withdraw(cx: &mut Context, gate: GateRow) -> Result<()> {
    let was = gate.state;
    let gate = GateRow { state: GateState::Withdrawn, decided_at: Some(cx.now), ..gate };
    log(cx, &gate, "Withdrawn without an answer:")?;
    settle(cx, &gate, was)
}

/// Withdraws the gate of a request that the CLI has given up on.
pub fn withdraw_request(cx: &mut Context, run: &RunRow, request: &str) -> Result<()> {
    let gate = open_gates(cx, run)?.into_iter().find(|gate| gate.request.as_deref() == Some(request));
    gate.map_or(Ok(()), |gate| withdraw(cx, GateRow { request: None, ..gate }))
}

pub fn withdraw_all(cx: &mut Context, task: TaskId) -> Result<()> {
    cx.db.waiting_gates_of(task)?.into_iter().try_for_each(|gate| withdraw(cx, gate))
}
