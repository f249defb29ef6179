//! Pointing a project at the folder that it has been moved to.

use std::path::Path;

use drover_protocol::{
    Change, FolderKind, FolderState, MoveProject, Problem, ProblemCode, Project,
    folder::{Done, Job},
};
use drover_store::{FolderRow, JobRow, Json, ProjectRow};

use super::{project, review};
use crate::{
    Result,
    context::Context,
    find,
    records::{folders, jobs, phase},
};

/// Has the host tie the checkpoints and the worktrees to the new folder. The database follows when it has.
pub fn begin(cx: &mut Context, MoveProject { project, path }: MoveProject) -> Result<()> {
    let project = find::project(cx.db, &project)?;
    let to = project::real_folder(cx, path.trim_start())?;
    require_unclaimed(cx, &project, &to)?;
    let mut worktrees = Vec::new();
    for folder in cx.db.folders_of_project(project.id)? {
        if folder.kind == FolderKind::Worktree && folder.state != FolderState::Removed {
            worktrees.push(cx.view().work_folder(&folder)?);
        }
    }
    let mut holds = vec![project.path.clone().into(), to.clone()];
    holds.extend(worktrees.iter().map(|worktree| worktree.path.clone()));
    review::require_free(cx, &holds, None)?;
    let job = Job::MoveProject { project: project.name, from: project.path.into(), to, worktrees };
    jobs::ask(cx, JobRow { holds: Json(holds), ..jobs::draft_global(job) })
}

fn require_unclaimed(cx: &Context, project: &ProjectRow, to: &Path) -> Result<()> {
    match cx.db.projects()?.into_iter().find(|other| other.id != project.id && Path::new(&other.path) == to) {
        Some(other) => Err(Problem::new(
            ProblemCode::AlreadyExists,
            format!("{} is already the project {}.", other.path, other.name),
            "Remove that one first.",
        )
        .with_command(format!("drover project remove {}", other.name))),
        None => Ok(()),
    }
}

pub fn done(cx: &mut Context, name: &str, to: &Path, result: Result<Done>) -> Result<Project> {
    result?;
    let old = find::project(cx.db, name)?;
    require_unclaimed(cx, &old, to)?;
    let project = ProjectRow { path: to.to_string_lossy().into_owned(), ..old };
    cx.db.save(&project)?;
    for folder in cx.db.folders_of_project(project.id)? {
        for mut run in cx.db.unfinished_runs_of(folder.task)?.into_iter().filter(|run| run.is_pending()) {
            phase::update_pending(cx, &mut run, |pending| pending.leave_line())?;
            cx.touch(folder.task);
        }
        if folder.kind == FolderKind::InPlace {
            cx.db.save(&FolderRow { path: project.path.clone(), ..folder })?;
        }
    }
    cx.changes.insert(Change::Everything);
    let project = folders::refresh_project(cx, project)?;
    cx.view().project(project)
}
