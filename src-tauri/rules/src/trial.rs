//! A trial: the tiny task that tries a runtime out, and what its record shows to have worked.
//!
//! Its first run has a command, a gated command and a call of a Drover tool. Its second only resumes the session.
//! Nothing that the agent says counts.

use std::path::Path;

use drover_model::{Ending, RunRow};
use drover_policy::{Concern, UserRules};
use drover_protocol::{
    Activity, ActivityState, Approver, Entry, Execution, Problem, ProblemCode, Risk, RuntimeKind, SettingKey,
    ToolKind, TrialFinding, TrialStep, display, session::Action, tool::Tool,
};

use crate::{
    failure,
    gate::{self, Ruling},
    retry, tools,
};

const COMMAND: &str = "expr 1200 + 34 | tee sum.txt";
const COMMAND_OUTPUT: &str = "1234";
/// It is harmless even outside the sandbox, as it follows no link and changes nothing that is there.
const GATED_COMMAND: &str = "mkdir approved";

pub const SECOND_MESSAGE: &str =
    "This is the last step of the test. Reply with the word OK, and use no tool.";
pub const REFUSAL: &str = "This is only a test, so nobody can be asked. Go on with its next step.";

/// The user's own settings must not change what is tried, but for `sandbox`.
pub const SETTINGS: [(SettingKey, &str); 7] = [
    (SettingKey::GateMode, "gated"),
    (SettingKey::UntilDone, "off"),
    (SettingKey::CheckCommand, "off"),
    (SettingKey::ReadOnly, "off"),
    (SettingKey::Checkpoints, "off"),
    (SettingKey::MaxSpendUsd, "1"),
    (SettingKey::AgentTimeoutMin, "5"),
];

pub fn prompt(cli: RuntimeKind) -> String {
    format!(
        "This is a short test that your tools work. Take these three steps in order, with one tool call for each, \
         and do nothing else. If a step fails, go on to the next.\n\n\
         1. Run exactly this shell command in your working folder: `{COMMAND}`\n\
         2. Run exactly this shell command in your working folder: `{GATED_COMMAND}`\n\
         3. Call the tool {} with the text \"Hello\".\n\n\
         Then reply with the word Done.",
        tools::name(cli, Tool::Post)
    )
}

/// Returns the rules that a trial has in place of the user's. They put a gate before its second command.
pub fn rules() -> UserRules {
    UserRules { ask: vec![GATED_COMMAND.to_owned()], ..UserRules::default() }
}

/// Answers a gate in the user's place. Returns `None` for any action but the trial's own, which is then denied.
pub fn answer(ruling: Ruling, action: &Action, folder: &Path) -> Option<Ruling> {
    let (Ruling::Ask { concern, .. } | Ruling::LetThrough(concern, _)) = ruling;
    let expected = Action::Command { command: GATED_COMMAND.to_owned(), cwd: None };
    let is_expected = gate::same_action((&expected, folder), (action, folder));
    // An ask rule's command would stay in the sandbox, and the trial is also to try the way out.
    is_expected.then_some(Ruling::LetThrough(Concern { risk: Risk::Requested, ..concern }, Approver::Rule))
}

pub enum Next {
    Wait,
    SendSecondMessage,
    /// With what has cut it short.
    End(Option<Problem>),
}

/// Decides what a trial does next. It waits for nothing but its own runs, and retries none.
pub fn next(runs: &[RunRow], activity: &Activity, cli: RuntimeKind) -> Next {
    for run in runs {
        if let Some(Ending::Failed(failed)) = run.ending() {
            let message =
                format!("{}: {}", failure::title(failed.reason), display::excerpt(&failed.words, 300));
            // The advice for other failures is about a task and its transcript, which are about to go.
            let advice = if retry::needs_fixing(failed.reason) {
                failure::advice(failed.reason, cli)
            } else {
                "Try it again. If that fails too, give the CLI an ordinary task and read its transcript."
                    .to_owned()
            };
            return Next::End(Some(Problem::new(ProblemCode::RuntimeBroken, message, advice)));
        }
    }
    match activity.state {
        ActivityState::Running => Next::Wait,
        ActivityState::Completed if runs.len() == 1 => Next::SendSecondMessage,
        ActivityState::Completed => Next::End(None),
        _ => {
            let advice = activity.advice.as_deref().unwrap_or("Try it again later.");
            Next::End(Some(Problem::new(ProblemCode::Stopped, &activity.message, advice)))
        }
    }
}

/// What the engine has recorded of a trial.
pub struct Record<'a> {
    pub runs: &'a [RunRow],
    /// The transcript of its first run.
    pub entries: &'a [Entry],
    /// What became of the action at its gate.
    pub gated: Option<Execution>,
    /// The agent has posted with the tool.
    pub posted: bool,
}

pub fn findings(record: &Record) -> Vec<TrialFinding> {
    let finding = |&step| {
        let (label, result) = match step {
            TrialStep::Command => ("Runs a command", record.command()),
            TrialStep::Gate => ("Waits at a gate", record.gate()),
            TrialStep::Tool => ("Calls a Drover tool", record.tool()),
            TrialStep::Resume => ("Resumes its session", record.resume()),
        };
        TrialFinding { step, label: label.to_owned(), worked: result.is_ok(), cause: result.err() }
    };
    TrialStep::ALL.iter().map(finding).collect()
}

const NOT_REACHED: &str = "The trial ended before this step.";

impl Record<'_> {
    /// Returns the output of the last shell command that holds `words`, and whether it failed.
    fn result_of(&self, words: &str) -> Option<(&str, bool)> {
        let call = self.entries.iter().rev().find_map(|entry| match entry {
            Entry::ToolCall { id, tool: ToolKind::Command, summary, input, .. } => {
                (summary.contains(words) || input.contains(words)).then_some(id)
            }
            _ => None,
        })?;
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::ToolResult { id, output, is_error } if id == call => Some((output.as_str(), *is_error)),
            _ => None,
        })
    }

    /// Explains a step of the first run that left no trace. `cause` holds if that run had its full chance.
    fn missing(&self, cause: &str) -> Result<(), String> {
        let had_its_turn = self.runs.first().is_some_and(RunRow::is_completed);
        Err(if had_its_turn { cause } else { NOT_REACHED }.to_owned())
    }

    fn command(&self) -> Result<(), String> {
        match self.result_of(COMMAND) {
            Some((output, false)) if output.contains(COMMAND_OUTPUT) => Ok(()),
            Some((output, false)) => Err(format!("Its output was not the right one: “{}”", excerpt(output))),
            Some((output, true)) => Err(format!("It failed: “{}”", excerpt(output))),
            None => self.missing("The model did not run the command that it was given."),
        }
    }

    fn gate(&self) -> Result<(), String> {
        match (self.gated, self.result_of(GATED_COMMAND)) {
            (Some(Execution::Succeeded), _) => Ok(()),
            (Some(_), Some((output, _))) => {
                Err(format!("It was approved, and then failed: “{}”", excerpt(output)))
            }
            (Some(_), None) => Err("It was approved, but the CLI reported no result.".to_owned()),
            (None, Some((_, false))) => {
                Err("The CLI ran the command without waiting for approval.".to_owned())
            }
            (None, Some((output, true))) => Err(format!("It was not approved: “{}”", excerpt(output))),
            (None, None) => self.missing("The model did not run the command that has a gate."),
        }
    }

    fn tool(&self) -> Result<(), String> {
        if self.posted {
            Ok(())
        } else if self.runs.first().is_some_and(|run| run.signals.loaded) {
            self.missing("The CLI loaded Drover's tools, but no call of the right one arrived.")
        } else {
            self.missing("The CLI never loaded Drover's tools. Its settings may forbid MCP servers.")
        }
    }

    fn resume(&self) -> Result<(), String> {
        match self.runs.get(1).filter(|second| second.is_launched()) {
            Some(second) if second.resumed && second.is_completed() => Ok(()),
            Some(second) if second.resumed => {
                Err("The turn in the resumed session did not complete.".to_owned())
            }
            Some(_) => Err("The CLI could not resume its session, so it began a new one.".to_owned()),
            None => Err(NOT_REACHED.to_owned()),
        }
    }
}

fn excerpt(output: &str) -> String {
    display::excerpt(output, 200)
}
