//! The environment of the terminal in which a task or an automation was added.

use drover_model::AutomationId;
use drover_protocol::{TaskId, Time, wire::Variables};

use crate::{Db, Json, Result};

#[derive(Debug, Clone, Copy)]
pub enum VariablesOf {
    Task(TaskId),
    Automation(AutomationId),
}

impl VariablesOf {
    fn columns(self) -> (Option<TaskId>, Option<AutomationId>) {
        match self {
            Self::Task(task) => (Some(task), None),
            Self::Automation(automation) => (None, Some(automation)),
        }
    }
}

impl Db {
    pub fn variables(&self, owner: VariablesOf) -> Result<Variables> {
        let sql = "SELECT coalesce((SELECT variables FROM variables WHERE task = ? OR automation = ?), '{}')";
        Ok(self.value::<Json<Variables>>(sql, owner.columns())?.0)
    }

    pub fn set_variables(&self, owner: VariablesOf, variables: &Variables) -> Result<()> {
        let (task, automation) = owner.columns();
        self.execute("REPLACE INTO variables VALUES (?, ?, ?, NULL)", (task, automation, Json(variables)))
            .map(drop)
    }

    /// Sets when a task's variables expire, unless a time is set already. `None` calls that off.
    pub fn set_variables_expiry(&self, task: TaskId, at: Option<Time>) -> Result<()> {
        let sql =
            "UPDATE variables SET expires_at = ?2 WHERE task = ?1 AND (expires_at IS NULL) != (?2 IS NULL)";
        self.execute(sql, (task, at)).map(drop)
    }

    pub fn tasks_with_expired_variables(&self, now: Time) -> Result<Vec<TaskId>> {
        self.rows("SELECT task FROM variables WHERE expires_at <= ?", [now], |row| row.get(0))
    }

    pub fn drop_variables(&self, owner: VariablesOf) -> Result<()> {
        self.execute("DELETE FROM variables WHERE task = ? OR automation = ?", owner.columns()).map(drop)
    }
}
