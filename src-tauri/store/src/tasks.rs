use drover_protocol::{Activity, Hold, Priority, TaskId, TaskKind, TaskStatus, Time, tally::Tally};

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
    pub statuses: Option<Vec<TaskStatus>>,
    /// Each must be in `search` or in the id.
    pub words: Vec<String>,
    pub archived: bool,
    pub before: Option<TaskId>,
    pub limit: Option<u32>,
}

impl Db {
    pub fn task(&self, id: TaskId) -> Result<Option<TaskRow>> {
        self.first("WHERE id = ? AND NOT deleted", [id])
    }

    /// Newest first.
    pub fn tasks(&self, filter: &TaskFilter) -> Result<Vec<TaskRow>> {
        let TaskFilter { kind, project, statuses, words, archived, before, limit } = filter;
        self.all(
            "WHERE id < ?1 AND NOT deleted AND archived = ?2 AND (?3 IS NULL OR project = ?3)
               AND (?4 IS NULL OR status IN (SELECT value FROM json_each(?4)))
               AND (?5 = '[]' OR NOT EXISTS
                    (SELECT 1 FROM json_each(?5) WHERE NOT instr('t-' || tasks.id || ' ' || search, value)))
               AND (?7 IS NULL OR kind = ?7)
             ORDER BY id DESC LIMIT ?6",
            (
                before.unwrap_or(TaskId(i64::MAX)),
                archived,
                project,
                statuses.as_ref().map(Json),
                Json(words),
                limit.map_or(-1, i64::from),
                kind,
            ),
        )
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
            "WHERE state = 'completed' AND status = 'in_review' AND kind = 'task' AND NOT deleted AND NOT archived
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
            "SELECT count(*) FROM tasks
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
            "DELETE FROM settings WHERE source = 'task' AND owner = ?",
            "INSERT OR IGNORE INTO purges SELECT id FROM runs WHERE task = ?",
        ] {
            self.execute(sql, [task])?;
        }
        Ok(())
    }
}
