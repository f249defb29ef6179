use std::{collections::HashSet, env, path::Path, time::Duration};

use super::capture::capture;
use crate::adapter::Env;

const SHELL_TIME: Duration = Duration::from_secs(5);
/// Sets the variables apart from whatever the start-up files print.
const MARK: &str = "__drover_environment__";
/// These describe the shell that was asked, not the user's set-up.
const SHELLS_OWN: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// This process's environment, filled out from the login shell's. Blocks for up to 5 s.
pub fn environment() -> Env {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let own: Env = env::vars_os().filter_map(text).collect();
    match login_environment(&own) {
        Some(login) => fill(own, login),
        None => own,
    }
}

fn login_environment(own: &Env) -> Option<Env> {
    let shell = own.get("SHELL").filter(|shell| !shell.is_empty() && !cfg!(windows))?;
    let script = format!("printf {MARK}; /usr/bin/env -0; printf {MARK}");
    let ask = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        runtime.block_on(capture(Path::new(shell), &["-l", "-i", "-c", &script], own, SHELL_TIME)).ok()
    };
    // On a thread of its own, as the caller's may already drive a runtime.
    let printed = std::thread::scope(|scope| scope.spawn(ask).join().ok().flatten());
    let login = printed.and_then(|printed| parse(&printed.stdout));
    if login.is_none() {
        tracing::warn!(
            shell,
            "the login shell gave no environment, so CLIs set up only there will be missed"
        );
    }
    login
}

/// The list lies between a mark and the next mark that follows a terminator.
fn parse(printed: &str) -> Option<Env> {
    let (before_end, _) = printed.split_once(&format!("\0{MARK}"))?;
    let first_end = before_end.find('\0').unwrap_or(before_end.len());
    let start = before_end[..first_end].rfind(MARK)? + MARK.len();
    let pairs = before_end[start..].split('\0').filter_map(|pair| pair.split_once('='));
    let wanted = pairs.filter(|(name, _)| !SHELLS_OWN.contains(name));
    Some(wanted.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

/// Our values win. On the PATH, the folders that only we have come first and the shell's order holds for
/// the rest, so that a version manager's `node` goes before the system's as it does in a terminal.
fn fill(own: Env, mut login: Env) -> Env {
    let folders = |env: &Env| {
        env.get("PATH").map(|path| env::split_paths(path).collect::<Vec<_>>()).unwrap_or_default()
    };
    let theirs = folders(&login);
    let mut path: Vec<_> = folders(&own).into_iter().filter(|folder| !theirs.contains(folder)).collect();
    path.extend(theirs);
    let mut seen = HashSet::new();
    path.retain(|folder| seen.insert(folder.clone()));
    login.extend(own);
    if let Ok(path) = env::join_paths(path) {
        login.insert("PATH".to_owned(), path.to_string_lossy().into_owned());
    }
    login
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_shell_fills_gaps_whatever_its_start_up_files_print() {
        let printed = format!(
            "Welcome=1\n+ printf {MARK}\n{MARK}PATH=/nvm:/usr/bin:/nvm\0KEY=a=b\nc\0LANG=C\0PWD=/\0{MARK}bye=1"
        );
        let pairs =
            |pairs: &[(&str, &str)]| pairs.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect();
        assert_eq!(
            fill(pairs(&[("PATH", "/usr/bin:/venv"), ("LANG", "fr")]), parse(&printed).unwrap()),
            pairs(&[("PATH", "/venv:/nvm:/usr/bin"), ("LANG", "fr"), ("KEY", "a=b\nc")])
        );
        assert_eq!(parse(&format!("{MARK}PATH=/cut")), None);
    }
}
