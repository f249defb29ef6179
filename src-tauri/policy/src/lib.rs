//! Decides which of an agent's actions the user must approve. It does no I/O of its own.

mod args;
mod call;
mod expand;
mod ignored;
mod paths;
mod programs;
mod review;
mod rules;
mod shell;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod tools;

use std::path::{Path, PathBuf};

use drover_protocol::{Risk, session::Action};

use crate::review::Review;
pub use crate::rules::check_rule;

/// What the policy needs to know about files.
pub trait Disk {
    /// The path with links resolved as far as it exists; the rest is appended.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// Existing files at or under this real path, inside the working folder, that git ignores, so that no
    /// checkpoint holds them. A wholly ignored directory may stand for its files, with a `/` at its end.
    fn ignored(&self, folder: &Path, path: &Path) -> Vec<PathBuf>;
    /// The text of a small file, such as a script or a `package.json`.
    fn read(&self, path: &Path) -> Option<String>;
}

/// Where the agent works.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub folder: &'a Path,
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
    let allow = rules::parse_all(&rules.allow, place);
    let (allowed, open): (Vec<_>, Vec<_>) = review.findings.into_iter().partition(|finding| {
        finding.subjects.iter().any(|subject| allow.iter().any(|rule| rule.allows(subject)))
    });
    // The kinds of risk are declared with the most telling first: a push, rather than its `sudo`.
    let gravest = |findings: Vec<review::Finding>| {
        findings.into_iter().map(|finding| finding.concern).min_by_key(|concern| concern.risk)
    };
    if let Some(concern) = gravest(open) {
        return Verdict::Ask(concern);
    }
    for rule in rules::parse_all(&rules.ask, place) {
        if let Some(subject) = review.subjects.iter().find(|subject| rule.asks_about(subject, place)) {
            let why = format!("{subject} matches your always-ask rule {}.", text::cite(&rule.text));
            return Verdict::Ask(Concern { risk: Risk::UserRule, why });
        }
    }
    match gravest(allowed) {
        Some(concern) => Verdict::Allowed(concern),
        None if review.read_only => Verdict::ReadOnly,
        None => Verdict::Everyday,
    }
}

/// The allow rules that "always allow this in this project" adds. Empty if no safe rule can say it.
pub fn rules_for(action: &Action, place: &Place) -> Vec<String> {
    let findings = Review::of(action, place).findings;
    let rules = findings.iter().map(|finding| rules::exactly(finding.subjects.first()?, place));
    rules.collect::<Option<std::collections::BTreeSet<_>>>().into_iter().flatten().collect()
}
