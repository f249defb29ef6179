//! Tells the user what uses an agent, a team or a runtime that is going away.

use drover_protocol::{Dependency, GetDependents};

use crate::{Result, app::App};

/// Returns a sentence on what uses it and where that goes, or `None` if nothing does. Call it before the change.
pub fn note(app: &App, of: Dependency, replacement: Option<&str>) -> Result<Option<String>> {
    let found = app.read(GetDependents { of })?;
    let mut users = Vec::from_iter(found.tasks.iter().map(|task| task.id.to_string()));
    users.extend(found.automations.iter().map(|name| format!("the automation {name}")));
    users.extend(found.teams.iter().map(|name| format!("the team {name}")));
    users.extend(found.agents.iter().map(|name| format!("the agent {name}")));
    if users.is_empty() {
        return Ok(None);
    }
    let users = users.join(", ");
    Ok(Some(match replacement {
        Some(name) => format!("Now using {name} instead: {users}."),
        None => format!("It was used by {users}."),
    }))
}
