//! Holds a program back until Drover releases it.
//!
//! A CLI runs the user's hooks, servers and wrapper scripts as it loads, and those may edit the folder. So it must not
//! start before the folder's checkpoint is taken, though its keeper and its sandbox may.

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    process::ExitCode,
};

use drover_os::process;

use super::{CANNOT_START, command};

/// `drover held PROGRAM ARGUMENT…` becomes that program once it gets `Order::Release`.
pub const SUBCOMMAND: &str = "held";

pub fn main(args: &[OsString]) -> ExitCode {
    ExitCode::from(start_when_released(args).unwrap_or_else(|why| {
        let _ = writeln!(io::stderr(), "{why}");
        CANNOT_START
    }))
}

fn start_when_released(args: &[OsString]) -> Result<u8, String> {
    let mut program = command(args)?;
    // The release is one byte. A buffer would swallow the program's first message with it.
    let released = process::unbuffered_input().and_then(|mut input| input.read_exact(&mut [0]));
    released.map_err(|error| format!("The program was not released: {error}"))?;
    let status = process::become_program(&mut program);
    status
        .map(process::shell_code)
        .map_err(|error| format!("{} cannot be started: {error}", program.get_program().display()))
}
