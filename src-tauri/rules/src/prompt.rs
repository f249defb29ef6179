//! Each turn's message. It holds only what the session does not know yet.

use drover_protocol::{Attachment, Execution, FailureReason, PlanItem, TaskId, display};

use crate::failure;

/// How much of the thread a session is told about when it has missed it.
pub const RECAP_POSTS: u32 = 20;
pub const RECAP_POST_BYTES: usize = 2000;
/// The latest posts are what the turn is about, such as the gaps to close.
const LATEST_POSTS: usize = 3;
const LATEST_POST_BYTES: usize = 16_000;

#[derive(Debug, Clone, Copy)]
pub struct Statement<'a> {
    pub title: &'a str,
    pub body: &'a str,
}

/// What an agent that takes over is told of the work so far.
#[derive(Debug, Clone)]
pub struct HandOff {
    pub from: String,
    /// How that agent's last run fell short, if it did.
    pub cut_short: Option<FailureReason>,
    pub last_words: Option<String>,
}

/// Why the agent has this turn, where no message says so.
#[derive(Debug, Clone, PartialEq)]
pub enum Cue {
    CarryOn,
    Mentioned,
    Iteration(u32),
    Reopened,
    Woken,
    /// After a wait, for this reason.
    LookAgain(String),
    Audit,
}

#[derive(Debug, Clone)]
pub struct Turn<'a> {
    pub task: TaskId,
    pub resumed: bool,
    /// Given unless the session has it as it now stands.
    pub statement: Option<Statement<'a>>,
    /// Posts that the session has not seen, each with who wrote it.
    pub recap: &'a [(String, String)],
    /// Given unless the session has it as it now stands.
    pub plan: &'a [PlanItem],
    pub hand_off: Option<HandOff>,
    /// The files that the task's runs have changed, for an agent that has not seen it happen.
    pub changed: &'a [String],
    /// How this agent's last run on the task fell short, if it did after the model had answered.
    pub cut_short: Option<FailureReason>,
    /// What cannot be undone and was let through since the session last had a turn, with what came of it.
    pub irreversible: &'a [(String, Execution)],
    /// The user has rewound the files since the session last had a turn.
    pub restored: bool,
    /// The user's messages that this run is to act on.
    pub messages: &'a [String],
    pub cue: Cue,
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
    let posts = turn.recap.iter().enumerate().map(|(index, (who, text))| {
        let latest = index + LATEST_POSTS >= turn.recap.len();
        format!("\n[{who}] {}", cut(text, if latest { LATEST_POST_BYTES } else { RECAP_POST_BYTES }))
    });
    parts.extend(list("Earlier in the task's thread:", posts));
    let items =
        turn.plan.iter().map(|item| format!("- [{}] {}", if item.done { 'x' } else { ' ' }, item.text));
    parts.extend(list("The task's checklist:", items));
    parts.extend(turn.hand_off.as_ref().map(hand_off));
    parts.extend(list("Files changed so far:", turn.changed.iter().map(|path| format!("- {path}"))));
    parts.extend(list(
        "Earlier runs took these steps, which cannot be undone. Do not repeat one unless you must.",
        turn.irreversible.iter().map(|(action, execution)| taken(action, *execution)),
    ));
    parts.extend(turn.cut_short.map(|reason| {
        format!(
            "Your last run on this task {}. Check the state of the files before you repeat a step.",
            fell_short(reason)
        )
    }));
    if turn.restored {
        parts.push("The user has restored the files to a checkpoint since your last turn. Read them again before you rely on what you remember.".to_owned());
    }
    parts.extend(turn.messages.iter().map(|text| from_user(text)));
    if turn.messages.is_empty() && (turn.resumed || parts.len() > 1) || turn.cue == Cue::Audit {
        parts.push(cue(&turn.cue));
    }
    parts.join("\n\n")
}

pub fn from_user(text: &str) -> String {
    format!("Message from the user:\n\n{text}")
}

/// Images are named too, for a CLI that cannot take them and for an agent that needs the file.
pub fn with_attachments(text: String, attachments: &[Attachment]) -> String {
    match list("Attached files:", attachments.iter().map(|file| format!("- {}", file.path))) {
        Some(files) => format!("{text}\n\n{files}").trim_start().to_owned(),
        None => text,
    }
}

fn list(heading: &str, lines: impl Iterator<Item = String>) -> Option<String> {
    let lines: Vec<_> = lines.collect();
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}

fn cut(text: &str, bytes_max: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes_max)];
    if kept.len() < text.len() { format!("{kept} […]") } else { kept.to_owned() }
}

fn taken(action: &str, execution: Execution) -> String {
    let result = match execution {
        Execution::Succeeded => "Done",
        Execution::Failed => "Failed",
        Execution::Lapsed => "Approved, with no known result",
        _ => "Started, with no known result",
    };
    format!("- {result}: {}", display::excerpt(action, RECAP_POST_BYTES))
}

fn fell_short(reason: FailureReason) -> String {
    match reason {
        FailureReason::Cancelled => "was stopped before it finished".to_owned(),
        reason => format!("did not finish ({})", failure::title(reason)),
    }
}

fn hand_off(HandOff { from, cut_short, last_words }: &HandOff) -> String {
    let mut note = format!("You are taking over from {from}");
    note += &cut_short.map_or(".".to_owned(), |reason| format!(", whose last run {}.", fell_short(reason)));
    note += " Its work is in the folder: look at it first, and build on it rather than start again.";
    if let Some(words) = last_words {
        note += &format!(" It last wrote:\n\n{}", cut(words, RECAP_POST_BYTES));
    }
    note
}

fn cue(cue: &Cue) -> String {
    match cue {
        Cue::CarryOn => "Carry on with the task. If nothing is left to do, say so.".to_owned(),
        Cue::Mentioned => "You were mentioned in the thread. Do what is asked of you there.".to_owned(),
        Cue::Iteration(number) => {
            format!("Turn {number} is yours. Carry on with the task, or call `claim_done` if all of it is done.")
        }
        Cue::Reopened => "The claim of done did not hold. Close the gaps that Drover has reported, then call `claim_done` again.".to_owned(),
        Cue::LookAgain(why) => format!("The task has been waiting. {why}\n\nLook again, then carry on or call `wait`."),
        Cue::Woken => "You have been woken, as the thread says above. Carry on from there.".to_owned(),
        Cue::Audit => "Audit the claim of done, and call `verdict`.".to_owned(),
    }
}
