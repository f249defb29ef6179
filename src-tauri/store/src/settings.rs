use drover_model::{ProjectId, TaskRow};
use drover_protocol::{SettingKey, SettingSource, TaskId, TaskKind};

use crate::{Db, Result};

/// Whose settings: a task's, a project's, or with neither, everyone's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Owner {
    pub project: Option<ProjectId>,
    pub task: Option<TaskId>,
    /// The task is a team's.
    pub team: bool,
    pub kind: TaskKind,
    /// An automation made the task.
    pub automated: bool,
    pub is_batch: bool,
    /// The task waits for a plan to be accepted.
    pub planning: bool,
    /// The task is an item of this batch.
    pub batch: Option<TaskId>,
}

impl Owner {
    /// Returns the scope that this one inherits from, if it has one.
    pub fn wider(self) -> Option<Self> {
        match self.source().0 {
            SettingSource::Task => Some(Self { project: self.project, task: self.batch, ..Self::default() }),
            SettingSource::Project => Some(Self::default()),
            SettingSource::Global | SettingSource::Default => None,
        }
    }

    /// The narrowest scope, and its id.
    pub fn source(self) -> (SettingSource, i64) {
        match (self.task, self.project) {
            (Some(task), _) => (SettingSource::Task, task.0),
            (None, Some(project)) => (SettingSource::Project, project.0),
            (None, None) => (SettingSource::Global, 0),
        }
    }
}

impl From<&TaskRow> for Owner {
    fn from(task: &TaskRow) -> Self {
        Self {
            project: task.project,
            task: Some(task.id),
            team: task.assignee.team().is_some(),
            kind: task.kind,
            automated: task.automation.is_some(),
            is_batch: task.is_batch(),
            planning: task.planning,
            batch: task.batch_id(),
        }
    }
}

impl Db {
    /// The values set at every scope that applies to `owner`. An item has its batch's where it has none of its own.
    pub fn settings(&self, owner: Owner) -> Result<Vec<(SettingKey, SettingSource, String)>> {
        let of_task = "SELECT key, source, value FROM settings WHERE source = 'task' AND owner = ?";
        let mut found: Vec<(SettingKey, SettingSource, String)> = self.rows(
            "SELECT key, source, value FROM settings WHERE source = 'global'
             UNION ALL SELECT key, source, value FROM settings WHERE source = 'project' AND owner = ?
             UNION ALL SELECT key, source, value FROM settings WHERE source = 'task' AND owner = ?",
            (owner.project, owner.task),
            |row| row.try_into(),
        )?;
        if let Some(batch) = owner.batch {
            for inherited in
                self.rows(of_task, [batch], |row| <(SettingKey, SettingSource, String)>::try_from(row))?
            {
                if !found.iter().any(|own| (own.0, own.1) == (inherited.0, inherited.1)) {
                    found.push(inherited);
                }
            }
        }
        Ok(found)
    }

    /// The values that have been set for this task itself.
    pub fn own_settings(&self, task: TaskId) -> Result<Vec<(SettingKey, String)>> {
        self.rows("SELECT key, value FROM settings WHERE source = 'task' AND owner = ?", [task], |row| {
            row.try_into()
        })
    }

    pub fn set_setting(&self, owner: Owner, key: SettingKey, value: Option<&str>) -> Result<()> {
        let (source, owner) = owner.source();
        match value {
            Some(value) => {
                self.execute("REPLACE INTO settings VALUES (?, ?, ?, ?)", (source, owner, key, value))
            }
            None => self.execute(
                "DELETE FROM settings WHERE source = ? AND owner = ? AND key = ?",
                (source, owner, key),
            ),
        }
        .map(drop)
    }

    /// Changes a value at every scope that has it.
    pub fn rename_setting_value(&self, key: SettingKey, from: &str, to: &str) -> Result<()> {
        self.execute("UPDATE settings SET value = ? WHERE key = ? AND value = ?", (to, key, from)).map(drop)
    }
}
