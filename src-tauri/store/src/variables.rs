//! The environment of the terminal in which a task or an automation was added.

use drover_model::AutomationId;
use drover_protocol::{TaskId, wire::Variables};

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
        self.execute("REPLACE INTO variables VALUES (?, ?, ?)", (task, automation, Json(variables))).map(drop)
    }

    pub fn drop_variables(&self, owner: VariablesOf) -> Result<()> {
        self.execute("DELETE FROM variables WHERE task = ? OR automation = ?", owner.columns()).map(drop)
    }
}
