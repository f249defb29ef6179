//! Takes work from GitHub's issues. They are read in this process, so that `gh` has this terminal's variables.

use drover_protocol::{AddTask, Backlog, BacklogItem, Issue, ListIssues, Place, ReadIssue, TaskId};

use super::work;
use crate::{Result, app::App};

/// Makes `task` the one for an issue, if `text` is the address of one. Its body so far is kept as a note under the issue.
/// Returns the open task that the issue has already.
pub fn take_up(app: &App, text: &str, task: &mut AddTask) -> Result<Option<TaskId>> {
    // Only saves ordinary work the time that opening the database takes.
    if !text.to_lowercase().contains("/issues/") {
        return Ok(None);
    }
    let near = work::project_or_folder(app, task)?;
    let read = app.client.ask_here(ReadIssue { text: text.to_owned(), near: Some(near.clone()) })?;
    let Some(Issue { url, title, body, project, task: open }) = read else { return Ok(None) };
    if project != near && !matches!(task.place, Some(Place::Project { .. })) {
        task.place = Some(Place::Project { project });
    }
    let note = task.body.take().filter(|note| note != text).map(|note| format!("\n\nFrom the user:\n{note}"));
    (task.issue, task.title, task.body) = (Some(url), Some(title), Some(body + &note.unwrap_or_default()));
    Ok(open)
}

/// Returns the open issues with a label, as a batch's list.
pub fn backlog(app: &App, project: String, label: String) -> Result<Backlog> {
    let issues = app.client.ask_here(ListIssues { project, label: label.clone() })?;
    let item = |issue: Issue| BacklogItem {
        title: issue.title,
        body: issue.body,
        issue: Some(issue.url),
        ..BacklogItem::default()
    };
    Ok(Backlog {
        title: Some(format!("Issues labelled {}", label.trim())),
        introduction: String::new(),
        items: issues.into_iter().map(item).collect(),
        skipped: 0,
    })
}
