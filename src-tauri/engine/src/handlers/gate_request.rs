//! From an agent's request to an answer or an open gate.

use drover_model::{GateId, RunKind, RunRow, Stage, TaskRow};
use drover_policy::{Concern, Verdict};
use drover_protocol::{
    Approver, Execution, GateMode, GateState, Risk, RunId, TaskKind,
    session::{Action, PermissionRequest},
};
use drover_rules::{
    gate::{self, Ruling},
    trial,
};
use drover_store::{GateRow, Json};

use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{approvals, gates, phase},
};

/// Sends a permission request to the policy.
pub fn received(cx: &mut Context, run: &RunRow, request: PermissionRequest) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let rules = if task.kind == TaskKind::Trial { trial::rules() } else { gates::rules(cx, task.project)? };
    let folder = run.require_start()?.folder.clone();
    cx.effects.push(Effect::Judge {
        run: run.uuid.clone(),
        request,
        folder,
        rules,
        sandboxed: run.sandboxed,
    });
    Ok(())
}

/// Answers a request that the policy has judged, or opens a gate for it.
pub fn judged(
    cx: &mut Context,
    run: &RunId,
    request: PermissionRequest,
    verdict: Verdict,
    always: Vec<String>,
    may_leave: bool,
) -> Result<()> {
    let Some(mut run) = cx.db.run(run)? else { return Ok(()) };
    let working = run.active().filter(|active| active.stage == Stage::Working);
    let Some(place) = working.and_then(|active| active.judging.iter().position(|id| *id == request.id))
    else {
        return Ok(());
    };
    phase::update_active(cx, &mut run, |active| drop(active.judging.remove(place)))?;
    if run.stop_requested().is_some() {
        return gates::deny(cx, run.id, request, "The run is ending.".to_owned());
    }
    if let Some(note) = gate::refusal(run.kind, &verdict, request.ask_rule.as_deref()) {
        return gates::deny(cx, run.id, request, note);
    }
    if is_approved_call(cx, &run, &request)? {
        // Its way out of the sandbox, if it has one, was opened by the first answer.
        return gates::allow(cx, run.id, request, false);
    }
    let ids = Some((request.id.clone(), request.call.clone()));
    let mode = mode(cx, &run)?;
    let mut ruling = match request.ask_rule.clone() {
        Some(rule) => Some(gate::on_cli_rule(rule, verdict)),
        None if run.kind != RunKind::Work => None,
        None => match gate::ruling(mode, &request.action, &run.require_start()?.folder, verdict) {
            // What the user has been asked about waits for their answer, however harmless it looks.
            None => find(cx, &run, &request.action, cx.db.waiting_gates_of(run.task)?, |_| true)?
                .map(|asked| gate::on_concern(mode, Concern { risk: asked.risk, why: asked.why })),
            ruling => ruling,
        },
    };
    if let Some(asked) = ruling.clone()
        && cx.db.get::<TaskRow>(run.task)?.kind == TaskKind::Trial
    {
        ruling = trial::answer(asked, &request.action, &run.require_start()?.folder);
        if ruling.is_none() {
            return gates::deny(cx, run.id, request, trial::REFUSAL.to_owned());
        }
    }
    let granted = find(cx, &run, &request.action, cx.db.gates_in_use(run.task)?, |gate| {
        gate.execution == Some(Execution::Granted)
    })?;
    let gate = match (granted, ruling) {
        (Some(gate), _) => GateRow { run: run.id, ..gate },
        (None, None) => return gates::allow(cx, run.id, request, run.sandboxed && may_leave),
        (None, Some(ruling)) => {
            match enter(cx, &run, ids, request.action.clone(), ruling, always, may_leave)? {
                gate if gate.state == GateState::Approved => gate,
                _ => return Ok(()),
            }
        }
    };
    // A grant may come from a run that had no sandbox, or from before the policy had seen its command.
    let outside_sandbox = leaves_sandbox(&run, gate.risk, may_leave);
    approvals::begin(cx, GateRow { call: Some(request.call.clone()), outside_sandbox, ..gate })?;
    gates::allow(cx, run.id, request, outside_sandbox)
}

/// Says whether an action that is let through for this risk runs outside the run's sandbox.
fn leaves_sandbox(run: &RunRow, risk: Risk, may_leave: bool) -> bool {
    run.sandboxed && (may_leave || gate::leaves_sandbox(risk))
}

/// Says whether the user has just approved this very call. A CLI may ask twice, the second time for a rule of its own.
fn is_approved_call(cx: &Context, run: &RunRow, request: &PermissionRequest) -> Result<bool> {
    let approves_it = |gate: &GateRow| {
        gate.run == run.id
            && gate.call.as_ref() == Some(&request.call)
            && gate.approved_by == Some(Approver::User)
            && *gate.action == request.action
    };
    Ok(request.ask_rule.is_some() && cx.db.gates_in_use(run.task)?.iter().any(approves_it))
}

/// Opens a gate that the agent has asked for by itself. If `action` is a command, the approval also lets that command through.
pub fn by_tool(cx: &mut Context, run: &RunRow, action: String, reason: String) -> Result<GateRow> {
    let action = Action::Command { command: action, cwd: None };
    let granted_late = |gate: &GateRow| gate.execution == Some(Execution::Granted) && !gate.told;
    if let Some(gate) = find(cx, run, &action, cx.db.gates_in_use(run.task)?, granted_late)? {
        let gate = GateRow { run: run.id, told: true, ..gate };
        cx.db.save(&gate)?;
        return Ok(gate);
    }
    let ruling = gate::on_concern(mode(cx, run)?, Concern { risk: Risk::Requested, why: reason });
    enter(cx, run, None, action, ruling, Vec::new(), false)
}

fn mode(cx: &Context, run: &RunRow) -> Result<GateMode> {
    Ok(cx.settings_of(run.task)?.gate_mode())
}

fn find(
    cx: &Context,
    run: &RunRow,
    action: &Action,
    gates: Vec<GateRow>,
    fits: impl Fn(&GateRow) -> bool,
) -> Result<Option<GateRow>> {
    for gate in gates.into_iter().filter(fits) {
        let asker: RunRow = cx.db.get(gate.run)?;
        if gate::same_action(
            (&gate.action, &asker.require_start()?.folder),
            (action, &run.require_start()?.folder),
        ) {
            return Ok(Some(gate));
        }
    }
    Ok(None)
}

/// Records the gate, open or already approved. A parked one for the same action is taken up again, so that
/// answering both could not run it twice.
fn enter(
    cx: &mut Context,
    run: &RunRow,
    ids: Option<(String, String)>,
    action: Action,
    ruling: Ruling,
    always: Vec<String>,
    may_leave: bool,
) -> Result<GateRow> {
    let in_project = cx.db.get::<TaskRow>(run.task)?.project.is_some();
    let (Concern { risk, why }, approved_by, lasting) = match ruling {
        Ruling::LetThrough(concern, approver) => (concern, Some(approver), false),
        Ruling::Ask { concern, lasting } => (concern, None, lasting && in_project),
    };
    let parked =
        find(cx, run, &action, cx.db.waiting_gates_of(run.task)?, |gate| gate.state == GateState::Parked)?;
    let (request, call) = ids.unzip();
    let gate = GateRow {
        id: GateId::default(),
        uuid: cx.host.new_id(),
        task: run.task,
        run: run.id,
        told: approved_by.is_some() && request.is_none(),
        request,
        call,
        state: if approved_by.is_some() { GateState::Approved } else { GateState::Open },
        approved_by,
        execution: approved_by.map(|_| Execution::Granted),
        risk,
        outside_sandbox: leaves_sandbox(run, risk, may_leave),
        opened_at: cx.now,
        opened_awake: cx.awake,
        decided_at: approved_by.map(|_| cx.now),
        why,
        always: Json(if lasting { always } else { Vec::new() }),
        note: None,
        action: Json(action),
    };
    let gate = match parked {
        Some(GateRow { id, uuid, opened_at, .. }) => {
            let gate = GateRow { id, uuid, opened_at, ..gate };
            cx.db.save(&gate).map(|()| gate)?
        }
        None => cx.db.insert(gate)?,
    };
    match approved_by {
        Some(_) => gates::announce(cx, &gate)?,
        None => gates::update_clocks(cx, run.id)?,
    }
    Ok(gate)
}
