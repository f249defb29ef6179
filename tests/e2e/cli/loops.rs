//! Teams, loops and held providers, from the command line.

use drover_protocol::{ActivityState, Agent, Cause, Post, Task, Team};
use drover_tests::Sandbox;
use serde_json::json;

use crate::runs::stage::{self, add_recording_agent, assert_has, completes, scripted};

const CLAIM: &str = r#"call claim_done {"summary": "It is there."}"#;

#[test]
fn teams_are_added_edited_and_removed() {
    let sandbox = scripted();
    sandbox.drover(["agent", "add", "critic", "--runtime", "actor", "--fallback", "actor"]).ok();
    assert_has(&sandbox.drover(["agent", "list"]).ok(), &["FALLBACK", "critic", "actor", "-", "actor"]);
    assert!(sandbox.drover(["agent", "list"]).json::<Vec<Agent>>().iter().any(|it| it.fallback.is_some()));
    let team = |args: &[&str]| sandbox.drover(["team"]).args(args);
    team(&["add", "pair", "--members", "Actor, @critic,", "--role", "CRITIC=Reviews, and a=b"]).ok();
    assert_has(&team(&["list"]).ok(), &["pair", "actor (leader)", "critic", "Reviews, and a=b"]);

    team(&["edit", "PAIR", "--role", "actor=Writes"]).ok();
    let edited: Team = team(&["edit", "pair", "--name", "duo", "--members", "critic,actor"]).json();
    let seats: Vec<_> = edited.members.iter().map(|it| (it.agent.as_str(), it.role.as_str())).collect();
    assert_eq!(seats, [("critic", "Reviews, and a=b"), ("actor", "Writes")]);

    assert_has(&team(&["edit", "duo", "--role", "nobody=Idles"]).refused(), &["nobody", "--members"]);
    assert_has(&team(&["edit", "pair", "--members", "actor"]).refused(), &["no team", "team list"]);
    assert_has(&team(&["add", "trio", "--members", "actor,ghost"]).refused(), &["ghost"]);
    team(&["edit", "duo"]).output().exited(2);
    assert_eq!(team(&["list"]).json::<Vec<Team>>(), [edited]);
    team(&["remove", "duo"]).ok();
    assert_has(&team(&["list"]).ok(), &["No teams yet"]);
}

#[test]
fn run_follows_a_loop_turn_by_turn_and_a_new_thread_archives_it() {
    let sandbox = Sandbox::with(&[]);
    let turns = json!([
        ["write draft x", CLAIM],
        ["write final x", CLAIM],
        [r#"call verdict {"passed": false, "gaps": ["It has no title."]}"#],
        ["write title x", CLAIM],
        [r#"call verdict {"passed": true}"#],
    ]);
    add_recording_agent(&sandbox, "writer", turns);
    let output = stage::run(&sandbox, &[]).args(["--until-done", "--check", "test -f final"]).ok();
    assert_has(
        &output,
        &[
            "── Turn 1 · writer",
            "── Check",
            "$ test -f final",
            "The check failed",
            "── Turn 2",
            "The check passed",
            "── Audit · writer",
            "It has no title.",
            "Recorded.",
            "The audit by writer failed",
            "── Turn 3",
            "── Audit",
            "completed",
            "5 runs",
        ],
    );

    assert!(!sandbox.drover(["thread", "1"]).ok().contains("archived"));
    assert_has(&sandbox.drover(["new-thread", "1"]).ok(), &["T-1 has a new thread"]);
    assert!(sandbox.drover(["thread", "1"]).json::<Vec<Post>>().iter().all(|post| post.archived));
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["writer", "claims done  archived", "It is there."]);
}

#[test]
fn a_held_provider_is_shown_and_can_be_lifted() {
    let sandbox = Sandbox::with(&[]);
    let turns = json!([["fail 429 Weekly limit reached. Try again in 3 days 5 hours."], ["say Back."]]);
    add_recording_agent(&sandbox, "actor", turns);
    let task = stage::add(&sandbox, &[]);
    sandbox.wait_for_task(task, |task| task.activity.state == ActivityState::RateLimited);
    let status = sandbox.drover(["status"]).ok();
    assert_has(
        &status,
        &["rate limited", "PROVIDER", "at its usage limit", "in 3 d", "drover runtime lift actor"],
    );

    assert_has(&sandbox.drover(["runtime", "lift", "nobody"]).refused(), &["nobody"]);
    assert_has(&sandbox.drover(["runtime", "lift", "actor"]).ok(), &["may try actor again"]);
    completes(&sandbox, task);
    assert_has(&sandbox.drover(["runtime", "lift", "actor"]).ok(), &["was not held"]);
}

#[test]
fn a_loop_leaves_a_folder_alone_that_a_person_has_just_edited() {
    let sandbox = Sandbox::with(&[]);
    add_recording_agent(&sandbox, "actor", json!([["write done.txt x", CLAIM]]));
    let repo = sandbox.repo("project");
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    sandbox.write("project/mine.txt", "Half a thought");
    let later = ["--until-done", "--at", "1s", "--set", "audit_by_agent=off"];
    let task = stage::task_add(&sandbox, &[]).args(later).cwd(&repo).json::<Task>().id;

    let declined = |task: &Task| task.activity.reason == Cause::Declined.into();
    let waiting = sandbox.wait_for_task(task, |task| declined(task) || !task.activity.state.is_active());
    assert!(declined(&waiting) && stage::prompts(&sandbox, "actor").is_empty(), "{waiting:#?}");
    assert_has(
        &sandbox.drover(["status", "1"]).ok(),
        &["declined", "just edited mine.txt", "drover resume T-1"],
    );

    sandbox.drover(["resume", "1"]).ok();
    completes(&sandbox, task);
    assert_has(&sandbox.drover(["report", "1"]).ok(), &["WHAT HAPPENED", "just edited mine.txt", "done.txt"]);
}
