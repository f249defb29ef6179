//! Asks the user's login shell for its variables, as an app that is opened with a double click has none of them.

use std::{path::Path, time::Duration};

use drover_protocol::{Problem, ProblemCode};

use super::capture::capture_with_input;
use crate::adapter::Env;

/// The ways to ask, each with how long it may take. Version managers set themselves up in interactive shells
/// alone, and can take many seconds over it. A plain login shell is for when that gives no answer.
const WAYS: [(&[&str], Duration); 2] =
    [(&["-l", "-i", "-c"], Duration::from_secs(30)), (&["-l", "-c"], Duration::from_secs(10))];
/// Sets the variables apart from whatever the start-up files print.
const MARK: &str = "__drover_environment__";

/// `None` if the user has no shell to ask. It blocks.
pub fn variables(env: &Env) -> Option<Result<Env, Problem>> {
    let shell = env.get("SHELL").filter(|shell| !shell.is_empty() && !cfg!(windows))?;
    let script = format!("printf {MARK}; /usr/bin/env -0; printf {MARK}");
    // A start-up file may hand over to another shell, which drops the script and reads this instead. The empty
    // lines are for a file that asks a question first.
    let input = format!("\n\n\n{script}\n");
    let ask = |(flags, time): (&[&str], Duration)| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        let args = [flags, &[&script]].concat();
        parse(&runtime.block_on(capture_with_input(Path::new(shell), &args, env, &input, time)).ok()?.stdout)
    };
    // On a thread of its own, as the caller's may already drive a runtime.
    let answer =
        std::thread::scope(|scope| scope.spawn(|| WAYS.into_iter().find_map(ask)).join().ok().flatten());
    Some(answer.ok_or_else(|| {
        Problem::new(
            ProblemCode::LoginShell,
            format!("Your login shell, {shell}, gave no answer, so what only it puts on the PATH is missed."),
            format!("Make `{shell} -l -c env` work without a terminal, then restart Drover."),
        )
    }))
}

/// The list lies between a mark and the next mark that follows a terminator.
fn parse(printed: &str) -> Option<Env> {
    let (before_end, _) = printed.split_once(&format!("\0{MARK}"))?;
    let first_end = before_end.find('\0').unwrap_or(before_end.len());
    let start = before_end[..first_end].rfind(MARK)? + MARK.len();
    let pairs = before_end[start..].split('\0').filter_map(|pair| pair.split_once('='));
    Some(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

#[test]
fn the_variables_are_found_whatever_the_start_up_files_print() {
    let printed = format!("Welcome=1\n+ printf {MARK}\n{MARK}PATH=/nvm\0KEY=a=b\nc\0{MARK}bye=1");
    let expected =
        [("PATH", "/nvm"), ("KEY", "a=b\nc")].map(|(name, value)| (name.to_owned(), value.to_owned()));
    assert_eq!(parse(&printed), Some(expected.into()));
    assert_eq!(parse(&format!("{MARK}PATH=/cut")), None);
}
