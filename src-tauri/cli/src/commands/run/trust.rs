//! Asks about a repository's own hooks and MCP servers, before the task's first run would go without them.

use drover_protocol::{AddProject, AddTask, ListProjects, Place, Project, SettingKey};

use crate::{
    Result,
    app::App,
    commands::project,
    input::keyboard::{self, Typed},
    output::{Out, bold, warn},
};

pub fn is_set_for(task: &AddTask) -> bool {
    task.settings.as_ref().is_some_and(|settings| settings.contains_key(&SettingKey::TrustRepoConfig))
}

pub fn named(app: &App, name: &str) -> Result<Option<Project>> {
    let is_it =
        |project: &Project| project.path == name || project.name.to_lowercase() == name.trim().to_lowercase();
    Ok(app.read(ListProjects {})?.into_iter().find(is_it))
}

/// Adding a known project again has the engine look for files that have come since.
fn look_at(app: &App, place: Option<&Place>) -> Result<Option<Project>> {
    let path = match place {
        Some(Place::Project { project }) => named(app, project)?.map(|project| project.path),
        Some(Place::Around { folder, .. }) => {
            Some(project::current(app)?.map_or_else(|| folder.clone(), |project| project.path))
        }
        _ => None,
    };
    // What is wrong with the folder is for the task to say.
    Ok(path.and_then(|path| app.change(AddProject { path, name: None }).ok()))
}

pub fn ask(app: &App, task: &AddTask) -> Result<()> {
    let Some(project) = look_at(app, task.place.as_ref())?.filter(|project| project.trust_unanswered) else {
        return Ok(());
    };
    let err = Out::stderr();
    keyboard::discard_type_ahead();
    err.line(warn("! ") + project.trust_message());
    let still_open = || Ok(named(app, &project.path)?.is_some_and(|project| project.trust_unanswered));
    let question = || bold("Trust them?") + " [y]es, [n]o, or [l]ater and go on without them: ";
    while let Typed::Line(line) = keyboard::ask(question(), still_open)? {
        match line.to_lowercase().as_str() {
            "y" | "yes" => drop(project::set_trust(app, project.path.clone(), true)?),
            "n" | "no" => drop(project::set_trust(app, project.path.clone(), false)?),
            "l" | "later" => {}
            _ => continue,
        }
        break;
    }
    err.gap();
    Ok(())
}
