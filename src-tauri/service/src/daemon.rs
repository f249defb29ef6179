use std::io::Write;

use crate::{Home, Host, Result, leave_terminal, supervisor::Program};

/// Hosts the engine with no window, until it is shut down.
pub fn run(home: Home, supervised: bool, on_start: impl FnOnce()) -> Result<()> {
    if supervised {
        leave_terminal();
    }
    let host = Host::start(&home, supervised.then_some(Program::Daemon)).inspect_err(|problem| {
        if supervised {
            // For `launch`, which hands it to the command that asked for an engine.
            let _ = writeln!(std::io::stderr(), "{}", serde_json::json!(problem));
        }
    })?;
    on_start();
    host.wait();
    Ok(())
}
