//! The short-lived processes that change the mounts of a running sandbox.

use std::{
    io,
    process::{Output, Stdio},
    time::Duration,
};

use tokio::process::Command;

use crate::machine;

/// A mount takes a millisecond, unless its disk does not answer.
pub const MOUNT_TIME: Duration = Duration::from_secs(5);

/// `keeper` is the id of the process that has started the sandbox.
pub fn command(subcommand: &str, keeper: u32) -> io::Result<Command> {
    let inside = drover_agents::processes::first_in_sandbox(keeper).ok_or(io::ErrorKind::NotFound)?;
    let mut helper = Command::new(machine::program("drover"));
    helper.arg(subcommand).arg(inside.to_string()).env_clear().kill_on_drop(true);
    helper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(helper)
}

/// Returns what a helper that has failed has said.
pub fn complaint(output: &Output) -> io::Error {
    io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())
}
