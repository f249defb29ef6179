//! The folders that tasks work in, and their checkpoints.

use drover_model::{FolderId, ProjectId, RunKey};
use drover_protocol::{FolderKind, FolderState, LeftPath, Moment, TaskId, Time};

use crate::{Db, Json, Result};

record! {
    pub struct FolderRow in "folders" {
        pub id: FolderId,
        pub task: TaskId,
        /// The task's `folder_number` when a run last started here.
        pub number: u32,
        pub kind: FolderKind,
        pub state: FolderState,
        /// A real path. For a worktree, its root.
        pub path: String,
        pub in_repository: bool,
        pub branch: Option<String>,
        pub base: Option<String>,
        pub merged: Option<String>,
        pub discarded: bool,
        /// The last commit of its branch when that was deleted.
        pub tip: Option<String>,
        pub note: Option<String>,
        /// In place: the commit that took its work, if nothing has been done in it since.
        pub committed: Option<String>,
        /// What to tell the agent of the check that the last merge has failed.
        pub failed_merge: Option<String>,
    }
}

record! {
    pub struct CheckpointRow in "checkpoints" {
        pub id: i64,
        pub uuid: String,
        pub task: TaskId,
        pub folder: FolderId,
        pub run: Option<RunKey>,
        pub moment: Moment,
        pub at: Time,
        pub snapshot: String,
        /// The checkpoint whose restore this one undoes, once that has succeeded.
        pub restored: Option<String>,
        /// It is the only way back from something that Drover did, so it is not pruned.
        pub pinned: bool,
        pub skipped: Json<Vec<LeftPath>>,
        /// After a run: the first of the paths that it changed.
        pub changed: Json<Vec<String>>,
    }
}

impl FolderRow {
    /// Forgets what became of its work, as there is new work in it.
    pub fn reopen(&mut self) {
        self.merged = None;
        self.committed = None;
        self.failed_merge = None;
        self.discarded = false;
    }
}

impl Db {
    pub fn folders_of_project(&self, project: ProjectId) -> Result<Vec<FolderRow>> {
        self.all("WHERE task IN (SELECT id FROM tasks WHERE project = ?) ORDER BY id", [project])
    }

    /// Says whether a run that may change files has started in the folder.
    pub fn has_been_worked_in(&self, folder: &FolderRow) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM runs WHERE task = ? AND folder_id = ? AND NOT read_only)";
        self.value(sql, (folder.task, folder.id))
    }

    pub fn current_folder(&self, task: TaskId) -> Result<Option<FolderRow>> {
        self.first("WHERE task = ? ORDER BY id DESC", [task])
    }

    /// Those that Drover made for the task and has not removed.
    pub fn made_folders(&self, task: TaskId) -> Result<Vec<FolderRow>> {
        self.all("WHERE task = ? AND kind != 'in_place' AND state != 'removed' ORDER BY id", [task])
    }

    pub fn kept_folders(&self) -> Result<Vec<FolderRow>> {
        self.all("WHERE state = 'kept' ORDER BY id", ())
    }

    pub fn folder(&self, id: FolderId) -> Result<Option<FolderRow>> {
        self.first("WHERE id = ?", [id])
    }

    /// Oldest first.
    pub fn checkpoints_of(&self, task: TaskId) -> Result<Vec<CheckpointRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    pub fn checkpoint_of(&self, run: RunKey, moment: Moment) -> Result<Option<CheckpointRow>> {
        self.first("WHERE run = ? AND moment = ?", (run, moment))
    }

    pub fn checkpoint(&self, uuid: &str) -> Result<Option<CheckpointRow>> {
        self.first("WHERE uuid = ?", [uuid])
    }

    /// At most two, which is enough to tell a unique prefix from an ambiguous one.
    pub fn checkpoints_by_prefix(&self, prefix: &str) -> Result<Vec<CheckpointRow>> {
        self.all("WHERE uuid >= ?1 AND uuid < ?1 || '~' LIMIT 2", [prefix])
    }

    /// Whether one of the task's checkpoints has been restored since this run.
    pub fn restored_since(&self, task: TaskId, run: RunKey) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM checkpoints WHERE task = ? AND moment = 'restore'
                                  AND id > (SELECT max(id) FROM checkpoints WHERE run = ?))";
        self.value(sql, (task, run))
    }

    /// The folders and ids of the oldest checkpoints that are neither pinned nor of an open task.
    pub fn spare_checkpoints(&self, limit: u32) -> Result<Vec<(String, String)>> {
        let sql = "SELECT path, uuid FROM checkpoints CROSS JOIN tasks ON tasks.id = checkpoints.task
                   CROSS JOIN folders ON folders.id = folder
                   WHERE NOT pinned AND (deleted OR status IN ('done', 'cancelled'))
                     AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = run AND finished_at IS NULL)
                   ORDER BY checkpoints.id LIMIT ?";
        self.rows(sql, [limit], |row| row.try_into())
    }

    pub fn remove_checkpoint(&self, uuid: &str) -> Result<()> {
        self.execute("DELETE FROM checkpoints WHERE uuid = ?", [uuid]).map(drop)
    }
}
