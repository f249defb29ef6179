//! Stands in for the shell of a CLI that gives Drover no hook.
//!
//! It starts the real shell, with `outside` in place of a command that has a pass. It also watches what is printed, and adds
//! a note for the agent if the command has met the wall. The command's own children find the real shells.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, PipeReader, Read, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode, ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use drover_os::process::{become_program, shell_code};

use super::{OUTSIDE, PASSES, SHELLS_FOLDER, inside};
use crate::Env;

pub const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];
/// Keeps the user's `SHELL` while that names a stand-in.
const REAL_SHELL: &str = "DROVER_REAL_SHELL";
/// How long output may go on after the shell has exited, before it is taken to come from a job in the background.
const DRAIN_TIME: Duration = Duration::from_millis(100);
const TAIL_BYTES: usize = 32 * 1024;

/// Makes a CLI find the stand-ins, whether it looks on the PATH or at `SHELL`.
pub fn put_shells_first(env: &mut Env) {
    let folder = Path::new(super::folder_in(env)).join(SHELLS_FOLDER);
    let path = env.entry("PATH".to_owned()).or_default();
    *path = format!("{}:{path}", folder.display());
    let Some(shell) = env.get("SHELL").cloned() else { return };
    if let Some(name) = SHELLS.iter().find(|name| Path::new(&shell).ends_with(name)) {
        env.insert("SHELL".to_owned(), folder.join(name).display().to_string());
        env.insert(REAL_SHELL.to_owned(), shell);
    }
}

pub fn main(name: &str, args: &[OsString]) -> ExitCode {
    match run(name, args) {
        Ok(status) => ExitCode::from(shell_code(status)),
        Err(error) => {
            eprintln!("{name}: {error}");
            ExitCode::from(127)
        }
    }
}

fn run(name: &str, args: &[OsString]) -> io::Result<ExitStatus> {
    let stand_ins = inside(SHELLS_FOLDER);
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths(env::split_paths(&path).filter(|folder| *folder != stand_ins)).unwrap_or_default();
    let users_shell = env::var_os(REAL_SHELL).map(PathBuf::from);
    let real = users_shell.clone().filter(|shell| shell.ends_with(name));
    let real = real.or_else(|| which::which_in(name, Some(&path), "/").ok());
    let mut shell = Command::new(real.unwrap_or_else(|| Path::new("/bin").join(name)));

    let is_flag_c = |arg: &OsString| {
        arg.to_str().is_some_and(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c'))
    };
    let options = args.iter().take_while(|arg| arg.as_encoded_bytes().starts_with(b"-")).count();
    if !args[..options].iter().any(is_flag_c) || options == args.len() {
        // It is no command of the agent's. It may be a script that starts the CLI, which still has to find the stand-ins.
        return become_program(shell.args(args));
    }
    let mut args = args.to_vec();
    if let Some(script) = args[options].to_str().and_then(with_pass_used) {
        args[options] = script.into();
    }
    shell.args(args).env("PATH", path).env_remove(REAL_SHELL).envs(users_shell.map(|real| ("SHELL", real)));
    run_watched(shell)
}

/// Puts `outside` in the place of a command that has a pass. A CLI may have put lines of its own around the command.
fn with_pass_used(script: &str) -> Option<String> {
    let script = format!("\n{}\n", script.trim());
    fs::read_dir(inside(PASSES)).ok()?.flatten().find_map(|pass| {
        let command = format!("\n{}\n", fs::read_to_string(pass.path()).ok()?.trim());
        let stand_in = format!("\n{} {}\n", inside(OUTSIDE).display(), pass.file_name().display());
        script.contains(&command).then(|| script.replacen(&command, &stand_in, 1))
    })
}

fn run_watched(mut shell: Command) -> io::Result<ExitStatus> {
    let (output, output_end) = io::pipe()?;
    let (errors, errors_end) = io::pipe()?;
    let mut child = shell.stdout(output_end).stderr(errors_end).spawn()?;
    // It holds the pipes open.
    drop(shell);
    let tail = Arc::new(Mutex::new(Vec::new()));
    let (copying, copied) = mpsc::channel::<()>();
    copy_in_background(output.try_clone()?, io::stdout(), tail.clone(), copying.clone());
    copy_in_background(errors.try_clone()?, io::stderr(), tail.clone(), copying);
    let status = child.wait()?;
    let is_held_open = copied.recv_timeout(DRAIN_TIME) == Err(mpsc::RecvTimeoutError::Timeout);

    let tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(note) = super::note(&String::from_utf8_lossy(&tail)) {
        eprintln!("\n{note}");
    }
    if is_held_open {
        // The job would be killed by its next write if nobody went on reading.
        for (pipe, to) in [(output, Stdio::inherit()), (errors, io::stderr().into())] {
            Command::new("cat").stdin(pipe).stdout(to).stderr(Stdio::null()).spawn()?;
        }
    }
    Ok(status)
}

/// Copies a pipe, and keeps its end in `tail`. `copying` is dropped when the pipe has closed.
fn copy_in_background(
    mut from: PipeReader,
    mut to: impl Write + Send + 'static,
    tail: Arc<Mutex<Vec<u8>>>,
    copying: mpsc::Sender<()>,
) {
    thread::spawn(move || {
        let mut buffer = [0; 64 * 1024];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
            if to.write_all(&buffer[..length]).and_then(|()| to.flush()).is_err() {
                break;
            }
            tail.extend(&buffer[..length]);
            let excess = tail.len().saturating_sub(TAIL_BYTES);
            tail.drain(..excess);
        }
        drop(copying);
    });
}
