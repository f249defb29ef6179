//! A task's posts and its event history.

use drover_model::{AgentId, PostId, RunKey, RunRow};
use drover_protocol::{
    ActivityState, Author, Delivery, HistoryKind, PostKind, Reason, RunId, TaskId, Time, Timing,
};

use crate::{Db, Json, Result};

record! {
    pub struct PostRow in "posts" {
        pub id: PostId,
        pub task: TaskId,
        pub at: Time,
        pub author: Author,
        pub agent: Option<AgentId>,
        pub run: Option<RunKey>,
        pub kind: Option<PostKind>,
        pub delivery: Option<Delivery>,
        /// The agent that a message is for.
        pub recipient: Option<AgentId>,
        pub timing: Option<Timing>,
        /// The run for this waiting message has failed or been stopped, so it calls for no other.
        pub set_aside: bool,
        pub text: String,
    }
}

impl PostRow {
    /// A message that the task's next run is to carry.
    pub fn by_user(task: TaskId, at: Time, text: String) -> Self {
        let (author, delivery) = (Author::User, Some(Delivery::Waiting));
        Self {
            id: PostId::default(),
            task,
            at,
            author,
            agent: None,
            run: None,
            kind: None,
            delivery,
            recipient: None,
            timing: None,
            set_aside: false,
            text,
        }
    }

    pub fn by_agent(run: &RunRow, at: Time, text: String) -> Self {
        Self { author: Author::Agent, agent: Some(run.agent), ..Self::by_drover(run, at, text) }
    }

    pub fn by_drover(run: &RunRow, at: Time, text: String) -> Self {
        Self { run: Some(run.id), ..Self::on(run.task, at, text) }
    }

    /// By Drover, about no run.
    pub fn on(task: TaskId, at: Time, text: String) -> Self {
        Self { author: Author::Drover, delivery: None, ..Self::by_user(task, at, text) }
    }
}

record! {
    pub struct HistoryRow in "history" {
        pub id: i64,
        pub task: TaskId,
        pub at: Time,
        pub kind: HistoryKind,
        pub state: Option<ActivityState>,
        pub reason: Option<Json<Reason>>,
        pub run: Option<RunId>,
        pub message: String,
    }
}

impl Db {
    pub fn posts(&self, task: TaskId) -> Result<Vec<PostRow>> {
        self.all("WHERE task = ? ORDER BY id", [task])
    }

    pub fn last_post_id(&self, task: TaskId) -> Result<PostId> {
        self.value("SELECT coalesce(max(id), 0) FROM posts WHERE task = ?", [task])
    }

    /// By the user or an agent.
    pub fn last_word(&self, task: TaskId, after: PostId) -> Result<Option<PostRow>> {
        self.first("WHERE task = ? AND id > ? AND author != 'drover' ORDER BY id DESC", (task, after))
    }

    /// Not an auditor's, which says nothing of the work.
    pub fn last_agent_post(&self, task: TaskId) -> Result<Option<PostRow>> {
        let clause = "WHERE task = ? AND agent IS NOT NULL \
                      AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = posts.run AND runs.audit) ORDER BY id DESC";
        self.first(clause, [task])
    }

    /// What the run's agent has posted, oldest first.
    pub fn posts_of_run(&self, run: &RunRow) -> Result<Vec<PostRow>> {
        self.all("WHERE task = ? AND run = ? AND author = 'agent' ORDER BY id", (run.task, run.id))
    }

    /// The newest posts after `after` that agents are told of, oldest first. The user's have a `limit` of their
    /// own, so that a long loop's posts never crowd out what was asked for.
    pub fn posts_to_recap(&self, task: TaskId, after: PostId, limit: u32) -> Result<Vec<PostRow>> {
        let newest = |whose| {
            format!(
                "id IN (SELECT id FROM posts WHERE task = ?1 AND id > ?2 AND {whose} ORDER BY id DESC LIMIT ?3)"
            )
        };
        let (any, users) = (newest("(author != 'drover' OR kind IS NOT NULL)"), newest("author = 'user'"));
        self.all(&format!("WHERE {any} OR {users} ORDER BY id"), (task, after, limit))
    }

    /// Returns each waiting message's recipient and whether it is set aside, oldest first.
    pub fn waiting_messages(&self, task: TaskId) -> Result<Vec<(Option<AgentId>, bool)>> {
        let sql = "SELECT recipient, set_aside FROM posts INDEXED BY posts_waiting
                   WHERE task = ? AND delivery = 'waiting' ORDER BY id";
        self.rows(sql, [task], |row| row.try_into())
    }

    pub fn set_messages_aside(&self, task: TaskId, aside: bool) -> Result<()> {
        let sql =
            "UPDATE posts INDEXED BY posts_waiting SET set_aside = ? WHERE task = ? AND delivery = 'waiting'";
        self.execute(sql, (aside, task)).map(drop)
    }

    /// Leaves the messages that were waiting for this agent to whoever has the task.
    pub fn unaddress_messages(&self, task: TaskId, agent: AgentId) -> Result<()> {
        let sql = "UPDATE posts INDEXED BY posts_waiting SET recipient = NULL
                   WHERE task = ? AND delivery = 'waiting' AND recipient = ?";
        self.execute(sql, (task, agent)).map(drop)
    }

    /// Gives a run the task's waiting messages, but for those whose agent has a run of its own to come.
    /// Returns all that it carries.
    pub fn claim_messages(&self, run: &RunRow) -> Result<Vec<PostRow>> {
        let ids = (run.task, run.id);
        self.execute(
            "UPDATE posts SET run = ?2, delivery = 'sending', set_aside = FALSE
             WHERE task = ?1 AND delivery = 'waiting' AND NOT EXISTS (
                 SELECT 1 FROM runs WHERE task = ?1 AND id != ?2 AND started_at IS NULL AND finished_at IS NULL
                    AND NOT audit AND agent = recipient AND agent != ?3
             )",
            (run.task, run.id, run.agent),
        )?;
        self.all("WHERE task = ? AND run = ? AND delivery = 'sending' ORDER BY id", ids)
    }

    /// Marks the messages in the run's prompt as delivered.
    pub fn deliver_messages(&self, run: &RunRow) -> Result<()> {
        let sql = "UPDATE posts SET delivery = 'delivered'
                   WHERE task = ? AND run = ? AND delivery = 'sending' AND timing IS NOT 'now'";
        self.execute(sql, (run.task, run.id)).map(drop)
    }

    /// Marks a message that was sent in mid-run as delivered. Says whether it was still on its way to that run.
    pub fn deliver_steer(&self, run: &RunRow, post: PostId) -> Result<bool> {
        let sql = "UPDATE posts SET delivery = 'delivered' WHERE id = ? AND run = ? AND delivery = 'sending'";
        Ok(self.execute(sql, (post, run.id))? > 0)
    }

    /// Takes back what was sent during the run and came too late for it. Says whether there was any.
    pub fn release_steers(&self, run: &RunRow) -> Result<bool> {
        let sql = "UPDATE posts SET run = NULL, delivery = 'waiting', timing = 'after_run'
                   WHERE task = ? AND run = ? AND delivery = 'sending' AND timing = 'now'";
        Ok(self.execute(sql, (run.task, run.id))? > 0)
    }

    /// Leaves the messages that a run did not deliver for the next one.
    pub fn release_messages(&self, run: &RunRow) -> Result<()> {
        let sql = "UPDATE posts SET run = NULL, delivery = 'waiting' WHERE task = ? AND run = ? AND delivery = 'sending'";
        self.execute(sql, (run.task, run.id)).map(drop)
    }

    /// The messages delivered by the runs that this one retries or reruns.
    pub fn inherited_messages(&self, run: &RunRow) -> Result<Vec<PostRow>> {
        self.all(
            "WHERE task = ?1 AND delivery = 'delivered' AND run IN (
                 WITH RECURSIVE chain (id) AS (SELECT ?2 UNION SELECT follows FROM runs JOIN chain USING (id))
                 SELECT id FROM chain
             ) ORDER BY id",
            (run.task, run.follows),
        )
    }

    pub fn history(&self, task: TaskId, after: i64) -> Result<Vec<HistoryRow>> {
        self.all("WHERE task = ? AND id > ? ORDER BY id", (task, after))
    }
}
