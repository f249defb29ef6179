//! The user's answer to a gate.

use drover_model::{GateId, Order, Origin, RunRow, TaskRow};
use drover_protocol::{
    ApproveGate, Approver, DenyGate, Execution, GateState, Problem, RuleEffect, Trigger, display,
};
use drover_rules::{gate, text};
use drover_store::{AgentRow, GateRow};

use super::{message, rule};
use crate::{
    Result,
    context::Context,
    find,
    records::{approvals, gates, posts, tasks},
};

fn waiting(cx: &Context, typed: &str) -> Result<GateRow> {
    let gate = find::gate(cx.db, typed)?;
    let was = match gate.state {
        GateState::Open | GateState::Parked => return Ok(gate),
        GateState::Approved => "already been approved",
        GateState::Denied => "already been denied",
        GateState::Withdrawn => "been withdrawn, as its work was stopped or closed",
    };
    let message = format!("The gate for “{}” has {was}.", display::excerpt(&gate.action.summary(), 100));
    Err(Problem::refused(message, "Needs you lists those that still wait.").with_command("drover gates"))
}

fn checked_note(typed: Option<String>) -> Result<Option<String>> {
    Ok(Some(text::prose("note", &typed.unwrap_or_default())?).filter(|note| !note.is_empty()))
}

pub fn approve(cx: &mut Context, ApproveGate { gate, note, always }: ApproveGate) -> Result<GateId> {
    let before = waiting(cx, &gate)?;
    let note = checked_note(note)?;
    if always && before.always.is_empty() {
        let advice = "Approve it once, or write a rule of your own.";
        return Err(Problem::refused("No project rule can always allow just this action.", advice));
    }
    let project = cx.db.get::<TaskRow>(before.task)?.project;
    for pattern in before.always.iter().filter(|_| always) {
        rule::store(cx, project, RuleEffect::Allow, pattern.clone())?;
    }
    let was = before.state;
    let gate = GateRow {
        state: GateState::Approved,
        approved_by: Some(Approver::User),
        execution: Some(Execution::Granted),
        told: was == GateState::Open && before.request.is_none(),
        decided_at: Some(cx.now),
        note: note.clone(),
        ..before
    };
    gates::log(cx, &gate, if always { "You approved, now and always," } else { "You approved" })?;
    gates::settle(cx, &gate, was)?;
    let (id, run) = (gate.id, gate.run);
    let note = note.map(|note| gate::approval_note(&gate.action, &note));
    if was == GateState::Parked {
        // The user's message is what puts it on the thread.
        let answer = Vec::from_iter([gate::late_approval(&gate.action)].into_iter().chain(note));
        send_late_answer(cx, &gate, answer.join("\n\n"))?;
    } else {
        gates::announce(cx, &gate)?;
        if gate.request.is_some() {
            approvals::begin(cx, gate)?;
        }
        if let Some(note) = note {
            message::tell_agent_of(cx, &cx.db.get(run)?, note)?;
        }
    }
    Ok(id)
}

pub fn deny(cx: &mut Context, DenyGate { gate, note }: DenyGate) -> Result<GateId> {
    let before = waiting(cx, &gate)?;
    let note = checked_note(note)?;
    let was = before.state;
    let gate = GateRow { state: GateState::Denied, note, decided_at: Some(cx.now), ..before };
    let what = match &gate.note {
        Some(note) => format!("With the note “{}”, you denied", display::excerpt(note, 200)),
        None => "You denied".to_owned(),
    };
    gates::log(cx, &gate, &what)?;
    gates::settle(cx, &gate, was)?;
    if was == GateState::Parked {
        send_late_answer(cx, &gate, gate::late_denial(&gate.action, gate.note.as_deref()))?;
    }
    Ok(gate.id)
}

/// Sends the answer to a parked gate as a message, so that it cannot be lost. It ends no pause.
fn send_late_answer(cx: &mut Context, gate: &GateRow, answer: String) -> Result<()> {
    let asker: AgentRow = cx.db.get(cx.db.get::<RunRow>(gate.run)?.agent)?;
    let recipient = (!asker.archived).then_some(asker.id);
    posts::by_user(cx, gate.task, recipient, answer)?;
    tasks::request_run(cx, gate.task, Order::new(Origin::User, Trigger::Message, recipient))
}
