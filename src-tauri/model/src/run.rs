//! A run: one turn of one agent on a task.

use std::path::Path;

use drover_protocol::{Millis, Problem, RunId, TaskId, Time, Trigger, session::Session};

use crate::{
    Active, AgentId, AgentSignals, Ending, Finished, Pending, Phase, PostId, RunKey, RuntimeId, Start,
    StopReason,
};

#[derive(Debug, Clone, PartialEq)]
pub struct RunRow {
    pub id: RunKey,
    pub uuid: RunId,
    pub task: TaskId,
    pub agent: AgentId,
    pub runtime: RuntimeId,
    pub trigger: Trigger,
    pub kind: RunKind,
    pub phase: Phase,
    pub attempt: u32,
    /// The agent that it was taken from.
    pub stands_in_for: Option<AgentId>,
    /// The run that it retries or reruns.
    pub follows: Option<RunKey>,
    /// It must not resume a session.
    pub fresh: bool,
    /// It is given the messages of the run that it follows again, even in the same session.
    pub repeats_request: bool,
    /// The time that it was last put off until. It is kept for the record after that time has come.
    pub set_for: Option<Time>,
    pub signals: AgentSignals,
    /// It has, or had, the sandbox. It means nothing before it has started.
    pub sandboxed: bool,
    /// It has completed, but its check had to be put off.
    pub owes_check: bool,
    /// How many files differ between its two checkpoints, if both are known.
    pub files_changed: Option<u32>,
    pub session: Option<Session>,
    pub resumed: bool,
    /// Its model has answered.
    pub answered: bool,
    /// The task's revision that its prompt covered.
    pub told_revision: i64,
    /// The last post that its prompt covered.
    pub told_post: PostId,
    /// A hash of the brief that it was launched with.
    pub told_brief: Option<i64>,
    pub events: u32,
    pub event_bytes: i64,
    pub usage_partial: bool,
    pub created_at: Time,
    /// Its last sign of life.
    pub heartbeat_at: Option<Time>,
    pub working_ms: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunKind {
    /// It may change files, and has its folder to itself.
    Work,
    /// It may only read, and holds no folder.
    Ask,
    /// It judges a claim of done in a new session. It may only read, and holds the folder meanwhile.
    Audit,
}

impl RunRow {
    pub fn pending(&self) -> Option<&Pending> {
        if let Phase::Pending(pending) = &self.phase { Some(pending) } else { None }
    }

    pub fn active(&self) -> Option<&Active> {
        if let Phase::Active(active) = &self.phase { Some(active) } else { None }
    }

    pub fn finished(&self) -> Option<&Finished> {
        if let Phase::Finished(finished) = &self.phase { Some(finished) } else { None }
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.finished().map(|finished| &finished.ending)
    }

    pub fn start(&self) -> Option<&Start> {
        match &self.phase {
            Phase::Pending(_) => None,
            Phase::Active(active) => Some(&active.start),
            Phase::Finished(finished) => finished.start.as_ref(),
        }
    }

    /// As `start`, where a run that has not started is an error of Drover's own.
    pub fn require_start(&self) -> Result<&Start, Problem> {
        self.start().ok_or_else(|| Problem::internal(format!("run {} has not started", self.uuid)))
    }

    /// As `active`, where any other phase is an error of Drover's own.
    pub fn require_active(&self) -> Result<&Active, Problem> {
        self.active().ok_or_else(|| Problem::internal(format!("run {} is not active", self.uuid)))
    }

    pub fn is_pending(&self) -> bool {
        self.pending().is_some()
    }

    pub fn is_active(&self) -> bool {
        self.active().is_some()
    }

    pub fn is_completed(&self) -> bool {
        self.ending() == Some(&Ending::Completed)
    }

    pub fn is_audit(&self) -> bool {
        self.kind == RunKind::Audit
    }

    /// Says whether it only runs the check that an earlier run had to put off.
    pub fn is_late_check(&self) -> bool {
        self.trigger == Trigger::Check
    }

    /// Says whether it judges the work so far, rather than adding to it.
    pub fn only_verifies(&self) -> bool {
        self.is_audit() || self.is_late_check()
    }

    /// Says whether its CLI has been given its prompt. A later message is too late to be part of that.
    pub fn is_launched(&self) -> bool {
        match &self.phase {
            Phase::Pending(_) => false,
            Phase::Active(active) => active.stage.is_launched(),
            Phase::Finished(finished) => finished.launched,
        }
    }

    pub fn stop_requested(&self) -> Option<&StopReason> {
        self.active()?.stop_requested.as_ref()
    }

    /// Says whether it is unfinished and has not been told to end.
    pub fn is_going(&self) -> bool {
        self.finished().is_none() && self.stop_requested().is_none()
    }

    /// Says whether the task's waiting messages will be in its prompt.
    pub fn will_take_messages(&self) -> bool {
        self.is_going() && !self.is_launched() && !self.only_verifies()
    }

    /// Says whether it counts as a new pass, rather than finishing or judging one that has been counted.
    pub fn is_iteration(&self) -> bool {
        !self.only_verifies() && self.trigger != Trigger::Retry
    }

    /// Returns the folder that it has, or had, to itself.
    pub fn held_folder(&self) -> Option<&Path> {
        match self.kind {
            RunKind::Work | RunKind::Audit => Some(&self.start()?.folder),
            RunKind::Ask => None,
        }
    }
}
