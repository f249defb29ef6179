//! Ends a run once its work has ended, and leaves the session with the user's own settings.
//!
//! Codex saves a turn's sandbox and approval policy with the session, and its own interface takes them up again.
//! So Drover sets them back. The sandbox goes back as soon as a turn has started, which changes only later turns
//! and holds even after a crash. The approval policy goes back at the end, so that no turn starts without it.

use std::time::Duration;

use drover_protocol::{
    FailureReason,
    session::{AgentEvent, Failure, Outcome},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Codex, failure, input, messages::Turn, opening::ALWAYS_ASK};
use crate::{
    adapter::{
        Output,
        background::{Job, LOOK_EVERY, Next},
    },
    json::Loose,
};

/// How long Codex has to stop its turn and save the settings.
const TIDY_WAIT: Duration = Duration::from_secs(5);

/// A run whose outcome is known.
pub struct Ending {
    /// Until it has been reported.
    outcome: Option<Outcome>,
    /// The calls that Codex must answer before it may exit.
    open_calls: usize,
}

impl Codex {
    pub(super) fn is_ending(&self) -> bool {
        self.ending.is_some()
    }

    pub(super) fn turn_completed(&mut self, turn: &Value, out: &mut Output) {
        self.usage.settle(out);
        let Turn { status, error } = Turn::deserialize(turn).unwrap_or_default();
        match (status.as_str(), error) {
            _ if self.is_ending() => self.finish_if_tidy(out),
            (_, Some(error)) => {
                let failure = failure::of_turn(&error, self.reset_at, self.usage.model());
                self.end(Outcome::Failed(failure), out);
            }
            ("completed", None) if self.answered => self.look_at_background(out),
            ("completed", None) => {
                self.fail(FailureReason::BadOutput, "Codex ended its turn without an answer.", out)
            }
            (status, None) => {
                self.fail(FailureReason::Unknown, &format!("Codex ended its turn as \"{status}\"."), out)
            }
        }
    }

    /// The turn went well. Codex may report the end of a command late, so it is asked what still runs.
    pub(super) fn look_at_background(&mut self, out: &mut Output) {
        if !self.items.threads_with_commands().contains(&*self.thread) {
            return self.background_listed(&[], out);
        }
        let params = json!({"threadId": self.thread});
        out.send(self.calls.start(Call::Background, "thread/backgroundTerminals/list", params));
    }

    pub(super) fn background_listed(&mut self, commands: &[Value], out: &mut Output) {
        // A message from the user has started a turn in the meantime.
        if self.turns.contains_key(&self.thread) {
            return;
        }
        let job = |command: &Value| {
            let id = command.first_of(&["processId", "itemId"]).unwrap_or("command");
            Job::new(id, &self.items.script(command["command"].text()))
        };
        let sub_agents = self.turns.keys().map(|thread| Job::new(thread, "a sub-agent"));
        let running = self.watch.running(commands.iter().map(job).chain(sub_agents).collect());
        let next = match self.is_between_turns {
            true => self.watch.look(running, out),
            false => self.watch.turn_ended(&std::mem::take(&mut self.last_message), running, out),
        };
        match (next, self.unpaid.take()) {
            (Next::Finish(message), unpaid) => {
                out.events.extend(unpaid.map(AgentEvent::Limited));
                self.end(Outcome::Success { message }, out);
            }
            (_, Some(failure)) => self.end(Outcome::Failed(failure), out),
            (Next::Prompt(text), None) => self.start_turn(input(&text, Vec::new()), out),
            (Next::Wait, None) => {
                self.is_between_turns = true;
                out.timer = Some(LOOK_EVERY);
            }
        }
    }

    pub(super) fn give_sandbox_back(&mut self, out: &mut Output) {
        let mut params = self.sandbox.users_own.clone();
        params["threadId"] = json!(self.thread);
        out.send(self.calls.start(Call::Restore, "thread/settings/update", params));
    }

    /// The sandbox and approval settings that Codex would use by itself.
    fn users_settings(&self) -> Value {
        let config = &self.answers.config["config"];
        // Drover's own flags set a trust level too, so the user's is in their layer alone.
        let layers =
            self.answers.config["layers"].list().iter().filter(|layer| layer["name"]["type"] == "user");
        let project = self.launch.project.as_ref().unwrap_or(&self.launch.folder).to_string_lossy();
        let mut levels = layers.map(|layer| &layer["config"]["projects"][&*project]["trust_level"]);
        let project_always_asks = self.projects.iter().any(|file| file["approval_policy"] == ALWAYS_ASK);
        let mut settings = self.sandbox.users_own.clone();
        settings["threadId"] = json!(self.thread);
        settings["approvalPolicy"] = match &config["approval_policy"] {
            _ if project_always_asks => json!(ALWAYS_ASK),
            Value::Null if levels.any(|level| level == "untrusted") => json!(ALWAYS_ASK),
            Value::Null => json!("on-request"),
            chosen => chosen.clone(),
        };
        settings["approvalsReviewer"] = config["approvals_reviewer"].clone();
        settings
    }

    pub(super) fn fail(&mut self, reason: FailureReason, words: &str, out: &mut Output) {
        self.end(Outcome::Failed(Failure::new(reason, words)), out);
    }

    /// Stops whatever still works, and reports the outcome once Codex has tidied up. Only the first call counts.
    pub(super) fn end(&mut self, outcome: Outcome, out: &mut Output) {
        if self.is_ending() {
            return;
        }
        // Codex takes an empty id for a turn that is still starting.
        for (thread, turn) in &self.turns {
            out.send(self.calls.start(
                Call::Interrupt,
                "turn/interrupt",
                json!({"threadId": thread, "turnId": turn}),
            ));
        }
        let mut tidying = Vec::new();
        // If Codex exits in the middle of a sandboxed command, it leaves empty folders in the repository.
        for thread in self.items.threads_with_commands() {
            tidying.push(("thread/backgroundTerminals/clean", json!({"threadId": thread})));
        }
        if !self.thread.is_empty() {
            tidying.push(("thread/settings/update", self.users_settings()));
        }
        self.ending = Some(Ending { outcome: Some(outcome), open_calls: tidying.len() });
        for (method, params) in tidying {
            out.send(self.calls.start(Call::Tidy, method, params));
        }
        out.timer = Some(TIDY_WAIT);
        self.finish_if_tidy(out);
    }

    pub(super) fn tidied(&mut self, out: &mut Output) {
        if let Some(ending) = &mut self.ending {
            ending.open_calls = ending.open_calls.saturating_sub(1);
        }
        self.finish_if_tidy(out);
    }

    fn finish_if_tidy(&mut self, out: &mut Output) {
        if self.ending.as_ref().is_some_and(|ending| ending.open_calls == 0)
            && !self.turns.contains_key(&self.thread)
        {
            self.finish(out);
        }
    }

    pub(super) fn finish(&mut self, out: &mut Output) {
        if let Some(outcome) = self.ending.as_mut().and_then(|ending| ending.outcome.take()) {
            out.finish(outcome);
        }
    }
}
