//! Finding runs, and the sessions that they resume.

use drover_model::{AgentId, FolderId, RunKey, RunRow};
use drover_protocol::{RunId, TaskId, Time};

use crate::{Db, Result};

impl Db {
    pub fn run(&self, uuid: &RunId) -> Result<Option<RunRow>> {
        self.first("WHERE uuid = ?", [uuid])
    }

    /// At most two, which is enough to tell a unique prefix from an ambiguous one.
    pub fn runs_by_prefix(&self, prefix: &str) -> Result<Vec<RunRow>> {
        self.all(
            "WHERE uuid >= ?1 AND uuid < ?1 || '~' AND NOT (SELECT deleted FROM tasks WHERE id = task) LIMIT 2",
            [prefix],
        )
    }

    /// Oldest first.
    pub fn runs_of(&self, task: TaskId) -> Result<Vec<RunRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    /// Oldest first.
    pub fn unfinished_runs(&self) -> Result<Vec<RunRow>> {
        self.all("INDEXED BY runs_unfinished WHERE finished_at IS NULL ORDER BY id", ())
    }

    pub fn unfinished_runs_of(&self, task: TaskId) -> Result<Vec<RunRow>> {
        self.all("INDEXED BY runs_unfinished WHERE finished_at IS NULL AND task = ? ORDER BY id", [task])
    }

    /// Returns the last run that the agent, or a stand-in for it, has started on the task.
    pub fn last_started_run(&self, task: TaskId, agent: AgentId) -> Result<Option<RunRow>> {
        let clause = "WHERE task = ?1 AND +started_at IS NOT NULL AND (agent = ?2 OR stands_in_for = ?2) ORDER BY id DESC";
        self.first(clause, (task, agent))
    }

    /// Returns the task's last run in a folder, audits and late checks aside.
    pub fn last_work_in(&self, task: TaskId, folder: FolderId) -> Result<Option<RunRow>> {
        let clause = "WHERE task = ? AND folder_id = ? AND NOT audit AND trigger != 'check' ORDER BY id DESC";
        self.first(clause, (task, folder))
    }

    /// Returns the task's runs that are newer than `run`, oldest first.
    pub fn runs_after(&self, task: TaskId, run: RunKey) -> Result<Vec<RunRow>> {
        self.all("WHERE task = ? AND id > ? ORDER BY id", (task, run))
    }

    /// The agent's last finished run on the task in which the model answered.
    pub fn last_answered_run(&self, task: TaskId, agent: AgentId) -> Result<Option<RunRow>> {
        self.first(
            "WHERE task = ? AND agent = ? AND answered AND NOT audit AND finished_at IS NOT NULL ORDER BY id DESC",
            (task, agent),
        )
    }

    /// The last run on the task, audits aside, in which the model answered.
    pub fn last_worked_run(&self, task: TaskId) -> Result<Option<RunRow>> {
        self.first("WHERE task = ? AND answered AND NOT audit AND finished_at IS NOT NULL ORDER BY started_at DESC, id DESC", [task])
    }

    /// The last sign of life of any of its runs.
    pub fn task_pulse(&self, task: TaskId) -> Result<Option<Time>> {
        self.value("SELECT max(heartbeat_at) FROM runs WHERE task = ?", [task])
    }

    /// The last run of the session that the agent's next run on the task can resume.
    pub fn session_run(&self, task: TaskId, agent: AgentId) -> Result<Option<RunRow>> {
        self.first("WHERE id = (SELECT run FROM sessions WHERE task = ? AND agent = ?)", (task, agent))
    }

    /// Whether a later run of the same agent on the task was launched with a brief other than this one.
    pub fn sent_other_brief_since(&self, run: &RunRow, hash: i64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM runs
                   WHERE task = ? AND agent = ? AND id > ? AND NOT audit AND told_brief != ?)";
        self.value(sql, (run.task, run.agent, run.id, hash))
    }

    pub fn keep_session(&self, run: &RunRow) -> Result<()> {
        self.execute("REPLACE INTO sessions VALUES (?, ?, ?)", (run.task, run.agent, run.id)).map(drop)
    }

    pub fn drop_sessions(&self, task: TaskId) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE task = ?", [task]).map(drop)
    }

    pub fn drop_session(&self, task: TaskId, agent: AgentId) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE task = ? AND agent = ?", (task, agent)).map(drop)
    }
}
