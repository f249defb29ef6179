//! Which terminal's variables go with which work.
//!
//! A task keeps those of the terminal in which it was added, and shares them with its sub-tasks. An automation's
//! tasks have the automation's. A later command adds its terminal's only if it was typed in the same project, as
//! a terminal in another may be set up for that one. They hold secrets, so a closed task's expire.

use drover_model::{ProjectId, TaskRow};
use drover_protocol::{HOUR, HistoryKind, Millis, TaskId, wire::Variables};
use drover_store::{JobRow, VariablesOf};

use super::folders;
use crate::{Result, context::Context, io::Effect};

/// A task that is reopened or merged within this time still has the keys that it worked with.
const KEPT_AFTER_CLOSING: Millis = 7 * 24 * HOUR;

/// Keeps the variables of this step's terminal, if it has one, for work that has just been added.
pub fn keep(cx: &Context, owner: VariablesOf) -> Result<()> {
    Ok(cx.terminal.iter().try_for_each(|terminal| cx.db.set_variables(owner, &terminal.variables))?)
}

/// Lets the user correct a key from a terminal in `project`. What that terminal lacks is kept.
pub fn refresh(cx: &Context, owner: VariablesOf, project: Option<ProjectId>) -> Result<()> {
    let Some(newer) = typed_in(cx, project)? else { return Ok(()) };
    let mut variables = cx.db.variables(owner)?;
    variables.extend(newer);
    Ok(cx.db.set_variables(owner, &variables)?)
}

/// Returns the variables of this step's terminal, if it stands in `project`. With none, if it stands in no project.
fn typed_in(cx: &Context, project: Option<ProjectId>) -> Result<Option<Variables>> {
    let Some(terminal) = &cx.terminal else { return Ok(None) };
    let around = folders::project_at(cx, &terminal.folder)?;
    Ok((around.map(|around| around.id) == project).then(|| terminal.variables.clone()))
}

/// Has the variables of a task's family expire once its root is closed, and calls that off if it is reopened.
pub fn plan_expiry(cx: &Context, task: &TaskRow) -> Result<()> {
    let root = cx.view().root_of(task)?;
    Ok(cx.db.set_variables_expiry(root.id, (!root.is_open()).then(|| cx.now + KEPT_AFTER_CLOSING))?)
}

/// Removes the variables that have expired, and says whether there were any. An open sub-task puts that off.
pub fn drop_expired(cx: &mut Context) -> Result<bool> {
    let expired = cx.db.tasks_with_expired_variables(cx.now)?;
    for &root in &expired {
        if cx.db.sub_tasks(root)?.iter().any(TaskRow::is_open) {
            cx.db.set_variables_expiry(root, None)?;
            cx.db.set_variables_expiry(root, Some(cx.now + KEPT_AFTER_CLOSING))?;
            continue;
        }
        if !cx.db.variables(VariablesOf::Task(root))?.is_empty() {
            let message = "Drover removed the variables of its terminal, as it has been closed for 7 days.";
            cx.log(root, HistoryKind::Status, None, message.to_owned())?;
        }
        cx.db.drop_variables(VariablesOf::Task(root))?;
    }
    Ok(!expired.is_empty())
}

pub fn of_task(cx: &Context, task: TaskId) -> Result<Variables> {
    let root = cx.view().root_of(&cx.db.get(task)?)?;
    let mut variables = match root.automation {
        Some(automation) => cx.db.variables(VariablesOf::Automation(automation))?,
        None => Variables::new(),
    };
    variables.extend(cx.db.variables(VariablesOf::Task(root.id))?);
    Ok(variables)
}

/// Returns a job's variables. One that this step's command has asked for, such as a commit, also has its terminal's.
pub fn of_job(cx: &Context, job: &JobRow) -> Result<Variables> {
    let is_this_commands = cx.effects.contains(&Effect::ReplyLater { job: job.id });
    let Some(task) = job.task else {
        let terminal = cx.terminal.as_ref().filter(|_| is_this_commands);
        return Ok(terminal.map(|terminal| terminal.variables.clone()).unwrap_or_default());
    };
    let mut variables = of_task(cx, task)?;
    if is_this_commands {
        variables.extend(typed_in(cx, cx.db.get::<TaskRow>(task)?.project)?.unwrap_or_default());
    }
    Ok(variables)
}
