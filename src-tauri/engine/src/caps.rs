//! Keeps tasks within their caps. A run in flight is interrupted and leaves a pending run behind. A pending run
//! that is over a cap pauses its task instead of starting, so lifting the pause is all it takes to go on.

use drover_protocol::{
    Canceller, Change, Execution, Hold, MINUTE, Millis, Problem, RaiseCap, ResumeTask, RunState, SettingKey,
    TaskId, Trigger,
};
use drover_rules::{
    caps::{self, Next},
    deadline,
};
use drover_store::{Ending, Owner, RunRow, RuntimeRow, Stage, TaskRow};

use crate::{
    Result,
    commands::{control, setting},
    context::Context,
    find,
    run::{create, end},
};

fn spent_budget(cx: &Context, task: &TaskRow) -> Result<Option<Hold>> {
    Ok(cx.view().budgets(task)?.into_iter().find(|(_, cap)| caps::is_reached(cap)).map(|(hold, _)| hold))
}

/// Pauses the task if this run of it may not start, and says whether it did.
pub fn pause_before(cx: &mut Context, run: &RunRow, task: &TaskRow) -> Result<bool> {
    let next = if is_iteration(run) { Next::Iteration } else { Next::Sequel };
    let hold = spent_budget(cx, task)?.or(caps::before(next, &task.tally, &cx.settings(task)?, cx.awake));
    if hold.is_some() {
        cx.update_task(task.id, |task| task.hold = hold)?;
    }
    Ok(hold.is_some())
}

pub fn is_iteration(run: &RunRow) -> bool {
    !run.audit && run.trigger != Trigger::Retry
}

/// A run at a gate spends nothing, and an approved action must not be cut in half.
fn can_interrupt(cx: &Context, run: &RunRow) -> Result<bool> {
    if !run.state.is_started()
        || *run.stage != Stage::Working
        || run.ending.is_some()
        || run.gated_awake.is_some()
    {
        return Ok(false);
    }
    let in_use = cx.db.gates_in_use(run.task)?;
    Ok(!in_use.iter().any(|gate| gate.run == run.id && gate.execution == Some(Execution::Running)))
}

fn count_in(cx: &Context, run: &RunRow, task: &TaskRow) -> Result<Option<Millis>> {
    let (kind, root) = (cx.db.get::<RuntimeRow>(run.runtime)?.kind, cx.view().root_of(task)?);
    Ok(deadline::uncounted_max(kind, &cx.settings(&root)?).map(|max| max - run.worked(cx.awake)))
}

/// Interrupts each started run that has reached a cap or has to be counted. Says whether there was one.
pub fn interrupt(cx: &mut Context) -> Result<bool> {
    let mut changed = false;
    for run in cx.db.started_runs()? {
        if cx.faulty.contains(&run.task) || !can_interrupt(cx, &run)? {
            continue;
        }
        let task: TaskRow = cx.db.get(run.task)?;
        let by = match spent_budget(cx, &task)? {
            Some(_) => Canceller::Cap,
            None if count_in(cx, &run, &task)?.is_some_and(|wait| wait <= 0) => Canceller::Counting,
            None => continue,
        };
        cx.isolate(task.id, |cx| end::stop(cx, run, Ending::Cancelled(by)))?;
        changed = true;
    }
    Ok(changed)
}

/// Pauses at once the tasks that have just changed. The others are looked at when their turn comes. Says
/// whether any task has changed.
pub fn enforce(cx: &mut Context, runs: &[(RunRow, TaskRow)]) -> Result<bool> {
    let mut changed = interrupt(cx)?;
    let day_is_spent = cx.view().daily_cap()?.is_some_and(|cap| caps::is_reached(&cap));
    for (run, task) in runs {
        let ready =
            matches!(run.state, RunState::Queued | RunState::WaitingLocalDirectory) && task.hold.is_none();
        if ready && (day_is_spent || cx.touched.contains(&task.id)) && !cx.faulty.contains(&task.id) {
            changed |= pause_before(cx, run, task)?;
        }
    }
    let settings_changed = cx.changes.contains(&Change::Settings) || cx.changes.contains(&Change::Everything);
    for task in cx.db.capped_tasks()? {
        // With its run dropped, nothing would go on at midnight.
        let holds_a_run = runs.iter().any(|(run, _)| run.task == task.id);
        if task.hold == Some(Hold::DailySpendCap) && !(day_is_spent && holds_a_run) {
            create::release(cx, task.id)?;
            changed = true;
        } else if settings_changed || names_another_midnight(cx, &task)? {
            cx.touch(task.id);
        }
    }
    Ok(changed)
}

/// A clock that has been set back or forward can lead from one spent day to another.
fn names_another_midnight(cx: &Context, task: &TaskRow) -> Result<bool> {
    let Some(named) = task.activity.resume_at else { return Ok(false) };
    Ok(named != cx.view().today()?.end)
}

/// The time until a cap next needs a look at this run.
pub fn due_in(cx: &Context, run: &RunRow, task: &TaskRow) -> Result<Option<Millis>> {
    if task.hold == Some(Hold::DailySpendCap) {
        return Ok(Some(cx.view().today()?.end - cx.now));
    }
    if !can_interrupt(cx, run)? {
        return Ok(None);
    }
    let mut waits = Vec::from_iter(count_in(cx, run, task)?);
    for (_, cap) in
        cx.view().budgets(task)?.into_iter().filter(|(_, cap)| cap.key == SettingKey::MaxRuntimeMin)
    {
        let sharing = cx.view().family_at_work(task.root.unwrap_or(task.id))?.len().max(1);
        waits.push((((cap.limit - cap.used) * MINUTE as f64 / sharing as f64).round() as Millis).max(1));
    }
    Ok(waits.into_iter().min())
}

pub fn raise(cx: &mut Context, RaiseCap { task, value }: RaiseCap) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    let Some(key) = task.hold.and_then(caps::key_of) else {
        let advice =
            "`drover config set` changes a cap at any time, and `drover resume` ends any other pause.";
        return Err(Problem::refused(
            format!("{} is not paused by a cap that can be raised.", task.id),
            advice,
        ));
    };
    let root = cx.view().root_of(&task)?;
    let owner = match key {
        SettingKey::DailySpendUsd => Owner::default(),
        SettingKey::MaxIterations | SettingKey::MaxAcceptChecks => Owner::from(&task),
        _ => Owner::from(&root),
    };
    if let Some(value) = value.or(cx.view().cap_in_the_way(&task)?.as_ref().map(caps::suggestion)) {
        setting::store(cx, owner, key, Some(&value))?;
    }
    let family = cx.db.sub_tasks(root.id)?.into_iter().chain([root]);
    for other in family.filter(|other| other.hold == task.hold && other.id != task.id) {
        create::release(cx, other.id)?;
    }
    control::resume(cx, ResumeTask { task: task.id })
}
