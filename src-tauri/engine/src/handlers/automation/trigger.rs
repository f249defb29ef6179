//! What sets an automation off: its schedule here, and its webhook and files through the host.

use drover_model::{AutomationId, RunRow};
use drover_protocol::{
    Change, Firing, FiringSource, Millis, Problem, ProblemCode, SettingKey, SkipReason, Time, display,
};
use drover_rules::{
    automation::{self, Glob},
    schedule::{clashes, folders_conflict},
};
use drover_store::{AutomationRow, FiringRow, Json, Owner};

use super::firing;
use crate::{
    Result,
    context::Context,
    io::{Effect, FileTrigger, Listening, Webhook},
    records::{automations, folders},
    view,
};

const MISSED_COUNTED: usize = 100;

/// Fires the schedules that are due, and returns the time until the next.
pub fn fire_due(cx: &mut Context) -> Result<Option<Millis>> {
    let mut first = None;
    for mut row in cx.db.automations()? {
        match row.next_at {
            Some(due) if due <= cx.now && !cx.quitting => {
                automations::plan(cx, &mut row)?;
                catch_up(cx, &row, due)?;
            }
            // The clock has been set back. The firings keep a slot from firing again.
            Some(_) if row.planned_at > cx.now => automations::plan(cx, &mut row)?,
            _ => {}
        }
        first = first.into_iter().chain(row.next_at).min();
    }
    Ok(first.map(|at| at - cx.now))
}

/// Fires the latest of the slots from `due` until now, and skips the rest.
fn catch_up(cx: &mut Context, row: &AutomationRow, due: Time) -> Result<()> {
    let Some(calendar) = view::calendar(row)? else { return Ok(()) };
    let slot = calendar.latest(cx.now).unwrap_or(due);
    if cx.db.firing_for_slot(row.id, slot)?.is_some() {
        return Ok(());
    }
    let draft = firing::draft(cx, row, FiringSource::Schedule);
    let missed = calendar.coming(due + -1).take_while(|earlier| *earlier < slot).take(MISSED_COUNTED).count();
    if missed > 0 {
        let more = if missed == MISSED_COUNTED { " or more" } else { "" };
        let message = format!(
            "{}{more} passed while the machine slept or Drover was closed. Only the latest fires.",
            display::count(missed, "earlier slot")
        );
        firing::skip(cx, FiringRow { at: due, ..draft.clone() }, SkipReason::Missed, message)?;
    }
    firing::fire(cx, row, FiringRow { slot: Some(slot), ..draft }, cx.db.prompt(row.id)?).map(drop)
}

pub fn webhook(cx: &mut Context, id: AutomationId, key: Option<String>, payload: &str) -> Result<Firing> {
    let row: AutomationRow = cx.db.get(id)?;
    if row.hook.is_none() {
        return Err(Problem::new(ProblemCode::NotFound, "This webhook has been removed.", "Make a new one."));
    }
    let key = key.map(|key| automation::digest(&key));
    let draft = firing::draft(cx, &row, FiringSource::Webhook);
    let earlier = key.as_ref().map(|key| cx.db.firing_by_key(id, key)).transpose()?.flatten();
    let firing = match earlier.and_then(|earlier| earlier.task) {
        Some(task) => {
            firing::skip(cx, draft, SkipReason::Repeat, format!("It repeats the call that made {task}."))?
        }
        None if row.paused.is_some() => {
            firing::skip(cx, draft, SkipReason::Paused, "The automation was paused.".to_owned())?
        }
        None => {
            let body = automation::with_payload(&cx.db.prompt(id)?, payload);
            firing::fire(cx, &row, FiringRow { idempotency_key: key, ..draft }, body)?
        }
    };
    cx.view().firing(firing)
}

/// Fires a file trigger for the edits that are not Drover's own. `edits` are paths within the project, each with when it last changed.
pub fn files_changed(cx: &mut Context, id: AutomationId, edits: Vec<(String, Time)>) -> Result<()> {
    let row: AutomationRow = cx.db.get(id)?;
    let Some(project) = row.project.filter(|_| row.watch.is_some() && row.paused.is_none()) else {
        return Ok(());
    };
    let (folder, _) = folders::of_project(cx, project)?;
    let runs = cx.db.active_runs()?.into_iter();
    let runs = runs.filter(|run| run.held_folder().is_some_and(|held| folders_conflict(held, &folder)));
    let jobs =
        cx.db.jobs_in_hand()?.into_iter().filter(|job| job.run.is_none() && clashes(&job.holds, &folder));
    // The wall clock may have been set back since the run began.
    let began = |run: RunRow| {
        run.active().map(|active| active.start.at.min(cx.now + (active.clocks.started - cx.awake)))
    };
    let busy_since = runs.filter_map(began).chain(jobs.map(|_| Time(0))).min();
    let released = folders::released(cx, &folder)?;
    let theirs = edits.into_iter().filter(|(_, at)| !automation::is_own_edit(*at, busy_since, released));
    let paths: Vec<_> = theirs.map(|(path, _)| path).collect();
    if !paths.is_empty() {
        let body = automation::with_files(&cx.db.prompt(id)?, &paths);
        firing::fire(cx, &row, firing::draft(cx, &row, FiringSource::Files), body)?;
    }
    Ok(())
}

pub fn note_listening(
    cx: &mut Context,
    id: AutomationId,
    source: FiringSource,
    fault: Option<String>,
) -> Result<()> {
    let mut row: AutomationRow = cx.db.get(id)?;
    let wanted = match source {
        FiringSource::Files => row.watch.is_some() && row.paused.is_none(),
        FiringSource::Label => row.label.is_some() && row.paused.is_none(),
        FiringSource::Webhook | FiringSource::Schedule | FiringSource::Manual => row.hook.is_some(),
    };
    if !wanted || row.listening.get(&source) == Some(&fault) {
        return Ok(());
    }
    let was_well = row.listening.get(&source).is_none_or(Option::is_none);
    row.troubled_at = if fault.is_some() && was_well { cx.now } else { row.troubled_at };
    row.listening.insert(source, fault);
    automations::save(cx, &row)
}

/// Forgets what the last engine's host reported.
pub fn forget_listening(cx: &mut Context) -> Result<()> {
    let mut rows = cx.db.automations()?.into_iter();
    rows.try_for_each(|row| automations::save(cx, &AutomationRow { listening: Json::default(), ..row }))
}

/// Tells the host what to listen for, if that may have changed.
pub fn announce(cx: &mut Context) -> Result<()> {
    if [Change::Automations, Change::Settings, Change::Everything]
        .iter()
        .all(|change| !cx.changes.contains(change))
    {
        return Ok(());
    }
    let mut listening = Listening::default();
    for row in cx.db.automations()? {
        if let Some((path, digest)) = row.hook.zip(row.secret) {
            listening.webhooks.push(Webhook { automation: row.id, path, digest });
        }
        if let Some((glob, project)) = row.watch.zip(row.project).filter(|_| row.paused.is_none()) {
            let (folder, _) = folders::of_project(cx, project)?;
            listening.files.push(FileTrigger {
                automation: row.id,
                glob: Glob::new(&glob, &folder)?,
                folder,
            });
        }
    }
    if !listening.webhooks.is_empty() {
        listening.port = Some(port(cx)?);
    }
    cx.effects.push(Effect::Listen(listening));
    Ok(())
}

/// Returns the webhooks' port. It is chosen once and kept, so that URLs last.
fn port(cx: &mut Context) -> Result<u16> {
    if let Some(port) = cx.settings(Owner::default())?.webhook_port() {
        return Ok(port);
    }
    let port = cx.host.free_port();
    cx.db.set_setting(Owner::default(), SettingKey::WebhookPort, Some(&port.to_string()))?;
    cx.changes.insert(Change::Settings);
    Ok(port)
}
