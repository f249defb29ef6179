//! The subcommands of `drover` that only Drover itself calls.

use std::{ffi::OsString, process::ExitCode};

use drover_agents::{
    adapter::{MCP, hook},
    keeper, scripted,
};
use drover_sandbox::{gateway, opening, renewing};

use crate::{mcp, supervisor};

pub(crate) const KEEPER: &str = "keeper";
pub(crate) const SUPERVISOR: &str = "supervise";

/// `None` if `args`, which start with the program's own name, name none of them.
pub fn run(args: &[OsString]) -> Option<ExitCode> {
    if let Some(code) = gateway::main(args) {
        return Some(code);
    }
    let (name, args) = args.get(1..)?.split_first()?;
    Some(match name.to_str()? {
        KEEPER => keeper::main(args),
        keeper::held::SUBCOMMAND => keeper::held::main(args),
        MCP => mcp::main(args),
        SUPERVISOR => supervisor::main(args),
        scripted::SUBCOMMAND => {
            scripted::main(args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect())
        }
        hook::SUBCOMMAND => hook::main(),
        opening::SUBCOMMAND => opening::main(args),
        renewing::SUBCOMMAND => renewing::main(args),
        _ => return None,
    })
}
