//! The one place where secrets are hidden: on their way into the engine, and so before anything is stored.
//!
//! The secrets are those among the engine's variables, every agent's, and those of each terminal whose task has been
//! worked on. All are hidden for every task, as one task can read a file that another wrote. What the user types is
//! left as it is, since the agent has to get it, and is hidden only where it leaves the machine.

use std::collections::HashMap;

use drover_agents::{
    adapter::Env,
    redact::{Redactor, Stream},
};
use drover_engine::{Effect, Input, Verdict};
use drover_protocol::github::Finding;
use drover_protocol::{
    MergeOutcome, Problem, RunId,
    folder::{Done, Job, ShellResult},
    session::{Action, AgentEvent, Outcome, PermissionRequest},
    tool::ToolCall,
};
use serde_json::Value;

use crate::Result;

#[derive(Default)]
pub struct Secrets {
    redactor: Redactor,
    streams: HashMap<RunId, Stream>,
}

impl Secrets {
    pub fn learn_environment(&mut self, env: &Env) {
        self.redactor.learn(env, false);
    }

    pub fn learn_agents(&mut self, agents: &[Env]) {
        agents.iter().for_each(|env| self.redactor.learn(env, true));
    }

    /// Learns the secrets that an effect hands to a program, and hides all in what it publishes.
    pub fn screen_effect(&mut self, effect: &mut Effect) {
        match effect {
            Effect::Launch(launch) => {
                self.learn_environment(&launch.terminal_env);
                self.redactor.learn(&launch.env, true);
            }
            Effect::LookAtPullRequest { terminal_env, .. }
            | Effect::LookAtLabel { terminal_env, .. }
            | Effect::Try { terminal_env, .. }
            | Effect::Probe { terminal_env, .. } => self.learn_environment(terminal_env),
            Effect::Job { job, terminal_env, .. } => {
                self.learn_environment(terminal_env);
                if let Job::Publish { text, .. } = job.as_mut() {
                    self.hide_all([&mut text.title, &mut text.body]);
                }
            }
            _ => {}
        }
    }

    /// The end of a run's streamed text, if that was held back. It has to be handed in before the run's end.
    pub fn held_back_text(&mut self, input: &Input) -> Option<Input> {
        let Input::Ended { run, .. } = input else { return None };
        let events = vec![self.streams.remove(run)?.flush()?];
        Some(Input::Output { run: run.clone(), events, tool_in_flight: false })
    }

    /// Every kind of input is named here, so that a new one cannot be forgotten.
    pub fn hide_in(&mut self, input: &mut Input) -> Result<()> {
        match input {
            Input::Output { run, events, .. } => *events = self.in_events(run, std::mem::take(events)),
            Input::Tool { call, .. } => *call = self.in_tool_call(call)?,
            Input::Ended { outcome, .. } => self.in_outcome(outcome),
            Input::Judged { verdict, always, .. } => {
                // The policy quotes the scripts that a command would run.
                if let Verdict::Ask(concern) | Verdict::Allowed(concern) = verdict {
                    self.redactor.hide(&mut concern.why);
                }
                if always.iter().any(|rule| self.redactor.finds(rule)) {
                    always.clear();
                }
            }
            Input::JobDone { result: Ok(done), .. } => self.in_job_result(done),
            Input::Tried { result: Ok(result), .. } => self.in_shell_result(result),
            Input::JobDone { result: Err(problem), .. } | Input::Tried { result: Err(problem), .. } => {
                self.in_problem(problem)
            }
            Input::Probed { health, .. } => health.problem.iter_mut().for_each(|it| self.in_problem(it)),
            Input::PullRequestSeen { answer: Ok(answer), .. } => {
                for finding in answer.findings.iter_mut().filter_map(|(_, finding)| finding.as_mut()) {
                    if let Finding::FailedCheck { log: text, .. } | Finding::Comment { text, .. } = finding {
                        self.redactor.hide(text);
                    }
                }
            }
            Input::LabelSeen { answer: Ok(answer), .. } => {
                self.hide_all(answer.next.iter_mut().flat_map(|issue| &mut issue.posts).map(|(_, text)| text))
            }
            Input::PullRequestSeen { answer: Err(trouble), .. }
            | Input::LabelSeen { answer: Err(trouble), .. } => self.in_problem(&mut trouble.problem),
            Input::Notified(failure) => failure.iter_mut().for_each(|it| self.in_problem(it)),
            Input::Webhook { payload, .. } => self.redactor.hide(payload),
            Input::Command(_) | Input::FromTerminal { .. } => {}
            // These hold no program's output.
            Input::Started
            | Input::CrashLoop
            | Input::Tick
            | Input::DiskLow
            | Input::JobProgress { .. }
            | Input::TreesRead(_)
            | Input::FolderScanned { .. }
            | Input::FilesChanged { .. }
            | Input::Listening { .. } => {}
        }
        Ok(())
    }

    fn hide_all<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        texts.into_iter().for_each(|text| self.redactor.hide(text));
    }

    fn in_problem(&self, problem: &mut Problem) {
        self.hide_all([&mut problem.message, &mut problem.advice]);
    }

    fn in_job_result(&self, done: &mut Done) {
        match done {
            Done::Shell(result) => self.in_shell_result(result),
            Done::Diff(Some(diff)) => self.redactor.hide(&mut diff.text),
            Done::Merged { outcome: MergeOutcome::CheckFailed { output, .. }, .. } => {
                self.redactor.hide(output)
            }
            Done::Merged { passed: Some(result), .. } => self.in_shell_result(result),
            Done::Landed { passed, warnings, .. } => {
                passed.iter_mut().for_each(|result| self.in_shell_result(result));
                self.in_warnings(warnings.iter_mut().flatten());
            }
            Done::Saved { warnings, .. } | Done::TurnCommitted { warnings } => {
                self.in_warnings(warnings.iter_mut().flatten())
            }
            Done::Warned(warnings) => self.in_warnings(warnings),
            Done::BatchOpened { failure, .. } => self.hide_all(failure),
            _ => {}
        }
    }

    fn in_warnings<'a>(&self, warnings: impl IntoIterator<Item = &'a mut drover_protocol::Warning>) {
        self.hide_all(warnings.into_iter().map(|warning| &mut warning.message));
    }

    fn in_shell_result(&self, ShellResult { output, wall, end: _, tree: _, old_tests: _ }: &mut ShellResult) {
        self.redactor.hide(output);
        self.hide_all(wall);
    }

    fn in_events(&mut self, run: &RunId, events: Vec<AgentEvent>) -> Vec<AgentEvent> {
        let mut hidden = Vec::with_capacity(events.len());
        let mut stream = self.streams.remove(run).unwrap_or_default();
        for mut event in events {
            match &mut event {
                AgentEvent::Entry(entry) => hidden.extend(stream.pass(&self.redactor, entry)),
                AgentEvent::Permission(request) => self.in_request(request),
                AgentEvent::Question { text, .. } => self.redactor.hide(text),
                AgentEvent::Limited(failure) => self.redactor.hide(&mut failure.words),
                AgentEvent::Outcome(outcome) => self.in_outcome(outcome),
                AgentEvent::Session(_)
                | AgentEvent::Answered
                | AgentEvent::Heard { .. }
                | AgentEvent::Progress
                | AgentEvent::PermissionWithdrawn { .. }
                | AgentEvent::Usage(_)
                | AgentEvent::Windows(_) => {}
            }
            hidden.push(event);
        }
        self.streams.insert(run.clone(), stream);
        hidden
    }

    fn in_request(&self, request: &mut PermissionRequest) {
        self.hide_all(&mut request.ask_rule);
        match &mut request.action {
            Action::Command { command: text, .. }
            | Action::Edit { diff: text, .. }
            | Action::Read { summary: text, .. }
            | Action::Fetch { url: text } => self.redactor.hide(text),
            Action::Tool { name, input } => self.hide_all([name, input]),
        }
    }

    fn in_outcome(&self, outcome: &mut Outcome) {
        match outcome {
            Outcome::Success { message: text } | Outcome::ResumeRejected { words: text } => {
                self.redactor.hide(text)
            }
            Outcome::Failed(failure) => self.redactor.hide(&mut failure.words),
            Outcome::Interrupted => {}
        }
    }

    /// It goes through JSON, which reaches every text of every tool.
    fn in_tool_call(&self, call: &ToolCall) -> Result<ToolCall> {
        if let ToolCall::WakeMe(wake) = call
            && wake.command.as_ref().is_some_and(|command| self.redactor.finds(command))
        {
            return Err(Problem::refused(
                "The command holds a secret, and would have to be stored with it.",
                "Name the variable instead, as in $API_TOKEN.",
            ));
        }
        let mut json = serde_json::to_value(call).map_err(Problem::internal)?;
        self.in_json(&mut json["arguments"]);
        serde_json::from_value(json).map_err(Problem::internal)
    }

    fn in_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => self.redactor.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.in_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.in_json(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

#[test]
fn a_secret_in_the_path_at_a_wall_is_hidden() {
    let (mut secrets, token) = (Secrets::default(), "a-token-of-some-length-4711");
    secrets.learn_environment(&[("API_TOKEN".to_owned(), token.to_owned())].into());
    let end = drover_protocol::folder::ShellEnd::Exited(1);
    let result = ShellResult {
        end,
        output: String::new(),
        wall: Some(format!("/opt/{token}")),
        tree: None,
        old_tests: None,
    };
    let done = Input::JobDone { id: Default::default(), result: Ok(Done::Shell(result.clone())) };
    for mut input in [done, Input::Tried { wakeup: Default::default(), result: Ok(result) }] {
        secrets.hide_in(&mut input).unwrap();
        let shown = format!("{input:?}");
        assert!(shown.contains("/opt/") && !shown.contains(token), "{shown}");
    }
}
