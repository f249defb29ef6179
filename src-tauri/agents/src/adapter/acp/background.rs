//! Commands that are still at work when the agent has answered.
//!
//! They end with the run, so an answer such as "the tests are running" would be its last word. Drover gives them
//! a little time, then asks the agent once to finish its work. What is left after that, such as a server, is ended.

use std::time::Duration;

use drover_protocol::RunId;
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

use crate::processes;

pub const LOOK_EVERY: Duration = Duration::from_secs(1);
/// How many times Drover looks whether they have ended before it asks the agent.
pub const LOOKS_MAX: u32 = 30;

/// What the agent is told about the `commands` that it left in the background.
pub fn reminder(commands: &[String], still_running: bool) -> String {
    let (state, advice) = match still_running {
        true => (
            "Some of that is still running, and will be killed when you end this turn.",
            "Wait in the foreground for whatever you need the result of, and stop the rest, such as a server.",
        ),
        false => ("All of that has now ended.", "Check how it went, and do what is left to do."),
    };
    format!(
        "You started this in the background:\n\n{}\n\n{state} {advice} Then give your whole final answer, \
         as it replaces your last one.",
        commands.join("\n")
    )
}

/// Whether any process of the run's commands is alive. A CLI gives each command a session of its own, while it
/// and its servers stay in the keeper's.
pub fn is_running(run: &RunId) -> bool {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, processes::details());
    let of_run = || system.processes().values().filter(|process| processes::marker(process) == Some(&run.0));
    let engine = Pid::from_u32(std::process::id());
    let Some(keeper) = of_run().find(|process| process.parent() == Some(engine)) else { return false };
    of_run().any(|process| {
        process.session_id() != keeper.session_id() && process.status() != ProcessStatus::Zombie
    })
}
