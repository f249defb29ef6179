//! Reads Gemini CLI's rules from its policy files, and from the lists of tools in its settings.

use std::path::{Path, PathBuf};

use drover_protocol::session::Failure;
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use super::{Effect, Rule, SHELL, Tier};
use crate::{
    adapter::acp::gemini::files::{File, Owner},
    json::Loose,
    settings::{self, folder},
};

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
pub(super) fn read_policies(
    places: impl IntoIterator<Item = (Tier, Vec<PathBuf>)>,
) -> Result<Vec<Rule>, Failure> {
    let mut rules = Vec::new();
    for (tier, paths) in places {
        let mut files = Vec::new();
        for path in paths {
            files.extend(if path.is_dir() { folder::entries(&path)? } else { vec![path] });
        }
        for path in files.into_iter().filter(|path| folder::has_extension(path, "toml")) {
            let policy = settings::read_toml(&path)?;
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
pub(super) fn from_settings(file: &File, is_trusted: bool) -> Vec<Rule> {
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
