//! What sets an automation off: its schedule here, and its webhook and files through the host.

use drover_protocol::{
    Change, Firing, FiringSource, Millis, Problem, ProblemCode, SettingKey, SkipReason, Time, display,
};
use drover_rules::{
    automation::{self, Glob},
    schedule::folders_conflict,
};
use drover_store::{AutomationRow, FiringRow, Json, Owner, RunRow};

use super::firing;
use crate::{Effect, FileTrigger, Listening, Result, Webhook, context::Context, folder};

const MISSED_COUNTED: usize = 100;

/// Fires the schedules that are due, and returns the time until the next.
pub fn fire_due(cx: &mut Context) -> Result<Option<Millis>> {
    let mut first = None;
    for mut row in cx.db.automations()? {
        match row.next_at {
            Some(due) if due <= cx.now && !cx.quitting => {
                super::plan(cx, &mut row)?;
                catch_up(cx, &row, due)?;
            }
            // The clock has been set back. The firings keep a slot from firing again.
            Some(_) if row.planned_at > cx.now => super::plan(cx, &mut row)?,
            _ => {}
        }
        first = first.into_iter().chain(row.next_at).min();
    }
    Ok(first.map(|at| at - cx.now))
}

/// Of the slots from `due` until now, only the latest fires.
fn catch_up(cx: &mut Context, row: &AutomationRow, due: Time) -> Result<()> {
    let Some(calendar) = super::calendar(row)? else { return Ok(()) };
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

pub fn webhook(cx: &mut Context, id: i64, key: Option<String>, payload: &str) -> Result<Firing> {
    let row: AutomationRow = cx.db.get(id)?;
    if row.hook.is_none() {
        return Err(Problem::new(ProblemCode::NotFound, "This webhook has been removed.", "Make a new one."));
    }
    let (key, draft) =
        (key.map(|key| automation::digest(&key)), firing::draft(cx, &row, FiringSource::Webhook));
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

/// `edits` are paths within the project, each with when it last changed.
pub fn files_changed(cx: &mut Context, id: i64, edits: Vec<(String, Time)>) -> Result<()> {
    let row: AutomationRow = cx.db.get(id)?;
    let Some(project) = row.project.filter(|_| row.watch.is_some() && row.paused.is_none()) else {
        return Ok(());
    };
    let (folder, _) = folder::choose::of_project(cx, project)?;
    let runs = cx.db.started_runs()?.into_iter();
    let runs = runs.filter(|run| run.held_folder().is_some_and(|held| folders_conflict(held, &folder)));
    let jobs = cx
        .db
        .jobs_in_hand()?
        .into_iter()
        .filter(|job| job.run.is_none() && folder::job::clashes(&job.holds, &folder));
    // The wall clock may have been set back since the run began.
    let began = |run: RunRow| run.started_at.map(|at| at.min(cx.now + (run.started_awake - cx.awake)));
    let busy_since = runs.filter_map(began).chain(jobs.map(|_| Time(0))).min();
    let released = crate::looping::decline::released(cx, &folder)?;
    let theirs = edits.into_iter().filter(|(_, at)| !automation::is_own_edit(*at, busy_since, released));
    let paths: Vec<_> = theirs.map(|(path, _)| path).collect();
    if !paths.is_empty() {
        let body = automation::with_files(&cx.db.prompt(id)?, &paths);
        firing::fire(cx, &row, firing::draft(cx, &row, FiringSource::Files), body)?;
    }
    Ok(())
}

pub fn note_listening(cx: &mut Context, id: i64, source: FiringSource, fault: Option<String>) -> Result<()> {
    let mut row: AutomationRow = cx.db.get(id)?;
    let wanted = if source == FiringSource::Files {
        row.watch.is_some() && row.paused.is_none()
    } else {
        row.hook.is_some()
    };
    if !wanted || row.listening.get(&source) == Some(&fault) {
        return Ok(());
    }
    row.troubled_at = if fault.is_some() { cx.now } else { row.troubled_at };
    row.listening.insert(source, fault);
    super::save(cx, &row)
}

/// What the last engine's host reported no longer holds.
pub fn forget_listening(cx: &mut Context) -> Result<()> {
    let mut rows = cx.db.automations()?.into_iter();
    rows.try_for_each(|row| super::save(cx, &AutomationRow { listening: Json::default(), ..row }))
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
            let (folder, _) = folder::choose::of_project(cx, project)?;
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

/// It is chosen once and kept, so that URLs last.
fn port(cx: &mut Context) -> Result<u16> {
    if let Some(port) = cx.settings(Owner::default())?.number(SettingKey::WebhookPort) {
        return Ok(port as u16);
    }
    let port = cx.world.free_port();
    cx.db.set_setting(Owner::default(), SettingKey::WebhookPort, Some(&port.to_string()))?;
    cx.changes.insert(Change::Settings);
    Ok(port)
}
