use drover_protocol::{Activity, Hold, Priority, TaskId, TaskKind, TaskStatus, Time, tally::Tally};
use rusqlite::{ToSql, params_from_iter};

use crate::{Db, Json, Result};

record! {
    pub struct TaskRow in "tasks" {
        pub id: TaskId,
        pub kind: TaskKind,
        pub automation: Option<i64>,
        pub title: String,
        /// The title as searches match it.
        pub search: String,
        /// Goes up when the title or the body is edited.
        pub revision: i64,
        pub project: Option<i64>,
        /// Which of the folders that Drover makes for it is in use, from 1.
        pub folder_number: u32,
        /// At most one of these two is set.
        pub assignee: Option<i64>,
        pub team: Option<i64>,
        /// Set on a sub-task: the task that made it, and the one at the top.
        pub parent: Option<TaskId>,
        pub root: Option<TaskId>,
        /// Posts up to this id are archived.
        pub thread_after: i64,
        pub tally: Json<Tally>,
        pub status: TaskStatus,
        pub priority: Priority,
        pub model: Option<String>,
        pub hold: Option<Hold>,
        /// Engine errors in a row while advancing it.
        pub step_errors: u32,
        /// The run that ended last.
        pub last_run: Option<i64>,
        pub pull_request: Option<String>,
        pub activity: Json<Activity>,
        pub archived: bool,
        pub deleted: bool,
        pub created_at: Time,
        pub updated_at: Time,
    }
}

#[derive(Debug, Default)]
pub struct TaskFilter {
    pub kind: Option<TaskKind>,
    pub project: Option<i64>,
    pub assignee: Option<i64>,
    pub team: Option<i64>,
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

    pub fn capped_tasks(&self) -> Result<Vec<TaskRow>> {
        self.all("INDEXED BY tasks_by_state WHERE state = 'paused' AND hold != 'paused' AND NOT deleted", ())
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

    pub fn tasks_assigned_to(&self, agent: i64) -> Result<Vec<TaskRow>> {
        self.all("WHERE assignee = ? AND NOT deleted AND status NOT IN ('done', 'cancelled')", [agent])
    }

    /// The one that was spoken in last comes first.
    pub fn open_chats(&self, agent: i64, project: Option<i64>) -> Result<Vec<TaskRow>> {
        self.all(
            "WHERE project IS ? AND kind = 'chat' AND assignee = ? AND status NOT IN ('done', 'cancelled')
               AND NOT archived AND NOT deleted ORDER BY updated_at DESC, id DESC",
            (project, agent),
        )
    }

    pub fn open_task_count(&self, project: i64) -> Result<u32> {
        self.value(
            "SELECT count(*) FROM tasks INDEXED BY tasks_open
             WHERE project = ? AND kind = 'task' AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted",
            [project],
        )
    }

    pub fn body(&self, task: TaskId) -> Result<String> {
        self.value("SELECT coalesce((SELECT text FROM bodies WHERE task = ?), '')", [task])
    }

    pub fn set_body(&self, task: TaskId, text: &str) -> Result<()> {
        self.execute("REPLACE INTO bodies VALUES (?, ?)", (task, text)).map(drop)
    }

    /// Removes all of a task's text but its transcripts, which `purge_transcripts` removes over time.
    pub fn erase_task(&self, task: TaskId) -> Result<()> {
        for sql in [
            "DELETE FROM bodies WHERE task = ?",
            "DELETE FROM posts WHERE task = ?",
            "DELETE FROM attachments WHERE task = ?",
            "DELETE FROM notices WHERE task = ?",
            "DELETE FROM gates WHERE task = ?",
            "DELETE FROM plans WHERE task = ?",
            "DELETE FROM wakeups WHERE task = ?",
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
