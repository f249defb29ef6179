use std::path::PathBuf;

use drover_model::{FolderId, JobId, RunKey};
use drover_protocol::{Problem, TaskId, Time, folder::Job};

use crate::{Db, Json, Result};

record! {
    /// Something to be done to a folder, whose result has not come back yet.
    pub struct JobRow in "jobs" {
        pub id: JobId,
        pub task: Option<TaskId>,
        pub run: Option<RunKey>,
        pub folder: Option<FolderId>,
        /// `Time(0)` for at once, so that no change of the clock hides it.
        pub due_at: Time,
        pub started: bool,
        /// The user's command is waiting for its result.
        pub asked: bool,
        /// It is a step of a takeover.
        pub takeover: bool,
        /// The folders that it needs to itself.
        pub holds: Json<Vec<PathBuf>>,
        pub job: Json<Job>,
    }
}

impl JobRow {
    /// Says whether it is a landing, a batch's opening or a pull request's upkeep that nobody has asked for, and that has not begun.
    pub fn is_waiting_chore(&self) -> bool {
        let is_chore = matches!(*self.job, Job::OpenBatch { .. } | Job::CatchUp { .. })
            || matches!(&*self.job, Job::Publish { terms, .. } if terms.is_automatic)
            || self.job.terms().is_some_and(|it| it.item.as_ref().is_some_and(|item| !item.is_resumed));
        is_chore && !self.started && !self.asked
    }

    /// Returns the folder of a job that must have one.
    pub fn require_folder(&self) -> Result<FolderId, Problem> {
        self.folder.ok_or_else(|| Problem::internal(format!("job {} has no folder", self.id.0)))
    }
}

impl Db {
    pub fn job(&self, id: JobId) -> Result<Option<JobRow>> {
        self.first("WHERE id = ?", [id])
    }

    /// Oldest first. The started ones are among them.
    pub fn jobs_due(&self, now: Time) -> Result<Vec<JobRow>> {
        self.all("INDEXED BY jobs_by_due WHERE due_at <= ? ORDER BY id", [now])
    }

    /// Those that runs must stay clear of: the started ones, and those that the user is waiting for.
    pub fn jobs_in_hand(&self) -> Result<Vec<JobRow>> {
        self.all("INDEXED BY jobs_by_due WHERE due_at = 0 AND (started OR asked) ORDER BY id", ())
    }

    /// With no task, those that belong to none.
    pub fn jobs_of(&self, task: Option<TaskId>) -> Result<Vec<JobRow>> {
        self.all("WHERE task IS ? ORDER BY id", [task])
    }

    pub fn is_taken_over(&self, task: TaskId) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM jobs WHERE task = ? AND takeover)", [task])
    }

    pub fn bring_jobs_forward(&self) -> Result<()> {
        self.execute("UPDATE jobs SET due_at = 0 WHERE due_at > 0", ()).map(drop)
    }

    pub fn remove_job(&self, id: JobId) -> Result<()> {
        self.execute("DELETE FROM jobs WHERE id = ?", [id]).map(drop)
    }
}
