//! How much of its caps a task has used, and the evidence on it.

use drover_protocol::{CapUse, Evidence, Hold, MINUTE, SettingKey, TaskId};
use drover_rules::caps;
use drover_store::{Owner, RunRow, TaskRow};

use super::View;
use crate::Result;

impl View<'_> {
    pub fn daily_cap(&self) -> Result<Option<CapUse>> {
        let Some(limit) = self.settings(Owner::default())?.number(SettingKey::DailySpendUsd) else {
            return Ok(None);
        };
        let used = self.db.spent_during(self.today()?)?;
        Ok(Some(caps::usage(SettingKey::DailySpendUsd, used.usd, limit, used.assumed)))
    }

    pub fn root_of(&self, task: &TaskRow) -> Result<TaskRow> {
        Ok(task.root.map_or_else(|| Ok(task.clone()), |root| self.db.get(root))?)
    }

    /// The started runs of a task and its sub-tasks.
    pub fn family_at_work(&self, root: TaskId) -> Result<Vec<RunRow>> {
        let mut family = Vec::new();
        for run in self.db.started_runs()? {
            if self.db.get::<TaskRow>(run.task)?.root.unwrap_or(run.task) == root {
                family.push(run);
            }
        }
        Ok(family)
    }

    /// The caps that are set on spend, tokens and time.
    pub fn budgets(&self, task: &TaskRow) -> Result<Vec<(Hold, CapUse)>> {
        let root = self.root_of(task)?;
        let settings = self.settings(Owner::from(&root))?;
        let mut budgets = Vec::new();
        for (hold, key) in caps::BUDGETS {
            let Some(limit) = settings.number(key) else { continue };
            let cap = match key {
                SettingKey::DailySpendUsd => self.daily_cap()?,
                SettingKey::MaxTokens => {
                    Some(caps::usage(key, self.db.used_by_family(root.id)?.tokens, limit, false))
                }
                SettingKey::MaxRuntimeMin => {
                    let so_far = |run: &RunRow| self.awake.map_or(run.working_ms, |awake| run.worked(awake));
                    let worked = self.db.worked_by_family(root.id)?
                        + self.family_at_work(root.id)?.iter().map(so_far).sum::<i64>();
                    Some(caps::usage(key, worked as f64 / MINUTE as f64, limit, false))
                }
                _ => self
                    .db
                    .used_by_family(root.id)
                    .map(|used| Some(caps::usage(key, used.usd, limit, used.assumed)))?,
            };
            budgets.extend(cap.map(|cap| (hold, cap)));
        }
        Ok(budgets)
    }

    pub fn caps(&self, task: &TaskRow) -> Result<Vec<(Hold, CapUse)>> {
        Ok([self.budgets(task)?, caps::of_loop(&task.tally, &self.settings(task.into())?)].concat())
    }

    /// The cap that has paused the task, unless it has been raised since.
    pub fn cap_in_the_way(&self, task: &TaskRow) -> Result<Option<CapUse>> {
        if task.hold.and_then(caps::key_of).is_none() {
            return Ok(None);
        }
        let cap = self.caps(task)?.into_iter().find(|(hold, _)| Some(*hold) == task.hold);
        Ok(cap.map(|(_, cap)| cap).filter(caps::is_reached))
    }

    pub fn evidence(&self, task: TaskId) -> Result<Vec<Evidence>> {
        let shown = |row: drover_store::EvidenceRow| {
            let run = self.db.get::<RunRow>(row.run)?.uuid;
            Ok(Evidence {
                kind: row.kind,
                passed: row.passed,
                at: row.at,
                run,
                by: row.source,
                text: row.text,
            })
        };
        self.db.evidence(task)?.into_iter().map(shown).collect()
    }
}
