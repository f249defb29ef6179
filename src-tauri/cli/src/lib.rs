//! The `drover` command. It turns arguments into requests and replies into text, and holds no rule.

mod app;
mod args;
mod commands;
mod follow;
mod help;
mod input;
mod output;
#[cfg(test)]
mod reference;

use std::{env, ffi::OsString, process::ExitCode};

use clap::{
    FromArgMatches,
    error::{ContextKind, ContextValue, ErrorKind},
};

use crate::{
    app::{App, Exit},
    args::Cli,
    output::{Line, Out, bad},
};

type Result<T> = std::result::Result<T, drover_protocol::Problem>;

pub fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().collect();
    if let Some(code) = drover_service::hidden::run(&args) {
        return code;
    }
    let parsed =
        help::command().try_get_matches_from(args).and_then(|matches| Cli::from_arg_matches(&matches));
    let exit = match parsed {
        Ok(cli) => run(cli).unwrap_or_else(|problem| {
            Out::stderr().problem(&problem);
            Exit::Failed
        }),
        Err(error) => explain_usage(error),
    };
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    let app = App::new(cli.json)?;
    let exit = commands::dispatch(&app, cli.command)?;
    app.out.finish().map(|()| exit)
}

fn explain_usage(mut error: clap::Error) -> Exit {
    if !error.use_stderr() {
        let _ = error.print();
        return Exit::Done;
    }
    let stray_word = matches!(error.get(ContextKind::InvalidArg), Some(ContextValue::String(word)) if !word.starts_with('-'));
    if error.kind() == ErrorKind::UnknownArgument && stray_word {
        let tip = "put a text of several words in quotes, and check the spelling of any option before it";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    // The message repeats what was typed, so it is printed like any other text from outside.
    let err = Out::stderr();
    for line in error.to_string().lines() {
        err.line(line.strip_prefix("error:").map_or_else(|| Line::from(line), |rest| bad("error:") + rest));
    }
    Exit::Usage
}
