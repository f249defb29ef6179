//! Finding the tasks that have to do with GitHub.

use std::collections::{BTreeMap, BTreeSet};

use drover_model::{AutomationId, TaskRow};
use drover_protocol::{TaskId, Time};

use crate::{Db, Result};

const FOLLOWED: &str = "INDEXED BY tasks_following WHERE following ->> '$.news.state' = 'open'
                        AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted";
/// The expression of the index `tasks_following`. In JSON, a time is text.
const NEXT_AT: &str = "CAST(round(unixepoch(following ->> '$.polling.next_at', 'subsec') * 1000) AS INTEGER)";

impl Db {
    /// Returns the open tasks with an open pull request that is to be looked at by `time`.
    pub fn followed_tasks(&self, time: Time) -> Result<Vec<TaskRow>> {
        self.all(&format!("{FOLLOWED} AND {NEXT_AT} <= ? ORDER BY {NEXT_AT}"), [time])
    }

    pub fn next_look_at_pull_request(&self) -> Result<Option<Time>> {
        self.value(&format!("SELECT min({NEXT_AT}) FROM tasks {FOLLOWED}"), ())
    }

    /// Returns the oldest open task of each issue that has one, by the issue's address.
    pub fn open_tasks_by_issue(&self) -> Result<BTreeMap<String, TaskId>> {
        let sql = "SELECT issue, min(id) FROM tasks INDEXED BY tasks_by_issue
                   WHERE issue IS NOT NULL AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted GROUP BY issue";
        Ok(self.rows(sql, (), |row| row.try_into())?.into_iter().collect())
    }

    /// Returns the addresses of the issues that an automation's label has fired for.
    pub fn fired_issues(&self, automation: AutomationId) -> Result<BTreeSet<String>> {
        let sql = "SELECT idempotency_key FROM firings WHERE automation = ? AND source = 'label' AND idempotency_key IS NOT NULL";
        Ok(self.rows(sql, [automation], |row| row.get(0))?.into_iter().collect())
    }
}
