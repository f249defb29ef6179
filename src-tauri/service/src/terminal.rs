//! Opens a takeover in the user's own terminal program.

use std::{
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{Problem, TaskId};

use crate::{Home, Result, home, machine};

/// Each with what goes before the command. The first two are the system's own choice.
const TERMINALS: [&str; 11] = [
    "xdg-terminal-exec",
    "x-terminal-emulator -e",
    "ptyxis --",
    "gnome-terminal --",
    "konsole -e",
    "xfce4-terminal -x",
    "kitty",
    "alacritty -e",
    "wezterm start --",
    "foot",
    "xterm -e",
];
const APPLE_SCRIPT: &str = r#"on run argv
  set typed to "exec"
  repeat with one in argv
    set typed to typed & " " & quoted form of (one as text)
  end repeat
  tell application "Terminal"
    do script typed
    activate
  end tell
end run"#;
/// A terminal that cannot open fails within this time.
const START_TIME: Duration = Duration::from_secs(1);

/// It blocks.
pub fn take_over(home: &Home, task: TaskId) -> Result<()> {
    let refused = |why: String| {
        Problem::refused(
            why,
            format!("Run `drover takeover {task}` in a terminal, or set TERMINAL to yours."),
        )
    };
    let env = discovery::environment();
    let mut command = launcher(home, &env).ok_or_else(|| refused("No terminal program was found.".into()))?;
    let name = command.get_program().display().to_string();
    command.arg(machine::program("drover")).args(["takeover", &task.to_string(), "--own-window"]);
    command.envs(env).env(home::VARIABLE, home.folder()).stdin(Stdio::null());
    let mut child = command.spawn().map_err(|error| refused(format!("{name} did not start: {error}.")))?;
    let started = Instant::now();
    while started.elapsed() < START_TIME {
        match child.try_wait() {
            Ok(Some(status)) if status.success() => return Ok(()),
            Ok(Some(status)) => return Err(refused(format!("{name} ended with {status}."))),
            _ => thread::sleep(START_TIME / 20),
        }
    }
    thread::spawn(move || child.wait());
    Ok(())
}

/// What runs the command that is added to it in a new window.
fn launcher(home: &Home, env: &Env) -> Option<Command> {
    let (program, args) = if cfg!(windows) {
        ("conhost.exe".into(), Vec::new())
    } else if cfg!(target_os = "macos") {
        ("osascript".into(), vec!["-e", APPLE_SCRIPT])
    } else {
        let own = env.get("TERMINAL").map(|own| own.trim()).filter(|own| !own.is_empty());
        own.into_iter().chain(TERMINALS).find_map(|line| {
            let (program, args) = words(line);
            Some((discovery::locate(program, env)?, args))
        })?
    };
    let mut command = Command::new::<std::path::PathBuf>(program);
    command.args(args);
    // A terminal that is already running gives the command its own environment.
    if cfg!(unix) {
        command.arg("env").arg(format!("{}={}", home::VARIABLE, home.folder().display()));
    }
    Some(command)
}

/// A bare name gets the flag that its program is known to take, or else the usual one.
fn words(line: &str) -> (&str, Vec<&str>) {
    let (program, args) = line.split_once(' ').unwrap_or((line, ""));
    let name = program.rsplit('/').next();
    let known = || TERMINALS.into_iter().find(|known| known.split(' ').next() == name).unwrap_or("other -e");
    match args {
        "" => (program, known().split(' ').skip(1).collect()),
        args => (program, args.split_whitespace().collect()),
    }
}

#[test]
fn each_terminal_gets_its_own_flag() {
    assert_eq!(words("/usr/bin/gnome-terminal"), ("/usr/bin/gnome-terminal", vec!["--"]));
    assert_eq!(words("kitty"), ("kitty", vec![]));
    assert_eq!(words("st"), ("st", vec!["-e"]));
    assert_eq!(words("tilix  --maximize -x"), ("tilix", vec!["--maximize", "-x"]));
}
