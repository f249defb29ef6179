//! Decides when a run of Claude Code is over, and how it ended.
//!
//! A `result` ends a turn, not the work: a background task that finishes starts another turn.

use std::time::Duration;

use drover_protocol::{
    FailureReason::{self, *},
    RunId,
    session::{AgentEvent, Outcome},
};
use serde_json::Value;

use super::{limits::Limits, messages::TurnResult, wire::from_user};
use crate::{
    adapter::{
        Output,
        background::{Job, Next, Watch},
        failure,
    },
    json::Loose,
};

/// How long Claude Code may take to start the turn that follows a finished task or a late message.
const NEXT_TURN_TIME: Duration = Duration::from_secs(3);

enum Stage {
    InTurn,
    /// A turn went well and had this last message, but another may follow.
    Answered(String),
    /// Only background commands are at work.
    Waiting,
}

pub struct Ending {
    /// The main agent's latest message, if it was an error.
    pub last_error: Option<Value>,
    pub limits: Limits,
    pub watch: Watch,
    /// Claude Code has had a task in the background, so it may start a turn by itself.
    pub had_tasks: bool,
    /// Sub-agents always finish, so they are waited for without asking.
    pub agents_working: bool,
    commands: Vec<Job>,
    /// Some were running when the latest turn ended.
    had_commands: bool,
    stage: Stage,
}

impl Ending {
    pub fn new(run: &RunId) -> Self {
        Self {
            last_error: None,
            limits: Limits::default(),
            watch: Watch::new(run),
            had_tasks: false,
            agents_working: false,
            commands: Vec::new(),
            had_commands: false,
            stage: Stage::InTurn,
        }
    }

    pub fn turn_began(&mut self) {
        if let Stage::Answered(message) = std::mem::replace(&mut self.stage, Stage::InTurn)
            && self.had_commands
        {
            self.watch.overtaken(&message);
        }
    }

    pub fn is_between_turns(&self) -> bool {
        !matches!(self.stage, Stage::InTurn)
    }

    pub fn background_changed(&mut self, tasks: &[Value], out: &mut Output) {
        let is_agent =
            |task: &&Value| ["agent", "workflow"].iter().any(|kind| task["task_type"].text().ends_with(kind));
        // An ambient task is Claude Code's own upkeep.
        let (agents, commands): (Vec<_>, Vec<_>) =
            tasks.iter().filter(|task| task["ambient"] != true).partition(is_agent);
        let job = |task: &Value| Job::new(task["task_id"].text(), task["description"].text());
        self.had_tasks |= !tasks.is_empty();
        self.agents_working = !agents.is_empty();
        self.commands = commands.into_iter().map(job).collect();
        if self.is_between_turns() {
            out.timer = Some(NEXT_TURN_TIME);
        }
    }

    /// With `steered`, a message came too late for this turn, and starts another.
    pub fn result(&mut self, result: &TurnResult, answered: bool, steered: bool, out: &mut Output) {
        self.stage = Stage::InTurn;
        if result.startup_failure_reason.as_deref() == Some("resume_target_not_found") {
            out.finish(Outcome::ResumeRejected { words: result.words() });
        } else if !result.went_well() || self.last_error.is_some() {
            let words = result.words();
            let error = self.last_error.take().unwrap_or_default();
            let guess = reason(result, error["error"].text(), &words);
            out.finish(Outcome::Failed(self.limits.failure(result, &error, guess, words)));
        } else if !answered {
            out.fail(BadOutput, format!("Claude Code ended without asking the model. {}", result.words()));
        } else {
            self.stage = Stage::Answered(result.result.clone());
            self.had_commands = !self.commands.is_empty();
            // On paid credits there is no time to lose, as a task that finishes would start another turn.
            if steered || (self.had_tasks && self.limits.unpaid.is_none()) {
                out.timer = Some(NEXT_TURN_TIME);
            } else {
                self.waited(out);
            }
        }
    }

    /// Decides what follows once the wait after a turn is over, and no further turn has begun.
    pub fn waited(&mut self, out: &mut Output) {
        if self.agents_working || !self.is_between_turns() {
            return;
        }
        let running = self.watch.running(self.commands.clone());
        let next = match std::mem::replace(&mut self.stage, Stage::InTurn) {
            Stage::Answered(message) => self.watch.turn_ended(&message, running, out),
            _ => self.watch.look(running, out),
        };
        match (next, self.limits.unpaid.clone()) {
            (Next::Finish(message), unpaid) => {
                out.events.extend(unpaid.map(AgentEvent::Limited));
                out.finish(Outcome::Success { message });
            }
            (_, Some(failure)) => out.finish(Outcome::Failed(failure)),
            (Next::Prompt(text), None) => out.send(from_user(&[&text], Vec::new())),
            (Next::Wait, None) => {
                self.stage = Stage::Waiting;
                if self.watch.has_unreported() {
                    out.timer = Some(NEXT_TURN_TIME);
                }
            }
        }
    }

    /// Claude Code has exited. The last turn stands, unless some of its work is unfinished.
    pub fn exited(&mut self, out: &mut Output) {
        if matches!(self.stage, Stage::Answered(_)) && self.commands.is_empty() {
            self.waited(out);
        }
    }
}

fn reason(result: &TurnResult, error: &str, words: &str) -> FailureReason {
    let by_words = failure::classify(result.api_error_status, words);
    match (result.terminal_reason.as_deref().unwrap_or_default(), result.api_error.as_str(), error) {
        ("prompt_too_long" | "blocking_limit", ..) => ContextOverflow,
        ("max_turns" | "budget_exhausted", ..) => IterationLimit,
        (_, "connection_failed", _) if by_words == Unreachable => Unreachable,
        (_, "connection_failed" | "request_timeout", _) => Network,
        (.., "authentication_failed") => Auth,
        (.., "billing_error") => Quota,
        (.., "model_not_found") => Model,
        _ if result.is_refusal() => ApiInvalidRequest,
        _ => by_words,
    }
}
