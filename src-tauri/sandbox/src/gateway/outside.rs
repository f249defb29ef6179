//! `outside PASS`: has Drover run the command of a pass, and ends as that does.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    process::ExitCode,
};

use serde::{Deserialize, Serialize};

use super::{CALLS, REPLIES, REPLY, inside};

/// A shell's code for a command that could not be run.
const NOT_RUN: u8 = 126;

/// The one line of JSON that is sent to Drover. Closing the reply's pipe ends the command.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub pass: String,
    pub folder: PathBuf,
}

/// Each line of JSON that comes back.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Line(String),
    /// It lets Drover notice that nobody reads any more.
    StillRunning,
    Exited(u8),
    Refused(String),
}

pub fn main(args: &[OsString]) -> ExitCode {
    let pass = args.first().map(|pass| pass.to_string_lossy().into_owned()).unwrap_or_default();
    ExitCode::from(call(pass).unwrap_or_else(|error| {
        eprintln!("Drover could not run this outside the sandbox: {error}");
        NOT_RUN
    }))
}

fn call(pass: String) -> io::Result<u8> {
    let replies = inside(REPLIES).join(&pass);
    // Two calls of the same command take turns, as they share a pipe.
    let turn = File::open(&replies)?;
    turn.lock()?;
    let call = serde_json::to_string(&Call { pass, folder: std::env::current_dir()? })? + "\n";
    File::options().write(true).open(inside(CALLS))?.write_all(call.as_bytes())?;
    for line in BufReader::new(File::open(replies.join(REPLY))?).lines() {
        match serde_json::from_str(&line?)? {
            Reply::Line(text) => writeln!(io::stdout(), "{text}")?,
            Reply::StillRunning => {}
            Reply::Exited(code) => return Ok(code),
            Reply::Refused(why) => return Err(io::Error::other(why)),
        }
    }
    Err(io::Error::other("the run ended first."))
}
