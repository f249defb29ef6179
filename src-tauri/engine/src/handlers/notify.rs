//! The user's own program for notifications. The host runs it, and the engine keeps how that went.

use drover_protocol::{Change, Problem, folder::Job};
use drover_store::Owner;

use crate::{Result, context::Context, records::jobs};

pub fn test(cx: &mut Context) -> Result<()> {
    let Some(command) = cx.settings(Owner::default())?.notify_command().map(str::to_owned) else {
        let problem = Problem::refused("There is no notify command to test.", "Set one first.");
        return Err(problem.with_command("drover config set notify_command COMMAND"));
    };
    jobs::ask(cx, jobs::draft_global(Job::TestNotify { command }))
}

/// A failure keeps the time of the first in its row, so that it is one item in Needs you.
pub fn ended(cx: &mut Context, failure: Option<&Problem>) -> Result<()> {
    let before = cx.db.notify_failure()?;
    if before.as_ref().map(|(_, problem)| problem) != failure {
        cx.db.set_notify_failure(failure.map(|problem| (before.map_or(cx.now, |(at, _)| at), problem)))?;
        cx.changes.insert(Change::Settings);
    }
    Ok(())
}
