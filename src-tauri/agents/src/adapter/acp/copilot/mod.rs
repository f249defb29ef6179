//! Copilot CLI: its command line, and what Drover makes of its requests and events.

mod events;
mod rules;

use std::path::{Path, PathBuf};

use drover_protocol::session::Launch;
pub use events::capabilities;
use rules::Rules;
use serde_json::{Value, json};

use super::{
    cli::{Cli, News, Question, Record, Review},
    opening::beside_command,
    profile::Configured,
    settings,
};
use crate::{
    adapter::{
        Bundle, Invocation, Site, hook, repository,
        site::{PATIENCE, SERVER},
    },
    json::Loose,
};

const MCP_FILE: &str = "servers.json";
const BRIEF_FILE: &str = "brief.instructions.md";
const INSTRUCTION_FOLDERS: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
/// Slash commands that would stop it from asking.
const UNSAFE_COMMANDS: [&str; 4] = ["allow-all", "autopilot", "permissions", "yolo"];
const SETTINGS: [&str; 4] = [
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];

struct Copilot {
    rules: Rules,
    paid_overage: bool,
    record: Record,
    /// The CLI's own descriptions of the requests that it is about to make.
    announced: Vec<Value>,
}

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, site: &Site) -> Configured {
    let home =
        settings::path_in(site, "COPILOT_HOME").or_else(|| Some(settings::home(site)?.join(".copilot")));
    let rules = Rules::read(invocation, launch, home.as_deref())?;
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
        && let Some(hooks) = hooks_it_would_run(&launch.folder, home.as_deref())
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

    launch.slash_command.take_if(|command| UNSAFE_COMMANDS.contains(&command.name.as_str()));
    if let Some(text) = beside_command(launch) {
        invocation.files.push((BRIEF_FILE, text));
        let theirs =
            site.env.get(INSTRUCTION_FOLDERS).map(|folders| format!("{folders},")).unwrap_or_default();
        invocation.set(INSTRUCTION_FOLDERS, format!("{theirs}{}", site.private.display()));
    }
    Ok(Box::new(Copilot {
        rules,
        paid_overage: launch.paid_overage,
        record: Record::default(),
        announced: Vec::new(),
    }))
}

impl Cli for Copilot {
    fn record(&self) -> Option<&Record> {
        Some(&self.record)
    }

    fn review(&mut self, question: &Question) -> Review {
        let id = &question.request["toolCall"]["toolCallId"];
        let is_this = |request: &Value| request["toolCallId"] == *id || request["toolCallId"].is_null();
        let request = self.announced.iter().position(is_this).map(|index| self.announced.remove(index));
        match self.rules.refusal(question.action) {
            Some(rule) => Review::Deny(rule),
            None => {
                let ask_rule = request.and_then(|request| self.rules.ask_rule(&request, question.action));
                Review::judge(question.action.clone(), ask_rule)
            }
        }
    }

    fn notified(&mut self, method: &str, params: &Value) -> Option<News> {
        let data = &params["data"];
        Some(match params["type"].text() {
            _ if method != events::METHOD => return None,
            events::USAGE => {
                events::count(&mut self.record, data);
                events::overage(data).filter(|_| !self.paid_overage).map_or(News::Nothing, News::Failed)
            }
            events::IDLE if data["aborted"] != true && params["agentId"].is_null() => News::Idle,
            events::PERMISSION if data["resolvedByHook"] != true => {
                self.announced.push(data["permissionRequest"].clone());
                News::Nothing
            }
            _ => News::Nothing,
        })
    }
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

/// For a file that holds no rules.
fn read_json(file: &Path) -> Value {
    settings::read_json(file).unwrap_or_default()
}

fn server_names(file: &Path) -> Vec<String> {
    let config = read_json(file);
    let servers = config["mcpServers"].as_object().into_iter().flatten();
    servers.map(|(name, _)| name.clone()).filter(|name| name != SERVER).collect()
}

/// Those in `.github/hooks` always run, and those in the settings if the user has trusted the folder in
/// Copilot CLI itself.
fn hooks_it_would_run(folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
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
