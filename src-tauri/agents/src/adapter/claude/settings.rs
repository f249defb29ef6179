//! The restrictions that are in force for a run: the project's, and those that Claude Code reports.

use std::path::PathBuf;

use serde_json::Value;

use super::{
    project,
    rules::{self, Effect, List},
};
use crate::{adapter::checkouts::Checkouts, json::Loose};

const LEAVES_SANDBOX: &str =
    "The command would run outside the sandbox that your Claude Code settings turn on (sandbox.enabled).";

#[derive(Default)]
pub struct Settings {
    pub checkouts: Checkouts,
    /// The folder of the user's own `settings.json`.
    pub user_folder: Option<PathBuf>,
    pub rules: Vec<List>,
    /// What Drover adds to Claude Code's settings. Null if nothing.
    pub added: Value,
    pub is_sandboxed: bool,
}

impl Settings {
    pub fn denial(&self, tool: &str, input: &Value) -> Option<String> {
        rules::verdict(&self.rules, Effect::Deny, tool, input)
    }

    /// Why a person must decide about this call.
    pub fn ask_rule(&self, tool: &str, input: &Value) -> Option<String> {
        let leaves = self.is_sandboxed && input["dangerouslyDisableSandbox"] == true;
        let reasons = [
            rules::verdict(&self.rules, Effect::Ask, tool, input),
            leaves.then(|| LEAVES_SANDBOX.to_owned()),
        ];
        reasons.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }

    /// Whether `report`, the answer to `get_settings`, shows that Claude Code took what Drover added. It drops a
    /// whole file in silence for one value of the wrong type.
    pub fn were_accepted(&self, report: &Value) -> bool {
        let added = report["sources"].list().iter().find(|source| source["source"] == "flagSettings");
        let has = |key: &str| added.is_some_and(|source| !source["settings"][key].is_null());
        ["permissions", "sandbox"].into_iter().all(|key| self.added[key].is_null() || has(key))
    }

    /// Takes in the rules of the user and the administrator. Returns whether `added` has grown, to make their
    /// paths cover both checkouts.
    pub fn learn(&mut self, report: &Value) -> bool {
        self.is_sandboxed = report["effective"]["sandbox"]["enabled"] == true;
        let managed_only = report["effective"]["allowManagedPermissionRulesOnly"] == true;
        let before = self.added.clone();
        if managed_only {
            self.rules.clear();
        }
        for source in report["sources"].list() {
            let name = source["source"].text();
            let anchors = match name {
                "policySettings" => &[],
                "userSettings" if !managed_only => self.user_folder.as_slice(),
                // These hold the project's rules too, but the first list that matches gives the name.
                "flagSettings" if !managed_only => &[],
                _ => continue,
            };
            for list in List::both(&source["settings"], origin(name), anchors, &self.checkouts) {
                let key = format!("permissions.{}", list.effect.key());
                if name != "flagSettings" {
                    project::extend(&mut self.added, &key, list.for_other_checkout().map(Value::from));
                }
                self.rules.push(list);
            }
        }
        self.added != before
    }
}

fn origin(source: &str) -> &'static str {
    match source {
        "userSettings" => "your user settings",
        "policySettings" => "your administrator's settings",
        "projectSettings" | "localSettings" | "flagSettings" => "the settings for this project",
        _ => "the settings for this run",
    }
}

/// Why Claude Code prompts about a call, if that is for more than its habit of prompting for everything.
pub fn reason_for_prompt(prompt: &super::messages::Prompt) -> Option<String> {
    let words = prompt.decision_reason.as_deref().unwrap_or_default();
    let reason = match prompt.decision_reason_type.as_deref().unwrap_or_default() {
        _ if prompt.call.tool_name == super::tools::SANDBOX_NETWORK => {
            "Claude Code's sandbox asks before a command reaches a host that is not in sandbox.network.allowedDomains."
                .to_owned()
        }
        kind if kind == "rule" || prompt.matched_ask_rule.is_some() => {
            let rule = prompt.matched_ask_rule.as_ref();
            let source = rule.and_then(|rule| rule.source.as_deref()).or(prompt.decision_reason_rule_source.as_deref());
            let source = source.unwrap_or_default();
            let name = match rule.and_then(|rule| rule.tool_name.as_ref().zip(rule.rule_content.as_ref())) {
                Some((tool, pattern)) => format!("Claude Code's ask rule {tool}({pattern})"),
                None => format!("One of Claude Code's ask rules for {}", prompt.call.tool_name),
            };
            format!("{name} in {} wants your approval for this.", origin(source))
        }
        "" | "mode" => return None,
        "sandboxOverride" => LEAVES_SANDBOX.to_owned(),
        "hook" => format!("A PreToolUse hook in your Claude Code settings wants your approval for this. {words}"),
        _ => format!("Claude Code always asks about this. {words}"),
    };
    Some(reason.trim_end().to_owned())
}
