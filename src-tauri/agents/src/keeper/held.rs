//! Holds a program back until Drover releases it.
//!
//! A CLI runs the user's hooks, servers and wrapper scripts as it loads, and those may edit the folder. So it must not
//! start before the folder's checkpoint is taken, though its keeper and its sandbox may. Every sandbox starts with a hold,
//! because its sign tells a sandbox that has failed from a program that has.

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    process::ExitCode,
};

use drover_os::process;

use super::{command, give_up, why_not_started};

/// `drover held PROGRAM ARGUMENT…` prints the line `SIGN`, and becomes that program once it gets `Order::Release`.
pub const SUBCOMMAND: &str = "held";
pub const SIGN: &str = "\0drover-held";

pub fn main(args: &[OsString]) -> ExitCode {
    match start_when_released(args) {
        Ok(code) => ExitCode::from(code),
        Err(why) => give_up(&why),
    }
}

fn start_when_released(args: &[OsString]) -> Result<u8, String> {
    let mut program = command(args)?;
    writeln!(io::stdout(), "{SIGN}").map_err(|error| format!("Drover is no longer listening: {error}"))?;
    // The release is one byte. A buffer would swallow the program's first message with it.
    let released = process::unbuffered_input().and_then(|mut input| input.read_exact(&mut [0]));
    released.map_err(|error| format!("The program was not released: {error}"))?;
    let status = process::become_program(&mut program);
    status.map(process::shell_code).map_err(|error| why_not_started(&program, &error))
}
