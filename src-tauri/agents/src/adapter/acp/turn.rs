//! A turn, from its prompt to what follows its end: another prompt, a wait or the run's outcome.

use drover_protocol::{
    Entry, FailureReason,
    session::{AgentEvent, Failure, Outcome},
};
use serde_json::{Value, json};

use super::{Acp, Call, POLL, Stage, ending};
use crate::adapter::{
    Output,
    background::{LOOK_EVERY, Next},
    failure, rpc,
};

/// How many looks a CLI gets to end a turn by itself, once its agent has answered.
const HELD_POLLS: u32 = 2;

impl Acp {
    pub(super) fn prompt(&mut self, texts: &[String], out: &mut Output) {
        self.stage = Stage::Working;
        self.cancel_sent = false;
        self.speech.turn_began();
        self.usage.turn_began(out);
        let texts = texts.iter().map(|text| json!({"type": "text", "text": text}));
        let images = self
            .images
            .drain(..)
            .map(|image| json!({"type": "image", "mimeType": image.media_type, "data": image.base64}));
        let params = json!({"sessionId": self.session, "prompt": texts.chain(images).collect::<Value>()});
        out.send(self.calls.start(Call::Prompt, "session/prompt", params));
    }

    fn follow_up(&mut self, text: String, out: &mut Output) {
        if self.hold_back_paid_request(out) {
            return;
        }
        self.prompt(std::slice::from_ref(&text), out);
        out.entry(Entry::Prompt { text });
    }

    pub(super) fn cancel_turn(&mut self, out: &mut Output) {
        if !std::mem::replace(&mut self.cancel_sent, true) {
            out.send(rpc::notification("session/cancel", json!({"sessionId": self.session})));
        }
        self.tools.cancel_requests(out);
    }

    /// Brings the count of tokens up to date, as far as the CLI keeps one.
    pub(super) fn recount(&mut self, out: &mut Output) {
        self.cli.refresh();
        self.take_record(out);
    }

    /// Returns false if the CLI's count is still on its way.
    pub(super) fn take_record(&mut self, out: &mut Output) -> bool {
        if self.cli.is_loading() {
            out.timer = Some(POLL);
            return false;
        }
        if let Some(record) = self.cli.record()
            && self.usage.take_record(record, out)
        {
            self.announce_session(out);
        }
        true
    }

    pub(super) fn prompt_answered(&mut self, result: Result<&Value, &Value>, out: &mut Output) {
        let reply = result.unwrap_or(&Value::Null);
        if self.usage.turn_ended(reply, self.speech.answered, self.speech.retried, out) {
            self.announce_session(out);
        }
        let ending = match result {
            // The agent had answered, and Drover has only ended the CLI's wait for a background command.
            Ok(_) if matches!(self.stage, Stage::Held { .. }) && self.cancel_sent && !self.stopped => {
                self.speech.error = None;
                Ok("end_turn".to_owned())
            }
            Ok(reply) => Ok(ending::stop_reason(reply, self.output_max)),
            Err(error) => Err(ending::failure_of(error)),
        };
        self.stage = Stage::Counting(ending);
        self.cli.refresh();
        self.end_turn_once_counted(out);
    }

    pub(super) fn end_turn_once_counted(&mut self, out: &mut Output) {
        if self.take_record(out)
            && let Stage::Counting(ending) = std::mem::replace(&mut self.stage, Stage::Over)
        {
            match (ending, self.speech.error.take()) {
                (Err(failure), _) => self.fail(failure, out),
                (_, Some(words)) => self.fail(Failure::new(failure::classify(None, &words), words), out),
                (Ok(stop_reason), None) => self.turn_ended(&stop_reason, out),
            }
        }
    }

    fn turn_ended(&mut self, stop_reason: &str, out: &mut Output) {
        if self.stopped {
            return out.finish(Outcome::Interrupted);
        }
        let has_answered = stop_reason == "end_turn" && self.speech.ends_with_text();
        // A denial has no room for a note, and most agents end their turn on one. An agent that only reads knows
        // why it was refused, and a further turn would bury its answer.
        if matches!(stop_reason, "end_turn" | "cancelled")
            && !(has_answered && self.launch.read_only)
            && let Some(text) = self.tools.take_denials()
        {
            return self.follow_up(text, out);
        }
        // An agent that has answered before may have nothing to add.
        if has_answered || (stop_reason == "end_turn" && self.watch.has_asked()) {
            let message = self.speech.closing_message().unwrap_or_default();
            let next = self.watch.turn_ended(&message, self.watch.running(Vec::new()), out);
            return self.go_on(next, out);
        }
        self.finish(stop_reason, out);
    }

    fn go_on(&mut self, next: Next, out: &mut Output) {
        match next {
            Next::Finish(message) => {
                out.events.extend(self.unpaid.take().map(AgentEvent::Limited));
                out.finish(Outcome::Success { message });
            }
            Next::Prompt(text) => self.follow_up(text, out),
            // The CLI could wake the agent by itself when the command ends.
            Next::Wait if self.hold_back_paid_request(out) => {}
            Next::Wait => {
                self.stage = Stage::Background;
                out.timer = Some(LOOK_EVERY);
            }
        }
    }

    fn finish(&mut self, stop_reason: &str, out: &mut Output) {
        self.stage = Stage::Over;
        if stop_reason == "max_turn_requests" && self.cli.found_a_loop(self.usage.calls()) {
            let words = "The CLI ended the turn because the agent kept repeating itself.";
            return out.fail(FailureReason::AgentLooping, words);
        }
        // One of a CLI's own commands may do its work without the model, and say nothing.
        let command =
            self.launch.slash_command.as_ref().filter(|_| self.sent_command && self.usage.is_zero());
        let silent = command.map(|command| format!("/{} is done.", command.name));
        out.finish(ending::outcome(self.profile, stop_reason, self.speech.closing_message().or(silent)));
    }

    pub(super) fn fail(&self, mut failure: Failure, out: &mut Output) {
        failure.models = ending::limited_models(self.profile, &failure, &self.usage.model);
        out.finish(Outcome::Failed(failure));
    }

    /// The agent has answered, and the CLI may be holding the turn open for a background command.
    pub(super) fn agent_went_idle(&mut self, out: &mut Output) {
        if matches!(self.stage, Stage::Working) && self.watch.has_unreported() && !self.stopped {
            self.stage = Stage::Held { polls_left: HELD_POLLS };
            out.timer = Some(LOOK_EVERY);
        }
    }

    /// One more look at the background commands.
    pub(super) fn look_at_background(&mut self, out: &mut Output) {
        match &mut self.stage {
            Stage::Background => {
                let next = self.watch.look(self.watch.running(Vec::new()), out);
                self.go_on(next, out);
            }
            // With nothing running, the CLI is waiting for something else, such as a sub-agent.
            Stage::Held { polls_left: 0 } if self.watch.running(Vec::new()).is_empty() => {}
            Stage::Held { polls_left: 0 } => self.cancel_turn(out),
            Stage::Held { polls_left } => {
                *polls_left -= 1;
                out.timer = Some(LOOK_EVERY);
            }
            _ => {}
        }
    }
}
