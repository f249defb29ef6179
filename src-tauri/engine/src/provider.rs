//! Holds a provider that is at its usage limit or out of reach, and moves its work to another.

use std::collections::HashMap;

use drover_protocol::{
    Canceller, Cause, Change, FailureReason, HistoryKind, LiftHold, RunState, Time, UsageWindow, display,
    session::Failure,
};
use drover_rules::{provider, runtime};
use drover_store::{AgentRow, Json, ProviderRow, RunRow, RuntimeRow, TaskRow};

use crate::{
    Result,
    context::Context,
    find,
    looping::decline,
    run::{create, end},
    view::provider_of,
};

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
    let Some(mut hold) = provider::hold_after(failure, row.tries, cx.now) else {
        let connected = matches!(failure.reason, FailureReason::Network | FailureReason::Overloaded);
        return if connected { note_answer(cx, run).map(|()| false) } else { Ok(false) };
    };
    match row.hold_at(cx.now) {
        // Runs that were in flight together are one try.
        Some(held) if hold.cause == Cause::ProviderUnreachable || held.until >= hold.until => {
            hold = held.clone()
        }
        _ => row.tries = if hold.cause == Cause::UsageLimit { 0 } else { row.tries + 1 },
    }
    let runtime: RuntimeRow = cx.db.get(run.runtime)?;
    let (title, wait) = (runtime::title(&runtime.name, runtime.kind), display::duration(hold.until - cx.now));
    let is = if hold.cause == Cause::UsageLimit { "is at its usage limit" } else { "cannot be reached" };
    let message =
        format!("{title} {is}, and is held for {wait}: “{}”", display::excerpt(&failure.words, 300));
    cx.log(run.task, HistoryKind::Hold, Some((&run.uuid, Some(hold.cause.into()))), message)?;
    store(cx, ProviderRow { hold: Json(Some(hold)), ..row })?;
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
        rows.retain(|row| row.hold_at(cx.now).is_some() || !row.windows.is_empty());
        Ok(Self(rows))
    }

    /// Until when, and why, the agent may not work on the task.
    pub fn held(&self, cx: &Context, agent: &AgentRow, task: &TaskRow) -> Result<Option<(Time, Cause)>> {
        let key = provider_of(agent);
        let Some(row) = self.0.iter().find(|row| (row.runtime, row.account) == key) else { return Ok(None) };
        let spared = provider::spared_until(&row.windows, &cx.settings(task)?, cx.now);
        Ok(row
            .hold_at(cx.now)
            .map(|hold| (hold.until, hold.cause))
            .max(spared.map(|until| (until, Cause::UsageLimit))))
    }

    pub fn is_free(&self, cx: &Context, agent: &AgentRow, task: &TaskRow) -> Result<bool> {
        Ok(self.held(cx, agent, task)?.is_none() && cx.db.get::<RuntimeRow>(agent.runtime)?.is_online())
    }
}

/// Moves each run that could start but for its provider to a stand-in, or defers it to the first reset. Says
/// whether any run has changed.
pub fn divert(cx: &mut Context, runs: &[(RunRow, TaskRow)]) -> Result<bool> {
    let providers = Providers::load(cx)?;
    if providers.0.is_empty() {
        return Ok(false);
    }
    let agents: HashMap<_, _> = cx.db.agents()?.into_iter().map(|agent| (agent.id, agent)).collect();
    let mut changed = false;
    for (run, task) in runs {
        let ready =
            matches!(run.state, RunState::Queued | RunState::WaitingLocalDirectory) && task.hold.is_none();
        let Some(agent) = agents.get(&run.agent).filter(|_| ready && !cx.faulty.contains(&task.id)) else {
            continue;
        };
        if let Some(hold) = providers.held(cx, agent, task)? {
            cx.isolate(task.id, |cx| divert_one(cx, &providers, run.id, task, hold))?;
            changed = true;
        }
    }
    Ok(changed)
}

fn divert_one(
    cx: &mut Context,
    providers: &Providers,
    run: i64,
    task: &TaskRow,
    mut first: (Time, Cause),
) -> Result<()> {
    let run: RunRow = cx.db.get(run)?;
    if !run.state.is_pending() {
        return Ok(());
    }
    for other in cx.view().stand_ins(task, [run.agent].into_iter().chain(run.stands_in_for))? {
        if providers.is_free(cx, &other, task)? {
            return hand_off(cx, run, &other, "whose provider is held");
        }
        first = providers.held(cx, &other, task)?.map_or(first, |hold| hold.min(first));
    }
    decline::end_wait(cx, task.id)?;
    cx.touch(task.id);
    Ok(cx.db.save(&create::deferred(RunRow { ticket: None, ..run }, cx.now, first.0, first.1))?)
}

/// Gives a pending run to another agent. `why` describes the one it is taken from.
pub fn hand_off(cx: &mut Context, run: RunRow, to: &AgentRow, why: &str) -> Result<()> {
    let from: AgentRow = cx.db.get(run.agent)?;
    // A loop that offers each turn to its held leader would otherwise say so every time.
    if run.audit || cx.db.last_worked_run(run.task)?.is_none_or(|last| last.agent != to.id) {
        let message = format!("{} takes over from {}, {why}.", to.name, from.name);
        cx.log(run.task, HistoryKind::Hold, Some((&run.uuid, None)), message)?;
    }
    if create::pending_for(cx, run.task, to.id)?.is_some() {
        return end::cancel_all(cx, [run], Canceller::Superseded);
    }
    let stands_in_for = run.stands_in_for.or(Some(from.id)).filter(|wanted| *wanted != to.id);
    cx.touch(run.task);
    Ok(cx.db.save(&RunRow { agent: to.id, runtime: to.runtime, stands_in_for, ..run })?)
}

pub fn is_holding(run: &RunRow) -> bool {
    run.state == RunState::Deferred
        && matches!(run.start_cause, Some(Cause::UsageLimit | Cause::ProviderUnreachable))
}

/// Something that the waits for providers were worked out from has changed.
pub fn reconsider(cx: &mut Context) -> Result<()> {
    cx.db
        .unfinished_runs()?
        .into_iter()
        .filter(is_holding)
        .try_for_each(|run| create::queue(cx, run).map(drop))
}

fn lift_where(cx: &mut Context, applies: impl Fn(&ProviderRow) -> bool) -> Result<()> {
    for row in cx.db.providers()?.into_iter().filter(applies) {
        // The next run reports the windows afresh.
        store(cx, ProviderRow { hold: Json(None), windows: Json::default(), ..row })?;
    }
    reconsider(cx)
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
