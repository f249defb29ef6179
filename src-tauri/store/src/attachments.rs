use drover_model::{AutomationId, PostId};
use drover_protocol::{Attachment, TaskId};

use crate::{Db, Json, Result};

record! {
    pub struct AttachmentRow in "attachments" {
        pub id: i64,
        pub task: Option<TaskId>,
        pub post: Option<PostId>,
        pub automation: Option<AutomationId>,
        pub file: Json<Attachment>,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum AttachedTo {
    Task(TaskId),
    Post(TaskId, PostId),
    Automation(AutomationId),
}

const OF_OWNER: &str = "WHERE task IS ? AND post IS ? AND automation IS ?";

impl AttachedTo {
    fn columns(self) -> (Option<TaskId>, Option<PostId>, Option<AutomationId>) {
        match self {
            Self::Task(task) => (Some(task), None, None),
            Self::Post(task, post) => (Some(task), Some(post), None),
            Self::Automation(automation) => (None, None, Some(automation)),
        }
    }
}

impl Db {
    pub fn attachments(&self, owner: AttachedTo) -> Result<Vec<Attachment>> {
        let rows: Vec<AttachmentRow> = self.all(&format!("{OF_OWNER} ORDER BY id"), owner.columns())?;
        Ok(rows.into_iter().map(|row| row.file.0).collect())
    }

    pub fn set_attachments(&self, owner: AttachedTo, files: Vec<Attachment>) -> Result<()> {
        self.execute(&format!("DELETE FROM attachments {OF_OWNER}"), owner.columns())?;
        let (task, post, automation) = owner.columns();
        let row = |file| AttachmentRow { id: 0, task, post, automation, file: Json(file) };
        files.into_iter().try_for_each(|file| self.insert(row(file)).map(drop))
    }

    /// Those of one task and its posts, or of everything.
    pub fn attachment_paths(&self, task: Option<TaskId>) -> Result<Vec<String>> {
        let rows: Vec<AttachmentRow> = self.all("WHERE ?1 IS NULL OR task = ?1", [task])?;
        Ok(rows.into_iter().map(|row| row.file.0.path).collect())
    }
}
