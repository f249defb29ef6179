//! Starts git so that it can be ended together with its hooks and filters.

use std::process::Command;

#[cfg(unix)]
pub(crate) fn make_leader(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

/// Asks the group's processes to end, and kills those that do not. Git removes its lock files when it is asked.
///
/// Hooks get Ctrl-C's signal first. Those that put the user's unstaged edits aside bring them back on that one.
#[cfg(unix)]
pub(crate) fn end(leader: u32, runs_hooks: bool) {
    use std::time::{Duration, Instant};

    use nix::{
        sys::signal::{Signal, killpg},
        unistd::Pid,
    };

    const GRACE: Duration = Duration::from_secs(2);

    let group = Pid::from_raw(leader.cast_signed());
    let requests: &[Signal] =
        if runs_hooks { &[Signal::SIGINT, Signal::SIGTERM] } else { &[Signal::SIGTERM] };
    for request in requests {
        // A process that tried to read from the terminal is suspended, and hears nothing until it is continued.
        if killpg(group, *request).and_then(|()| killpg(group, Signal::SIGCONT)).is_err() {
            return;
        }
        let asked = Instant::now();
        while asked.elapsed() < GRACE {
            std::thread::sleep(crate::stop::POLL_INTERVAL);
            if killpg(group, None).is_err() {
                return;
            }
        }
    }
    if let Err(error) = killpg(group, Signal::SIGKILL) {
        tracing::warn!("git's processes could not be killed: {error}");
    }
}

#[cfg(windows)]
pub(crate) fn make_leader(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
}

/// Kills the process and its descendants, as Windows has no way to ask them.
#[cfg(windows)]
pub(crate) fn end(leader: u32, _runs_hooks: bool) {
    let mut taskkill = Command::new("taskkill");
    make_leader(&mut taskkill);
    if let Err(error) = taskkill.args(["/T", "/F", "/PID", &leader.to_string()]).output() {
        tracing::warn!("git's processes could not be killed: {error}");
    }
}
