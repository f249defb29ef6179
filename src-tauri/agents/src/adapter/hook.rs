//! Makes Codex and Copilot CLI ask about the commands that their own rules allow.
//!
//! No setting turns those rules off, and a hook's "ask" never reaches Drover. But a chain runs unasked only if
//! every link is allowed, so a hook puts a command that does nothing in front of each. Rules that forbid still
//! hold.

use std::{io, process::ExitCode};

use serde_json::{Value, json};

use super::Site;

pub const SUBCOMMAND: &str = "command-hook";
const NOTHING: &str = if cfg!(windows) { "Out-Null; " } else { ":; " };

/// The CLI gives the tool call on standard input, and reads the changed one from standard output.
pub fn main() -> ExitCode {
    let Some(answer) = answer(&serde_json::from_reader(io::stdin().lock()).unwrap_or_default()) else {
        eprintln!("Drover could not read this command.");
        // Any other code would let the command run.
        return ExitCode::from(2);
    };
    println!("{answer}");
    ExitCode::SUCCESS
}

fn answer(call: &Value) -> Option<Value> {
    let changed = |input: &Value| Some(format!("{NOTHING}{}", input["command"].as_str()?));
    if let Some(command) = changed(&call["toolArgs"]) {
        let mut input = call["toolArgs"].clone();
        input["command"] = command.into();
        return Some(json!({"modifiedArgs": input}));
    }
    // To Codex, "allow" only makes the change count. The approval comes after it.
    Some(json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": {"command": changed(&call["tool_input"])?},
    }}))
}

/// The shell text that runs the hook.
pub(super) fn command(site: &Site) -> String {
    let drover = site.drover.to_string_lossy();
    match cfg!(windows) {
        true => format!("& '{}' {SUBCOMMAND}", drover.replace('\'', "''")),
        false => format!("{} {SUBCOMMAND}", shlex::try_quote(&drover).unwrap_or_default()),
    }
}

/// The script as the agent wrote it.
pub(super) fn original(script: &str) -> &str {
    script.strip_prefix(NOTHING).unwrap_or(script)
}
