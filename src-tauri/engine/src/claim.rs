//! Starts the pending runs that have a slot and their folder, and lines up the others.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use drover_protocol::{Millis, RunState, tally::Look};
use drover_rules::schedule::{self, Candidate, Holder, Move};
use drover_store::{Owner, RunRow, TaskRow};

use crate::{Result, caps, context::Context, folder, looping::decline, run};

/// Says whether any run has changed.
pub fn claim(
    cx: &mut Context,
    runs: &[(RunRow, TaskRow)],
    offline: impl Fn(&RunRow) -> Option<Millis>,
) -> Result<bool> {
    // A takeover that still waits for its folder must not be overtaken by its own task.
    let taken_over = cx.db.taken_over_tasks()?;
    let ready = runs.iter().filter(|(run, task)| {
        matches!(run.state, RunState::Queued | RunState::WaitingLocalDirectory)
            && task.hold.is_none()
            && !taken_over.contains(&task.id)
            && offline(run).is_none()
            && !cx.faulty.contains(&task.id)
    });
    let mut folders = folder::choose::Resolver::default();
    let ready: HashMap<i64, (&RunRow, &TaskRow, PathBuf)> =
        ready.map(|(run, task)| Ok((run.id, (run, task, folders.of(cx, task)?)))).collect::<Result<_>>()?;
    if ready.is_empty() {
        return Ok(false);
    }
    let slots: HashMap<i64, Option<u32>> =
        cx.db.agents()?.iter().map(|agent| (agent.id, agent.slots)).collect();
    let mut asks = HashSet::new();
    for (run, task, _) in ready.values().filter(|(run, ..)| !run.audit) {
        asks.extend(cx.settings(*task)?.is_read_only().then_some(run.id));
    }
    let candidates = ready.values().map(|(run, task, folder)| Candidate {
        run: run.id,
        task: task.id,
        agent: run.agent,
        agent_slots: slots.get(&run.agent).copied().flatten(),
        priority: task.priority,
        folder,
        ticket: run.ticket,
        read_only: asks.contains(&run.id),
    });
    // An audit that is waiting to be tried again keeps its folder.
    let holds =
        |run: &&RunRow| run.state.is_started() || (run.state == RunState::Deferred && run.ticket.is_some());
    let started = runs.iter().map(|(run, _)| run).filter(holds);
    let mut holders: Vec<_> = started
        .filter_map(|run| {
            let (folder, gated) =
                (Path::new(run.folder.as_ref()?), run.gated_awake.is_some() || !run.state.is_started());
            Some(Holder { task: run.task, agent: run.agent, folder, gated, read_only: run.read_only })
        })
        .collect();
    let jobs = cx.db.jobs_in_hand()?;
    for (task, job) in jobs.iter().filter_map(|job| Some((job.task?, job))) {
        // Like a run at a gate, a job takes no slot. It is no agent's.
        holders.extend(job.holds.iter().map(|folder| Holder {
            task,
            agent: 0,
            folder,
            gated: true,
            read_only: false,
        }));
    }

    let mut last_ticket = runs.iter().filter_map(|(run, _)| run.ticket).max().unwrap_or(0);
    let mut changed = false;
    for (id, next) in schedule::plan(&holders, candidates.collect(), cx.settings(Owner::default())?.slots()) {
        let Some((run, task, folder)) = ready.get(&id) else { continue };
        let state = match next {
            Move::Start => RunState::Dispatched,
            Move::WaitForFolder => RunState::WaitingLocalDirectory,
            Move::WaitForSlot => RunState::Queued,
        };
        if state == run.state {
            continue;
        }
        let mut run = RunRow { state, folder: Some(folder.to_string_lossy().into_owned()), ..(*run).clone() };
        run.read_only = asks.contains(&id);
        if next == Move::Start && caps::pause_before(cx, &run, task)? {
            return Ok(true);
        }
        let looks = next == Move::Start && decline::must_look(cx, &run, task)?;
        if looks && *run.look == Look::Looking && run.ticket.is_some() {
            continue;
        }
        if (looks || next == Move::WaitForFolder) && run.ticket.is_none() {
            last_ticket += 1;
            run.ticket = Some(last_ticket);
        }
        changed = true;
        cx.touch(task.id);
        cx.isolate(task.id, |cx| match next {
            Move::Start if looks => decline::look(cx, RunRow { state: RunState::Queued, ..run }),
            Move::Start => run::start::dispatch(cx, run),
            _ => Ok(cx.db.save(&run)?),
        })?;
        // A run that failed to start holds nothing, so the rest of this plan is out of date.
        if next == Move::Start && !cx.db.get::<RunRow>(id)?.state.is_started() {
            break;
        }
    }
    Ok(changed)
}
