//! What the scheduler asks. Each answer comes from an index, and costs the same however long the queue is.

use drover_model::{AgentId, RunRow, RuntimeId};
use drover_protocol::{Cause, Millis, TaskId, Time};

use crate::{Db, Json, Result};

const UNFINISHED: &str = "INDEXED BY runs_by_state WHERE finished_at IS NULL";
const NOT_OF_TASKS: &str = "task NOT IN (SELECT value FROM json_each(?1))";

/// Makes the parameter of `NOT_OF_TASKS`. In JSON a task's id would be a text, such as "T-12".
fn numbers(tasks: &[TaskId]) -> Json<Vec<i64>> {
    Json(tasks.iter().map(|task| task.0).collect())
}

impl Db {
    fn tasks_with_runs(&self, filter: &str, params: impl rusqlite::Params) -> Result<Vec<TaskId>> {
        self.rows(&format!("SELECT task FROM runs {UNFINISHED} AND {filter}"), params, |row| row.get(0))
    }

    /// Returns the runs that have a slot, oldest first.
    pub fn active_runs(&self) -> Result<Vec<RunRow>> {
        self.all(&format!("{UNFINISHED} AND state IN ('dispatched', 'running') ORDER BY id"), ())
    }

    pub fn deferred_runs(&self) -> Result<Vec<RunRow>> {
        self.all(&format!("{UNFINISHED} AND state = 'deferred' ORDER BY id"), ())
    }

    /// Returns the deferred runs whose time has come, and that nothing blocks.
    pub fn due_runs(&self, now: Time) -> Result<Vec<RunRow>> {
        self.all(&format!("{UNFINISHED} AND state = 'deferred' AND blocker IS NULL AND start_at <= ?"), [now])
    }

    pub fn next_due_at(&self) -> Result<Option<Time>> {
        self.value(
            &format!(
                "SELECT min(start_at) FROM runs {UNFINISHED} AND state = 'deferred' AND blocker IS NULL"
            ),
            (),
        )
    }

    /// Returns the tasks with a run that waits only for a slot or a folder.
    pub fn tasks_ready_to_start(&self) -> Result<Vec<TaskId>> {
        self.tasks_with_runs("state IN ('queued', 'waiting_local_directory') AND blocker IS NULL", ())
    }

    /// Returns the tasks with a queued run that something blocks, other than the user's own pause.
    pub fn tasks_with_blocked_runs(&self) -> Result<Vec<TaskId>> {
        self.tasks_with_runs("state = 'queued' AND blocker > '' AND blocker != 'user'", ())
    }

    pub fn tasks_with_runs_on(&self, runtime: RuntimeId) -> Result<Vec<TaskId>> {
        self.tasks_with_runs("runtime = ?", [runtime])
    }

    pub fn tasks_with_runs_of(&self, agent: AgentId) -> Result<Vec<TaskId>> {
        self.tasks_with_runs("agent = ?", [agent])
    }

    pub fn has_unfinished_runs(&self) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM runs {UNFINISHED})"), ())
    }

    /// Says whether a pending run has this blocker, or with `None`, no blocker.
    pub fn has_pending_run_with(&self, blocker: Option<Cause>) -> Result<bool> {
        let filter = "state IN ('deferred', 'queued', 'waiting_local_directory') AND blocker IS ?";
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM runs {UNFINISHED} AND {filter})"), [blocker])
    }

    /// Says whether a pending run on one of `runtimes` has this blocker, or with `None`, no blocker.
    pub fn has_pending_run_on(&self, blocker: Option<Cause>, runtimes: &[RuntimeId]) -> Result<bool> {
        let filter = "state IN ('deferred', 'queued', 'waiting_local_directory') AND blocker IS ?
            AND +runtime IN (SELECT value FROM json_each(?))";
        self.value(
            &format!("SELECT EXISTS (SELECT 1 FROM runs {UNFINISHED} AND {filter})"),
            (blocker, Json(runtimes)),
        )
    }

    /// Returns the first of an agent's queued runs that have no ticket, by priority and then age.
    pub fn front_of_queue(
        &self,
        agent: AgentId,
        read_only: bool,
        limit: u32,
        skipped: &[TaskId],
    ) -> Result<Vec<RunRow>> {
        let clause = format!(
            "INDEXED BY runs_queued WHERE state = 'queued' AND blocker IS NULL AND ticket IS NULL
               AND {NOT_OF_TASKS} AND agent = ?2 AND read_only = ?3 ORDER BY priority DESC, id LIMIT ?4"
        );
        self.all(&clause, (numbers(skipped), agent, read_only, limit))
    }

    /// Returns the runs with a ticket that may be next: the first in each folder's line, and all that are not just
    /// waiting for the folder.
    pub fn front_of_lines(&self, skipped: &[TaskId]) -> Result<Vec<RunRow>> {
        const IN_LINE: &str = "runs INDEXED BY runs_in_line WHERE ticket IS NOT NULL";
        const WAITING: &str = "state = 'waiting_local_directory'";
        // It hops from one folder to the next, where DISTINCT would read every run.
        let clause = format!(
            "WHERE id IN (
                 WITH RECURSIVE lines(path) AS (
                     SELECT min(folder) FROM {IN_LINE} AND {WAITING} UNION ALL
                     SELECT (SELECT min(folder) FROM {IN_LINE} AND {WAITING} AND folder > path) FROM lines WHERE path IS NOT NULL
                 )
                 SELECT (SELECT id FROM {IN_LINE} AND {WAITING} AND folder = path AND {NOT_OF_TASKS} ORDER BY ticket LIMIT 1)
                 FROM lines
                 UNION ALL SELECT id FROM {IN_LINE} AND state IN ('deferred', 'queued') AND {NOT_OF_TASKS}
             )"
        );
        self.all(&clause, [numbers(skipped)])
    }

    pub fn next_ticket(&self) -> Result<i64> {
        self.value("SELECT coalesce(max(ticket), 0) + 1 FROM runs INDEXED BY runs_by_ticket WHERE ticket IS NOT NULL", ())
    }

    pub fn tasks_blocked_by(&self, blocker: Cause) -> Result<Vec<TaskId>> {
        let sql = "SELECT id FROM tasks INDEXED BY tasks_blocked WHERE blocker IS NOT NULL AND blocker = ?";
        self.rows(sql, [blocker], |row| row.get(0))
    }

    /// Returns the tasks at the daily cap, but for those that wait for this `midnight`.
    pub fn tasks_capped_until_other_than(&self, midnight: Option<Time>) -> Result<Vec<TaskId>> {
        const CAPPED: &str = "SELECT id FROM tasks INDEXED BY tasks_capped WHERE capped_until IS NOT NULL";
        let sql = format!("{CAPPED} AND capped_until < ?1 UNION ALL {CAPPED} AND capped_until > ?1");
        self.rows(&sql, [midnight.unwrap_or(Time(i64::MIN))], |row| row.get(0))
    }

    pub fn tasks_to_recheck(&self, awake: Millis) -> Result<Vec<TaskId>> {
        let sql = "SELECT id FROM tasks INDEXED BY tasks_to_recheck WHERE recheck_awake IS NOT NULL AND recheck_awake <= ?";
        self.rows(sql, [awake], |row| row.get(0))
    }

    pub fn next_recheck(&self) -> Result<Option<Millis>> {
        self.value("SELECT min(recheck_awake) FROM tasks INDEXED BY tasks_to_recheck WHERE recheck_awake IS NOT NULL", ())
    }
}
