//! One step: a handler records the facts, the touched tasks are reconciled, and the scheduler starts what it can.

use crate::{
    Result,
    context::Context,
    handlers::{self, automation::trigger},
    io::{Input, Outlook, Step},
    reconcile, schedule,
};

pub fn run(cx: &mut Context, input: Input) -> Result<Step> {
    let only_output = input.is_only_output();
    let is_tick = matches!(input, Input::Tick);
    if matches!(input, Input::Started) {
        schedule::github::forget_questions(cx)?;
    }
    let reply = handlers::apply(cx, input)?;
    reconcile::touched_tasks(cx)?;
    // Output frees no slot and no folder, so a flood of it need not pay for scheduling.
    let mut outlook = if only_output && !cx.rescheduling { None } else { Some(schedule::run(cx)?) };
    if is_tick && schedule::days::sum_next(cx)? {
        outlook = outlook.map(|outlook| Outlook { wake_in: Some(0), ..outlook });
    }
    reconcile::publish(cx)?;
    trigger::announce(cx)?;
    // Only now is it known which firings have ended.
    if let Some(outlook) = &mut outlook {
        outlook.wake_in = schedule::github::ask_about_labels(cx)?
            .into_iter()
            .filter(|wait| *wait > 0)
            .chain(outlook.wake_in)
            .min();
    }
    // An idle engine writes nothing, and with no run unfinished no deadline depends on this clock.
    if !cx.changes.is_empty() || outlook.as_ref().is_none_or(|outlook| outlook.unfinished) {
        cx.db.set_awake(cx.awake)?;
    }
    let reply = reply.map(|reply| reply.render(cx)).transpose()?.unwrap_or_default();
    let changes = std::mem::take(&mut cx.changes).into_iter().collect();
    Ok(Step { reply, effects: std::mem::take(&mut cx.effects), changes, outlook })
}
