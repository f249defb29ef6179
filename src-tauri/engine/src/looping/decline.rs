//! Putting an iteration off: because its agent asks to, or because a person is at work in the folder.

use std::path::{Path, PathBuf};

use drover_protocol::{
    Cause, FiringSource, FolderKind, RunId, TaskId, Time, Trigger, display,
    tally::{Look, Sight},
};
use drover_rules::{schedule, turn};
use drover_store::{AgentRow, Json, RunRow, TaskRow};

use crate::{
    Effect, Result,
    context::Context,
    folder::choose::{self, Resolver},
    run::create,
};

/// Returns `run` set for the next look.
fn put_off(cx: &mut Context, run: RunRow, task: &TaskRow, why: String) -> Result<RunRow> {
    let (settings, awake, mut wait) = (cx.settings(task)?, cx.awake, 0);
    cx.update_task(task.id, |task| wait = turn::decline(&mut task.tally.streaks, why, &settings, awake))?;
    Ok(create::deferred(RunRow { ticket: None, ..run }, cx.now, cx.now + wait, Cause::Declined))
}

pub fn by_agent(cx: &mut Context, run: &RunRow, task: &TaskRow, reason: &str) -> Result<()> {
    let agent: AgentRow = cx.db.get(run.agent)?;
    let why = format!("{} is waiting: {}", agent.name, display::excerpt(reason, 300));
    let next = put_off(cx, create::draft(cx, task.id, &agent, Trigger::Loop), task, why)?;
    create::add(cx, next).map(drop)
}

/// The task has stopped declining, so what it waits for next does not count against `max_wait_min`.
pub fn end_wait(cx: &mut Context, task: TaskId) -> Result<()> {
    if cx.db.get::<TaskRow>(task)?.tally.streaks.declined.is_some() {
        cx.update_task(task, |task| task.tally.streaks.declined = None)?;
    }
    Ok(())
}

pub fn must_look(cx: &Context, run: &RunRow, task: &TaskRow) -> Result<bool> {
    let unasked = run.trigger == Trigger::Automation || cx.settings(task)?.is_loop();
    let due = unasked && !run.audit && !run.read_only && !turn::may_start(*run.look, cx.awake);
    Ok(due && Resolver::default().choose(cx, task)?.0 == FolderKind::InPlace)
}

/// Whatever has happened in the project's folders until now was Drover's own doing.
pub fn release(cx: &Context, task: TaskId, folders: &[PathBuf]) -> Result<()> {
    let Some(project) = cx.db.get::<TaskRow>(task)?.project else { return Ok(()) };
    let (checkout, _) = choose::of_project(cx, project)?;
    let mut shared = folders.iter().filter(|folder| schedule::folders_conflict(folder, &checkout));
    Ok(shared.try_for_each(|folder| cx.db.note_release(&folder.to_string_lossy(), cx.now))?)
}

/// When Drover's own work in the folder last ended.
pub fn released(cx: &Context, folder: &Path) -> Result<Option<Time>> {
    let releases = cx.db.releases()?.into_iter();
    Ok(releases
        .filter(|(other, _)| schedule::folders_conflict(other.as_ref(), folder))
        .map(|(_, at)| at)
        .max())
}

/// `run` has its folder, and a ticket that keeps the folder meanwhile.
pub fn look(cx: &mut Context, run: RunRow) -> Result<()> {
    cx.effects
        .push(Effect::Look { run: run.uuid.clone(), folder: run.folder.clone().unwrap_or_default().into() });
    Ok(cx.db.save(&RunRow { look: Json(Look::Looking), ..run })?)
}

pub fn looked(cx: &mut Context, run: &RunId, sight: &Sight) -> Result<()> {
    let Some(run) = cx.db.run(run)?.filter(|run| run.state.is_pending() && *run.look == Look::Looking) else {
        return Ok(());
    };
    let folder = Path::new(run.folder.as_deref().unwrap_or_default());
    // An edit is what a file trigger is there for.
    let by_edit = run.trigger == Trigger::Automation
        && cx.db.firing_of(run.task)?.is_some_and(|firing| firing.source == FiringSource::Files);
    let sight = Sight { edit: sight.edit.clone().filter(|_| !by_edit), ..sight.clone() };
    let run = match turn::person_at_work(&sight, released(cx, folder)?, cx.now) {
        Some(why) => put_off(cx, run.clone(), &cx.db.get(run.task)?, why)?,
        None => RunRow { look: Json(Look::Clear { awake: cx.awake }), ..run },
    };
    cx.touch(run.task);
    Ok(cx.db.save(&run)?)
}

/// The answers that the last engine was waiting for will not come.
pub fn forget_looks(cx: &mut Context) -> Result<()> {
    for run in
        cx.db.unfinished_runs()?.into_iter().filter(|run| run.state.is_pending() && *run.look != Look::Waived)
    {
        cx.db.save(&RunRow { look: Json(Look::Due), ..run })?;
    }
    Ok(())
}
