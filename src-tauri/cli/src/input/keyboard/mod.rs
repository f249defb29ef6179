//! Answers typed at a terminal. No read blocks, so a question can end when its cause does.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use crate::{
    Result, follow,
    output::{Line, Out},
};

/// Longer than the gap between two keys of one word.
const QUIET: Duration = Duration::from_millis(600);

pub enum Typed {
    Line(String),
    /// Ctrl-D, or the terminal has gone.
    Closed,
    /// Ctrl-C, which is left for `follow::take_interrupt`.
    Interrupted,
    /// The question no longer needs an answer.
    Moot,
}

/// Whether someone can see a question and answer it.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && platform::is_foreground()
}

/// Waits for a pause in the typing and drops all of it, so that only a reply to what is shown next counts.
pub fn discard_type_ahead() {
    platform::discard_until_quiet(QUIET, follow::is_interrupted);
}

/// Prints `question` on stderr, and waits for a line for as long as `still_open` says.
pub fn ask(question: Line, mut still_open: impl FnMut() -> Result<bool>) -> Result<Typed> {
    let err = Out::stderr();
    err.part(question);
    let unanswered = loop {
        if follow::is_interrupted() {
            break Typed::Interrupted;
        }
        match platform::read_line(follow::POLL_INTERVAL) {
            Some(Typed::Line(line)) => return Ok(Typed::Line(line.trim().to_owned())),
            Some(other) => break other,
            None if still_open()? => {}
            None => {
                // Half an answer must not reach the next question, or the shell.
                platform::discard();
                break Typed::Moot;
            }
        }
    };
    err.gap();
    Ok(unanswered)
}
