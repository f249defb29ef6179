//! Removing a project, with what that means for its tasks and its automations.

use drover_protocol::{Change, PausedBy, RemoveProject};
use drover_store::{AutomationRow, Json, ProjectRow, TaskFilter};

use super::task;
use crate::{Result, context::Context, find, records::automations};

/// Forgets a project, archives its tasks and pauses its automations.
pub fn remove(cx: &mut Context, RemoveProject { project }: RemoveProject) -> Result<ProjectRow> {
    let project = ProjectRow { removed: true, ..find::project(cx.db, &project)? };
    for open in cx.db.tasks(&TaskFilter { project: Some(project.id), ..TaskFilter::default() })? {
        task::archive(cx, open.id)?;
    }
    cx.db.save(&project)?;
    for row in cx.db.automations()?.into_iter().filter(|row| row.project == Some(project.id)) {
        automations::plan(
            cx,
            &mut AutomationRow { paused: Some(PausedBy::User), listening: Json::default(), ..row },
        )?;
    }
    cx.changes.insert(Change::Projects);
    Ok(project)
}
