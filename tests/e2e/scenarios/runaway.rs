//! A turn that would never end is stopped by its cap, on the CLIs that report usage as they go.

use drover_protocol::{Canceller, Cause, RuntimeKind::*};
use drover_tests::Step;

use super::scene::Scene;
use crate::runs::stage::assert_has;

/// The third request passes `cap`. Returns the task's report.
#[track_caller]
fn is_stopped(scene: &Scene, model: &str, cap: &str, cause: Cause) -> String {
    let before = scene.model.requests().len();
    scene.script([Step::shell("echo again").usage(1000, 10_000, 0, 0).forever()]);
    let task = scene.settled(scene.add(&["--model", model, "--set", cap]));
    let (run, requests) = (scene.runs(task.id).remove(0), scene.model.requests().len() - before);
    assert_eq!((task.activity.reason, run.cancelled_by), (cause.into(), Some(Canceller::Cap)), "{run:#?}");
    assert!((3..=4).contains(&requests), "{requests} requests on {model}");
    assert!(run.tokens.total() >= 33_000 && scene.run_processes().is_empty(), "{run:#?}");
    scene.drover(["report", &task.id.to_string()]).ok()
}

/// A request costs $0.102 on `priced`, and counts as $0.408 on a model with no price.
fn stops_at_the_spend_cap(scene: &Scene, priced: &str) {
    let report = is_stopped(scene, priced, "max_spend_usd=0.25", Cause::SpendCap);
    assert_has(&report, &["paused", "--raise-to", "of $0.25"]);
    let report = is_stopped(scene, "newer-than-any-table", "max_spend_usd=1", Cause::SpendCap);
    assert_has(&report, &["paused", "unpriced", "of $1.00", "no price"]);
}

#[test]
fn claude_stops_within_a_request_of_its_spend_cap() {
    stops_at_the_spend_cap(&Scene::new(Claude), "claude-sonnet-5");
}

#[test]
fn codex_stops_within_a_request_of_its_spend_cap() {
    stops_at_the_spend_cap(&Scene::new(Codex), "gpt-6.2-sol");
}

#[test]
fn gemini_stops_within_a_request_of_its_token_cap() {
    is_stopped(&Scene::new(Gemini), "gemini-2.5-pro", "max_tokens=25000", Cause::TokenCap);
}
