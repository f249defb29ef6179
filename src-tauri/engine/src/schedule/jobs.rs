//! Starts the jobs whose folders are free.

use std::path::PathBuf;

use drover_protocol::folder::Job;
use drover_rules::schedule::clashes;
use drover_store::JobRow;

use crate::{Result, context::Context, handlers::takeover, records::jobs};

const REMOVALS_AT_ONCE: usize = 2;

/// Starts those that are due, oldest first. It comes before any run is claimed, so that the jobs in line go first.
/// Says whether there was one.
pub fn start_due(cx: &mut Context) -> Result<bool> {
    let (started, mut waiting): (Vec<_>, Vec<_>) =
        cx.db.jobs_due(cx.now)?.into_iter().partition(|row| row.started);
    if waiting.is_empty() {
        return Ok(false);
    }
    // What the user has asked for does not wait behind a line of landings.
    waiting.sort_by_key(JobRow::is_waiting_chore);
    let is_upkeep = |row: &JobRow| matches!(*row.job, Job::Remove { .. } | Job::Trim { .. });
    let mut upkeep = started.iter().filter(|row| is_upkeep(row)).count();
    let mut taken: Vec<PathBuf> = started.into_iter().flat_map(|row| row.holds.0).collect();
    let runs = cx.db.active_runs()?;
    taken.extend(runs.iter().filter_map(|run| run.held_folder().map(Into::into)));
    let mut any = false;
    for row in waiting {
        let has_turn = match *row.job {
            Job::Remove { .. } => upkeep < REMOVALS_AT_ONCE,
            // Removals add checkpoints.
            Job::Trim { .. } => upkeep == 0,
            // Even a run that holds no folder has the session open.
            _ if row.takeover => runs.iter().all(|run| Some(run.task) != row.task),
            _ => true,
        };
        let starts = has_turn && !taken.iter().any(|folder| clashes(&row.holds, folder));
        if starts || row.asked {
            taken.extend(row.holds.iter().cloned());
        }
        if !starts {
            continue;
        }
        any = true;
        if is_upkeep(&row) {
            upkeep += 1;
        }
        if row.takeover { takeover::start(cx, row)? } else { jobs::start(cx, row)? }
    }
    Ok(any)
}
