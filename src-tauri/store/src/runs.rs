use drover_protocol::{
    Canceller, Cause, FailureReason, Millis, RunId, RunState, TaskId, Time, Trigger,
    session::{Failure, Session},
    tally::{Look, Said},
};
use serde::{Deserialize, Serialize};

use crate::{Db, Json, Result};

/// Why a run did not complete.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Failed(Failure),
    Cancelled(Canceller),
}

impl Ending {
    pub fn reason(&self) -> FailureReason {
        match self {
            Self::Failed(failure) => failure.reason,
            Self::Cancelled(_) => FailureReason::Cancelled,
        }
    }
}

/// How far a started run has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Its folder is being made or checkpointed.
    Preparing,
    /// The set-up command is running.
    SettingUp,
    /// Its CLI has been launched.
    Working,
    /// Its processes are gone, and it ends this way once its folder is checkpointed.
    Saving(Option<Ending>),
    /// Its agent has completed, and the check command is running.
    Checking,
}

record! {
    pub struct RunRow in "runs" {
        pub id: i64,
        pub uuid: RunId,
        pub task: TaskId,
        pub agent: i64,
        pub runtime: i64,
        pub trigger: Trigger,
        pub state: RunState,
        pub attempt: u32,
        /// The agent that it was taken from.
        pub stands_in_for: Option<i64>,
        /// It judges a claim of done, in a session of its own, and may change nothing.
        pub audit: bool,
        /// It is a run of an Ask, so it holds no folder. Set when it is claimed.
        pub read_only: bool,
        pub look: Json<Look>,
        pub said: Json<Said>,
        pub follows: Option<i64>,
        /// It must not resume a session.
        pub fresh: bool,
        /// When a deferred run is due, and why it waits.
        pub start_at: Option<Time>,
        pub start_cause: Option<Cause>,
        /// Its place in the line for a folder.
        pub ticket: Option<i64>,
        pub folder: Option<String>,
        /// The row of the folder that `folder` is, or is in.
        pub site: Option<i64>,
        pub stage: Json<Stage>,
        pub files_changed: Option<u32>,
        pub session: Option<Json<Session>>,
        pub resumed: bool,
        pub answered: bool,
        /// The task's revision and the last post that its prompt covered.
        pub told_revision: i64,
        pub told_post: i64,
        /// A hash of the brief that it was launched with.
        pub told_brief: Option<i64>,
        /// Set while it is being ended, and kept once it has failed or been cancelled.
        pub ending: Option<Json<Ending>>,
        pub events: u32,
        pub event_bytes: i64,
        pub tool_in_flight: bool,
        pub usage_partial: bool,
        pub created_at: Time,
        pub started_at: Option<Time>,
        pub heartbeat_at: Option<Time>,
        pub finished_at: Option<Time>,
        pub queued_awake: Millis,
        pub started_awake: Millis,
        pub heartbeat_awake: Millis,
        pub useful_awake: Millis,
        /// Since when it has been at a gate. When it goes on, the readings above move up by the wait.
        pub gated_awake: Option<Millis>,
        /// The ids of its permission requests that are with the policy, and that the CLI still waits on.
        pub judging: Json<Vec<String>>,
        pub working_ms: Millis,
    }
}

impl RunRow {
    /// How long a started run has worked.
    pub fn worked(&self, awake: Millis) -> Millis {
        self.gated_awake.unwrap_or(awake) - self.started_awake
    }

    /// The folder that it has to itself once it has started.
    pub fn held_folder(&self) -> Option<&std::path::Path> {
        self.folder.as_ref().filter(|_| !self.read_only).map(std::path::Path::new)
    }

    pub fn queued(
        uuid: RunId,
        task: TaskId,
        agent: &crate::AgentRow,
        trigger: Trigger,
        at: Time,
        awake: Millis,
    ) -> Self {
        Self {
            id: 0,
            uuid,
            task,
            agent: agent.id,
            runtime: agent.runtime,
            trigger,
            state: RunState::Queued,
            attempt: 1,
            stands_in_for: None,
            audit: trigger == Trigger::Audit,
            read_only: false,
            look: Json::default(),
            said: Json::default(),
            follows: None,
            fresh: false,
            start_at: None,
            start_cause: None,
            ticket: None,
            folder: None,
            site: None,
            stage: Json(Stage::Preparing),
            files_changed: None,
            session: None,
            resumed: false,
            answered: false,
            told_revision: 0,
            told_post: 0,
            told_brief: None,
            ending: None,
            events: 0,
            event_bytes: 0,
            tool_in_flight: false,
            usage_partial: false,
            created_at: at,
            started_at: None,
            heartbeat_at: None,
            finished_at: None,
            queued_awake: awake,
            started_awake: 0,
            heartbeat_awake: 0,
            useful_awake: 0,
            gated_awake: None,
            judging: Json::default(),
            working_ms: 0,
        }
    }
}

impl Db {
    pub fn run(&self, uuid: &RunId) -> Result<Option<RunRow>> {
        self.first("WHERE uuid = ?", [uuid])
    }

    /// At most two, which is enough to tell a unique prefix from an ambiguous one.
    pub fn runs_by_prefix(&self, prefix: &str) -> Result<Vec<RunRow>> {
        self.all(
            "WHERE uuid >= ?1 AND uuid < ?1 || '~' AND NOT (SELECT deleted FROM tasks WHERE id = task) LIMIT 2",
            [prefix],
        )
    }

    /// Oldest first.
    pub fn runs_of(&self, task: TaskId) -> Result<Vec<RunRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    /// Oldest first.
    pub fn unfinished_runs(&self) -> Result<Vec<RunRow>> {
        self.all("INDEXED BY runs_unfinished WHERE finished_at IS NULL ORDER BY id", ())
    }

    pub fn unfinished_runs_of(&self, task: TaskId) -> Result<Vec<RunRow>> {
        self.all("INDEXED BY runs_unfinished WHERE finished_at IS NULL AND task = ? ORDER BY id", [task])
    }

    /// The runs that hold a folder.
    pub fn started_runs(&self) -> Result<Vec<RunRow>> {
        self.all("INDEXED BY runs_unfinished WHERE finished_at IS NULL AND started_at IS NOT NULL", ())
    }

    /// The agent's last finished run on the task in which the model answered.
    pub fn last_answered_run(&self, task: TaskId, agent: i64) -> Result<Option<RunRow>> {
        self.first(
            "WHERE task = ? AND agent = ? AND answered AND NOT audit AND finished_at IS NOT NULL ORDER BY id DESC",
            (task, agent),
        )
    }

    /// The last run on the task, audits aside, in which the model answered.
    pub fn last_worked_run(&self, task: TaskId) -> Result<Option<RunRow>> {
        self.first("WHERE task = ? AND answered AND NOT audit AND finished_at IS NOT NULL ORDER BY started_at DESC, id DESC", [task])
    }

    /// The last sign of life of any of its runs.
    pub fn task_pulse(&self, task: TaskId) -> Result<Option<Time>> {
        self.value("SELECT max(heartbeat_at) FROM runs WHERE task = ?", [task])
    }

    /// The last run of the session that the agent's next run on the task can resume.
    pub fn session_run(&self, task: TaskId, agent: i64) -> Result<Option<RunRow>> {
        self.first("WHERE id = (SELECT run FROM sessions WHERE task = ? AND agent = ?)", (task, agent))
    }

    /// Whether a later run of the same agent on the task was launched with a brief other than this one.
    pub fn sent_other_brief_since(&self, run: &RunRow, hash: i64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM runs
                   WHERE task = ? AND agent = ? AND id > ? AND NOT audit AND told_brief != ?)";
        self.value(sql, (run.task, run.agent, run.id, hash))
    }

    pub fn keep_session(&self, run: &RunRow) -> Result<()> {
        self.execute("REPLACE INTO sessions VALUES (?, ?, ?)", (run.task, run.agent, run.id)).map(drop)
    }

    pub fn drop_sessions(&self, task: TaskId) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE task = ?", [task]).map(drop)
    }

    pub fn drop_session(&self, task: TaskId, agent: i64) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE task = ? AND agent = ?", (task, agent)).map(drop)
    }
}
