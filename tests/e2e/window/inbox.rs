//! Needs you, and the gate dialog.

use std::fs;

use drover_protocol::{ActivityState, TaskStatus};
use drover_tests::wait_until;
use serde_json::json;

use super::{outside::repo_with_remote, *};
use crate::runs::stage;

fn item(kind: &str) -> String {
    format!("main li[data-kind={kind}]")
}

#[test]
fn questions_trust_and_reviews_are_settled_in_place() {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("shop");
    sandbox.write("shop/.mcp.json", r#"{"mcpServers": {}}"#);
    let _daemon = sandbox.daemon();
    let ask = |question: &str, blocking| {
        format!("call ask_user {}", json!({"question": question, "blocking": blocking}))
    };
    let turns = json!([[ask("Is <u>teal</u> fine?", false), ask("Which port?", true)], []]);
    stage::add_recording_agent(&sandbox, "actor", turns);
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    sandbox.drover(["task", "add", "Serve the shop", "--assign", "actor"]).cwd(&repo).ok();
    sandbox.wait_for_task("T-1", |task| task.activity.state == ActivityState::AwaitingUser);

    let window = open(&sandbox);
    window.wait_for(named("Needs you 3").within("nav"));
    window.wait_for(text("Is <u>teal</u> fine?").within(&item("notice")));
    window.wait_for(text(".mcp.json").within(&item("trust")));
    window.type_into(named("Your answer").within(&item("question")), "Port 81");
    window.click(named("Trust").within(&item("trust")));
    window.wait_for(named("Needs you 2").within("nav"));
    assert_eq!(sandbox.drover(["config", "get", "trust_repo_config", "--project", "shop"]).ok().trim(), "on");

    window.click(named("Serve the shop"));
    window.click(named("Dismiss").within(THREAD));
    window.wait_for(named("Needs you 1").within("nav"));
    window.click(named("Needs you").within(HEADER));
    enter(&window, named("Your answer"), "81");
    window.click(named("Mark done").within(&item("review")));
    window.wait_for(text("Nothing needs you"));
    assert!(stage::prompts(&sandbox, "actor")[1].contains("Port 8181"), "the draft was lost");
    assert_eq!(sandbox.task("T-1").status, TaskStatus::Done);
}

#[test]
fn gates_are_denied_approved_and_withdrawn_and_rules_are_kept_in_settings() {
    let sandbox = Sandbox::with(&[]);
    let (repo, remote) = repo_with_remote(&sandbox);
    let _daemon = sandbox.daemon();
    let push = |branch: &str| format!("run git push origin main:{branch}");
    let turns =
        json!([[push("denied")], [push("once"), push("always")], [push("always"), "run touch ruled"]]);
    stage::add_recording_agent(&sandbox, "actor", turns);
    let window = open(&sandbox);
    window.click(named("Settings").within("nav"));
    enter(&window, named("Rule"), "touch *");
    window.wait_for(named("Remove touch *"));

    // A gate that opens takes nothing from what is being typed.
    window.type_into(named("Rule"), "make ");
    stage::add_in(&sandbox, &repo, &[]);
    window.wait_for(named("Needs you 1").within("nav"));
    window.press(&["x"]);
    assert_eq!(window.property(named("Rule"), "value"), "make x");

    window.click(named("Needs you").within("nav"));
    window.click(named("Deny…"));
    window.wait_for_script("return document.activeElement.ariaLabel === 'Note'");
    window.type_into(named("Note"), "Use another branch");
    window.click(named("Deny with this note"));
    window.wait_until_gone(css(DIALOG));
    window.wait_for(text("main:once").within(&item("gate")));
    assert!(stage::prompts(&sandbox, "actor")[1].contains("Use another branch"));

    window.click(named("Approve").within(&item("gate")));
    window.wait_for(text("main:always").within(&item("gate")));
    window.click(named("Review…"));
    window.click(named("Always allow here"));
    window.wait_until_gone(css(DIALOG));
    stage::completes(&sandbox, "T-1");
    assert_eq!(sandbox.git(&remote, ["branch"]).split_whitespace().collect::<Vec<_>>(), ["always", "once"]);

    sandbox.drover(["send", "T-1", "Again"]).ok();
    window.wait_for(text("touch ruled").within(&item("gate")));
    window.click(named("A task"));
    window.wait_for(text("Waiting for you").within("[aria-label='Live output']"));
    window.click(named("Review…").within(BANNER));
    window.wait_for(text("touch ruled").within(DIALOG));
    sandbox.drover(["stop", "T-1"]).ok();
    window.wait_until_gone(css(DIALOG));
    assert!(!repo.join("ruled").exists());

    window.click(named("Settings").within("nav"));
    // What loads above the button would move it from under the click.
    for setting in ["Runs at a time", "When to ask"] {
        window.wait_for(named(setting));
    }
    window.click(named("Remove touch *"));
    window.wait_until_gone(named("Remove touch *"));
    window.wait_for(text("git push origin").within("[aria-label='Gate rules']"));
    let entry = sandbox.home().join(".config/autostart/Drover.desktop");
    window.click(named("Start at login"));
    wait_until("the login item", || {
        fs::read_to_string(&entry).is_ok_and(|text| text.contains("drover-desktop --tray"))
    });
    window.wait_for(css("[aria-label='Start at login'][aria-checked=true]"));
    window.click(named("Start at login"));
    wait_until("the login item to go", || !entry.exists());
}
