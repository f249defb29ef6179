//! What each CLI allows a user who works beside it, and the words of takeovers and pull requests.

use drover_protocol::{
    Attachment, Evidence, EvidenceKind, PlanItem, Problem, ProblemCode, RuntimeKind, display, limits,
    session::Session,
};

/// GitHub takes 65,536 characters. This leaves room for the rest.
const SUMMARY_BYTES: usize = 30_000;
pub const PULL_REQUEST_BYTES: usize = 65_000;
pub const EVIDENCE_HEADING: &str = "## Evidence";
pub const EVIDENCE_IS_OLD: &str = "**Files have changed since this evidence was gathered.**";
const PLAN_ITEM_CHARS: usize = 150;
const OUTPUT_BYTES: usize = 4000;

pub fn can_steer(kind: RuntimeKind) -> bool {
    matches!(kind, RuntimeKind::Claude | RuntimeKind::Codex)
}

/// `None` for a CLI whose own interface is not known.
pub fn interactive_args(
    kind: RuntimeKind,
    session: Option<&Session>,
    model: Option<&str>,
) -> Option<Vec<String>> {
    let resume = |Session { id, carry }: &Session| match kind {
        // Codex saves its sandbox setting with a session, and a run hands back the user's own. A session with no
        // `carry` is from a Drover that did not, and would open with full access.
        RuntimeKind::Codex if carry.is_null() => {
            vec!["resume".to_owned(), id.clone(), "--sandbox=read-only".to_owned()]
        }
        RuntimeKind::Codex => vec!["resume".to_owned(), id.clone()],
        RuntimeKind::Opencode => vec![format!("--session={id}")],
        _ => vec![format!("--resume={id}")],
    };
    let args = session.into_iter().flat_map(resume).chain(model.map(|model| format!("--model={model}")));
    // Codex's background server would keep the session after the user has left, and no run could resume it.
    let alone = (kind == RuntimeKind::Codex).then(|| "--no-daemon".to_owned());
    kind.built_in().map(|_| args.chain(alone).collect())
}

/// For the thread, where the task's agents read it too. `changed` is `None` without checkpoints.
pub fn takeover_note(changed: Option<&[String]>) -> String {
    let did = "The user took over in a terminal";
    match changed {
        None => format!("{did}, and may have changed files."),
        Some([]) => format!("{did}, and changed no file."),
        Some(paths) => {
            let files = display::count(paths.len(), "file");
            format!(
                "{did}, and changed {files}:\n\n{}",
                display::fenced(&display::excerpt(&paths.join(", "), 2000))
            )
        }
    }
}

pub fn check_attachments(files: Option<Vec<Attachment>>) -> Result<Vec<Attachment>, Problem> {
    let files = files.unwrap_or_default();
    if files.len() > limits::ATTACHMENTS {
        let message = format!("There are {} attachments; the limit is {}.", files.len(), limits::ATTACHMENTS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Send the rest in another message."));
    }
    Ok(files)
}

/// `evidence` is oldest first, and only the latest of each kind counts.
pub fn pull_request_body(summary: &str, plan: &[PlanItem], evidence: &[Evidence]) -> String {
    let mut parts = vec![summary[..summary.floor_char_boundary(SUMMARY_BYTES)].trim().to_owned()];
    let item = |item: &PlanItem| {
        format!(
            "\n- [{}] {}",
            if item.done { 'x' } else { ' ' },
            display::excerpt(&item.text, PLAN_ITEM_CHARS)
        )
    };
    parts.extend(
        (!plan.is_empty()).then(|| format!("## Checklist\n{}", String::from_iter(plan.iter().map(item)))),
    );
    let latest =
        EvidenceKind::ALL.iter().filter_map(|kind| evidence.iter().rfind(|found| found.kind == *kind));
    let latest: Vec<_> = latest.map(of_evidence).collect();
    parts.extend((!latest.is_empty()).then(|| format!("{EVIDENCE_HEADING}\n\n{}", latest.join("\n\n"))));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn of_evidence(Evidence { kind, passed, by, text, .. }: &Evidence) -> String {
    let result = if *passed { "passed" } else { "failed" };
    let end = text[text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_BYTES))..].trim();
    match kind {
        EvidenceKind::Check => {
            format!("The check {result}.\n\n{}", display::fenced(format!("$ {by}\n{end}").trim_end()))
        }
        _ if end.is_empty() => format!("The audit by {by} {result}."),
        _ => format!("The audit by {by} {result}.\n\n{}", display::fenced(end)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_codex_session_that_still_has_full_access_opens_read_only() {
        let is_read_only = |session: &Session| {
            let args = interactive_args(RuntimeKind::Codex, Some(session), None).unwrap();
            args.contains(&"--sandbox=read-only".to_owned())
        };
        let mut session = Session { id: "id".to_owned(), carry: Default::default() };
        assert!(is_read_only(&session));
        session.carry["restores_settings"] = true.into();
        assert!(!is_read_only(&session));
    }
}
