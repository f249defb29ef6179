//! The subcommands of `drover` that only Drover itself calls.

use std::{ffi::OsString, process::ExitCode};

use drover_agents::{
    adapter::{MCP, hook},
    keeper, scripted,
};

use crate::{mcp, supervisor};

pub(crate) const KEEPER: &str = "keeper";
pub(crate) const SUPERVISOR: &str = "supervise";

/// `None` if `args` names none of them.
pub fn run(args: &[OsString]) -> Option<ExitCode> {
    let (name, args) = args.split_first()?;
    Some(match name.to_str()? {
        KEEPER => keeper::main(args),
        MCP => mcp::main(args),
        SUPERVISOR => supervisor::main(args),
        "scripted-agent" => {
            scripted::main(args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect())
        }
        hook::SUBCOMMAND => hook::main(),
        _ => return None,
    })
}
