//! No secret is stored in the clear.

use std::fs;

use drover_protocol::{Gate, Task};
use drover_tests::{Sandbox, wait_for};
use serde_json::json;

use crate::runs::stage::add_recording_agent;

/// One of the agent's own, one of the task's terminal and one of the engine.
const SECRETS: [&str; 3] = ["made-up-agent-4412", "made-up-terminal-5523", "made-up-engine-6634"];

#[test]
fn whatever_an_agent_a_check_or_a_set_up_command_prints_is_stored_and_published_without_its_secrets() {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("repo");
    sandbox.git(&repo, ["init", "--quiet", "--bare", "../remote.git"]);
    sandbox.git(&repo, ["remote", "add", "origin", "../remote.git"]);
    sandbox.git(&repo, ["push", "--quiet", "origin", "main"]);
    sandbox.fake("gh", "echo \"$@\" >> ~/gh.log; echo https://example.test/pull/1");
    sandbox.drover(["start"]).env("ENGINE_TOKEN", SECRETS[2]).ok();

    let all = SECRETS.join(" ");
    let leaks = sandbox.write("leaks", &all);
    let call = |tool: &str, arguments| format!("call {tool} {arguments}");
    let turn = [
        format!("run cat {}; touch a", leaks.display()),
        call("plan", json!({"items": [{"text": all, "done": true}]})),
        call("post", json!({"text": all})),
        call("ask_user", json!({"question": all, "blocking": false})),
        call("wake_me", json!({"command": format!("test -f {all}")})),
        call("request_approval", json!({"action": all, "reason": all})),
        call("claim_done", json!({"summary": all})),
        format!("say {all}"),
    ];
    add_recording_agent(&sandbox, "actor", json!([turn]));
    sandbox.drover(["agent", "edit", "actor", "--env", &format!("SHOP_TOKEN={}", SECRETS[0])]).ok();
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let print = format!("cat {}", leaks.display());
    let add =
        sandbox.drover(["task", "add", "Try the API", "--assign", "actor", "--worktree", "--check", &print]);
    let add = add.args(["--set", &format!("setup_command={print}")]).env("TERMINAL_TOKEN", SECRETS[1]);
    let task = add.cwd(&repo).json::<Task>().id.to_string();

    let gate = wait_for("a gate", || sandbox.drover(["gates"]).json::<Vec<Gate>>().pop());
    let mut shown = vec![format!("{gate:?}"), sandbox.drover(["inbox", "--json"]).ok()];
    sandbox.drover(["approve", &gate.id]).ok();
    sandbox.wait_for_task(&task, |task| task.activity.message.contains("the check passed"));
    sandbox.drover(["pr", &task, "--title", &all]).ok();
    shown.push(fs::read_to_string(sandbox.home().join("gh.log")).unwrap());
    shown.extend(["logs", "thread", "report"].map(|view| sandbox.drover([view, &task, "--json"]).ok()));

    assert!(shown[3].contains("The command holds a secret"), "{}", shown[3]);
    for text in shown {
        assert!(text.contains("[hidden] [hidden] [hidden]") && !text.contains("made-up-"), "{text}");
    }
}
