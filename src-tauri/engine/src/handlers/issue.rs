//! Tasks that are for an issue on GitHub.

use drover_model::TaskRow;
use drover_protocol::{FolderKind, Problem, SettingKey, TaskId, display};
use drover_rules::github::address;
use drover_store::Owner;

use crate::{Result, context::Context, records::folders};

/// Returns an issue's address in the form in which it is stored.
pub fn checked(typed: Option<&str>) -> Result<Option<String>> {
    let read = |typed| {
        address::of_issue(typed).as_ref().map(address::issue_url).ok_or_else(|| {
            let message = format!("“{}” is not the address of an issue.", display::excerpt(typed, 200));
            Problem::invalid(message, "Give it as https://github.com/OWNER/NAME/issues/NUMBER.")
        })
    };
    typed.map(read).transpose()
}

pub fn open_task_for(cx: &Context, typed: Option<&str>) -> Result<Option<TaskId>> {
    let Some(url) = checked(typed)? else { return Ok(None) };
    Ok(cx.db.open_tasks_by_issue()?.get(&url).copied())
}

/// Gives a new task a worktree, which a pull request needs, unless the task or its project has made its own choice.
pub fn prefer_worktree(cx: &Context, task: &TaskRow) -> Result<()> {
    let Some(project) = task.project.filter(|_| task.issue.is_some()) else { return Ok(()) };
    let has_choice = cx.db.own_settings(task.id)?.iter().any(|(key, _)| *key == SettingKey::Workspace);
    let (_, in_repository) = folders::of_project(cx, project)?;
    if !has_choice && cx.settings(task)?.unattended_workspace(in_repository) == FolderKind::Worktree {
        cx.db.set_setting(Owner::from(task), SettingKey::Workspace, Some(FolderKind::Worktree.code()))?;
    }
    Ok(())
}
