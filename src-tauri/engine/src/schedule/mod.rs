//! The scheduler: acts on every deadline that has come, then starts what can start.
//!
//! It reads the active runs, the front of the queue and what is due, so its cost does not grow with the queue.

mod claim;
pub mod days;
mod deadlines;
pub mod github;
mod jobs;
mod wakeups;

use drover_model::Stage;
use drover_protocol::{Cause, Change, Millis, SECOND, folder::Job};
use drover_store::Owner;

use crate::{
    Result,
    context::Context,
    handlers::{automation::trigger, low_disk, trial},
    io::{Effect, Outlook},
    reconcile,
    records::{sandbox_probe, variables},
    runs,
};

/// How soon a task that hit an engine error is tried again.
const AFTER_STEP_ERROR: Millis = SECOND;

/// Each says whether it has changed anything.
const MOVES: [fn(&mut Context) -> Result<bool>; 10] = [
    sandbox_probe::probe_if_awaited,
    trial::advance,
    jobs::start_due,
    deadlines::meet,
    runs::interrupt_at_caps,
    deadlines::recheck_tasks,
    wakeups::poll,
    claim::next,
    github::ask_about_pull_requests,
    variables::drop_expired,
];

pub fn run(cx: &mut Context) -> Result<Outlook> {
    let next_firing = trigger::fire_due(cx)?;
    if cx.changes.contains(&Change::Settings) || cx.changes.contains(&Change::Everything) {
        // A cap, a price or a grace period may have changed.
        cx.touch_all(cx.db.tasks_with_blocked_runs()?);
    }
    // One move changes what the others may do, so go round until there is none.
    loop {
        reconcile::touched_tasks(cx)?;
        if cx.quitting || !make_a_move(cx)? {
            return outlook(cx, next_firing);
        }
    }
}

fn make_a_move(cx: &mut Context) -> Result<bool> {
    for next in MOVES {
        if next(cx)? || !cx.touched.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn outlook(cx: &mut Context, next_firing: Option<Millis>) -> Result<Outlook> {
    let active = cx.db.active_runs()?;
    let mut waits = wakeups::waits(cx)?;
    let online = Vec::from_iter(cx.db.runtimes()?.iter().filter(|row| row.is_online()).map(|row| row.id));
    let will_go_on = !waits.is_empty()
        || !active.is_empty()
        || cx.db.has_pending_run_on(None, &online)?
        || cx.db.has_pending_run_on(Some(Cause::DailySpendCap), &online)?
        || cx.db.has_pending_run_on(Some(Cause::LowDisk), &online)?;
    waits.extend(next_firing);
    waits.extend(deadlines::waits(cx, &active)?);
    // Whatever is still overdue belongs to a task that hit an error.
    waits.retain(|wait| *wait > 0);
    if !cx.faulty.is_empty() {
        waits.push(AFTER_STEP_ERROR);
    }
    if cx.db.purge_transcripts()? {
        waits.push(0);
    }

    let has_cli = active.iter().filter_map(|run| run.active()).any(|run| run.stage != Stage::Checking);
    let has_job =
        cx.db.jobs_in_hand()?.iter().any(|job| job.started && !matches!(*job.job, Job::Takeover { .. }));
    let working = has_cli || has_job;
    if cx.quitting && !working {
        cx.effects.push(Effect::Exit);
    }
    Ok(Outlook {
        wake_in: waits.into_iter().min(),
        wakefulness: cx.settings(Owner::default())?.wakefulness(working, will_go_on),
        disk_watch: low_disk::watch(cx, &active)?,
        unfinished: cx.db.has_unfinished_runs()?,
    })
}
