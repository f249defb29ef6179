//! What the thread and the banner say of checks and audits.

use drover_protocol::{
    EvidenceKind, display,
    folder::{SHELL_TIME, ShellEnd, ShellResult},
};

const OUTPUT_BYTES: usize = 12_000;
pub const CHANGED_IN_AUDIT: &str =
    "- Files changed during the audit, so its pass does not count. Look at what changed, then claim again.";

pub fn post(kind: EvidenceKind, passed: bool, source: &str, text: &str) -> String {
    let outcome = if passed { "passed" } else { "failed" };
    match kind {
        EvidenceKind::Check if passed => {
            format!("The check {outcome}.\n\n{}", display::fenced(&format!("$ {source}")))
        }
        EvidenceKind::Check => {
            format!("The check {outcome}.\n\n{}", display::fenced(&format!("$ {source}\n{text}")))
        }
        EvidenceKind::Audit => format!("The audit by {source} {outcome}.\n\n{text}").trim_end().to_owned(),
    }
}

/// `last` is the evidence that the task's last run left, if it left any.
pub fn completion(agent: &str, last: Option<(EvidenceKind, bool)>) -> String {
    match last {
        None => format!("{agent} finished."),
        Some((EvidenceKind::Check, true)) => format!("{agent} finished, and the check passed."),
        Some((EvidenceKind::Check, false)) => format!("{agent} finished, but the check failed."),
        Some((EvidenceKind::Audit, true)) => format!("Done: the audit by {agent} passed."),
        Some((EvidenceKind::Audit, false)) => format!("The audit by {agent} found gaps."),
    }
}

/// Whether a check passed, and the end of its output, which is where test runners sum up.
pub fn of_check(ShellResult { end, output }: ShellResult) -> (bool, String) {
    let tail = output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..].trim_end();
    let how = match end {
        ShellEnd::Exited(0) => return (true, tail.to_owned()),
        ShellEnd::Exited(code) => format!("exited with code {code}"),
        ShellEnd::TimedOut => format!("did not finish within {}", display::duration(SHELL_TIME)),
        ShellEnd::Stopped => "was stopped".to_owned(),
    };
    (false, format!("{tail}\n[It {how}.]").trim_start().to_owned())
}
