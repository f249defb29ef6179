//! Work that starts itself, on real CLIs and with no window.

use std::fs;

use drover_protocol::{Cause, Firing, FiringResult, FiringSource, SavedAutomation, Trigger};
use drover_tests::{Cli, Step, wait_for, wait_until};
use serde_json::json;

use super::scene::Scene;
use crate::{automations::curl, runs::stage::assert_has};

pub fn sleeps_until_its_command_succeeds(kind: Cli) {
    let scene = Scene::new(kind);
    let (tries, ready) = (scene.write(scene.marks().join("tries"), ""), scene.root().join("ready"));
    scene.fake("ci-status", &format!("echo >> '{}'; cat '{}'", tries.display(), ready.display()));
    let task = scene.start([
        Step::mcp("drover", "wake_me", json!({"command": "ci-status", "note": "Then greet BRAVO."})),
        Step::text("Waiting for CHARLIE."),
        Step::text("Awake."),
    ]);
    wait_until("a second try", || fs::read_to_string(&tries).unwrap().len() >= 2);
    assert_eq!(scene.task(task).activity.reason, Cause::Scheduled.into());
    assert_eq!((scene.model.requests().len(), scene.runs(task).len()), (2, 1));

    fs::write(ready, "The build is DELTA.").unwrap();
    assert_eq!(scene.settled(task).activity.reason, Cause::Finished.into());
    let [first, woken] = &scene.finished(task, "")[..] else { panic!("not two runs") };
    assert_eq!(
        (woken.trigger, &woken.session, scene.model.requests().len()),
        (Trigger::Wakeup, &first.session, 3)
    );
    scene.assert_model_was_told(&["Waiting for CHARLIE.", "The build is DELTA.", "Then greet BRAVO."]);
}

#[track_caller]
fn completed(scene: &Scene, name: &str) -> Firing {
    let ended = |firing: &Firing| !matches!(firing.result, FiringResult::Active | FiringResult::Skipped);
    let history = || scene.drover(["automation", "history", name]).json::<Vec<Firing>>();
    let firing = wait_for("a result", || history().into_iter().rfind(ended));
    assert_eq!(firing.result, FiringResult::Completed, "{firing:?}");
    firing
}

#[test]
fn a_schedule_and_a_webhook_each_make_claude_work() {
    let scene = Scene::new(Cli::Claude);
    // A fresh edit would be taken for a person at work, and put the runs off.
    scene.tool("touch").args(["-d", "yesterday"]).arg(scene.repo.join("README.md")).ok();
    scene.model.route("ALPHA", [Step::shell("echo 1 > tick.txt"), Step::text("Ticked.").forever()]);
    scene.model.route("BRAVO", [Step::shell("echo 2 > hook.txt"), Step::text("Hooked.")]);
    let add = |name: &str, prompt: &str, trigger: &[&str]| {
        let add = scene.drover(["automation", "add", name, "--assign", "claude", "--prompt", prompt]);
        add.args(trigger).cwd(&scene.repo).json::<SavedAutomation>()
    };
    let hook = add("hook", "Greet BRAVO", &["--webhook"]);
    assert_eq!(curl(&scene, &hook, &["--data", r#"{"build": "CHARLIE"}"#]), 202);
    let task = completed(&scene, "hook").task.unwrap();
    scene.finished(task, "?? hook.txt\n");
    scene.assert_model_was_told(&["data from outside", "CHARLIE"]);

    add("tick", "Greet ALPHA", &["--cron", "* * * * *", "--mode", "run_only"]);
    assert_eq!(completed(&scene, "tick").source, FiringSource::Schedule);
    assert_eq!(fs::read_to_string(scene.repo.join("tick.txt")).unwrap(), "1\n");
    assert_has(
        &scene.drover(["automation", "history", "tick"]).ok(),
        &["schedule", "completed", "T-2", "Ticked."],
    );
}
