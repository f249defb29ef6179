//! A task: the facts that handlers record about it, and what the reconciler has worked out from them.

use std::{collections::BTreeSet, path::PathBuf};

use drover_protocol::{
    Activity, Cause, Millis, Priority, Prospect, SettingKey, TaskAction, TaskId, TaskKind, TaskStatus, Time,
    Trigger, Warning,
};
use serde::{Deserialize, Serialize};

use crate::{
    AgentId, AutomationId, Batch, Delay, Following, HumanEditCheck, Landing, PostId, ProjectId, Role, RunKey,
    Tally, TeamId,
};

#[derive(Debug, Clone, PartialEq)]
pub struct TaskRow {
    pub id: TaskId,
    pub kind: TaskKind,
    pub automation: Option<AutomationId>,
    pub title: String,
    /// The title as searches match it.
    pub search: String,
    /// Goes up when the title or the body is edited.
    pub revision: i64,
    pub project: Option<ProjectId>,
    /// Which of the folders that Drover makes for it is in use, from 1.
    pub folder_number: u32,
    pub assignee: AssignedTo,
    pub role: Role,
    /// Set on a sub-task: the task that made it. On an item: its batch.
    pub parent: Option<TaskId>,
    /// Set along with `parent`: the task at the top.
    pub root: Option<TaskId>,
    /// Posts up to this id are archived.
    pub thread_after: PostId,
    pub tally: Tally,
    pub priority: Priority,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Its agents only read and propose, until the user accepts their plan.
    pub planning: bool,
    /// The task that it is another try at, which is never a try itself.
    pub try_of: Option<TaskId>,
    pub intent: Intent,
    pub alerts: BTreeSet<Alert>,
    /// What the user has been asked to open for it, oldest first. `Alert::SandboxWall` is about the last.
    pub walls: Vec<Wall>,
    /// Set from when a disk that it needs is found too full, until that has room again.
    pub low_disk: Option<LowDisk>,
    /// Oldest first.
    pub owed: Vec<Owed>,
    pub progress: Progress,
    /// The column that the user has put it in. It stands until a run starts or the work completes.
    pub chosen_status: Option<TaskStatus>,
    /// Engine errors in a row while advancing it.
    pub step_errors: u32,
    /// The run that ended last.
    pub last_run: Option<RunKey>,
    /// The run that failed last, unless a run has started since.
    pub failed_run: Option<RunKey>,
    pub pull_request: Option<String>,
    /// Set if `pull_request` is one that GitHub can be asked about.
    pub following: Option<Box<Following>>,
    /// The address of the issue that it is for.
    pub issue: Option<String>,
    pub landing: Landing,
    pub warnings: Vec<Warning>,
    pub archived: bool,
    pub deleted: bool,
    pub created_at: Time,
    pub updated_at: Time,
    pub standing: Standing,
}

/// What the reconciler has worked out for a task. It is stored so that lists and the scheduler need not work it
/// out again, and nothing else writes it.
#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    pub status: TaskStatus,
    pub activity: Activity,
    /// `None` until the task is first reconciled, as in a database that has just been upgraded.
    pub actions: Option<Vec<TaskAction>>,
    pub check_failed: bool,
    pub prospect: Prospect,
    /// What keeps the task from going on by itself.
    pub blocker: Option<Cause>,
    /// The midnight that it waits for, at the daily cap.
    pub capped_until: Option<Time>,
    /// When it must be reconciled again though nothing has touched it, on the awake clock.
    pub recheck_awake: Option<Millis>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssignedTo {
    #[default]
    Nobody,
    Agent(AgentId),
    Team(TeamId),
}

/// What the user wants of a task. Only the user changes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Go,
    /// Started runs finish, and no other starts.
    Paused,
    /// Its runs are ended, and none is made.
    Stopped,
    /// As `Stopped`, because the user works on it by hand until they hand it back.
    TakenOver,
}

/// Something that has gone wrong, which the user must acknowledge before the task goes on. The most urgent is first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alert {
    ApprovedActionUnknown,
    ApprovedActionFailed,
    StepErrors,
    CrashLoop,
    SandboxWall,
    WakeupExpired,
}

/// A path or a socket that a command of the user's needs, and that the sandbox keeps from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    pub path: String,
    /// The setting that holds the command.
    pub command: SettingKey,
}

/// A disk whose free space has fallen below the floor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LowDisk {
    /// A folder on it.
    pub folder: PathBuf,
    pub floor_bytes: u64,
}

/// Whether a task's work is complete.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// It has not begun, is under way, or has stopped short.
    Incomplete,
    /// A run has ended, and what comes of that is not decided yet. This lasts while the task waits for its other
    /// runs, for an answer or for a wake-up.
    Undecided,
    Complete,
}

/// Something that the reconciler has still to do for a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owed {
    Run(Order),
    /// Decide whether a run that did not complete is tried again. `provider_held` is whether its failure has put
    /// its provider on hold.
    FollowUp {
        run: RunKey,
        provider_held: bool,
    },
}

/// A request for a run. It stays owed until there is an agent to take it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub trigger: Trigger,
    pub origin: Origin,
    /// With none, or with one that has been archived, it is for whoever has the task.
    pub agent: Option<AgentId>,
    pub audit: bool,
    pub follows: Option<RunKey>,
    pub fresh: bool,
    pub repeats_request: bool,
    pub delay: Option<Delay>,
    pub edit_check: HumanEditCheck,
}

/// Who has asked for a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The run is made at once, whatever the task is waiting for.
    User,
    /// The run is made once the task is free to go on by itself.
    Drover,
    /// As `Drover`, and it counts as one agent waking another.
    Agent,
}

impl Order {
    /// Makes an order. A run that the user asks for starts even while someone edits its folder.
    pub fn new(origin: Origin, trigger: Trigger, agent: Option<AgentId>) -> Self {
        Self {
            trigger,
            origin,
            agent,
            audit: trigger == Trigger::Audit,
            follows: None,
            fresh: false,
            repeats_request: false,
            delay: None,
            edit_check: if origin == Origin::User { HumanEditCheck::Waived } else { HumanEditCheck::Due },
        }
    }
}

impl AssignedTo {
    pub fn agent(self) -> Option<AgentId> {
        if let Self::Agent(agent) = self { Some(agent) } else { None }
    }

    pub fn team(self) -> Option<TeamId> {
        if let Self::Team(team) = self { Some(team) } else { None }
    }
}

impl TaskRow {
    /// Returns its column on the board, with a move by the user that has not been reconciled yet.
    pub fn status(&self) -> TaskStatus {
        self.chosen_status.unwrap_or(self.standing.status)
    }

    /// Says whether it is neither closed, archived nor deleted.
    pub fn is_open(&self) -> bool {
        !self.status().is_closed() && !self.archived && !self.deleted
    }

    /// Returns the task at the top of its family, which may be itself.
    pub fn root_id(&self) -> TaskId {
        self.root.unwrap_or(self.id)
    }

    pub fn as_batch(&self) -> Option<&Batch> {
        if let Role::Batch(batch) = &self.role { Some(batch) } else { None }
    }

    /// Changes what only a batch has. For any other task it does nothing.
    pub fn update_batch(&mut self, change: impl FnOnce(&mut Batch)) {
        if let Role::Batch(batch) = &mut self.role {
            change(batch);
        }
    }

    pub fn is_batch(&self) -> bool {
        self.as_batch().is_some()
    }

    pub fn is_item(&self) -> bool {
        self.role == Role::Item
    }

    /// Returns the batch that it is an item of.
    pub fn batch_id(&self) -> Option<TaskId> {
        self.root.filter(|_| self.is_item())
    }

    pub fn orders(&self) -> impl Iterator<Item = &Order> {
        self.owed.iter().filter_map(|owed| match owed {
            Owed::Run(order) => Some(order),
            Owed::FollowUp { .. } => None,
        })
    }

    /// Adds an order, unless the same one is owed already.
    pub fn order(&mut self, order: Order) {
        if self.orders().all(|known| *known != order) {
            self.owed.push(Owed::Run(order));
        }
    }

    pub fn drop_orders(&mut self, is_dropped: impl Fn(&Order) -> bool) {
        self.owed.retain(|owed| !matches!(owed, Owed::Run(order) if is_dropped(order)));
    }
}
