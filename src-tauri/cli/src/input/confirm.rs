//! Asks before something that the user should look at first.

use std::io::{self, IsTerminal};

use drover_protocol::Problem;

use crate::{
    Result,
    output::{Line, Out},
};

/// Says whether the user has answered yes. `undone` says what a no leaves undone, as in "Nothing was restored".
pub fn confirm(question: Line, undone: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Problem::refused(format!("{undone}, as nobody is there to confirm."), "Add --yes."));
    }
    let err = Out::stderr();
    err.part(question + " [y/N] ");
    let answer = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
    let is_yes = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    if !is_yes {
        err.line(format!("{undone}."));
    }
    Ok(is_yes)
}
