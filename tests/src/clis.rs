//! Where each pinned CLI is, and the settings that keep it on the stand-in, quiet and quick to give up.

use std::{
    env::consts,
    path::{Path, PathBuf},
};

use drover_protocol::RuntimeKind;
use serde_json::{Value, json};

use crate::{Sandbox, target_dir, workspace_root};

const KEY: &str = "dummy-key-for-the-stand-in";

/// A real CLI that the tests can install.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cli {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Copilot,
    Qwen,
    Kilo,
}

impl Cli {
    /// The name of its runtime and its executable.
    pub fn code(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Copilot => "copilot",
            Self::Qwen => "qwen",
            Self::Kilo => "kilo",
        }
    }

    /// Otherwise it is one of the known ACP agents, which only `make test-agents` installs.
    pub fn is_built_in(self) -> bool {
        !matches!(self, Self::Qwen | Self::Kilo)
    }
}

impl From<RuntimeKind> for Cli {
    fn from(kind: RuntimeKind) -> Self {
        match kind {
            RuntimeKind::Claude => Self::Claude,
            RuntimeKind::Codex => Self::Codex,
            RuntimeKind::Gemini => Self::Gemini,
            RuntimeKind::Opencode => Self::Opencode,
            RuntimeKind::Copilot => Self::Copilot,
            other => panic!("{other} is not a pinned CLI"),
        }
    }
}

pub(crate) fn executable(cli: Cli) -> PathBuf {
    let os = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let arch = if consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    // These have no launcher until their install scripts copy the native binary into place.
    let path = match cli {
        Cli::Claude => format!("@anthropic-ai/claude-code-{os}-{arch}/claude"),
        Cli::Opencode => format!("opencode-{os}-{arch}/bin/opencode"),
        Cli::Kilo => format!("@kilocode/cli-{os}-{arch}/bin/kilo"),
        _ => format!(".bin/{}", cli.code()),
    };
    let (package, target) = if cli.is_built_in() { ("clis", "test") } else { ("more-agents", "test-agents") };
    let path = workspace_root().join("tests").join(package).join("node_modules").join(path);
    assert!(path.is_file(), "{} is missing: run make {target}", path.display());
    path
}

pub(crate) fn configure(sandbox: &Sandbox, cli: Cli) {
    let url = sandbox.model.url();
    match cli {
        Cli::Claude => claude(sandbox, &url),
        Cli::Codex => codex(sandbox, &url),
        Cli::Gemini => gemini(sandbox, &url),
        Cli::Opencode => opencode(sandbox, &url, "opencode"),
        Cli::Copilot => copilot(sandbox, &url),
        Cli::Qwen => qwen(sandbox, &url),
        Cli::Kilo => kilo(sandbox, &url),
    }
}

fn claude(sandbox: &Sandbox, url: &str) {
    sandbox.set_env("ANTHROPIC_BASE_URL", url);
    sandbox.set_env("ANTHROPIC_API_KEY", KEY);
    sandbox.set_env("CLAUDE_CODE_MAX_RETRIES", "0");
    for switch in ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"] {
        sandbox.set_env(switch, "1");
    }
}

/// Retries can be set only on a provider of the user's own.
fn codex(sandbox: &Sandbox, url: &str) {
    let config = format!(
        r#"model_provider = "standin"
openai_base_url = "{url}/v1"
chatgpt_base_url = "{url}/backend-api"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
enable_request_compression = false
plugins = false
unbounded_connection_retries = false

[model_providers.standin]
name = "Stand-in"
base_url = "{url}/v1"
wire_api = "responses"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
"#
    );
    sandbox.write("home/.codex/config.toml", config);
    sandbox.write("home/.codex/auth.json", json!({"auth_mode": "apikey", "OPENAI_API_KEY": KEY}).to_string());
}

fn gemini(sandbox: &Sandbox, url: &str) {
    sandbox.set_env("GOOGLE_GEMINI_BASE_URL", url);
    sandbox.set_env("GEMINI_API_KEY", KEY);
    let settings = json!({
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
        // With no model named, it first asks a model which one to use.
        "model": {"name": "gemini-2.5-pro"},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": false},
    });
    sandbox.write("home/.gemini/settings.json", settings.to_string());
}

/// In the user's settings file, which leaves `OPENCODE_CONFIG_CONTENT` to Drover. Kilo takes the same under its
/// own `name`.
fn opencode(sandbox: &Sandbox, url: &str, name: &str) {
    for feature in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
        sandbox.set_env(&format!("{}_DISABLE_{feature}", name.to_uppercase()), "1");
    }
    // It lists a skill's files with ripgrep, which it would otherwise download.
    sandbox.link_tool("rg");
    // Before it loads a plugin, it waits for an install that would retry for minutes.
    sandbox.set_env("npm_config_offline", "true");
    let model = json!({
        "limit": {"context": 200_000, "output": 8000},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
        "cost": {"input": 1, "output": 10, "cache_read": 0.1},
    });
    let settings = json!({
        "$schema": "https://opencode.ai/config.json",
        "autoupdate": false,
        "share": "disabled",
        "enabled_providers": ["standin"],
        "model": "standin/m1",
        "provider": {"standin": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{url}/v1"), "apiKey": KEY},
            "models": {"m1": model, "m2": model},
        }},
    });
    sandbox.write(format!("home/.config/{name}/{name}.json"), settings.to_string());
}

/// It is set to ask, as the manual tells its users to.
fn kilo(sandbox: &Sandbox, url: &str) {
    sandbox.set_env("KILO_TELEMETRY_LEVEL", "off");
    opencode(sandbox, url, "kilo");
    let path = sandbox.home().join(".config/kilo/kilo.json");
    let mut settings: Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    settings["permission"] = json!({"bash": "ask", "edit": "ask"});
    sandbox.write(path, settings.to_string());
}

fn qwen(sandbox: &Sandbox, url: &str) {
    sandbox.set_env("OPENAI_API_KEY", KEY);
    let model = |id: &str| {
        let config = json!({"maxRetries": 0, "contextWindowSize": 200_000, "modalities": {"image": true}});
        json!({"id": id, "envKey": "OPENAI_API_KEY", "baseUrl": format!("{url}/v1"), "generationConfig": config})
    };
    let settings = json!({
        "$version": 4,
        "general": {"enableAutoUpdate": false, "preventSystemSleep": false},
        // These two would take steps of the model's script.
        "ui": {"enableFollowupSuggestions": false},
        "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
        "model": {"name": "m1"},
        "modelProviders": {"openai": [model("m1"), model("m2")]},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "openai"}},
    });
    sandbox.write("home/.qwen/settings.json", settings.to_string());
}

fn copilot(sandbox: &Sandbox, url: &str) {
    sandbox.set_env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"));
    sandbox.set_env("COPILOT_PROVIDER_API_KEY", KEY);
    sandbox.set_env("COPILOT_MODEL", "m1");
    sandbox.set_env("COPILOT_OFFLINE", "true");
    sandbox.set_env("COPILOT_AUTO_UPDATE", "false");
    // It unpacks itself on first use, which is too slow to repeat in every sandbox.
    sandbox.set_env("COPILOT_PKG_CACHE_HOME", target_dir().join("copilot-cache"));
}

impl Sandbox {
    /// Answers the questions that a CLI's own interface asks the first time, in this folder.
    pub fn skip_first_launch(&self, cli: impl Into<Cli>, folder: &Path) {
        let repo = folder.to_str().unwrap();
        let (path, text) = match cli.into() {
            Cli::Claude => {
                let projects = json!({repo: {"hasTrustDialogAccepted": true}});
                let keys = json!({"approved": ["key-for-the-stand-in"]});
                let config = json!({"hasCompletedOnboarding": true, "projects": projects, "customApiKeyResponses": keys});
                (".claude.json", config.to_string())
            }
            Cli::Codex => {
                let config = std::fs::read_to_string(self.home().join(".codex/config.toml")).unwrap();
                (".codex/config.toml", format!("{config}\n[projects.{repo:?}]\ntrust_level = \"trusted\"\n"))
            }
            Cli::Gemini => (".gemini/trustedFolders.json", json!({repo: "TRUST_FOLDER"}).to_string()),
            Cli::Copilot => (".copilot/config.json", json!({"trustedFolders": [repo]}).to_string()),
            _ => return,
        };
        self.write(self.home().join(path), text);
    }
}
