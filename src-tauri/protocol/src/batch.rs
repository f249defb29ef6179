//! A batch: a task with a branch of its own, on which the engine lands the work of its items.

use std::collections::BTreeMap;

use crate::{AddTask, Evidence, SettingKey, Span, Spend, Task, TaskId, Time};

codes! {
    /// Where a task's work stands, as its batch and the tasks that come after it see that.
    pub enum Prospect {
        /// It goes on by itself.
        Moving = "moving",
        /// It waits for the user, or for a task that does.
        Stuck = "stuck",
        Failed = "failed",
        /// It is complete in the user's own folder, and not committed.
        InPlace = "in_place",
        /// It is on its batch's branch, which has not been merged since.
        OnBatchBranch = "on_batch_branch",
        Landed = "landed",
        /// It was closed, archived or deleted without landing.
        Dropped = "dropped",
    }
}

plain! {
    #[derive(Default)]
    pub struct BacklogItem {
        pub title: String,
        pub body: String,
        /// The items that must land first, by their places in the list, from 0.
        pub after: Vec<u32>,
        /// The address of the issue that it is for.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub issue: Option<String>,
        /// Its number in the list that was read, in which ticked items count too. It is only for showing.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub number: Option<u32>,
    }

    #[derive(Default)]
    pub struct Backlog {
        pub title: Option<String>,
        /// What the list says before its first item. Every item's agent is told it.
        pub introduction: String,
        pub items: Vec<BacklogItem>,
        /// How many items were ticked, and so are left out.
        pub skipped: u32,
    }

    /// Reads a list in Markdown. A cycle or an unknown name is refused with its line.
    pub struct ReadBacklog {
        pub text: String,
    }

    /// Says what a batch of this many items would run with. It makes nothing.
    #[ts(optional_fields)]
    pub struct PreviewBatch {
        /// A project's name, or the path of a folder that may not be in a project yet.
        pub project: String,
        pub items: u32,
        pub settings: Option<BTreeMap<SettingKey, String>>,
    }

    #[derive(Default)]
    pub struct BatchPreview {
        /// For all of its items together. Null if it is off.
        pub max_spend_usd: Option<f64>,
        pub max_item_spend_usd: Option<f64>,
        /// As the settings have them.
        pub check_command: Option<String>,
        pub setup_command: Option<String>,
        /// What the project's files suggest, where no setting says anything. They apply only if they are set.
        pub found_check: Option<String>,
        pub found_setup: Option<String>,
    }

    /// Makes the batch and its items, or nothing. The check runs on the base before any item starts.
    pub struct AddBatch {
        /// Its body is the list's introduction. Its assignee, model, settings and start time are for every item.
        pub batch: AddTask,
        pub items: Vec<BacklogItem>,
    }

    /// Adds an Ask whose result is a list for `ReadBacklog`.
    pub struct PlanBatch {
        pub goal: String,
        /// Says where, and by whom. Its title and body are not used.
        pub ask: AddTask,
    }

    /// How a batch's items stand.
    #[derive(Default, Copy)]
    pub struct BatchProgress {
        pub items: u32,
        pub moving: u32,
        /// Those that need the user, or that wait for one that does.
        pub stuck: u32,
        pub landed: u32,
        /// Those of `landed` that a merge of the batch would bring.
        pub unmerged: u32,
        pub dropped: u32,
    }

    /// The commit that an item's work became on its batch's branch.
    pub struct LandedCommit {
        pub commit: String,
        pub at: Time,
        pub files: u32,
        pub added: u32,
        pub removed: u32,
    }

    pub struct ItemReport {
        /// It has the item's warnings and cost, and its activity says why it has not landed.
        pub task: Task,
        /// One line of what its agent said of the work.
        pub summary: Option<String>,
        /// One, unless it was asked for more after it had landed.
        pub commits: Vec<LandedCommit>,
        /// The latest check and audit, without their text.
        pub evidence: Vec<Evidence>,
        /// How often a conflict or a red check sent it back to its agent.
        pub hand_backs: u32,
        /// The items that come after it, however indirectly, and that have not been dropped.
        pub dependants: Vec<TaskId>,
        /// Its runs' work and waits, in order. The time before it first started is left out.
        pub spans: Vec<Span>,
    }

    /// A night, from the records. Each item is in one of the lists.
    pub struct BatchReport {
        pub needs_you: Vec<ItemReport>,
        /// The riskiest first.
        pub landed: Vec<ItemReport>,
        /// Those that were dropped, that wait for another item, or that are still at work.
        pub not_landed: Vec<ItemReport>,
        /// The ends of its timeline.
        pub from: Time,
        pub to: Time,
    }

    /// What has happened since `MarkSeen`.
    pub struct GetNews {}

    /// Records that the user has looked at Needs you.
    pub struct MarkSeen {}

    #[derive(Default)]
    pub struct News {
        /// Null if the user has never looked. The news then covers a day.
        pub since: Option<Time>,
        /// The open batches in which something has happened, newest first. Their items are not counted below.
        pub batches: Vec<Task>,
        pub completed: u32,
        pub failed: u32,
        /// Of the runs that have started since.
        #[serde(flatten)]
        pub spend: Spend,
    }
}

impl Prospect {
    pub fn has_landed(self) -> bool {
        matches!(self, Self::OnBatchBranch | Self::Landed)
    }
}

impl BatchProgress {
    /// Returns how many items may still land.
    pub fn open(self) -> u32 {
        self.moving + self.stuck
    }
}
