//! What only one CLI does.

use drover_protocol::{RunState, RuntimeKind::*};
use drover_tests::Step;
use serde_json::json;

use super::scene::Scene;

#[test]
fn claude_s_background_agent_is_asked_about_and_waited_for_but_not_its_server() {
    let scene = Scene::new(Claude);
    let agent = json!({
        "description": "Look", "prompt": "BRAVO", "subagent_type": "general-purpose", "run_in_background": true,
    });
    // Longer than the grace that a background command gets.
    scene.model.route("BRAVO", [Step::shell("sleep 5"), Step::text("Nothing here.")]);
    scene.model.push([
        Step::tool("Bash", json!({"command": "sleep 300", "run_in_background": true})),
        Step::tool("Agent", agent),
        Step::text("It is looking."),
        Step::text("It has reported."),
    ]);
    let run = scene.finished(scene.add(&[]), "").remove(0);
    assert_eq!(
        (run.state, scene.texts(&run).pop().unwrap().as_str()),
        (RunState::Completed, "It has reported.")
    );
    assert_eq!(scene.asked(&run), ["sleep 300", "Agent", "sleep 5"]);
}

#[test]
fn codex_takes_a_key_from_its_variable_without_saving_it() {
    let scene = Scene::prepared(Codex, |sandbox| sandbox.set_env("CODEX_API_KEY", "another-dummy"));
    scene.finished(scene.start([Step::text("Done.")]), "");
    assert_eq!(scene.model.requests()[0].key.as_deref(), Some("another-dummy"));
}
