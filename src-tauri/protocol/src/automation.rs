//! Work that starts itself. An automation goes by its name, in any letter case.

use std::collections::BTreeMap;

use crate::{Assignee, Place, Priority, SettingKey, Spend, TaskId, Time};

codes! {
    #[derive(Default)]
    pub enum AutomationMode {
        #[default]
        CreateTask = "create_task",
        /// The task stays off the board, and is never retried.
        RunOnly = "run_only",
    }

    pub enum PausedBy {
        User = "user",
        Failures = "failures",
    }

    pub enum FiringSource {
        Schedule = "schedule",
        Webhook = "webhook",
        Files = "files",
        Label = "label",
        Manual = "manual",
    }

    pub enum FiringResult {
        /// Its task is moving, or is waiting for the user to let it go on.
        Active = "active",
        Completed = "completed",
        Failed = "failed",
        Stopped = "stopped",
        Skipped = "skipped",
    }

    pub enum SkipReason {
        StillActive = "still_active",
        /// The machine was asleep or Drover was closed, and a later slot has fired instead.
        Missed = "missed",
        /// A webhook call had the idempotency key of an earlier one.
        Repeat = "repeat",
        Paused = "paused",
        /// The label was set by someone without write access.
        Stranger = "stranger",
    }
}

plain! {
    pub struct Schedule {
        pub cron: String,
        pub zone: String,
        /// Such as "On weekdays at 09:00".
        pub words: String,
    }

    pub struct Automation {
        pub name: String,
        pub prompt: String,
        /// An agent or a team.
        pub assignee: String,
        pub project: Option<String>,
        pub mode: AutomationMode,
        pub model: Option<String>,
        pub effort: Option<String>,
        pub priority: Priority,
        pub settings: BTreeMap<SettingKey, String>,
        pub attachments: Vec<crate::Attachment>,
        pub schedule: Option<Schedule>,
        /// The URL to POST to.
        pub webhook: Option<String>,
        /// A glob within the project.
        pub watch: Option<String>,
        /// A label on the issues of the project's repository.
        pub label: Option<String>,
        pub paused: Option<PausedBy>,
        pub next_at: Option<Time>,
        /// Which of its webhook, its file trigger and its label are at work.
        pub listening: Vec<FiringSource>,
        /// Why one of them is not.
        pub problem: Option<String>,
        /// The latest firing that was not skipped.
        pub last: Option<Firing>,
    }

    pub struct SavedAutomation {
        #[serde(flatten)]
        pub automation: Automation,
        /// The webhook's secret, if it has just been made. Only its hash is kept.
        pub secret: Option<String>,
    }

    pub struct Firing {
        pub id: i64,
        pub at: Time,
        pub source: FiringSource,
        /// The scheduled time that it is for.
        pub slot: Option<Time>,
        pub task: Option<TaskId>,
        pub result: FiringResult,
        pub skipped: Option<SkipReason>,
        pub message: String,
        /// The start of the last thing that its agent posted.
        pub summary: Option<String>,
        pub spend: Option<Spend>,
    }

    /// What is left out stays as it is.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct AutomationFields {
        pub prompt: Option<String>,
        pub assignee: Option<Assignee>,
        pub place: Option<Place>,
        pub mode: Option<AutomationMode>,
        /// Empty is the agent's.
        pub model: Option<String>,
        pub effort: Option<String>,
        pub priority: Option<Priority>,
        /// Replaces all of them.
        pub settings: Option<BTreeMap<SettingKey, String>>,
        /// Replaces all of them.
        pub attachments: Option<Vec<crate::Attachment>>,
        /// Five fields. Empty is no schedule.
        pub cron: Option<String>,
        /// An IANA name. A first schedule needs one.
        pub zone: Option<String>,
        /// True also replaces the secret of a webhook that is already on.
        pub webhook: Option<bool>,
        /// Empty is no file trigger.
        pub watch: Option<String>,
        /// Empty is no label trigger.
        pub label: Option<String>,
    }

    pub struct AddAutomation {
        pub name: String,
        #[serde(flatten)]
        pub fields: AutomationFields,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct EditAutomation {
        pub automation: String,
        pub name: Option<String>,
        pub paused: Option<bool>,
        #[serde(flatten)]
        pub fields: AutomationFields,
    }

    /// Its tasks stay.
    pub struct RemoveAutomation {
        pub automation: String,
    }

    /// Fires it now, even if it is paused.
    pub struct RunAutomation {
        pub automation: String,
    }

    pub struct ListAutomations {}

    pub struct GetAutomation {
        pub automation: String,
    }

    /// Newest first.
    #[ts(optional_fields)]
    pub struct ListFirings {
        pub automation: String,
        pub limit: Option<u32>,
    }

    #[ts(optional_fields)]
    pub struct PreviewSchedule {
        pub cron: String,
        pub zone: String,
        /// Left out, it is now.
        pub from: Option<Time>,
        pub count: u32,
    }

    pub struct SchedulePreview {
        #[serde(flatten)]
        pub schedule: Schedule,
        pub coming: Vec<Time>,
    }
}
