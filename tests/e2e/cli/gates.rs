//! Deciding gates, and the rules and trust around them, with one command each.

use drover_protocol::{ActivityState, Gate, GateRule, GateState, InboxItem, InboxKind, RuleEffect, Task};
use drover_tests::{Sandbox, kill};
use serde_json::{Value, json};

use crate::runs::stage::{self, add, add_in, assert_has, completes, fake_registry, gated, scripted};

#[test]
fn away_from_a_terminal_run_exits_3_and_every_view_names_the_commands() {
    let sandbox = scripted();
    let published = fake_registry(&sandbox);

    let run = stage::run(&sandbox, &["run npm  publish --tag 'a b'"]).stdin("y\ny\n").output().exited(3);

    let gates: Value = sandbox.drover(["gates"]).json();
    super::assert_fields(&gates, "0/id 0/task 0/run");
    assert_eq!(gates[0]["action"], "npm  publish --tag 'a b'");
    let id = &gates[0]["id"].as_str().unwrap()[..8];
    let (approve, deny) = (format!("drover approve {id}"), format!("drover deny {id}"));
    assert_has(&run.stdout, &["gated", "npm publish", &approve, &deny]);
    for (view, code) in
        [("status", 0), ("status 1", 0), ("report 1", 0), ("inbox", 0), ("gates", 0), ("wait 1", 3)]
    {
        let output = sandbox.drover(view.split(' ')).output().exited(code);
        assert_has(&output.stdout, &["publish", &approve, &deny]);
    }
    assert_eq!(published(), "");

    assert_eq!(sandbox.drover(["approve", &id.to_uppercase()]).json::<Gate>().state, GateState::Approved);
    completes(&sandbox, 1);
    assert_has(&sandbox.drover(["approve", id]).refused(), &["already been approved"]);
    assert_eq!(published(), "publish --tag a b\n");
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["\nDrover  ", "with your approval", "npm  publish"]);
}

#[test]
fn a_denial_keeps_its_note_and_a_stop_withdraws_the_gate() {
    let sandbox = scripted();
    let published = fake_registry(&sandbox);
    let task = add(&sandbox, &["run npm publish one", "run npm publish two"]);

    let denied: Gate = sandbox.drover(["deny", &gated(&sandbox, task).id, "--note", "- Not today"]).json();
    assert_eq!((denied.state, denied.note.as_deref()), (GateState::Denied, Some("- Not today")));
    let second = gated(&sandbox, task);
    sandbox.drover(["stop", "1"]).ok();

    assert_has(&sandbox.drover(["approve", &second.id]).refused(), &["withdrawn", "drover gates"]);
    assert_has(&sandbox.drover(["inbox"]).ok(), &["Nothing needs you."]);
    assert_eq!(published(), "");
}

#[test]
fn a_gate_outlives_its_agent_and_the_engine_and_its_approval_resumes_the_work() {
    let sandbox = Sandbox::with(&[]);
    let published = fake_registry(&sandbox);
    stage::add_recording_agent(&sandbox, "actor", json!([["run npm publish"]]));
    let gate = gated(&sandbox, add(&sandbox, &[]));

    let agent = sandbox
        .run_processes()
        .into_iter()
        .find(|process| process.command.contains("scripted-agent") && !process.command.contains("keeper"));
    kill(agent.unwrap().pid);
    sandbox.wait_for_task(1, |task| task.activity.reason.code() == "parked");
    sandbox.drover(["shutdown"]).ok();
    assert_has(&sandbox.drover(["gates"]).ok(), &["npm publish", "parked"]);
    assert_eq!(published(), "");

    sandbox.drover(["approve", &gate.id]).ok();
    completes(&sandbox, 1);
    assert_eq!((published().as_str(), sandbox.runs(1).len()), ("publish\n", 2));
}

#[test]
fn always_holds_in_one_project_until_its_rule_is_removed() {
    let sandbox = scripted();
    let published = fake_registry(&sandbox);
    let publish = |folder| add_in(&sandbox, &sandbox.folder(folder), &["run npm publish"]);

    let gate = gated(&sandbox, publish("here"));
    assert_has(&sandbox.drover(["approve", &gate.id, "--always"]).ok(), &["here allows `npm publish`"]);
    completes(&sandbox, publish("here"));
    gated(&sandbox, publish("there"));

    let rules: Vec<GateRule> = sandbox.drover(["rule", "list"]).json();
    sandbox.drover(["rule", "remove", &rules[0].id.to_string()]).ok();
    gated(&sandbox, publish("here"));
    assert_eq!(published(), "publish\npublish\n");
}

#[test]
fn a_rule_is_for_the_project_around_unless_told_otherwise() {
    let sandbox = scripted();
    let ask = || sandbox.drover(["rule", "add", "ASK", "touch *"]);
    assert_has(&ask().refused(), &["in no project", "--global"]);
    assert_has(
        &sandbox.drover(["rule", "add", "allow", "echo 'a", "--global"]).refused(),
        &["unclosed quote"],
    );
    sandbox.drover(["project", "add"]).arg(sandbox.folder("app")).ok();

    let rule: GateRule = ask().cwd(sandbox.folder("app/src")).json();

    assert_eq!((rule.effect, rule.project.as_deref()), (RuleEffect::Ask, Some("app")));
    completes(&sandbox, add(&sandbox, &["run touch made"]));
    assert_eq!(ask().arg("--global").json::<GateRule>().project, None);
    assert_eq!(gated(&sandbox, add(&sandbox, &["run touch made"])).action, "touch made");
}

#[test]
fn a_gate_spells_out_what_a_terminal_would_hide() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(
        &sandbox,
        "actor",
        json!([["run echo '\u{1b}]0;'; npm publish; echo '\u{7}'"]]),
    );
    gated(&sandbox, add(&sandbox, &[]));

    assert_has(&sandbox.drover(["gates"]).ok(), &[r"echo '\u{1b}]0;'; npm publish; echo '\u{7}'"]);
    assert_has(&sandbox.drover(["inbox"]).ok(), &["drover gates T-1, then"]);
}

#[test]
fn away_from_a_terminal_a_repository_stays_untrusted_until_the_user_says() {
    let sandbox = scripted();
    sandbox.write("project/.mcp.json", "{}");
    sandbox
        .write("project/.claude/settings.json", r#"{"permissions": {"allow": [], "deny": ["Read(.env)"]}}"#);
    sandbox.write("project/.claude/settings.local.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    let asked = || {
        sandbox.drover(["inbox"]).json::<Vec<InboxItem>>().iter().any(|item| item.kind == InboxKind::Trust)
    };
    let trust = || sandbox.drover(["config", "get", "trust_repo_config", "--project", "project"]).ok();

    let run = stage::run(&sandbox, &[]).stdin("y\n").output().exited(0);

    assert_has(&run.stderr, &["(.claude/settings.local.json, .mcp.json)", "drover project trust project"]);
    assert!(asked());
    sandbox.drover(["project", "trust"]).cwd(sandbox.folder("project/src")).ok();
    assert_eq!((asked(), trust().as_str()), (false, "on\n"));
    sandbox.drover(["project", "distrust", "PROJECT"]).ok();
    assert_eq!((asked(), trust().as_str()), (false, "off\n"));
}

#[test]
fn pause_all_lets_the_runs_finish_and_starts_no_other() {
    let sandbox = scripted();
    let folder = sandbox.folder("project");
    stage::running(&sandbox, add_in(&sandbox, &folder, &["wait go"]));
    add_in(&sandbox, &folder, &[]);

    assert_eq!(sandbox.drover(["pause", "--all"]).json::<Vec<Task>>().len(), 2);

    sandbox.write("project/go", "");
    assert_eq!([1, 2].map(|task| sandbox.settled(task).activity.state), [ActivityState::Paused; 2]);
    assert!(sandbox.runs(2).iter().all(|run| run.started_at.is_none()));
}
