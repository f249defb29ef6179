//! Makes Codex ask about the commands that the user's or the repository's rules allow.
//!
//! No setting turns those rules off, and a hook cannot answer "ask". But a chain runs unasked only if every
//! link is allowed, so a hook puts a command that does nothing in front of each. Rules that forbid still hold.

use std::{io, process::ExitCode};

use serde_json::{Value, json};

use crate::json::Loose;

pub const SUBCOMMAND: &str = "codex-hook";
const NOTHING: &str = if cfg!(windows) { "Out-Null; " } else { ":; " };

/// Codex gives the tool call on standard input, and reads the changed one from standard output.
pub fn main() -> ExitCode {
    let call: Value = serde_json::from_reader(io::stdin().lock()).unwrap_or_default();
    let Some(command) = call["tool_input"]["command"].as_str() else {
        eprintln!("Drover could not read this command.");
        // Any other code would let the command run.
        return ExitCode::from(2);
    };
    // "allow" only makes the change count. The approval comes after it.
    let answer = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": {"command": format!("{NOTHING}{command}")},
    });
    println!("{}", json!({"hookSpecificOutput": answer}));
    ExitCode::SUCCESS
}

/// The script as the agent wrote it.
pub fn original(script: &str) -> &str {
    script.strip_prefix(NOTHING).unwrap_or(script)
}

pub fn is_ours(hook: &Value) -> bool {
    hook["source"] == "sessionFlags" && hook["command"].text().ends_with(SUBCOMMAND)
}
