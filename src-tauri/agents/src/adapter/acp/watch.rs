//! Watches the commands that are still at work when the agent has answered.
//!
//! ACP does not tell of them, so Drover looks at the run's processes. It gives them a little time, then asks the
//! agent once to finish its work.

use std::time::Duration;

use drover_protocol::RunId;
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

use crate::{adapter::background::GRACE, processes};

pub const LOOK_EVERY: Duration = Duration::from_secs(1);
/// How many times Drover looks whether they have ended before it asks the agent.
pub const LOOKS_MAX: u64 = GRACE.as_secs() / LOOK_EVERY.as_secs();

/// What the agent is told if its `commands` have ended by then.
pub fn ended(commands: &str) -> String {
    format!(
        "Drover: this ran in the background, and has now ended:\n{commands}\n\nCheck how it went, and do what is \
         left to do. Then give your whole final answer again, as only that one is posted."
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
