//! From an agent's request to an answer or an open gate.

use std::path::Path;

use drover_policy::{Concern, UserRules, Verdict};
use drover_protocol::{
    Approver, Execution, GateMode, GateState, Risk, RuleEffect, RunId,
    session::{Action, Decision, PermissionRequest},
};
use drover_rules::gate::{self, Ruling};
use drover_store::{GateRow, Json, RunRow, Stage, TaskRow};

use super::{execution, wait};
use crate::{Effect, Result, context::Context};

pub fn rules(cx: &Context, project: Option<i64>) -> Result<UserRules> {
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

/// The caller saves `run`.
pub fn received(cx: &mut Context, run: &mut RunRow, request: PermissionRequest) -> Result<()> {
    let rules = rules(cx, cx.db.get::<TaskRow>(run.task)?.project)?;
    let folder = run.folder.clone().unwrap_or_default().into();
    run.judging.push(request.id.clone());
    cx.effects.push(Effect::Judge { run: run.uuid.clone(), request, folder, rules });
    Ok(())
}

pub fn judged(
    cx: &mut Context,
    run: &RunId,
    request: PermissionRequest,
    verdict: Verdict,
    always: Vec<String>,
) -> Result<()> {
    let Some(mut run) = cx.db.run(run)?.filter(|run| run.state.is_started() && *run.stage == Stage::Working)
    else {
        return Ok(());
    };
    let Some(place) = run.judging.iter().position(|id| *id == request.id) else { return Ok(()) };
    run.judging.remove(place);
    cx.db.save(&run)?;
    if run.ending.is_some() {
        return super::decide(cx, run.id, request, Decision::Deny { note: "The run is ending.".to_owned() });
    }
    if let Some(note) = gate::refusal(run.audit, run.read_only, &verdict, request.ask_rule.as_deref()) {
        return super::decide(cx, run.id, request, Decision::Deny { note });
    }
    if is_approved_call(cx, &run, &request)? {
        return super::decide(cx, run.id, request, Decision::Allow);
    }
    let ids = Some((request.id.clone(), request.call.clone()));
    let mode = mode(cx, &run)?;
    let ruling = match request.ask_rule.clone() {
        Some(rule) => Some(gate::on_cli_rule(rule, verdict)),
        None if run.audit || run.read_only => None,
        None => match gate::ruling(mode, &request.action, folder(&run), verdict) {
            // What the user has been asked about waits for their answer, however harmless it looks.
            None => find(cx, &run, &request.action, cx.db.waiting_gates_of(run.task)?, |_| true)?
                .map(|asked| gate::on_concern(mode, Concern { risk: asked.risk, why: asked.why })),
            ruling => ruling,
        },
    };
    let granted = find(cx, &run, &request.action, cx.db.gates_in_use(run.task)?, |gate| {
        gate.execution == Some(Execution::Granted)
    })?;
    let gate = match (granted, ruling) {
        (Some(gate), _) => GateRow { run: run.id, ..gate },
        (None, None) => return super::decide(cx, run.id, request, Decision::Allow),
        (None, Some(ruling)) => match enter(cx, &run, ids, request.action.clone(), ruling, always)? {
            gate if gate.state == GateState::Approved => gate,
            _ => return Ok(()),
        },
    };
    execution::begin(cx, GateRow { call: Some(request.call.clone()), ..gate })?;
    super::decide(cx, run.id, request, Decision::Allow)
}

/// A CLI may ask twice about one call, the second time for a rule of its own. The user is asked once.
fn is_approved_call(cx: &Context, run: &RunRow, request: &PermissionRequest) -> Result<bool> {
    let approves_it = |gate: &GateRow| {
        gate.run == run.id
            && gate.call.as_ref() == Some(&request.call)
            && gate.approved_by == Some(Approver::User)
            && *gate.action == request.action
    };
    Ok(request.ask_rule.is_some() && cx.db.gates_in_use(run.task)?.iter().any(approves_it))
}

/// The agent asks by itself. If `action` is a command, the approval also lets that command through.
pub fn by_tool(cx: &mut Context, run: &RunRow, action: String, reason: String) -> Result<GateRow> {
    let action = Action::Command { command: action, cwd: None };
    let granted_late = |gate: &GateRow| gate.execution == Some(Execution::Granted) && !gate.told;
    if let Some(gate) = find(cx, run, &action, cx.db.gates_in_use(run.task)?, granted_late)? {
        let gate = GateRow { run: run.id, told: true, ..gate };
        cx.db.save(&gate)?;
        return Ok(gate);
    }
    let ruling = gate::on_concern(mode(cx, run)?, Concern { risk: Risk::Requested, why: reason });
    enter(cx, run, None, action, ruling, Vec::new())
}

fn mode(cx: &Context, run: &RunRow) -> Result<GateMode> {
    Ok(cx.settings(&cx.db.get::<TaskRow>(run.task)?)?.gate_mode())
}

fn folder(run: &RunRow) -> &Path {
    Path::new(run.folder.as_deref().unwrap_or_default())
}

fn find(
    cx: &Context,
    run: &RunRow,
    action: &Action,
    gates: Vec<GateRow>,
    fits: impl Fn(&GateRow) -> bool,
) -> Result<Option<GateRow>> {
    for gate in gates.into_iter().filter(fits) {
        if gate::same_action((&gate.action, folder(&cx.db.get(gate.run)?)), (action, folder(run))) {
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
        id: 0,
        uuid: cx.world.new_id(),
        task: run.task,
        run: run.id,
        told: approved_by.is_some() && request.is_none(),
        request,
        call,
        state: if approved_by.is_some() { GateState::Approved } else { GateState::Open },
        approved_by,
        execution: approved_by.map(|_| Execution::Granted),
        risk,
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
        Some(_) => execution::announce(cx, &gate)?,
        None => wait::update(cx, run.id)?,
    }
    Ok(gate)
}
