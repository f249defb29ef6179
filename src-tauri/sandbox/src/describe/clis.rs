//! What each agent CLI needs from the home folder.
//!
//! The folder that holds a CLI's sign-in is the real one and is writable, so that a token which is refreshed by a
//! rename, under a lock file, reaches the user's own CLI and every other run. The settings in it are read-only.

use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{AgentFiles, KNOWN_AGENTS, RuntimeKind};

use super::{Folders, Program, make_writable};
use crate::{Access, Plan, placeholders::Placeholder, plan::real_path};

/// The endings of scripts that users keep beside their settings, such as a status line's.
const SCRIPTS: [&str; 7] = ["sh", "bash", "zsh", "py", "js", "mjs", "ts"];
/// Programs that start an agent, and whose own folders are not that agent's.
const LAUNCHERS: &str = "drover sh bash zsh env node npx npm pnpm bun bunx deno python python3 uv uvx pipx cargo go java docker ssh";
/// The names under which ACP agents tend to keep settings and programs.
const USUAL_SETTINGS: &str =
    "settings.json config.json config.toml config.yaml hooks skills commands extensions plugins bin";
/// The variables and files of the clouds through which some CLIs reach their model.
const AWS: (&str, &str) = ("AWS_", ".aws");
const GOOGLE: (&str, &str) = ("GOOGLE_", ".config/gcloud");
const AZURE: (&str, &str) = ("AZURE_", ".azure");

#[derive(Default)]
pub struct Needs {
    /// The folders of its sessions and its sign-in.
    state: Vec<PathBuf>,
    /// The names in those folders that could start a program or allow something. A final `/` marks a folder.
    settings: &'static str,
    /// More of those, which get no placeholder if they are missing.
    settings_if_there: &'static str,
    /// Names in those folders that each run has for itself, as another session outside would run what is in them.
    own: &'static str,
    /// Folders in which it cannot do without making files, each with the files there that it replaces.
    shadowed: Vec<(PathBuf, Vec<String>)>,
    /// How the names start of the variables that it signs in with.
    pub variables: Vec<&'static str>,
    /// Other programs' credentials that it signs in with.
    pub credentials: Vec<PathBuf>,
    /// The text of its settings files, which may name more variables.
    pub settings_text: String,
}

pub fn needs(program: Program, folders: &Folders) -> Needs {
    match program.cli {
        None | Some(RuntimeKind::Practice) => Needs::default(),
        Some(RuntimeKind::Claude) => claude(folders),
        Some(RuntimeKind::Codex) => codex(folders),
        Some(RuntimeKind::Gemini) => gemini(folders),
        Some(RuntimeKind::Opencode) => opencode(folders),
        Some(RuntimeKind::Copilot) => copilot(folders),
        Some(RuntimeKind::Acp) => match program.known {
            Some(agent) => known(&agent.files, folders),
            None => unknown(program.path, folders),
        },
    }
}

/// Lists the files in which the CLIs keep their sign-in.
pub fn sign_in_files(folders: &Folders) -> [PathBuf; 7] {
    [
        claude_folder(folders).join(".credentials.json"),
        folders.at(".claude.json"),
        codex_folder(folders).join("auth.json"),
        gemini_folder(folders).join("oauth_creds.json"),
        gemini_folder(folders).join(".env"),
        folders.at(".local/share/opencode/auth.json"),
        copilot_folder(folders).join("config.json"),
    ]
}

/// Lists the sign-in files of the known ACP agents, but for the program's own. A registered command may be any of them.
pub fn known_sign_in_files(program: Program, folders: &Folders) -> Vec<PathBuf> {
    let is_registered = program.cli == Some(RuntimeKind::Acp) && program.known.is_none();
    let others = KNOWN_AGENTS.iter().filter(|agent| !is_registered && program.known != Some(agent));
    let mut paths = Vec::new();
    for files in others.map(|agent| &agent.files) {
        for folder in state_folders(files, folders).into_iter().chain(at_each(files.shadowed, folders)) {
            paths.extend(files.sign_in.split_whitespace().map(|name| folder.join(name)));
        }
    }
    paths
}

fn claude_folder(folders: &Folders) -> PathBuf {
    folders.named("CLAUDE_CONFIG_DIR").unwrap_or_else(|| folders.at(".claude"))
}

fn codex_folder(folders: &Folders) -> PathBuf {
    folders.named("CODEX_HOME").unwrap_or_else(|| folders.at(".codex"))
}

fn gemini_folder(folders: &Folders) -> PathBuf {
    folders.named("GEMINI_CLI_HOME").unwrap_or_else(|| folders.home.clone()).join(".gemini")
}

fn copilot_folder(folders: &Folders) -> PathBuf {
    folders.named("COPILOT_HOME").unwrap_or_else(|| folders.at(".copilot"))
}

/// Claude Code makes lock and temp files beside its folder, and replaces `.claude.json`, which can name MCP servers.
fn claude(folders: &Folders) -> Needs {
    let (folder, account) = (claude_folder(folders), folders.at(".claude.json"));
    // A folder that the whole machine shares, such as `/tmp`, must not be shown for this.
    let around = folder
        .parent()
        .filter(|around| real_path(around).starts_with(&folders.home) && around.parent().is_some());
    let shadowed = Vec::from_iter(around.map(|around| (around.to_owned(), vec![".claude.json".to_owned()])));
    let mut needs = Needs {
        settings: "settings.json CLAUDE.md hooks/ skills/ commands/ agents/ plugins/",
        settings_if_there: ".claude.json settings.local.json rules output-styles scripts bin local",
        own: "shell-snapshots session-env rm-guard backups ide",
        shadowed,
        variables: vec!["ANTHROPIC_", "CLAUDE_"],
        settings_text: read_all([folder.join("settings.json"), account.clone()]),
        credentials: vec![account],
        state: vec![folder],
    };
    for (switch, cloud) in [("BEDROCK", AWS), ("VERTEX", GOOGLE), ("FOUNDRY", AZURE)] {
        let switch = format!("CLAUDE_CODE_USE_{switch}");
        if folders.env.contains_key(&switch) || needs.settings_text.contains(&switch) {
            needs.add_cloud(cloud, folders);
        }
    }
    needs
}

fn codex(folders: &Folders) -> Needs {
    let folder = codex_folder(folders);
    let mut needs = Needs {
        settings: "config.toml hooks.json AGENTS.md rules/ prompts/",
        settings_if_there: ".env AGENTS.override.md hooks skills agents plugins scripts bin packages",
        own: "shell_snapshots",
        variables: vec!["OPENAI_", "CODEX_"],
        settings_text: read_all([folder.join("config.toml")]),
        state: vec![folder],
        ..Needs::default()
    };
    if needs.settings_text.contains("bedrock") {
        needs.add_cloud(AWS, folders);
    }
    needs
}

fn gemini(folders: &Folders) -> Needs {
    let folder = gemini_folder(folders);
    let mut needs = Needs {
        settings: "settings.json trustedFolders.json extensions/ policies/ commands/ skills/ agents/",
        settings_if_there: ".env GEMINI.md hooks scripts",
        variables: vec!["GEMINI_", "GOOGLE_API_KEY"],
        settings_text: read_all([folder.join("settings.json")]),
        state: vec![folder],
        ..Needs::default()
    };
    if needs.settings_text.contains("vertex-ai") || folders.env.contains_key("GOOGLE_GENAI_USE_VERTEXAI") {
        needs.add_cloud(GOOGLE, folders);
    }
    needs
}

/// OpenCode installs a package among its settings as it starts.
fn opencode(folders: &Folders) -> Needs {
    let settings = folders.at(".config/opencode");
    let mut needs = Needs {
        state: vec![folders.at(".local/share/opencode"), folders.at(".local/state/opencode")],
        variables: [super::variables::MODEL_PROVIDERS, &["OPENCODE_"]].concat(),
        settings_text: read_all(["opencode.json", "opencode.jsonc"].map(|name| settings.join(name))),
        ..Needs::default()
    };
    let others = [folders.at(".opencode")].into_iter().chain(folders.named("OPENCODE_CONFIG_DIR"));
    for folder in others.filter(|folder| folder.exists()).chain([settings]) {
        needs.shadowed.push((folder, Vec::new()));
    }
    for (provider, cloud) in [("bedrock", AWS), ("vertex", GOOGLE), ("azure", AZURE)] {
        if needs.settings_text.contains(provider) {
            needs.add_cloud(cloud, folders);
        }
    }
    needs
}

fn copilot(folders: &Folders) -> Needs {
    let folder = copilot_folder(folders);
    let mut variables = vec!["COPILOT_"];
    // It takes these only if it has nothing of its own to sign in with.
    if ["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"].iter().all(|own| !folders.env.contains_key(*own))
    {
        variables.extend(["GH_TOKEN", "GITHUB_TOKEN"]);
    }
    Needs {
        // It cannot start without rewriting `config.json`, which also holds its sign-in.
        settings: "settings.json permissions-config.json hooks/ skills/ agents/ extensions/ installed-plugins/",
        settings_if_there: "mcp-config.json lsp-config.json copilot-instructions.md instructions",
        variables,
        settings_text: read_all([folder.join("mcp-config.json")]),
        state: vec![folder],
        ..Needs::default()
    }
}

fn known(files: &AgentFiles, folders: &Folders) -> Needs {
    let (state, shadowed) = (state_folders(files, folders), at_each(files.shadowed, folders));
    Needs {
        settings: files.settings,
        settings_if_there: USUAL_SETTINGS,
        shadowed: shadowed.into_iter().map(|folder| (folder, Vec::new())).collect(),
        variables: super::variables::MODEL_PROVIDERS.to_vec(),
        state,
        ..Needs::default()
    }
}

fn state_folders(files: &AgentFiles, folders: &Folders) -> Vec<PathBuf> {
    let mut state = at_each(files.state, folders);
    if let (Some(first), Some(moved)) =
        (state.first_mut(), files.moved_by.and_then(|name| folders.named(name)))
    {
        *first = moved;
    }
    state
}

fn at_each(paths: &str, folders: &Folders) -> Vec<PathBuf> {
    paths.split_whitespace().map(|path| folders.at(path)).collect()
}

/// Of another agent Drover knows only its program's name, and goes by where programs keep their files.
fn unknown(program: &Path, folders: &Folders) -> Needs {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches("-acp");
    let mut needs = Needs {
        settings_if_there: USUAL_SETTINGS,
        variables: super::variables::MODEL_PROVIDERS.to_vec(),
        ..Needs::default()
    };
    if !name.is_empty() && !LAUNCHERS.split(' ').any(|launcher| launcher == name) {
        let usual =
            [".", ".local/share/", ".local/state/"].map(|start| folders.at(&format!("{start}{name}")));
        needs.state = usual.into_iter().filter(|folder| folder.is_dir()).collect();
    }
    needs
}

fn read_all<const N: usize>(files: [PathBuf; N]) -> String {
    files.iter().flat_map(fs::read_to_string).collect()
}

impl Needs {
    fn add_cloud(&mut self, (variables, folder): (&'static str, &str), folders: &Folders) {
        self.variables.push(variables);
        self.credentials.push(folders.at(folder));
    }

    /// Says whether the CLI signs in with what is at this path.
    pub fn has(&self, path: &Path) -> bool {
        self.state.iter().chain(&self.credentials).any(|own| path.starts_with(own))
    }

    pub fn open(&self, plan: &mut Plan) {
        for (folder, copies) in &self.shadowed {
            make_writable(plan, folder);
            plan.set(folder, Access::Shadowed { copies: copies.clone() });
        }
        // A cloud's own program renews the token that it has cached.
        for cache in self
            .credentials
            .iter()
            .flat_map(|folder| ["sso/cache", "cli/cache"].map(|name| folder.join(name)))
        {
            plan.set(cache, Access::Write);
        }
        for folder in &self.state {
            make_writable(plan, folder);
            let Ok(folder) = folder.canonicalize() else { continue };
            self.protect_settings(plan, &folder);
            for own in self.own.split_whitespace().map(|name| folder.join(name)) {
                make_writable(plan, &own);
                plan.set(own, Access::Empty);
            }
        }
    }

    fn protect_settings(&self, plan: &mut Plan, folder: &Path) {
        for name in self.settings.split_whitespace() {
            let path = folder.join(name.trim_end_matches('/'));
            let text = match name {
                _ if name.ends_with('/') => None,
                _ if name.ends_with(".json") => Some("{}\n"),
                _ => Some(""),
            };
            if path.is_symlink() {
                plan.set(path, Access::Read);
            } else {
                plan.places.insert(path.clone(), Access::Read);
                plan.placeholders.push(Placeholder { path, text });
            }
        }
        for name in self.settings_if_there.split_whitespace() {
            plan.set(folder.join(name), Access::Read);
        }
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|ending| SCRIPTS.iter().any(|script| ending == *script)) {
                plan.set(path, Access::Read);
            }
        }
    }
}
