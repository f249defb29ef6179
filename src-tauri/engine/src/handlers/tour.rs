//! The tour: a real task, for an agent that only follows a script.

use drover_model::{AssignedTo, Delay, DelayCause, TaskRow};
use drover_protocol::{AddTask, Millis, RuntimeKind, SECOND, SettingKey, TaskId, TaskKind};
use drover_store::{AgentRow, Json, RuntimeRow};

use super::task;
use crate::{
    Result,
    context::Context,
    records::{runtimes, tasks},
};

const NAME: &str = "Practice agent";
const TITLE: &str = "Practice: write a welcome page";
const BODY: &str = "Write a short welcome page, and publish it.\n\n\
    This is a practice task. Its agent follows a script, calls no model and costs nothing, and it works in a \
    scratch folder.";

/// Long enough to see the run wait its turn.
const WAIT: Millis = 3 * SECOND;

/// The user's own settings must not change the story.
const SETTINGS: [(SettingKey, &str); 6] = [
    (SettingKey::GateMode, "gated"),
    (SettingKey::UntilDone, "off"),
    (SettingKey::CheckCommand, "off"),
    (SettingKey::ReadOnly, "off"),
    (SettingKey::PlanFirst, "off"),
    (SettingKey::Checkpoints, "on"),
];

pub fn start(cx: &mut Context) -> Result<TaskId> {
    let agent = practice_agent(cx)?;
    if let Some(open) =
        cx.db.tasks_assigned_to(AssignedTo::Agent(agent.id))?.into_iter().find(TaskRow::is_open)
    {
        return Ok(open.id);
    }
    let command = AddTask {
        title: Some(TITLE.to_owned()),
        body: Some(BODY.to_owned()),
        settings: Some(SETTINGS.map(|(key, value)| (key, value.to_owned())).into()),
        ..AddTask::default()
    };
    let task = task::create(cx, command, TaskKind::Task, None)?.id;
    cx.update_task(task, |task| task.assignee = AssignedTo::Agent(agent.id))?;
    tasks::request_run(
        cx,
        task,
        task::assignment(Some(Delay { until: cx.now + WAIT, cause: DelayCause::Scheduled })),
    )?;
    Ok(task)
}

fn practice_agent(cx: &mut Context) -> Result<AgentRow> {
    if let Some(agent) = cx.db.practice_agent()? {
        return Ok(cx.db.get(agent)?);
    }
    // No name has an empty key, so neither can be named or clash with one of the user's.
    let runtime = cx.db.insert(RuntimeRow {
        key: String::new(),
        args: Json(vec!["scripted-agent".to_owned(), "--tour".to_owned()]),
        ..runtimes::new_row(NAME, RuntimeKind::Practice, "drover")
    })?;
    let runtime = runtimes::check(cx, runtime, runtimes::Probe::No)?.id;
    Ok(cx.db.insert(AgentRow { name: NAME.to_owned(), runtime, ..AgentRow::default() })?)
}
