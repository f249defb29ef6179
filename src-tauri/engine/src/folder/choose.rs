//! Where a task's agents work.

use std::{
    collections::{HashMap, hash_map::Entry},
    io::{Error, ErrorKind},
    path::{Path, PathBuf},
};

use drover_protocol::{FolderKind, FolderState, Problem, SettingKey};
use drover_rules::review;
use drover_store::{FolderRow, ProjectRow, TaskRow};

use crate::{Result, context::Context};

/// Finds tasks' real folders, asking the disk once for each project.
#[derive(Default)]
pub struct Resolver(HashMap<i64, (PathBuf, bool)>);

impl Resolver {
    /// A folder that is missing keeps its stored path, and fails the run that starts in it.
    pub fn of(&mut self, cx: &Context, task: &TaskRow) -> Result<PathBuf> {
        Ok(self.choose(cx, task)?.1)
    }

    pub fn choose(&mut self, cx: &Context, task: &TaskRow) -> Result<(FolderKind, PathBuf)> {
        let name = match task.folder_number {
            1 => task.id.to_string(),
            number => format!("{}.{number}", task.id),
        };
        let Some(project) = task.project else {
            return Ok((FolderKind::Scratch, cx.world.scratch_root().join(name)));
        };
        let (real, in_repository) = match self.0.entry(project) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(of_project(cx, project)?),
        };
        let in_use =
            |folder: &FolderRow| folder.number == task.folder_number && folder.state != FolderState::Planned;
        let in_worktree = match cx.db.current_folder(task.id)?.filter(in_use) {
            Some(folder) => folder.kind == FolderKind::Worktree,
            None => cx.settings(task)?.wants_worktree(*in_repository),
        };
        Ok(match in_worktree {
            true => (FolderKind::Worktree, cx.world.worktree_root().join(name)),
            false => (FolderKind::InPlace, real.clone()),
        })
    }
}

/// Its real path, and whether that is in a git repository.
pub fn of_project(cx: &Context, project: i64) -> Result<(PathBuf, bool)> {
    let stored = PathBuf::from(cx.db.get::<ProjectRow>(project)?.path);
    let real = cx.world.real_folder(&stored).unwrap_or(stored);
    let in_repository = cx.world.in_repository(&real);
    Ok((real, in_repository))
}

/// Records the folder that the task's next run starts in. Says too whether the last run had another.
pub fn enter(cx: &Context, task: &TaskRow) -> Result<(FolderRow, bool)> {
    let (kind, path) = Resolver::default().choose(cx, task)?;
    let last = cx.db.current_folder(task.id)?;
    let moved = last.as_ref().is_some_and(|last| Path::new(&last.path) != path);
    let in_worktree = kind == FolderKind::Worktree;
    let mut folder = match last.filter(|_| !moved) {
        Some(last) => last,
        None => cx.db.insert(FolderRow {
            id: 0,
            task: task.id,
            number: task.folder_number,
            kind,
            state: FolderState::Planned,
            path: path.to_string_lossy().into_owned(),
            in_repository: false,
            branch: in_worktree.then(|| review::branch_name(task.id, &task.title, &cx.world.new_id())),
            base: None,
            merged: None,
            discarded: false,
            tip: None,
            note: None,
        })?,
    };
    if in_worktree && folder.state == FolderState::Planned {
        folder.base = cx.settings(task)?.text(SettingKey::BaseBranch).map(Into::into);
    }
    (folder.number, folder.in_repository) =
        (task.folder_number, in_worktree || cx.world.in_repository(&path));
    (folder.merged, folder.discarded) = (None, false);
    cx.db.save(&folder)?;
    Ok((folder, moved))
}

/// Refuses a worktree for a task or a project that cannot have one.
pub fn check_worktree(cx: &Context, project: Option<i64>) -> Result<()> {
    let message = match project.map(|project| of_project(cx, project)).transpose()? {
        Some((path, false)) => {
            format!("A worktree needs a git repository, and {} is not in one.", path.display())
        }
        None => "A worktree needs a git repository, and this task has no project.".to_owned(),
        _ => return Ok(()),
    };
    Err(Problem::refused(message, "Choose a project that is a repository, or work in place."))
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
