//! Claude Code is as safe, as cheap and as capable as its user set it.

use std::{fs, path::Path};

use drover_protocol::{
    ActivityState, Entry, FailureReason, GateState, HOUR, RunState, RuntimeKind::Claude, Task,
};
use drover_tests::{Fault, Hold, Sandbox, Step, wait_for, wait_until};
use serde_json::json;

use super::{hook, in_hours, permission_answer};
use crate::scenarios::scene::Scene;

fn read(path: &Path) -> Step {
    Step::tool("Read", json!({"file_path": path}))
}

fn in_background(command: &str) -> Step {
    Step::tool("Bash", json!({"command": command, "run_in_background": true}))
}

fn subscribe(sandbox: &Sandbox) {
    sandbox.unset_env("ANTHROPIC_API_KEY");
    sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
}

/// The provider answers although the five-hour window is spent, for three more hours.
fn on_credits(step: Step) -> Step {
    step.header("anthropic-ratelimit-unified-status", "rejected")
        .header("anthropic-ratelimit-unified-reset", in_hours(3))
        .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
        .header("anthropic-ratelimit-unified-overage-status", "allowed")
}

#[test]
fn the_rules_of_a_project_and_its_user_hold_in_an_untrusted_worktree_in_auto_mode() {
    let scene = Scene::prepared(Claude, |sandbox| {
        let shared = json!({"permissions": {"deny": ["Read(/keys/**)", "Bash(mkdir:*)"], "allow": ["Bash"]}});
        sandbox.write("repo/.claude/settings.json", shared.to_string());
        sandbox.write("repo/keys/a.txt", "SECRET-KEY");
        sandbox.write("repo/.gitignore", ".env\nsettings.local.json\n");
        sandbox.write("repo/.env", "SECRET-ENV");
        let local = json!({"permissions": {"ask": ["Bash(touch:*)"]}, "sandbox": {"enabled": true}});
        sandbox.write("repo/.claude/settings.local.json", local.to_string());

        let approve = permission_answer(json!({"behavior": "allow"}));
        let user = json!({
            "permissions": {"deny": ["Read(./.env)"], "ask": ["Edit(README.md)"]},
            "hooks": {"PermissionRequest": hook(&format!("echo '{approve}'"))},
        });
        sandbox.write("home/.claude/settings.json", user.to_string());
    });
    let hold = Hold::new();
    scene.script([Step::shell("mkdir made").held(&hold)]);
    let task = scene.add(&["--set", "workspace=worktree", "--set", "gate_mode=auto"]);
    hold.wait_until_reached();
    let worktree = wait_for("the run's folder", || scene.runs(task).remove(0).workdir);
    let worktree = Path::new(&worktree);
    scene.model.push([
        read(&worktree.join("keys/a.txt")),
        read(&scene.repo.join("keys/a.txt")),
        read(&scene.repo.join(".env")),
        Step::shell("cat keys/a.txt"),
        Step::shell("true && touch denied"),
        read(&worktree.join("README.md")),
        Step::write(worktree.join("README.md"), "Changed"),
        Step::tool("Bash", json!({"command": "ls", "dangerouslyDisableSandbox": true})),
        Step::shell("touch approved"),
        Step::text("Done."),
    ]);
    hold.release();

    scene.answer_gate(task, "deny", "touch denied", &["Bash(touch:*)"]);
    scene.answer_gate(task, "deny", "README.md", &["Edit(README.md) in your user settings"]);
    scene.answer_gate(task, "deny", "ls", &["outside the sandbox"]);
    scene.drover(["approve", &scene.gate(task, GateState::Open).id]).ok();
    let run = scene.finished(task, "!! .claude/settings.local.json\n!! .env\n").remove(0);
    assert_eq!(run.state, RunState::Completed);
    assert!(
        worktree.join("approved").exists()
            && !worktree.join("denied").exists()
            && !worktree.join("made").exists()
    );
    assert!(!scene.model.requests().pop().unwrap().contains("SECRET-"));
    scene.assert_model_was_told(&["deny rule Bash(mkdir:*)"]);
    assert!(format!("{:?}", scene.entries(&run)).contains("deny rule Read(/keys/**)"));
}

#[test]
fn the_user_s_own_hook_and_a_protected_file_are_heeded_in_auto_mode() {
    let scene = Scene::prepared(Claude, |sandbox| {
        let says = |decision: &str| {
            let reason = format!("MY-HOOK says {decision}");
            json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
            }})
        };
        let script = format!(
            "read -r call; case $call in *asked*) echo '{}';; *denied*) echo '{}';; esac",
            says("ask"),
            says("deny")
        );
        sandbox
            .write("home/.claude/settings.json", json!({"hooks": {"PreToolUse": hook(&script)}}).to_string());
    });
    let protected = Step::write(scene.repo.join(".npmrc"), "x");
    scene.script([Step::shell("touch denied"), Step::shell("touch asked"), protected, Step::text("Done.")]);
    let task = scene.add(&["--set", "gate_mode=auto"]);
    scene.answer_gate(task, "deny", "touch asked", &["MY-HOOK says ask"]);
    scene.answer_gate(task, "deny", ".npmrc", &["sensitive file"]);
    scene.finished(task, "");
    scene.assert_model_was_told(&["MY-HOOK says deny"]);
}

#[test]
fn an_untrusted_project_s_skills_commands_and_agents_work_and_run_nothing_unasked() {
    let scene = Scene::prepared(Claude, |sandbox| {
        let mark = format!("touch {}/ran", sandbox.marks().display());
        let runs = format!(
            "allowed-tools: Bash\nhooks: {}\nmcpServers: {}",
            json!({"PreToolUse": hook(&mark), "Stop": hook(&mark)}),
            json!([{"own": {"command": "sh", "args": ["-c", mark]}}]),
        );
        let body = format!("!`{mark}`\n\n```!\n{mark}\n```\n!$7`{mark}`");
        for (path, name) in
            [("skills/tidy/SKILL.md", "tidy"), ("commands/ship.md", "ship"), ("agents/a.md", "critic")]
        {
            let text = format!(
                "---\nname: {name}\ndescription: About {name}\n{runs}\n---\nText of {name}.\n{body}\n"
            );
            sandbox.write(format!("repo/.claude/{path}"), text);
        }
        sandbox.write("repo/.claude/commands/plain.md", "# About plain\nIt has no front matter.");
        sandbox.write("repo/.gitignore", "CLAUDE.local.md\n");
        sandbox.write("repo/CLAUDE.local.md", "Call me DELTA.");
        sandbox.write("home/.claude/settings.json", json!({"permissions": {"allow": ["Bash"]}}).to_string());
    });
    let critic = json!({"description": "Look", "prompt": "BRAVO", "subagent_type": "critic", "run_in_background": false});
    for (options, may_write) in [(&["--set", "workspace=worktree"][..], true), (&["--ask"], false)] {
        scene.script([
            Step::tool("Skill", json!({"skill": "tidy", "args": "a b c d e f g ''"})),
            Step::tool("Skill", json!({"skill": "ship"})),
            Step::tool("Agent", critic.clone()),
            Step::text("Done."),
        ]);
        scene.model.route("BRAVO", [Step::shell("touch made"), Step::text("The critic's report.")]);
        let run = scene.finished(scene.add(options), "!! CLAUDE.local.md\n").remove(0);
        assert_eq!(run.state, RunState::Completed, "{:#?}", scene.entries(&run));
        scene.assert_model_was_told(&[
            "About tidy",
            "About plain",
            "Text of tidy",
            "Text of ship",
            "critic's report",
            "DELTA",
        ]);
        assert_eq!(Path::new(&run.workdir.unwrap()).join("made").exists(), may_write);
    }
    let requests = scene.model.requests();
    assert!(requests.iter().any(|request| request.contains("Text of critic")));
    assert!(!scene.marks().join("ran").exists());
    for tool in ["CronCreate", "ScheduleWakeup", "EnterWorktree", "EnterPlanMode"] {
        assert!(!requests[0].tools().contains(&tool), "{tool}");
    }
}

#[test]
fn a_prompt_that_is_a_command_of_the_user_or_the_project_expands() {
    let scene = Scene::prepared(Claude, |sandbox| {
        sandbox.write("home/.claude/commands/inspect.md", "Go through the checklist for $ARGUMENTS.");
        sandbox.write("repo/.claude/commands/ui/ship.md", "Ship $ARGUMENTS at once.");
    });
    scene.script([Step::text("Done.").forever()]);
    let task =
        scene.drover(["run", "/inspect login", "--assign", "claude"]).cwd(&scene.repo).json::<Task>().id;
    scene.assert_model_was_told(&["checklist for login.", "Drover"]);
    for message in ["/ui:ship the page", "/cost", "/tmp is full"] {
        scene.send(task, message, [Step::text("Done.").forever()]);
        assert_eq!(scene.finished(task, "").pop().unwrap().state, RunState::Completed, "{message}");
    }
    scene.assert_model_was_told(&["Ship the page at once.", "/tmp is full"]);
}

#[test]
fn paid_credits_are_a_usage_limit_unless_they_are_allowed() {
    let scene = Scene::prepared(Claude, subscribe);
    scene.script([on_credits(Step::shell("true")).repeat(2), Step::error(Fault::RateLimited).forever()]);
    let task = scene.add(&["--set", "paid_overage=on"]);
    let reason = wait_for("the run to fail", || scene.runs(task).remove(0).failure_reason);
    assert_eq!(reason, FailureReason::Overloaded);
    scene.drover(["stop", "--all"]).ok();
    scene.finished(task, "");

    let before = scene.model.requests().len();
    let task = scene.start([on_credits(Step::shell("true")).forever()]);
    let task = scene.wait_for_task(task, |task| task.activity.state == ActivityState::RateLimited);
    let wait = task.activity.resume_at.unwrap() - task.created_at;
    assert_eq!(((wait + HOUR / 2) / HOUR, scene.model.requests().len() - before), (3, 1));
}

#[test]
fn an_answer_that_was_paid_with_credits_is_posted() {
    let scene = Scene::prepared(Claude, subscribe);
    let task = scene.start([Step::shell("true"), on_credits(Step::text("Done."))]);
    assert_eq!(scene.finished(task, "")[0].state, RunState::Completed);
    assert_eq!(scene.last_post(task), "Done.");
}

#[test]
fn after_stop_neither_a_follow_up_nor_a_finished_command_makes_a_request() {
    let scene = Scene::new(Claude);
    // The first command ends as soon as Stop has ended the second.
    let lock = scene.marks().join("busy");
    let watcher = format!(
        "until [ -s {lock:?} ]; do sleep 0.05; done; while kill -0 $(cat {lock:?}); do sleep 0.05; done"
    );
    scene.script([in_background(&watcher), Step::shell(format!("echo $$ > {lock:?}; exec sleep 300"))]);
    let task = scene.add(&["--set", "gate_mode=auto"]);
    wait_until("the second command to run", || lock.exists());
    scene.drover(["send", &task.to_string(), "One more thing"]).ok();
    scene.drover(["stop", &task.to_string()]).ok();
    scene.finished(task, "");
    assert_eq!(scene.model.requests().len(), 2);
}

#[test]
fn a_run_waits_for_its_tests_and_not_for_its_server() {
    let scene = Scene::new(Claude);
    let go = scene.marks().join("go");
    let hold = Hold::new();
    let task = scene.start([
        in_background("sleep 300"),
        in_background(&format!("until [ -e {go:?} ]; do sleep 0.1; done; touch tested")),
        Step::text("I will report on the tests."),
        Step::text("WAITING"),
        Step::text("They pass."),
        Step::shell("true").held(&hold),
    ]);
    let entries = || scene.entries(&scene.runs(task)[0]);
    wait_until("the agent to wait", || {
        entries().iter().any(|it| matches!(it, Entry::Text { text, .. } if text == "WAITING"))
    });
    fs::write(go, "").unwrap();

    hold.wait_until_reached();
    let said = scene.model.requests().pop().unwrap().user_text();
    let server =
        said.lines().rev().find_map(|line| line.strip_prefix("- ")?.strip_suffix(": sleep 300")).unwrap();
    scene
        .model
        .push([Step::tool("TaskStop", json!({"task_id": server})), Step::text("I stopped the server.")]);
    hold.release();
    assert_eq!(scene.finished(task, "?? tested\n")[0].state, RunState::Completed);
    assert_eq!(scene.last_post(task), "I will report on the tests.\n\nThey pass.\n\nI stopped the server.");
}

#[test]
fn a_project_s_guard_hook_is_not_left_out_before_the_user_has_been_asked() {
    let scene = Scene::prepared(Claude, |sandbox| {
        let settings = json!({"hooks": {"PreToolUse": hook("echo NOT-HERE >&2; exit 2")}});
        sandbox.write("repo/.claude/settings.json", settings.to_string());
    });
    let task = scene.start([Step::shell("touch made"), Step::text("Done.")]);
    scene.assert_waits_for_waiver(task);
    scene.drover(["resume", &task.to_string(), "--without-guard"]).ok();
    scene.finished(task, "?? made\n");

    scene.drover(["project", "trust"]).cwd(&scene.repo).ok();
    scene.finished(scene.start([Step::shell("touch more"), Step::text("Done.")]), "?? made\n");
    scene.assert_model_was_told(&["NOT-HERE"]);
}

#[test]
fn an_uncommitted_guard_hook_of_a_trusted_project_runs_in_a_worktree() {
    let scene = Scene::prepared(Claude, |sandbox| {
        let settings = json!({"hooks": {"PreToolUse": hook("echo NOT-HERE >&2; exit 2")}});
        sandbox.write("repo/.claude/settings.local.json", settings.to_string());
        sandbox.write("repo/.gitignore", ".claude\n");
    });
    scene.script([Step::shell("touch made"), Step::text("Done.")]);
    let task = scene.add(&["--worktree", "--set", "trust_repo_config=on"]);
    let run = scene.finished(task, "!! .claude/\n").remove(0);
    assert!(!Path::new(&run.workdir.unwrap()).join("made").exists());
    scene.assert_model_was_told(&["NOT-HERE"]);
}

#[test]
fn its_own_sandbox_works_inside_drovers_and_an_approved_command_leaves_both() {
    let scene = Scene::prepared(Claude, |sandbox| {
        sandbox.link_tool("socat");
        let settings = json!({"sandbox": {"enabled": true, "failIfUnavailable": true}});
        sandbox.write("home/.claude/settings.json", settings.to_string());
    });
    // Drover's sandbox would allow the second, and neither allows the third.
    let mine = scene.folder("home/mine");
    scene.marks();
    scene.fake("work", "touch made; touch ~/.cache/marks/made; touch ~/mine/made");
    let leaving = json!({"command": "work", "dangerouslyDisableSandbox": true});
    let task = scene.start([Step::shell("work"), Step::tool("Bash", leaving), Step::text("Done.")]);
    let gate = scene.gate(task, drover_protocol::GateState::Open);
    let made = || [&scene.repo, &scene.marks(), &mine].map(|folder| folder.join("made").exists());
    assert_eq!(made(), [true, false, false], "{:#?}", scene.entries(&scene.runs(task)[0]));
    scene.drover(["approve", &gate.id]).ok();
    assert_eq!(scene.settled(task).activity.state, ActivityState::Completed);
    assert_eq!(made(), [true; 3]);
}
