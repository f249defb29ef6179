use drover_model::{GateId, ProjectId, RunKey};
use drover_protocol::{
    Approver, Execution, GateState, Millis, Risk, RuleEffect, TaskId, Time, session::Action,
};

use crate::{Db, Json, Result};

record! {
    pub struct GateRow in "gates" {
        pub id: GateId,
        pub uuid: String,
        pub task: TaskId,
        /// The run that last tried the action.
        pub run: RunKey,
        /// The ids of the CLI's request and of its tool call. None if the agent used `request_approval`.
        pub request: Option<String>,
        pub call: Option<String>,
        pub state: GateState,
        pub approved_by: Option<Approver>,
        pub execution: Option<Execution>,
        /// `request_approval` has returned this approval, so the agent may have acted on it unseen.
        pub told: bool,
        pub risk: Risk,
        /// Approving it lets the action run outside the sandbox.
        pub outside_sandbox: bool,
        pub opened_at: Time,
        /// Since when a run has been waiting at it.
        pub opened_awake: Millis,
        pub decided_at: Option<Time>,
        pub why: String,
        pub always: Json<Vec<String>>,
        pub note: Option<String>,
        pub action: Json<Action>,
    }
}

record! {
    pub struct GateRuleRow in "gate_rules" {
        pub id: i64,
        pub project: Option<ProjectId>,
        pub effect: RuleEffect,
        pub pattern: String,
    }
}

impl Db {
    /// At most two, which is enough to tell a unique prefix from an ambiguous one.
    pub fn gates_by_prefix(&self, prefix: &str) -> Result<Vec<GateRow>> {
        self.all("WHERE uuid >= ?1 AND uuid < ?1 || '~' LIMIT 2", [prefix])
    }

    /// The gates that can be answered, oldest first.
    pub fn waiting_gates(&self) -> Result<Vec<GateRow>> {
        self.all("INDEXED BY gates_waiting WHERE state IN ('open', 'parked') ORDER BY id", ())
    }

    pub fn waiting_gates_of(&self, task: TaskId) -> Result<Vec<GateRow>> {
        self.all(
            "INDEXED BY gates_waiting WHERE state IN ('open', 'parked') AND task = ? ORDER BY id",
            [task],
        )
    }

    /// For each run that asked the user, when the last of its gates was settled. `None` while one is not.
    pub fn last_answers(&self, task: TaskId) -> Result<Vec<(RunKey, Option<Time>)>> {
        let sql = "SELECT run, iif(count(*) = count(decided_at), max(decided_at)) FROM gates WHERE task = ? GROUP BY run";
        self.rows(sql, [task], |row| row.try_into())
    }

    /// The approvals whose action has not started, or has not ended.
    pub fn gates_in_use(&self, task: TaskId) -> Result<Vec<GateRow>> {
        let clause =
            "INDEXED BY gates_in_use WHERE execution IN ('granted', 'running') AND task = ? ORDER BY id";
        self.all(clause, [task])
    }

    pub fn has_grants(&self) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM gates INDEXED BY gates_in_use
                            WHERE execution IN ('granted', 'running') AND execution = 'granted')",
            (),
        )
    }

    /// The newest irreversible actions that may have run in the run `since` or a later one, oldest first.
    pub fn irreversible_actions(&self, task: TaskId, since: RunKey, limit: u32) -> Result<Vec<GateRow>> {
        let clause = "WHERE task = ? AND run >= ? AND risk != 'strict'
                        AND execution != 'granted' AND (execution != 'lapsed' OR told)
                      ORDER BY id DESC LIMIT ?";
        Ok(self.all(clause, (task, since, limit))?.into_iter().rev().collect())
    }

    /// The last action that the user approved and that ended this way.
    pub fn last_approved(&self, task: TaskId, execution: Execution) -> Result<Option<GateRow>> {
        self.first(
            "WHERE task = ? AND execution = ? AND approved_by = 'user' AND risk != 'strict' ORDER BY run DESC, id DESC",
            (task, execution),
        )
    }

    /// Those of removed projects are left out.
    pub fn gate_rules(&self) -> Result<Vec<GateRuleRow>> {
        self.all(
            "WHERE project IS NULL OR NOT (SELECT removed FROM projects WHERE id = project) ORDER BY id",
            (),
        )
    }

    pub fn remove_gate_rule(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM gate_rules WHERE id = ?", [id]).map(drop)
    }
}
