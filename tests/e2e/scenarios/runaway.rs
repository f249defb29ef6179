//! A turn that would never end is stopped by its cap, on the CLIs that report usage as they go.

use drover_protocol::{Canceller, Cause, ModelUsage, Price, RuntimeKind::*};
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
    assert_has(&report, &["paused", "(a guess) of $1.00", "no price"]);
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

/// Copilot CLI and OpenCode have no default apart from their account's, which the stand-in lacks.
#[test]
fn the_model_that_each_cli_chooses_by_itself_has_a_price() {
    for (kind, subscribed) in [(Claude, false), (Claude, true), (Codex, false), (Gemini, false)] {
        let scene = Scene::prepared(kind, |sandbox| {
            if subscribed {
                sandbox.unset_env("ANTHROPIC_API_KEY");
                sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token");
            }
            let gemini = sandbox.home().join(".gemini/settings.json");
            if let Ok(text) = std::fs::read_to_string(&gemini) {
                let mut settings: serde_json::Value = serde_json::from_str(&text).unwrap();
                settings.as_object_mut().unwrap().remove("model");
                sandbox.write(gemini, settings.to_string());
            }
        });
        let run = scene.finished(scene.start([Step::text("Hello.")]), "").remove(0);
        // The table counts while a turn runs, also where the CLI gives its own figure at the end.
        let prices: Vec<Price> = scene.drover(["price", "list"]).json();
        let is_priced =
            |used: &ModelUsage| prices.iter().any(|it| it.model == used.model && it.rates.is_some());
        assert!(!run.models.is_empty() && run.models.iter().all(is_priced), "{run:#?}");
        assert!(run.spend.cost_usd > 0.0 && !run.spend.cost_guessed, "{run:#?}");
    }
}
