//! Claude Code's command line.
//!
//! It runs a repository's hooks and MCP servers unasked unless its settings come from the user alone. That
//! also hides the repository's instructions, skills and restrictions, so they are brought back here.

use std::path::Path;

use drover_protocol::session::{Failure, Launch};
use serde_json::{Map, Value, json};

use super::{
    extensions::{Extensions, PLUGIN},
    project::Restrictions,
    settings::Settings,
    tools,
};
use crate::{
    adapter::{
        Bundle, Invocation, LaunchContext,
        checkouts::Checkouts,
        guard,
        launch_context::{PATIENCE, SERVER},
        repository,
    },
    settings::path_in,
};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
                     --include-partial-messages --replay-user-messages \
                     --permission-prompt-tool stdio --permission-mode manual";
const EFFORT_VARIABLE: &str = "CLAUDE_CODE_EFFORT_LEVEL";
const BRIEF_FILE: &str = "brief.md";
const MCP_FILE: &str = "mcp.json";
const SETTINGS_FILE: &str = "settings.json";
const LOCAL_INSTRUCTIONS: &str = "CLAUDE.local.md";
const SUBFOLDERS: &str =
    "A subfolder may have a CLAUDE.md or AGENTS.md of its own. Read it before you work there.";

/// What Claude Code is started with, and what it is told once it runs.
pub struct Prepared {
    pub invocation: Invocation,
    pub settings: Settings,
    pub agents: Map<String, Value>,
}

pub fn prepare(launch: &Launch, context: &LaunchContext) -> Prepared {
    let Launch { folder, model, resume, trust_repo_config, .. } = launch;
    let checkouts = Checkouts::of(launch, context.env);
    let mut invocation = Invocation::with_flags(FLAGS);
    if !trust_repo_config {
        // The folders above are not added, as its sandbox would then let commands write in them.
        invocation.args.push(format!("--add-dir={}", folder.display()));
        invocation.args.push("--setting-sources=user".to_owned());
        invocation.set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    }
    if let Some(effort) = &launch.effort {
        invocation.args.push(format!("--effort={effort}"));
        // The variable wins over the flag.
        if context.env.contains_key(EFFORT_VARIABLE) {
            invocation.set(EFFORT_VARIABLE, effort);
        }
    }
    let args = &mut invocation.args;
    args.push(format!("--mcp-config={}", context.path(MCP_FILE)));
    args.push(format!("--append-system-prompt-file={}", context.path(BRIEF_FILE)));
    args.push(format!("--disallowedTools={}", tools::OFF.join(",")));
    args.extend(context.skills.map(Bundle::plugin_flag));
    args.extend(model.iter().map(|model| format!("--model={model}")));
    args.extend(resume.iter().map(|session| format!("--resume={}", session.id)));

    let server = context.server(json!({"timeout": PATIENCE.as_millis(), "alwaysLoad": true}));
    invocation.add_file(MCP_FILE, json!({"mcpServers": {SERVER: server}}));
    let mut brief = format!("{}\n\n{SUBFOLDERS}", launch.brief);
    repository::add_instructions(&mut brief, folder, &["CLAUDE.md"], true);
    if !trust_repo_config {
        add_instructions_from_above(&mut brief, &checkouts);
    }
    add_local_instructions(&mut brief, &checkouts, *trust_repo_config);
    invocation.add_file(BRIEF_FILE, brief);

    let Extensions { plugin, agents } = Extensions::read(&checkouts, *trust_repo_config);
    if !plugin.is_empty() {
        invocation.args.push(format!("--plugin-dir={}", context.path(PLUGIN)));
    }
    for (path, text) in plugin {
        invocation.add_file(Path::new(PLUGIN).join(path), text);
    }
    let settings = add_restrictions(&mut invocation, launch, context, checkouts).unwrap_or_else(|failure| {
        invocation.refusal = Some(failure);
        Settings::default()
    });
    Prepared { invocation, settings, agents }
}

/// Adds the instructions of the folders between the repository's root and the run's folder.
fn add_instructions_from_above(brief: &mut String, checkouts: &Checkouts) {
    let Some((_, above)) = checkouts.working.split_last() else { return };
    for folder in above {
        for name in ["CLAUDE.md", ".claude/CLAUDE.md"] {
            add_file(brief, "The project's instructions", &folder.join(name));
        }
        let rules = folder.join(".claude/rules");
        if rules.is_dir() {
            *brief += &format!("\n\nThe files in {} are instructions too. Read them first.", rules.display());
        }
    }
}

/// Adds each `CLAUDE.local.md` that Claude Code will not read. Git ignores them, so a worktree has none.
fn add_local_instructions(brief: &mut String, checkouts: &Checkouts, trusted: bool) {
    for folder in &checkouts.working {
        let here = folder.join(LOCAL_INSTRUCTIONS);
        let found = checkouts.in_both(&here).into_iter().find(|path| path.is_file());
        if let Some(path) = found.filter(|path| !trusted || *path != here) {
            add_file(brief, "The user's own instructions for this project", &path);
        }
    }
}

fn add_file(brief: &mut String, title: &str, path: &Path) {
    if let Some(text) = repository::read(path) {
        let path = path.display();
        *brief += &format!("\n\n{title}, from {path}. Also read any file that they name as @path.\n\n{text}");
    }
}

fn add_restrictions(
    invocation: &mut Invocation,
    launch: &Launch,
    context: &LaunchContext,
    checkouts: Checkouts,
) -> Result<Settings, Failure> {
    let Restrictions { rules, settings: mut added, hooks } =
        Restrictions::read(&checkouts, launch.trust_repo_config)?;
    // A skill's shell lines run as it loads, with no tool call for Drover to refuse.
    if launch.read_only {
        added["disableSkillShellExecution"] = json!(true);
    }
    if !added.is_null() {
        invocation.args.push(format!("--settings={}", context.path(SETTINGS_FILE)));
        invocation.add_file(SETTINGS_FILE, &added);
    }
    guard::check_project_hooks(launch, &hooks)?;
    let user_folder =
        path_in(context.env, "CLAUDE_CONFIG_DIR").or_else(|| Some(checkouts.home.as_ref()?.join(".claude")));
    Ok(Settings { checkouts, user_folder, rules, is_sandboxed: added["sandbox"]["enabled"] == true, added })
}
