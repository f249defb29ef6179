//! Polls wake-ups' conditions. One that is met waits until its task has no run and no blocker.

use drover_model::{RunRow, TaskRow};
use drover_protocol::{Condition, Millis, RunId, display, folder::ShellPurpose};
use drover_rules::wakeup;
use drover_store::WakeupRow;

use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{folders, gates, shells, variables, wakeups},
};

/// Says whether any wake-up has fired or expired.
pub fn poll(cx: &mut Context) -> Result<bool> {
    let mut changed = false;
    for row in cx.db.wakeups()? {
        // A task that has just been touched is polled again once it has been reconciled.
        if !cx.faulty.contains(&row.task) && !cx.touched.contains(&row.task) {
            cx.isolate(row.task, |cx| poll_one(cx, row).map(|ended| changed |= ended))?;
        }
    }
    Ok(changed)
}

fn poll_one(cx: &mut Context, mut row: WakeupRow) -> Result<bool> {
    if let Some(holds) = event_holds(cx, &row)?.filter(|holds| *holds != row.held) {
        row.held = holds;
        if holds && row.met.is_none() {
            row.met = Some(wakeup::news(&row.condition));
        }
        cx.db.save(&row)?;
    }
    let due = row.due_at.is_some_and(|at| at <= cx.now.min(row.expires_at));
    let gone = matches!(*row.condition, Condition::Status { task, .. } if cx.db.task(task)?.is_none());
    if !(due || gone || row.met.is_some() || row.expires_at <= cx.now) {
        return Ok(false);
    }
    let task: TaskRow = cx.db.get(row.task)?;
    if task.standing.blocker.is_some() || !cx.db.unfinished_runs_of(task.id)?.is_empty() {
        return Ok(false);
    }
    match (row.met.clone(), &*row.condition) {
        (Some(news), _) => wakeups::fire(cx, row, &news)?,
        (_, condition) if due && wakeup::goes_by_clock(condition) => {
            wakeups::fire(cx, row.clone(), &wakeup::news(condition))?
        }
        _ if row.trying => return Ok(false),
        // It gets a last try, as the machine may have slept through the rest.
        (_, Condition::Command { command }) if due => {
            try_command(cx, &row, &task, command.clone())?;
            return Ok(false);
        }
        _ if gone => wakeups::expire(cx, &row, "That task has been deleted.")?,
        (_, condition) if row.has_time_limit => {
            let news = wakeup::out_of_time(condition, row.last_try.as_deref());
            wakeups::fire(cx, WakeupRow { times_left: 1, ..row.clone() }, &news)?
        }
        _ => wakeups::expire(cx, &row, &format!("It lasts {}.", display::duration(wakeup::LIFE)))?,
    }
    Ok(true)
}

/// Says whether the condition holds, or `None` if the database cannot tell.
fn event_holds(cx: &Context, row: &WakeupRow) -> Result<Option<bool>> {
    Ok(match *row.condition {
        Condition::Status { task, status } => cx.db.task(task)?.map(|other| other.status() == status),
        Condition::SubTasks => {
            let mut have_ended = true;
            for child in cx.view().children(&cx.db.get(row.task)?)? {
                have_ended &= !cx.view().is_busy(child.id)?;
            }
            Some(have_ended)
        }
        _ => None,
    })
}

fn try_command(cx: &mut Context, row: &WakeupRow, task: &TaskRow, command: String) -> Result<()> {
    // It may run what an agent wrote, so it carries a run's marker and cannot act as the user.
    let run = row.run.or(task.last_run).map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let run = run.map_or_else(|| RunId(cx.host.new_id()), |run| run.uuid);
    let folder = folders::for_commands(cx, task)?;
    let shell = shells::describe(cx, task, (ShellPurpose::Wakeup, &command), folder, run, task.last_run)?;
    let terminal_env = variables::of_task(cx, task.id)?;
    cx.effects.push(Effect::Try {
        wakeup: row.id,
        shell,
        terminal_env,
        rules: gates::rules(cx, task.project)?,
    });
    Ok(cx.db.save(&WakeupRow { trying: true, ..row.clone() })?)
}

/// Lists the times until each live wake-up must next be polled.
pub fn waits(cx: &Context) -> Result<Vec<Millis>> {
    let wait = |row: WakeupRow| row.due_at.unwrap_or(row.expires_at).min(row.expires_at) - cx.now;
    Ok(cx.db.live_wakeups()?.into_iter().map(wait).collect())
}
