//! Wake-ups that fire or are dropped.

use drover_model::{Order, Origin, RunRow};
use drover_protocol::{HistoryKind, TaskId, Trigger, limits};
use drover_rules::wakeup;
use drover_store::{PostRow, WakeupRow};

use super::posts;
use crate::{Result, context::Context};

pub fn drop_where(cx: &mut Context, task: TaskId, fits: impl Fn(&WakeupRow) -> bool) -> Result<()> {
    for row in cx.db.wakeups_of(task)?.into_iter().filter(fits) {
        cx.db.remove_wakeup(row.id)?;
        let message = format!("The wake-up {} was dropped.", wakeup::words(&row.condition));
        cx.log(task, HistoryKind::Wakeup, None, message)?;
    }
    Ok(())
}

/// Drops the wake-ups that agents have set, and keeps the user's.
pub fn drop_agents(cx: &mut Context, task: TaskId) -> Result<()> {
    drop_where(cx, task, |wakeup| wakeup.run.is_some())
}

/// Posts the news, and orders a run for the agent that set the wake-up or else for whoever has the task.
pub fn fire(cx: &mut Context, row: WakeupRow, news: &str) -> Result<()> {
    let setter = row.run.map(|run| cx.db.get::<RunRow>(run)).transpose()?.map(|run| run.agent);
    let note = if row.note.is_empty() { String::new() } else { format!("\n\nIts note: {}", row.note) };
    posts::report(cx, PostRow::on(row.task, cx.now, format!("Wake-up: {news}{note}")))?;
    let task = cx.update_task(row.task, |task| {
        if setter.is_some() {
            task.tally.streaks.wakeups += 1;
        }
        task.order(Order::new(Origin::Drover, Trigger::Wakeup, setter));
    })?;
    if row.times_left > 1 {
        let due_at = wakeup::first_due(&row.condition, cx.now);
        cx.db.save(&WakeupRow { times_left: row.times_left - 1, due_at, met: None, tries: 0, ..row })?;
    } else {
        cx.db.remove_wakeup(row.id)?;
    }
    if task.tally.streaks.wakeups >= limits::WAKEUP_TIMES {
        drop_agents(cx, task.id)?;
    }
    Ok(())
}

/// Removes a wake-up that can no longer fire. If nothing else will move the task, the user is alerted.
pub fn expire(cx: &mut Context, row: &WakeupRow, why: &str) -> Result<()> {
    cx.db.remove_wakeup(row.id)?;
    let message = format!("The wake-up {} has expired. {why}", wakeup::words(&row.condition));
    posts::report(cx, PostRow::on(row.task, cx.now, message.clone()))?;
    cx.log(row.task, HistoryKind::Wakeup, None, message)?;
    if !cx.view().is_busy(row.task)? {
        cx.update_task(row.task, |task| task.progress = drover_model::Progress::Incomplete)?;
        cx.raise_alert(row.task, drover_model::Alert::WakeupExpired)?;
    }
    Ok(())
}
