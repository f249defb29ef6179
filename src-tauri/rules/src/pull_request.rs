//! The description of a pull request.

use drover_protocol::{Evidence, EvidenceKind, PlanItem, display, github::Address};

/// GitHub takes 65,536 characters. This leaves room for the rest.
const SUMMARY_BYTES: usize = 30_000;
pub const BODY_BYTES: usize = 65_000;
pub const EVIDENCE_HEADING: &str = "## Evidence";
pub const EVIDENCE_IS_OLD: &str = "**Files have changed since this evidence was gathered.**";
const PLAN_ITEM_CHARS: usize = 150;
const OUTPUT_BYTES: usize = 4000;

/// Writes the description. `evidence` is oldest first, and only the latest of each kind counts.
pub fn body(summary: &str, plan: &[PlanItem], evidence: &[Evidence]) -> String {
    let mut parts = vec![summary[..summary.floor_char_boundary(SUMMARY_BYTES)].trim().to_owned()];
    let item = |item: &PlanItem| {
        format!(
            "\n- [{}] {}",
            if item.done { 'x' } else { ' ' },
            display::excerpt(&item.text, PLAN_ITEM_CHARS)
        )
    };
    if !plan.is_empty() {
        parts.push(format!("## Checklist\n{}", String::from_iter(plan.iter().map(item))));
    }
    let latest =
        EvidenceKind::ALL.iter().filter_map(|kind| evidence.iter().rfind(|found| found.kind == *kind));
    let latest: Vec<_> = latest.map(of_evidence).collect();
    if !latest.is_empty() {
        parts.push(format!("{EVIDENCE_HEADING}\n\n{}", latest.join("\n\n")));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// Adds a line that closes each issue, unless the text has one.
pub fn closing(mut body: String, issues: &[Address]) -> String {
    for Address { repository, number } in issues {
        let line = format!("Closes {repository}#{number}");
        if !body.lines().any(|known| known.trim() == line) {
            body = format!("{body}\n\n{line}").trim_start().to_owned();
        }
    }
    body
}

fn of_evidence(Evidence { kind, passed, by, text, .. }: &Evidence) -> String {
    let result = if *passed { "passed" } else { "failed" };
    let end = text[text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_BYTES))..].trim();
    match kind {
        EvidenceKind::Check => {
            format!("The check {result}.\n\n{}", display::fenced(format!("$ {by}\n{end}").trim_end()))
        }
        EvidenceKind::Audit if end.is_empty() => format!("The audit by {by} {result}."),
        EvidenceKind::Audit => format!("The audit by {by} {result}.\n\n{}", display::fenced(end)),
    }
}
