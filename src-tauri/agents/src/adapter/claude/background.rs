//! What is still at work when a turn ends.
//!
//! Sub-agents always finish, so they are waited for. The agent is asked about a command: it can wait for it, stop
//! it, or leave it to be ended. Unlike the other CLIs, Claude Code wakes the agent when a command ends.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;

use crate::{adapter::background::GRACE, json::Loose};

/// How long Claude Code may take to start the turn that follows a finished task or a late message.
pub const NEXT_TURN_TIME: Duration = Duration::from_secs(3);
const WAITING: &str = "WAITING";
pub const ADVICE: &str = "Stop each one that never ends by itself, such as a server, or whose result you do not \
    need (TaskStop). Then do one of these:\n\
    - If you need the result of one, reply with only the word WAITING. You will be told when it has finished. Give \
    your final answer in full then.\n\
    - If not, your last message stays your answer, so add only what has changed, in one line. Whatever still runs \
    is then ended.";

#[derive(Default, Clone, Copy, PartialEq)]
enum Reply {
    #[default]
    NotAsked,
    Pending,
    Waits,
    DoesNotWait,
}

/// What to do after a turn that went well, when no other has begun.
pub enum Next {
    Finish,
    Wait,
    Ask,
}

#[derive(Default)]
pub struct Background {
    pub was_used: bool,
    agents_working: bool,
    /// The description of each running command, by its id.
    commands: BTreeMap<String, String>,
    asked_about: Vec<String>,
    reply: Reply,
    /// The answer from before the agent was asked. It stands unless one of the commands gives a result.
    earlier_answer: Option<String>,
}

impl Background {
    pub fn changed(&mut self, tasks: &[Value]) {
        let is_agent =
            |task: &&Value| ["agent", "workflow"].iter().any(|kind| task["task_type"].text().ends_with(kind));
        // An ambient task is Claude Code's own upkeep.
        let (agents, commands): (Vec<_>, Vec<_>) =
            tasks.iter().filter(|task| task["ambient"] != true).partition(is_agent);
        let entry = |task: &Value| (task["task_id"].text().to_owned(), task["description"].text().to_owned());
        self.was_used |= !tasks.is_empty();
        self.agents_working = !agents.is_empty();
        self.commands = commands.into_iter().map(entry).collect();
    }

    pub fn task_ended(&mut self, notification: &Value) {
        if notification["status"] == "completed"
            && self.asked_about.iter().any(|id| notification["task_id"] == *id)
        {
            self.earlier_answer = None;
        }
    }

    /// Takes a turn's last message, and gives the run's answer so far.
    pub fn turn_ended(&mut self, message: &str) -> String {
        if self.reply == Reply::Pending {
            let start = message.trim_start_matches(|c: char| !c.is_alphanumeric()).get(..WAITING.len());
            let waits = start.is_some_and(|start| start.eq_ignore_ascii_case(WAITING));
            self.reply = if waits { Reply::Waits } else { Reply::DoesNotWait };
            self.earlier_answer.take_if(|_| waits);
        }
        match self.earlier_answer.as_deref().filter(|earlier| !message.contains(earlier)) {
            Some(earlier) => format!("{earlier}\n\n{message}").trim().to_owned(),
            None => message.to_owned(),
        }
    }

    /// How long to wait for another turn before `next` decides.
    pub fn patience(&self) -> Duration {
        if !self.commands.is_empty() && self.is_left_running() { GRACE } else { NEXT_TURN_TIME }
    }

    pub fn next(&mut self, answer: &str) -> Next {
        let is_awaited = self.reply == Reply::Waits && self.commands.keys().eq(&self.asked_about);
        if self.agents_working || is_awaited {
            Next::Wait
        } else if self.is_left_running() {
            Next::Finish
        } else {
            self.asked_about = self.commands.keys().cloned().collect();
            self.reply = Reply::Pending;
            self.earlier_answer = Some(answer.to_owned());
            Next::Ask
        }
    }

    /// Whether nothing runs that the agent still needs.
    pub fn is_done(&self) -> bool {
        !self.agents_working && self.is_left_running()
    }

    /// The commands that still run, as a list in Markdown. Empty if there are none.
    pub fn listed(&self) -> String {
        let lines: Vec<_> =
            self.commands.iter().map(|(id, description)| format!("- {id}: {description}")).collect();
        lines.join("\n")
    }

    /// Also true if no command runs.
    fn is_left_running(&self) -> bool {
        self.commands.keys().all(|id| self.reply == Reply::DoesNotWait && self.asked_about.contains(id))
    }
}
