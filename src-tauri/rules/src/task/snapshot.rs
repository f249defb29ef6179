//! All that is known of a task at one moment.

use drover_model::{AgentId, Alert, BaseCheck, Progress, RunKey, RunRow, TaskRow};
use drover_protocol::{EvidenceKind, FolderKind, Millis, NoticeKind, Problem, TaskStatus, Time};

use super::{Predecessor, Roster, batch::Items};
use crate::{caps::Gauge, settings::Settings};

#[derive(Debug)]
pub struct Snapshot {
    pub now: Time,
    pub awake: Millis,
    pub task: TaskRow,
    pub settings: Settings,
    pub roster: Roster,
    /// Oldest first.
    pub unfinished: Vec<RunRow>,
    /// The finished runs that `task` names.
    pub ended: Vec<RunRow>,
    /// The last run that the task's lead, or a stand-in for it, has started.
    pub leads_last_run: Option<RunRow>,
    /// The agent whose model last answered in a run that was no audit.
    pub last_worker: Option<AgentId>,
    /// The last run was an audit, and the claim that it was to judge still stands.
    pub audit_is_current: bool,
    /// The last run's check or verdict, and whether that passed.
    pub evidence: Option<(EvidenceKind, bool)>,
    /// The oldest gate that can be answered.
    pub gate: Option<AtGate>,
    /// The questions that the work depends on, oldest first.
    pub questions: Vec<Question>,
    pub messages: Vec<WaitingMessage>,
    pub wakeups: Vec<WakeupFacts>,
    /// The caps on spend, tokens and time. They are measured only if a run is pending.
    pub budgets: Vec<Gauge>,
    /// The end of today, if there is a daily cap.
    pub midnight: Option<Time>,
    /// The approved action that each alert is about.
    pub approved_actions: Vec<(Alert, String)>,
    /// Why the sandbox cannot work, if it cannot and the task is to have it.
    pub sandbox_problem: Option<Problem>,
    /// The user has its session open in a terminal.
    pub in_terminal: bool,
    /// An agent has worked in its folder, on a CLI that can be opened in a terminal.
    pub has_session_to_open: bool,
    /// An automation made it, and nothing in it calls for a review.
    pub is_quiet: bool,
    pub folder: Option<FolderFacts>,
    /// Its own, and for an item also its batch's.
    pub predecessors: Vec<Predecessor>,
    /// Set for a batch.
    pub items: Option<Items>,
    /// Set for a batch, and for an item of one that is open.
    pub base: Option<BaseCheck>,
    /// For a batch, an item or a task with a pull request: a job on its folder has begun, or is sure to.
    pub has_job: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct FolderFacts {
    pub kind: FolderKind,
    pub in_repository: bool,
    /// It is a worktree whose work has been neither merged nor discarded.
    pub can_be_merged: bool,
    /// It is the user's own checkout, and the work there has not been committed.
    pub can_be_committed: bool,
}

#[derive(Debug)]
pub struct AtGate {
    pub id: String,
    pub agent: String,
    pub action: String,
    pub why: String,
    pub parked: bool,
}

#[derive(Debug)]
pub struct Question {
    pub agent: String,
    pub kind: NoticeKind,
    pub text: String,
}

/// A message from the user that no run has taken.
#[derive(Debug)]
pub struct WaitingMessage {
    pub recipient: Option<AgentId>,
    /// Its run failed or was stopped. It goes with the next run, but does not call for one.
    pub set_aside: bool,
}

#[derive(Debug)]
pub struct WakeupFacts {
    pub words: String,
    pub next_at: Option<Time>,
    pub by_agent: bool,
    pub runs_command: bool,
}

impl Snapshot {
    pub fn ended_run(&self, run: RunKey) -> Option<&RunRow> {
        self.ended.iter().find(|ended| ended.id == run)
    }

    /// Returns the run that ended last.
    pub fn last(&self) -> Option<&RunRow> {
        self.ended_run(self.task.last_run?)
    }

    /// Returns the run by which the task is judged. That is the last, but a success does not hide a failure that
    /// happened while it worked.
    pub fn outcome(&self) -> Option<&RunRow> {
        let last = self.last()?;
        match self.task.failed_run {
            Some(failed) if last.is_completed() => self.ended_run(failed),
            Some(_) | None => Some(last),
        }
    }

    pub fn pending_runs(&self) -> impl Iterator<Item = &RunRow> {
        self.unfinished.iter().filter(|run| run.is_pending())
    }

    pub fn has_pending_run_of(&self, agent: AgentId) -> bool {
        self.pending_runs().any(|run| run.agent == agent)
    }

    pub fn has_active_run(&self) -> bool {
        self.unfinished.iter().any(RunRow::is_active)
    }

    /// Says whether a gate or a question that the work depends on has no answer yet.
    pub fn waits_for_answer(&self) -> bool {
        self.gate.is_some() || !self.questions.is_empty()
    }

    /// Says whether it has a wake-up to come, and its last turn did not go wrong.
    pub fn is_asleep(&self) -> bool {
        !self.wakeups.is_empty() && self.last().is_none_or(RunRow::is_completed)
    }

    /// Says whether its agent has proposed a plan, and nothing else is under way.
    pub fn has_proposal(&self) -> bool {
        let task = &self.task;
        task.planning
            && task.is_open()
            && task.progress == Progress::Complete
            && self.unfinished.is_empty()
            && !self.owes_run()
    }

    /// Returns the oldest message that calls for a run and has none to carry it.
    pub fn message_without_run(&self) -> Option<&WaitingMessage> {
        if self.task.status() == TaskStatus::Backlog || self.unfinished.iter().any(RunRow::will_take_messages)
        {
            return None;
        }
        self.messages.iter().find(|message| !message.set_aside)
    }

    /// Says whether it is a batch with an item that goes on by itself.
    pub fn has_moving_items(&self) -> bool {
        self.items.as_ref().is_some_and(|items| items.progress.moving > 0)
    }

    /// Says whether there is work for which no run has been made.
    pub fn owes_run(&self) -> bool {
        self.task.is_open() && (self.task.orders().next().is_some() || self.message_without_run().is_some())
    }
}
