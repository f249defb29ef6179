//! Copilot CLI's command line.

use std::path::Path;

use drover_protocol::session::Launch;
use serde_json::{Value, json};

use crate::adapter::{
    Invocation, Site, repository,
    site::{PATIENCE, SERVER},
};

const MCP_FILE: &str = "mcp.json";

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
        let hooks = folder.join(".github/hooks");
        if !launch.trust_repo_config && holds_hooks(&hooks) {
            let words = format!(
                "Copilot CLI would run the hooks in {}, and has no way to leave them out. Trust the project \
                 (trust_repo_config), or give the task to an agent on another CLI.",
                hooks.display()
            );
            invocation.refuse(words);
        }
    }
    // It drops the servers that a session is opened with.
    let server = site.server(json!({"type": "local", "tools": ["*"], "timeout": PATIENCE.as_millis()}));
    invocation.files.push((MCP_FILE, json!({"mcpServers": {SERVER: server}}).to_string()));
    invocation.args.push(format!("--additional-mcp-config=@{}", site.path(MCP_FILE)));
    invocation.args.push(format!("--allow-tool={SERVER}"));
}

fn server_names(file: &Path) -> Vec<String> {
    let config: Value =
        repository::read(file).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let servers = config["mcpServers"].as_object().into_iter().flatten();
    servers.map(|(name, _)| name.clone()).filter(|name| name != SERVER).collect()
}

/// The folder is also a common place for git's own hooks, which are not JSON.
fn holds_hooks(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| {
        let is_json = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        is_json || (entry.file_type().is_ok_and(|it| it.is_dir()) && holds_hooks(&entry.path()))
    })
}
