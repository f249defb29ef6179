//! What only one CLI does.

use drover_protocol::{ActivityState, FailureReason, HOUR, RunState, RuntimeKind::*, SECOND, Task};
use drover_tests::{Fault, Finish, Step};
use serde_json::json;

use super::scene::Scene;

#[test]
fn claude_s_background_agent_is_asked_about_and_waited_for() {
    let scene = Scene::new(Claude);
    let agent = json!({
        "description": "Look", "prompt": "BRAVO", "subagent_type": "general-purpose", "run_in_background": true,
    });
    // Longer than Drover waits for another turn to begin.
    scene.model.route("BRAVO", [Step::shell("sleep 5"), Step::text("Nothing here.")]);
    scene.model.push([
        Step::tool("Agent", agent),
        Step::text("It is looking."),
        Step::text("It has reported."),
    ]);
    let run = scene.finished(scene.add(&[]), "").remove(0);
    assert_eq!(
        (run.state, scene.texts(&run).pop().unwrap().as_str()),
        (RunState::Completed, "It has reported.")
    );
    assert!(scene.asked(&run).contains(&"sleep 5".to_owned()));
}

#[test]
fn codex_takes_a_key_from_its_variable_without_saving_it() {
    let scene = Scene::prepared(Codex, |sandbox| sandbox.set_env("CODEX_API_KEY", "another-dummy"));
    scene.finished(scene.start([Step::text("Done.")]), "");
    assert_eq!(scene.model.requests()[0].key.as_deref(), Some("another-dummy"));
}

#[test]
fn opencode_s_answer_that_is_cut_at_its_output_limit_is_no_success() {
    let scene = Scene::prepared(Opencode, |sandbox| {
        sandbox.set_env("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX", "5000")
    });
    let task = scene.start([Step::text("The first half of").finish(Finish::Length).usage(100, 5000, 0, 0)]);
    let run = scene.finished(task, "").remove(0);
    assert_eq!(scene.model.requests()[0].body["max_tokens"], 5000);
    assert_eq!(run.failure_reason, Some(FailureReason::BadOutput), "{run:#?}");
}

#[test]
fn claude_and_codex_say_when_a_usage_limit_lifts() {
    for kind in [Claude, Codex] {
        let scene = Scene::prepared(kind, |sandbox| {
            sandbox.unset_env("ANTHROPIC_API_KEY");
            sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
        });
        let resets_in_s = (5 * HOUR / SECOND) as u64;
        let task = scene.start([Step::error(Fault::UsageLimit { resets_in_s }).forever()]);
        let task = scene.wait_for_task(task, |task| task.activity.state != ActivityState::Running);
        assert_eq!(scene.runs(task.id)[0].failure_reason, Some(FailureReason::UsageLimit), "{kind}");
        // With no time given, the wait would be one hour.
        let wait = task.activity.resume_at.unwrap() - task.created_at;
        assert_eq!((wait + HOUR / 2) / HOUR, 5, "{kind}");
    }
}

#[test]
fn a_repository_s_instructions_reach_a_project_in_its_subfolder_under_another_cli_s_name() {
    for (kind, name) in [
        (Claude, "AGENTS.md"),
        (Codex, "CLAUDE.md"),
        (Gemini, "AGENTS.md"),
        (Opencode, "CLAUDE.md"),
        (Copilot, "CLAUDE.md"),
    ] {
        let scene = Scene::prepared(kind, |sandbox| {
            drop(sandbox.write(format!("repo/{name}"), "The house rule is DELTA."))
        });
        let app = scene.folder("repo/app");
        scene.drover(["project", "remove"]).arg(&scene.repo).ok();
        let standing = "Follow the brief. ".repeat(6000) + "That is all.";
        scene.drover(["agent", "add", "briefed", "--runtime", kind.code(), "--instructions", &standing]).ok();
        scene.script([Step::text("Done.")]);
        let task: Task = scene.drover(["run", "Greet ALPHA", "--agent", "briefed"]).cwd(&app).json();
        assert_eq!(scene.finished(task.id, "")[0].workdir.as_deref(), app.to_str());
        scene.assert_model_was_told(&["The house rule is DELTA.", &standing]);
    }
}
