//! Holds a provider that is at its usage limit or out of reach.

use drover_protocol::{
    Cause, Change, FailureReason, HistoryKind, LiftHold, ModelHold, ProviderHold, Time, UsageWindow, display,
    session::Failure,
};
use drover_rules::{provider, runtime};
use drover_store::{AgentRow, Json, ProviderRow, RunRow, RuntimeRow, TaskRow};

use crate::{Result, context::Context, failover, find, view::provider_of};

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
    let settings = cx.settings(&cx.db.get::<TaskRow>(run.task)?)?;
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
        (row.model_holds, row.tries) = (Json(holds), 0);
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
    let (title, wait) = (runtime::title(&runtime.name, runtime.kind), display::duration(hold.until - cx.now));
    let is = match models {
        Some(models) => format!("is at its usage limit for {models}, which is"),
        None if hold.cause == Cause::UsageLimit => "is at its usage limit, and is".to_owned(),
        None => "cannot be reached, and is".to_owned(),
    };
    let message = format!("{title} {is} held for {wait}: “{}”", display::excerpt(&failure.words, 300));
    cx.log(run.task, HistoryKind::Hold, Some((&run.uuid, Some(hold.cause.into()))), message)?;
    store(cx, row)?;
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

/// The providers' state at one moment.
pub struct Providers(Vec<ProviderRow>);

impl Providers {
    pub fn load(cx: &Context) -> Result<Self> {
        let mut rows = cx.db.providers()?;
        rows.retain(|row| {
            row.hold_at(cx.now).is_some() || !row.windows.is_empty() || !row.model_holds_at(cx.now).is_empty()
        });
        Ok(Self(rows))
    }

    pub fn are_all_free(&self) -> bool {
        self.0.is_empty()
    }

    /// Until when, and why, the agent may not work on the task.
    pub fn held(&self, cx: &Context, agent: &AgentRow, task: &TaskRow) -> Result<Option<(Time, Cause)>> {
        let key = provider_of(agent);
        let Some(row) = self.0.iter().find(|row| (row.runtime, row.account) == key) else { return Ok(None) };
        let (model, settings) = (cx.view().model_for(task, agent)?, cx.settings(task)?);
        let spared = provider::spared_until(&row.windows, model.as_deref(), &settings, cx.now);
        let mut model_holds = row.model_holds_at(cx.now);
        model_holds.retain(|held| provider::applies(&held.hold, &settings));
        let limited = provider::model_held_until(&model_holds, model.as_deref());
        let whole = row.hold_at(cx.now).filter(|hold| provider::applies(hold, &settings));
        let whole = whole.map(|hold| (hold.until, hold.cause));
        Ok(whole.max(spared.max(limited).map(|until| (until, Cause::UsageLimit))))
    }

    pub fn is_free(&self, cx: &Context, agent: &AgentRow, task: &TaskRow) -> Result<bool> {
        Ok(self.held(cx, agent, task)?.is_none() && cx.db.get::<RuntimeRow>(agent.runtime)?.is_online())
    }
}

fn lift_where(cx: &mut Context, applies: impl Fn(&ProviderRow) -> bool) -> Result<()> {
    for row in cx.db.providers()?.into_iter().filter(applies) {
        // The next run reports the windows afresh.
        store(
            cx,
            ProviderRow { hold: Json(None), windows: Json::default(), model_holds: Json::default(), ..row },
        )?;
    }
    failover::reconsider(cx)
}

pub fn lift_for(cx: &mut Context, agent: &AgentRow) -> Result<()> {
    lift_where(cx, |row| (row.runtime, row.account) == provider_of(agent))
}

pub fn lift(cx: &mut Context, LiftHold { provider }: LiftHold) -> Result<()> {
    match find::agent(cx.db, &provider) {
        Ok(agent) => lift_for(cx, &agent),
        Err(_) => find::runtime(cx.db, &provider)
            .and_then(|runtime| lift_where(cx, |row| row.runtime == runtime.id)),
    }
}
