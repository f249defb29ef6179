//! Offers the known ACP agents that are on the PATH as runtimes.
//!
//! A program with the right name gets a row as a candidate, and is asked for its version. If it answers as the agent
//! does, it is found. If not, its row stays out of every list.

use drover_protocol::{KNOWN_AGENTS, KnownAgent, RuntimeKind};
use drover_rules::text;
use drover_store::{Json, Origin, RuntimeRow};

use super::runtimes::{self, Probe};
use crate::{Result, context::Context, find};

/// Makes a candidate of each known agent that is on the PATH. It starts nothing.
pub fn look_for_all(cx: &mut Context) -> Result<()> {
    let rows = cx.db.runtimes()?;
    let own = rows.iter().filter(|row| row.is_looked_for()).map(|row| row.program.as_str());
    cx.disk.need_programs(own.chain(KNOWN_AGENTS.iter().map(|known| known.program)))?;
    for known in &KNOWN_AGENTS {
        if cx.disk.program(known.program)?.is_some() {
            row_for(cx, known)?;
        }
    }
    Ok(())
}

/// Finds or makes the agent's row. Returns `None` if a runtime of the user's own has its name.
fn row_for(cx: &Context, known: &KnownAgent) -> Result<Option<RuntimeRow>> {
    let new = RuntimeRow {
        origin: Json(Origin::Candidate),
        ..runtimes::new_row(known.name, RuntimeKind::Acp, known.program)
    };
    match cx.db.runtimes()?.into_iter().find(|row| row.key == new.key) {
        None => Ok(Some(cx.db.insert(new)?)),
        Some(old) if old.known().is_some() => Ok(Some(old)),
        // An agent that still names a removed runtime must not come back to life on another program.
        Some(old) if old.removed && !has_agents(cx, &old)? => {
            let row = RuntimeRow { id: old.id, ..new };
            cx.db.save(&row)?;
            Ok(Some(row))
        }
        Some(_) => Ok(None),
    }
}

/// Finds the row of the known agent that the user has named, whether or not it is installed.
pub fn row_named(cx: &Context, typed: &str) -> Result<Option<RuntimeRow>> {
    KnownAgent::named(&text::key(typed)).map_or(Ok(None), |known| row_for(cx, known))
}

/// Finds a runtime that the user has named. A known agent may have been installed a moment ago, so it looks first.
pub fn runtime(cx: &mut Context, typed: &str) -> Result<RuntimeRow> {
    if let Some(row) = row_named(cx, typed)?.filter(|row| !row.is_listed()) {
        let row = runtimes::check(cx, row, Probe::No)?;
        if let Some(problem) = crate::view::offline_problem(&row).or(row.health.0.problem) {
            return Err(problem);
        }
    }
    find::runtime(cx.db, typed)
}

/// Records whether a known agent is there. One that the user has given an agent or a path stays in the lists.
pub fn note_presence(cx: &Context, row: &mut RuntimeRow, is_there: bool) -> Result<()> {
    if let Some(known) = row.known() {
        let is_shown = is_there || row.program != known.program || has_agents(cx, row)?;
        row.origin = Json(if is_shown { Origin::Found } else { Origin::Candidate });
    }
    Ok(())
}

fn has_agents(cx: &Context, row: &RuntimeRow) -> Result<bool> {
    Ok(cx.db.agents()?.iter().any(|agent| agent.runtime == row.id))
}
