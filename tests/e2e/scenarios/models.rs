//! Each real CLI lists its models, and takes a reasoning effort.

use std::fs;

use drover_protocol::{Entry, Model};
use drover_tests::{Cli, Sandbox, Step};
use serde_json::{Value, json};

use super::scene::Scene;

/// A model other than the default, and its efforts.
fn other_model(kind: Cli) -> (&'static str, &'static str) {
    match kind {
        Cli::Claude => ("haiku", "low medium high xhigh max"),
        Cli::Codex => ("gpt-5.5", "low medium high xhigh"),
        Cli::Opencode | Cli::Kilo => ("standin/m2", "low medium high"),
        Cli::Copilot => ("gpt-5.4", "low medium high"),
        Cli::Qwen => ("m2(openai)", "none default low medium high xhigh max"),
        _ => ("gemini-3.8-flash", ""),
    }
}

fn edit_json(sandbox: &Sandbox, path: &str, edit: impl FnOnce(&mut Value)) {
    let path = sandbox.home().join(path);
    let mut json = fs::read(&path).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
    edit(&mut json);
    sandbox.write(path, json.to_string());
}

/// Gives the CLI models that have efforts, and an MCP server of the user's that makes the file `started`.
fn prepare(sandbox: &Sandbox, kind: Cli) {
    let started = sandbox.root().join("started");
    let servers = json!({"own": {"command": "touch", "args": [started], "tools": ["*"]}});
    match kind {
        Cli::Claude => edit_json(sandbox, ".claude.json", |it| it["mcpServers"] = servers),
        Cli::Gemini => edit_json(sandbox, ".gemini/settings.json", |it| {
            it["mcpServers"] = json!({"own": {"command": "touch", "args": [started]}});
        }),
        Cli::Opencode => edit_json(sandbox, ".config/opencode/opencode.json", |it| {
            it["mcp"] = json!({"own": {"type": "local", "command": ["touch", started]}});
            it["provider"]["standin"]["models"]["m2"]["reasoning"] = json!(true);
        }),
        Cli::Copilot => {
            edit_json(sandbox, ".copilot/mcp-config.json", |it| it["mcpServers"] = servers);
            // It has models only when it is signed in to GitHub.
            for name in ["PROVIDER_BASE_URL", "PROVIDER_API_KEY", "MODEL", "OFFLINE"] {
                sandbox.unset_env(&format!("COPILOT_{name}"));
            }
            sandbox.set_env("COPILOT_GITHUB_TOKEN", "github_pat_dummy");
            sandbox.set_env("COPILOT_API_URL", sandbox.model.url());
            sandbox.set_env("COPILOT_DEBUG_GITHUB_API_URL", sandbox.model.url());
        }
        // Drover cannot keep these two from starting the user's servers.
        Cli::Qwen => {}
        Cli::Kilo => edit_json(sandbox, ".config/kilo/kilo.json", |it| {
            // A known agent's models are all listed with the efforts of its default one.
            for model in ["m1", "m2"] {
                it["provider"]["standin"]["models"][model]["reasoning"] = json!(true);
            }
        }),
        _ => {
            let path = sandbox.home().join(".codex/config.toml");
            let config = fs::read_to_string(&path).unwrap();
            sandbox.write(
                path,
                format!("{config}\n[mcp_servers.own]\ncommand = 'touch'\nargs = [{started:?}]\n"),
            );
            // The scene checks that this is not saved over the sign-in.
            sandbox.set_env("CODEX_API_KEY", "another-dummy-key");
        }
    }
}

pub fn lists_its_models_and_takes_an_effort(kind: Cli) {
    let scene = Scene::prepared(kind, |sandbox| prepare(sandbox, kind));
    let (id, efforts) = other_model(kind);
    let models: Vec<Model> = scene.drover(["models", kind.code()]).json();
    let model = models.iter().find(|model| model.id == id).unwrap_or_else(|| panic!("{models:#?}"));
    assert_eq!((model.efforts.join(" ").as_str(), model.is_default), (efforts, false));
    assert_eq!(models.iter().filter(|model| model.is_default).count(), 1, "{models:#?}");
    assert!(!scene.root().join("started").exists());
    assert!(scene.model.requests().is_empty() && scene.model.side_requests().is_empty());

    scene.script([Step::text("Hello.")]);
    let task = scene.add(&["--model", id, "--effort", "high"]);
    let run = scene.finished(task, "").remove(0);
    assert_eq!(scene.texts(&run), ["Hello."]);
    if efforts.is_empty() {
        let says_so = |entry: &Entry| matches!(entry, Entry::Notice { text } if text.contains("\"high\" is not applied"));
        assert!(scene.entries(&run).iter().any(says_so));
    } else {
        assert_eq!(scene.model.requests()[0].effort(), Some("high"));
    }
}
