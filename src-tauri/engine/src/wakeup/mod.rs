//! Wake-ups: setting and dropping them here, and looking at their conditions in `watch`.

pub mod watch;

use drover_protocol::{
    AddWakeup, Condition, HistoryKind, Hold, Problem, ProblemCode, RemoveWakeup, RunState, TaskId, Time,
    Wakeup, display, limits, session::Action, tool::WakeMe,
};
use drover_rules::{text, wakeup};
use drover_store::{Json, RunRow, TaskRow, WakeupRow};

use crate::{
    Result,
    commands::control,
    context::Context,
    find, gate, looping,
    run::{create, end, follow},
};

pub fn by_user(cx: &mut Context, command: AddWakeup) -> Result<Wakeup> {
    let task = find::task(cx.db, command.task)?;
    control::assignee(cx, &task)?;
    if matches!(task.hold, Some(Hold::Stopped | Hold::WakeupExpired)) {
        create::lift_hold(cx, &task)?;
    }
    add(cx, command, None, None)
}

/// The text completes "You will be woken …".
pub fn by_agent(cx: &mut Context, run: &RunRow, call: WakeMe) -> Result<String> {
    if cx.db.get::<TaskRow>(run.task)?.tally.streaks.wakeups >= limits::WAKEUP_TIMES {
        let message =
            format!("This task has been woken {} times without a word from the user.", limits::WAKEUP_TIMES);
        return Err(Problem::refused(message, "Ask the user whether to go on waiting."));
    }
    let (condition, limit) = wakeup::from_tool(&call, cx.now)?;
    let times = call.times.filter(|times| *times > 0);
    let words =
        add(cx, AddWakeup { task: run.task, condition, note: call.note, times }, Some(run), limit)?.words;
    let at_the_latest = limit.map(|limit| format!(", or else after {}", display::duration(limit - cx.now)));
    Ok(words + &at_the_latest.unwrap_or_default())
}

fn add(
    cx: &mut Context,
    AddWakeup { task, condition, note, times }: AddWakeup,
    run: Option<&RunRow>,
    time_limit: Option<Time>,
) -> Result<Wakeup> {
    let (task, times_left) = (find::task(cx.db, task)?, times.unwrap_or(1));
    if task.status.is_closed() || task.archived {
        return Err(Problem::refused(format!("{} is closed or archived.", task.id), "Reopen it first."));
    }
    if cx.db.wakeups_of(task.id)?.len() >= limits::WAKEUPS {
        let message = format!("{} has {} wake-ups, which is the limit.", task.id, limits::WAKEUPS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Remove one first."));
    }
    let condition = wakeup::check(condition, times_left, cx.now)?;
    match &condition {
        Condition::Status { task: other, .. } if find::task(cx.db, *other)?.id == task.id => {
            return Err(Problem::invalid("A task cannot wait for itself.", "Name another task."));
        }
        Condition::SubTasks if cx.view().children(&task)?.is_empty() => {
            return Err(Problem::refused(
                format!("{} has no sub-tasks.", task.id),
                "Choose another condition.",
            ));
        }
        Condition::Command { command } => {
            let action = Action::Command { command: command.clone(), cwd: None };
            let verdict =
                cx.world.judge(&action, &watch::folder(cx, &task)?, &gate::request::rules(cx, task.project)?);
            wakeup::check_command(&verdict, run.and(Some(cx.settings(&task)?.gate_mode())))?;
        }
        _ => {}
    }
    let row = cx.db.insert(WakeupRow {
        id: 0,
        task: task.id,
        run: run.map(|run| run.id),
        due_at: wakeup::first_due(&condition, cx.now),
        condition: Json(condition),
        note: text::prose("note", &note.unwrap_or_default())?,
        times_left,
        expires_at: time_limit.unwrap_or(cx.now + wakeup::LIFE),
        has_time_limit: time_limit.is_some(),
        held: false,
        met: None,
        trying: false,
        tries: 0,
        last_try: None,
    })?;
    let shown = cx.view().wakeup(row)?;
    let message = format!("{} set it to wake {}.", shown.agent.as_deref().unwrap_or("You"), shown.words);
    cx.log(task.id, HistoryKind::Wakeup, None, message)?;
    Ok(shown)
}

pub fn remove(cx: &mut Context, RemoveWakeup { wakeup: id }: RemoveWakeup) -> Result<Wakeup> {
    let row = cx.db.wakeup(id)?.ok_or_else(|| {
        let advice = "`drover wakeup list` shows those that can still fire.";
        Problem::new(ProblemCode::NotFound, format!("There is no wake-up {id}."), advice)
    })?;
    let (task, shown): (TaskRow, _) = (cx.db.get(row.task)?, cx.view().wakeup(row)?);
    cx.db.remove_wakeup(id)?;
    cx.log(task.id, HistoryKind::Wakeup, None, format!("You removed the wake-up {}.", shown.words))?;
    // What would have followed the last run, had it not been for the wait.
    let last = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?;
    let was_all = !is_set(cx, task.id)? && cx.db.unfinished_runs_of(task.id)?.is_empty();
    if let Some(last) = last.filter(|run| was_all && run.state == RunState::Completed) {
        if cx.settings(&task)?.is_loop() && !task.tally.passed && follow::is_wanted(cx, &task)? {
            looping::next_turn(cx, task.id)?;
        }
        if task.status == drover_protocol::TaskStatus::InProgress {
            end::settle(cx, &last)?;
        }
    }
    Ok(shown)
}

pub fn is_set(cx: &Context, task: TaskId) -> Result<bool> {
    Ok(!cx.db.wakeups_of(task)?.is_empty())
}

pub fn drop_where(cx: &mut Context, task: TaskId, fits: impl Fn(&WakeupRow) -> bool) -> Result<()> {
    for row in cx.db.wakeups_of(task)?.into_iter().filter(fits) {
        cx.db.remove_wakeup(row.id)?;
        cx.log(
            task,
            HistoryKind::Wakeup,
            None,
            format!("The wake-up {} was dropped.", wakeup::words(&row.condition)),
        )?;
    }
    Ok(())
}
