//! The variables that agents and commands run with: the engine's own, filled out from the login shell's, and on
//! top those of the terminal in which the task was added.

use std::{
    collections::HashSet,
    env,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use drover_protocol::Problem;

use super::login_shell;
use crate::{adapter::Env, processes::MARKER};

/// Marks an engine that a command started on the side. Its PATH is that command's, which is good for finding
/// CLIs but may be set up for one project.
const BORROWED_PATH: &str = "DROVER_BORROWED_PATH";
/// Names the variables that the app has set for its own window. Nothing that it starts for a task gets them.
pub const APP_ONLY: &str = "DROVER_APP_ONLY";
/// What a login shell starts from.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/// These describe one shell, its window or the git command that it runs under, not the user's set-up.
const PASSING: &str = "_ OLDPWD PWD SHLVL TERM COLORTERM TERM_PROGRAM COLUMNS LINES TMUX TMUX_PANE STY GPG_TTY \
    GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX DROVER_HOME";
/// These describe the user's login and desktop, and are the same in every project. A final `*` is any ending.
const SESSION: &str = "HOME USER LOGNAME SHELL PATH LANG LANGUAGE LC_* TZ TMPDIR SSH_AUTH_SOCK DISPLAY \
    WAYLAND_DISPLAY XAUTHORITY DESKTOP_SESSION DBUS_* XDG_* GDK_* GTK_* GIO_* WEBKIT_* NO_AT_BRIDGE DROVER_* \
    USERPROFILE USERNAME APPDATA LOCALAPPDATA PROGRAM* SYSTEM* WINDIR COMSPEC PATHEXT TEMP TMP";

static LOGIN: LazyLock<Option<Result<Env, Problem>>> = LazyLock::new(|| {
    let mut own = own_variables();
    if own.contains_key(BORROWED_PATH) {
        own.insert("PATH".to_owned(), SYSTEM_PATH.to_owned());
    }
    login_shell::variables(&own)
});

fn is_among(name: &str, names: &str) -> bool {
    let name = name.to_ascii_uppercase();
    names
        .split_whitespace()
        .any(|known| known.strip_suffix('*').map_or(name == known, |start| name.starts_with(start)))
}

fn lasting(mut variables: Env) -> Env {
    variables.retain(|name, _| !is_among(name, PASSING) && ![MARKER, BORROWED_PATH].contains(&name.as_str()));
    variables
}

/// Returns this process's variables, as far as they are text.
pub fn own_variables() -> Env {
    let all =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    without_app_only(all.collect())
}

fn without_app_only(mut variables: Env) -> Env {
    let names = variables.remove(APP_ONLY).unwrap_or_default();
    variables.retain(|name, _| !is_among(name, &names));
    variables
}

/// What a task that is added from this process keeps.
pub fn terminal_variables() -> Env {
    lasting(own_variables())
}

/// What an engine is started with when this process only happens to need one.
pub fn session_variables() -> Env {
    let mut variables = own_variables();
    variables.retain(|name, _| is_among(name, SESSION));
    variables.insert(BORROWED_PATH.to_owned(), variables.get("PATH").cloned().unwrap_or_default());
    variables
}

/// This process's environment, filled out from the login shell's. The first call waits for that shell.
pub fn environment() -> Env {
    match &*LOGIN {
        Some(Ok(login)) => fill(own_variables(), lasting(login.clone())),
        Some(Err(_)) | None => own_variables(),
    }
}

pub fn login_shell_problem() -> Option<Problem> {
    LOGIN.as_ref()?.as_ref().err().cloned()
}

/// Our values win. On the PATH, the folders that only we have come first and the shell's order holds for
/// the rest, so that a version manager's `node` goes before the system's as it does in a terminal.
fn fill(own: Env, mut login: Env) -> Env {
    let theirs = folders(&login);
    let mut ours = if own.contains_key(BORROWED_PATH) { Vec::new() } else { folders(&own) };
    ours.retain(|folder| !theirs.contains(folder));
    login.extend(own);
    with_path(login, [ours, theirs].concat())
}

/// The engine's environment with a terminal's on top. The terminal's PATH goes first, as it does in that terminal.
pub fn with_terminal(engine: &Env, terminal: &Env) -> Env {
    let is_borrowed = engine.get(BORROWED_PATH) == engine.get("PATH") && terminal.contains_key("PATH");
    let path = [folders(terminal), if is_borrowed { Vec::new() } else { folders(engine) }].concat();
    let mut env = engine.clone();
    env.remove(BORROWED_PATH);
    env.extend(terminal.clone());
    with_path(env, path)
}

/// The environment in which CLIs are looked for.
pub fn for_search(engine: &Env) -> Env {
    let borrowed = engine.get(BORROWED_PATH).map(|path| ("PATH".to_owned(), path.clone()));
    with_terminal(engine, &borrowed.into_iter().collect())
}

/// Puts a program's folder last on the PATH, as a CLI from npm needs the `node` that lies beside it.
pub fn with_folder_of(program: &Path, env: Env) -> Env {
    let path =
        [folders(&env), Vec::from_iter(program.parent().filter(|it| it.is_absolute()).map(Into::into))];
    with_path(env, path.concat())
}

fn folders(env: &Env) -> Vec<PathBuf> {
    env.get("PATH").map(|path| env::split_paths(path).collect()).unwrap_or_default()
}

fn with_path(mut env: Env, mut folders: Vec<PathBuf>) -> Env {
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    if let Some(path) = env::join_paths(folders).ok().filter(|path| !path.is_empty()) {
        env.insert("PATH".to_owned(), path.to_string_lossy().into_owned());
    }
    env
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn of(pairs: &[(&str, &str)]) -> Env {
        pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    #[test]
    fn what_the_app_has_set_for_itself_is_left_out_and_the_users_own_is_not() {
        let own = [("WEBKIT_A", "1"), ("WEBKIT_B", "1")];
        assert_eq!(without_app_only(of(&[own[0], own[1], (APP_ONLY, "WEBKIT_A")])), of(&own[1..]));
        assert_eq!(without_app_only(of(&own)), of(&own));
    }

    #[test]
    fn the_shell_fills_the_gaps() {
        let login = of(&[("PATH", "/nvm:/usr/bin:/nvm"), ("KEY", "a"), ("LANG", "C"), ("PWD", "/")]);
        assert_eq!(
            fill(of(&[("PATH", "/usr/bin:/venv"), ("LANG", "fr")]), lasting(login)),
            of(&[("PATH", "/venv:/nvm:/usr/bin"), ("LANG", "fr"), ("KEY", "a")])
        );
    }

    #[test]
    fn a_borrowed_path_finds_clis_and_reaches_no_task() {
        let own = of(&[("PATH", "/a/venv:/usr/bin"), (BORROWED_PATH, "/a/venv:/usr/bin")]);
        let (engine, terminal) = (fill(own.clone(), of(&[("PATH", "/usr/bin")])), of(&[("PATH", "/b/venv")]));
        assert_eq!(for_search(&engine), of(&[("PATH", "/a/venv:/usr/bin")]));
        assert_eq!(with_terminal(&engine, &Env::new()), of(&[("PATH", "/usr/bin")]));
        assert_eq!(with_terminal(&engine, &terminal), of(&[("PATH", "/b/venv:/usr/bin")]));
        // With no login shell to ask, it is the only PATH that is known.
        assert_eq!(with_terminal(&own, &terminal), terminal);
    }
}
