use std::sync::Arc;

use chrono::{Local, Utc};
use drover_protocol::{
    Entry, FailureReason, limits,
    session::{Action, AgentEvent, Decision, Launch, Outcome, PermissionRequest, Steer},
};
use drover_sandbox::Sandbox;
use serde_json::Value;

use super::{Adapter, Image, Invocation, LaunchContext, Output, failure, reset};

/// How much of the end of stderr is kept to explain a CLI that dies.
const STDERR_TAIL_BYTES: usize = 4000;

/// An adapter, with the rules that hold for every protocol: nothing that the CLI prints is lost, and a
/// run has exactly one outcome, which is success only if the CLI said so before it was interrupted.
pub struct Conversation {
    adapter: Box<dyn Adapter>,
    user_args: Vec<String>,
    stderr_tail: String,
    /// The CLI has spoken its protocol, so it got past its command line.
    started: bool,
    interrupted: bool,
    finished: bool,
    /// Requests that the CLI has withdrawn, which the engine has not heard of yet.
    withdrawn: Vec<AgentEvent>,
}

impl Conversation {
    pub fn new(launch: &Launch) -> Self {
        Self {
            adapter: super::for_launch(launch),
            user_args: launch.args.clone(),
            stderr_tail: String::new(),
            started: false,
            interrupted: false,
            finished: false,
            withdrawn: Vec::new(),
        }
    }

    pub fn invocation(&mut self, context: &LaunchContext) -> Invocation {
        self.adapter.invocation(context)
    }

    pub fn open(&mut self, images: Vec<Image>) -> Output {
        self.call(|adapter, out| adapter.open(images, out))
    }

    pub fn steer(&mut self, steer: &Steer, images: Vec<Image>) -> Output {
        if self.finished || self.interrupted {
            return Output::default();
        }
        self.call(|adapter, out| adapter.steer(steer, images, out))
    }

    /// `cut` says that the line was longer than the limit, and that this is its start.
    pub fn stdout(&mut self, line: &str, cut: bool) -> Output {
        match serde_json::from_str::<Value>(line) {
            Ok(message) if message.is_object() && !cut => {
                self.started = true;
                self.call(|adapter, out| adapter.message(&message, out))
            }
            _ => unparsed(line, cut, |text| Entry::Raw { text }),
        }
    }

    pub fn stderr(&mut self, line: &str, cut: bool) -> Output {
        let line = &anstream::adapter::strip_str(line).to_string();
        self.stderr_tail.extend([tail(line), "\n"]);
        self.stderr_tail = tail(&self.stderr_tail).to_owned();
        if self.adapter.hides_stderr(line) {
            return Output::default();
        }
        unparsed(line, cut, |text| Entry::Stderr { text })
    }

    pub fn runs_in(&mut self, sandbox: Arc<Sandbox>) {
        self.adapter.runs_in(sandbox);
    }

    /// Says whether an action that is about to be allowed leaves the sandbox, given whether the engine lets it.
    pub fn leaves_sandbox(&mut self, request: &PermissionRequest, may_leave: bool) -> bool {
        match request.action {
            Action::Command { .. } => self.adapter.command_leaves(&request.id, may_leave),
            _ => may_leave,
        }
    }

    pub fn decide(&mut self, request: &str, decision: &Decision) -> Output {
        self.call(|adapter, out| adapter.decide(request, decision, out))
    }

    pub fn interrupt(&mut self) -> Output {
        if self.finished || std::mem::replace(&mut self.interrupted, true) {
            return Output::default();
        }
        self.call(|adapter, out| adapter.interrupt(out))
    }

    pub fn timer(&mut self) -> Output {
        self.call(|adapter, out| adapter.timer(out))
    }

    /// The process is gone. `how` completes "The CLI …", as in "exited with code 1".
    pub fn exited(&mut self, how: &str) -> Output {
        if self.finished {
            return Output::default();
        }
        let stderr = std::mem::take(&mut self.stderr_tail);
        let reason = match self.started {
            true => FailureReason::Process,
            false => failure::at_start(&stderr, &self.user_args),
        };
        self.call(|adapter, out| {
            adapter.exited(stderr.trim(), out);
            let words = format!("The CLI {how} before it finished.\n{}", stderr.trim());
            out.fail(reason, words.trim_end());
        })
    }

    fn call(&mut self, call: impl FnOnce(&mut dyn Adapter, &mut Output)) -> Output {
        let mut out = Output::default();
        call(self.adapter.as_mut(), &mut out);
        if self.interrupted || self.finished {
            self.refuse_requests(&mut out);
        }
        self.delay_withdrawals(&mut out);
        out.events.retain_mut(|event| {
            let AgentEvent::Outcome(outcome) = event else { return true };
            // Some CLIs answer an interrupt with an ordinary end of turn.
            if self.interrupted {
                *outcome = Outcome::Interrupted;
            }
            if let Outcome::Failed(failure) = outcome
                && failure.reason == FailureReason::UsageLimit
                && failure.reset_at.is_none()
            {
                failure.reset_at = reset::from_words(&failure.words, Utc::now(), &Local);
            }
            !std::mem::replace(&mut self.finished, true)
        });
        out
    }

    /// A CLI also withdraws its requests as it dies, and those gates must stay for the user to answer. So a
    /// withdrawal counts only once the agent has gone on.
    fn delay_withdrawals(&mut self, out: &mut Output) {
        use AgentEvent::{Entry as Of, Permission, PermissionWithdrawn, Progress};
        self.withdrawn.extend(out.events.extract_if(.., |event| matches!(event, PermissionWithdrawn { .. })));
        let goes_on = |event: &AgentEvent| {
            matches!(event, Progress | Permission(_) | Of(Entry::Text { .. } | Entry::ToolCall { .. }))
        };
        if out.events.iter().any(goes_on) {
            out.events.splice(..0, self.withdrawn.drain(..));
        }
    }

    /// A run that is ending starts nothing new.
    fn refuse_requests(&mut self, out: &mut Output) {
        let refusal = Decision::Deny { note: "The run is ending.".to_owned() };
        for event in std::mem::take(&mut out.events) {
            match event {
                AgentEvent::Permission(request) => self.adapter.decide(&request.id, &refusal, out),
                event => out.emit(event),
            }
        }
    }
}

fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(STDERR_TAIL_BYTES))..]
}

fn unparsed(line: &str, cut: bool, entry: impl FnOnce(String) -> Entry) -> Output {
    let mut out = Output::default();
    if !line.trim().is_empty() {
        out.entry(entry(line.to_owned()));
    }
    if cut {
        out.notice(format!("The line above was cut at {} MiB.", limits::LINE_BYTES / limits::MIB));
    }
    out
}
