//! `outside PASS`: has Drover run the command of a pass, and ends as that does.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::ExitCode,
};

use serde::{Deserialize, Serialize};

/// A shell's code for a command that could not be run.
const NOT_RUN: u8 = 126;

/// The one line of JSON that is sent to Drover. Hanging up ends the command.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub pass: String,
    pub folder: PathBuf,
}

/// Each line of JSON that comes back.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Line(String),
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
    let mut socket = connect()?;
    writeln!(socket, "{}", serde_json::to_string(&Call { pass, folder: std::env::current_dir()? })?)?;
    for line in BufReader::new(socket).lines() {
        match serde_json::from_str(&line?)? {
            Reply::Line(text) => writeln!(io::stdout(), "{text}")?,
            Reply::Exited(code) => return Ok(code),
            Reply::Refused(why) => return Err(io::Error::other(why)),
        }
    }
    Err(io::Error::other("the run ended first."))
}

#[cfg(unix)]
fn connect() -> io::Result<impl Read + Write> {
    std::os::unix::net::UnixStream::connect(super::inside(super::SOCKET))
}

#[cfg(not(unix))]
fn connect() -> io::Result<impl Read + Write> {
    Err::<std::fs::File, _>(io::ErrorKind::Unsupported.into())
}
