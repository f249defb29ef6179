//! Automations, wake-ups and chats, with the scripted agent.

use drover_protocol::{Automation, SettingKey, TaskKind, Wakeup};
use drover_tests::{Notifications, wait_until};
use serde_json::json;

use super::*;
use crate::runs::stage::{self, assert_has};

const HISTORY: &str = "[aria-label=History]";
const WAKEUPS: &str = "[aria-label=Wake-ups]";

/// Reads the `curl` example from the dialog that shows a new secret, and closes it.
fn take_example(window: &Window) -> String {
    let example = window.text_of(css("[name=Example] pre"));
    window.click(named("Done").within(DIALOG));
    window.wait_until_gone(css(DIALOG));
    example
}

fn status_of(sandbox: &Sandbox, example: &str) -> String {
    let line = format!("{example} -s --noproxy '*' -o /dev/null -w '%{{http_code}}'");
    sandbox.link_tool("curl");
    sandbox.tool("sh").args(["-c", &line]).ok()
}

fn submit(window: &Window, button: &str) {
    window.click(named(button).within(DIALOG));
    window.wait_until_gone(named(button).within(DIALOG));
}

#[test]
fn an_automation_from_a_preset_fires_and_an_edit_keeps_its_secret_and_settings() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    stage::add_recording_agent(
        &sandbox,
        "actor",
        json!([["say All tests pass.", "usage 900 90", "cost 0.25"]]),
    );
    sandbox.drover(["project", "add"]).arg(sandbox.repo("shop")).ok();
    let saved = || sandbox.drover(["automation", "show", "nightly tests"]).json::<Automation>();
    let window = open(&sandbox);
    window.click(named("Automations").within("nav"));
    window.click(named("Nightly tests"));
    window.wait_for(text("Every day at 02:00").within(DIALOG));
    window.wait_for(text("Worktree").within(DIALOG));

    window.fill(named("Cron"), "61 3 * * *");
    window.wait_for(text("is not a schedule"));
    window.fill(named("Cron"), "30 3 1 * *");
    window.fill(named("Time zone"), "Mars");
    window.wait_for(text("“Mars” is not a time zone."));
    window.fill(named("Time zone"), "asia/tokyo");
    window.wait_for(text("On day 1 of each month at 03:30"));
    window.click(named("On a webhook call"));
    window.click(named("When files change"));
    enter(&window, named("Files to watch"), "src/[a");
    window.wait_for(text("is not a glob within the project"));
    window.fill(named("Files to watch"), "*.md");
    submit(&window, "Add automation");
    let example = take_example(&window);
    window.wait_for(text("On day 1 of each month at 03:30 (Asia/Tokyo)"));
    assert_eq!(saved().settings[&SettingKey::Workspace], "in_place");

    window.click(named("Run now"));
    window.wait_for(text("Completed").within(HISTORY));
    window.wait_for(text("All tests pass.").within(HISTORY));
    window.wait_for(text("$0.25").within(HISTORY));
    window.click(named("T-1").within(HISTORY));
    window.click(named("Made by Nightly tests"));

    sandbox.drover(["automation", "edit", "nightly tests", "--set", "max_tokens=90000", "--webhook"]).ok();
    assert_eq!(status_of(&sandbox, &example), "401");
    window.click(named("New secret…"));
    submit(&window, "Replace secret");
    let example = take_example(&window);
    window.wait_for(text("Token cap: 90000"));
    let mut settings = saved().settings;
    window.click(named("Edit").within(HEADER));
    window.type_into(named("Spend cap"), "3");
    submit(&window, "Save");
    settings.insert(SettingKey::MaxSpendUsd, "3".to_owned());
    assert_eq!(saved().settings, settings);

    window.click(named("Pause").within(HEADER));
    window.wait_for(named("Resume").within(HEADER));
    assert_eq!(status_of(&sandbox, &example), "409");
    window.wait_for(text("paused").within("[data-result=skipped]"));
    window.click(named("Automations").within(HEADER));
    window.click(named("Resume Nightly tests"));
    window.wait_for(text("Next").within(&row("Nightly tests")));
    assert_eq!(status_of(&sandbox, &example), "202");

    window.click(named("More for Nightly tests"));
    window.click(named("Remove…").within(MENU));
    submit(&window, "Remove automation");
    window.wait_for(text("Work that starts itself"));
}

#[test]
fn an_automation_that_keeps_failing_calls_the_user_and_is_resumed_from_needs_you() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    let prompt = stage::script(&["fail 401 Bad key"]);
    sandbox
        .drover([
            "automation",
            "add",
            "Flaky",
            "--assign",
            "actor",
            "--mode",
            "run_only",
            "--prompt",
            &prompt,
        ])
        .ok();
    let fail = |task: u32| {
        sandbox.drover(["automation", "run", "flaky"]).ok();
        sandbox.settled(format!("T-{task}"));
    };
    (1..=4).for_each(fail);
    let desktop = drover_tests::Desktop::start(&sandbox);
    let notifications = Notifications::start(&desktop);
    let app = drover_tests::App::start(&desktop, &[]);
    desktop.wait_for_window("Drover");
    let window = Window::attach(desktop, &app);
    window.wait_for(text("T-4").within(&row("Flaky")));
    fail(5);
    notifications.wait_for("The automation Flaky needs you");

    window.wait_for(text("Paused after 5 failures in a row."));
    window.click(named("See the history"));
    window.wait_for(named("T-5").within(HISTORY));
    assert_eq!(window.count(css("[data-result=failed]")), 5);
    window.click(named("Needs you").within("nav"));
    window.click(named("Resume").within("[data-kind=automation]"));
    window.wait_until_gone(css("[data-kind=automation]"));
    assert_eq!(sandbox.drover(["automation", "show", "flaky"]).json::<Automation>().paused, None);
}

#[test]
fn a_chat_is_woken_by_a_command_and_becomes_a_task() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    stage::add_recording_agent(
        &sandbox,
        "actor",
        json!([["say It links twice."], ["say In the release job."], ["say I am awake."]]),
    );
    let repo = sandbox.repo("shop");
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let window = open(&sandbox);
    window.click(named("Chats").within("nav"));
    window.wait_for(text("shop").within("[aria-label='New chat']"));
    enter(&window, named("First message"), "Why is the build slow?");
    window.wait_for(text("It links twice.").within(THREAD));
    sandbox.settled("T-1");
    enter(&window, named("Message"), "Where?");
    window.wait_for(text("In the release job.").within(THREAD));
    window.click(named("Chats").within(HEADER));
    window.click(text("Why is the build slow?").within("[aria-label=Chats]"));

    window.click(named("Wake later…"));
    choose(&window, "Wake it", "At an interval");
    enter(&window, named("Interval"), "often");
    window.wait_for(text("“often” is not an interval."));
    window.fill(named("Interval"), "2 hours");
    window.type_into(named("How many times"), "3");
    submit(&window, "Add wake-up");
    window.wait_for(text("3 times left").within(WAKEUPS));
    window.click(named("Remove the wake-up"));
    window.wait_until_gone(css(WAKEUPS));
    assert_eq!(sandbox.drover(["wakeup", "list"]).json::<Vec<Wakeup>>(), []);

    window.click(named("Wake later…"));
    choose(&window, "Wake it", "When a command succeeds");
    window.type_into(named("Command"), "test -f built");
    window.type_into(named("Note"), "Time the build");
    submit(&window, "Add wake-up");
    wait_for_activity(&window, "waiting");
    sandbox.write(repo.join("built"), "");
    window.wait_for(text("I am awake.").within(THREAD));
    assert_has(&stage::prompts(&sandbox, "actor")[2], &["Time the build"]);

    window.click(named("Make it a task"));
    wait_until("it to be a task", || sandbox.task("T-1").kind == TaskKind::Task);
    window.click(named("Tasks").within(HEADER));
    window.wait_for(text("Why is the build slow?").within("[aria-label=Tasks]"));
}

#[test]
fn a_start_time_is_read_as_the_command_reads_it() {
    let sandbox = stage::scripted();
    let window = open(&sandbox);
    window.click(named("New task").within("nav"));
    window.type_into(named("Task").within(DIALOG), "Tidy up");
    choose(&window, "Start", "Start later");
    window.fill(named("Start time"), "2020-01-01 09:00");
    window.click(named("Create task").within(DIALOG));
    window.wait_for(text("That time has passed."));

    window.fill(named("Start time"), "2099-01-01T09:00:00Z");
    window.wait_for(text("Starts at").within(DIALOG));
    submit(&window, "Create task");

    assert_has(&sandbox.drover(["runs", "1", "--json"]).ok(), &["2099-01-01T09:00:00"]);
}
