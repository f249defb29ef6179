//! Copilot CLI's command line.

use std::{
    env::home_dir,
    path::{Path, PathBuf},
};

use drover_protocol::session::Launch;
use serde_json::{Value, json};

use crate::{
    adapter::{
        Bundle, Invocation, Site, hook, repository,
        site::{PATIENCE, SERVER},
    },
    json::Loose,
};

const MCP_FILE: &str = "servers.json";
const SETTINGS: [&str; 4] = [
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, site: &Site) {
    invocation.set("COPILOT_ALLOW_ALL", false);
    for folder in repository::folders(&launch.folder) {
        for file in [".mcp.json", ".github/mcp.json"].map(|name| folder.join(name)) {
            let names = server_names(&file);
            if !launch.trust_repo_config {
                // It would start them if the user has trusted the folder in Copilot CLI itself.
                invocation.args.extend(names.iter().map(|name| format!("--disable-mcp-server={name}")));
            } else if !names.is_empty() {
                invocation.args.push(format!("--additional-mcp-config=@{}", file.display()));
            }
        }
    }
    if !launch.trust_repo_config
        && let Some(hooks) = hooks_it_would_run(&launch.folder, site)
    {
        invocation.refuse(format!(
            "Copilot CLI would run the hooks in {}, and has no way to leave them out. Trust the project \
             (trust_repo_config), or give the task to an agent on another CLI.",
            hooks.display()
        ));
    }
    add_hook(invocation, site);
    // It makes an edit unasked where the user has saved an approval.
    invocation.args.extend(launch.read_only.then(|| "--deny-tool=write".to_owned()));
    invocation.args.extend(site.skills.map(Bundle::plugin_flag));
    // It drops the servers that a session is opened with.
    let server = site.server(json!({"type": "local", "tools": ["*"], "timeout": PATIENCE.as_millis()}));
    invocation.files.push((MCP_FILE, json!({"mcpServers": {SERVER: server}}).to_string()));
    invocation.args.push(format!("--additional-mcp-config=@{}", site.path(MCP_FILE)));
    invocation.args.push(format!("--allow-tool={SERVER}"));
}

/// A plugin is the only way to give it a hook for one process.
fn add_hook(invocation: &mut Invocation, site: &Site) {
    let command = hook::command(site);
    let hook =
        json!({"type": "command", "matcher": "bash|powershell", "bash": command, "powershell": command});
    invocation.files.push(("plugin.json", json!({"name": SERVER, "hooks": "hooks.json"}).to_string()));
    invocation.files.push(("hooks.json", json!({"version": 1, "hooks": {"preToolUse": [hook]}}).to_string()));
    invocation.args.push(format!("--plugin-dir={}", site.private.display()));
}

/// It writes comment lines into its own files.
fn read_json(file: &Path) -> Value {
    let text = repository::read(file).unwrap_or_default();
    let json: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    serde_json::from_str(&json).unwrap_or_default()
}

fn server_names(file: &Path) -> Vec<String> {
    let config = read_json(file);
    let servers = config["mcpServers"].as_object().into_iter().flatten();
    servers.map(|(name, _)| name.clone()).filter(|name| name != SERVER).collect()
}

/// Those in `.github/hooks` always run, and those in the settings if the user has trusted the folder in
/// Copilot CLI itself.
fn hooks_it_would_run(folder: &Path, site: &Site) -> Option<PathBuf> {
    let home = site.env.get("COPILOT_HOME").map(PathBuf::from).or_else(|| Some(home_dir()?.join(".copilot")));
    let config = home.map(|home| read_json(&home.join("config.json"))).unwrap_or_default();
    let mut trusted = config["trustedFolders"].list().iter().filter_map(Loose::filled);
    let reads_settings = trusted.any(|trusted| folder.starts_with(trusted));
    let has_hooks =
        |file: &PathBuf| reads_settings && repository::read(file).is_some_and(|it| it.contains("\"hooks\""));
    repository::folders(folder).into_iter().find_map(|folder| {
        let hooks = Some(folder.join(".github/hooks")).filter(|hooks| holds_hooks(hooks));
        hooks.or_else(|| SETTINGS.iter().map(|name| folder.join(name)).find(has_hooks))
    })
}

/// The folder is also a common place for git's own hooks, which are not JSON.
fn holds_hooks(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| {
        let is_json = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        is_json || (entry.file_type().is_ok_and(|it| it.is_dir()) && holds_hooks(&entry.path()))
    })
}
