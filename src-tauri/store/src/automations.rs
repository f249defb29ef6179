//! Automations and their firings.

use std::collections::BTreeMap;

use drover_model::{AssignedTo, AutomationId, LabelTrigger, ProjectId};
use drover_protocol::{
    AutomationMode, FiringResult, FiringSource, PausedBy, Priority, SettingKey, SkipReason, TaskId, Time,
};

use crate::{Db, Json, Result};

record! {
    #[derive(Default)]
    pub struct AutomationRow in "automations" {
        pub id: AutomationId,
        pub name: String,
        pub key: String,
        pub project: Option<ProjectId>,
        pub assignee: Json<AssignedTo>,
        pub mode: AutomationMode,
        pub model: Option<String>,
        pub effort: Option<String>,
        pub priority: Priority,
        pub settings: Json<BTreeMap<SettingKey, String>>,
        pub cron: Option<String>,
        pub zone: Option<String>,
        pub next_at: Option<Time>,
        pub planned_at: Time,
        /// The last part of its webhook's URL.
        pub hook: Option<String>,
        pub secret: Option<String>,
        pub watch: Option<String>,
        pub label: Option<Json<LabelTrigger>>,
        /// The triggers that the host has reported on, each with its fault if it has one.
        pub listening: Json<BTreeMap<FiringSource, Option<String>>>,
        pub paused: Option<PausedBy>,
        /// When it last came to need the user.
        pub troubled_at: Time,
        pub counted_after: i64,
        pub removed: bool,
    }
}

record! {
    pub struct FiringRow in "firings" {
        pub id: i64,
        pub automation: AutomationId,
        pub at: Time,
        pub source: FiringSource,
        pub slot: Option<Time>,
        /// Set only if the call made a task, so that one which did not can be sent again.
        pub idempotency_key: Option<String>,
        pub task: Option<TaskId>,
        pub result: FiringResult,
        pub skipped: Option<SkipReason>,
        pub message: String,
    }
}

impl Db {
    pub fn automations(&self) -> Result<Vec<AutomationRow>> {
        self.all("WHERE NOT removed ORDER BY key", ())
    }

    pub fn prompt(&self, automation: AutomationId) -> Result<String> {
        self.value("SELECT prompt FROM automations WHERE id = ?", [automation])
    }

    pub fn set_prompt(&self, automation: AutomationId, text: &str) -> Result<()> {
        self.execute("UPDATE automations SET prompt = ? WHERE id = ?", (text, automation)).map(drop)
    }

    /// Newest first.
    pub fn firings(&self, automation: AutomationId, limit: u32) -> Result<Vec<FiringRow>> {
        self.all("WHERE automation = ? ORDER BY id DESC LIMIT ?", (automation, limit))
    }

    /// Newest first.
    pub fn firings_with(
        &self,
        automation: AutomationId,
        result: FiringResult,
        limit: u32,
    ) -> Result<Vec<FiringRow>> {
        self.all("WHERE automation = ? AND result = ? ORDER BY id DESC LIMIT ?", (automation, result, limit))
    }

    pub fn last_unskipped_firing(&self, automation: AutomationId) -> Result<Option<FiringRow>> {
        self.first("WHERE automation = ? AND result != 'skipped' ORDER BY id DESC", [automation])
    }

    pub fn firing_of(&self, task: TaskId) -> Result<Option<FiringRow>> {
        self.first("WHERE task = ?", [task])
    }

    pub fn firing_for_slot(&self, automation: AutomationId, slot: Time) -> Result<Option<FiringRow>> {
        self.first("WHERE automation = ? AND slot = ?", (automation, slot))
    }

    pub fn firing_by_key(&self, automation: AutomationId, key: &str) -> Result<Option<FiringRow>> {
        self.first("WHERE automation = ? AND idempotency_key = ?", (automation, key))
    }

    /// How many firings have failed since the last that completed.
    pub fn failures_in_a_row(&self, automation: &AutomationRow) -> Result<u32> {
        self.value(
            "SELECT count(*) FROM firings WHERE automation = ?1 AND result = 'failed' AND id > max(?2,
                 (SELECT coalesce(max(id), 0) FROM firings WHERE automation = ?1 AND result = 'completed'))",
            (automation.id, automation.counted_after),
        )
    }

    pub fn prune_skipped(&self, automation: AutomationId, kept: u32) -> Result<()> {
        let sql = "DELETE FROM firings WHERE id IN (SELECT id FROM firings
                   WHERE automation = ? AND result = 'skipped' AND idempotency_key IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?)";
        self.execute(sql, (automation, kept)).map(drop)
    }

    pub fn remove_firings(&self, automation: AutomationId) -> Result<()> {
        self.execute("DELETE FROM firings WHERE automation = ?", [automation]).map(drop)
    }
}
