//! Finds the user's own terminal program, to show a folder or to run a command in a new window.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{Problem, TaskId};

use crate::{Home, Result, home, machine, program::Program};

/// Each one's name, what goes before a command, and what goes before a folder if it would not start in the
/// current one. The first two are the system's own choice.
const TERMINALS: [(&str, &str, &str); 11] = [
    ("xdg-terminal-exec", "", ""),
    ("x-terminal-emulator", "-e", ""),
    ("ptyxis", "--", "--new-window --working-directory"),
    ("gnome-terminal", "--", "--working-directory"),
    ("konsole", "-e", "--workdir"),
    ("xfce4-terminal", "-x", "--working-directory"),
    ("kitty", "", ""),
    ("alacritty", "-e", ""),
    ("wezterm", "start --", "start --cwd"),
    ("foot", "", ""),
    ("xterm", "-e", ""),
];
/// The ways in which a terminal is told that a command follows.
const COMMAND_FLAGS: [&str; 4] = ["-e", "-x", "--", "--execute"];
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
const ADVICE: &str = "Set TERMINAL to your terminal program, in your shell's start-up file.";

/// Opens a terminal in which `drover takeover` runs for the task. It blocks.
pub fn take_over(home: &Home, task: TaskId) -> Result<()> {
    let mut env = discovery::environment();
    let data_folder = home.folder().display().to_string();
    let mut command: Vec<OsString> = Vec::new();
    // A terminal that is already running gives the command its own environment.
    if cfg!(unix) {
        command.extend(["env".into(), format!("{}={data_folder}", home::VARIABLE).into()]);
    }
    command.push(machine::program("drover").into());
    command.extend(["takeover", &task.to_string(), "--own-window"].map(OsString::from));
    env.insert(home::VARIABLE.to_owned(), data_folder);
    let started = running(command, home.folder(), env).and_then(|terminal| terminal.start());
    started.map_err(|problem| Problem {
        advice: format!("Run `drover takeover {task}` in a terminal, or set TERMINAL to yours."),
        ..problem
    })
}

/// A new window that runs `command`, which is a program and its arguments.
pub(crate) fn running(command: Vec<OsString>, folder: &Path, env: Env) -> Result<Program> {
    let (path, args) = if cfg!(windows) {
        ("conhost.exe".into(), Vec::new())
    } else if cfg!(target_os = "macos") {
        ("osascript".into(), vec!["-e".into(), APPLE_SCRIPT.into()])
    } else {
        let (path, typed) = find(&env)?;
        let args = before_command(&path, typed);
        (path, args)
    };
    let args = args.into_iter().map(OsString::from).chain(command).collect();
    Ok(Program { path, args, folder: folder.into(), env, advice: ADVICE.to_owned() })
}

/// A new window with the user's shell in `folder`.
pub(crate) fn in_folder(folder: &Path, env: Env) -> Result<Program> {
    let (path, args) = if cfg!(windows) {
        ("conhost.exe".into(), Vec::new())
    } else if cfg!(target_os = "macos") {
        ("open".into(), vec!["-a".into(), "Terminal".into(), folder.into()])
    } else {
        let (path, typed) = find(&env)?;
        let args = for_folder(&path, typed, folder);
        (path, args)
    };
    Ok(Program { path, args, folder: folder.into(), env, advice: ADVICE.to_owned() })
}

/// The program, with the arguments that the user gave it in TERMINAL.
fn find(env: &Env) -> Result<(PathBuf, Vec<String>)> {
    let own = env.get("TERMINAL").map(String::as_str);
    let mut candidates = own.into_iter().chain(TERMINALS.map(|(name, ..)| name));
    candidates
        .find_map(|typed| discovery::locate_command(typed, env))
        .ok_or_else(|| Problem::refused("No terminal program was found.", ADVICE))
}

/// What goes before a command and before a folder. An unknown terminal gets the usual flag.
fn flags(path: &Path) -> (&'static str, &'static str) {
    let known = TERMINALS.into_iter().find(|(name, ..)| path.ends_with(name));
    known.map_or(("-e", ""), |(_, before_command, before_folder)| (before_command, before_folder))
}

/// The user's own arguments take the place of the known ones.
fn before_command(path: &Path, typed: Vec<String>) -> Vec<String> {
    if typed.is_empty() { flags(path).0.split_whitespace().map(str::to_owned).collect() } else { typed }
}

fn for_folder(path: &Path, mut typed: Vec<String>, folder: &Path) -> Vec<OsString> {
    typed.pop_if(|last| COMMAND_FLAGS.contains(&last.as_str()));
    let known = flags(path).1.split_whitespace().filter(|flag| !typed.iter().any(|own| own == flag));
    let mut args: Vec<OsString> = typed.iter().map(OsString::from).chain(known.map(OsString::from)).collect();
    if !flags(path).1.is_empty() {
        args.push(folder.into());
    }
    args
}

#[test]
fn each_terminal_gets_its_own_flags() {
    for (path, typed, command, folder) in [
        ("/usr/bin/gnome-terminal", "", "--", "--working-directory /shop"),
        ("kitty", "", "", ""),
        ("st", "", "-e", ""),
        ("tilix", "--maximize -x", "--maximize -x", "--maximize"),
        ("wezterm", "start --", "start --", "start --cwd /shop"),
    ] {
        let (path, typed) = (Path::new(path), Vec::from_iter(typed.split_whitespace().map(str::to_owned)));
        assert_eq!(before_command(path, typed.clone()).join(" "), command);
        assert_eq!(for_folder(path, typed, Path::new("/shop")).join(" ".as_ref()), folder);
    }
}
