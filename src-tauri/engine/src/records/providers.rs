//! Holds a provider that is at its usage limit or out of reach.

use drover_model::RunRow;
use drover_protocol::{
    Cause, Change, FailureReason, HistoryKind, ModelHold, ProviderHold, UsageWindow, display,
    session::Failure,
};
use drover_rules::{provider, runtime};
use drover_store::{AgentRow, Json, ProviderRow, RuntimeRow};

use super::phase;
use crate::{Result, context::Context, view::provider_of};

const WINDOWS_MAX: usize = 8;

fn row_of(cx: &Context, run: &RunRow) -> Result<ProviderRow> {
    let (runtime, account) = provider_of(&AgentRow { runtime: run.runtime, ..cx.db.get(run.agent)? });
    let known = cx.db.providers()?.into_iter().find(|row| (row.runtime, row.account) == (runtime, account));
    Ok(known.unwrap_or(ProviderRow { runtime, account, ..ProviderRow::default() }))
}

fn store(cx: &mut Context, row: ProviderRow) -> Result<()> {
    cx.changes.insert(Change::Runtimes);
    Ok(if row.id == 0 { cx.db.insert(row).map(drop) } else { cx.db.save(&row) }?)
}

/// Holds the run's provider if the failure calls for it, and says whether it does.
pub fn note_failure(cx: &mut Context, run: &RunRow, failure: &Failure) -> Result<bool> {
    let mut row = row_of(cx, run)?;
    let settings = cx.settings_of(run.task)?;
    let Some(mut hold) = provider::hold_after(failure, row.tries, &settings, cx.now) else {
        let connected = matches!(failure.reason, FailureReason::Network | FailureReason::Overloaded);
        return if connected { note_answer(cx, run).map(|()| false) } else { Ok(false) };
    };
    let models = failure.models.clone().filter(|_| hold.cause == Cause::UsageLimit);
    if let Some(models) = models.clone() {
        let chosen = cx.view().model_for(&cx.db.get(run.task)?, &cx.db.get(run.agent)?)?;
        let mut holds = row.model_holds_at(cx.now);
        holds.retain(|held| (&held.models, &held.chosen) != (&models, &chosen));
        holds.push(ModelHold { models, chosen, hold: hold.clone() });
        row.model_holds = Json(holds);
        row.tries = 0;
    } else {
        match row.hold_at(cx.now) {
            // Runs that were in flight together are one try.
            Some(held) if hold.cause == Cause::ProviderUnreachable || held.until >= hold.until => {
                hold = ProviderHold {
                    avoids_credits: held.avoids_credits && hold.avoids_credits,
                    ..held.clone()
                }
            }
            _ => row.tries = if hold.cause == Cause::UsageLimit { 0 } else { row.tries + 1 },
        }
        row.hold = Json(Some(hold.clone()));
    }
    let runtime: RuntimeRow = cx.db.get(run.runtime)?;
    let title = runtime::title(&runtime.name, runtime.kind);
    let wait = display::duration(hold.until - cx.now);
    let is = match models {
        Some(models) => format!("is at its usage limit for {models}, which is"),
        None if hold.cause == Cause::UsageLimit => "is at its usage limit, and is".to_owned(),
        None => "cannot be reached, and is".to_owned(),
    };
    let message = format!("{title} {is} held for {wait}: “{}”", display::excerpt(&failure.words, 300));
    cx.log(run.task, HistoryKind::Hold, Some((&run.uuid, Some(hold.cause.into()))), message)?;
    store(cx, row)?;
    cx.touch_all(cx.db.tasks_with_runs_on(run.runtime)?);
    Ok(true)
}

pub fn note_answer(cx: &mut Context, run: &RunRow) -> Result<()> {
    let row = row_of(cx, run)?;
    if row.tries > 0 { store(cx, ProviderRow { tries: 0, ..row }) } else { Ok(()) }
}

pub fn note_windows(cx: &mut Context, run: &RunRow, windows: Vec<UsageWindow>) -> Result<()> {
    let before = row_of(cx, run)?;
    let kept = before.windows.iter().filter(|old| windows.iter().all(|new| new.name != old.name));
    let mut all: Vec<_> = windows
        .iter()
        .filter(|new| new.used_percent.is_finite())
        .chain(kept)
        .take(WINDOWS_MAX)
        .cloned()
        .collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    if all == *before.windows { Ok(()) } else { store(cx, ProviderRow { windows: Json(all), ..before }) }
}

/// Lifts the holds on some providers.
pub fn lift_where(cx: &mut Context, applies: impl Fn(&ProviderRow) -> bool) -> Result<()> {
    for row in cx.db.providers()?.into_iter().filter(applies) {
        // The next run reports the windows afresh.
        store(
            cx,
            ProviderRow { hold: Json(None), windows: Json::default(), model_holds: Json::default(), ..row },
        )?;
    }
    requeue_held_runs(cx)
}

pub fn lift_for(cx: &mut Context, agent: &AgentRow) -> Result<()> {
    lift_where(cx, |row| (row.runtime, row.account) == provider_of(agent))
}

/// Queues the runs that wait for a provider, as something that their waits were worked out from has changed. The
/// reconciler puts off again those that are still held.
pub fn requeue_held_runs(cx: &mut Context) -> Result<()> {
    for mut run in cx.db.deferred_runs()? {
        if run
            .pending()
            .and_then(|pending| pending.delay())
            .is_some_and(|delay| delay.cause.is_provider_hold())
        {
            phase::queue(cx, &mut run)?;
        }
    }
    Ok(())
}
