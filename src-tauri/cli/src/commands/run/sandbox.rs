//! Asks in the terminal whether to go on without a sandbox that cannot work.

use drover_protocol::{Change, GetTask, NextAction, RunWithoutSandbox, Task};

use crate::{
    Result,
    app::App,
    follow::Follower,
    input::keyboard::{self, Typed},
    output::{Out, bold, warn},
};

pub fn is_awaited(task: &Task) -> bool {
    task.activity.action == Some(NextAction::RunWithoutSandbox)
}

/// Returns false if the user leaves the task waiting.
pub fn ask(app: &App, follower: &Follower, task: &Task) -> Result<bool> {
    let (err, id) = (Out::stderr(), task.id);
    keyboard::discard_type_ahead();
    err.line(warn("! ") + &task.activity.message);
    err.block("  ", task.activity.advice.as_deref().unwrap_or_default());
    let still_waits = || {
        let changed = follower.has_heard(|change| *change == Change::Task { task: id });
        Ok(!changed || is_awaited(&app.read(GetTask { task: id })?.task))
    };
    let goes_on = loop {
        let question = bold("Run without the sandbox, from now on?") + " [y]es or [n]o: ";
        match keyboard::ask(question, still_waits)? {
            Typed::Line(line) => match line.to_lowercase().as_str() {
                "y" | "yes" => break app.change(RunWithoutSandbox { task: id }).map(|_| true)?,
                "n" | "no" => break false,
                _ => {}
            },
            Typed::Closed => break false,
            Typed::Interrupted | Typed::Moot => break true,
        }
    };
    err.gap();
    Ok(goes_on)
}
