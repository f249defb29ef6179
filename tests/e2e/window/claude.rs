//! With the real Claude Code.

use std::fs;

use drover_protocol::{RunState, RuntimeKind, Spend, display};
use drover_tests::{Fault, Hold, Sandbox, Step, css, is_alive, keys, named, text};

use super::*;

#[test]
fn a_first_task_streams_and_is_priced_and_stop_leaves_no_process() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let repo = sandbox.repo("home/shop");
    let (second, third) = (Hold::new(), Hold::new());
    sandbox.model.push([
        Step::text("First the file.").and(Step::write(repo.join("a.txt"), "hello\n")),
        Step::text("Now the copy.").and(Step::shell("cp a.txt b.txt")).held(&second),
        Step::text("Both files are **there**.").usage(2000, 500, 0, 0).held(&third),
        Step::shell("setsid sleep 301 >/dev/null 2>&1 & sleep 300"),
    ]);
    let window = open(&sandbox);

    window.wait_for(text("Ready").within(&row("Claude Code")));
    window.wait_for(text("npm install").within(&row("Codex")));
    window.type_into(named("Folder"), "~/shoq");
    enter(&window, named("Task"), "Write two files");
    window.wait_for(text("shoq").within("[role=alert]"));
    window.fill(named("Folder"), "~/shop");
    window.click(named("Create task"));

    window.wait_for(text("First the file.").within(THREAD));
    window.click(named("Transcript").within(&run_row(1)));
    window.wait_for(text("a.txt").within(TRANSCRIPT));
    assert_eq!(window.count(text("cp a.txt b.txt")), 0);
    second.release();
    window.wait_for(text("cp a.txt b.txt").within(TRANSCRIPT));
    third.release();
    wait_for_activity(&window, "completed");
    assert_eq!(fs::read_to_string(repo.join("b.txt")).unwrap(), "hello\n");

    let spend: Spend = sandbox.runs("T-1")[0].spend;
    assert!(spend.cost_usd > 0.0, "{spend:?}");
    for place in [RUN_LOG, ".status-bar"] {
        window.wait_for(text(&display::spend(spend)).within(place));
    }

    window.click(named("Thread").within("nav"));
    assert_eq!(window.text_of(css("strong").within(THREAD)), "there");
    enter(&window, named("Message"), "Now wait");
    let sleepers = ["sleep 300", "sleep 301"].map(|command| sandbox.wait_for_process(command).pid);
    window.wait_for(text("Delivered").within(THREAD));
    window.wait_for(text("sleep 300").within(THREAD));
    window.click(named("Stop").within(HEADER));
    window.wait_for(text("Cancelled").within(&run_row(2)));

    assert!(!sleepers.into_iter().any(is_alive));
    assert!(sandbox.run_processes().is_empty(), "{:?}", sandbox.run_processes());
    window.wait_for(text("Stopped at").within(THREAD));
    assert!(
        sandbox.model.requests()[3].contains("Both files are"),
        "the follow-up did not resume the session"
    );
}

#[test]
fn a_task_that_is_not_moving_says_why_and_one_button_continues_it() {
    const MARKUP: &str = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let hold = Hold::new();
    let answer = format!("{MARKUP}\n\n![picture](/picture.png) [link](javascript:window.ran=1)");
    sandbox.model.route("ALPHA", [Step::error(Fault::Unauthorized), Step::text(answer).held(&hold)]);
    sandbox.model.route("BRAVO", [Step::text("My turn.")]);
    let window = open(&sandbox);
    window.wait_for(text("claude").within("[aria-label=Assignee]"));
    window.click(named("Add a project"));
    enter(&window, named("Folder").within(DIALOG), sandbox.repo("shop").to_str().unwrap());
    window.wait_for(text("No open tasks"));

    new_task(&window, &format!("ALPHA {MARKUP}"));
    wait_for_activity(&window, "error");
    let activity = sandbox.task("T-1").activity;
    for sentence in [activity.message, activity.advice.unwrap()] {
        window.wait_for(text(&sentence.replace('`', "")).within(BANNER));
    }
    window.wait_for(text("Invalid API key").within(&run_row(1)));
    window.type_into(named("Message"), "half a thought");
    window.click(named("Rerun").within(BANNER));
    hold.wait_until_reached();

    new_task(&window, "BRAVO");
    window.wait_for(text("held by T-1").within(BANNER));
    window.click(named("Pause").within(HEADER));
    wait_for_activity(&window, "paused");
    hold.release();
    sandbox.settled("T-1");
    assert!(sandbox.runs("T-2").iter().all(|run| run.started_at.is_none()));
    window.click(named("Resume").within(BANNER));
    window.wait_for(text("My turn.").within(THREAD));
    wait_for_activity(&window, "completed");

    open_task(&window, MARKUP);
    assert_eq!(window.property(named("Message"), "value"), "half a thought");
    assert_eq!(sandbox.runs("T-1")[1].state, RunState::Completed);
    for (tab, place) in [("Thread", THREAD), ("Transcript", TRANSCRIPT)] {
        window.click(named(tab).within("nav"));
        window.click(text("link").within(place));
        window.wait_for(text(MARKUP).within(place));
        let harm = "return [window.ran ?? 0, document.querySelectorAll('body :is(img, script, a)').length]";
        assert_eq!(window.script(harm), serde_json::json!([0, 0]));
    }
}

#[test]
fn agents_runtimes_and_settings_are_managed_in_the_window() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    sandbox.model.push([Step::shell("echo $GREETING > ~/greeting"), Step::text("Greeted.")]);
    let window = open(&sandbox);
    window.wait_for(text("claude").within("[aria-label=Assignee]"));
    window.click(named("Agents").within("nav"));
    window.wait_for(text("ANTHROPIC_API_KEY").within(&row("Claude Code")));
    window.wait_for(text("Not installed").within(&row("Codex")));

    window.click(named("New agent"));
    window.type_into(named("Name"), "Claude");
    window.click(named("Add a variable"));
    window.type_into(named("Variable name"), "GREETING");
    window.type_into(named("Variable value"), "a-quiet-hello");
    window.click(named("Add agent"));
    window.wait_for(css("[role=alert]").within(DIALOG));
    window.fill(named("Name"), "greeter");
    window.click(named("Add agent"));
    window.click(named("Edit").within(&row("greeter")));
    assert_eq!(window.property(named("Variable value"), "value"), "");
    window.click(named("Model"));
    // The CLI's own list has come.
    window.wait_for(text("Haiku").within("[cmdk-list]"));
    window.type_into(css("[cmdk-input]"), "claude-haiku-4-5");
    window.click(text("claude-haiku-4-5").within("[cmdk-list]"));
    window.click(named("Save"));
    window.wait_until_gone(css(DIALOG));
    window.click(named("More for agent greeter"));
    window.click(named("Make default"));
    window.wait_for(text("Default").within(&row("greeter")));

    window.click(named("Use Claude Code"));
    window.wait_for(text("Turned off").within(&row("greeter")));
    window.click(named("Use Claude Code"));
    window.wait_for(text("Ready").within(&row("Claude Code")));

    new_task(&window, "Greet");
    window.click(named("Review…").within(BANNER));
    window.click(named("Approve once"));
    wait_for_activity(&window, "completed");
    assert_eq!(fs::read_to_string(sandbox.home().join("greeting")).unwrap(), "a-quiet-hello\n");
    window.click(named("Usage").within("nav"));
    window.wait_for(text("greeter").within("table"));
    window.click(named("Model"));
    window.wait_for(text("claude-haiku-4-5").within("table"));

    window.click(named("Settings").within("nav"));
    window.fill(named("Runs at a time"), &format!("many{}", keys::ENTER));
    window.wait_for(css("[role=alert]").within(&row("Runs at a time")));
    window.fill(named("Runs at a time"), &format!("7{}", keys::ENTER));
    window.wait_for(named("Go back").within(&row("Runs at a time")));
    assert_eq!(sandbox.drover(["config", "get", "max_concurrent_runs"]).ok().trim(), "7");
}
