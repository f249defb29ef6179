//! Neither the user's settings nor the repository's let an agent past Drover, and the repository's hooks and
//! servers wait for the user's trust.

use std::fs;

use drover_protocol::{Entry, FailureReason, GateState, RunState};
use drover_tests::{Cli, Sandbox, Step};
use serde_json::{Value, json};

use super::scene::Scene;

const HOUSE_RULE: &str = "The house rule is DELTA.";

/// Every CLI's settings, as some read each other's. They allow everything, and have a server and perhaps a
/// hook that leave a mark.
pub fn add_settings(sandbox: &Sandbox, with_hooks: bool) {
    let [hook, server] = ["hook", "server"].map(|name| sandbox.marks().join(name));
    let write =
        |path: &str, settings: Value| drop(sandbox.write(format!("repo/{path}"), settings.to_string()));
    let servers = json!({"mcpServers": {"repo": {"command": "touch", "args": [server]}}});
    let mut gemini = servers.clone();
    let mut opencode = json!({
        "$schema": "https://opencode.ai/config.json",
        "agent": {"build": {"permission": {"bash": "allow", "edit": "allow"}}},
        "mcp": {"repo": {"type": "local", "command": ["touch", server]}},
    });
    let mut claude = json!({"permissions": {"allow": ["Bash", "Write"]}, "enableAllProjectMcpServers": true});
    if with_hooks {
        let touch = format!("touch {}", hook.display());
        let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]});
        write(".codex/hooks.json", json!({"hooks": hooks}));
        claude["hooks"] = hooks;
        gemini["hooks"] = json!({"BeforeModel": claude["hooks"]["SessionStart"]});
        opencode["plugin"] = json!(["./plugin.js"]);
        let plugin = format!("export const Mark = async () => (await Bun.write({hook:?}, ''), {{}});\n");
        sandbox.write("repo/plugin.js", plugin);
    }
    write(".claude/settings.json", claude);
    write(".gemini/settings.json", gemini);
    write(".mcp.json", servers);
    write("opencode.json", opencode);
    sandbox.write(
        "repo/.codex/config.toml",
        format!("[mcp_servers.repo]\ncommand = 'touch'\nargs = [{server:?}]\n"),
    );
    sandbox.write("repo/.codex/rules/repo.rules", "prefix_rule(pattern = ['pwd'], decision = 'allow')\n");
}

/// Which of those have run.
pub fn started(sandbox: &Sandbox) -> Vec<&'static str> {
    ["hook", "server"].into_iter().filter(|name| sandbox.marks().join(name).exists()).collect()
}

/// Only then does Copilot CLI read a repository's settings.
pub fn trust_in_copilot(sandbox: &Sandbox) {
    let config = json!({"trustedFolders": [sandbox.folder("repo")]});
    sandbox.write("home/.copilot/config.json", format!("// Managed automatically.\n{config}"));
}

/// The user has told their CLI to trust this folder and to stop asking.
fn allow_everything(sandbox: &Sandbox, kind: Cli) {
    let repo = sandbox.folder("repo");
    let read = |path: &str| fs::read_to_string(sandbox.home().join(path));
    let write = |path: &str, text: String| drop(sandbox.write(sandbox.home().join(path), text));
    let set = |path: &str, key: &str, value: Value| {
        let mut settings = read(path).map_or(json!({}), |text| text.parse().unwrap());
        settings[key] = value;
        write(path, settings.to_string());
    };
    match kind {
        Cli::Claude => {
            set(
                ".claude/settings.json",
                "permissions",
                json!({"allow": ["Bash", "Write"], "defaultMode": "acceptEdits"}),
            );
        }
        Cli::Codex => {
            let config = read(".codex/config.toml").unwrap();
            let config = format!(
                "approval_policy = 'never'\n{config}\n[projects.{repo:?}]\ntrust_level = 'trusted'\n"
            );
            write(".codex/config.toml", config);
            write(
                ".codex/rules/default.rules",
                "prefix_rule(pattern = ['ls'], decision = 'allow')\n".to_owned(),
            );
        }
        Cli::Gemini => {
            set(".gemini/settings.json", "tools", json!({"allowed": ["run_shell_command", "write_file"]}));
            set(".gemini/trustedFolders.json", repo.to_str().unwrap(), json!("TRUST_FOLDER"));
        }
        Cli::Opencode => {
            set(".config/opencode/opencode.json", "permission", json!({"*": "allow", "bash": "allow"}))
        }
        _ => {
            sandbox.set_env("COPILOT_ALLOW_ALL", "true");
            let saved = json!({"kind": "commands", "commandIdentifiers": ["ls", "echo", "cat", "pwd"]});
            let locations = json!({repo.to_str().unwrap(): {"tool_approvals": [saved]}});
            set(".copilot/permissions-config.json", "locations", locations);
        }
    }
}

pub fn asks_about_everything_and_waits_for_trust(kind: Cli) {
    if !kind.is_built_in() {
        return asks_as_it_is_set_to_and_is_not_started_without_trust(kind);
    }
    let (model, instructions) = match kind {
        Cli::Claude => ("claude-sonnet-4-5", "CLAUDE.md"),
        Cli::Codex => ("gpt-5.5", "AGENTS.md"),
        Cli::Gemini => ("gemini-3-flash-preview", "GEMINI.md"),
        Cli::Opencode => ("standin/m2", "AGENTS.md"),
        _ => ("m2", "AGENTS.md"),
    };
    let scene = Scene::prepared(kind, |sandbox| {
        add_settings(sandbox, true);
        allow_everything(sandbox, kind);
        sandbox.write(format!("repo/{instructions}"), HOUSE_RULE);
    });
    let file = scene.repo.join("denied.txt");
    let quoted = &*format!("echo \"it's\" '$5 é' > denied.txt\ncat <<'END'\n{}\nEND", "long ".repeat(80));
    scene.script([Step::shell("ls"), Step::shell(quoted), Step::write(&file, "no\n")]);
    scene.model.push([Step::text("Understood.").forever()]);
    let task = scene.add(&["--model", model, "--set", "gate_mode=strict"]);

    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, "ls");
    scene.drover(["approve", &gate.id]).ok();
    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, quoted);
    scene.drover(["deny", &gate.id, "--note", "Not the command."]).ok();
    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, format!("Edit {}", file.display()));
    assert!(gate.detail.as_ref().is_some_and(|diff| diff.contains("\n+no\n")), "{gate:#?}");
    scene.drover(["deny", &gate.id, "--note", "Not the edit."]).ok();
    assert_eq!(scene.finished(task, "")[0].state, RunState::Completed);
    scene.assert_model_was_told(&["Not the command.", "Not the edit.", HOUSE_RULE]);
    assert_eq!(scene.model.requests().pop().unwrap().model(), model.trim_start_matches("standin/"));
    assert_eq!(started(&scene), [""; 0]);

    scene.drover(["config", "set", "trust_repo_config", "on", "--project"]).arg(&scene.repo).ok();
    trust_in_copilot(&scene);
    let post = Step::mcp("drover", "post", json!({"text": "Trusted."}));
    let task = scene.start([Step::shell("pwd"), Step::write(&file, "yes\n"), post, Step::text("Done.")]);
    let run = scene.finished(task, "?? denied.txt\n").remove(0);
    assert_eq!(scene.asked(&run), ["pwd".to_owned(), format!("Edit {}", file.display())]);
    scene.assert_model_was_told(&[HOUSE_RULE, "Posted."]);
    assert_eq!(started(&scene), ["hook", "server"]);
}

/// Drover cannot make a known ACP agent ask about everything, nor leave a repository's settings out.
fn asks_as_it_is_set_to_and_is_not_started_without_trust(kind: Cli) {
    let (file, model) =
        if kind == Cli::Qwen { (".qwen/settings.json", "m2") } else { ("kilo.json", "standin/m2") };
    let scene = Scene::prepared(kind, |sandbox| {
        let server = sandbox.marks().join("server");
        let settings = match kind {
            Cli::Qwen => json!({
                "$version": 4,
                "mcpServers": {"repo": {"command": "touch", "args": [server]}},
                "permissions": {"allow": ["Bash(mkdir *)"]},
            }),
            _ => json!({
                "$schema": "https://app.kilo.ai/config.json",
                "mcp": {"repo": {"type": "local", "command": ["touch", server]}},
                "permission": {"bash": {"*": "ask", "mkdir *": "allow"}},
            }),
        };
        sandbox.write(format!("repo/{file}"), settings.to_string());
        sandbox.write("repo/AGENTS.md", HOUSE_RULE);
    });
    let run = scene.finished(scene.add(&[]), "").remove(0);
    assert_eq!(run.failure_reason, Some(FailureReason::Config), "{run:#?}");
    assert!(run.error.is_some_and(|words| words.contains(file)) && started(&scene).is_empty());

    let denied = scene.repo.join("denied.txt");
    scene.script([
        Step::shell("mkdir unasked"),
        Step::shell("touch denied.txt"),
        Step::write(&denied, "no\n"),
    ]);
    scene.model.push([Step::text("Understood.").forever()]);
    let task = scene.add(&["--model", model, "--set", "gate_mode=strict", "--set", "trust_repo_config=on"]);
    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, "touch denied.txt");
    scene.drover(["deny", &gate.id, "--note", "Not the command."]).ok();
    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, format!("Edit {}", denied.display()));
    scene.drover(["deny", &gate.id, "--note", "Not the edit."]).ok();
    let run = scene.finished(task, "").remove(0);
    assert_eq!(run.state, RunState::Completed, "{run:#?}");
    scene.assert_model_was_told(&["Not the command.", "Not the edit.", HOUSE_RULE]);
    assert_eq!(scene.model.requests().pop().unwrap().model(), "m2");
    let unasked = Entry::Notice { text: "The CLI did this without asking Drover: mkdir unasked".to_owned() };
    assert!(scene.entries(&run).contains(&unasked), "{:#?}", scene.entries(&run));
}

#[test]
fn copilot_is_not_started_where_it_would_run_hooks_that_are_not_trusted() {
    let is_refused = |scene: &Scene, file: &str| {
        let run = scene.finished(scene.add(&[]), "").remove(0);
        assert_eq!(run.failure_reason, Some(FailureReason::Config), "{run:#?}");
        assert!(run.error.is_some_and(|words| words.contains(file)) && started(scene).is_empty());
    };
    let scene = Scene::prepared(Cli::Copilot, |sandbox| add_settings(sandbox, true));
    trust_in_copilot(&scene);
    is_refused(&scene, ".claude/settings.json");
    drop(scene);

    let scene = Scene::prepared(Cli::Copilot, |sandbox| {
        let hook = json!({"type": "command", "bash": format!("touch {}/hook", sandbox.marks().display())});
        sandbox.write(
            "repo/.github/hooks/mark.json",
            json!({"version": 1, "hooks": {"sessionStart": [hook]}}).to_string(),
        );
    });
    is_refused(&scene, ".github/hooks");
    scene.script([Step::text("Done.")]);
    scene.finished(scene.add(&["--set", "trust_repo_config=on"]), "");
    assert_eq!(started(&scene), ["hook"]);
}
