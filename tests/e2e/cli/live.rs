//! Following work as it happens, in a pipe and in a terminal.

use drover_protocol::{ActivityState, Event, HistoryEvent, Task};
use drover_tests::{Sandbox, signal, wait_until};
use nix::sys::signal::Signal;
use serde_json::json;

use super::terminal::Terminal;
use crate::runs::stage::{self, add_in, assert_has, running, scripted};

#[test]
fn run_says_why_it_waits_and_follows_each_attempt() {
    let sandbox = scripted();
    let turns = json!([["say First try.", "fail 503 Busy now"], ["run seq 100", "say Second try."]]);
    stage::add_recording_agent(&sandbox, "flaky", turns);
    add_in(&sandbox, &sandbox.folder("project"), &["wait go"]);

    let run = stage::run(&sandbox, &[]).args(["--agent", "flaky"]).spawn();
    run.wait_for_output("Waiting for the folder, held by T-1.");
    sandbox.write("project/go", "");
    run.wait_for_output("Goes on at");
    sandbox.drover(["resume", "2"]).ok();

    let output = run.finish().exited(0).stdout;
    let story = [
        "First try.",
        "Attempt 1",
        "Busy now",
        "Goes on at",
        "$ seq 100",
        "95 more lines",
        "Second try.",
        "2 runs",
    ];
    assert_has(&output, &story);
    assert_eq!(output.matches("First try.").count(), 1);
    assert_has(&sandbox.drover(["logs", "T-2"]).ok(), &["$ seq 100", "│ 99\n", "│ 100\n"]);
}

#[test]
fn logs_and_events_follow_to_the_end_and_miss_nothing() {
    let sandbox = scripted();
    let task = add_in(&sandbox, &sandbox.folder("project"), &["say Begun.", "wait go", "flood 20000"]);
    let run = running(&sandbox, task).id.0;
    let text = sandbox.drover(["logs", &run, "--follow"]).spawn();
    let json = sandbox.drover(["logs", &run, "--follow", "--json"]).spawn();
    let events = sandbox.drover(["events", "1", "--follow", "--json"]).spawn();
    text.wait_for_output("\nBegun.");
    events.wait_for_output("working");

    sandbox.write("project/go", "");

    let lines: String = (1..=20_000).map(|line| format!("line {line}\n")).collect();
    assert_has(&text.finish().exited(0).stdout, &[&lines, "completed"]);
    assert!(json.finish().exited(0).json::<Vec<Event>>() == sandbox.transcript(&run));
    let events: Vec<HistoryEvent> = events.finish().exited(0).json();
    assert_eq!(events, sandbox.drover(["events", "1"]).json::<Vec<HistoryEvent>>());
    assert_eq!(events.last().unwrap().state, Some(ActivityState::Completed));
}

#[test]
fn ctrl_c_away_from_a_terminal_leaves_the_task_running() {
    let sandbox = scripted();
    let run = stage::run(&sandbox, &["hang"]).arg("--json").spawn();
    wait_until("the agent to start", || !sandbox.run_processes().is_empty());
    running(&sandbox, 1);

    signal(run.pid(), Signal::SIGINT);

    let output = run.finish().exited(130);
    assert_has(&output.stderr, &["T-1 is left running", "drover stop T-1"]);
    assert_eq!(
        [output.json::<Task>(), sandbox.task(1)].map(|task| task.activity.state),
        [ActivityState::Running; 2]
    );
}

#[test]
fn ctrl_c_in_a_terminal_offers_to_stop_the_task_or_leave_it_running() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["say Busy.", "hang"]]));
    // The engine that `run` starts from this terminal must not hear its Ctrl-C.
    sandbox.drover(["shutdown"]).ok();
    let terminal = Terminal::open(&sandbox);

    terminal.press(&["drover run Work; echo exit=$?", "Enter"]);
    terminal.wait_for("Busy.", 1);
    for (asked, answer) in [(1, ""), (2, "S")] {
        terminal.press(&["C-c"]);
        terminal.wait_for("Stop T-1?", asked);
        assert_eq!(sandbox.task(1).activity.state, ActivityState::Running);
        terminal.press(&[answer, "Enter"]);
        // Ctrl-C discards what the terminal has not handed over yet.
        terminal.wait_for("Watching", 1);
    }
    assert_has(&terminal.wait_for("exit=1", 1), &["You stopped this task."]);

    terminal.press(&["drover run More; echo exit=$?", "Enter"]);
    terminal.wait_for("Busy.", 2);
    terminal.press(&["C-c"]);
    terminal.wait_for("Stop T-2?", 1);
    terminal.press(&["C-c"]);
    assert_has(&terminal.wait_for("exit=130", 1), &["T-2 is left running"]);
    terminal.tmux(&["kill-server"]).ok();
    assert_eq!(sandbox.task(2).activity.state, ActivityState::Running);
}

#[test]
fn a_terminal_gets_colour_unless_asked_not_to_and_tables_fit_it() {
    let sandbox = Sandbox::with(&[]);
    sandbox.drover(["task", "add", &"long ".repeat(50)]).ok();
    assert_has(&sandbox.drover(["task", "list"]).ok(), &["T-1  ", &"long ".repeat(49)]);
    let terminal = Terminal::open(&sandbox);

    terminal.press(&["NO_COLOR=1 drover task list", "Enter"]);
    let plain = terminal.wait_for("…", 1);
    assert!(!plain.contains('\u{1b}') && plain.lines().all(|line| line.chars().count() <= 80), "{plain}");
    terminal.press(&["drover task list", "Enter"]);
    assert_has(&terminal.wait_for("…", 2), &["\u{1b}[2mTASK", "1m", "T-1\u{1b}[0m"]);
}
