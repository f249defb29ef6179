//! What a project's `config.toml` takes away.
//!
//! Codex ignores that file in an untrusted project, and a worktree may lack it. So Drover reads it, and passes on
//! only the settings that restrict.

use serde_json::{Map, Value, json};

use crate::json::Loose;

/// From the least to the most that the model may do.
const WEB_SEARCH_MODES: [&str; 4] = ["disabled", "cached", "indexed", "live"];
const APPROVAL_MODES: [&str; 4] = ["prompt", "writes", "auto", "approve"];
const INHERIT_MODES: [&str; 3] = ["none", "core", "all"];
/// Settings that give the model less when they are false. Turning off some other features would drop a safeguard.
const SWITCHES: [&str; 12] = [
    "allow_login_shell",
    "features.apps",
    "features.browser_use",
    "features.computer_use",
    "features.image_generation",
    "features.memories",
    "features.multi_agent",
    "features.plugins",
    "features.shell_tool",
    "features.view_image",
    "shell_environment_policy.ignore_default_excludes",
    "tools.view_image",
];

/// The user's settings, and the changes that a project's have made to them.
pub struct Restricted {
    pub config: Value,
    /// As `thread/start` takes them.
    pub overrides: Map<String, Value>,
}

impl Restricted {
    pub fn new(config: &Value, projects: &[Value]) -> Self {
        let mut restricted = Self { config: config.clone(), overrides: Map::new() };
        projects.iter().for_each(|project| restricted.apply(project));
        restricted
    }

    fn apply(&mut self, project: &Value) {
        for switch in SWITCHES {
            self.turn_off(project, &switch.split('.').collect::<Vec<_>>());
        }
        self.lower(project, &["web_search"], &WEB_SEARCH_MODES, "cached");
        self.lower(project, &["shell_environment_policy", "inherit"], &INHERIT_MODES, "all");
        self.deny_more(project, &["shell_environment_policy", "exclude"]);
        self.allow_fewer(project, &["shell_environment_policy", "include_only"]);
        for (server, _) in project["mcp_servers"].fields() {
            // A server that only the project defines stays off.
            if self.config["mcp_servers"][server].is_object() {
                self.restrict_tools(project, "mcp_servers", server);
                self.deny_more(project, &["mcp_servers", server, "disabled_tools"]);
                self.allow_fewer(project, &["mcp_servers", server, "enabled_tools"]);
            }
        }
        for (app, _) in project["apps"].fields() {
            self.restrict_tools(project, "apps", app);
            self.turn_off(project, &["apps", app, "destructive_enabled"]);
            self.turn_off(project, &["apps", app, "open_world_enabled"]);
        }
    }

    /// For one MCP server or app.
    fn restrict_tools(&mut self, project: &Value, table: &str, name: &str) {
        let default_path = [table, name, "default_tools_approval_mode"];
        let default = at(&self.config, &default_path).filled().unwrap_or("auto").to_owned();
        self.turn_off(project, &[table, name, "enabled"]);
        self.lower(project, &default_path, &APPROVAL_MODES, "auto");
        for (tool, _) in project[table][name]["tools"].fields() {
            self.turn_off(project, &[table, name, "tools", tool, "enabled"]);
            self.lower(project, &[table, name, "tools", tool, "approval_mode"], &APPROVAL_MODES, &default);
        }
    }

    fn turn_off(&mut self, project: &Value, path: &[&str]) {
        if at(project, path) == false {
            self.set(path, json!(false));
        }
    }

    fn lower(&mut self, project: &Value, path: &[&str], modes: &[&str], default: &str) {
        let rank = |mode: &str| modes.iter().position(|known| *known == mode);
        let current = rank(at(&self.config, path).filled().unwrap_or(default));
        if rank(at(project, path).text()).zip(current).is_some_and(|(wanted, current)| wanted < current) {
            self.set(path, at(project, path).clone());
        }
    }

    fn deny_more(&mut self, project: &Value, path: &[&str]) {
        let current = at(&self.config, path).list();
        let more: Vec<_> = at(project, path).list().iter().filter(|name| !current.contains(name)).collect();
        if !more.is_empty() {
            self.set(path, current.iter().chain(more).cloned().collect());
        }
    }

    fn allow_fewer(&mut self, project: &Value, path: &[&str]) {
        let Some(wanted) = at(project, path).as_array() else { return };
        let current = at(&self.config, path).as_array().unwrap_or(wanted);
        let both: Vec<_> = wanted.iter().filter(|name| current.contains(name)).cloned().collect();
        // To Codex, an empty `include_only` is no limit at all.
        if !both.is_empty() || path.last() != Some(&"include_only") {
            self.set(path, both.into());
        }
    }

    /// A tool's name may hold a dot, so an override is a nested table rather than a dotted key.
    fn set(&mut self, path: &[&str], value: Value) {
        let (key, inner) = path.split_at(path.len().min(2));
        put(self.overrides.entry(key.join(".")).or_insert(Value::Null), inner, value.clone());
        put(&mut self.config, path, value);
    }
}

fn at<'a>(table: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(table, |table, key| &table[key])
}

/// Makes the tables on the way, in place of whatever else is there.
pub fn put(table: &mut Value, path: &[&str], value: Value) {
    let Some((key, rest)) = path.split_first() else { return *table = value };
    if !table.is_object() {
        *table = json!({});
    }
    put(&mut table[key], rest, value);
}
