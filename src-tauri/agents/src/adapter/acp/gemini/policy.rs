//! The rules that the user, the project and an administrator have given Gemini CLI.
//!
//! Among the rules of one owner, the one with the highest priority decides, as in Gemini CLI. So an owner can
//! make exceptions to their own denials, but never to another's.

use std::path::{Path, PathBuf};

use drover_protocol::session::{Failure, Launch};
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{
    HOUSEKEEPING, JUDGED, SHELL,
    files::{File, Files, Owner, is_toml},
};
use crate::{
    adapter::{
        Site,
        acp::{cli::Effect, settings},
        shell::Script,
        site::SERVER,
    },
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
    pub fn read(files: &Files, launch: &Launch, site: &Site) -> Result<Self, Failure> {
        let extensions = files.extensions().into_iter().map(|extension| extension.join("policies")).collect();
        let mut lists = vec![read_policies([
            (Tier::Admin, vec![files.system_policies()]),
            (Tier::Admin, files.admin_policy_paths(launch, site)),
            (Tier::User, files.user_policy_paths(launch, site)),
            (Tier::Extension, extensions),
        ])?];
        for (folder, owner) in
            settings::project_folders(launch).into_iter().zip([Owner::Folder, Owner::Checkout])
        {
            let file = files.all.iter().find(|file| file.owner == owner);
            let named = |key: &str| {
                let typed = file.iter().flat_map(|file| file.settings[key].list()).filter_map(Loose::filled);
                typed.map(|path| files.resolve(path, folder, site)).collect()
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
        let own = JUDGED.split(' ').chain(HOUSEKEEPING.split(' ')).map(|tool| match self.is_off(tool) {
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
                let decision = match it.effect {
                    Effect::Allow => return None,
                    Effect::Deny if !has_exception => ("deny", 998),
                    _ => ("ask_user", 997),
                };
                Some(rule(&it.tool, it.args.as_ref().map(Regex::as_str), decision.0, decision.1))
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
    let mut fields: Vec<_> = args.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| *name);
    let fields: Vec<_> =
        fields.into_iter().map(|(name, value)| format!("\0{}:{value}\0", json!(name))).collect();
    format!("{{{}}}", fields.join(","))
}

fn prefix_pattern(prefix: &str) -> String {
    let quoted = json!(prefix).to_string();
    let open = quoted.strip_suffix('"').unwrap_or(&quoted);
    format!(r#"\x00"command":{}(?:[\s"]|\\["nt])"#, regex::escape(open))
}

/// A tool's present name. Settings may hold older ones.
fn tool_name(name: &str) -> &str {
    match name {
        "ShellTool" => SHELL,
        "EditTool" => "replace",
        "WriteFileTool" => "write_file",
        "ReadFileTool" => "read_file",
        "ReadManyFilesTool" => "read_many_files",
        "LSTool" => "list_directory",
        "GlobTool" => "glob",
        "GrepTool" | "RipGrepTool" | "search_file_content" => "grep_search",
        "WebFetchTool" => "web_fetch",
        "WebSearchTool" => "google_web_search",
        name => name,
    }
}

/// Each path is a policy file, or a folder of them.
fn read_policies(places: impl IntoIterator<Item = (Tier, Vec<PathBuf>)>) -> Result<Vec<Rule>, Failure> {
    let mut rules = Vec::new();
    for (tier, paths) in places {
        let listed = paths
            .into_iter()
            .flat_map(|path| if path.is_dir() { settings::entries(&path) } else { vec![path] });
        for path in listed.filter(|path| is_toml(path)) {
            let Some(text) = settings::read_text(&path)? else { continue };
            let policy: Value =
                toml::from_str(&text).map_err(|error| settings::unreadable(path.display(), error))?;
            for rule in policy["rule"].list().iter().filter(|rule| applies(rule)) {
                rules.extend(from_policy(rule, tier, &path)?);
            }
        }
    }
    Ok(rules)
}

/// Drover runs it in its default mode, as an interactive client, and with no sub-agents. Only Gemini CLI knows
/// a tool's annotations, so it is left to apply the rules that allow or deny by those.
fn applies(rule: &Value) -> bool {
    let modes = rule["modes"].list();
    (modes.is_empty() || modes.iter().any(|mode| mode == "default"))
        && rule["interactive"] != false
        && rule["subagent"].is_null()
        && (rule["toolAnnotations"].is_null() || rule["decision"] == "ask_user")
}

fn from_policy(rule: &Value, tier: Tier, path: &Path) -> Result<Vec<Rule>, Failure> {
    let one_or_more = |key: &str| -> Vec<&str> {
        rule[key].list().iter().chain([&rule[key]]).filter_map(Loose::filled).collect()
    };
    let effect = match rule["decision"].text().to_lowercase().as_str() {
        "deny" => Effect::Deny,
        "ask_user" => Effect::Ask,
        "allow" => Effect::Allow,
        other => return Err(settings::unreadable(path.display(), format!("\"{other}\" is not a decision"))),
    };
    let mut patterns: Vec<_> =
        one_or_more("commandPrefix").into_iter().map(|it| (it, prefix_pattern(it))).collect();
    patterns.extend(rule["commandRegex"].filled().map(|it| (it, format!(r#"\x00"command":"(?:{it})"#))));
    patterns.extend(rule["argsPattern"].filled().map(|it| (it, it.to_owned())));
    if patterns.is_empty() {
        patterns.push(("", String::new()));
    }
    let mut tools = one_or_more("toolName");
    if tools.is_empty() {
        tools.push("*");
    }
    let mut rules = Vec::new();
    for (typed, pattern) in patterns {
        let args = (!pattern.is_empty()).then(|| RegexBuilder::new(&pattern).octal(true).build()).transpose();
        let args = args.map_err(|error| settings::unreadable(path.display(), error))?;
        for tool in &tools {
            let tool = match rule["mcpName"].filled() {
                Some("*") if *tool == "*" => "mcp_*".to_owned(),
                Some(server) if !tool.starts_with("mcp_") => format!("mcp_{server}_{tool}"),
                None if *tool == "*" && !rule["toolAnnotations"].is_null() => "mcp_*".to_owned(),
                _ => tool_name(tool).to_owned(),
            };
            let shown = if typed.is_empty() { tool.clone() } else { format!("{tool}({typed})") };
            rules.push(Rule {
                tool,
                args: args.clone(),
                effect,
                rank: (tier, rule["priority"].count()),
                name: format!("`{shown}` in {}", path.display()),
                message: rule.first_of(&["denyMessage", "deny_message"]).unwrap_or_default().to_owned(),
            });
        }
    }
    Ok(rules)
}

/// The lists of tools in a settings file, with the priorities that Gemini CLI gives them.
fn from_settings(file: &File, is_trusted: bool) -> Vec<Rule> {
    let listed = |key: &str| file.settings["tools"][key].list().iter().filter_map(Loose::filled);
    let rule = |setting: &str, entry: &str, effect, priority| {
        let narrowed = entry.trim().strip_suffix(')').and_then(|entry| entry.split_once('('));
        let (tool, prefix) = narrowed.unwrap_or((entry.trim(), ""));
        let tool = tool_name(tool);
        let args =
            Regex::new(&prefix_pattern(prefix.trim())).ok().filter(|_| tool == SHELL && !prefix.is_empty());
        let shown =
            if entry == "*" || setting == "tools.allowed" { String::new() } else { format!(": {entry}") };
        let name = format!("`{setting}{shown}` in {}", file.path.display());
        Rule {
            tool: tool.to_owned(),
            args,
            effect,
            rank: (Tier::User, priority),
            name,
            message: String::new(),
        }
    };
    let servers = file.settings["mcp"]["excluded"].list().iter().filter_map(Loose::filled);
    let servers = servers.map(|server| format!("mcp_{server}_*").replace("*_*", "*"));
    let mut rules: Vec<_> = servers.map(|tools| rule("mcp.excluded", &tools, Effect::Deny, 900)).collect();
    rules.extend(listed("exclude").map(|entry| rule("tools.exclude", entry, Effect::Deny, 400)));
    rules.extend(
        listed("confirmationRequired").map(|it| rule("tools.confirmationRequired", it, Effect::Ask, 350)),
    );
    if file.owner == Owner::User || is_trusted {
        let allowed: Vec<_> =
            listed("allowed").map(|it| rule("tools.allowed", it, Effect::Allow, 300)).collect();
        // Once some commands are listed as allowed, Gemini CLI refuses all others.
        if allowed.iter().any(|rule| rule.args.is_some()) {
            rules.push(rule("tools.allowed", SHELL, Effect::Deny, 290));
        }
        rules.extend(allowed);
    }
    if file.settings["tools"]["core"].is_array() {
        rules.extend(listed("core").map(|entry| rule("tools.core", entry, Effect::Allow, 250)));
        rules.push(rule("tools.core", "*", Effect::Deny, 240));
    }
    rules
}
