//! Which processes belong to a run.

use std::{
    collections::HashMap,
    fs,
    io::Read,
    time::{Duration, Instant},
};

use drover_protocol::RunId;
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

/// Holds the run's id, in the environment of everything that the run starts.
pub const MARKER: &str = "DROVER_RUN";
/// Holds the data folder's id, in the environment of the git commands that its engine runs.
pub const GIT_MARKER: &str = "DROVER_GIT";

const BUBBLEWRAP: &str = "bwrap";

/// A process that outlives this many seconds of killing is another user's, or stuck in the kernel.
pub(crate) const KILL_TIME: Duration = Duration::from_secs(20);
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub fn details() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always)
}

pub fn marker(process: &Process) -> Option<&str> {
    marker_among(process.environ().iter().filter_map(|entry| entry.to_str()))
}

/// Each variable is `NAME=VALUE`. An empty marker names no run.
fn marker_among<'a>(mut variables: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    variables.find_map(|entry| entry.strip_prefix(MARKER)?.strip_prefix('=')).filter(|run| !run.is_empty())
}

/// Returns false if no other process carries this marker. Every run's end asks, and on Linux this reads far less than
/// `members` needs.
pub(crate) fn may_be_carried(run: &RunId) -> bool {
    let is_linux = drover_os::System::CURRENT == drover_os::System::Linux;
    let Some(entries) = fs::read_dir("/proc").ok().filter(|_| is_linux) else { return true };
    let pids = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    pids.filter(|pid| *pid != std::process::id())
        .any(|pid| marker_in_proc(pid).is_some_and(|marker| marker == *run))
}

/// Reads a process's marker on Linux.
pub fn marker_in_proc(pid: u32) -> Option<RunId> {
    let environment = read_in_proc(pid, "environ")?;
    let variables = environment.split(|byte| *byte == 0).filter_map(|entry| str::from_utf8(entry).ok());
    marker_among(variables).map(|run| RunId(run.to_owned()))
}

/// Reads one of a process's files on Linux. They claim to be empty, so `fs::read` would take them 32 bytes at a time.
pub fn read_in_proc(pid: u32, file: &str) -> Option<Vec<u8>> {
    let file = fs::File::open(format!("/proc/{pid}/{file}")).ok()?;
    let mut bytes = Vec::with_capacity(8 << 10);
    file.take(u64::MAX).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// Every process that carries one of these markers, and all that descend from those or from `keeper`, this process
/// aside.
pub(crate) fn members<'a>(system: &'a System, runs: &[RunId], keeper: Option<u32>) -> Vec<&'a Process> {
    let (mut found, mut children) = (Vec::new(), HashMap::<Pid, Vec<&Process>>::new());
    for process in system.processes().values() {
        let marked = marker(process).is_some_and(|marker| runs.iter().any(|run| run.0 == marker));
        if marked || keeper == Some(process.pid().as_u32()) {
            found.push(process);
        } else if let Some(parent) = process.parent() {
            children.entry(parent).or_default().push(process);
        }
    }
    // The oldest goes first, or a CLI could see its command die and report the turn as finished.
    found.sort_by_key(|process| std::cmp::Reverse((process.start_time(), process.pid())));
    let mut members = Vec::new();
    while let Some(process) = found.pop() {
        found.extend(children.remove(&process.pid()).unwrap_or_default());
        if process.pid().as_u32() != std::process::id() {
            members.push(process);
        }
    }
    members
}

/// Sends `signal` to those `members`. Returns how many of them were alive.
pub(crate) fn signal_all(runs: &[RunId], keeper: Option<u32>, signal: Option<Signal>) -> usize {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details());
    let mut count = 0;
    for process in members(&system, runs, keeper) {
        // A zombie is signalled too: its other threads may still be running.
        // Bubblewrap ends when its program does. If it went first, that would look like the program's end.
        let is_spared = signal == Some(Signal::Term) && process.name() == BUBBLEWRAP;
        if let Some(signal) = signal.filter(|_| !is_spared) {
            process.kill_with(signal).unwrap_or_else(|| process.kill());
        }
        count += usize::from(!matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead));
    }
    count
}

/// Returns the first process in the sandbox that this keeper has started: the child of its child.
pub fn first_in_sandbox(keeper: u32) -> Option<u32> {
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let child_of = |parent: Pid| {
        system.processes().values().find(|process| process.parent() == Some(parent)).map(Process::pid)
    };
    Some(child_of(child_of(Pid::from_u32(keeper))?)?.as_u32())
}

/// Asks the processes that carry the marker to end.
pub fn terminate(marker: &RunId) {
    signal_all(std::slice::from_ref(marker), None, Some(Signal::Term));
}

/// Kills what is left of runs whose keeper is gone, and blocks until it is dead.
pub fn sweep(runs: &[RunId]) {
    let started = Instant::now();
    while !runs.is_empty() && signal_all(runs, None, Some(Signal::Kill)) > 0 {
        if started.elapsed() > KILL_TIME {
            return tracing::error!(?runs, "some processes could not be killed");
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Blocks until the git commands of a dead engine have ended, as the next one is about to run them again. They
/// get time to finish, since git that is cut short can leave a checkout half changed.
pub fn wait_for_orphaned_git(home: &str) {
    let (started, mark) = (Instant::now(), format!("{GIT_MARKER}={home}"));
    // A server that a hook started has the marker too, and a daemon of git's has a session of its own.
    let is_left = |process: &&Process| {
        drover_os::System::CURRENT.is_program(process.name(), "git")
            && process.session_id() != Some(process.pid())
            && process.environ().iter().any(|entry| *entry == *mark)
    };
    for round in 0.. {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details());
        let left: Vec<_> = system.processes().values().filter(is_left).collect();
        if left.is_empty() {
            return;
        } else if started.elapsed() > KILL_TIME {
            tracing::warn!("git has not finished, and is told to end");
            // It removes its lock files on this signal.
            for git in left {
                git.kill_with(Signal::Term).unwrap_or_else(|| git.kill());
            }
            return;
        } else if round == 0 {
            tracing::info!("waiting for git, which the last engine left at work");
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
