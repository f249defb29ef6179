//! Claude Code's deny and ask rules, such as `Bash(git push:*)` and `Read(./.env)`.
//!
//! Claude Code enforces them itself, but does not say which rule it followed, and it lets a `PermissionRequest`
//! hook answer an ask rule before any person can. So Drover compares each call with the rules first. A call
//! that this misses is still stopped by Claude Code.

mod paths;
mod patterns;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::tools;
use crate::{
    adapter::{checkouts::Checkouts, urls},
    json::Loose,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Deny,
    Ask,
}

impl Effect {
    pub const ALL: [Self; 2] = [Self::Deny, Self::Ask];

    /// The name of its list under `permissions`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }
}

struct Rule {
    written: String,
    tool: String,
    /// What stands in the brackets. `None` if the rule is for every use of its tool.
    pattern: Option<String>,
    /// For a path, the absolute patterns that it stands for.
    places: Vec<String>,
}

impl Rule {
    fn parse(written: &str, anchors: &[PathBuf], checkouts: &Checkouts) -> Self {
        let written = written.trim();
        let bracketed = written.strip_suffix(')').and_then(|rule| rule.split_once('('));
        let (tool, pattern) = bracketed.unwrap_or((written, "*"));
        let pattern = pattern.replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\");
        let mut rule = Self {
            written: written.to_owned(),
            tool: if tool == "Task" { "Agent" } else { tool }.to_owned(),
            pattern: Some(pattern).filter(|pattern| pattern != "*"),
            places: Vec::new(),
        };
        if let Some(path) = rule.path() {
            rule.places = paths::places(path.trim_start_matches('!'), anchors, checkouts);
            let mut seen = HashSet::new();
            rule.places.retain(|place| seen.insert(place.clone()));
        }
        rule
    }

    fn path(&self) -> Option<&str> {
        self.pattern.as_deref().filter(|_| matches!(self.tool.as_str(), "Read" | "Edit"))
    }

    /// `Read(!x)` takes `x` out of the relative paths before it in its list.
    fn is_exception(&self) -> bool {
        self.path().is_some_and(|path| path.starts_with('!'))
    }

    /// A rule for each of its places, after the first `skipped`.
    fn for_places(&self, skipped: usize) -> impl Iterator<Item = String> {
        let places = self.places.iter().skip(skipped).filter(|_| !self.is_exception());
        places.map(|place| {
            let escaped = place.replace('\\', "\\\\").replace('(', "\\(").replace(')', "\\)");
            format!("{}(/{escaped})", self.tool)
        })
    }

    fn matches(&self, tool: &str, input: &Value) -> bool {
        let is_server = self.tool.starts_with("mcp__") && tool.starts_with(&format!("{}__", self.tool));
        if !is_server && !patterns::wildcard(&self.tool, tool) && self.tool != tools::family(tool) {
            return false;
        }
        let Some(pattern) = &self.pattern else { return true };
        match self.tool.as_str() {
            "Read" | "Edit" => tools::path(input)
                .is_some_and(|path| self.places.iter().any(|place| paths::covers(place, Path::new(path)))),
            _ if names_field(pattern, input) => true,
            "Bash" | "PowerShell" => patterns::fits_script(pattern, input["command"].text()),
            "WebFetch" => pattern.strip_prefix("domain:").is_some_and(|domain| {
                patterns::wildcard(&domain.to_lowercase(), &urls::host(input["url"].text()))
            }),
            "Agent" => pattern == input["subagent_type"].filled().unwrap_or("general-purpose"),
            "Skill" => patterns::fits_script(pattern, tools::skill(input)),
            _ => false,
        }
    }
}

/// Whether `pattern` is like `model:opus`, and the input has that value in that field.
fn names_field(pattern: &str, input: &Value) -> bool {
    pattern.split_once(':').is_some_and(|(field, wanted)| match &input[field.trim()] {
        // `timeout:*` is about the command of that name.
        _ if field == "command" || wanted == "*" => false,
        Value::Null => false,
        Value::String(value) => patterns::wildcard(wanted.trim(), value),
        value => patterns::wildcard(wanted.trim(), &value.to_string()),
    })
}

/// The deny rules or the ask rules of one settings file.
pub struct List {
    pub effect: Effect,
    /// Completes "The rule in …".
    origin: String,
    rules: Vec<Rule>,
}

impl List {
    /// Both lists of `settings`. `anchors` are the folders that those settings are for.
    pub fn both(settings: &Value, origin: &str, anchors: &[PathBuf], checkouts: &Checkouts) -> [Self; 2] {
        Effect::ALL.map(|effect| {
            let written = settings["permissions"][effect.key()].list().iter().filter_map(Loose::filled);
            let rules = written.map(|rule| Rule::parse(rule, anchors, checkouts)).collect();
            Self { effect, origin: origin.to_owned(), rules }
        })
    }

    pub fn has_exceptions(&self) -> bool {
        self.rules.iter().any(Rule::is_exception)
    }

    /// The rules, written so that they mean the same in a settings file that is somewhere else.
    pub fn portable(&self, with_exceptions: bool) -> Vec<String> {
        let mut written = Vec::new();
        for rule in self.rules.iter().filter(|rule| with_exceptions || !rule.is_exception()) {
            if rule.path().is_some_and(paths::depends_on_file) {
                written.extend(rule.for_places(0));
            } else {
                written.push(rule.written.clone());
                written.extend(rule.for_places(1));
            }
        }
        written
    }

    /// What a list that Claude Code has loaded itself needs in addition, to cover both checkouts.
    pub fn for_other_checkout(&self) -> impl Iterator<Item = String> {
        self.rules.iter().flat_map(|rule| rule.for_places(1))
    }

    fn find(&self, tool: &str, input: &Value) -> Option<&Rule> {
        let mut is_excepted = false;
        self.rules.iter().rev().filter(|rule| rule.matches(tool, input)).find(|rule| {
            is_excepted |= rule.is_exception();
            !is_excepted || !rule.path().is_some_and(paths::is_relative)
        })
    }
}

/// A sentence that names the first rule with this effect that covers the call.
pub fn verdict(lists: &[List], effect: Effect, tool: &str, input: &Value) -> Option<String> {
    lists.iter().filter(|list| list.effect == effect).find_map(|list| {
        let (rule, origin) = (&list.find(tool, input)?.written, &list.origin);
        Some(match effect {
            Effect::Deny => format!("Claude Code's deny rule {rule} in {origin} forbids this."),
            Effect::Ask => format!("Claude Code's ask rule {rule} in {origin} wants your approval for this."),
        })
    })
}
