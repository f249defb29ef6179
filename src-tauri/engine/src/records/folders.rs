//! Where a task's agents work, and the checkpoints taken there.

use std::{
    io::{Error, ErrorKind},
    path::{Path, PathBuf},
};

use drover_model::{FolderId, ProjectId, TaskRow};
use drover_protocol::{
    Change, FolderKind, FolderState, Moment, Problem, ProblemCode, SettingKey, SettingSource, TaskId, Time,
    display,
    folder::{Opened, Saved},
    project_around,
};
use drover_rules::{review, schedule::folders_conflict};
use drover_store::{CheckpointRow, FolderRow, Json, ProjectRow};

use crate::{Result, context::Context};

/// How many skipped or changed paths a checkpoint names.
const PATHS_KEPT: usize = 50;

/// Returns the kind and the real path of the folder for the task's next run. A folder that is missing keeps its stored
/// path, and fails the run that starts in it.
pub fn choose(cx: &Context, task: &TaskRow) -> Result<(FolderKind, PathBuf)> {
    let name = match task.folder_number {
        1 => task.id.to_string(),
        number => format!("{}.{number}", task.id),
    };
    let Some(project) = task.project else {
        return Ok((FolderKind::Scratch, cx.roots.scratch.join(name)));
    };
    let (real, in_repository) = of_project(cx, project)?;
    let in_use =
        |folder: &FolderRow| folder.number == task.folder_number && folder.state != FolderState::Planned;
    let in_worktree = match cx.db.current_folder(task.id)?.filter(in_use) {
        Some(folder) if folder.kind == FolderKind::Worktree => true,
        // An Ask only reads the user's checkout, which does not tie later work to it.
        Some(folder) if cx.db.has_been_worked_in(&folder)? => false,
        Some(_) | None => cx.settings(task)?.workspace(in_repository) == FolderKind::Worktree,
    };
    Ok(if in_worktree {
        (FolderKind::Worktree, cx.roots.worktrees.join(name))
    } else {
        (FolderKind::InPlace, real)
    })
}

/// Returns the folder that work in `path` must have to itself. In place that is the whole repository, as a run may
/// change all of it and a restore rewinds all of it.
pub fn to_lock(cx: &Context, kind: FolderKind, path: &Path) -> Result<PathBuf> {
    let around = if kind == FolderKind::InPlace { cx.disk.folder(path)?.checkout.clone() } else { None };
    Ok(around.unwrap_or_else(|| path.to_owned()))
}

/// Returns a project's real path, and whether that is in a git repository.
pub fn of_project(cx: &Context, project: ProjectId) -> Result<(PathBuf, bool)> {
    let stored = PathBuf::from(cx.db.get::<ProjectRow>(project)?.path);
    let found = cx.disk.folder(&stored)?;
    Ok((found.real.as_ref().unwrap_or(&stored).clone(), found.in_repository))
}

/// Reads a project's folder again. Since it was added, a pull can have brought it hooks, or `git init` a repository.
pub fn refresh_project(cx: &mut Context, project: ProjectRow) -> Result<ProjectRow> {
    let found = cx.disk.folder(project.path.as_ref())?;
    let same_config = found.repo_config == *project.repo_config;
    if same_config && found.in_repository == project.in_repository {
        return Ok(project);
    }
    cx.changes.insert(Change::Projects);
    let project = ProjectRow {
        in_repository: found.in_repository,
        repo_config: Json(found.repo_config.clone()),
        repo_config_at: if same_config { project.repo_config_at } else { cx.now },
        ..project
    };
    cx.db.save(&project)?;
    Ok(project)
}

/// Returns where a wake-up's command runs: where the task's agents last worked, else where they will.
pub fn for_commands(cx: &Context, task: &TaskRow) -> Result<PathBuf> {
    let is_there = cx.db.current_folder(task.id)?.is_some_and(|folder| folder.state == FolderState::Ready);
    let last = cx.db.runs_of(task.id)?.iter().rev().find_map(|run| Some(run.start()?.folder.clone()));
    match (last.filter(|_| is_there), task.project) {
        (Some(folder), _) => Ok(folder),
        (None, Some(project)) => Ok(of_project(cx, project)?.0),
        (None, None) => {
            let (_, scratch) = choose(cx, task)?;
            // The command then fails too, and names the cause.
            if let Err(error) = cx.disk.make_folder(&scratch)? {
                tracing::warn!("{}", describe_error(&scratch, error));
            }
            Ok(scratch)
        }
    }
}

/// Records the folder that the task's next run starts in. Says too whether the last run had another.
pub fn enter(cx: &Context, task: &TaskRow, only_verifies: bool) -> Result<(FolderRow, bool)> {
    let (kind, path) = choose(cx, task)?;
    let last = cx.db.current_folder(task.id)?;
    let moved = last.as_ref().is_some_and(|last| Path::new(&last.path) != path);
    let in_worktree = kind == FolderKind::Worktree;
    let mut folder = match last.filter(|_| !moved) {
        Some(last) => last,
        None => cx.db.insert(FolderRow {
            id: FolderId::default(),
            task: task.id,
            number: task.folder_number,
            kind,
            state: FolderState::Planned,
            path: path.to_string_lossy().into_owned(),
            in_repository: false,
            branch: in_worktree.then(|| review::branch_name(task.id, &task.title, &cx.host.new_id())),
            base: None,
            merged: None,
            discarded: false,
            tip: None,
            note: None,
            committed: None,
            failed_merge: None,
        })?,
    };
    if in_worktree && folder.state == FolderState::Planned {
        folder.base = base_for(cx, task)?;
    }
    folder.number = task.folder_number;
    folder.in_repository = in_worktree || cx.disk.folder(&path)?.in_repository;
    if !only_verifies {
        folder.reopen();
    }
    cx.db.save(&folder)?;
    Ok((folder, moved))
}

/// Returns the branch that a new worktree starts from: an item's batch's, the user's choice for the task, or where the work
/// of a task before it has landed. With `None` it is the one that the project is on.
pub fn base_for(cx: &Context, task: &TaskRow) -> Result<Option<String>> {
    if let Some(batch) = task.batch_id() {
        return Ok(cx.db.current_folder(batch)?.and_then(|folder| folder.branch));
    }
    let settings = cx.settings(task)?;
    if settings.source(SettingKey::BaseBranch) != SettingSource::Task {
        for before in cx.view().predecessors(task)? {
            let before: TaskRow = cx.db.get(before.batch.unwrap_or(before.task))?;
            if before.project == task.project && before.landing.reached.is_some() {
                return Ok(cx.db.current_folder(before.id)?.and_then(|folder| folder.base));
            }
        }
    }
    Ok(settings.base_branch().map(Into::into))
}

/// Refuses a worktree for a task or a project that cannot have one.
pub fn check_worktree(cx: &Context, project: Option<ProjectId>) -> Result<()> {
    let message = match project.map(|project| of_project(cx, project)).transpose()? {
        Some((path, false)) => {
            format!("A worktree needs a git repository, and {} is not in one.", path.display())
        }
        None => "A worktree needs a git repository, and this task has no project.".to_owned(),
        _ => return Ok(()),
    };
    Err(Problem::refused(message, "Choose a project that is a repository, or work in place."))
}

/// Refuses a base that the project's repository does not have.
pub fn check_base(cx: &Context, project: ProjectId, base: &str) -> Result<()> {
    let (path, in_repository) = of_project(cx, project)?;
    if !in_repository || cx.disk.has_base(&path, base)? {
        return Ok(());
    }
    Err(Problem::new(
        ProblemCode::NotFound,
        format!("{} has no branch “{}”, here or on a remote.", path.display(), display::excerpt(base, 100)),
        "`git branch --all` lists them. If it is new on a remote, run `git fetch` first.",
    ))
}

/// Finds the project that a real folder belongs to.
pub fn project_at(cx: &Context, folder: &Path) -> Result<Option<ProjectRow>> {
    let home = cx.host.expand("~");
    let home = cx.disk.folder(&home)?.real.as_ref().unwrap_or(&home).clone();
    let checkout = cx.disk.folder(folder)?.checkout.clone();
    Ok(project_around(cx.db.projects()?, |project| &project.path, folder, checkout.as_deref(), &home))
}

pub fn describe_error(folder: &Path, error: &Error) -> String {
    let folder = folder.display();
    match error.kind() {
        ErrorKind::NotFound => format!("The folder {folder} does not exist."),
        ErrorKind::NotADirectory => format!("{folder} is a file, not a folder."),
        ErrorKind::PermissionDenied => format!("Drover has no permission to use the folder {folder}."),
        ErrorKind::StorageFull => format!("The disk is too full to make the folder {folder}."),
        _ => format!("The folder {folder} cannot be used: {error}."),
    }
}

/// Records that a worktree has been made or found. A new one is bare until its set-up command has succeeded.
pub fn note_opened(cx: &Context, folder: &mut FolderRow, opened: &Opened) -> Result<()> {
    let whole = !opened.fresh && matches!(folder.state, FolderState::Ready | FolderState::Kept);
    folder.state = if whole { FolderState::Ready } else { FolderState::Bare };
    folder.base = Some(opened.base.clone());
    Ok(cx.db.save(folder)?)
}

/// Records that whatever has changed in these folders of the task's project until now was Drover's own doing.
pub fn note_release(cx: &Context, task: TaskId, folders: &[PathBuf]) -> Result<()> {
    let Some(project) = cx.db.get::<TaskRow>(task)?.project else { return Ok(()) };
    let (checkout, _) = of_project(cx, project)?;
    for folder in folders.iter().filter(|folder| folders_conflict(folder, &checkout)) {
        cx.db.note_release(&folder.to_string_lossy(), cx.now)?;
    }
    Ok(())
}

/// Returns when Drover's own work in the folder last ended.
pub fn released(cx: &Context, folder: &Path) -> Result<Option<Time>> {
    let releases = cx.db.releases()?.into_iter();
    Ok(releases.filter(|(other, _)| folders_conflict(other.as_ref(), folder)).map(|(_, at)| at).max())
}

/// Makes a checkpoint's row, which is not stored yet.
pub fn checkpoint(
    cx: &Context,
    folder: &FolderRow,
    name: &str,
    moment: Moment,
    mut saved: Saved,
) -> CheckpointRow {
    saved.skipped.truncate(PATHS_KEPT);
    CheckpointRow {
        id: 0,
        uuid: name.to_owned(),
        task: folder.task,
        folder: folder.id,
        run: None,
        moment,
        at: cx.now,
        snapshot: saved.snapshot,
        restored: None,
        pinned: false,
        skipped: Json(saved.skipped),
        changed: Json::default(),
    }
}

/// Returns as many of the changed paths as a checkpoint keeps.
pub fn first_paths(changed: Option<&[String]>) -> Json<Vec<String>> {
    Json(changed.into_iter().flatten().take(PATHS_KEPT).cloned().collect())
}
