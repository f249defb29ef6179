//! Copilot CLI: its command line, and what Drover makes of its requests and events.

mod events;
mod hooks;
mod rules;

use std::path::{Path, PathBuf};

use drover_protocol::session::Launch;
pub use events::capabilities;
use rules::Rules;
use serde_json::{Value, json};

use super::{
    cli::{Cli, EffortControl, News, Question, Record, Review},
    opening::beside_command,
    profile::Configured,
};
use crate::{
    adapter::{
        Bundle, Env, Invocation, LaunchContext,
        checkouts::Checkouts,
        launch_context::{PATIENCE, SERVER},
    },
    json::Loose,
    settings,
};

const MCP_FILE: &str = "servers.json";
const BRIEF_FILE: &str = "brief.instructions.md";
const INSTRUCTION_FOLDERS: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
const EFFORT_FLAG: &str = "--reasoning-effort";
/// Slash commands that would stop it from asking.
const UNSAFE_COMMANDS: [&str; 4] = ["allow-all", "autopilot", "permissions", "yolo"];

struct Copilot {
    rules: Rules,
    paid_overage: bool,
    effort_control: EffortControl,
    record: Record,
    /// The CLI's own descriptions of the requests that it is about to make.
    announced: Vec<Value>,
}

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, context: &LaunchContext) -> Configured {
    let home = home(context.env);
    let checkouts = Checkouts::of(launch, context.env);
    let rules = Rules::read(invocation, launch, &checkouts, home.as_deref())?;
    hooks::check_project(launch, &checkouts, home.as_deref())?;
    invocation.set("COPILOT_ALLOW_ALL", false);
    for folder in &checkouts.working {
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
    hooks::add_ours(invocation, context);
    // It makes an edit unasked where the user has saved an approval.
    if launch.read_only {
        invocation.args.push("--deny-tool=write".to_owned());
    }
    invocation.args.extend(context.skills.map(Bundle::plugin_flag));
    // It drops the servers that a session is opened with.
    let server = context.server(json!({"type": "local", "tools": ["*"], "timeout": PATIENCE.as_millis()}));
    invocation.add_file(MCP_FILE, json!({"mcpServers": {SERVER: server}}));
    invocation.args.push(format!("--additional-mcp-config=@{}", context.path(MCP_FILE)));
    invocation.args.push(format!("--allow-tool={SERVER}"));

    // With the user's own provider it knows no models, so its sessions have no option for the effort.
    let mut effort_control = EffortControl::ByModel;
    if context.env.get("COPILOT_PROVIDER_BASE_URL").is_some_and(|url| !url.is_empty()) {
        effort_control = EffortControl::Flag(EFFORT_FLAG);
        invocation.args.extend(launch.effort.iter().map(|effort| format!("{EFFORT_FLAG}={effort}")));
    }

    launch.slash_command.take_if(|command| UNSAFE_COMMANDS.contains(&command.name.as_str()));
    if let Some(text) = beside_command(launch) {
        invocation.add_file(BRIEF_FILE, text);
        let theirs =
            context.env.get(INSTRUCTION_FOLDERS).map(|folders| format!("{folders},")).unwrap_or_default();
        invocation.set(INSTRUCTION_FOLDERS, format!("{theirs}{}", context.private.display()));
    }
    Ok(Box::new(Copilot {
        rules,
        paid_overage: launch.paid_overage,
        effort_control,
        record: Record::default(),
        announced: Vec::new(),
    }))
}

impl Cli for Copilot {
    fn effort_control(&self) -> EffortControl {
        self.effort_control
    }

    fn has_sandbox(&self) -> bool {
        self.rules.has_sandbox
    }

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
                match events::overage(data).filter(|_| !self.paid_overage) {
                    Some(failure) => {
                        News::Unpaid { failure, calls_tools: data["finishReason"] == "tool_calls" }
                    }
                    None => News::Nothing,
                }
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

fn home(env: &Env) -> Option<PathBuf> {
    settings::path_in(env, "COPILOT_HOME").or_else(|| Some(settings::home(env)?.join(".copilot")))
}

/// The names of the user's own MCP servers.
pub fn user_servers(env: &Env) -> Vec<String> {
    home(env).map(|home| server_names(&home.join("mcp-config.json"))).unwrap_or_default()
}

/// Copilot CLI starts no server from a file that it cannot read.
fn server_names(file: &Path) -> Vec<String> {
    let config = settings::read_json(file).unwrap_or_default();
    let servers = config["mcpServers"].fields();
    servers.map(|(name, _)| name.clone()).filter(|name| name != SERVER).collect()
}
