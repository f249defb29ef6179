//! OpenCode: the settings that Drover adds to the user's, and what it makes of OpenCode's requests.

mod config;
mod rules;
mod server;

use std::path::{Path, PathBuf};

use config::Config;
use drover_protocol::{
    ToolKind,
    session::{Action, Failure, Launch},
};
use rules::{Rules, Subject};
use serde_json::json;
use server::Server;

use super::{
    call,
    cli::{Cli, Effect, EffortControl, Question, Record, Review},
    opening::beside_command,
    profile::Configured,
};
use crate::{
    adapter::{
        Env, Invocation, LaunchContext,
        launch_context::{MCP, PATIENCE, SERVER},
        paths, repository,
        shell::Script,
    },
    json::Loose,
    settings::{self, OrderedJson, folder},
};

const OUTPUT_MAX: i64 = 32_000;
const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
const BRIEF_FILE: &str = "brief.md";
const OUTSIDE: &str = "external_directory";
/// Permissions that name no file or address for the engine to judge.
const CHANGES_NOTHING: [&str; 5] = ["doom_loop", "lsp", "skill", "todowrite", "websearch"];

struct Opencode {
    /// The agent that the session is to use.
    default_agent: String,
    /// The agent that does this run's work, which a slash command may name.
    agent: String,
    /// The repository's top folder. Rules give paths from there.
    root: PathBuf,
    folder: PathBuf,
    rules: Rules,
    server: Server,
    /// For each call that reaches outside the folder, the rule that asks about that.
    outside: Vec<(String, String)>,
}

pub fn configure(invocation: &mut Invocation, launch: &mut Launch, context: &LaunchContext) -> Configured {
    let loaded =
        Config::read(context.env, launch.trust_repo_config.then_some(launch.folder.as_path()), true)?;
    let mut content = OrderedJson::parse(context.env.get(CONTENT).map_or("", String::as_str), CONTENT)?;
    let default_agent = loaded.default_agent();
    let agent = prepare_command(launch, &loaded, &mut content)?.unwrap_or_else(|| default_agent.clone());
    let rules = Rules::read(&loaded, &agent, launch, context)?;

    // An agent's own rules come last and so win. Over ACP, only a primary agent can be the default.
    content.set(&["default_agent"], default_agent.as_str());
    content.set(&["agent", &default_agent, "mode"], "primary");
    for name in [&default_agent, &agent] {
        content.merge_at(&["agent", name, "permission"], rules.for_the_cli(launch.read_only));
    }
    content.append(&["instructions"], repository::instruction_files(&launch.folder, &[]));
    if let Some(text) = beside_command(launch) {
        invocation.add_file(BRIEF_FILE, text);
        content.append(&["instructions"], [context.private.join(BRIEF_FILE)]);
    }
    // This list takes the place of the one in OpenCode's files, where that of instructions is added to theirs.
    if let Some(own) = loaded.merged.get(&["skills", "paths"]) {
        content.merge_at(&["skills", "paths"], own.clone());
    }
    let left_out = skill_folders(launch, &[".opencode/skill", ".opencode/skills"]);
    content
        .append(&["skills", "paths"], left_out.into_iter().chain(context.skills.map(|skills| skills.root())));
    let mcp = json!({
        "type": "local",
        "command": [context.drover.to_string_lossy(), MCP],
        "environment": context.bridge_env,
        "timeout": PATIENCE.as_secs() * 1000,
    });
    content.set(&["mcp", SERVER], mcp);
    invocation.set(CONTENT, serde_json::to_string(&content).unwrap_or_default());
    invocation.set("OPENCODE_DISABLE_PROJECT_CONFIG", !launch.trust_repo_config);
    Ok(Box::new(Opencode {
        default_agent,
        agent,
        root: repository::folders(&launch.folder).first().copied().unwrap_or(&launch.folder).to_owned(),
        folder: launch.folder.clone(),
        rules,
        server: Server::configure(invocation, launch, context),
        outside: Vec::new(),
    }))
}

/// Those of these folders that an untrusted repository has.
fn skill_folders(launch: &Launch, names: &[&str]) -> Vec<PathBuf> {
    let folders = repository::folders(&launch.folder).into_iter().filter(|_| !launch.trust_repo_config);
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).filter(|it| it.is_dir()).collect()
}

/// Makes the user's slash command fit to run, or else leaves it to be sent as plain words. Returns the agent
/// that the command names.
fn prepare_command(
    launch: &mut Launch,
    config: &Config,
    content: &mut OrderedJson,
) -> Result<Option<String>, Failure> {
    let Some(name) = launch.slash_command.as_ref().map(|command| command.name.clone()) else {
        return Ok(None);
    };
    // OpenCode runs the shell commands in a template without asking.
    let runs_shell = |template: &str| template.contains("!`");
    let Some(command) = config.command(&name) else {
        let skills = skill_folders(
            launch,
            &[".opencode/skill", ".opencode/skills", ".claude/skills", ".agents/skills"],
        );
        let mut untrusted_shell = false;
        for skill in skills.iter().flat_map(|skills| folder::entries(skills).unwrap_or_default()) {
            let text = settings::read_text(&skill.join("SKILL.md"))?.unwrap_or_default();
            untrusted_shell |= text.contains(&name) && runs_shell(&text);
        }
        // Its own `/review` always starts a sub-agent.
        if untrusted_shell || name == "review" {
            launch.slash_command = None;
        }
        return Ok(None);
    };
    let template = command.get(&["template"]).and_then(OrderedJson::text).unwrap_or_default();
    let template = match launch.read_only {
        true => template.replace("!`", "the output of `"),
        false => template.to_owned(),
    };
    content.set(&["command", &name, "template"], template);
    // A sub-agent's requests never reach Drover, so the command runs in the session itself.
    content.set(&["command", &name, "subtask"], false);
    Ok(command.get(&["agent"]).and_then(OrderedJson::text).map(str::to_owned))
}

/// The model that the user's settings name.
pub fn configured_model(env: &Env) -> Option<String> {
    Some(Config::read(env, None, false).ok()?.merged.get(&["model"])?.text()?.to_owned())
}

/// A model's own limit can be lower, and is not reported.
pub fn output_max(context: &LaunchContext) -> Option<i64> {
    let chosen = context.env.get("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX").and_then(|max| max.parse().ok());
    chosen.filter(|max| *max > 0).or(Some(OUTPUT_MAX))
}

impl Cli for Opencode {
    fn effort_control(&self) -> EffortControl {
        EffortControl::ByModel
    }

    fn mode(&self) -> Option<&str> {
        Some(&self.default_agent)
    }

    fn opened(&mut self, session: &str) {
        self.server.open(session);
    }

    fn refresh(&mut self) {
        self.server.refresh();
    }

    fn is_loading(&mut self) -> bool {
        if let Some(agents) = self.server.take_agents()
            && let Some(agent) = agents.list().iter().find(|agent| agent["name"] == *self.agent)
        {
            self.rules.confirm(agent["permission"].list());
        }
        self.server.is_loading()
    }

    fn record(&self) -> Option<&Record> {
        self.server.record.as_ref()
    }

    fn review(&mut self, question: &Question) -> Review {
        let request = &question.request["toolCall"];
        let (id, input) = (request["toolCallId"].text(), &request["rawInput"]);
        if input["parentDir"].is_string() || input["directories"].is_array() {
            return self.review_outside(question);
        }
        let permission = match (call::kind(request), question.first_title) {
            (ToolKind::Command, _) => "bash",
            (ToolKind::Edit, _) => "edit",
            (ToolKind::Read, _) => "read",
            (ToolKind::Fetch, _) => "webfetch",
            (_, "") => request["title"].text(),
            (_, tool) => tool,
        };
        // The request has no input for these, and may come before the call's own.
        if matches!(permission, "read" | "skill") && question.call["status"] == "pending" {
            return Review::TooEarly;
        }
        let ask_rule = match self.rules.decide(permission, &self.subjects(permission, question)) {
            Some((Effect::Deny, rule)) => return Review::Deny(rule),
            Some((Effect::Ask, rule)) if permission != "todowrite" => Some(rule),
            _ => None,
        };
        let outside = self.outside.extract_if(.., |(call, _)| call == id).next().map(|(_, rule)| rule);
        let ask_rule =
            outside.into_iter().chain(ask_rule).reduce(|first, second| format!("{first} {second}"));
        let action = match question.action.clone() {
            action if CHANGES_NOTHING.contains(&permission) => match ask_rule {
                None => return Review::Allow,
                Some(_) => Action::Read { summary: action.summary(), paths: Vec::new() },
            },
            Action::Read { summary, paths } if paths.is_empty() && matches!(permission, "glob" | "grep") => {
                Action::Read { summary, paths: vec![self.folder.clone()] }
            }
            action => action,
        };
        Review::judge(action, ask_rule)
    }
}

impl Opencode {
    /// What the patterns of the rules for this permission are matched against.
    fn subjects(&self, permission: &str, question: &Question) -> Vec<Subject> {
        let text = match (permission, question.action) {
            (_, Action::Command { command, .. }) => return Rules::commands(Script::parse(command)),
            ("edit" | "read", Action::Edit { paths, .. } | Action::Read { paths, .. }) => {
                return paths.iter().map(|path| self.spellings(path).into()).collect();
            }
            ("skill", _) => question.call["rawInput"]["name"].text(),
            ("webfetch" | "websearch" | "glob" | "grep", _) => question.request["toolCall"]["title"].text(),
            _ => "*",
        };
        vec![vec![text.to_owned()].into()]
    }

    /// OpenCode asks separately about the folders outside its own that a call touches. The user is asked once,
    /// with the call itself, unless that has been judged already.
    fn review_outside(&mut self, question: &Question) -> Review {
        let request = &question.request["toolCall"];
        let input = &request["rawInput"];
        let folders =
            input["directories"].list().iter().chain([&input["parentDir"]]).filter_map(Loose::filled);
        let folders: Vec<_> = folders.map(PathBuf::from).collect();
        match self.rules.decide_outside(&folders) {
            Some((Effect::Deny, rule)) => Review::Deny(rule),
            Some((Effect::Ask, rule)) if question.judged => Review::judge(
                Action::Read { summary: request["title"].text().to_owned(), paths: folders },
                Some(rule),
            ),
            Some((Effect::Ask, rule)) => {
                self.outside.push((request["toolCallId"].text().to_owned(), rule));
                Review::Allow
            }
            _ => Review::Allow,
        }
    }

    /// The ways in which a rule may give a path.
    fn spellings(&self, path: &Path) -> Vec<String> {
        let whole = paths::normalize(&self.folder.join(path));
        let shared =
            self.root.ancestors().enumerate().find_map(|(up, top)| Some((up, whole.strip_prefix(top).ok()?)));
        let relative = shared.map(|(up, rest)| format!("{}{}", "../".repeat(up), rest.display()));
        relative.into_iter().chain([whole.display().to_string()]).collect()
    }
}
