use std::{ffi::OsString, fs, path::Path};

use nix::{sys::signal::Signal, unistd::Pid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Holds the sandbox's root, in the environment of everything started inside it.
pub(crate) const SANDBOX_VARIABLE: &str = "SANDBOX_ROOT";

#[derive(Debug, Clone)]
pub struct Process {
    pub pid: u32,
    pub parent: Option<u32>,
    /// Its arguments, joined by spaces.
    pub command: String,
    /// The id of the run that it belongs to.
    pub run: Option<String>,
}

/// The live processes that carry the sandbox's variable or, having dropped it, work in its folder.
pub(crate) fn inside(root: &Path) -> Vec<Process> {
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_cwd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let belongs = |process: &&sysinfo::Process| match variable(process.environ(), SANDBOX_VARIABLE) {
        Some(value) => Path::new(value) == root,
        // A person who looks around in the folder has a HOME; a process started with `env -i` has none.
        None => {
            variable(process.environ(), "HOME").is_none_or(|home| Path::new(home).starts_with(root))
                && process.cwd().is_some_and(|cwd| cwd.starts_with(root))
        }
    };
    let describe = |process: &sysinfo::Process| Process {
        pid: process.pid().as_u32(),
        parent: process.parent().map(|pid| pid.as_u32()),
        command: process.cmd().join(" ".as_ref()).to_string_lossy().into_owned(),
        run: variable(process.environ(), "DROVER_RUN").map(str::to_owned),
    };
    system.processes().values().filter(|process| is_running(process)).filter(belongs).map(describe).collect()
}

fn variable<'a>(environment: &'a [OsString], name: &str) -> Option<&'a str> {
    environment.iter().find_map(|entry| entry.to_str()?.strip_prefix(name)?.strip_prefix('='))
}

fn is_running(process: &sysinfo::Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

/// False for a process that has exited, even if nobody has reaped it yet.
pub fn is_alive(pid: u32) -> bool {
    let pid = sysinfo::Pid::from_u32(pid);
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    system.process(pid).is_some_and(is_running)
}

/// A process that has already gone is not an error.
pub fn signal(pid: u32, signal: Signal) {
    assert!(pid > 1, "{pid} is not a process of this test");
    let _ = nix::sys::signal::kill(Pid::from_raw(pid.try_into().unwrap()), signal);
}

pub fn kill(pid: u32) {
    signal(pid, Signal::SIGKILL);
}

/// Suspends a process, and waits until that has reached each of its threads. Until then they go on working.
#[track_caller]
pub fn suspend(pid: u32) {
    signal(pid, Signal::SIGSTOP);
    crate::wait_until("every thread to be suspended", || {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
        let mut states = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        states.all(|status| status.contains("State:\tT"))
    });
}
