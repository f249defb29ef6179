//! Starts and stops an engine in another process.

use std::{
    fs::{self, File},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{Problem, ProblemCode, Shutdown, display, wire::Terminal};

use crate::{Client, Home, Result, home, host, logs, machine, peer};

/// Opens the app with no window.
pub const TRAY_FLAG: &str = "--tray";

const DAEMON: &[&str] = &["daemon", "--supervised"];
const START_TIME: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// One of Drover's programs, cut off from the caller's folder and terminal.
pub(crate) fn background(home: &Home, program: &str, args: &[&str]) -> Command {
    // What the caller inherited, such as the lock of `flock`, must not stay open for as long as the engine lives.
    drover_os::process::close_inherited_files_on_exec();
    let mut command = Command::new(machine::program(program));
    command.args(args).env(home::VARIABLE, home.folder()).current_dir(home.folder());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    drover_os::process::hide_console(&mut command);
    command
}

fn has_display() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") { set("DISPLAY") || set("WAYLAND_DISPLAY") } else { !set("SSH_CONNECTION") }
}

/// This process's terminal, for the work that its commands add.
pub fn terminal() -> Terminal {
    let folder = dunce::canonicalize(".").unwrap_or_default();
    Terminal {
        folder: folder.to_string_lossy().into_owned().into(),
        variables: discovery::terminal_variables(),
    }
}

/// Starts an engine for a command that needs one. It gets none of the terminal's own variables, which may be set up
/// for one project. Where there is a display it is the app, in the tray, so that notifications work.
pub fn ensure_engine(client: &Client) -> Result<()> {
    if client.engine_pid()?.is_some() {
        return Ok(());
    }
    let (home, env) = (client.home(), discovery::session_variables());
    if has_display() && start(home, "drover-desktop", &[TRAY_FLAG], &env).is_ok() {
        return Ok(());
    }
    start(home, "drover", DAEMON, &env).map(drop)
}

/// Starts an engine on purpose, with all of this process's variables. Returns its process id, also if one was
/// alive already.
pub fn start_daemon(home: &Home) -> Result<u32> {
    start(home, "drover", DAEMON, &discovery::own_variables())
}

fn start(home: &Home, program: &str, args: &[&str], env: &Env) -> Result<u32> {
    let client = Client::new(home.clone());
    if let Some(pid) = client.engine_pid()? {
        return Ok(pid);
    }
    peer::require_user_to_start_engine(home)?;
    home.create()?;
    let errors = home.logs().join("stderr.txt");
    let failed = |cause: &str| {
        let advice = "Run `drover daemon` to see it start in the foreground.";
        Problem::new(ProblemCode::EngineUnavailable, format!("The engine did not start. {cause}"), advice)
    };
    let stderr = File::create(&errors).map_err(|error| home.unusable(error))?;
    let mut command = background(home, program, args);
    command.env_clear().envs(env).env(home::VARIABLE, home.folder());
    if let Some(level) = std::env::var_os(logs::LEVEL_VARIABLE) {
        command.env(logs::LEVEL_VARIABLE, level);
    }
    let mut child = command.stderr(stderr).spawn().map_err(|error| failed(&error.to_string()))?;
    let started = Instant::now();
    loop {
        // It also exits if it lost a race with another engine, which will do just as well.
        let exited = !matches!(child.try_wait(), Ok(None));
        if let Some(pid) = client.engine_pid()? {
            return Ok(pid);
        }
        if exited || started.elapsed() > START_TIME {
            let printed = fs::read_to_string(&errors).unwrap_or_default();
            if printed.is_empty() {
                // On a full disk it could not even say why.
                fs::write(&errors, "\n").map_err(|error| home.unusable(error))?;
            }
            let problem = printed.lines().find_map(|line| serde_json::from_str(line).ok());
            return Err(problem.unwrap_or_else(|| failed(&display::excerpt(&printed, 600))));
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// Waits until the engine is gone. Says whether one was alive.
pub fn shutdown(home: &Home) -> Result<bool> {
    let Some((client, pid)) = Client::of_any_version(home)? else { return Ok(false) };
    match client.ask(Shutdown {}) {
        Err(problem) if problem.code != ProblemCode::EngineUnavailable => return Err(problem),
        _ => {}
    }
    let lock = host::lock_file(home)?;
    while lock.try_lock_shared().is_err() && client.engine_pid()?.is_none_or(|alive| alive == pid) {
        thread::sleep(POLL_INTERVAL);
    }
    Ok(true)
}
