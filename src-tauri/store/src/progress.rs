//! What caps are measured against, checklists, and the evidence that work is done.

use std::ops::Range;

use drover_model::{EvidenceId, RunKey, TaskRow};
use drover_protocol::{EvidenceKind, Millis, PlanItem, TaskId, Time};
use rusqlite::Row;

use crate::{Db, Json, Result, usage::USD};

record! {
    pub struct EvidenceRow in "evidence" {
        pub id: EvidenceId,
        pub task: TaskId,
        pub run: RunKey,
        pub kind: EvidenceKind,
        pub passed: bool,
        pub at: Time,
        pub source: String,
        pub text: String,
        /// The id of the files that it is about.
        pub tree: Option<String>,
        pub outdated: bool,
    }
}

/// What some runs have used, as caps count it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Used {
    pub usd: f64,
    /// Some of `usd` is for tokens that have no price.
    pub assumed: bool,
    pub tokens: f64,
}

pub(crate) const FAMILY: &str = "task IN (SELECT ?1 UNION ALL SELECT id FROM tasks WHERE root = ?1)";

impl Db {
    fn used(&self, filter: &str, id: i64) -> Result<Used> {
        let sql = format!(
            "SELECT total({USD}), count(*) > count(cost_usd),
                    total(input) + total(output) + total(cache_read) + total(cache_write)
             FROM runs JOIN usage ON usage.run = runs.id WHERE {filter}"
        );
        let read = |row: &Row| Ok(Used { usd: row.get(0)?, assumed: row.get(1)?, tokens: row.get(2)? });
        Ok(self.rows(&sql, [id], read)?.pop().unwrap_or_default())
    }

    pub fn used_by_run(&self, run: RunKey) -> Result<Used> {
        self.used("runs.id = ?1", run.0)
    }

    /// By a task and all its sub-tasks.
    pub fn used_by_family(&self, root: TaskId) -> Result<Used> {
        self.used(FAMILY, root.0)
    }

    /// The working time of the family's finished runs.
    pub fn worked_by_family(&self, root: TaskId) -> Result<Millis> {
        self.value(
            &format!(
                "SELECT coalesce(sum(working_ms), 0) FROM runs WHERE {FAMILY} AND finished_at IS NOT NULL"
            ),
            [root],
        )
    }

    pub fn spent_during(&self, times: Range<Time>) -> Result<Used> {
        let read = |row: &Row| Ok(Used { usd: row.get(0)?, assumed: row.get(1)?, tokens: 0.0 });
        let sql = "SELECT max(total(usd), 0.0), total(assumed) > 0 FROM quarters WHERE start_at >= ? AND start_at < ?";
        Ok(self.rows(sql, [times.start, times.end], read)?.pop().unwrap_or_default())
    }

    /// `usd` is negative when a CLI corrects its figure.
    pub fn add_spend(&self, at: Time, usd: f64, assumed: bool) -> Result<()> {
        let sql = "INSERT INTO quarters VALUES (?1 - ?1 % 900000, ?2, ?3)
                   ON CONFLICT DO UPDATE SET usd = usd + ?2, assumed = assumed OR ?3";
        self.execute(sql, (at, usd, assumed)).map(drop)
    }

    /// Works out again whether the spend of these times holds a guess, as a price has come or gone.
    pub fn mark_guesses_during(&self, times: Range<Time>) -> Result<()> {
        let sql = "UPDATE quarters SET assumed = EXISTS (
                       SELECT 1 FROM usage JOIN runs ON runs.id = usage.run WHERE cost_usd IS NULL AND heartbeat_at >= ?1
                   ) WHERE start_at >= ?1 AND start_at < ?2";
        self.execute(sql, [times.start, times.end]).map(drop)
    }

    /// All the sub-tasks under a root, deleted ones too.
    pub fn sub_tasks(&self, root: TaskId) -> Result<Vec<TaskRow>> {
        self.all("WHERE root = ? ORDER BY id", [root])
    }

    pub fn plan(&self, task: TaskId) -> Result<Vec<PlanItem>> {
        Ok(self
            .value::<Json<_>>("SELECT coalesce((SELECT items FROM plans WHERE task = ?), '[]')", [task])?
            .0)
    }

    pub fn set_plan(&self, task: TaskId, items: &[PlanItem]) -> Result<()> {
        self.execute("REPLACE INTO plans VALUES (?, ?)", (task, Json(items))).map(drop)
    }

    /// Oldest first.
    pub fn evidence(&self, task: TaskId) -> Result<Vec<EvidenceRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    pub fn last_evidence(&self, task: TaskId) -> Result<Option<EvidenceRow>> {
        self.first("WHERE task = ? ORDER BY id DESC", [task])
    }

    pub fn last_evidence_of_kind(&self, task: TaskId, kind: EvidenceKind) -> Result<Option<EvidenceRow>> {
        self.first("WHERE task = ? AND kind = ? ORDER BY id DESC", (task, kind))
    }

    /// Returns the latest check and the latest audit.
    pub fn latest_evidence(&self, task: TaskId) -> Result<Vec<EvidenceRow>> {
        self.all(
            "WHERE id IN (SELECT max(id) FROM evidence WHERE task = ? GROUP BY kind) ORDER BY id",
            [task],
        )
    }

    /// Marks all of the task's evidence as outdated, but for that about `tree`. Says whether that changed any.
    pub fn outdate_evidence(&self, task: TaskId, tree: Option<&str>) -> Result<bool> {
        let is_outdated = "(?2 IS NULL OR coalesce(tree != ?2, outdated))";
        let sql = format!(
            "UPDATE evidence SET outdated = {is_outdated} WHERE task = ?1 AND outdated != {is_outdated}"
        );
        Ok(self.execute(&sql, (task, tree))? > 0)
    }

    /// Lists the newest tasks that are ready for review and have evidence.
    pub fn judged_tasks(&self, limit: u32) -> Result<Vec<TaskId>> {
        let sql = "SELECT id FROM tasks WHERE NOT archived AND kind = 'task' AND status = 'in_review' AND NOT deleted
                   AND EXISTS (SELECT 1 FROM evidence WHERE task = tasks.id) ORDER BY id DESC LIMIT ?";
        self.rows(sql, [limit], |row| row.get(0))
    }

    /// Some of the paths that the task's runs have changed.
    pub fn changed_paths(&self, task: TaskId) -> Result<Vec<String>> {
        let sql =
            "SELECT DISTINCT value FROM checkpoints, json_each(changed) WHERE task = ? ORDER BY 1 LIMIT 50";
        self.rows(sql, [task], |row| row.get(0))
    }

    /// When Drover's own work last ended in each project folder.
    pub fn releases(&self) -> Result<Vec<(String, Time)>> {
        self.rows("SELECT folder, at FROM releases", (), |row| row.try_into())
    }

    pub fn note_release(&self, folder: &str, at: Time) -> Result<()> {
        self.execute("REPLACE INTO releases VALUES (?, ?)", (folder, at)).map(drop)
    }
}
