//! `unix.rs` says what each function is for.

use std::{
    ffi::OsStr,
    fs, io,
    os::windows::{io::AsHandle, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus},
    thread,
};

use super::Watched;
use crate::windows_command::{ShimTarget, raw_arguments, shim_target};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub fn command(program: &OsStr, args: &[impl AsRef<OsStr>]) -> Command {
    let mut command = behind_shim(Path::new(program)).unwrap_or_else(|| Command::new(program));
    match raw_arguments(program, args) {
        Some(line) => command.raw_arg(line),
        None => command.args(args),
    };
    command
}

/// Returns the command that one of npm's `.cmd` files would start.
fn behind_shim(shim: &Path) -> Option<Command> {
    shim.extension().filter(|ending| ending.eq_ignore_ascii_case("cmd"))?;
    Some(match shim_target(&fs::read_to_string(shim).ok()?)? {
        ShimTarget::Program(path) => Command::new(shim.with_file_name(path)),
        ShimTarget::NodeScript(path) => {
            let beside = Some(shim.with_file_name("node.exe")).filter(|node| node.is_file());
            let mut node = Command::new(beside.unwrap_or_else(|| "node".into()));
            node.arg(shim.with_file_name(path));
            node
        }
    })
}

pub fn hide_console(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// `end_group` finds the descendants by their parents.
pub fn lead_group(_command: &mut Command) {}

/// A hidden console is the program's own.
pub fn lead_session(command: &mut Command) {
    hide_console(command);
}

/// Kills the process and its descendants, as Windows has no way to ask them.
pub fn end_group(leader: u32, _interrupts: bool) -> io::Result<()> {
    let mut taskkill = Command::new("taskkill");
    hide_console(&mut taskkill);
    taskkill.args(["/T", "/F", "/PID", &leader.to_string()]).output().map(drop)
}

pub fn close_inherited_files_on_exec() {}

/// `hide_console` has done that, as the process started.
pub fn leave_terminal() {}

/// Every process in the job is killed when this one exits, however it does.
pub fn own_descendants() -> io::Result<()> {
    let mut limits = win32job::ExtendedLimitInfo::new();
    let job =
        win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close()).map_err(io::Error::other)?;
    job.assign_current_process().map_err(io::Error::other)?;
    // Closing it early would kill this process too, and lose the exit code.
    std::mem::forget(job);
    Ok(())
}

pub fn watch(mut child: Child, report: impl Fn(Watched) + Clone + Send + 'static) {
    thread::spawn(move || {
        report(Watched::Exited(child.wait().map_or(1, shell_code)));
        report(Watched::Childless);
    });
}

/// The priority stays as it is.
pub fn with_low_priority<T: Send>(spawn: impl FnOnce() -> T + Send) -> thread::Result<T> {
    Ok(spawn())
}

/// A process whose console is hidden gets no Ctrl-C, so the console's closing and the session's end count too.
pub fn on_request_to_end<F: Future<Output = ()> + Send>(handle: impl Fn() -> F + Clone + Send + 'static) {
    // Each kind of request has a type of its own.
    macro_rules! listen {
        ($($kind:ident),*) => {$(
            if let Ok(mut requests) = tokio::signal::windows::$kind() {
                let handle = handle.clone();
                tokio::spawn(async move {
                    while requests.recv().await.is_some() {
                        handle().await;
                    }
                });
            }
        )*};
    }
    listen!(ctrl_c, ctrl_break, ctrl_close, ctrl_logoff, ctrl_shutdown);
}

pub fn become_program(program: &mut Command) -> io::Result<ExitStatus> {
    program.status()
}

pub fn unbuffered_input() -> io::Result<fs::File> {
    io::stdin().as_handle().try_clone_to_owned().map(fs::File::from)
}

/// A code has 32 bits here, and cutting it to 8 could make a failure 0.
pub fn shell_code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

/// Only a link is resolved, since that gives a `\\?\` path, which some programs cannot start.
pub fn own_program() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    if own.is_symlink() { own.canonicalize() } else { Ok(own) }
}

pub fn is_root() -> bool {
    false
}

pub fn is_in_seatbelt(_pid: u32) -> bool {
    false
}
