//! Finding, counting and erasing tasks.

use drover_model::{AgentId, AssignedTo, ProjectId, TaskRow, TeamId};
use drover_protocol::{TaskId, TaskKind, TaskStatus};
use rusqlite::{ToSql, params_from_iter};

use crate::{Db, Json, Result};

#[derive(Debug, Default)]
pub struct TaskFilter {
    pub kind: Option<TaskKind>,
    pub project: Option<ProjectId>,
    pub assignee: Option<AgentId>,
    pub team: Option<TeamId>,
    pub statuses: Option<Vec<TaskStatus>>,
    /// Each must be in `search` or in the id.
    pub words: Vec<String>,
    pub archived: bool,
    pub offset: u32,
    pub limit: Option<u32>,
}

impl TaskFilter {
    /// Only what is set is asked for, so that an index alone can answer most lists.
    fn clause(&self) -> (String, Vec<Box<dyn ToSql + '_>>) {
        fn term<'a>(sql: &'a str, value: Option<impl ToSql + 'a>) -> Option<(&'a str, Box<dyn ToSql + 'a>)> {
            Some((sql, Box::new(value?)))
        }
        let has_words = "NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr('t-' || tasks.id || ' ' || search, value))";
        let terms = [
            term("archived = ?", Some(self.archived)),
            term("kind = ?", self.kind),
            term("project = ?", self.project),
            term("assignee = ?", self.assignee),
            term("team = ?", self.team),
            term("status IN (SELECT value FROM json_each(?))", self.statuses.as_ref().map(Json)),
            term(has_words, (!self.words.is_empty()).then_some(Json(&self.words))),
        ];
        let (sql, values): (Vec<_>, _) = terms.into_iter().flatten().unzip();
        (format!("WHERE NOT deleted AND {}", sql.join(" AND ")), values)
    }
}

impl Db {
    pub fn task(&self, id: TaskId) -> Result<Option<TaskRow>> {
        self.first("WHERE id = ? AND NOT deleted", [id])
    }

    pub fn task_or_deleted(&self, id: TaskId) -> Result<Option<TaskRow>> {
        self.first("WHERE id = ?", [id])
    }

    /// Newest first.
    pub fn tasks(&self, filter: &TaskFilter) -> Result<Vec<TaskRow>> {
        let (clause, mut values) = filter.clause();
        values.extend([Box::new(filter.limit.map_or(-1, i64::from)) as _, Box::new(filter.offset) as _]);
        let page = format!(
            "SELECT id FROM tasks INDEXED BY tasks_listed {clause} ORDER BY id DESC LIMIT ? OFFSET ?"
        );
        self.all(&format!("WHERE id IN ({page}) ORDER BY id DESC"), params_from_iter(values))
    }

    pub fn task_counts(&self, filter: &TaskFilter) -> Result<Vec<(TaskStatus, u32)>> {
        let (clause, values) = filter.clause();
        let sql =
            format!("SELECT status, count(*) FROM tasks INDEXED BY tasks_by_status {clause} GROUP BY status");
        self.rows(&sql, params_from_iter(values), |row| row.try_into())
    }

    /// The tasks that are moving, or that stopped short of completing. Oldest first.
    pub fn unsettled_tasks(&self) -> Result<Vec<TaskRow>> {
        self.all(
            "INDEXED BY tasks_by_state
             WHERE state IN ('running', 'waiting', 'rate_limited', 'paused', 'gated', 'awaiting_user', 'error')
               AND NOT deleted AND NOT archived ORDER BY id",
            (),
        )
    }

    /// Newest first.
    pub fn tasks_to_review(&self, limit: u32) -> Result<Vec<TaskRow>> {
        self.all(
            "INDEXED BY tasks_in_review
             WHERE state = 'completed' AND status = 'in_review' AND kind = 'task' AND NOT deleted AND NOT archived
             ORDER BY updated_at DESC, id DESC LIMIT ?",
            [limit],
        )
    }

    /// Returns a task and the other tries at it, oldest first.
    pub fn tries_at(&self, first: TaskId) -> Result<Vec<TaskRow>> {
        self.all("WHERE id IN (SELECT ?1 UNION SELECT id FROM tasks WHERE try_of = ?1) AND NOT deleted ORDER BY id", [first])
    }

    pub fn tasks_on_low_disks(&self) -> Result<Vec<TaskRow>> {
        self.all("INDEXED BY tasks_on_low_disks WHERE low_disk IS NOT NULL", ())
    }

    /// Returns the id and the title of each open task of an agent or a team.
    pub fn open_tasks_of(&self, assignee: AssignedTo) -> Result<Vec<(TaskId, String)>> {
        let sql = "SELECT id, title FROM tasks INDEXED BY tasks_open
                   WHERE (assignee = ? OR team = ?) AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted
                   ORDER BY id";
        self.rows(sql, (assignee.agent(), assignee.team()), |row| row.try_into())
    }

    /// Returns the tasks of an agent or a team, closed and archived ones too.
    pub fn tasks_assigned_to(&self, assignee: AssignedTo) -> Result<Vec<TaskRow>> {
        self.all(
            "WHERE (assignee = ? OR team = ?) AND NOT deleted ORDER BY id",
            (assignee.agent(), assignee.team()),
        )
    }

    /// The one that was spoken in last comes first.
    pub fn open_chats(&self, agent: AgentId, project: Option<ProjectId>) -> Result<Vec<TaskRow>> {
        self.all(
            "WHERE project IS ? AND kind = 'chat' AND assignee = ? AND status NOT IN ('done', 'cancelled')
               AND NOT archived AND NOT deleted ORDER BY updated_at DESC, id DESC",
            (project, agent),
        )
    }

    pub fn open_task_count(&self, project: ProjectId) -> Result<u32> {
        self.value(
            "SELECT count(*) FROM tasks INDEXED BY tasks_open
             WHERE project = ? AND kind = 'task' AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted",
            [project],
        )
    }

    pub fn title(&self, task: TaskId) -> Result<String> {
        self.value("SELECT title FROM tasks WHERE id = ?", [task])
    }

    pub fn body(&self, task: TaskId) -> Result<String> {
        self.value("SELECT coalesce((SELECT text FROM bodies WHERE task = ?), '')", [task])
    }

    pub fn set_body(&self, task: TaskId, text: &str) -> Result<()> {
        self.execute("REPLACE INTO bodies VALUES (?, ?)", (task, text)).map(drop)
    }

    /// Removes all of a task's text but its transcripts, which `purge_transcripts` removes over time.
    pub fn erase_task(&self, task: TaskId) -> Result<()> {
        self.unindex_task(task)?;
        for sql in [
            "DELETE FROM viewed_files WHERE task = ?",
            "DELETE FROM reviews WHERE task = ?",
            "DELETE FROM bodies WHERE task = ?",
            "DELETE FROM posts WHERE task = ?",
            "DELETE FROM attachments WHERE task = ?",
            "DELETE FROM notices WHERE task = ?",
            "DELETE FROM gates WHERE task = ?",
            "DELETE FROM plans WHERE task = ?",
            "DELETE FROM wakeups WHERE task = ?",
            "DELETE FROM dependencies WHERE task = ?",
            "DELETE FROM evidence WHERE task = ?",
            "DELETE FROM history WHERE task = ?",
            "DELETE FROM sessions WHERE task = ?",
            "DELETE FROM variables WHERE task = ?",
            "DELETE FROM settings WHERE source = 'task' AND owner = ?",
            "INSERT OR IGNORE INTO purges SELECT id FROM runs WHERE task = ?",
        ] {
            self.execute(sql, [task])?;
        }
        Ok(())
    }
}
