//! A team's loop, from the team editor to its evidence.

use serde_json::json;

use super::*;
use crate::runs::stage;

#[test]
fn a_team_made_in_the_window_works_past_a_raised_cap_until_it_is_verified() {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("shop");
    let _daemon = sandbox.daemon();
    let call = |tool: &str, arguments: serde_json::Value| format!("call {tool} {arguments}");
    let plan = |done| {
        call(
            "plan",
            json!({"items": [{"text": "Add the cart", "done": true}, {"text": "Test it", "done": done}]}),
        )
    };
    let claim = call("claim_done", json!({"summary": "The cart works."}));
    let turns = json!([
        [plan(false), "write cart.txt cart", "usage 9000 900", "cost 1.5"],
        [plan(true), "write tested.txt yes", claim]
    ]);
    stage::add_recording_agent(&sandbox, "actor", turns);
    stage::add_recording_agent(&sandbox, "critic", json!([[call("verdict", json!({"passed": true}))]]));
    sandbox.drover(["project", "add"]).arg(&repo).ok();

    let window = open(&sandbox);
    window.click(named("Agents").within("nav"));
    window.click(named("New team"));
    window.type_into(css("[role=dialog] input"), "pair");
    for agent in ["actor", "critic"] {
        window.click(named("Add a member"));
        window.click(named(agent).within("[role=menu]"));
        window.wait_until_gone(css("[role=menu]"));
    }
    window.type_into(named("Role of critic"), "Reviews");
    window.click(named("Add team"));
    window.wait_for(text("actor (leader) · critic"));

    window.click(named("New task").within("nav"));
    window.click(named("Assignee"));
    window.click(text("pair").within("[role=listbox]"));
    window.wait_for(css("input[placeholder='Up to $25.00']"));
    window.type_into(named("Check command"), "test -f tested.txt");
    window.type_into(named("Spend cap"), "$1");
    enter(&window, named("Task").within(DIALOG), "Build the cart");

    window.wait_for(text("Paused at the spend cap: $1.50 of $1.00."));
    window.wait_for(text("Checklist, 1 of 2 done"));
    window.click(named("Raise the cap…"));
    window.fill(css("[role=dialog] input"), "5");
    window.click(named("Raise the cap and resume"));
    window.wait_for(text("Done: the audit by critic passed."));
    window.wait_for(named("Check passed"));
    window.wait_for(text("of $5.00"));
    assert_eq!(stage::prompts(&sandbox, "critic").len(), 1);

    window.type_into(named("Message"), "Thanks @cr");
    window.click(named("@critic"));
    window.wait_for(text("Goes to critic"));
}
