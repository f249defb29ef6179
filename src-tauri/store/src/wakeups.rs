use drover_model::{RunKey, WakeupId};
use drover_protocol::{Condition, TaskId, Time};

use crate::{Db, Json, Result};

record! {
    pub struct WakeupRow in "wakeups" {
        pub id: WakeupId,
        pub task: TaskId,
        /// The run whose agent set it.
        pub run: Option<RunKey>,
        pub condition: Json<Condition>,
        pub note: String,
        pub times_left: u32,
        pub expires_at: Time,
        /// `expires_at` is its agent's own time limit, at which it wakes the agent rather than the user.
        pub has_time_limit: bool,
        /// When it fires, or when its command is next tried.
        pub due_at: Option<Time>,
        /// Its condition held at the last poll, so it has to stop holding before it counts again.
        pub held: bool,
        /// What has happened, while the task is not yet free to hear of it.
        pub met: Option<String>,
        /// Its command is running.
        pub trying: bool,
        pub tries: u32,
        pub last_try: Option<String>,
    }
}

impl Db {
    pub fn wakeup(&self, id: WakeupId) -> Result<Option<WakeupRow>> {
        self.first("WHERE id = ?", [id])
    }

    /// Oldest first.
    pub fn wakeups(&self) -> Result<Vec<WakeupRow>> {
        self.all("ORDER BY id", ())
    }

    /// Returns those whose task goes on without the user.
    pub fn live_wakeups(&self) -> Result<Vec<WakeupRow>> {
        self.all("WHERE (SELECT blocker FROM tasks WHERE tasks.id = task) IS NULL", ())
    }

    /// Oldest first.
    pub fn wakeups_of(&self, task: TaskId) -> Result<Vec<WakeupRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    pub fn remove_wakeup(&self, id: WakeupId) -> Result<()> {
        self.execute("DELETE FROM wakeups WHERE id = ?", [id]).map(drop)
    }
}
