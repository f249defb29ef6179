use crate::{Home, Host, Result, leave_terminal, supervisor::Program};

/// Hosts the engine with no window, until it is shut down.
pub fn run(home: Home, supervised: bool) -> Result<()> {
    if supervised {
        leave_terminal();
    }
    Host::start(&home, supervised.then_some(Program::Daemon))?.wait();
    Ok(())
}
