//! OpenCode's settings, which go in its variables on top of what the user has there.

use std::collections::BTreeMap;

use drover_protocol::session::Launch;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

use crate::adapter::{
    Invocation, Site, repository,
    site::{MCP, PATIENCE, SERVER},
};

const OUTPUT_MAX: i64 = 32_000;

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, site: &Site) {
    let theirs = |name| Fields::parse(site.env.get(name).map_or("", String::as_str));
    let mut rules = rules(theirs("OPENCODE_PERMISSION").unwrap_or_default());
    // It runs a bare redirection without asking, so it is left with its own tools for reading.
    if launch.read_only {
        rules.set(&["bash"], &"deny");
    }
    invocation.set("OPENCODE_PERMISSION", rules.text());
    invocation.set("OPENCODE_DISABLE_PROJECT_CONFIG", !launch.trust_repo_config);
    // It also serves the session over HTTP, by default to anyone on this machine.
    if site.env.get("OPENCODE_SERVER_PASSWORD").is_none_or(String::is_empty) {
        invocation.set("OPENCODE_SERVER_PASSWORD", uuid::Uuid::new_v4());
    }

    let Some(mut config) = theirs("OPENCODE_CONFIG_CONTENT") else {
        let words =
            "OPENCODE_CONFIG_CONTENT is not a plain JSON object, so Drover cannot add its own settings.";
        return invocation.refuse(words);
    };
    let mut files: Vec<String> = config.get("instructions").unwrap_or_default();
    let found = repository::instruction_files(&launch.folder, &[]);
    files.extend(found.iter().map(|path| path.display().to_string()));
    config.set(&["instructions"], &files);
    if let Some(skills) = site.skills {
        let theirs = Fields(config.get("skills").unwrap_or_default());
        let mut paths: Vec<String> = theirs.get("paths").unwrap_or_default();
        paths.push(skills.root().display().to_string());
        config.set(&["skills", "paths"], &paths);
    }
    // An agent's own rules beat the general ones, so the agent must be one whose name is known here.
    let agent: String = config.get("default_agent").unwrap_or_else(|| "build".to_owned());
    config.set(&["default_agent"], &agent);
    config.set(&["agent", &agent, "permission"], &rules.0);
    let server = json!({
        "type": "local",
        "command": [site.drover.to_string_lossy(), MCP],
        "environment": site.bridge_env,
        "timeout": PATIENCE.as_millis(),
    });
    config.set(&["mcp", SERVER], &server);
    invocation.set("OPENCODE_CONFIG_CONTENT", config.text());
}

/// A model's own limit can be lower, and is not reported.
pub fn output_max(site: &Site) -> Option<i64> {
    let chosen = site.env.get("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX").and_then(|max| max.parse().ok());
    chosen.filter(|max| *max > 0).or(Some(OUTPUT_MAX))
}

/// Ours, and the tools that the user denies outright.
fn rules(mut theirs: Fields) -> Fields {
    theirs.0.retain(|_, rule| rule.get() == "\"deny\"");
    let mut rules = Fields::default();
    for (tool, rule) in [
        ("*", "ask"),
        ("bash", "ask"),
        ("edit", "ask"),
        (&format!("{SERVER}_*"), "allow"),
        // The command or edit is asked about anyway, and one action must be one question.
        ("external_directory", "allow"),
        // Neither a question nor a sub-agent's request reaches the client, so both hang the turn.
        ("question", "deny"),
        ("task", "deny"),
    ] {
        rules.set(&[tool], &Value::from(rule));
    }
    rules.0.extend(theirs.0);
    rules
}

/// A JSON object whose values stay as they were written, because the order of OpenCode's rules has meaning.
#[derive(Default)]
struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).ok().map(Self)
    }

    fn text(&self) -> String {
        serde_json::to_string(&self.0).unwrap_or_default()
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    fn set(&mut self, path: &[&str], value: &impl Serialize) {
        let Some((name, rest)) = path.split_first() else { return };
        let raw = if rest.is_empty() {
            serde_json::value::to_raw_value(value)
        } else {
            let mut inner = Self(self.get(name).unwrap_or_default());
            inner.set(rest, value);
            serde_json::value::to_raw_value(&inner.0)
        };
        self.0.extend(raw.map(|raw| ((*name).to_owned(), raw)));
    }
}
