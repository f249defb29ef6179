//! What an agent is told. The brief stays the same from turn to turn, so that prompt caching works, and
//! each turn's message holds only what the session does not know yet.

use drover_protocol::{Execution, FailureReason, TaskId, display};

use crate::failure;

/// How much of the thread a session is told about when it has missed it.
pub const RECAP_POSTS: u32 = 20;
const RECAP_POST_BYTES: usize = 2000;

pub fn brief(agent: &str, instructions: &str) -> String {
    let mut brief = format!(
        "You are {agent}, a coding agent that Drover runs unattended. The user is away and reads your work later.\n\
         - Work in the current folder until the task is done. Where it leaves room, make the sensible choice and \
         say which you made.\n\
         - Every process you start is ended when your turn ends, so wait for any command whose result you need.\n\
         - Drover asks the user before anything that cannot be undone, such as a push, so just run what the task \
         needs. If something is denied, do not reach the same end another way.\n\
         - The `drover` tools reach the user: `ask_user` for what only they can decide, `report_blocked` if you \
         cannot go on, `request_approval` for a risk that Drover cannot see in the command, `post` for the thread.\n\
         - Unless you use `post`, your last message is posted to the task's thread. Say what you did, how you \
         checked it, and what is left."
    );
    if !instructions.is_empty() {
        brief += &format!("\n\nThe user's standing instructions for you:\n{instructions}");
    }
    brief
}

#[derive(Debug, Clone, Copy)]
pub struct Statement<'a> {
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Debug, Clone, Copy)]
pub struct Turn<'a> {
    pub task: TaskId,
    pub resumed: bool,
    /// Given unless the session has it as it now stands.
    pub statement: Option<Statement<'a>>,
    /// Posts that the session has not seen: the agent's name, or none for the user, and the text.
    pub recap: &'a [(Option<String>, String)],
    /// How this agent's last run on the task fell short, if it did after the model had answered.
    pub cut_short: Option<FailureReason>,
    /// What cannot be undone and was let through since the session last had a turn, with what came of it.
    pub irreversible: &'a [(String, Execution)],
    /// The user has rewound the files since the session last had a turn.
    pub restored: bool,
    /// The user's messages that this run is to act on.
    pub messages: &'a [String],
}

/// Every part opens with words of our own, so a CLI never reads the user's `/etc` as one of its commands.
pub fn message(turn: &Turn) -> String {
    let mut parts = Vec::new();
    if let Some(Statement { title, body }) = turn.statement {
        let edited = if turn.resumed { ", which the user has edited" } else { "" };
        let text = if body.starts_with(title.trim_end_matches('…')) {
            body
        } else {
            &format!("{title}\n\n{body}")
        };
        parts.push(format!("Task {}{edited}:\n\n{}", turn.task, text.trim_end()));
    }
    if !turn.recap.is_empty() {
        let posts = turn.recap.iter().map(|(agent, text)| {
            let kept = &text[..text.floor_char_boundary(RECAP_POST_BYTES)];
            let cut = if kept.len() < text.len() { " […]" } else { "" };
            format!("[{}] {kept}{cut}", agent.as_deref().unwrap_or("the user"))
        });
        parts.push(format!("Earlier in the task's thread:\n\n{}", posts.collect::<Vec<_>>().join("\n\n")));
    }
    if !turn.irreversible.is_empty() {
        let actions = turn.irreversible.iter().map(|(action, execution)| {
            let result = match execution {
                Execution::Succeeded => "Done",
                Execution::Failed => "Failed",
                Execution::Lapsed => "Approved, with no known result",
                _ => "Started, with no known result",
            };
            format!("- {result}: {}", display::excerpt(action, RECAP_POST_BYTES))
        });
        parts.push(format!(
            "Earlier runs took these steps, which cannot be undone. Do not repeat one unless you must.\n{}",
            actions.collect::<Vec<_>>().join("\n")
        ));
    }
    if let Some(reason) = turn.cut_short {
        let how = match reason {
            FailureReason::Cancelled => "was stopped before it finished".to_owned(),
            reason => format!("did not finish ({})", failure::title(reason)),
        };
        parts.push(format!(
            "Your last run on this task {how}. Check the state of the files before you repeat a step."
        ));
    }
    if turn.restored {
        parts.push("The user has restored the files to a checkpoint since your last turn. Read them again before you rely on what you remember.".to_owned());
    }
    parts.extend(turn.messages.iter().map(|text| format!("Message from the user:\n\n{text}")));
    if turn.messages.is_empty() && (turn.resumed || parts.len() > 1) {
        parts.push("Carry on with the task. If nothing is left to do, say so.".to_owned());
    }
    parts.join("\n\n")
}
