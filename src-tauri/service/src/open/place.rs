//! Finds a task's folder, and a path inside it.

use std::{
    io::ErrorKind,
    path::{Component, Path, PathBuf},
};

use drover_engine::Reader;
use drover_protocol::{
    Folder, FolderKind, FolderState, GetChanges, GetTask, Problem, ProblemCode, TaskId, folder::Inspection,
};

use crate::{Client, Result, clock};

/// Something that exists in a task's folder. Both paths are real ones.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Place {
    pub task: TaskId,
    pub folder: PathBuf,
    /// The folder itself, or a file or folder inside it.
    pub path: PathBuf,
    pub line: Option<u32>,
}

impl Place {
    /// The folder that the paths in the task's diff start from.
    pub fn of(client: &Client, task: TaskId) -> Result<Self> {
        let stored = folder_of(client, task)?;
        let folder = dunce::canonicalize(&stored).ok().filter(|real| real.is_dir()).ok_or_else(|| {
            unusable(
                format!("{task}'s folder, {}, is gone.", stored.display()),
                "Put it back if it was moved, or restore one of its checkpoints.".to_owned(),
            )
            .with_command(format!("drover checkpoints {task}"))
        })?;
        Ok(Self { task, path: folder.clone(), folder, line: None })
    }

    /// Refuses a path that leads out of the folder, by `..`, from the root or through a link.
    pub fn inside(&self, path: &Path, line: Option<u32>) -> Result<Self> {
        let Self { task, folder, .. } = self;
        let outside = || {
            Problem::refused(
                format!("{} leads out of {task}'s folder.", path.display()),
                format!("Only what is inside {} can be opened.", folder.display()),
            )
        };
        let joined = folder.join(path);
        match dunce::canonicalize(&joined) {
            Ok(real) if real.starts_with(folder) => {
                let line = line.filter(|_| !real.is_dir()).map(|line| line.max(1));
                Ok(Self { path: real, line, ..self.clone() })
            }
            Ok(_) => Err(outside()),
            Err(_)
                if !joined.starts_with(folder) || path.components().any(|it| it == Component::ParentDir) =>
            {
                Err(outside())
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(Problem::new(
                    ProblemCode::NotFound,
                    format!(
                        "There is no {} in {task}'s folder. It may have been deleted or moved.",
                        path.display()
                    ),
                    format!(
                        "The task's changes show what became of it. A path starts from {}.",
                        folder.display()
                    ),
                ))
            }
            Err(error) => Err(Problem::refused(
                format!("{} cannot be opened: {error}.", joined.display()),
                "Check the path, and that you may read it.",
            )),
        }
    }

    /// The path itself if it is a folder, and otherwise the folder that holds it.
    pub fn nearest_folder(&self) -> &Path {
        self.path.ancestors().find(|path| path.is_dir()).unwrap_or(&self.folder)
    }
}

fn unusable(message: String, advice: String) -> Problem {
    Problem::new(ProblemCode::FolderUnusable, message, advice)
}

fn folder_of(client: &Client, task: TaskId) -> Result<PathBuf> {
    let not_yet = || {
        unusable(format!("{task} has no folder yet."), "It gets one when its first run starts.".to_owned())
    };
    // The database's half of the answer has the folder. The other half would run git on it.
    let changes = GetChanges { task, ..GetChanges::default() }.into();
    let inspection = Reader::open(&client.home().database())?.inspection(&changes, clock::wall())?;
    let (folder, work_folder) = match inspection {
        Some(Inspection::Changes { known, folder: Some((_, work_folder)), .. }) => {
            (known.folder, work_folder)
        }
        // Until a run has started, it is the project's.
        _ => return client.ask(GetTask { task })?.folder.map(PathBuf::from).ok_or_else(not_yet),
    };
    match (folder, work_folder.worktree) {
        // The work is now in the project's repository, whose top matches the worktree's.
        (Some(Folder { merged: Some(_), .. }), Some(branch)) => {
            let top = branch.project.ancestors().find(|folder| folder.join(".git").exists());
            Ok(top.unwrap_or(&branch.project).to_owned())
        }
        (Some(Folder { state: FolderState::Removed, .. }), _) => Err(unusable(
            format!("{task}'s folder has been removed."),
            "Restoring its last checkpoint brings it back.".to_owned(),
        )
        .with_command(format!("drover checkpoints {task}"))),
        (Some(Folder { state: FolderState::Planned, kind: FolderKind::Worktree, .. }), _) => Err(not_yet()),
        _ => Ok(work_folder.path),
    }
}
