//! What Drover says about commands that still run when the agent has answered.
//!
//! They end with the run, so an answer such as "the tests are running" would be its last word. Only the agent knows
//! a test run from a server, so it is asked. Each adapter finds out in its CLI's own way what still runs.

use std::time::Duration;

use super::Output;

/// How long a command may go on that the agent is not known to wait for.
pub const GRACE: Duration = Duration::from_secs(30);

/// The advice for an agent whose CLI does not wake it when a command ends.
pub const WAIT_IN_TURN: &str = "It is killed when you next end your turn, and nothing will wake you. If you need its \
    result, wait for it now. Stop the rest, such as a server. Then give your whole final answer again, as only \
    that one is posted.";

/// Tells the user that the agent is asked about what is `running`, and returns the message that asks it.
pub fn ask(running: &str, advice: &str, out: &mut Output) -> String {
    out.notice(format!("Drover asked the agent to wait for these or stop them:\n{running}"));
    format!("Drover: your turn has ended, but this is still running:\n{running}\n\n{advice}")
}

/// Tells the user what was still `running` after the agent had been asked.
pub fn abandon(running: &str, out: &mut Output) {
    out.notice(format!("The agent did not wait for these, so they are ended with the run:\n{running}"));
}
