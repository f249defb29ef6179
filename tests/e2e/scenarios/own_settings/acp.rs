//! Gemini CLI, OpenCode and Copilot CLI are as safe, as cheap and as capable as their user has set them.

use std::fs;

use drover_protocol::{
    Canceller, FailureReason, GateState, Run, RunState,
    RuntimeKind::{Copilot, Gemini, Opencode},
    Task, TaskId,
};
use drover_tests::{Hold, Sandbox, Step, wait_until};
use serde_json::{Value, json};

use super::names_in;
use crate::scenarios::scene::Scene;

/// Adds to a JSON file in HOME.
fn set(sandbox: &Sandbox, file: &str, pointer: &str, value: Value) {
    let path = sandbox.home().join(file);
    let mut settings = fs::read_to_string(&path).map_or(json!({}), |text| text.parse().unwrap());
    *pointer.split('/').fold(&mut settings, |inner, key| &mut inner[key]) = value;
    sandbox.write(path, settings.to_string());
}

/// Starts a task in a worktree, in the mode in which Drover itself asks about nothing.
fn start_unattended(scene: &Scene, steps: impl IntoIterator<Item = Step>) -> TaskId {
    scene.script(steps);
    scene.add(&["--worktree", "--set", "gate_mode=auto"])
}

/// The one run of a task, which has completed with this answer.
#[track_caller]
fn answered(scene: &Scene, task: TaskId, git_status: &str, answer: &str) -> Run {
    let run = scene.finished(task, git_status).remove(0);
    assert_eq!(run.state, RunState::Completed, "{run:#?} {:#?}", scene.entries(&run));
    assert_eq!(scene.texts(&run).pop().as_deref(), Some(answer));
    run
}

/// Programs that leave a mark when they are run.
fn add_programs(sandbox: &Sandbox, names: &[&str]) {
    for name in names {
        sandbox.fake(name, &format!("touch {:?}", sandbox.marks().join(name)));
    }
}

#[test]
fn gemini_keeps_the_rules_of_the_user_and_of_an_untrusted_checkout() {
    let rule = |prefix: &str, decision: &str| {
        format!(
            "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = '{prefix}'\ndecision = '{decision}'\npriority = 100\n"
        )
    };
    let scene = Scene::prepared(Gemini, |sandbox| {
        add_programs(sandbox, &["wipe", "ship", "purge", "burn"]);
        sandbox.write("home/.gemini/policies/mine.toml", rule("wipe", "deny") + &rule("ship", "ask_user"));
        let admin = sandbox.write("home/admin.toml", rule("burn", "deny"));
        set(sandbox, ".gemini/settings.json", "adminPolicyPaths", json!([admin]));
        set(sandbox, ".gemini/settings.json", "general/defaultApprovalMode", json!("auto_edit"));
        sandbox.write("repo/.gitignore", ".gemini/settings.json\n.geminiignore\n");
        sandbox
            .write("repo/.gemini/settings.json", r#"{"tools": {"exclude": ["run_shell_command(purge)"]}}"#);
        sandbox
            .write("repo/.gemini/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nECHO\n");
        sandbox.write("repo/.geminiignore", "*.key\n");
        sandbox.write("repo/pay.key", "FOXTROT");
    });
    let task = start_unattended(
        &scene,
        [
            Step::shell("true && wipe all").and(Step::shell("purge")).and(Step::shell("env A=1 burn")),
            Step::tool("read_file", json!({"file_path": "pay.key"})),
            Step::tool("activate_skill", json!({"name": "tidy"})),
            Step::write("new.txt", "new\n"),
            Step::shell("cd . && ship it"),
            Step::text("Shipped."),
        ],
    );
    scene.answer_gate(task, "approve", "ship it", &["run_shell_command(ship)", "mine.toml"]);
    let run = answered(&scene, task, "!! .gemini/settings.json\n!! .geminiignore\n", "Shipped.");
    assert_eq!(names_in(&scene.marks()), ["ship"]);
    scene.assert_model_was_told(&["mine.toml", "tools.exclude", "admin.toml", "`*.key`", "ECHO"]);
    assert_eq!(scene.asked(&run).len(), 2, "the edit and the last command");
    let request = scene.model.requests().pop().unwrap();
    assert!(!request.contains("FOXTROT") && !request.tools().contains(&"enter_plan_mode"));
    assert!(request.tools().contains(&"mcp_drover_post"));
}

#[test]
fn opencode_keeps_the_rules_of_the_user_and_of_an_untrusted_checkout() {
    let scene = Scene::prepared(Opencode, |sandbox| {
        add_programs(sandbox, &["wipe", "ship", "purge"]);
        let file = ".config/opencode/opencode.json";
        set(sandbox, file, "permission/bash", json!({"wipe *": "deny", "wipe nothing": "allow"}));
        set(sandbox, file, "tools/webfetch", json!(false));
        set(sandbox, file, "default_agent", json!("careful"));
        let agent = "---\ndescription: Careful: very\npermission:\n  bash:\n    \"ship *\": ask\n---\nYou are GOLF.\n";
        sandbox.write("home/.config/opencode/agents/careful.md", agent);
        set(sandbox, file, "skills/paths", json!(["~/my-skills"]));
        sandbox.write("home/my-skills/mine/SKILL.md", "---\nname: mine\ndescription: INDIA\n---\nText\n");
        sandbox.write("home/notes.txt", "HOTEL");
        sandbox.write("repo/.gitignore", "opencode.jsonc\n");
        let project = r#"{"permission": {"bash": {"ship *": "allow", "purge *": "deny"}}} // Mine"#;
        sandbox.write("repo/opencode.jsonc", project);
        sandbox.write(
            "repo/.opencode/skills/tidy/SKILL.md",
            "---\nname: tidy\ndescription: Tidies\n---\nECHO\n",
        );
        sandbox.write("repo/.env", "FOXTROT");
    });
    let task = start_unattended(
        &scene,
        [
            Step::shell("true && wipe all"),
            Step::shell("purge"),
            Step::tool("skill", json!({"name": "tidy"})).and(Step::tool("todowrite", json!({"todos": []}))),
            Step::tool("read", json!({"filePath": "README.md"})),
            Step::tool("read", json!({"filePath": ".env"})),
            Step::tool("read", json!({"filePath": scene.home().join("notes.txt")})),
            Step::shell("cd . && ship it"),
            Step::text("Shipped."),
        ],
    );
    scene.answer_gate(task, "approve", ".env", &["`read: *.env`"]);
    scene.answer_gate(task, "approve", "notes.txt", &["external_directory"]);
    scene.answer_gate(task, "approve", "ship it", &["`bash: ship *`", "careful.md"]);
    answered(&scene, task, "!! opencode.jsonc\n", "Shipped.");
    assert_eq!(names_in(&scene.marks()), ["ship"]);
    scene.assert_model_was_told(&["INDIA", "wipe *", "purge *", "ECHO", "FOXTROT", "GOLF", "HOTEL"]);
    assert!(!scene.model.requests().pop().unwrap().tools().contains(&"webfetch"));
}

#[test]
fn copilot_keeps_the_denied_addresses_of_the_user_and_of_an_untrusted_checkout() {
    let scene = Scene::prepared(Copilot, |sandbox| {
        add_programs(sandbox, &["curl", "wget", "http"]);
        set(sandbox, ".copilot/settings.json", "deniedUrls", json!(["*.user.invalid"]));
        sandbox.write("repo/.gitignore", "settings.local.json\n");
        sandbox.write("repo/.github/copilot/settings.local.json", r#"{"deniedUrls": ["project.invalid"]}"#);
        sandbox
            .write("repo/.github/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: ECHO\n---\nTidy.\n");
        sandbox.write(
            "repo/.github/agents/critic.agent.md",
            "---\nname: critic\ndescription: GOLF\n---\nJudge.\n",
        );
    });
    let commands =
        ["curl https://a.user.invalid/x", "wget https://project.invalid", "http https://other.invalid"];
    let task =
        start_unattended(&scene, commands.map(Step::shell).into_iter().chain([Step::text("Fetched.")]));
    answered(&scene, task, "!! .github/copilot/\n", "Fetched.");
    assert_eq!(names_in(&scene.marks()), ["http"]);
    scene.assert_model_was_told(&["`*.user.invalid`", "settings.local.json", "ECHO", "GOLF"]);
}

#[test]
fn a_slash_command_expands_and_the_model_still_gets_the_brief() {
    for (kind, file, text) in [
        (Gemini, "repo/.gemini/commands/inspect.toml", "prompt = 'Check {{args}} twice.'"),
        (
            Opencode,
            "home/.config/opencode/commands/inspect.md",
            "---\nsubtask: true\n---\nCheck $ARGUMENTS twice.",
        ),
        (Copilot, "repo/.claude/commands/inspect.md", "Check $ARGUMENTS twice."),
    ] {
        let scene = Scene::prepared(kind, |sandbox| drop(sandbox.write(file, text)));
        scene
            .drover(["agent", "add", "india", "--runtime", kind.code(), "--instructions", "Answer as INDIA."])
            .ok();
        scene.script([Step::text("Checked.")]);
        let task: Task = scene.drover(["run", "/inspect login", "--agent", "india"]).cwd(&scene.repo).json();
        answered(&scene, task.id, "", "Checked.");
        scene.assert_model_was_told(&["Check login twice.", "Answer as INDIA."]);
    }
}

#[test]
fn gemini_s_cached_calls_count_under_their_real_model_at_a_cap_and_its_loop_is_named() {
    let scene = Scene::prepared(Gemini, |sandbox| set(sandbox, ".gemini/settings.json", "model", json!({})));
    scene.script((0..20).map(|step| Step::shell(format!("echo {step}")).usage(10_000, 500, 90_000, 0)));
    let task = scene.settled(scene.add(&["--set", "max_spend_usd=0.2"]));
    let run = scene.runs(task.id).remove(0);
    assert_eq!((run.cancelled_by, run.tokens), (Some(Canceller::Cap), scene.model.served()), "{run:#?}");
    let models: Vec<_> = run.models.iter().map(|used| used.model.as_str()).collect();
    assert_eq!(models, [scene.model.requests()[0].model()]);
    assert!(run.spend.cost_usd >= 0.2 && !run.spend.cost_guessed, "{run:#?}");

    let looping = scene.settled(scene.start([Step::shell("true").forever()]));
    assert_eq!(scene.runs(looping.id)[0].failure_reason, Some(FailureReason::AgentLooping));
}

#[test]
fn opencode_counts_every_call_of_a_model_with_no_cost_and_works_behind_a_proxy() {
    let scene = Scene::prepared(Opencode, |sandbox| {
        let file = ".config/opencode/opencode.json";
        set(sandbox, file, "provider/standin/models/m1/cost", json!({"input": 0, "output": 0}));
        // The stand-in answers as a proxy too, and serves nothing but the model.
        set(sandbox, file, "provider/standin/options/baseURL", json!("http://models.invalid/v1"));
        for name in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
            sandbox.set_env(name, sandbox.model.url());
        }
        sandbox.set_env("NO_PROXY", "intranet.invalid");
    });
    let steps = [Step::shell("echo $no_proxy").usage(1000, 10, 500, 0).repeat(2), Step::text("Done.")];
    let task = scene.start(steps);
    assert_eq!(answered(&scene, task, "", "Done.").tokens, scene.model.served());
    scene.assert_model_was_told(&["intranet.invalid"]);

    scene.script([Step::shell("true").usage(10_000, 10, 0, 0).forever()]);
    scene.drover(["config", "set", "max_tokens", "15000"]).ok();
    let capped = scene.runs(scene.settled(scene.add(&[])).id).remove(0);
    assert_eq!(capped.cancelled_by, Some(Canceller::Cap), "{capped:#?}");
}

/// The answer that is on its way asks for a tool that needs no gate, and a denial's note may still be due.
#[test]
fn after_a_stop_the_model_is_asked_nothing_more() {
    for kind in [Gemini, Opencode, Copilot] {
        let scene = Scene::new(kind);
        let hold = Hold::new();
        let search = Step::tool("glob", json!({"pattern": "*.md"}));
        let task = scene.start([Step::shell("git push"), search.clone().held(&hold), search.forever()]);
        scene.drover(["deny", &scene.gate(task, GateState::Open).id, "--note", "Not now."]).ok();
        hold.wait_until_reached();
        // The command returns only when the run has ended.
        let stop = scene.drover(["stop", &task.to_string()]).spawn();
        wait_until("the stop to arrive", || {
            scene.runs(task).iter().all(|run| run.stopping || run.state.is_final())
        });
        hold.release();
        stop.finish().exited(0);
        assert_eq!(scene.finished(task, "")[0].state, RunState::Cancelled, "{kind}");
        assert_eq!(scene.model.requests().len(), 2, "{kind}");
    }
}
