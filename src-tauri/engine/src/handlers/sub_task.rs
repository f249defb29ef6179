//! Tasks that an agent makes. They spend from their root task's caps.

use std::collections::BTreeMap;

use drover_model::{RunRow, TaskRow};
use drover_protocol::display::bare_name;
use drover_protocol::{AddTask, Assignee, Place, Problem, SettingKey, TaskId, limits};
use drover_rules::settings::OFF;
use drover_store::{AgentRow, ProjectRow};

use super::task;
use crate::{Result, context::Context, find};

pub fn create(
    cx: &mut Context,
    run: &RunRow,
    title: String,
    body: Option<String>,
    assignee: Option<String>,
) -> Result<TaskId> {
    let parent: TaskRow = cx.db.get(run.task)?;
    let root = parent.root_id();
    if parent.is_item() || parent.is_batch() {
        return Err(Problem::refused(
            "Work in a batch has no sub-tasks, as only its items land.",
            "Do this part yourself.",
        ));
    }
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
    let mut settings = BTreeMap::from_iter(cx.db.own_settings(parent.id)?);
    settings.remove(&SettingKey::CheckCommand);
    settings.insert(SettingKey::UntilDone, OFF.to_owned());
    settings.insert(SettingKey::PlanFirst, OFF.to_owned());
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
    Ok(cx
        .update_task(id, |task| {
            task.parent = Some(parent.id);
            task.root = Some(root);
        })?
        .id)
}
