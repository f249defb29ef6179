//! Gives slots and folders to the runs at the front of the queue, one at a time.

use std::{collections::HashMap, path::PathBuf};

use drover_model::{AgentId, HumanEditCheck, PlaceInLine, RunKind, RunRow, TaskRow, Wait};
use drover_rules::schedule::{self, Candidate, Holder, Move};
use drover_store::{JobRow, Owner};

use crate::{
    Result,
    context::Context,
    pipeline::{edit_check, prepare},
    reconcile,
    records::{disk_space, folders, phase},
};

/// A run that waits only for a slot or a folder.
struct Ready {
    run: RunRow,
    task: TaskRow,
    folder: PathBuf,
    /// What must be free before it starts: `folder`, or one around it.
    lock: PathBuf,
}

/// Starts one run, or moves one in the line for a folder. Says whether there was one.
pub fn next(cx: &mut Context) -> Result<bool> {
    if !cx.db.has_pending_run_with(None)? {
        return Ok(false);
    }
    let faulty = Vec::from_iter(cx.faulty.iter().copied());
    let slots = cx.settings(Owner::default())?.slots();
    let agent_slots: HashMap<AgentId, _> =
        cx.db.all_agents()?.iter().map(|agent| (agent.id, agent.slots)).collect();
    let (deferred, mut waiting): (Vec<_>, Vec<_>) = cx
        .db
        .front_of_lines(&faulty)?
        .into_iter()
        .partition(|run| run.pending().is_some_and(|pending| pending.delay().is_some()));
    let active = cx.db.active_runs()?;
    let jobs = cx.db.jobs_in_hand()?;
    let holders = holders(&active, &deferred, &jobs);
    // Each run that holds or is about to hold something can be in the way of one other run of its task.
    let depth = (holders.len() + waiting.len() + 1) as u32;
    for (&agent, &own_slots) in &agent_slots {
        for read_only in [false, true] {
            if schedule::has_slot(&holders, slots, agent, own_slots, read_only) {
                waiting.extend(cx.db.front_of_queue(agent, read_only, depth, &faulty)?);
            }
        }
    }
    let mut ready = HashMap::new();
    for run in waiting {
        let task: TaskRow = cx.db.get(run.task)?;
        let (kind, folder) = folders::choose(cx, &task)?;
        let lock = folders::to_lock(cx, kind, &folder)?;
        ready.insert(run.id, Ready { run, task, folder, lock });
    }
    let candidates = ready.values().map(|Ready { run, task, lock, .. }| Candidate {
        run: run.id,
        task: task.id,
        agent: run.agent,
        agent_slots: agent_slots.get(&run.agent).copied().flatten(),
        priority: task.priority,
        folder: lock,
        ticket: place_of(run).map(|place| place.ticket),
        read_only: run.kind == RunKind::Ask,
    });
    for (run, next) in schedule::plan(&holders, candidates.collect(), slots) {
        if make_move(cx, &ready[&run], next)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn place_of(run: &RunRow) -> Option<&PlaceInLine> {
    run.pending()?.place.as_ref()
}

/// Lists what has a folder: active runs, audits that wait to be tried again, and jobs.
fn holders<'a>(active: &'a [RunRow], deferred: &'a [RunRow], jobs: &'a [JobRow]) -> Vec<Holder<'a>> {
    let mut holders = Vec::new();
    for run in active.iter().chain(deferred) {
        let started_in = run.start().map(|start| &start.folder);
        if let Some(folder) = started_in.or(place_of(run).map(|place| &place.folder)) {
            holders.push(Holder {
                task: run.task,
                agent: Some(run.agent),
                folder,
                takes_slot: run.active().is_some_and(|active| active.clocks.at_gate.is_none()),
                read_only: run.kind == RunKind::Ask,
            });
        }
    }
    for job in jobs {
        let Some(task) = job.task else { continue };
        holders.extend(job.holds.iter().map(|folder| Holder {
            task,
            agent: None,
            folder,
            takes_slot: false,
            read_only: false,
        }));
    }
    holders
}

/// Says whether the move has changed anything.
fn make_move(cx: &mut Context, Ready { run, task, folder, lock }: &Ready, next: Move) -> Result<bool> {
    let Some(pending) = run.pending() else { return Ok(false) };
    let held = pending.place.as_ref().map(|place| PlaceInLine { ticket: place.ticket, folder: lock.clone() });
    let take_place = |cx: &Context| -> Result<_> {
        Ok(match held.clone() {
            Some(place) => place,
            None => PlaceInLine { ticket: cx.db.next_ticket()?, folder: lock.clone() },
        })
    };
    let (wait, place) = match next {
        Move::WaitForSlot => (Wait::Slot, held.clone()),
        Move::WaitForFolder => (Wait::Folder, Some(take_place(cx)?)),
        Move::Start if pending.edit_check == HumanEditCheck::Scanning && held.is_some() => {
            (Wait::Slot, held.clone())
        }
        Move::Start => {
            // A cap can have been reached since the task was last touched, by another task's spend or by the clock.
            if reconcile::one_task(cx, task.id)? || disk_space::hold_if_low(cx, run, folder)? {
                return Ok(true);
            }
            if edit_check::is_due(cx, run, task)? {
                let place = take_place(cx)?;
                cx.isolate(task.id, |cx| edit_check::begin(cx, run.clone(), folder.clone(), place))?;
            } else {
                cx.isolate(task.id, |cx| prepare::start(cx, run.clone(), folder.clone()))?;
            }
            return Ok(true);
        }
    };
    if (wait, &place) == (pending.wait, &pending.place) {
        return Ok(false);
    }
    cx.isolate(task.id, |cx| {
        phase::update_pending(cx, &mut run.clone(), |pending| {
            pending.wait = wait;
            pending.place = place;
        })
    })?;
    Ok(true)
}
