//! Asks about a gate in the terminal.

use drover_protocol::{ApproveGate, Change, DenyGate, Gate, GateState, GetGate};

use crate::{
    Result,
    app::App,
    commands::gate::now_allowed,
    follow::{self, Follower},
    input::keyboard::{self, Typed},
    output::{Line, Out, bold, dim, gate},
};

enum Answer {
    Approve {
        always: bool,
    },
    Deny {
        note: String,
    },
    Later,
    /// Ctrl-C, or the gate has stopped waiting.
    None,
}

/// Returns false if the user leaves it for later.
pub fn ask(app: &App, follower: &Follower, id: &str) -> Result<bool> {
    let (err, read) = (Out::stderr(), || app.read(GetGate { gate: id.to_owned() }));
    keyboard::discard_type_ahead();
    let shown = read()?;
    if follow::is_interrupted() || !shown.state.is_waiting() {
        return Ok(true);
    }
    gate::print(&err, &shown);
    err.gap();
    let still_open = || {
        let changed = follower.has_heard(|change| *change == Change::Task { task: shown.task });
        Ok(!changed || read()?.state.is_waiting())
    };
    let gate = id.to_owned();
    let decided = match read_answer(&shown, still_open)? {
        Answer::Later => return Ok(false),
        Answer::None => None,
        Answer::Deny { note } => Some(app.change(DenyGate { gate, note: Some(note) }).map(drop)),
        Answer::Approve { always } => {
            Some(app.change(ApproveGate { note: None, gate, always }).map(|gate| {
                if always {
                    err.line(now_allowed(&gate));
                }
            }))
        }
    };
    if !matches!(decided, Some(Ok(()))) {
        match read()?.state {
            GateState::Withdrawn => err.line(dim("It has been withdrawn.")),
            state if !state.is_waiting() => err.line(dim(format!("It has been {state} elsewhere."))),
            _ => decided.unwrap_or(Ok(()))?,
        }
    }
    err.gap();
    Ok(true)
}

fn read_answer(gate: &Gate, mut still_open: impl FnMut() -> Result<bool>) -> Result<Answer> {
    let can_last = !gate.always.is_empty();
    // It has no letter, as someone would type `a` for approve.
    let choices = format!(" [y]es, [n]o, [l]ater{}: ", if can_last { ", or type always" } else { "" });
    let mut typed = keyboard::ask(bold("Approve?") + &choices, &mut still_open)?;
    while let Typed::Line(line) = &typed {
        match line.to_lowercase().as_str() {
            "y" | "yes" | "approve" => return Ok(Answer::Approve { always: false }),
            "always" if can_last => return Ok(Answer::Approve { always: true }),
            "l" | "later" => return Ok(Answer::Later),
            "n" | "no" | "deny" => {
                let question = Line::from("A note for the agent, or just Enter: ");
                return Ok(match keyboard::ask(question, still_open)? {
                    Typed::Line(note) => Answer::Deny { note },
                    Typed::Closed => Answer::Deny { note: String::new() },
                    Typed::Interrupted | Typed::Moot => Answer::None,
                });
            }
            _ => typed = keyboard::ask(bold("Approve?") + &choices, &mut still_open)?,
        }
    }
    Ok(if matches!(typed, Typed::Closed) { Answer::Later } else { Answer::None })
}
