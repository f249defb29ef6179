//! Where a task's agents work.

use std::{
    collections::{HashMap, hash_map::Entry},
    io::{Error, ErrorKind},
    path::{Path, PathBuf},
};

use drover_store::{ProjectRow, TaskRow};

use crate::{Result, context::Context};

/// Finds tasks' real folders, asking the disk once for each project.
#[derive(Default)]
pub struct Resolver(HashMap<i64, PathBuf>);

impl Resolver {
    /// A folder that is missing keeps its stored path, and fails the run that starts in it.
    pub fn of(&mut self, cx: &Context, task: &TaskRow) -> Result<PathBuf> {
        let Some(project) = task.project else {
            let name =
                if task.scratch > 1 { format!("{}.{}", task.id, task.scratch) } else { task.id.to_string() };
            return Ok(cx.world.scratch_root().join(name));
        };
        Ok(match self.0.entry(project) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => {
                let stored = PathBuf::from(cx.db.get::<ProjectRow>(project)?.path);
                unknown.insert(cx.world.real_folder(&stored).unwrap_or(stored)).clone()
            }
        })
    }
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
