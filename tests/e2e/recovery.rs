//! Whichever of Drover's processes dies, no agent outlives it and the work carries on.

use drover_protocol::{ActivityState, FailureReason, RuntimeKind, Status, Task, Trigger};
use drover_tests::{Desktop, Sandbox, Step, is_alive, kill, signal, suspend, wait_for, wait_until};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::runs::stage::{self, add, add_in, assert_has, completes, failures, running, scripted};

/// Kills the engine, and waits for the one that the supervisor starts.
fn crash(sandbox: &Sandbox) {
    let old = sandbox.engine_pid().unwrap();
    kill(old);
    wait_until("a new engine", || sandbox.engine_pid().is_some_and(|pid| pid != old));
}

#[test]
fn killing_the_engine_ends_claude_and_its_detached_command_and_the_next_start_retries_once() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let (daemon, repo) = (sandbox.daemon(), sandbox.repo("repo"));
    // In a session of its own, with no environment, deaf to SIGTERM, and its parent gone.
    let detach = "(trap '' TERM; setsid env -i /bin/sleep 301 >/dev/null 2>&1 &); sleep 302";
    sandbox.model.push([Step::shell(detach), Step::text("Recovered."), Step::text("Next in line.")]);
    sandbox.drover(["project", "add", "."]).cwd(&repo).ok();
    for title in ["Start a server", "Wait behind it"] {
        sandbox.drover(["task", "add", title, "--assign", "claude"]).cwd(&repo).ok();
    }
    sandbox.wait_for_process("/bin/sleep 301");
    sandbox.wait_for_process("sleep 302");

    kill(daemon.pid());

    wait_until("every process to end", || sandbox.processes().is_empty());
    assert_eq!(sandbox.model.requests().len(), 1);
    assert!(sandbox.task(1).activity.stale);
    assert_has(&sandbox.drover(["report", "1"]).ok(), &["stale", "Drover is not running", "drover start"]);

    sandbox.drover(["start"]).ok();
    completes(&sandbox, 1);
    completes(&sandbox, 2);
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::RuntimeRecovery), None]);
    let runs = sandbox.runs(1);
    assert_eq!((runs[1].trigger, runs[1].attempt, &runs[1].session), (Trigger::Retry, 2, &runs[0].session));
}

#[test]
fn the_supervisor_restarts_a_killed_engine_and_run_follows_the_retry() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["say Before.", "run sleep 300"], ["say After."]]));
    let run = stage::run(&sandbox, &[]).spawn();
    run.wait_for_output("$ sleep 300");
    let command = sandbox.wait_for_process("sleep 300");

    crash(&sandbox);

    assert_has(
        &run.finish().exited(0).stdout,
        &["Before.", "Attempt 1", "Trying again", "After.", "completed"],
    );
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::RuntimeRecovery), None]);
    assert!(!is_alive(command.pid));
}

#[test]
fn a_run_that_is_cut_off_twice_is_not_tried_a_third_time() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["hang"]]));
    let task = add(&sandbox, &[]);
    for attempt in 1..=2 {
        wait_until("the attempt to begin", || stage::prompts(&sandbox, "actor").len() == attempt);
        crash(&sandbox);
    }

    assert_eq!(sandbox.settled(task).activity.reason.code(), "runtime_recovery");
    assert_eq!(failures(&sandbox, task), [Some(FailureReason::RuntimeRecovery); 2]);
}

#[test]
fn the_supervisor_gives_up_after_five_deaths_until_the_user_resumes() {
    let sandbox = scripted();
    let finished = add(&sandbox, &[]);
    completes(&sandbox, finished);
    let scheduled = stage::task_add(&sandbox, &[]).args(["--at", "1h"]).json::<Task>().id;
    (0..4).for_each(|_| crash(&sandbox));
    let working = add(&sandbox, &["once began hang"]);
    let folder = running(&sandbox, working).workdir.unwrap();
    wait_until("the agent to begin", || std::path::Path::new(&folder).join("began").exists());

    kill(sandbox.engine_pid().unwrap());

    wait_until("every process to end", || sandbox.processes().is_empty());
    let status: Status = sandbox.drover(["status"]).json();
    assert!(!status.engine.alive);
    let reasons = || [finished, scheduled, working].map(|task| sandbox.task(task).activity.reason.code());
    assert_eq!(reasons(), ["finished", "crash_loop", "crash_loop"]);
    assert_eq!(sandbox.task(working).activity.state, ActivityState::Error);

    sandbox.drover(["resume", &working.to_string()]).ok();
    completes(&sandbox, working);
    assert_eq!(reasons(), ["finished", "crash_loop", "finished"]);
}

#[test]
fn an_engine_that_dies_with_nothing_to_do_stays_down() {
    let sandbox = scripted();
    kill(sandbox.engine_pid().unwrap());
    wait_until("the supervisor to leave", || sandbox.processes().is_empty());
}

#[test]
fn a_clean_quit_ends_the_run_and_the_next_start_retries_it() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["run sleep 300"], [], ["run sleep 300"], []]));
    let by_command = || drop(sandbox.drover(["shutdown"]).ok());
    let by_signal = || signal(sandbox.engine_pid().unwrap(), Signal::SIGTERM);
    for quit in [&by_command as &dyn Fn(), &by_signal] {
        let task = add(&sandbox, &[]);
        sandbox.wait_for_process("sleep 300");

        quit();

        wait_until("every process to end", || sandbox.processes().is_empty());
        assert_eq!(failures(&sandbox, task)[0], Some(FailureReason::RuntimeOffline));
        sandbox.drover(["start"]).ok();
        completes(&sandbox, task);
        assert_eq!(failures(&sandbox, task), [Some(FailureReason::RuntimeOffline), None]);
    }
}

fn keeper(sandbox: &Sandbox) -> u32 {
    wait_for("the keeper", || {
        sandbox.run_processes().into_iter().find(|process| process.command.contains(" keeper "))
    })
    .pid
}

#[test]
fn a_killed_keeper_fails_its_run_and_its_processes_are_swept_before_the_folder_is_freed() {
    let sandbox = scripted();
    let folder = sandbox.folder("project");
    let first = add_in(&sandbox, &folder, &["stubborn", "run setsid sleep 300"]);
    let command = sandbox.wait_for_process("sleep 300");
    let look = format!("run grep -q sleep /proc/{}/cmdline || touch clear", command.pid);
    let second = add_in(&sandbox, &folder, &[&look]);

    kill(keeper(&sandbox));

    completes(&sandbox, second);
    assert!(folder.join("clear").exists());
    assert_eq!(failures(&sandbox, first), [Some(FailureReason::Process)]);
    assert!(sandbox.run_processes().is_empty());
}

#[test]
fn what_outlives_both_engine_and_keeper_is_swept_at_the_next_start() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();
    stage::add_recording_agent(&sandbox, "actor", json!([["stubborn", "run setsid sleep 300"], []]));
    let task = add(&sandbox, &[]);
    let (command, keeper) = (sandbox.wait_for_process("sleep 300"), keeper(&sandbox));
    suspend(keeper);
    kill(daemon.pid());
    daemon.finish();
    kill(keeper);
    assert!(is_alive(command.pid));

    sandbox.drover(["start"]).ok();

    assert!(!is_alive(command.pid));
    completes(&sandbox, task);
}

#[test]
fn a_git_command_that_outlives_the_engine_is_not_run_beside_itself() {
    let sandbox = Sandbox::with(&[]);
    let (repo, git) = (sandbox.repo("repo"), std::fs::read_link(sandbox.bin().join("git")).unwrap());
    let slow = r#"case "$*" in "worktree add"*)
        mkdir "$SANDBOX_ROOT/adding" || touch "$SANDBOX_ROOT/clash"
        until [ -e "$SANDBOX_ROOT/go" ]; do sleep 0.05; done
        "$GIT" "$@"; rmdir "$SANDBOX_ROOT/adding"; exit
    esac; exec "$GIT" "$@""#;
    sandbox.fake("git", &format!("GIT='{}'\n{slow}", git.display()));
    let daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    stage::task_add(&sandbox, &[]).arg("--worktree").cwd(&repo).ok();
    wait_until("git to begin", || sandbox.root().join("adding").exists());

    kill(daemon.pid());
    let _next = sandbox.drover(["daemon"]).spawn();

    let clashes = || sandbox.root().join("clash").exists();
    wait_until("the next engine to meet it", || clashes() || sandbox.log().contains("waiting for git"));
    sandbox.write("go", "");
    wait_until("the next engine to answer", || sandbox.engine_pid().is_some());
    stage::completes(&sandbox, 1);
    assert!(!clashes());
}

#[test]
fn a_stop_and_a_pause_survive_a_crash() {
    let sandbox = scripted();
    let tasks = [(); 3].map(|()| stage::task_add(&sandbox, &[]).args(["--at", "1h"]).json::<Task>().id);
    sandbox.drover(["stop", "1"]).ok();
    sandbox.drover(["pause", "2"]).ok();
    let before = tasks.map(|task| sandbox.task(task).activity);

    crash(&sandbox);

    assert_eq!(tasks.map(|task| sandbox.task(task).activity), before);
    assert_eq!(before.map(|activity| activity.reason.code()), ["stopped", "user", "scheduled"]);
}

#[test]
fn a_keeper_that_is_started_by_hand_ends_its_own_processes_and_no_others() {
    let sandbox = Sandbox::with(&[]);
    let mut bystander = sandbox.command("sleep").arg("300").env("DROVER_RUN", "").spawn();
    let keeper = || sandbox.drover(["keeper", "sh", "-c", "setsid sleep 301 & read line; exit 7"]);
    for keeper in [keeper(), keeper().env("DROVER_RUN", "")] {
        let mut keeper = keeper.spawn();
        let orphan = sandbox.wait_for_process("sleep 301");
        keeper.send_line(">go");
        wait_until("the keeper to exit", || !keeper.is_running());

        keeper.finish().exited(7);
        assert!(!is_alive(orphan.pid) && bystander.is_running());
    }
}

#[test]
fn a_keeper_also_ends_a_process_that_has_its_runs_marker_and_another_parent() {
    let sandbox = Sandbox::with(&[]);
    let marked = |run| sandbox.command("sleep").arg("300").env("DROVER_RUN", run).spawn();
    let run = sandbox.root().display().to_string();
    let (mut own, mut another_runs) = (marked(run.clone()), marked(format!("{run}-other")));
    wait_until("both to carry their markers", || sandbox.run_processes().len() == 2);

    // Its input stays open, as closing that would tell it to kill its program.
    let mut keeper = sandbox.drover(["keeper", "true"]).env("DROVER_RUN", &run).spawn();
    wait_until("the keeper to exit", || !keeper.is_running());

    keeper.finish().exited(0);
    wait_until("the run's process to end", || !own.is_running());
    assert!(another_runs.is_running());
}

#[test]
fn with_a_display_the_app_hosts_the_engine_and_is_what_the_supervisor_brings_back() {
    let sandbox = Sandbox::with(&[]);
    let desktop = Desktop::start(&sandbox);
    let host = || {
        let pid = sandbox.engine_pid().unwrap();
        sandbox.processes().into_iter().find(|process| process.pid == pid).unwrap().command
    };
    desktop.on(sandbox.drover(["task", "add", "Anything"])).ok();
    assert_has(&host(), &["drover-desktop --tray"]);
    stage::add_recording_agent(&sandbox, "actor", json!([["run sleep 300"], []]));
    let task = add(&sandbox, &[]);
    sandbox.wait_for_process("sleep 300");

    crash(&sandbox);

    completes(&sandbox, task);
    assert_has(&host(), &["drover-desktop --tray"]);
    sandbox.drover(["shutdown"]).ok();
}
