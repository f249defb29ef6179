use std::path::{Path, PathBuf};

use drover_protocol::{
    AddProject, Change, Place, Problem, ProblemCode, RemoveProject, display, limits, project_around,
};
use drover_rules::text;
use drover_store::{Json, ProjectRow, TaskFilter};

use super::task;
use crate::{Result, context::Context, find, folder::choose};

fn real_folder(cx: &Context, typed: &str) -> Result<PathBuf> {
    let unusable = |message: String, advice: &str| Problem::new(ProblemCode::FolderUnusable, message, advice);
    let path = cx.world.expand(typed);
    if !path.is_absolute() {
        let message = format!("“{}” is not a full path.", display::excerpt(typed, 200));
        return Err(unusable(message, "Start it from the root, or from your home folder with ~."));
    }
    // A folder's name may really end in a space, though a pasted path more often does by accident.
    let real = cx.world.real_folder(&path).or_else(|_| cx.world.real_folder(&cx.world.expand(typed.trim())));
    let real = real.map_err(|error| {
        unusable(choose::describe_error(&path, &error), "Check the path, or create the folder first.")
    })?;
    match real.to_str() {
        Some(_) => Ok(real),
        None => {
            Err(unusable(format!("The path {} is not valid Unicode.", real.display()), "Rename the folder."))
        }
    }
}

/// Adding a folder that is already a project only looks at it again, unless it is given a new name.
pub fn add(cx: &mut Context, AddProject { path, name }: AddProject) -> Result<ProjectRow> {
    let real = real_folder(cx, path.trim_start())?;
    let path = real.to_string_lossy().into_owned();
    let (same, others): (Vec<_>, Vec<_>) =
        cx.db.projects()?.into_iter().partition(|project| project.path == path);
    let taken = |name: &str| others.iter().find(|project| project.key == text::key(name));
    let name = match (name, same.first()) {
        (None, Some(known)) => return look_again(cx, known.clone(), &real),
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
    let row = ProjectRow {
        id: known.as_ref().map_or(0, |known| known.id),
        key: text::key(&name),
        name,
        path,
        in_repository: cx.world.in_repository(&real),
        repo_config: Json(cx.world.repo_config(&real)),
        repo_config_at: cx.now,
        removed: false,
    };
    Ok(if known.is_some() { cx.db.save(&row).map(|()| row)? } else { cx.db.insert(row)? })
}

/// Since a project was added, a pull can have brought it hooks, or `git init` a repository.
pub fn look_again(cx: &mut Context, project: ProjectRow, folder: &Path) -> Result<ProjectRow> {
    let repo_config = Json(cx.world.repo_config(folder));
    let (in_repository, same_config) = (cx.world.in_repository(folder), repo_config == project.repo_config);
    if same_config && in_repository == project.in_repository {
        return Ok(project);
    }
    cx.changes.insert(Change::Projects);
    let repo_config_at = if same_config { project.repo_config_at } else { cx.now };
    let project = ProjectRow { in_repository, repo_config, repo_config_at, ..project };
    Ok(cx.db.save(&project).map(|()| project)?)
}

pub fn remove(cx: &mut Context, RemoveProject { project }: RemoveProject) -> Result<ProjectRow> {
    let project = ProjectRow { removed: true, ..find::project(cx.db, &project)? };
    for open in cx.db.tasks(&TaskFilter { project: Some(project.id), ..TaskFilter::default() })? {
        task::archive(cx, open.id)?;
    }
    cx.db.save(&project)?;
    crate::automation::edit::pause_all_in(cx, project.id)?;
    cx.changes.insert(Change::Projects);
    Ok(project)
}

/// `owner` names what is in the project, and cannot go on without it.
pub fn check_present(cx: &Context, project: Option<i64>, owner: impl std::fmt::Display) -> Result<()> {
    match project.map(|id| cx.db.get::<ProjectRow>(id)).transpose()?.filter(|row| row.removed) {
        Some(project) => Err(Problem::refused(
            format!("{owner}'s project, {}, has been removed.", project.name),
            format!("Add the folder {} again first.", project.path),
        )),
        None => Ok(()),
    }
}

/// The id of the project that a new task goes in.
pub fn for_place(cx: &mut Context, place: Place) -> Result<Option<i64>> {
    match place {
        Place::Scratch => Ok(None),
        Place::Project { project } => Ok(Some(find::project(cx.db, &project)?.id)),
        Place::Around { folder, add: may_add } => {
            let real = real_folder(cx, &folder)?;
            let home = real_folder(cx, "~").unwrap_or_default();
            match project_around(cx.db.projects()?, |project| &project.path, &real, &home) {
                None if may_add => Ok(Some(add(cx, AddProject { path: folder, name: None })?.id)),
                nearest => Ok(nearest.map(|project| project.id)),
            }
        }
    }
}
