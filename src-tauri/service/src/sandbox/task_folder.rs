//! What a task's sandboxes keep from turn to turn.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use drover_protocol::{Attachment, TaskId};
use drover_workspace::{Git, PrivateGit};

use crate::{Home, home};

#[derive(Clone)]
pub struct TaskFolder(PathBuf);

impl TaskFolder {
    pub fn open(home: &Home, task: TaskId) -> io::Result<Self> {
        let folder = Self(home.sandboxes().join(task.to_string()));
        for inner in [folder.temp(), folder.attachments()] {
            home::private_folder(&inner)?;
        }
        Ok(folder)
    }

    /// It is `TMPDIR` inside, and on Linux `/tmp`.
    pub fn temp(&self) -> PathBuf {
        self.0.join("tmp")
    }

    pub fn git(&self) -> PathBuf {
        self.0.join("git")
    }

    /// It takes the place of the folder that has every task's attachments.
    pub fn attachments(&self) -> PathBuf {
        self.0.join("attachments")
    }

    /// Lets the task's sandboxes see these attachments, also those that are running.
    pub fn show(&self, attachments: &[Attachment]) {
        for attachment in attachments {
            let file = Path::new(&attachment.path);
            let folder = self.attachments().join(file.parent().and_then(Path::file_name).unwrap_or_default());
            let copy = folder.join(file.file_name().unwrap_or_default());
            if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::copy(file, copy)) {
                tracing::warn!("the agent cannot see {}: {error}", file.display());
            }
        }
    }
}

fn all(home: &Home) -> impl Iterator<Item = (TaskId, TaskFolder)> + use<> {
    let entries = fs::read_dir(home.sandboxes()).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, TaskFolder(entry.path()))))
}

/// Brings out the commits of the runs that a crash has cut off.
pub fn recover(home: &Home, git: impl Fn() -> Git) {
    for (task, folder) in all(home).filter(|(_, folder)| folder.git().exists()) {
        if let Err(problem) = PrivateGit::recover(&git(), &folder.git()) {
            tracing::warn!(%task, "its last commits are still in its sandbox: {problem}");
        }
    }
}

/// Moves a task's folder out of the way at once, as the task may be opened again. Returns where, if it had one.
pub fn set_aside(home: &Home, task: TaskId) -> Option<PathBuf> {
    let folder = home.sandboxes().join(task.to_string());
    let aside = home.runs().join(format!("closed-{}", uuid::Uuid::new_v4()));
    (folder.exists() && home::private_folder(&home.runs()).and_then(|()| fs::rename(folder, &aside)).is_ok())
        .then_some(aside)
}
