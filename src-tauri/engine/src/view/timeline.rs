//! What each run was doing, and when.

use std::collections::HashMap;

use drover_model::{RunKey, RunRow, TaskRow};
use drover_protocol::{Cause, FailureReason, RunState, TaskId, Time, Timeline, TimelineRun, UsageGroup};
use drover_rules::timeline;
use drover_store::Among;

use super::View;
use crate::Result;

impl View<'_> {
    /// A batch's has the runs of its items.
    pub fn timeline(&self, task: &TaskRow) -> Result<Timeline> {
        let among = || if task.is_batch() { Among::Family(task.id) } else { Among::Task(task.id) };
        let mut runs = self.runs_on_timeline(task.id)?;
        for item in self.items(task)? {
            runs.extend(self.runs_on_timeline(item.id)?);
        }
        let count = |state| runs.iter().filter(|it| it.run.state == state).count() as u32;
        Ok(Timeline {
            total: self.totals(among())?,
            by_agent: self.usage_rows(among(), UsageGroup::Agent)?,
            by_model: self.usage_rows(among(), UsageGroup::Model)?,
            failed: count(RunState::Failed),
            cancelled: count(RunState::Cancelled),
            runs,
        })
    }

    pub(super) fn runs_on_timeline(&self, task: TaskId) -> Result<Vec<TimelineRun>> {
        let answers: HashMap<_, _> = self.db.last_answers(task)?.into_iter().collect();
        self.db.runs_of(task)?.into_iter().map(|row| self.on_timeline(row, &answers)).collect()
    }

    fn on_timeline(&self, row: RunRow, answers: &HashMap<RunKey, Option<Time>>) -> Result<TimelineRun> {
        // A run that a crash cut off is only found when Drover is back.
        let end = if row.ending().and_then(|ending| ending.reason()) == Some(FailureReason::RuntimeRecovery) {
            row.heartbeat_at
        } else {
            row.finished().map(|finished| finished.at)
        };
        let mut spans = timeline::spans(&self.db.marks(row.id)?, end);
        if let Some((end, &answered)) = spans.last().and_then(|last| last.to).zip(answers.get(&row.id))
            && answered.is_none_or(|at| at > end)
        {
            spans.push(timeline::span(Cause::Parked, end, answered));
        }
        Ok(TimelineRun { run: self.run(row)?, spans })
    }
}
