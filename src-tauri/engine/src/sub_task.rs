//! Tasks that an agent makes. They spend from their root task's caps.

use std::collections::BTreeMap;

use drover_protocol::display::bare_name;
use drover_protocol::{
    AddTask, Assignee, Place, PostKind, Problem, SettingKey, SettingSource, TaskId, limits,
};
use drover_rules::settings::OFF;
use drover_store::{AgentRow, PostRow, ProjectRow, RunRow, TaskRow};

use crate::{Result, commands::task, context::Context, find};

pub fn create(
    cx: &mut Context,
    run: &RunRow,
    title: String,
    body: Option<String>,
    assignee: Option<String>,
) -> Result<TaskId> {
    let parent: TaskRow = cx.db.get(run.task)?;
    let root = parent.root.unwrap_or(parent.id);
    if parent.parent != parent.root {
        return Err(Problem::refused("Sub-tasks go at most 2 deep.", "Do this part yourself."));
    }
    if cx.db.sub_tasks(root)?.len() >= limits::SUB_TASKS {
        let message = format!("{root} has {} sub-tasks, which is the limit.", limits::SUB_TASKS);
        return Err(Problem::refused(message, "Do this part yourself."));
    }
    let agent = match assignee.as_deref().map(bare_name).filter(|name| !name.is_empty()) {
        Some(name) => find::agent(cx.db, name)?,
        None => cx.db.get::<AgentRow>(run.agent)?,
    };
    // It must not slip out from under what the user has set for its parent, such as strict gates.
    let own =
        cx.db.settings((&parent).into())?.into_iter().filter(|(_, source, _)| *source == SettingSource::Task);
    let mut settings: BTreeMap<_, _> = own.map(|(key, _, value)| (key, value)).collect();
    settings.remove(&SettingKey::CheckCommand);
    settings.insert(SettingKey::UntilDone, OFF.to_owned());
    let project = parent.project.map(|project| cx.db.get::<ProjectRow>(project)).transpose()?;
    let command = AddTask {
        title: Some(title),
        body,
        place: project.map(|project| Place::Project { project: project.name }),
        assignee: Some(Assignee::Agent { name: agent.name }),
        priority: Some(parent.priority),
        settings: Some(settings),
        ..AddTask::default()
    };
    let id = task::add(cx, command)?;
    cx.touch(parent.id);
    Ok(cx.update_task(id, |task| (task.parent, task.root) = (Some(parent.id), Some(root)))?.id)
}

/// Tells the parent's thread that a sub-task has come to rest with this run.
pub fn report(cx: &mut Context, task: &TaskRow, run: &RunRow) -> Result<()> {
    let Some(parent) = task.parent.filter(|_| !task.deleted).map(|id| cx.db.task(id)).transpose()?.flatten()
    else {
        return Ok(());
    };
    let result = match &run.ending {
        None => format!("has completed.\n\n{}", crate::thread::result(cx.db, task.id)?.unwrap_or_default()),
        Some(ending) => {
            format!("has ended without completing ({}).", drover_rules::failure::title(ending.reason()))
        }
    };
    let post = PostRow::on(parent.id, cx.now, format!("Sub-task {} {}", task.id, result.trim_end()));
    cx.db.insert(PostRow { kind: Some(PostKind::Report), ..post })?;
    cx.touch(parent.id);
    Ok(())
}
