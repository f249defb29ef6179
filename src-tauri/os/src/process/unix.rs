use std::{
    ffi::OsStr,
    fs, io,
    os::{
        fd::AsFd,
        unix::process::{CommandExt, ExitStatusExt},
    },
    path::PathBuf,
    process::{Child, Command, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use nix::{
    errno::Errno,
    sys::{
        signal::{SigSet, Signal, killpg},
        wait::{WaitStatus, wait},
    },
    unistd::{Pid, geteuid, setsid},
};
use tokio::signal::unix::{SignalKind, signal};

use super::Watched;
use crate::System;

/// Runs the desktop ahead of any run, as `nice` does by default.
const NICENESS: i32 = 10;
/// Only Linux has it.
const OOM_SCORE_FILE: &str = "/proc/self/oom_score_adj";
/// The highest there is, so that a run is the first to be killed when memory runs out.
const OOM_SCORE: &str = "1000";
/// How long a group has to act on each request to end.
const GROUP_GRACE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Returns a command whose program gets exactly these arguments.
pub fn command(program: &OsStr, args: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(program);
    command.args(args);
    command
}

/// Keeps a program from opening a console window, which only Windows does.
pub fn hide_console(_command: &mut Command) {}

/// Lets `end_group` end the program with all that it starts, and keeps the terminal's Ctrl-C from it.
pub fn lead_group(command: &mut Command) {
    command.process_group(0);
}

/// In a session of its own, an interactive shell cannot take over the terminal that Drover runs in.
pub fn lead_session(command: &mut Command) {
    // SAFETY: `setsid` is async-signal-safe, and the closure touches no memory.
    #[allow(unsafe_code, reason = "the standard library has no stable call for it")]
    unsafe {
        command.pre_exec(|| setsid().map(drop).map_err(io::Error::from));
    }
}

/// Asks a group's processes to end, and kills those that do not. With `interrupts`, they get Ctrl-C's signal first.
pub fn end_group(leader: u32, interrupts: bool) -> io::Result<()> {
    let group = Pid::from_raw(leader.cast_signed());
    let requests: &[Signal] =
        if interrupts { &[Signal::SIGINT, Signal::SIGTERM] } else { &[Signal::SIGTERM] };
    for request in requests {
        // A process that tried to read from the terminal is suspended, and hears nothing until it is continued.
        if killpg(group, *request).and_then(|()| killpg(group, Signal::SIGCONT)).is_err() {
            return Ok(());
        }
        let asked = Instant::now();
        while asked.elapsed() < GROUP_GRACE {
            thread::sleep(POLL_INTERVAL);
            if killpg(group, None).is_err() {
                return Ok(());
            }
        }
    }
    Ok(killpg(group, Signal::SIGKILL)?)
}

/// Keeps the files that this process has inherited from the programs that it starts.
pub fn close_inherited_files_on_exec() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

/// Puts this process out of reach of the terminal that started it, its Ctrl-C and its closing.
pub fn leave_terminal() {
    // It fails only for a process that already leads a group, as one started by hand does.
    let _ = setsid();
}

/// Makes this process the parent of every orphan among its descendants. macOS cannot do that.
pub fn own_descendants() -> io::Result<()> {
    leave_terminal();
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    Ok(())
}

/// Reaps all children, on other threads. It must come before any other thread starts, and after the child has, as both
/// inherit blocked signals.
pub fn watch(child: Child, report: impl Fn(Watched) + Clone + Send + 'static) {
    let signals = SigSet::from_iter([Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP]);
    let _ = signals.thread_block();
    let on_signal = report.clone();
    thread::spawn(move || signals.wait().map(|_| on_signal(Watched::MustEnd)));
    thread::spawn(move || {
        loop {
            let (pid, code) = match wait() {
                Ok(WaitStatus::Exited(pid, code)) => (pid, code as u8),
                Ok(WaitStatus::Signaled(pid, signal, _)) => (pid, 128 + signal as u8),
                Err(Errno::ECHILD) => break,
                _ => continue,
            };
            if pid.as_raw().cast_unsigned() == child.id() {
                report(Watched::Exited(code));
            }
        }
        // A death by a signal that has no name was not reported above.
        report(Watched::MustEnd);
        report(Watched::Childless);
    });
}

/// Calls `spawn` on a thread of its own, so that the process which it starts has a low priority and, on Linux, the caller
/// keeps its own.
pub fn with_low_priority<T: Send>(spawn: impl FnOnce() -> T + Send) -> thread::Result<T> {
    let own_score = fs::read_to_string(OOM_SCORE_FILE);
    let spawn_lowered = || {
        // SAFETY: It takes a number and touches no memory. Lowering a priority cannot fail.
        #[allow(unsafe_code, reason = "nix has no wrapper for it")]
        unsafe {
            nix::libc::nice(NICENESS);
        }
        let _ = fs::write(OOM_SCORE_FILE, OOM_SCORE);
        spawn()
    };
    let spawned = thread::scope(|scope| scope.spawn(spawn_lowered).join());
    // Unlike the priority, the score is the whole process's.
    let _ = own_score.and_then(|score| fs::write(OOM_SCORE_FILE, score));
    spawned
}

/// Calls `handle` each time that the system or the terminal asks this process to end. Needs a runtime around it.
pub fn on_request_to_end<F: Future<Output = ()> + Send>(handle: impl Fn() -> F + Clone + Send + 'static) {
    // Under `nohup` there is no terminal, and listening for a hang-up would undo its work.
    let hangup = io::IsTerminal::is_terminal(&io::stderr()).then(SignalKind::hangup);
    let kinds = [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(hangup);
    for mut requests in kinds.flat_map(signal) {
        let handle = handle.clone();
        tokio::spawn(async move {
            while requests.recv().await.is_some() {
                handle().await;
            }
        });
    }
}

/// Runs a program in this process's place. Where that cannot be done, it waits for the program.
pub fn become_program(program: &mut Command) -> io::Result<ExitStatus> {
    Err(program.exec())
}

/// Returns this process's input. What is not read from it is left for a program that takes this one's place.
pub fn unbuffered_input() -> io::Result<fs::File> {
    io::stdin().as_fd().try_clone_to_owned().map(fs::File::from)
}

/// Returns the exit code as a shell gives it.
pub fn shell_code(status: ExitStatus) -> u8 {
    status.signal().map_or(status.code().unwrap_or(1) as u8, |signal| 128 + signal as u8)
}

/// Returns this program's own file, also if it was started through a link.
pub fn own_program() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    // Linux has followed the links already.
    Ok(if System::CURRENT == System::Linux { own } else { own.canonicalize().unwrap_or(own) })
}

pub fn is_root() -> bool {
    geteuid().is_root()
}

/// Says whether a process is in a sandbox of macOS, which none can leave.
#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "no crate of ours wraps it")]
pub fn is_in_seatbelt(pid: u32) -> bool {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn sandbox_check(pid: c_int, operation: *const c_char, filter: c_int, ...) -> c_int;
    }
    // SAFETY: With no operation and no filter, it reads no memory and no further argument.
    unsafe { sandbox_check(pid.cast_signed(), std::ptr::null(), 0) != 0 }
}

#[cfg(not(target_os = "macos"))]
pub fn is_in_seatbelt(_pid: u32) -> bool {
    false
}
