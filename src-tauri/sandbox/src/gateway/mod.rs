//! The way out of a sandbox, as it is seen from inside.
//!
//! When a command may run outside, Drover leaves a pass for it in the gateway, a folder that the run can only read. The
//! CLI then runs the command as it always does, and a stand-in takes its place: that asks Drover over a named pipe
//! to use up the pass, and prints what the command prints. Drover runs the text that was approved, whatever the stand-in
//! says, so nothing inside can get anything else out.
//!
//! It is a pipe and not a socket, as a CLI's own sandbox may refuse every socket, also to a command that it lets out.
//!
//! | CLI | How the stand-in takes the command's place |
//! |---|---|
//! | Claude Code, Codex, Copilot CLI | Drover's hook puts `way_out` in front of the command |
//! | Gemini CLI, OpenCode, other agents | Their shell is `shell`, which looks for a pass before it starts the real one |

mod link;
mod outside;
mod shell;

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

pub(crate) use link::Link;
pub use outside::{Call, Reply};
pub use shell::{SHELLS, put_shells_first};

use crate::{CAN_MOUNT, Env, Plan};

/// Where the gateway is, inside every sandbox that can mount it. For the others, see `link`.
pub const FOLDER: &str = "/run/drover";
/// The names of what is in it.
pub const CALLS: &str = "calls";
/// Holds a folder for each pass, with the pipe `REPLY` in it.
pub const REPLIES: &str = "replies";
pub const REPLY: &str = "reply";
pub const PASSES: &str = "passes";
pub const PLAN: &str = "plan.json";
/// This one and each in `SHELLS_FOLDER` is a link to `drover`.
pub const OUTSIDE: &str = "outside";
pub const SHELLS_FOLDER: &str = "shells";

/// Returns the name of a command's pass. The file holds the command.
pub fn pass_name(command: &str) -> String {
    sha1_smol::Sha1::from(command.trim()).digest().to_string()
}

/// Says whether this process is in a sandbox.
pub fn is_inside() -> bool {
    inside(OUTSIDE).exists()
}

/// Returns the shell text that goes in front of a command, so that it runs outside if it has a pass. It is a plain chain,
/// so that the CLI's own rules still match the command.
pub fn way_out(command: &str) -> String {
    way_out_through(&own_folder(), command)
}

pub(crate) fn way_out_through(folder: &str, command: &str) -> String {
    way_out_with(folder, &pass_name(command))
}

fn way_out_with(folder: &str, pass: &str) -> String {
    format!("test ! -e {folder}/{PASSES}/{pass} || exec {folder}/{OUTSIDE} {pass}; ")
}

/// Takes `way_out` from the front of a script.
pub fn without_way_out(script: &str) -> &str {
    let file = script.strip_prefix("test ! -e ").and_then(|rest| rest.split(' ').next());
    let Some((folder, pass)) = file.and_then(|file| file.split_once(&format!("/{PASSES}/"))) else {
        return script;
    };
    let is_own = is_gateway(folder) && pass.chars().all(|c| c.is_ascii_hexdigit());
    script.strip_prefix(&way_out_with(folder, pass)).filter(|_| is_own).unwrap_or(script)
}

fn is_gateway(folder: &str) -> bool {
    let is_link = || drover_os::files::short_private_folder().is_ok_and(|links| link::is_in(&links, folder));
    folder == FOLDER || !CAN_MOUNT && is_link()
}

/// Returns where a program with these variables finds the gateway.
pub(crate) fn folder_in(env: &Env) -> &str {
    env.get(link::VARIABLE).filter(|_| !CAN_MOUNT).map_or(FOLDER, String::as_str)
}

fn own_folder() -> String {
    std::env::var(link::VARIABLE).ok().filter(|_| !CAN_MOUNT).unwrap_or_else(|| FOLDER.to_owned())
}

/// Returns what the agent should be told after a command in this sandbox has printed this.
pub fn note(output: &str) -> Option<String> {
    let plan: Plan = serde_json::from_slice(&fs::read(inside(PLAN)).ok()?).ok()?;
    crate::wall::note(output, &plan)
}

/// Acts as one of the gateway's programs, if `drover` was started by one of their names. `args` starts with that name.
pub fn main(args: &[OsString]) -> Option<ExitCode> {
    let (program, args) = args.split_first()?;
    match Path::new(program).file_name()?.to_str()? {
        OUTSIDE => Some(outside::main(args)),
        name if SHELLS.contains(&name) => Some(shell::main(name, args)),
        _ => None,
    }
}

fn inside(name: &str) -> PathBuf {
    Path::new(&own_folder()).join(name)
}
