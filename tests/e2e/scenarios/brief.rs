//! What reaches the model of its brief, its tools and an auditor's diff.

use drover_protocol::{Report, Task};
use drover_tests::{Cli, Sandbox, Step};
use serde_json::json;

use super::scene::Scene;
use crate::runs::stage::{self, assert_has};

/// The tools that the latest request offers, by the names that its brief and messages use for them.
#[track_caller]
fn named_and_offered(scene: &Scene) -> Vec<&'static str> {
    let request = scene.model.requests().pop().unwrap();
    let offered = request.tools();
    // Codex lists them inside a namespace.
    let prefix = if offered.contains(&"mcp__drover") { "mcp__drover." } else { "" };
    let mut tools = vec!["ask_user", "wake_me", "claim_done", "verdict"];
    tools.retain(|tool| {
        let Some(name) = offered.iter().find(|name| name.ends_with(tool)) else { return false };
        // Another agent is told the server's name and the tool's own.
        let name = if scene.kind.is_built_in() { name } else { tool };
        assert!(request.contains(&format!("`{prefix}{name}`")), "the model is not told of {name}");
        true
    });
    tools
}

pub fn a_single_pass_that_becomes_a_loop_gets_the_new_brief_and_tools(kind: Cli) {
    let scene = Scene::new(kind);
    let task = scene.start([Step::text("Hello.")]);
    scene.finished(task, "");
    assert_eq!(named_and_offered(&scene), ["ask_user", "wake_me"]);

    let id = task.to_string();
    for (key, value) in [("until_done", "on"), ("check_command", "echo BRAVO"), ("audit_by_agent", "off")] {
        scene.drover(["config", "set", key, value, "--task", &id]).ok();
    }
    let claim = Step::mcp("drover", "claim_done", json!({"summary": "Greeted."}));
    scene.send(task, "Go on", [claim, Step::text("The greeting is CHARLIE.")]);
    let runs = scene.finished(task, "");
    assert_eq!((runs.len(), &runs[0].session), (2, &runs[1].session));
    assert_eq!(named_and_offered(&scene), ["ask_user", "wake_me", "claim_done"]);
    scene.assert_model_was_told(&["These replace", "Drover runs `echo BRAVO`"]);
    assert_eq!(scene.drover(["report", &id]).json::<Report>().result.unwrap(), "The greeting is CHARLIE.");
}

#[test]
fn an_auditor_gets_the_diff_of_work_that_was_committed_and_none_of_the_users_edits() {
    for place in ["in_place", "worktree"] {
        let sandbox = Sandbox::with(&[]);
        let repo = sandbox.repo("repo");
        sandbox.write("repo/test.sh", "test 1 = 2\n");
        sandbox.git(&repo, ["add", "."]);
        sandbox.git(&repo, ["commit", "--quiet", "--message=Add a test"]);
        sandbox.write("repo/mine.txt", "Half a thought\n");
        let work = [
            "write test.sh true\\n",
            "run git commit --quiet --message=Pass test.sh",
            "run seq 200000 > big.lock",
            r#"call claim_done {"summary": "It passes."}"#,
        ];
        stage::add_recording_agent(&sandbox, "actor", json!([work, [r#"call verdict {"passed": true}"#]]));
        sandbox.drover(["project", "add"]).arg(&repo).ok();
        let options = ["--until-done", "--check", "sh test.sh", "--set", &format!("workspace={place}")];
        let task = stage::task_add(&sandbox, &[]).args(options).cwd(&repo).json::<Task>().id;
        stage::completes(&sandbox, task);

        let audit = stage::prompts(&sandbox, "actor").remove(1);
        let told =
            ["check `sh test.sh`", "big.lock: added, +200000 -0", "-test 1 = 2\n+true", "+1\n+2", "left out"];
        assert_has(&audit, &told);
        assert!(audit.len() < 70_000 && !audit.contains("mine.txt"), "{place}: {} bytes", audit.len());
    }
}

#[test]
fn in_auto_mode_a_request_for_approval_is_told_that_nobody_looked() {
    let sandbox = stage::scripted();
    let request =
        r#"call request_approval {"action": "Mail the customers", "reason": "It cannot be unsent."}"#;
    let output = stage::run(&sandbox, &[request]).args(["--set", "gate_mode=auto"]).ok();
    assert!(output.contains("Nobody has looked") && !output.contains("Approved"), "{output}");
}
