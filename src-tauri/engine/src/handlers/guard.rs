//! The user's consent to run without a protection that their CLI gives Drover no way to keep.

use drover_model::Ending;
use drover_protocol::{Problem, Rerun, SettingKey, TaskId, WaiveGuard};
use drover_store::Owner;

use super::{control, setting};
use crate::{Result, context::Context, find};

pub fn waive(cx: &mut Context, WaiveGuard { task }: WaiveGuard) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    let last = cx.view().snapshot(task.clone())?.outcome().cloned();
    let lost = last.as_ref().and_then(|run| match run.ending()? {
        Ending::Failed(failure) => failure.guard,
        Ending::Completed | Ending::Cancelled(_) => None,
    });
    let Some((run, guard)) = last.zip(lost) else {
        let message = format!("{} is not waiting for you to give up a protection.", task.id);
        return Err(Problem::refused(message, "Resume ends any other pause."));
    };
    let mut waived = cx.settings(&task)?.waived_guards();
    waived.push(guard);
    let codes: Vec<_> = waived.iter().map(|guard| guard.code()).collect();
    // A value of the task's own would hide the project's.
    let owner = match task.project {
        Some(_) => {
            setting::store(cx, Owner::from(&task), SettingKey::WaivedGuards, None)?;
            Owner { project: task.project, ..Owner::default() }
        }
        None => Owner::from(&task),
    };
    setting::store(cx, owner, SettingKey::WaivedGuards, Some(&codes.join(",")))?;
    control::rerun(cx, Rerun { run: run.uuid.0, fresh: false })?;
    Ok(task.id)
}
