use drover_model::{NoticeId, RunKey};
use drover_protocol::{NoticeKind, TaskId, Time};

use crate::{Db, Result};

record! {
    /// An agent's question that has no answer yet.
    pub struct NoticeRow in "notices" {
        pub id: NoticeId,
        pub task: TaskId,
        pub run: RunKey,
        pub kind: NoticeKind,
        pub at: Time,
        pub text: String,
    }
}

impl Db {
    pub fn notice(&self, id: NoticeId) -> Result<Option<NoticeRow>> {
        self.first("WHERE id = ?", [id])
    }

    /// Oldest first.
    pub fn notices(&self) -> Result<Vec<NoticeRow>> {
        self.all("ORDER BY id", ())
    }

    /// Oldest first.
    pub fn notices_of(&self, task: TaskId) -> Result<Vec<NoticeRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    /// Returns the questions that the task's work depends on, oldest first.
    pub fn blocking_notices(&self, task: TaskId) -> Result<Vec<NoticeRow>> {
        self.all("WHERE task = ? AND kind != 'notice' ORDER BY id", [task])
    }

    pub fn remove_notice(&self, id: NoticeId) -> Result<()> {
        self.execute("DELETE FROM notices WHERE id = ?", [id]).map(drop)
    }
}
