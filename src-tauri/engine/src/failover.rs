//! Moves the work of a held provider to another, or makes it wait.

use std::collections::HashMap;

use drover_protocol::{Canceller, Cause, HistoryKind, RunState, Time};
use drover_store::{AgentRow, RunRow, TaskRow};

use crate::{
    Result,
    context::Context,
    looping::decline,
    provider::Providers,
    run::{create, end},
};

/// Moves each run that could start but for its provider to a stand-in, or defers it to the first reset. Says
/// whether any run has changed.
pub fn divert(cx: &mut Context, runs: &[(RunRow, TaskRow)]) -> Result<bool> {
    let providers = Providers::load(cx)?;
    if providers.are_all_free() {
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
