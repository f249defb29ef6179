//! Making a task from another: a duplicate, or another try at the same work.

use std::collections::BTreeMap;

use drover_model::TaskRow;
use drover_protocol::{
    AddTask, Assignee, DuplicateTask, FolderKind, HistoryKind, Place, Problem, SettingKey, TaskAction,
    TaskId, TaskStatus, TryTask, folder::EarlierWork,
};
use drover_store::{AttachedTo, ProjectRow, VariablesOf};

use super::{project, task};
use crate::{Result, context::Context, find, records::variables};

/// Describes a task with the same text, attachments, project and settings, and no agent.
fn describe(cx: &Context, task: &TaskRow) -> Result<AddTask> {
    project::check_present(cx, task.project, task.id)?;
    let project = task.project.map(|project| cx.db.get::<ProjectRow>(project)).transpose()?;
    Ok(AddTask {
        title: Some(task.title.clone()),
        body: Some(cx.db.body(task.id)?),
        place: project.map(|project| Place::Project { project: project.name }),
        priority: Some(task.priority),
        settings: Some(BTreeMap::from_iter(cx.db.own_settings(task.id)?)),
        attachments: Some(cx.db.attachments(AttachedTo::Task(task.id))?),
        ..AddTask::default()
    })
}

/// Adds the copy, with the variables of the terminal in which the original was added.
fn add(cx: &mut Context, original: &TaskRow, copy: AddTask) -> Result<TaskId> {
    let id = task::add(cx, copy)?;
    cx.update_task(id, |task| task.issue = original.issue.clone())?;
    cx.db.set_variables(VariablesOf::Task(id), &variables::of_task(cx, original.id)?)?;
    variables::refresh(cx, VariablesOf::Task(id), original.project)?;
    Ok(id)
}

pub fn duplicate(cx: &mut Context, DuplicateTask { task }: DuplicateTask) -> Result<TaskId> {
    let original = find::task(cx.db, task)?;
    if !cx.view().actions_of(&original)?.contains(&TaskAction::Duplicate) {
        let message = format!("{task} is a batch or a chat, and only a task can be duplicated.");
        return Err(Problem::refused(message, "Start a new one."));
    }
    // An agent that has been archived since takes no new task.
    let name = cx
        .view()
        .name_of(original.assignee)?
        .filter(|_| cx.view().lead(&original).is_ok_and(|lead| lead.is_some()));
    let copy = AddTask {
        assignee: name.map(|name| Assignee::Agent { name }),
        status: Some(TaskStatus::Backlog),
        model: original.model.clone(),
        effort: original.effort.clone(),
        ..describe(cx, &original)?
    };
    let id = add(cx, &original, copy)?;
    cx.log(id, HistoryKind::Status, None, format!("You made it as a copy of {task}."))?;
    Ok(id)
}

pub fn try_another(cx: &mut Context, TryTask { task, assignee, model, effort }: TryTask) -> Result<TaskId> {
    let original = find::task(cx.db, task)?;
    let can_be_tried = cx.view().actions_of(&original)?.contains(&TaskAction::TryAnother);
    let Some(folder) = cx.db.current_folder(task)?.filter(|_| can_be_tried) else {
        return Err(Problem::refused(
            format!("{task} has no start that another try could share."),
            "That takes a single task that may edit, and that has started in a git repository or a scratch folder.",
        ));
    };
    if assignee == Assignee::Nobody {
        return Err(Problem::invalid("Another try needs an agent.", "Name one."));
    }
    let mut copy = AddTask { assignee: Some(assignee), model, effort, ..describe(cx, &original)? };
    if folder.kind != FolderKind::Scratch {
        let settings = copy.settings.get_or_insert_default();
        settings.insert(SettingKey::Workspace, FolderKind::Worktree.to_string());
        settings.extend(folder.base.map(|base| (SettingKey::BaseBranch, base)));
    }
    let id = add(cx, &original, copy)?;
    let first = original.try_of.unwrap_or(task);
    cx.update_task(id, |task| task.try_of = Some(first))?;
    cx.touch_all(cx.db.tries_at(first)?.into_iter().map(|other| other.id));
    let lacks_edits = |work: EarlierWork| work.worktree.is_none() && work.files.is_none();
    let left_out =
        if folder.kind != FolderKind::Scratch && cx.view().first_work(first)?.is_some_and(lacks_edits) {
            " No checkpoint holds that start, so edits that were uncommitted then are left out."
        } else {
            ""
        };
    cx.log(
        id,
        HistoryKind::Status,
        None,
        format!("You made it as another try at {task}, from the same start.{left_out}"),
    )?;
    cx.log(task, HistoryKind::Status, None, format!("You began another try at it, {id}."))?;
    Ok(id)
}
