use std::collections::HashMap;

use drover_model::{RunKey, RunRow};
use drover_protocol::{Cause, FailureReason, RunState, TaskId, Time, Timeline, TimelineRun, UsageGroup};
use drover_rules::timeline;
use drover_store::Among;

use super::View;
use crate::Result;

impl View<'_> {
    pub fn timeline(&self, task: TaskId) -> Result<Timeline> {
        let answers: HashMap<_, _> = self.db.last_answers(task)?.into_iter().collect();
        let rows = self.db.runs_of(task)?;
        let count = |state| rows.iter().filter(|run| run.phase.state() == state).count() as u32;
        Ok(Timeline {
            total: self.totals(Among::Task(task))?,
            by_agent: self.usage_rows(Among::Task(task), UsageGroup::Agent)?,
            by_model: self.usage_rows(Among::Task(task), UsageGroup::Model)?,
            failed: count(RunState::Failed),
            cancelled: count(RunState::Cancelled),
            runs: rows.into_iter().map(|row| self.on_timeline(row, &answers)).collect::<Result<_>>()?,
        })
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
