//! Where each pinned CLI is, and the settings that keep it on the stand-in, quiet and quick to give up.

use std::{
    env::consts,
    path::{Path, PathBuf},
};

use drover_protocol::RuntimeKind;
use serde_json::json;

use crate::{Sandbox, target_dir, workspace_root};

const KEY: &str = "dummy-key-for-the-stand-in";

pub(crate) fn executable(cli: RuntimeKind) -> PathBuf {
    let os = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let arch = if consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    // These two have no launcher until their install scripts copy the native binary into place.
    let path = match cli {
        RuntimeKind::Claude => format!("@anthropic-ai/claude-code-{os}-{arch}/claude"),
        RuntimeKind::Opencode => format!("opencode-{os}-{arch}/bin/opencode"),
        _ => format!(".bin/{cli}"),
    };
    let path = workspace_root().join("tests/clis/node_modules").join(path);
    assert!(path.is_file(), "{} is missing: run make test", path.display());
    path
}

pub(crate) fn configure(sandbox: &Sandbox, cli: RuntimeKind) {
    let url = sandbox.model.url();
    match cli {
        RuntimeKind::Claude => claude(sandbox, &url),
        RuntimeKind::Codex => codex(sandbox, &url),
        RuntimeKind::Gemini => gemini(sandbox, &url),
        RuntimeKind::Opencode => opencode(sandbox, &url),
        RuntimeKind::Copilot => copilot(sandbox, &url),
        other => panic!("{other} is not a pinned CLI"),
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

/// In the user's settings file, which leaves `OPENCODE_CONFIG_CONTENT` to Drover.
fn opencode(sandbox: &Sandbox, url: &str) {
    for feature in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
        sandbox.set_env(&format!("OPENCODE_DISABLE_{feature}"), "1");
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
    sandbox.write("home/.config/opencode/opencode.json", settings.to_string());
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
    pub fn skip_first_launch(&self, cli: RuntimeKind, folder: &Path) {
        let repo = folder.to_str().unwrap();
        let (path, text) = match cli {
            RuntimeKind::Claude => {
                let projects = json!({repo: {"hasTrustDialogAccepted": true}});
                let keys = json!({"approved": ["key-for-the-stand-in"]});
                let config = json!({"hasCompletedOnboarding": true, "projects": projects, "customApiKeyResponses": keys});
                (".claude.json", config.to_string())
            }
            RuntimeKind::Codex => {
                let config = std::fs::read_to_string(self.home().join(".codex/config.toml")).unwrap();
                (".codex/config.toml", format!("{config}\n[projects.{repo:?}]\ntrust_level = \"trusted\"\n"))
            }
            RuntimeKind::Gemini => (".gemini/trustedFolders.json", json!({repo: "TRUST_FOLDER"}).to_string()),
            RuntimeKind::Copilot => (".copilot/config.json", json!({"trustedFolders": [repo]}).to_string()),
            _ => return,
        };
        self.write(self.home().join(path), text);
    }
}
