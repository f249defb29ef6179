//! The rules that the user, the project and an administrator have given Gemini CLI.
//!
//! Among the rules of one owner, the one with the highest priority decides, as in Gemini CLI. So an owner can
//! make exceptions to their own denials, but never to another's.

mod read;

use drover_protocol::session::{Failure, Launch};
use read::{from_settings, read_policies};
use regex::Regex;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{
    HOUSEKEEPING, JUDGED, SHELL,
    files::{Files, Owner},
};
use crate::{
    adapter::{LaunchContext, acp::cli::Effect, launch_context::SERVER, shell::Script},
    json::Loose,
};

/// Each tier outranks the ones before it, whatever their priorities.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Extension,
    User,
    Admin,
}

struct Rule {
    /// A tool's name, or a pattern of names.
    tool: String,
    /// What the call's arguments must match, written as `args_text` writes them.
    args: Option<Regex>,
    effect: Effect,
    rank: (Tier, i64),
    /// The rule and where it is, for a person.
    name: String,
    /// What the rule's author has the model told.
    message: String,
}

/// One list of rules for each owner, with the highest rank first.
pub struct Policy(Vec<Vec<Rule>>);

impl Policy {
    pub fn read(files: &Files, launch: &Launch, context: &LaunchContext) -> Result<Self, Failure> {
        let extensions = files.extensions.iter().map(|extension| extension.join("policies")).collect();
        let mut lists = vec![read_policies([
            (Tier::Admin, vec![files.system_policies()]),
            (Tier::Admin, files.admin_policy_paths(launch, context)),
            (Tier::User, files.user_policy_paths(launch, context)),
            (Tier::Extension, extensions),
        ])?];
        for (folder, owner) in files.project_folders.iter().zip([Owner::Folder, Owner::Checkout]) {
            let file = files.all.iter().find(|file| file.owner == owner);
            let named = |key: &str| {
                let typed = file.iter().flat_map(|file| file.settings[key].list()).filter_map(Loose::filled);
                typed.map(|path| files.resolve(path, folder, context)).collect()
            };
            lists.push(read_policies([
                (Tier::Admin, named("adminPolicyPaths")),
                (Tier::User, named("policyPaths")),
                (Tier::User, vec![folder.join(".gemini/policies")]),
            ])?);
        }
        lists.extend(files.all.iter().map(|file| from_settings(file, launch.trust_repo_config)));
        for rules in &mut lists {
            rules.sort_by_key(|rule| std::cmp::Reverse((rule.rank, rule.effect)));
        }
        Ok(Self(lists))
    }

    /// The strictest of the owners' answers, with a sentence that names its rule.
    pub fn decide(&self, tool: &str, args: &Value) -> Option<(Effect, String)> {
        let script = Script::parse(if tool == SHELL { args["command"].text() } else { "" });
        let commands =
            script.commands.iter().map(|it| (args_text(&json!({"command": it.text})), it.is_guess()));
        let texts: Vec<_> = [(args_text(args), false)].into_iter().chain(commands).collect();
        let answers = self.0.iter().flat_map(|rules| {
            texts.iter().filter_map(|(text, is_guess)| {
                let fits = |rule: &&Rule| rule.args.as_ref().is_none_or(|args| args.is_match(text));
                let rule = rules.iter().filter(|rule| rule.covers(tool)).find(fits)?;
                (!is_guess || rule.args.is_some()).then_some(rule)
            })
        });
        let rule = answers.min_by_key(|rule| std::cmp::Reverse(rule.effect))?;
        let verb = if rule.effect == Effect::Deny { "forbids this" } else { "asks before this" };
        let sentence = format!("Gemini CLI's rule {} {verb}. {}", rule.name, rule.message);
        Some((rule.effect, sentence.trim_end().to_owned()))
    }

    /// The policy that Gemini CLI is given. It asks before every tool of its own and of Drover's, so that it can
    /// go no further after a Stop. It is not offered the tools that it could never use.
    pub fn for_the_cli(&self) -> String {
        let rule = |tool: &str, args: Option<&str>, decision: &str, priority: i64| {
            let args = args.map(|args| format!("argsPattern = {}\n", json!(args))).unwrap_or_default();
            format!(
                "[[rule]]\ntoolName = {}\n{args}decision = '{decision}'\npriority = {priority}\n",
                json!(tool)
            )
        };
        let own = JUDGED.iter().chain(HOUSEKEEPING).map(|tool| match self.is_off(tool) {
            true => rule(tool, None, "deny", 999),
            // Without `argsPattern`, commands that it takes for read-only still run unasked.
            false => rule(tool, Some(".*"), "ask_user", 999),
        });
        // Nobody is there to approve a plan.
        let plans = ["enter_plan_mode", "exit_plan_mode"].map(|tool| rule(tool, None, "deny", 999));
        // It never asks about a server that the user trusts, so it must refuse such a tool itself.
        let servers = self.0.iter().flat_map(|rules| {
            let of_servers = rules.iter().enumerate().filter(|(_, it)| it.tool.starts_with("mcp_"));
            of_servers.filter_map(move |(index, it)| {
                let has_exception =
                    rules[..index].iter().any(|other| other.effect != Effect::Deny && other.overlaps(it));
                let (decision, priority) = match it.effect {
                    Effect::Allow => return None,
                    Effect::Deny if !has_exception => ("deny", 998),
                    _ => ("ask_user", 997),
                };
                Some(rule(&it.tool, it.args.as_ref().map(Regex::as_str), decision, priority))
            })
        });
        let ours = rule(&format!("mcp_{SERVER}_*"), None, "ask_user", 999);
        own.chain(plans).chain([ours]).chain(servers).collect()
    }

    fn is_off(&self, tool: &str) -> bool {
        self.0.iter().any(|rules| {
            let mut of_tool = rules.iter().filter(|rule| rule.covers(tool));
            let decider = of_tool.find(|rule| rule.args.is_none() || rule.effect != Effect::Deny);
            decider.is_some_and(|rule| rule.effect == Effect::Deny)
        })
    }
}

impl Rule {
    fn covers(&self, tool: &str) -> bool {
        WildMatch::new(&self.tool).matches(tool)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.covers(&other.tool) || other.covers(&self.tool)
    }
}

/// The text that Gemini CLI matches patterns against: JSON with sorted keys, and a NUL around each field.
fn args_text(args: &Value) -> String {
    let mut fields: Vec<_> = args.fields().collect();
    fields.sort_by_key(|(name, _)| *name);
    let fields: Vec<_> =
        fields.into_iter().map(|(name, value)| format!("\0{}:{value}\0", json!(name))).collect();
    format!("{{{}}}", fields.join(","))
}
