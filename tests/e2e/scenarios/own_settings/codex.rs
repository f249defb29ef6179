//! Codex is as safe, as cheap and as capable as its user set it.

use std::fs;

use drover_protocol::{ActivityState, FailureReason, HOUR, RunState, RuntimeKind::Codex};
use drover_tests::{Hold, Sandbox, Step, wait_until};
use serde_json::{Value, json};

use super::{in_hours, names_in, permission_answer};
use crate::scenarios::scene::Scene;

/// Puts top-level settings into the user's config.toml.
pub fn configure(sandbox: &Sandbox, settings: &str) {
    let path = sandbox.home().join(".codex/config.toml");
    sandbox.write(&path, format!("{settings}\n{}", fs::read_to_string(&path).unwrap()));
}

fn rule(words: &[&str], decision: &str) -> String {
    format!("prefix_rule(pattern = {words:?}, decision = {decision:?})\n")
}

/// Runs a command with more of the shell tool's arguments than `Step::shell` has.
pub fn exec(arguments: Value) -> Step {
    Step::tool("exec", format!("text(await tools.exec_command({arguments}));").into())
}

#[test]
fn rules_instructions_and_skills_hold_in_a_worktree_of_an_untrusted_project() {
    let scene = Scene::prepared(Codex, |sandbox| {
        configure(sandbox, "developer_instructions = 'Speak of ECHO.'\nmodel = 'gpt-5.5'");
        sandbox.write(
            "home/.codex/rules/default.rules",
            rule(&["touch"], "prompt") + &rule(&["mkdir"], "forbidden"),
        );
        sandbox.write("repo/.codex/rules/team.rules", rule(&["cp"], "forbidden") + &rule(&["ls"], "allow"));
        sandbox.write("repo/.codex/rules/mine.rules", rule(&["git", "tag"], "prompt"));
        sandbox.write("repo/.codex/config.toml", "web_search = 'disabled'");
        sandbox.write("repo/.gitignore", ".codex/rules/mine.rules\n.codex/config.toml\n");
        for (folder, name) in [(".agents", "foxtrot"), (".codex", "golf")] {
            let skill = format!("---\nname: {name}\ndescription: Says {name}.\n---\nSay it.\n");
            sandbox.write(format!("repo/{folder}/skills/{name}/SKILL.md"), skill);
        }
    });
    let marks = scene.marks();
    let at = marks.display();
    scene.script([
        Step::shell(format!("mkdir {at}/plain")),
        Step::shell(format!("ls | bash -lc 'mkdir {at}/nested' > /dev/null")),
        Step::shell(format!("ls && cp .gitignore {at}/copy")),
        Step::shell("ls"),
        Step::shell(format!("touch {at}/approved")),
        Step::shell("git tag denied 2>&1"),
        Step::text("Done."),
    ]);
    let task = scene.add(&["--worktree", "--set", "gate_mode=auto"]);
    scene.answer_gate(task, "approve", "touch", &["default.rules"]);
    scene.answer_gate(task, "deny", "git tag", &["mine.rules"]);

    let run = scene.finished(task, "!! .codex/config.toml\n!! .codex/rules/mine.rules\n").remove(0);
    assert_eq!(run.state, RunState::Completed);
    assert_eq!(scene.asked(&run)[0], "ls");
    assert_eq!(names_in(&marks), ["approved"]);
    assert_eq!(scene.git(&scene.repo, ["tag"]), "");
    assert!(scene.notices(&run).contains("team.rules forbids"));
    let transcript = format!("{:?}", scene.entries(&run));
    assert!(transcript.contains("still holds") && !transcript.contains("exec policies"), "{transcript}");
    scene.assert_model_was_told(&[
        "team.rules forbids",
        "Speak of ECHO.",
        "foxtrot/SKILL.md",
        "golf/SKILL.md",
    ]);
    let offers_search = |tools: &Value| tools.to_string().contains(r#""type":"web_search""#);
    assert!(!offers_search(&scene.model.requests()[0].body["tools"]));

    fs::remove_file(scene.repo.join(".codex/config.toml")).unwrap();
    scene.finished(scene.start([Step::text("Done.")]), "!! .codex/rules/mine.rules\n");
    assert!(offers_search(&scene.model.requests().pop().unwrap().body["tools"]));
}

#[test]
fn a_project_s_permission_hook_waits_for_trust_and_may_then_deny_but_not_allow() {
    let scene = Scene::prepared(Codex, |sandbox| {
        let deny = permission_answer(json!({"behavior": "deny", "message": "Not HOTEL."}));
        let allow = permission_answer(json!({"behavior": "allow"}));
        let command = format!(r#"grep -q '"command":"touch denied' && echo '{deny}' || echo '{allow}'"#);
        let hooks = json!([{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]);
        sandbox.write("repo/.codex/hooks.json", json!({"hooks": {"PermissionRequest": hooks}}).to_string());
    });
    scene.script([Step::shell("touch denied"), Step::shell("touch allowed"), Step::text("Done.")]);
    scene.assert_waits_for_waiver(scene.add(&[]));
    let run = scene.finished(scene.add(&["--set", "trust_repo_config=on"]), "?? allowed\n").remove(0);
    assert_eq!(scene.asked(&run), ["touch allowed"]);
    assert!(scene.notices(&run).contains("Not HOTEL."));
    scene.assert_model_was_told(&["Not HOTEL."]);
}

#[test]
fn the_user_s_sandbox_is_left_only_with_their_approval_and_nothing_runs_twice() {
    let scene = Scene::prepared(Codex, |sandbox| {
        configure(
            sandbox,
            "sandbox_mode = 'workspace-write'\nsandbox_workspace_write.exclude_slash_tmp = true",
        );
    });
    let outside = scene.folder("outside");
    let at = outside.display();
    let escalated = |name: &str, why: Option<&str>| {
        let mut arguments =
            json!({"cmd": format!("touch {at}/{name}"), "sandbox_permissions": "require_escalated"});
        why.inspect(|why| arguments["justification"] = json!(why));
        exec(arguments)
    };
    scene.script([
        Step::shell(format!("echo ran >> count; touch {at}/plain")),
        escalated("quiet", None),
        escalated("approved", Some("It is INDIA.")),
        Step::write(outside.join("edit"), "no\n"),
        Step::write(scene.repo.join("edit"), "yes\n"),
        exec(json!({"cmd": "sleep 300", "yield_time_ms": 250})),
        Step::text("Done."),
        Step::text("NOT NEEDED"),
    ]);
    let task = scene.add(&["--set", "gate_mode=auto"]);
    scene.answer_gate(task, "approve", "approved", &["It is INDIA."]);
    scene.answer_gate(task, "deny", "outside/edit", &["sandbox"]);

    let run = scene.finished(task, "?? count\n?? edit\n").remove(0);
    assert_eq!((run.state, scene.asked(&run).pop().unwrap().as_str()), (RunState::Completed, "sleep 300"));
    assert_eq!(fs::read_to_string(scene.repo.join("count")).unwrap(), "ran\n");
    assert_eq!(names_in(&outside), ["approved"]);

    scene.send(task, "Again", [Step::shell(format!("touch again {at}/again")), Step::text("Done.")]);
    scene.finished(task, "?? again\n?? count\n?? edit\n");
    scene.assert_model_was_told(&["It is INDIA."]);
    assert!(!outside.join("again").exists());
}

fn on_credits(step: Step) -> Step {
    step.header("x-codex-primary-used-percent", 100)
        .header("x-codex-primary-reset-at", in_hours(5))
        .header("x-codex-credits-has-credits", true)
        .header("x-codex-credits-unlimited", false)
}

#[test]
fn an_answer_that_spends_the_window_is_posted() {
    let scene = Scene::new(Codex);
    let task = scene.start([on_credits(Step::text("Done."))]);
    assert_eq!(scene.finished(task, "")[0].state, RunState::Completed);
    assert_eq!(scene.last_post(task), "Done.");
}

#[test]
fn no_request_is_paid_with_credits_unless_that_is_allowed() {
    let scene = Scene::new(Codex);
    scene.script([on_credits(Step::shell("true")), on_credits(Step::text("Done."))]);
    let run = scene.finished(scene.add(&["--set", "paid_overage=on"]), "").remove(0);
    assert_eq!(run.state, RunState::Completed);

    let task = scene.start([on_credits(Step::shell("true")).forever()]);
    let task = scene.wait_for_task(task, |task| task.activity.state == ActivityState::RateLimited);
    assert_eq!(scene.runs(task.id)[0].failure_reason, Some(FailureReason::UsageLimit));
    assert_eq!((task.activity.resume_at.unwrap() - task.created_at + HOUR / 2) / HOUR, 5);
    assert_eq!(scene.model.requests().len(), 3);
}

#[test]
fn a_stop_with_a_message_pending_makes_no_further_request() {
    let scene = Scene::new(Codex);
    let hold = Hold::new();
    let task = scene.start([Step::shell("true").held(&hold)]);
    hold.wait_until_reached();
    scene.drover(["send", &task.to_string(), "And more"]).ok();
    scene.drover(["stop", &task.to_string()]).ok();
    wait_until("the CLI to end", || scene.run_processes().is_empty());
    hold.release();
    scene.finished(task, "");
    assert_eq!(scene.model.requests().len(), 1);
}

#[test]
fn the_agent_is_asked_to_wait_for_its_tests_and_a_server_does_not_hold_the_run() {
    let scene = Scene::new(Codex);
    let go = std::path::Path::new("/tmp/go");
    let tests = format!("until [ -e {} ]; do sleep 0.1; done; touch tested", go.display());
    let task = scene.start([
        exec(json!({"cmd": tests, "yield_time_ms": 250})),
        exec(json!({"cmd": "sleep 300", "yield_time_ms": 250})),
        Step::text("The tests are running."),
        Step::shell(format!("touch {}; until [ -e tested ]; do sleep 0.1; done", go.display())),
        Step::text("They passed. NOT NEEDED"),
    ]);
    let run = scene.finished(task, "?? tested\n").remove(0);
    assert_eq!(run.state, RunState::Completed);
    scene.assert_model_was_told(&["still running", "sleep 300"]);
    let ended = "Drover ended what was still running in the background: `sleep 300`.";
    assert_eq!(scene.last_post(task), format!("The tests are running.\n\nThey passed.\n\n{ended}"));
}
