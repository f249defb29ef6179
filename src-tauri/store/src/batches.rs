//! The items of a batch, and the tasks that come after others.

use drover_model::TaskRow;
use drover_protocol::{Cause, Prospect, TaskId, Time};

use crate::{Db, Json, Result};

impl Db {
    /// Counts a batch's items by their prospects.
    pub fn item_counts(&self, batch: TaskId) -> Result<Vec<(Prospect, u32)>> {
        let sql = "SELECT prospect, count(*) FROM tasks INDEXED BY tasks_by_prospect WHERE root = ? GROUP BY prospect";
        self.rows(sql, [batch], |row| row.try_into())
    }

    /// Lists the tasks under `root` that one of these holds up, oldest first.
    pub fn held_under(&self, root: TaskId, blockers: &[Cause]) -> Result<Vec<TaskId>> {
        let sql = "SELECT id FROM tasks INDEXED BY tasks_by_prospect
                   WHERE root = ? AND blocker IN (SELECT value FROM json_each(?)) ORDER BY id";
        self.rows(sql, (root, Json(blockers)), |row| row.get(0))
    }

    /// Returns the item that says best what a batch is doing: one at work, or else one that waits for no other item.
    pub fn liveliest_item(&self, batch: TaskId) -> Result<Option<TaskRow>> {
        self.first(
            "INDEXED BY tasks_by_prospect WHERE root = ? AND prospect = 'moving'
             ORDER BY state != 'running', blocker IS NOT NULL, id",
            [batch],
        )
    }

    pub fn predecessors(&self, task: TaskId) -> Result<Vec<TaskId>> {
        self.rows("SELECT after FROM dependencies WHERE task = ? ORDER BY after", [task], |row| row.get(0))
    }

    /// Lists the tasks that come straight after this one.
    pub fn successors(&self, task: TaskId) -> Result<Vec<TaskId>> {
        self.rows("SELECT task FROM dependencies WHERE after = ? ORDER BY task", [task], |row| row.get(0))
    }

    /// Lists the tasks that come after this one, however indirectly, and that have not been dropped. Oldest first.
    pub fn dependants(&self, task: TaskId) -> Result<Vec<TaskId>> {
        let sql = "WITH RECURSIVE later(id) AS (SELECT task FROM dependencies WHERE after = ?
                       UNION SELECT task FROM dependencies JOIN later ON after = later.id)
                   SELECT id FROM later JOIN tasks USING (id) WHERE prospect != 'dropped' AND NOT deleted ORDER BY id";
        self.rows(sql, [task], |row| row.get(0))
    }

    pub fn set_predecessors(&self, task: TaskId, after: &[TaskId]) -> Result<()> {
        self.execute("DELETE FROM dependencies WHERE task = ?", [task])?;
        for &after in after {
            self.execute("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", [task, after])?;
        }
        Ok(())
    }

    pub fn last_seen(&self) -> Result<Option<Time>> {
        self.value("SELECT at FROM last_seen", ())
    }

    pub fn set_last_seen(&self, at: Time) -> Result<()> {
        self.execute("UPDATE last_seen SET at = ?", [at]).map(drop)
    }

    /// Lists the tasks on the board that have changed since then, items aside. Newest first.
    pub fn tasks_changed_since(&self, since: Time, limit: u32) -> Result<Vec<TaskRow>> {
        self.all(
            r#"WHERE updated_at > ? AND +kind = 'task' AND role != '"item"' AND NOT deleted AND NOT archived
               ORDER BY id DESC LIMIT ?"#,
            (since, limit),
        )
    }
}
