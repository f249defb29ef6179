//! Which tasks come after which.

use std::collections::BTreeSet;

use drover_model::TaskRow;
use drover_protocol::{Problem, Prospect, TaskId};

use crate::{Result, context::Context, find};

/// Has a task come after these, unless one of them could not land before it has.
pub fn set(cx: &mut Context, task: &TaskRow, after: &[TaskId]) -> Result<()> {
    for &before in after {
        if needs(cx, &find::task(cx.db, before)?, task)? {
            return Err(Problem::invalid(
                format!(
                    "{} cannot come after {before}, as they would wait for each other in a cycle.",
                    task.id
                ),
                "Take one of the links out.",
            ));
        }
    }
    cx.db.set_predecessors(task.id, after)?;
    // One from an earlier format may not have been reconciled yet.
    cx.touch_all(after.iter().copied());
    touch_with_items(cx, task)
}

/// Says whether `first` is `other`, or cannot land until `other` has started.
fn needs(cx: &Context, first: &TaskRow, other: &TaskRow) -> Result<bool> {
    let (mut seen, mut to_visit) = (BTreeSet::new(), vec![first.clone()]);
    while let Some(task) = to_visit.pop() {
        if task.id == other.id || task.batch_id() == Some(other.id) {
            return Ok(true);
        }
        let mut next = Vec::from_iter(cx.view().items(&task)?.iter().map(|item| item.id));
        for before in cx.view().predecessors(&task)? {
            // Work in another batch lands only with all of that.
            next.push(before.batch.filter(|batch| Some(*batch) != task.batch_id()).unwrap_or(before.task));
        }
        for id in next.into_iter().filter(|id| seen.insert(*id)) {
            to_visit.push(cx.db.get(id)?);
        }
    }
    Ok(false)
}

/// Lets a task go on without the predecessors that have been dropped.
pub fn forget_dropped(cx: &mut Context, task: &TaskRow) -> Result<()> {
    for owner in [task.id].into_iter().chain(task.batch_id()) {
        let (all, mut kept) = (cx.db.predecessors(owner)?, Vec::new());
        for &before in &all {
            if cx.db.get::<TaskRow>(before)?.standing.prospect != Prospect::Dropped {
                kept.push(before);
            }
        }
        if kept != all {
            cx.db.set_predecessors(owner, &kept)?;
            touch_with_items(cx, &cx.db.get(owner)?)?;
        }
    }
    Ok(())
}

/// Has the tasks that come straight after this one reconciled.
pub fn touch_successors(cx: &mut Context, task: TaskId) -> Result<()> {
    cx.db.successors(task)?.into_iter().try_for_each(|later| touch_with_items(cx, &cx.db.get(later)?))
}

pub fn touch_with_items(cx: &mut Context, task: &TaskRow) -> Result<()> {
    cx.touch(task.id);
    cx.touch_all(cx.view().items(task)?.iter().filter(|item| item.is_open()).map(|item| item.id));
    Ok(())
}
