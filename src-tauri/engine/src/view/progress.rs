//! How much of its caps a task has used.

use drover_model::{RunRow, TaskRow};
use drover_protocol::{MINUTE, TaskId};
use drover_rules::{
    caps::{self, Cap, Gauge},
    task::blockers::{self, Blocker},
};
use drover_store::Owner;

use super::View;
use crate::Result;

impl View<'_> {
    pub fn daily_cap(&self) -> Result<Option<Gauge>> {
        let Some(limit) = self.settings(Owner::default())?.daily_spend_usd() else { return Ok(None) };
        let used = self.db.spent_during(self.today()?)?;
        Ok(Some(Gauge { cap: Cap::DailySpend, used: used.usd, limit, guessed: used.assumed }))
    }

    pub fn root_of(&self, task: &TaskRow) -> Result<TaskRow> {
        Ok(task.root.map_or_else(|| Ok(task.clone()), |root| self.db.get(root))?)
    }

    /// Lists the active runs of a task and its sub-tasks.
    pub fn family_at_work(&self, root: TaskId) -> Result<Vec<RunRow>> {
        let mut family = Vec::new();
        for run in self.db.active_runs()? {
            if self.db.get::<TaskRow>(run.task)?.root_id() == root {
                family.push(run);
            }
        }
        Ok(family)
    }

    /// Measures the caps that are set on spend, tokens and time. They apply to every task, and interrupt a run.
    pub fn budgets(&self, task: &TaskRow) -> Result<Vec<Gauge>> {
        let root = self.root_of(task)?;
        let settings = self.settings(Owner::from(&root))?;
        let mut budgets = Vec::new();
        if let Some(limit) = settings.max_spend_usd() {
            let used = self.db.used_by_family(root.id)?;
            budgets.push(Gauge { cap: Cap::Spend, used: used.usd, limit, guessed: used.assumed });
        }
        if let Some(batch) = root.as_batch().filter(|_| task.is_item())
            && let Some(limit) =
                self.settings(task.into())?.max_item_spend_usd(settings.max_spend_usd(), batch.items)
        {
            let used = self.db.used_by_family(task.id)?;
            budgets.push(Gauge { cap: Cap::ItemSpend, used: used.usd, limit, guessed: used.assumed });
        }
        if let Some(limit) = settings.max_tokens() {
            budgets.push(Gauge {
                cap: Cap::Tokens,
                used: self.db.used_by_family(root.id)?.tokens,
                limit,
                guessed: false,
            });
        }
        if let Some(limit) = settings.max_runtime_minutes() {
            let so_far = |run: &RunRow| {
                run.active().zip(self.awake).map_or(run.working_ms, |(active, awake)| active.worked(awake))
            };
            let worked = self.db.worked_by_family(root.id)?
                + self.family_at_work(root.id)?.iter().map(so_far).sum::<i64>();
            budgets.push(Gauge {
                cap: Cap::WorkingTime,
                used: worked as f64 / MINUTE as f64,
                limit,
                guessed: false,
            });
        }
        if settings.daily_spend_usd().is_some() {
            budgets.extend(self.daily_cap()?);
        }
        Ok(budgets)
    }

    pub fn caps(&self, task: &TaskRow) -> Result<Vec<Gauge>> {
        Ok([self.budgets(task)?, caps::of_loop(&task.tally, &self.settings(task.into())?)].concat())
    }

    /// Says whether the task is paused by something that its tally counts.
    pub fn is_at_loop_limit(&self, task: &TaskRow) -> Result<bool> {
        Ok(matches!(
            blockers::foremost(&self.snapshot(task.clone())?),
            Some(Blocker::Streak(_) | Blocker::Cap(Gauge { cap: Cap::Iterations | Cap::Reopenings, .. }))
        ))
    }
}
