//! Looks at wake-ups' conditions. One that is met waits until its task has no run, hold or open question.

use std::path::PathBuf;

use drover_protocol::{
    Condition, FolderState, HistoryKind, Hold, Millis, PostKind, RunId, TaskStatus, Trigger, display,
    folder::{Shell, ShellEnd, ShellResult},
    limits,
};
use drover_rules::{evidence, wakeup};
use drover_store::{AgentRow, PostRow, RunRow, TaskRow, WakeupRow};

use crate::{
    Effect, Result,
    context::Context,
    folder::choose,
    gate,
    run::{create, end},
};

fn is_free(cx: &Context, task: &TaskRow) -> Result<bool> {
    Ok(task.hold.is_none()
        && cx.db.unfinished_runs_of(task.id)?.is_empty()
        && !cx.view().waits_for_user(task.id)?)
}

/// Says whether any wake-up has fired or expired.
pub fn look(cx: &mut Context) -> Result<bool> {
    let mut changed = false;
    for row in cx.db.wakeups()? {
        if !cx.faulty.contains(&row.task) && cx.db.wakeup(row.id)?.is_some() {
            cx.isolate(row.task, |cx| look_at(cx, row).map(|ended| changed |= ended))?;
        }
    }
    Ok(changed)
}

fn look_at(cx: &mut Context, mut row: WakeupRow) -> Result<bool> {
    let task: TaskRow = cx.db.get(row.task)?;
    if let Some(holds) = event_holds(cx, &row, &task)?.filter(|holds| *holds != row.held) {
        (row.held, row.met) = (holds, row.met.or(holds.then(|| wakeup::news(&row.condition))));
        cx.db.save(&row)?;
    }
    let due = row.due_at.is_some_and(|at| at <= cx.now.min(row.expires_at));
    let gone = matches!(*row.condition, Condition::Status { task, .. } if cx.db.task(task)?.is_none());
    if !(due || gone || row.met.is_some() || row.expires_at <= cx.now) || !is_free(cx, &task)? {
        return Ok(false);
    }
    match (row.met.clone(), &*row.condition) {
        (Some(news), _) => fire(cx, row, &news)?,
        (_, condition) if due && wakeup::goes_by_clock(condition) => {
            fire(cx, row.clone(), &wakeup::news(condition))?
        }
        _ if row.trying => return Ok(false),
        // It gets a last try, as the machine may have slept through the rest.
        (_, Condition::Command { command }) if due => {
            return try_command(cx, &row, &task, command.clone()).map(|()| false);
        }
        _ if gone => expire(cx, &row, "That task has been deleted.")?,
        (_, condition) if row.has_time_limit => {
            let news = wakeup::out_of_time(condition, row.last_try.as_deref());
            fire(cx, WakeupRow { times_left: 1, ..row.clone() }, &news)?
        }
        _ => expire(cx, &row, &format!("It lasts {}.", display::duration(wakeup::LIFE)))?,
    }
    Ok(true)
}

/// `None` for a condition that the database cannot tell.
fn event_holds(cx: &Context, row: &WakeupRow, task: &TaskRow) -> Result<Option<bool>> {
    Ok(match *row.condition {
        Condition::Status { task, status } => cx.db.task(task)?.map(|other| other.status == status),
        Condition::SubTasks => {
            let mut ended = true;
            for child in cx.view().children(task)? {
                let goes_on = !cx.db.unfinished_runs_of(child.id)?.is_empty()
                    || cx.view().waits_for_user(child.id)?
                    || super::is_set(cx, child.id)?;
                ended &= !goes_on;
            }
            Some(ended)
        }
        _ => None,
    })
}

/// Where the task's agents work or last worked, else where they will.
pub fn folder(cx: &Context, task: &TaskRow) -> Result<PathBuf> {
    let is_there = cx.db.current_folder(task.id)?.is_some_and(|folder| folder.state == FolderState::Ready);
    let last = cx.db.runs_of(task.id)?.into_iter().rfind(|run| run.started_at.is_some());
    match (last.and_then(|run| run.folder).filter(|_| is_there), task.project) {
        (Some(folder), _) => Ok(folder.into()),
        (None, Some(project)) => Ok(choose::of_project(cx, project)?.0),
        (None, None) => {
            let scratch = choose::Resolver::default().of(cx, task)?;
            // If this fails, so does the command, with the cause.
            let _ = cx.world.make_folder(&scratch);
            Ok(scratch)
        }
    }
}

fn try_command(cx: &mut Context, row: &WakeupRow, task: &TaskRow, command: String) -> Result<()> {
    // It may run what an agent wrote, so it carries a run's marker and cannot act as the user.
    let run = row.run.or(task.last_run).map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let run = run.map_or_else(|| RunId(cx.world.new_id()), |run| run.uuid);
    let shell = Shell { run, command, folder: folder(cx, task)?, env: Default::default() };
    let terminal_env = crate::variables::of_task(cx, task.id)?;
    cx.effects.push(Effect::Try {
        wakeup: row.id,
        shell,
        terminal_env,
        rules: gate::request::rules(cx, task.project)?,
    });
    Ok(cx.db.save(&WakeupRow { trying: true, ..row.clone() })?)
}

pub fn tried(cx: &mut Context, id: i64, result: Result<ShellResult>) -> Result<()> {
    let Some(mut row) = cx.db.wakeup(id)?.filter(|row| row.trying) else { return Ok(()) };
    let result = match result {
        Ok(result) => result,
        Err(problem) => return expire(cx, &row, &problem.message),
    };
    let (holds, last_try) = (result.end == ShellEnd::Exited(0), wakeup::failed_try(&result));
    if last_try != row.last_try {
        cx.touch(row.task);
    }
    if let Condition::Command { command } = &*row.condition
        && holds
        && !row.held
    {
        let shown = format!("$ {command}\n{}", evidence::of_check(result).1);
        row.met = Some(format!("{}\n\n{}", wakeup::news(&row.condition), display::fenced(shown.trim_end())));
    }
    let (tries, due_at) = (row.tries + 1, Some(cx.now + wakeup::try_gap(row.tries + 1)));
    Ok(cx.db.save(&WakeupRow { trying: false, held: holds, tries, due_at, last_try, ..row })?)
}

/// The answers that the last engine was waiting for will not come.
pub fn forget_tries(cx: &mut Context) -> Result<()> {
    let mut rows = cx.db.wakeups()?.into_iter();
    Ok(rows.try_for_each(|row| cx.db.save(&WakeupRow { trying: false, ..row }))?)
}

fn tell(cx: &mut Context, row: &WakeupRow, text: String) -> Result<()> {
    cx.touch(row.task);
    Ok(cx
        .db
        .insert(PostRow { kind: Some(PostKind::Report), ..PostRow::on(row.task, cx.now, text) })
        .map(drop)?)
}

/// Wakes the agent that set it, if that still has the task, and else the assignee.
pub fn fire(cx: &mut Context, row: WakeupRow, news: &str) -> Result<()> {
    let task: TaskRow = cx.db.get(row.task)?;
    let setter = row.run.map(|run| cx.db.get::<AgentRow>(cx.db.get::<RunRow>(run)?.agent)).transpose()?;
    let Some(agent) = setter.filter(|agent| !agent.archived).or(cx.view().lead(&task)?) else {
        return expire(cx, &row, "The task has no agent to wake.");
    };
    let note = if row.note.is_empty() { String::new() } else { format!("\n\nIts note: {}", row.note) };
    tell(cx, &row, format!("Wake-up: {news}{note}"))?;
    let task = cx.update_task(task.id, |task| task.tally.streaks.wakeups += u32::from(row.run.is_some()))?;
    create::add(cx, create::draft(cx, task.id, &agent, Trigger::Wakeup))?;
    if row.times_left > 1 {
        let due_at = wakeup::first_due(&row.condition, cx.now);
        cx.db.save(&WakeupRow { times_left: row.times_left - 1, due_at, met: None, tries: 0, ..row })?;
    } else {
        cx.db.remove_wakeup(row.id)?;
    }
    if task.tally.streaks.wakeups >= limits::WAKEUP_TIMES {
        super::drop_where(cx, task.id, |row| row.run.is_some())?;
    }
    Ok(())
}

fn expire(cx: &mut Context, row: &WakeupRow, why: &str) -> Result<()> {
    cx.db.remove_wakeup(row.id)?;
    let message = format!("The wake-up {} has expired. {why}", wakeup::words(&row.condition));
    tell(cx, row, message.clone())?;
    cx.log(row.task, HistoryKind::Wakeup, None, message)?;
    if super::is_set(cx, row.task)? || cx.view().waits_for_user(row.task)? {
        return Ok(());
    }
    if is_free(cx, &cx.db.get(row.task)?)? {
        cx.update_task(row.task, |task| {
            task.hold = Some(Hold::WakeupExpired);
            task.status =
                if task.status == TaskStatus::InProgress { TaskStatus::Blocked } else { task.status };
        })?;
    }
    end::leave_progress(cx, row.task)
}

/// The time until each live wake-up next needs a look.
pub fn waits(cx: &Context) -> Result<Vec<Millis>> {
    let wait = |row: WakeupRow| row.due_at.unwrap_or(row.expires_at).min(row.expires_at) - cx.now;
    Ok(cx.view().live_wakeups()?.into_iter().map(wait).collect())
}
