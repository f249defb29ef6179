//! Opening an agent's session in the user's terminal, and what the thread is told of it.

use drover_protocol::{RuntimeKind, display, session::Session};

/// Returns the arguments that open a session in the CLI's own interface, or `None` if that is not known.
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

/// Writes the note for the thread, where the task's agents read it too. `changed` is `None` without checkpoints.
pub fn note(changed: Option<&[String]>) -> String {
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
