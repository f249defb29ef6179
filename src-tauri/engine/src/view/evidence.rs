//! A task's checks and audits, and whether they are still about its files.

use drover_model::RunRow;
use drover_protocol::{Evidence, FolderKind, FolderState, TaskId, folder::Judged};
use drover_store::EvidenceRow;

use super::View;
use crate::Result;

/// How many tasks one look at all of them covers.
const LOOKED_AT_MAX: u32 = 50;

impl View<'_> {
    /// Oldest first.
    pub fn evidence(&self, task: TaskId) -> Result<Vec<Evidence>> {
        self.db.evidence(task)?.into_iter().map(|row| self.shown(row)).collect()
    }

    /// Returns the latest check and audit, unless they are outdated.
    pub fn current_evidence(&self, task: TaskId) -> Result<Vec<Evidence>> {
        Ok(self.latest_evidence(task)?.into_iter().filter(|evidence| !evidence.outdated).collect())
    }

    /// Returns the latest check and audit.
    pub(super) fn latest_evidence(&self, task: TaskId) -> Result<Vec<Evidence>> {
        self.db.latest_evidence(task)?.into_iter().map(|row| self.shown(row)).collect()
    }

    pub(super) fn has_outdated_evidence(&self, task: TaskId) -> Result<bool> {
        Ok(self.db.latest_evidence(task)?.iter().any(|row| self.is_outdated(row)))
    }

    fn is_outdated(&self, row: &EvidenceRow) -> bool {
        let seen = self.trees_seen.and_then(|seen| seen.get(&row.task));
        seen.zip(row.tree.as_ref()).map_or(row.outdated, |(now, then)| now != then)
    }

    fn shown(&self, row: EvidenceRow) -> Result<Evidence> {
        let (run, outdated) = (self.db.get::<RunRow>(row.run)?.uuid, self.is_outdated(&row));
        let EvidenceRow { kind, passed, at, source, text, tree, .. } = row;
        Ok(Evidence { kind, passed, tree, outdated, at, run, by: source, text })
    }

    /// Lists the tasks whose folders a look should read: `only` that one, or those that are ready for review.
    pub(super) fn to_look_at(&self, only: Option<TaskId>) -> Result<Vec<Judged>> {
        let tasks = only.map_or_else(|| self.db.judged_tasks(LOOKED_AT_MAX), |task| Ok(vec![task]))?;
        tasks.into_iter().filter_map(|task| self.judged(task).transpose()).collect()
    }

    /// Returns `None` unless the task is open and at rest, and has evidence that names its files.
    pub fn judged(&self, task: TaskId) -> Result<Option<Judged>> {
        let is_at_rest = self.db.task(task)?.is_some_and(|task| task.is_open())
            && self.db.unfinished_runs_of(task)?.is_empty()
            && self.db.jobs_of(Some(task))?.is_empty();
        let evidence = self.db.last_evidence(task)?.filter(|last| is_at_rest && last.tree.is_some());
        // Once work in place is committed, later edits there are no part of it.
        let folder = self.db.current_folder(task)?.filter(|folder| {
            folder.state != FolderState::Removed
                && (folder.kind != FolderKind::InPlace || folder.committed.is_none())
        });
        let Some((evidence, folder)) = evidence.zip(folder) else { return Ok(None) };
        Ok(Some(Judged { task, evidence: evidence.id.0, work_folder: self.work_folder(&folder)? }))
    }
}
