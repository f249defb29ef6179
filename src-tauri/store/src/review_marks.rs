//! How far the user has come in reviewing each task.

use std::collections::BTreeMap;

use drover_protocol::{Comparison, TaskId, Time};

use crate::{Db, Json, Result};

impl Db {
    /// The version that was viewed, by its path.
    pub fn viewed_files(&self, task: TaskId) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT path, version FROM viewed_files WHERE task = ?";
        Ok(self.rows(sql, [task], |row| row.try_into())?.into_iter().collect())
    }

    /// With no `version`, it takes the file's mark away.
    pub fn set_viewed(&self, task: TaskId, path: &str, version: Option<&str>) -> Result<()> {
        match version {
            Some(version) => {
                self.execute("REPLACE INTO viewed_files VALUES (?, ?, ?)", (task, path, version))
            }
            None => self.execute("DELETE FROM viewed_files WHERE task = ? AND path = ?", (task, path)),
        }
        .map(drop)
    }

    pub fn last_review(&self, task: TaskId) -> Result<Option<(Time, Comparison)>> {
        let sql = "SELECT at, comparison FROM reviews WHERE task = ?";
        Ok(self.rows(sql, [task], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?.pop())
    }

    pub fn set_last_review(&self, task: TaskId, at: Time, comparison: &Comparison) -> Result<()> {
        self.execute("REPLACE INTO reviews VALUES (?, ?, ?)", (task, at, Json(comparison))).map(drop)
    }
}
