//! Raising the cap that has paused a task.

use drover_protocol::{Problem, RaiseCap, TaskId};
use drover_rules::{
    caps::{Cap, Gauge},
    task::blockers::{self, Blocker},
};
use drover_store::Owner;

use super::setting;
use crate::{Result, context::Context, find, records::tasks};

/// Lists the caps that keep the task's runs from starting.
fn caps_in_the_way(cx: &Context, task: TaskId) -> Result<Vec<Gauge>> {
    let snapshot = cx.view().snapshot(find::task(cx.db, task)?)?;
    let all = snapshot.pending_runs().flat_map(|run| blockers::blockers(&snapshot, Some(run)));
    Ok(all.filter_map(|blocker| if let Blocker::Cap(gauge) = blocker { Some(gauge) } else { None }).collect())
}

pub fn raise(cx: &mut Context, RaiseCap { task: named, value }: RaiseCap) -> Result<TaskId> {
    let task = cx.view().held_up(named)?;
    let id = task.id;
    let Some(gauge) = caps_in_the_way(cx, id)?.first().copied() else {
        let advice = "A cap can be changed in the settings at any time, and Resume ends any other pause.";
        return Err(Problem::refused(format!("{id} is not paused by a cap that can be raised."), advice));
    };
    let owner = match gauge.cap {
        Cap::DailySpend => Owner::default(),
        Cap::ItemSpend | Cap::Iterations | Cap::Reopenings => Owner::from(&task),
        Cap::Spend | Cap::Tokens | Cap::WorkingTime => Owner::from(&cx.view().root_of(&task)?),
    };
    let spec = gauge.cap.spec();
    setting::store(cx, owner, spec.key, Some(&value.unwrap_or_else(|| gauge.suggestion())))?;
    if let Some(still) = caps_in_the_way(cx, id)?.iter().find(|other| other.cap == gauge.cap) {
        return Err(Problem::invalid(
            format!("That would leave {named} at the {}: {}.", spec.name, still.shown().words),
            format!("Raise it above what is already used, for example to {}.", gauge.suggestion()),
        ));
    }
    tasks::go_on(cx, id)?;
    cx.touch(id);
    Ok(named)
}
