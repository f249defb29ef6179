//! The real Claude Code does a real task, and a first try that goes wrong says why.

use std::fs;

use drover_protocol::{ActivityState, Entry, FailureReason, RunState, RuntimeKind::Claude, Task, TaskStatus};
use drover_tests::{Fault, Hold, Sandbox, Step};
use serde_json::Value;

use crate::runs::stage::{self, assert_has, completes, failures};

#[test]
fn run_has_claude_write_a_file_and_run_a_command() {
    let sandbox = Sandbox::with(&[Claude]);
    let (repo, hold) = (sandbox.repo("repo"), Hold::new());
    sandbox.model.push([
        // Claude Code repeats this message's usage on both of its blocks.
        Step::text("Writing the file.")
            .and(Step::write(repo.join("a.txt"), "héllo\n"))
            .usage(1000, 70, 300, 200),
        Step::shell("cp a.txt b.txt && wc -c b.txt").usage(50, 30, 1500, 0),
        Step::text("Both files are there.").usage(7, 11, 1600, 13).held(&hold),
    ]);

    let run = sandbox.drover(["run", "Make two files"]).cwd(&repo).spawn();
    run.wait_for_output("7 b.txt");
    assert_eq!(sandbox.task(1).activity.state, ActivityState::Running);
    hold.release();
    let output = run.finish().exited(0).stdout;

    let story = [
        "T-1",
        "Writing the file.",
        "● Write a.txt\n",
        "$ cp a.txt b.txt",
        "Both files are there.",
        "completed",
    ];
    assert_has(&output, &story);
    assert_eq!(fs::read_to_string(repo.join("b.txt")).unwrap(), "héllo\n");
    assert_eq!(sandbox.git(&repo, ["status", "--porcelain"]), "?? a.txt\n?? b.txt\n");
    let [run] = &sandbox.runs(1)[..] else { panic!("{:#?}", sandbox.runs(1)) };
    assert_eq!((run.tokens, run.tokens.total()), (sandbox.model.served(), 4781));
    assert!(run.spend.cost_usd > 0.0 && run.session.is_some());
    let task = sandbox.task(1);
    assert_eq!((task.status, task.project.as_deref()), (TaskStatus::InReview, Some("repo")));
}

#[test]
fn the_model_receives_long_and_odd_prompts_whole() {
    let sandbox = Sandbox::with(&[Claude]);
    let repo = sandbox.repo("repo");
    let long: String = (0..9000).map(|line| format!("línea {line}\n")).collect::<String>() + "the end";
    assert!(long.len() > 100_000);
    for prompt in ["--help me with `$5` and -rf", "/etc is where it looks", &long] {
        sandbox.model.push([Step::text("Read.")]);
        sandbox.drover(["run", prompt]).cwd(&repo).ok();
        assert!(sandbox.model.requests().pop().unwrap().user_text().contains(prompt));
    }
}

#[test]
fn everything_is_still_there_after_a_restart() {
    let sandbox = stage::scripted();
    stage::run(&sandbox, &["run echo hi", "usage 100 20", "cost 0.5", "say First."]).ok();
    sandbox.drover(["send", "1", "do: say Second."]).ok();
    completes(&sandbox, 1);
    sandbox.drover(["config", "set", "idle_timeout_min", "5"]).ok();
    let logs = format!("logs {}", sandbox.runs(1)[0].id);
    let views =
        ["project list", "agent list", "task list", "report 1", "thread 1", "config list", "usage", &logs];
    let read = || views.map(|view| sandbox.drover(view.split(' ')).json::<Value>());
    let before = read();
    assert_has(&before[4].to_string(), &["First.", "do: say Second.", "Second."]);

    sandbox.drover(["shutdown"]).ok();
    assert_eq!(read(), before);
    assert_eq!(sandbox.engine_pid(), None);
    sandbox.drover(["start"]).ok();
    assert_eq!(read(), before);

    sandbox.drover(["send", "1", "Once more"]).ok();
    completes(&sandbox, 1);
    let runs = sandbox.runs(1);
    assert!(runs[0].session.is_some() && runs[2].session == runs[0].session, "{runs:#?}");
}

#[test]
fn a_second_engine_on_the_same_data_folder_is_refused() {
    let sandbox = Sandbox::with(&[]);
    let first = sandbox.daemon();
    let link = sandbox.root().join("link");
    std::os::unix::fs::symlink(sandbox.data(), &link).unwrap();

    let refusal = sandbox.drover(["daemon"]).env("DROVER_HOME", link).refused();

    assert_has(&refusal, &[&first.pid().to_string(), "already running", "drover shutdown"]);
    assert_eq!(sandbox.engine_pid(), Some(first.pid()));
    sandbox.drover(["shutdown"]).ok();
    first.finish().exited(0);
}

#[test]
fn a_missing_cli_says_how_to_install_it() {
    let sandbox = Sandbox::with(&[Claude]);
    let (repo, installed, away) =
        (sandbox.repo("repo"), sandbox.bin().join("claude"), sandbox.root().join("claude"));
    fs::rename(&installed, &away).unwrap();
    let install = "npm install -g @anthropic-ai/claude-code";

    assert_has(&sandbox.drover(["run", "Hello"]).cwd(&repo).refused(), &["No agent CLI", install]);
    let named = sandbox.drover(["run", "Hello", "--agent", "claude"]).cwd(&repo).refused();
    assert_has(&named, &["Claude Code is not installed", install]);
    assert_has(&sandbox.drover(["doctor"]).ok(), &["not installed", "No agent CLI is ready", install]);
    assert_eq!(sandbox.drover(["task", "list"]).json::<Vec<Task>>(), []);

    fs::rename(away, installed).unwrap();
    sandbox.model.push([Step::text("Hello.")]);
    sandbox.drover(["run", "Hello"]).cwd(&repo).ok();
}

#[test]
fn a_missing_folder_is_named_and_the_rerun_works_once_it_is_back() {
    let sandbox = stage::scripted();
    let folder = sandbox.root().join("gone");
    let path = folder.to_str().unwrap();
    assert_has(&sandbox.drover(["project", "add", path]).refused(), &[path, "create the folder"]);

    sandbox.drover(["project", "add"]).arg(sandbox.folder("gone")).ok();
    fs::remove_dir(&folder).unwrap();
    let output = sandbox.drover(["run", "Hello", "--project", "gone"]).output().exited(1).stdout;
    assert_has(&output, &["error", path, "missing folder", "drover rerun"]);

    sandbox.folder("gone");
    sandbox.drover(["rerun", sandbox.runs(1)[0].id.short()]).ok();
    completes(&sandbox, 1);
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::EnvironmentPrepareFailed), None]);
}

#[test]
fn a_401_says_how_to_sign_in_and_is_not_retried() {
    let sandbox = Sandbox::with(&[Claude]);
    sandbox.model.push([Step::error(Fault::Unauthorized).forever()]);

    let output = sandbox.drover(["run", "Hello"]).cwd(sandbox.repo("repo")).output().exited(1).stdout;

    assert_has(&output, &["Not signed in", "claude auth login", "drover rerun"]);
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::Auth)]);
    assert_eq!(sandbox.task(1).status, TaskStatus::Todo);
}

/// Claude Code ends such a turn with a result whose subtype is "success".
#[test]
fn an_api_error_fails_the_run_with_its_reason() {
    let sandbox = Sandbox::with(&[Claude]);
    sandbox.model.push([Step::error(Fault::BadRequest).forever()]);

    sandbox.drover(["run", "Hello"]).cwd(sandbox.repo("repo")).output().exited(1);

    let run = sandbox.runs(1).remove(0);
    assert_eq!((run.state, run.failure_reason), (RunState::Failed, Some(FailureReason::ApiInvalidRequest)));
    assert!(run.error.unwrap().contains("400"));
}

#[test]
fn a_session_that_claude_has_lost_costs_one_fresh_start() {
    let sandbox = Sandbox::with(&[Claude]);
    sandbox.model.push(["The word is PELICAN.", "Second.", "Third."].map(Step::text));
    sandbox.drover(["run", "Pick a word"]).cwd(sandbox.repo("repo")).ok();
    fs::remove_dir_all(sandbox.home().join(".claude/projects")).unwrap();

    for message in ["Go on", "And again"] {
        sandbox.drover(["send", "1", message]).ok();
        completes(&sandbox, 1);
    }

    assert_eq!(failures(&sandbox, 1), [None, None, None]);
    let runs = sandbox.runs(1);
    assert!(runs[0].session != runs[1].session && runs[1].session == runs[2].session, "{runs:#?}");
    assert_has(&sandbox.model.requests()[1].user_text(), &["Pick a word", "PELICAN", "Go on"]);
    let prompts = sandbox
        .transcript(&runs[2].id)
        .into_iter()
        .filter(|event| matches!(event.entry, Entry::Prompt { .. }));
    assert_eq!(prompts.count(), 1);
}
