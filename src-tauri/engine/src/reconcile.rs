//! Carries out what `drover_rules::task::reconcile` decides. It alone creates runs and writes a task's standing.

use drover_model::{RunKey, RunRow, Standing, TaskRow};
use drover_protocol::{Cause, Change, HistoryKind, NoticeKind, PostKind, Problem, RunId, TaskId, TaskKind};
use drover_rules::{
    failure,
    task::{self, Plan, Step, activity, invariants},
    timeline,
};
use drover_store::{HistoryRow, Json, PostRow};

use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{automations, dependencies, jobs, landings, phase, questions, upkeep, variables, wakeups},
    runs,
};

/// Far more than a task needs. It turns a fault in the rules into an error, rather than a hang.
const ROUNDS_MAX: usize = 1000;

/// Reconciles every task that has been touched, and those that this touches in turn.
pub fn touched_tasks(cx: &mut Context) -> Result<()> {
    while let Some(first) = cx.touched.first().copied() {
        one_task(cx, first)?;
        // A batch is older than its items, and each of them touches it. Going on in order spares it a round for each.
        let mut last = first;
        while let Some(id) = cx.touched.range(last..).copied().find(|id| *id != last) {
            one_task(cx, id)?;
            last = id;
        }
    }
    Ok(())
}

/// Brings a task in line with its facts. Says whether that took any step.
pub fn one_task(cx: &mut Context, id: TaskId) -> Result<bool> {
    let _span = tracing::debug_span!("reconcile", task = %id).entered();
    cx.touched.remove(&id);
    let Some(mut before) = cx.db.task_or_deleted(id)? else {
        // Its making was undone, so there is nothing to announce.
        cx.changes.remove(&Change::Task { task: id });
        return Ok(false);
    };
    for round in 0..ROUNDS_MAX {
        let mut snapshot = cx.view().snapshot(before.clone())?;
        let Plan { task, steps } = task::reconcile(&mut snapshot);
        let activity = task.standing.activity.clone();
        store(cx, &before, task)?;
        if steps.is_empty() {
            if let Some(invariant) = invariants::broken(&snapshot) {
                tracing::error!("an invariant does not hold: {invariant}");
                debug_assert!(false, "{id} breaks the invariant that {invariant}: {snapshot:#?}");
            }
            cx.touched.remove(&id);
            cx.activities.insert(id, activity);
            landings::plan_chore(cx, &snapshot)?;
            upkeep::plan_removals(cx, &snapshot.task, snapshot.unfinished.is_empty())?;
            variables::plan_expiry(cx, &snapshot.task)?;
            if !snapshot.task.is_open() && snapshot.unfinished.is_empty() && !jobs::is_merging(cx, id)? {
                cx.effects.push(Effect::DropSandbox { task: id });
            }
            return Ok(round > 0);
        }
        cx.rescheduling = true;
        cx.touch(id);
        for step in steps {
            carry_out(cx, &before, step)?;
        }
        before = cx.db.get(id)?;
    }
    Err(Problem::internal(format!("{id} never comes to rest")))
}

/// Stores what has changed, but for the activity, which `publish` stores.
fn store(cx: &mut Context, before: &TaskRow, mut task: TaskRow) -> Result<()> {
    let mut standing = std::mem::replace(&mut task.standing, before.standing.clone());
    standing.activity = before.standing.activity.clone();
    if task != *before || standing.status != before.standing.status {
        task.updated_at = cx.now;
        cx.db.save(&task)?;
    }
    if standing != before.standing {
        cx.db.set_standing(task.id, &standing)?;
        cx.changes.insert(Change::Task { task: task.id });
        let (has_new_blocker, has_new_prospect) =
            (standing.blocker != before.standing.blocker, standing.prospect != before.standing.prospect);
        cx.rescheduling |= has_new_blocker;
        if has_new_prospect {
            dependencies::touch_successors(cx, task.id)?;
        }
        if has_new_blocker || has_new_prospect {
            cx.touch_all(task.batch_id());
        }
    }
    Ok(())
}

fn carry_out(cx: &mut Context, task: &TaskRow, step: Step) -> Result<()> {
    match step {
        Step::Create(run) => {
            cx.db.insert(RunRow { uuid: RunId(cx.host.new_id()), ..*run })?;
            // They have a run again, and must get another if this one is dropped.
            Ok(cx.db.set_messages_aside(task.id, false)?)
        }
        Step::Update(run) => phase::replace_pending(cx, &run),
        Step::Stop { run, reason } => runs::stop(cx, run, reason),
        Step::Log { run, kind, reason, message } => {
            let run: RunRow = cx.db.get(run)?;
            cx.log(task.id, kind, Some((&run.uuid, reason)), message)
        }
        Step::Ask { run, question } => {
            questions::open(cx, &cx.db.get(run)?, NoticeKind::Question, question).map(drop)
        }
        Step::DropAgentWakeups => wakeups::drop_agents(cx, task.id),
        Step::ReportToParent { run } => report_to_parent(cx, task, run),
        Step::NoteQuietClose => {
            cx.changes.insert(Change::Projects);
            if task.kind == TaskKind::Task {
                let message = "Closed, as it changed nothing and asked nothing.".to_owned();
                cx.log(task.id, HistoryKind::Status, None, message)?;
            }
            Ok(())
        }
    }
}

fn report_to_parent(cx: &mut Context, task: &TaskRow, run: RunKey) -> Result<()> {
    let Some(parent) = task.parent.filter(|_| !task.deleted) else { return Ok(()) };
    if cx.db.task(parent)?.is_none() {
        return Ok(());
    }
    let result = match cx.db.get::<RunRow>(run)?.ending().and_then(|ending| ending.reason()) {
        None => format!("has completed.\n\n{}", cx.view().result(task.id)?.unwrap_or_default()),
        Some(reason) => format!("has ended without completing ({}).", failure::title(reason)),
    };
    let post = PostRow::on(parent, cx.now, format!("Sub-task {} {}", task.id, result.trim_end()));
    cx.db.insert(PostRow { kind: Some(PostKind::Report), ..post })?;
    cx.touch(parent);
    Ok(())
}

/// Stores each reconciled task's activity, and adds it to the task's history, its timeline and its firing.
pub fn publish(cx: &mut Context) -> Result<()> {
    debug_assert!(cx.touched.is_empty(), "{:?} have not been reconciled", cx.touched);
    for (id, mut next) in std::mem::take(&mut cx.activities) {
        let Some(mut task) = cx.db.task(id)? else { continue };
        for run in cx.db.unfinished_runs_of(id)? {
            if let Some(cause) = timeline::cause(&run) {
                cx.db.mark(run.id, cx.now, cause)?;
            }
        }
        if next == task.standing.activity {
            continue;
        }
        if !activity::same(&next, &task.standing.activity) {
            if next.reason == Cause::DirectoryBusy.into() {
                next.message = activity::folder_wait(cx.view().holder_for(id)?);
            }
            cx.db.insert(HistoryRow {
                id: 0,
                task: id,
                at: cx.now,
                kind: HistoryKind::Activity,
                state: Some(next.state),
                reason: Some(Json(next.reason)),
                run: None,
                message: next.message.clone(),
            })?;
        } else if next.reason == Cause::DirectoryBusy.into() {
            // Only the holder's name differs, and that is looked up on each read.
            continue;
        }
        task.standing = Standing { activity: next, ..task.standing };
        task.updated_at = cx.now;
        cx.db.save(&task)?;
        cx.db.set_standing(id, &task.standing)?;
        cx.changes.extend([id].into_iter().chain(task.batch_id()).map(|task| Change::Task { task }));
        automations::follow_task(cx, &task)?;
    }
    Ok(())
}

/// Removes the last of a deleted task's words, which are in its activity.
pub fn erase_activity(cx: &mut Context, task: &TaskRow) -> Result<()> {
    let mut standing = task.standing.clone();
    standing.activity.message.clear();
    Ok(cx.db.set_standing(task.id, &standing)?)
}
