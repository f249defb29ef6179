//! What an auditor's verdict amounts to, and what the thread and the banner say of checks and audits.

use drover_protocol::{
    EvidenceKind, Problem, display,
    folder::{SHELL_TIME, ShellEnd, ShellResult},
};

use crate::text;

const OUTPUT_BYTES: usize = 12_000;
pub const CHANGED_IN_AUDIT: &str =
    "- Files changed during the audit, so its pass does not count. Look at what changed, then claim again.";

pub const UNKNOWN_AFTER_AUDIT: &str = "- Drover could not tell whether files changed during the audit, so its pass does not count. Claim again.";

/// Each holds the auditor's points, as a list.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    Pass(String),
    /// The work goes back to its agent.
    Gaps(String),
    /// Another turn would not help, so the user decides.
    CannotTell(String),
}

pub fn finding(passed: bool, gaps: &[String], cannot_tell: &[String]) -> Result<Finding, Problem> {
    let list = |what, points: &[String]| {
        let points = points.iter().map(|point| point.trim()).filter(|point| !point.is_empty());
        text::prose(what, &points.map(|point| format!("- {point}")).collect::<Vec<_>>().join("\n"))
    };
    let (gaps, doubts) = (list("list of gaps", gaps)?, list("list of open points", cannot_tell)?);
    match passed {
        true if doubts.is_empty() => Ok(Finding::Pass(gaps)),
        true => Err(Problem::invalid(
            "A pass cannot leave points open.",
            "Call it again: with `passed` false if they matter, and else without `cannot_tell`.",
        )),
        false if !gaps.is_empty() => Ok(Finding::Gaps(gaps)),
        false if !doubts.is_empty() => Ok(Finding::CannotTell(doubts)),
        false => Err(Problem::invalid(
            "A failing verdict needs its gaps.",
            "Call it again, and say what is missing, or what you cannot tell.",
        )),
    }
}

pub fn cannot_tell_post(auditor: &str, points: &str) -> String {
    format!("The audit by {auditor} found no gaps, but could not confirm these points.\n\n{points}")
}

pub fn cannot_tell_question(points: &str) -> String {
    format!(
        "My audit could not confirm these points. Mark the task done if they hold, or say what to do.\n\n{points}"
    )
}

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
pub fn of_check(ShellResult { end, output, wall, .. }: ShellResult) -> (bool, String) {
    let tail = output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..].trim_end();
    let how = match end {
        ShellEnd::Exited(0) => return (true, tail.to_owned()),
        ShellEnd::Exited(code) => format!("exited with code {code}"),
        ShellEnd::TimedOut => format!("did not finish within {}", display::duration(SHELL_TIME)),
        ShellEnd::Stopped => "was stopped".to_owned(),
    };
    let lacked = wall.map(|path| format!(" {}", crate::wall::remark(&path))).unwrap_or_default();
    (false, format!("{tail}\n[It {how}.{lacked}]").trim_start().to_owned())
}
