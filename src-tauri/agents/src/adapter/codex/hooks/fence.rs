//! A check in front of a command, which stops it if it runs outside the sandbox without the user's approval.
//!
//! The run's folder can be written only from outside the sandbox, which tells the two apart. An approval is a
//! file in that folder, named after the call. The check is a plain chain, so Codex's own rules still match.

use std::path::{Path, PathBuf};

use crate::adapter::hook;

const REFUSAL: &str = " || sh -c 'echo Not run outside the sandbox: that needs require_escalated with a \
    justification, and the approval of the user. >&2; false' || exit 126; ";

fn is_in_id(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn pass_name(call: &str) -> String {
    format!("pass-{}", call.replace(|c| !is_in_id(c), ""))
}

/// The file that lets this call run outside the sandbox.
pub fn pass(private: &Path, call: &str) -> PathBuf {
    private.join(pass_name(call))
}

fn start(private: &Path) -> String {
    let folder = hook::quote(private);
    format!("test ! -w {folder} || test -e {folder}/")
}

pub fn around(script: &str, private: &Path, call: &str) -> String {
    format!("{}{}{REFUSAL}{script}", start(private), pass_name(call))
}

/// The script as the agent wrote it, without what Drover's hook has put in front.
pub fn original<'a>(script: &'a str, private: &Path) -> &'a str {
    let script = hook::original(script);
    let rest = script.strip_prefix(&start(private));
    let script =
        rest.and_then(|rest| rest.trim_start_matches(is_in_id).strip_prefix(REFUSAL)).unwrap_or(script);
    script.strip_prefix(super::OUTLIVE_JOBS).unwrap_or(script)
}
