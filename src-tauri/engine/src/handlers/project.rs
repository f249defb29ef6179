//! Adding projects, and finding the one that a task goes in.

use std::path::PathBuf;

use drover_model::ProjectId;
use drover_protocol::{AddProject, Adopt, Change, Place, Problem, ProblemCode, display, limits};
use drover_rules::text;
use drover_store::{Json, ProjectRow};

use crate::{Result, context::Context, find, records::folders};

pub(super) fn real_folder(cx: &Context, typed: &str) -> Result<PathBuf> {
    let unusable = |message: String, advice: &str| Problem::new(ProblemCode::FolderUnusable, message, advice);
    let path = cx.host.expand(typed);
    if !path.is_absolute() {
        let message = format!("“{}” is not a full path.", display::excerpt(typed, 200));
        return Err(unusable(message, "Start it from the root, or from your home folder with ~."));
    }
    // A folder's name may really end in a space, though a pasted path more often does by accident.
    let mut found = cx.disk.folder(&path)?;
    if found.real.is_err() {
        found = cx.disk.folder(&cx.host.expand(typed.trim()))?;
    }
    let real = found.real.as_ref().cloned().map_err(|error| {
        unusable(folders::describe_error(&path, error), "Check the path, or create the folder first.")
    })?;
    match real.to_str() {
        Some(_) => Ok(real),
        None => {
            Err(unusable(format!("The path {} is not valid Unicode.", real.display()), "Rename the folder."))
        }
    }
}

/// Adds a project. A folder that is one already is only read again, unless it is given a new name.
pub fn add(cx: &mut Context, AddProject { path, name }: AddProject) -> Result<ProjectRow> {
    let real = real_folder(cx, path.trim_start())?;
    let path = real.to_string_lossy().into_owned();
    let (same, others): (Vec<_>, Vec<_>) =
        cx.db.projects()?.into_iter().partition(|project| project.path == path);
    let taken = |name: &str| others.iter().find(|project| project.key == text::key(name));
    let name = match (name, same.first()) {
        (None, Some(known)) => return folders::refresh_project(cx, known.clone()),
        (Some(name), _) => text::name(&name)?,
        (None, None) => {
            let base = real
                .file_name()
                .map(|name| display::excerpt(&name.to_string_lossy(), limits::NAME_CHARS - 6));
            let base = base.and_then(|base| text::name(&base).ok()).unwrap_or_else(|| "project".to_owned());
            let numbered = (2..).map(|number| format!("{base}-{number}"));
            std::iter::once(base.clone())
                .chain(numbered)
                .find(|name| taken(name).is_none())
                .unwrap_or_default()
        }
    };
    if let Some(other) = taken(&name) {
        let message = format!("The project at {} is already called {}.", other.path, other.name);
        return Err(Problem::new(ProblemCode::AlreadyExists, message, "Choose another name."));
    }
    cx.changes.insert(Change::Everything);
    let known = same.into_iter().next().or(cx.db.removed_project(&path)?);
    let found = cx.disk.folder(&real)?;
    let row = ProjectRow {
        id: known.as_ref().map(|known| known.id).unwrap_or_default(),
        key: text::key(&name),
        name,
        path,
        in_repository: found.in_repository,
        repo_config: Json(found.repo_config.clone()),
        repo_config_at: cx.now,
        removed: false,
    };
    Ok(if known.is_some() { cx.db.save(&row).map(|()| row)? } else { cx.db.insert(row)? })
}

/// Refuses if the project has been removed. `owner` names what is in it.
pub fn check_present(cx: &Context, project: Option<ProjectId>, owner: impl std::fmt::Display) -> Result<()> {
    match project.map(|id| cx.db.get::<ProjectRow>(id)).transpose()?.filter(|row| row.removed) {
        Some(project) => Err(Problem::refused(
            format!("{owner}'s project, {}, has been removed.", project.name),
            format!("Add the folder {} again first.", project.path),
        )),
        None => Ok(()),
    }
}

/// Returns the project that a new task goes in.
pub fn for_place(cx: &mut Context, place: Place) -> Result<Option<ProjectId>> {
    match place {
        Place::Scratch => Ok(None),
        Place::Project { project } => Ok(Some(find::project(cx.db, &project)?.id)),
        Place::Around { folder, adopt } => {
            let real = real_folder(cx, &folder)?;
            if let Some(project) = folders::project_at(cx, &real)? {
                return Ok(Some(project.id));
            }
            let adopts = match adopt {
                Adopt::Always => true,
                Adopt::InRepository => cx.disk.folder(&real)?.checkout.is_some(),
                Adopt::Never => false,
            };
            Ok(adopts
                .then(|| add(cx, AddProject { path: folder, name: None }))
                .transpose()?
                .map(|project| project.id))
        }
    }
}
