//! Setting and removing wake-ups, and the results of their commands.

use drover_model::{Alert, Intent, RunRow, TaskRow, WakeupId};
use drover_protocol::{
    AddWakeup, Condition, HistoryKind, Problem, ProblemCode, RemoveWakeup, Time, Wakeup, display,
    folder::{ShellEnd, ShellResult},
    limits,
    session::Action,
    tool::WakeMe,
};
use drover_rules::{evidence, text, wakeup};
use drover_store::{Json, WakeupRow};

use crate::{
    Result,
    context::Context,
    find,
    records::{folders, gates, tasks, wakeups},
};

pub fn by_user(cx: &mut Context, command: AddWakeup) -> Result<Wakeup> {
    let task = find::task(cx.db, command.task)?;
    tasks::require_lead(cx, &task)?;
    // A new wake-up ends a stop and replaces one that has expired. It acknowledges nothing else.
    cx.update_task(task.id, |task| {
        task.alerts.remove(&Alert::WakeupExpired);
        if task.intent == Intent::Stopped {
            task.intent = Intent::Go;
        }
    })?;
    add(cx, command, None, None)
}

/// Sets a wake-up for an agent. The text that it returns completes "You will be woken …".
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
    let task = find::task(cx.db, task)?;
    let times_left = times.unwrap_or(1);
    if !task.is_open() {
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
                cx.disk.judge(action, folders::for_commands(cx, &task)?, gates::rules(cx, task.project)?)?;
            wakeup::check_command(&verdict, run.and(Some(cx.settings(&task)?.gate_mode())))?;
        }
        _ => {}
    }
    let row = cx.db.insert(WakeupRow {
        id: WakeupId::default(),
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
    let row = cx.db.wakeup(WakeupId(id))?.ok_or_else(|| {
        let advice = "It may have fired already.";
        Problem::new(ProblemCode::NotFound, format!("There is no wake-up {id}."), advice)
            .with_command("drover wakeup list")
    })?;
    let shown = cx.view().wakeup(row)?;
    cx.db.remove_wakeup(WakeupId(id))?;
    // A wake-up that ended a stop was to carry the messages that the stop had set aside. Without it, that stop holds again.
    let is_idle =
        cx.db.wakeups_of(shown.task)?.is_empty() && cx.db.unfinished_runs_of(shown.task)?.is_empty();
    if is_idle && cx.db.waiting_messages(shown.task)?.iter().any(|(_, set_aside)| *set_aside) {
        cx.update_task(shown.task, |task| {
            if task.intent == Intent::Go {
                task.intent = Intent::Stopped;
            }
        })?;
    }
    cx.log(shown.task, HistoryKind::Wakeup, None, format!("You removed the wake-up {}.", shown.words))?;
    Ok(shown)
}

/// Records a try of a wake-up's command.
pub fn tried(cx: &mut Context, id: WakeupId, result: Result<ShellResult>) -> Result<()> {
    let Some(mut row) = cx.db.wakeup(id)?.filter(|row| row.trying) else { return Ok(()) };
    let result = match result {
        Ok(result) => result,
        Err(problem) => return wakeups::expire(cx, &row, &problem.message),
    };
    let holds = result.end == ShellEnd::Exited(0);
    let last_try = wakeup::failed_try(&result);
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
    let tries = row.tries + 1;
    let due_at = Some(cx.now + wakeup::try_gap(tries));
    Ok(cx.db.save(&WakeupRow { trying: false, held: holds, tries, due_at, last_try, ..row })?)
}

/// Forgets the tries that the last engine was waiting for, as their results will not come.
pub fn forget_tries(cx: &mut Context) -> Result<()> {
    for row in cx.db.wakeups()? {
        cx.db.save(&WakeupRow { trying: false, ..row })?;
    }
    Ok(())
}
