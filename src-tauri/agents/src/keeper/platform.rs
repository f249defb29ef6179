//! How each OS lets the keeper own a process tree: a subreaper on Linux, a job object on Windows, and on
//! macOS only the search for the run's marker.

use std::{process::Child, sync::mpsc::Sender, thread};

use super::Event;

/// Puts this process out of reach of the terminal that started it, its Ctrl-C and its closing.
pub fn leave_terminal() {
    // It fails only for a process that already leads a group, as one started by hand does.
    #[cfg(unix)]
    let _ = nix::unistd::setsid();
}

#[cfg(unix)]
pub fn own_descendants() -> std::io::Result<()> {
    leave_terminal();
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    Ok(())
}

/// Every process in the job is killed when the keeper exits, however it does.
#[cfg(windows)]
pub fn own_descendants() -> std::io::Result<()> {
    let mut limits = win32job::ExtendedLimitInfo::new();
    let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())
        .map_err(std::io::Error::other)?;
    job.assign_current_process().map_err(std::io::Error::other)?;
    // Closing it early would kill the keeper too, and lose the exit code.
    std::mem::forget(job);
    Ok(())
}

/// Must come before any other thread starts, and after the child has, as both inherit blocked signals.
#[cfg(unix)]
pub(super) fn watch(child: Child, events: Sender<Event>) {
    use nix::{
        errno::Errno,
        sys::{
            signal::{SigSet, Signal},
            wait::{WaitStatus, wait},
        },
    };

    let signals = SigSet::from_iter([Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP]);
    let _ = signals.thread_block();
    let on_signal = events.clone();
    thread::spawn(move || signals.wait().map(|_| on_signal.send(Event::End(super::ORPHAN_GRACE)).ok()));
    thread::spawn(move || {
        loop {
            let (pid, code) = match wait() {
                Ok(WaitStatus::Exited(pid, code)) => (pid, code as u8),
                Ok(WaitStatus::Signaled(pid, signal, _)) => (pid, 128 + signal as u8),
                Err(Errno::ECHILD) => break,
                _ => continue,
            };
            if pid.as_raw().cast_unsigned() == child.id() {
                let _ = events.send(Event::Exited(code));
            }
        }
        // A death by a signal that has no name was not reported above.
        let _ = [Event::End(super::ORPHAN_GRACE), Event::Childless].map(|event| events.send(event));
    });
}

#[cfg(windows)]
pub(super) fn watch(mut child: Child, events: Sender<Event>) {
    thread::spawn(move || {
        let code = child.wait().ok().and_then(|status| u8::try_from(status.code()?).ok()).unwrap_or(1);
        let _ = [Event::Exited(code), Event::Childless].map(|event| events.send(event));
    });
}
