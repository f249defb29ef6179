//! Makes Codex and Copilot CLI ask about the commands that their own rules allow.
//!
//! No setting turns those rules off, and a hook's "ask" never reaches Drover. But a chain runs unasked only if
//! every link is allowed, so a hook puts a command that does nothing in front of each. Rules that forbid still
//! hold.
//!
//! In a sandbox the hook also puts the way out in front of each command, and tells the agent when one has met the wall.

use std::{env, io, path::Path, process::ExitCode};

use drover_sandbox::gateway;
use serde_json::{Value, json};

use super::{LaunchContext, codex};
use crate::json::Loose;

pub const SUBCOMMAND: &str = "command-hook";
pub(super) const UNREADABLE: &str = "Drover could not read this command.";
const NOTHING: &str = if cfg!(windows) { "Out-Null; " } else { ":; " };

/// The CLI gives the call on standard input, and reads the answer from standard output. For Codex, the run's
/// folder follows the subcommand.
pub fn main() -> ExitCode {
    let call = serde_json::from_reader(io::stdin().lock()).unwrap_or_default();
    let answer = match env::args_os().nth(2) {
        Some(private) => codex::answer_hook(&call, Path::new(&private)),
        None => answer_copilot(&call),
    };
    match answer {
        Ok(answer) => {
            println!("{answer}");
            ExitCode::SUCCESS
        }
        Err(refusal) => {
            eprintln!("{refusal}");
            // Any other code would let the call through.
            ExitCode::from(2)
        }
    }
}

fn answer_copilot(call: &Value) -> Result<Value, String> {
    if !call["toolResult"].is_null() {
        let note = gateway::note(call["toolResult"]["textResultForLlm"].text());
        return Ok(note.map_or_else(|| json!({}), |note| json!({"additionalContext": note})));
    }
    let mut input = call["toolArgs"].clone();
    let command = input["command"].as_str().ok_or(UNREADABLE)?;
    input["command"] = chained(command, command).into();
    Ok(json!({"modifiedArgs": input}))
}

/// Puts the command that does nothing in front of a script, and in a sandbox the way out. `command` is the script as the
/// agent wrote it.
pub(super) fn chained(script: &str, command: &str) -> String {
    let way_out = if gateway::is_inside() { gateway::way_out(command) } else { String::new() };
    format!("{NOTHING}{way_out}{script}")
}

/// The path as one word for the CLI's shell.
pub(super) fn quote(path: &Path) -> String {
    let path = path.to_string_lossy();
    match cfg!(windows) {
        true => format!("'{}'", path.replace('\'', "''")),
        false => shlex::try_quote(&path).unwrap_or_default().into_owned(),
    }
}

/// The shell text that runs the hook.
pub(super) fn command(context: &LaunchContext) -> String {
    format!("{}{} {SUBCOMMAND}", if cfg!(windows) { "& " } else { "" }, quote(context.drover))
}

/// The script as the agent wrote it.
pub(super) fn original(script: &str) -> &str {
    script.strip_prefix(NOTHING).map_or(script, gateway::without_way_out)
}
