//! From an issue to a merged pull request, with the real `gh` against the stand-in for GitHub.

use drover_protocol::TaskStatus;
use serde_json::json;

use super::{gallery::Gallery, *};
use crate::{
    github::Fork,
    runs::stage::{self, assert_has},
};

const PANEL: &str = "section[aria-label='Pull request']";

#[test]
fn an_issue_becomes_a_pull_request_whose_fix_is_pushed_and_merged() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["write total 1"], ["write total 2"]]));
    let Fork { github, sandbox, .. } = &Fork::new(sandbox);
    let pushed = || {
        let state = github.state();
        state.git("me", &["show", &format!("{}:total", state.head())]).unwrap()
    };
    let url = github.state().open_issue("The total is missing", "Add it.");
    let gallery = Gallery::open(sandbox);
    let window = &gallery.window;

    window.click(named("New task").within("nav"));
    window.type_into(named("Task").within(DIALOG), &format!("{url} Be brief."));
    gallery.look("new-task-issue", "The total is missing");
    window.click(named("Create task").within(DIALOG));
    window.click(named("Review changes").within(BANNER));
    assert_has(&stage::prompts(sandbox, "actor")[0], &["Add it.", "From the user:\nBe brief."]);
    window.click(named("Pull request…"));
    window.click(named("Push and open"));
    window.wait_until_gone(css(DIALOG));
    assert_has(&github.state().pull().body, &["Closes acme/shop#1"]);

    github.state().check("lint", Some("success"), "");
    github.state().check("tests", Some("failure"), "Expected 2, got 1");
    window.click(named("Thread").within(".task-tabs"));
    window.click(named("Refresh").within(PANEL));
    window.wait_for(named("Push…").within(BANNER));
    gallery.look("task-pull-request", "Checks: 1 failed, 1 passed");
    window.click(named("Push…").within(BANNER));
    gallery.look("push", "Files that the task changes");
    assert_eq!(pushed(), "1");
    window.click(named("Push").within("[role=dialog] footer"));
    window.wait_until_gone(css(DIALOG));
    assert_eq!(pushed(), "2");

    github.state().merge();
    window.click(named("Thread").within(".task-tabs"));
    window.click(named("Refresh").within(PANEL));
    window.wait_for(text("Merged").within(PANEL));
    assert_eq!(sandbox.task(1).status, TaskStatus::Done);
    gallery.finish();
}
