//! Claude Code's command line.
//!
//! It runs a repository's hooks and MCP servers unasked unless its settings come from the user alone. That
//! also hides the repository's instructions, skills and restrictions, so they are brought back here.

use std::path::{Path, PathBuf};

use drover_protocol::session::Launch;
use serde_json::{Map, Value, json};

use super::{
    checkouts::Checkouts,
    extensions::{Extensions, PLUGIN},
    project::Restrictions,
    settings::Settings,
    tools,
};
use crate::adapter::{
    Bundle, Invocation, Site, repository,
    site::{PATIENCE, SERVER},
};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
                     --include-partial-messages --replay-user-messages \
                     --permission-prompt-tool stdio --permission-mode manual";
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

pub fn prepare(launch: &Launch, site: &Site) -> Prepared {
    let Launch { folder, model, resume, trust_repo_config, .. } = launch;
    let checkouts = Checkouts::of(launch, site.env);
    let mut invocation = Invocation::with_flags(FLAGS);
    if !trust_repo_config {
        let added = checkouts.working.iter().map(|it| format!("--add-dir={}", it.display()));
        invocation.args.extend(added.chain(["--setting-sources=user".to_owned()]));
        invocation.set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    }
    let args = &mut invocation.args;
    args.push(format!("--mcp-config={}", site.path(MCP_FILE)));
    args.push(format!("--append-system-prompt-file={}", site.path(BRIEF_FILE)));
    args.push(format!("--disallowedTools={}", tools::OFF.join(",")));
    args.extend(site.skills.map(Bundle::plugin_flag));
    args.extend(model.iter().map(|model| format!("--model={model}")));
    args.extend(resume.iter().map(|session| format!("--resume={}", session.id)));

    let server = site.server(json!({"timeout": PATIENCE.as_millis(), "alwaysLoad": true}));
    invocation.files.push((MCP_FILE, json!({"mcpServers": {SERVER: server}}).to_string()));
    let mut brief = format!("{}\n\n{SUBFOLDERS}", launch.brief);
    repository::add_instructions(&mut brief, folder, &["CLAUDE.md"], true);
    add_local_instructions(&mut brief, &checkouts, *trust_repo_config);
    invocation.files.push((BRIEF_FILE, brief));

    let Extensions { plugin, agents } = Extensions::read(&checkouts, *trust_repo_config);
    if !plugin.is_empty() {
        invocation.args.push(format!("--plugin-dir={}", site.path(PLUGIN)));
        invocation
            .nested_files
            .extend(plugin.into_iter().map(|(path, text)| (Path::new(PLUGIN).join(path), text)));
    }
    let settings = add_restrictions(&mut invocation, launch, site, checkouts);
    Prepared { invocation, settings, agents }
}

/// Adds each `CLAUDE.local.md` that Claude Code will not read. Git ignores them, so a worktree has none.
fn add_local_instructions(brief: &mut String, checkouts: &Checkouts, trusted: bool) {
    for folder in &checkouts.working {
        let here = folder.join(LOCAL_INSTRUCTIONS);
        let found = checkouts.in_both(&here).into_iter().find(|path| path.is_file());
        if let Some(path) = found.filter(|path| !trusted || *path != here)
            && let Some(text) = repository::read(&path)
        {
            *brief += &format!(
                "\n\nThe user's own instructions for this project, from {}. Also read any file that they name as \
                 @path.\n\n{text}",
                path.display()
            );
        }
    }
}

fn add_restrictions(
    invocation: &mut Invocation,
    launch: &Launch,
    site: &Site,
    checkouts: Checkouts,
) -> Settings {
    let Restrictions { rules, settings: mut added, with_guard_hooks } =
        Restrictions::read(&checkouts, launch.trust_repo_config).unwrap_or_else(|words| {
            invocation.refuse(words);
            Restrictions::default()
        });
    // A skill's shell lines run as it loads, with no tool call for Drover to refuse.
    if launch.read_only {
        added["disableSkillShellExecution"] = json!(true);
    }
    if !added.is_null() {
        invocation.args.push(format!("--settings={}", site.path(SETTINGS_FILE)));
        invocation.files.push((SETTINGS_FILE, added.to_string()));
    }
    if let Some(lost) = with_guard_hooks.first().and_then(|path| repository::lost_hooks(launch, path)) {
        invocation.refusal.get_or_insert(lost);
    }
    let user_folder = site.env.get("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    let user_folder = user_folder.or_else(|| Some(checkouts.home.as_ref()?.join(".claude")));
    Settings { checkouts, user_folder, rules, is_sandboxed: added["sandbox"]["enabled"] == true, added }
}
