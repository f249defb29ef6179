//! A chat is a task that is kept off the board.

use drover_model::{AssignedTo, TaskRow};
use drover_protocol::{
    AddTask, Change, Chat, HistoryKind, KeepAsTask, Problem, SendMessage, SettingKey, TaskId, TaskKind,
};
use drover_rules::text;
use drover_store::{Owner, VariablesOf};

use super::{assignee, message, project, task};
use crate::{Result, context::Context, find, records::variables};

pub fn say(
    cx: &mut Context,
    Chat { assignee, place, text, new, read_only, attachments }: Chat,
) -> Result<TaskId> {
    let text = message::checked(&text, attachments.as_deref().unwrap_or_default())?;
    let project = project::for_place(cx, place.clone())?;
    let AssignedTo::Agent(agent) =
        assignee::resolve(cx, assignee.clone(), Owner { project, ..Owner::default() })?
    else {
        return Err(Problem::invalid("A chat is with one agent.", "Name an agent. A team takes tasks."));
    };
    let read_only = read_only == Some(true);
    let asks = read_only || cx.settings(Owner { project, ..Owner::default() })?.is_read_only();
    let is_alike = |chat: &TaskRow| cx.settings(chat).is_ok_and(|settings| settings.is_read_only() == asks);
    let task = match cx.db.open_chats(agent, project)?.into_iter().find(is_alike).filter(|_| !new) {
        Some(chat) => variables::refresh(cx, VariablesOf::Task(chat.id), project).map(|()| chat.id)?,
        None => {
            let settings = read_only.then(|| [(SettingKey::ReadOnly, "on".to_owned())].into());
            let title = Some(text::title_and_body(None, &text).map_or("Chat".to_owned(), |(title, _)| title));
            let command = AddTask {
                title,
                place: Some(place),
                assignee: Some(assignee),
                settings,
                ..AddTask::default()
            };
            task::create(cx, command, TaskKind::Chat, None)?.id
        }
    };
    message::send(cx, SendMessage { task, text, timing: None, attachments })?;
    Ok(task)
}

pub fn keep(cx: &mut Context, KeepAsTask { task }: KeepAsTask) -> Result<TaskId> {
    if matches!(find::task(cx.db, task)?.kind, TaskKind::Chat | TaskKind::RunOnly) {
        cx.update_task(task, |task| task.kind = TaskKind::Task)?;
        cx.log(task, HistoryKind::Status, None, "You put it on the board.".to_owned())?;
        cx.changes.insert(Change::Projects);
    }
    Ok(task)
}
