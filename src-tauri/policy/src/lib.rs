//! Decides which of an agent's actions the user must approve. It does no I/O of its own.

mod args;
mod call;
mod expand;
mod ignored;
mod paths;
mod programs;
mod review;
mod rules;
mod sandbox;
mod shell;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod tools;

use std::path::{Path, PathBuf};

use drover_protocol::{Risk, session::Action};

pub use crate::rules::check_rule;
use crate::{review::Review, text::cite};

/// What the policy needs to know about files.
pub trait Disk {
    /// The path with links resolved as far as it exists; the rest is appended.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// Existing files at or under this real path, inside the working folder, that git ignores.
    /// A wholly ignored directory may stand for its files, with a `/` at its end.
    fn ignored(&self, folder: &Path, path: &Path) -> Vec<PathBuf>;
    /// The text of a small file, such as a script or a `package.json`.
    fn read(&self, path: &Path) -> Option<String>;
}

/// The language of the commands in a place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    /// That of `sh` and Bash.
    Posix,
    /// PowerShell, `cmd`, or Bash with the paths of Windows. A CLI does not always say which, and none has a parser here.
    Windows,
}

/// Where the agent works.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// Where commands start.
    pub folder: &'a Path,
    /// The folder that the task may change: `folder`, or the whole repository for a package in one.
    pub top: &'a Path,
    /// The run is in a sandbox, which a command leaves as a whole when it is approved or allowed.
    pub sandboxed: bool,
    pub dialect: Dialect,
    pub home: &'a Path,
    pub temp: &'a [PathBuf],
    /// Drover's data folder. The working folder may lie inside it.
    pub protected: &'a [PathBuf],
    pub disk: &'a dyn Disk,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct UserRules {
    pub ask: Vec<String>,
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Concern {
    pub risk: Risk,
    /// One sentence for the user, naming the part that is the reason.
    pub why: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// Known to change nothing.
    ReadOnly,
    Everyday,
    /// Irreversible, but an allow rule covers every such part.
    Allowed(Concern),
    Ask(Concern),
}

pub fn judge(action: &Action, place: &Place, rules: &UserRules) -> Verdict {
    let review = Review::of(action, place);
    match (verdict(&review, rules), &review.own_script) {
        (Verdict::Ask(Concern { risk, why }), Some(script)) if place.sandboxed => {
            let why = format!("{why} It runs code from {}, which the agent may have written.", cite(script));
            Verdict::Ask(Concern { risk, why })
        }
        (verdict, _) => verdict,
    }
}

fn verdict(review: &Review, rules: &UserRules) -> Verdict {
    let place = review.place;
    let allow = rules::parse_all(&rules.allow, place);
    let (allowed, open): (Vec<_>, Vec<_>) = review.findings.iter().partition(|finding| {
        finding.subjects.iter().any(|subject| allow.iter().any(|rule| rule.allows(subject)))
    });
    // The kinds of risk are declared with the most telling first: a push, rather than its `sudo`.
    let gravest = |findings: Vec<&review::Finding>| {
        findings.into_iter().map(|finding| &finding.concern).min_by_key(|concern| concern.risk).cloned()
    };
    if let Some(concern) = gravest(open) {
        return Verdict::Ask(concern);
    }
    for rule in rules::parse_all(&rules.ask, place) {
        if let Some(subject) = review.subjects.iter().find(|subject| rule.asks_about(subject, place)) {
            let why = format!("{subject} matches your always-ask rule {}.", cite(&rule.text));
            return Verdict::Ask(Concern { risk: Risk::UserRule, why });
        }
    }
    let Some(Concern { risk, why }) = gravest(allowed) else {
        return if review.read_only { Verdict::ReadOnly } else { Verdict::Everyday };
    };
    match sandbox::uncovered(&review.parts, &allow).first() {
        Some(part) if place.sandboxed => {
            let why = format!("{why} Your rules allow that, but {part} would run outside the sandbox too.");
            Verdict::Ask(Concern { risk, why })
        }
        _ => Verdict::Allowed(Concern { risk, why }),
    }
}

/// Says whether an action that needs no gate runs outside the sandbox: it only looks something up with the user's
/// credentials, or the user's allow rules cover it.
pub fn may_leave_sandbox(action: &Action, place: &Place, rules: &UserRules) -> bool {
    let Action::Command { command, cwd } = action else { return false };
    let is_lookup = sandbox::only_looks_up(command, cwd.as_deref().unwrap_or(Path::new("")), place);
    let mut allow = rules::parse_all(&rules.allow, place);
    // Such a rule would turn the sandbox off without saying so.
    allow.retain(|rule| rule.text != "*");
    if !is_lookup && allow.is_empty() {
        return false;
    }
    let review = Review::of(action, place);
    let is_covered = review.parts.iter().any(|part| allow.iter().any(|rule| rule.lets_out(&part.subject)))
        && sandbox::uncovered(&review.parts, &allow).is_empty();
    (is_lookup || is_covered) && matches!(verdict(&review, rules), Verdict::ReadOnly | Verdict::Everyday)
}

/// The allow rules that "always allow this in this project" adds. Empty if no safe rule can say it.
pub fn rules_for(action: &Action, place: &Place) -> Vec<String> {
    let review = Review::of(action, place);
    let mut subjects: Vec<_> = review.findings.iter().map(|finding| finding.subjects.first()).collect();
    if place.sandboxed && !subjects.is_empty() {
        subjects.extend(sandbox::uncovered(&review.parts, &[]).into_iter().map(Some));
    }
    let rules = subjects.into_iter().map(|subject| rules::exactly(subject?, place));
    rules.collect::<Option<std::collections::BTreeSet<_>>>().into_iter().flatten().collect()
}
