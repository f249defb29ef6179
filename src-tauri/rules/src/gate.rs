//! What each gate mode makes of the policy's verdict, and what the agent and the thread are told.

use std::path::{Path, PathBuf};

use drover_model::{Alert, RunKind};
use drover_policy::{Concern, UserRules, Verdict};
use drover_protocol::{Approver, Execution, GateMode, GateState, Risk, display::fenced, session::Action};

#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    /// It cannot be undone, so it goes on the record.
    LetThrough(Concern, Approver),
    /// `lasting` is whether an allow rule would spare the user this question next time.
    Ask { concern: Concern, lasting: bool },
}

/// What an auditor or an Ask is told when it may not do this. Of the two, only an Ask waits at a gate, and only
/// for a rule of its CLI.
pub fn refusal(kind: RunKind, verdict: &Verdict, ask_rule: Option<&str>) -> Option<String> {
    let audit = kind == RunKind::Audit;
    let unasked = |rule: &str| Some(format!("{rule} Nobody can be asked in this run, so do without it."));
    match verdict {
        _ if kind == RunKind::Work => None,
        Verdict::ReadOnly => ask_rule.filter(|_| audit).and_then(unasked),
        Verdict::Ask(Concern { risk: Risk::UserRule, why }) => unasked(why),
        _ if audit => Some(
            "An auditor may only read. Judge by the files, and by the check if there was one.".to_owned(),
        ),
        _ => Some(
            "This task may only read. Answer from what you can see, and say what you would change."
                .to_owned(),
        ),
    }
}

/// `None` if the action simply goes ahead. `folder` is the run's.
pub fn ruling(mode: GateMode, action: &Action, folder: &Path, verdict: Verdict) -> Option<Ruling> {
    let strict = mode == GateMode::Strict;
    match verdict {
        Verdict::Allowed(concern) if !strict => Some(Ruling::LetThrough(concern, Approver::Rule)),
        Verdict::Allowed(concern) | Verdict::Ask(concern) => Some(on_concern(mode, concern)),
        Verdict::ReadOnly | Verdict::Everyday => {
            let what = strictly_asked(action, folder).filter(|_| strict)?;
            let why = format!("Gates are set to strict, so {what} needs your approval.");
            Some(on_concern(mode, Concern { risk: Risk::Strict, why }))
        }
    }
}

/// The kind of action, in words, if strict gates ask about it however harmless it is.
fn strictly_asked(action: &Action, folder: &Path) -> Option<&'static str> {
    let is_outside = |path: &PathBuf| {
        path.starts_with("~")
            || path.iter().any(|part| part == "..")
            || !folder.join(path).starts_with(folder)
    };
    match action {
        Action::Command { .. } | Action::Edit { .. } => Some("every command and edit"),
        Action::Fetch { .. } => Some("every fetch"),
        Action::Read { paths, .. } => paths.iter().any(is_outside).then_some("a read outside the folder"),
        Action::Tool { .. } => None,
    }
}

/// The ruling on an action that a rule in the user's CLI wants a person to decide, as `rule` says. No gate mode
/// and no allow rule of Drover's answers for them.
pub fn on_cli_rule(rule: String, verdict: Verdict) -> Ruling {
    let concern = match verdict {
        Verdict::Allowed(Concern { risk, why }) | Verdict::Ask(Concern { risk, why }) => {
            Concern { risk, why: format!("{why} {rule}") }
        }
        Verdict::ReadOnly | Verdict::Everyday => Concern { risk: Risk::CliRule, why: rule },
    };
    Ruling::Ask { concern, lasting: false }
}

pub fn on_concern(mode: GateMode, concern: Concern) -> Ruling {
    match mode {
        GateMode::Auto => Ruling::LetThrough(concern, Approver::AutoMode),
        _ => Ruling::Ask { lasting: mode == GateMode::Gated && concern.risk != Risk::UserRule, concern },
    }
}

pub fn is_irreversible(risk: Risk) -> bool {
    !matches!(risk, Risk::Strict | Risk::CliRule)
}

/// Says whether an action that is let through for this risk runs outside the sandbox. An approval that only strict gates
/// or an ask rule wanted does not, or being stricter would be less safe.
pub fn leaves_sandbox(risk: Risk) -> bool {
    !matches!(risk, Risk::Strict | Risk::UserRule | Risk::CliRule)
}

/// Lists the paths that the user's allow rules let any program write. Strict gates go by no allow rule.
pub fn open_for_writing(mode: GateMode, rules: &UserRules) -> Vec<String> {
    let paths = rules.allow.iter().filter_map(|rule| rule.strip_prefix("write:"));
    paths.filter(|_| mode != GateMode::Strict).map(str::to_owned).collect()
}

/// Whether an approval of one is an approval of the other. Each comes with its run's folder.
pub fn same_action((a, a_folder): (&Action, &Path), (b, b_folder): (&Action, &Path)) -> bool {
    match (a, b) {
        (Action::Command { command: a, cwd: a_cwd }, Action::Command { command: b, cwd: b_cwd }) => {
            a.trim() == b.trim()
                && a_cwd.as_deref().unwrap_or(a_folder) == b_cwd.as_deref().unwrap_or(b_folder)
        }
        _ => a == b && a_folder == b_folder,
    }
}

/// Returns the alert for an approved action that has gone wrong. It keeps the agent from improvising, and Drover from
/// retrying.
pub fn alert_after(risk: Risk, approver: Option<Approver>, execution: Execution) -> Option<Alert> {
    match execution {
        _ if !is_irreversible(risk) || approver != Some(Approver::User) => None,
        Execution::Failed => Some(Alert::ApprovedActionFailed),
        Execution::Unknown => Some(Alert::ApprovedActionUnknown),
        Execution::Granted | Execution::Running | Execution::Succeeded | Execution::Lapsed => None,
    }
}

/// What an agent that is waiting at a gate hears.
pub fn answer(state: GateState, note: Option<&str>) -> String {
    match state {
        GateState::Approved => "Approved. You may do exactly this, once.".to_owned(),
        GateState::Denied => with_note("The user denied this. Do not try it another way.", note),
        GateState::Open | GateState::Parked => "The user has not answered yet, so this was not done. Do not \
            try it another way. End your turn: you will be told when they have decided."
            .to_owned(),
        GateState::Withdrawn => {
            "The task was stopped or closed, so this was not done. End your turn.".to_owned()
        }
    }
}

fn with_note(text: &str, note: Option<&str>) -> String {
    note.map_or_else(|| text.to_owned(), |note| format!("{text} Their note: {note}"))
}

fn shown(action: &Action) -> String {
    match action {
        Action::Command { command, cwd: Some(cwd) } => {
            format!("{}\n\nIn: {}", fenced(command), cwd.display())
        }
        other => fenced(&other.summary()),
    }
}

/// The user's message that resumes the session when they approve a parked gate.
pub fn late_approval(action: &Action) -> String {
    format!(
        "I approve this. It was held back, so do it now, once and exactly as before, unless it has been \
         done since.\n\n{}",
        shown(action)
    )
}

/// Writes the message that carries the note of an approval.
pub fn approval_note(action: &Action, note: &str) -> String {
    format!(
        "About “{}”, which I have approved:\n\n{note}",
        drover_protocol::display::excerpt(&action.summary(), 100)
    )
}

pub fn late_denial(action: &Action, note: Option<&str>) -> String {
    let note = note.map(|note| format!("\n\n{note}")).unwrap_or_default();
    format!("I deny this. Do not try it another way.\n\n{}{note}", fenced(&action.summary()))
}

/// Drover's post when something irreversible is let through.
pub fn let_through(agent: &str, action: &Action, approver: Approver) -> String {
    let how = match approver {
        Approver::User => "with your approval",
        Approver::Rule => "under one of your allow rules",
        Approver::AutoMode => "unasked, as gate_mode is auto",
    };
    format!("{agent} was let through, {how}:\n\n{}", fenced(&action.summary()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(command: &str, cwd: Option<&str>) -> Action {
        Action::Command { command: command.to_owned(), cwd: cwd.map(Into::into) }
    }

    #[test]
    fn an_approval_covers_one_command_in_one_folder() {
        let (push, repo) = (command("git push", None), Path::new("/repo"));
        let same = |other| same_action((&push, repo), (&other, repo));
        assert!(!same_action((&push, repo), (&push, Path::new("/other"))));
        assert!(same(command(" git push\n", Some("/repo/"))));
        assert!(!same(command("git push", Some("/repo/vendor"))));
        assert!(!same(command("git push -f", None)));
    }

    #[test]
    fn strict_mode_asks_about_commands_fetches_and_reads_outside_the_folder() {
        let asked =
            |action| ruling(GateMode::Strict, &action, Path::new("/repo"), Verdict::ReadOnly).is_some();
        let read = |path: &str| Action::Read { summary: String::new(), paths: vec![path.into()] };
        assert!(asked(command("ls", None)) && asked(Action::Fetch { url: "https://example.com".to_owned() }));
        assert_eq!(["README.md", "/repo/src"].map(read).map(asked), [false; 2]);
        assert_eq!(["/etc/passwd", "../other", "~/.ssh"].map(read).map(asked), [true; 3]);
    }
}
