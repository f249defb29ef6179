//! Real processes in the queue: folders, messages, stops and endings.

mod awake;
mod limits;
pub mod stage;

use std::{collections::BTreeSet, os::unix::fs::symlink};

use drover_protocol::{ActivityState, Delivery, Entry, FailureReason, Post, Run, RunState, Task};
use drover_tests::{Sandbox, is_alive, wait_until};
use serde_json::json;
use stage::{add, add_in, assert_has, completes, failures, running, scripted};

#[test]
fn tasks_on_one_folder_never_overlap_and_tasks_on_different_folders_do() {
    let sandbox = scripted();
    let (folder, moved) = (sandbox.folder("shared"), sandbox.folder("moved"));
    // A project is stored by its real path, so this one only becomes a link after it is added.
    sandbox.drover(["project", "add"]).arg(&moved).ok();
    std::fs::remove_dir(&moved).unwrap();
    symlink(&folder, &moved).unwrap();
    let alone = ["run mkdir busy || touch overlapped", "wait go", "run rmdir busy"];

    let first = add_in(&sandbox, &folder, &alone);
    let through_link = add_in(&sandbox, &moved, &alone);
    let turned_link = stage::task_add(&sandbox, &alone).args(["--project", "moved"]).json::<Task>().id;
    wait_until("the first task to take the folder", || folder.join("busy").exists());
    completes(&sandbox, add_in(&sandbox, &sandbox.folder("shared-too"), &[]));

    for task in [through_link, turned_link] {
        let run = sandbox.runs(task).remove(0);
        assert_eq!((run.state, run.held_by), (RunState::WaitingLocalDirectory, Some(first)));
        assert_has(&sandbox.drover(["status", &task.to_string()]).ok(), &["directory_busy", "held by T-1"]);
    }
    sandbox.write("shared/go", "");
    let runs = [first, through_link, turned_link].map(|task| {
        completes(&sandbox, task);
        sandbox.runs(task).remove(0)
    });
    assert!(!folder.join("overlapped").exists());
    assert!(runs.windows(2).all(|pair| pair[0].finished_at <= pair[1].started_at), "{runs:#?}");
}

#[test]
fn messages_that_arrive_while_a_run_is_pending_are_delivered_once() {
    let sandbox = Sandbox::with(&[]);
    let go = sandbox.root().join("go");
    stage::add_recording_agent(
        &sandbox,
        "actor",
        json!([["say On it.", format!("wait {}", go.display())], []]),
    );
    let task = add(&sandbox, &[]);
    running(&sandbox, task);

    sandbox.drover(["send", "1", "ALPHA"]).ok();
    sandbox.drover(["send", "1", "BRAVO"]).ok();
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["waits", "ALPHA", "waits", "BRAVO"]);
    sandbox.write(go, "");
    completes(&sandbox, task);

    let prompts = stage::prompts(&sandbox, "actor");
    assert_eq!((prompts.len(), sandbox.runs(task).len()), (2, 2));
    assert_has(&prompts[1], &["ALPHA", "BRAVO"]);
    assert_eq!(["ALPHA", "BRAVO"].map(|word| prompts.concat().matches(word).count()), [1, 1]);
    let posts: Vec<Post> = sandbox.drover(["thread", "1"]).json();
    assert_eq!(posts.iter().filter_map(|post| post.delivery).collect::<Vec<_>>(), [Delivery::Delivered; 2]);
}

#[test]
fn a_server_that_holds_the_output_open_neither_delays_nor_outlives_the_run() {
    let sandbox = scripted();
    sandbox.drover(["config", "set", "gate_mode", "auto"]).ok();
    let server = "run setsid env -i /bin/sleep 300 >/proc/$PPID/fd/1 2>/proc/$PPID/fd/2 &";
    let task = add_in(&sandbox, &sandbox.folder("project"), &[server, "wait go", "say It is up."]);
    let server = sandbox.wait_for_process("/bin/sleep 300");

    sandbox.write("project/go", "");

    completes(&sandbox, task);
    assert!(!is_alive(server.pid));
}

#[test]
fn a_cli_that_lingers_after_its_result_is_ended_and_the_run_completes() {
    let sandbox = scripted();
    stage::run(&sandbox, &["linger", "say Finished."]).ok();
    assert_eq!(failures(&sandbox, 1), [None]);
    assert_has(&sandbox.drover(["stop", "1"]).ok(), &["nothing to stop", "completed"]);
    assert!(sandbox.run_processes().is_empty());
}

#[test]
fn exit_code_0_without_a_result_is_a_failure() {
    let sandbox = scripted();
    stage::run(&sandbox, &["say Nearly", "exit 0"]).output().exited(1);
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::Process)]);
}

#[test]
fn a_cli_that_prints_a_lot_before_it_reads_a_long_prompt_does_not_deadlock() {
    let sandbox = Sandbox::with(&[]);
    stage::add_agent(&sandbox, "actor", &["--noise", "15000"]);
    let prompt = "filler\n".repeat(100_000) + "do: say Read to the end.";

    let output = sandbox.drover(["run", "-"]).stdin(prompt).cwd(sandbox.folder("project")).ok();

    assert_has(&output, &["Read to the end.", "completed"]);
    let transcript = sandbox.transcript(&sandbox.runs(1)[0].id);
    let noise =
        transcript.iter().filter(|event| matches!(event.entry, Entry::Raw { .. } | Entry::Stderr { .. }));
    assert_eq!(noise.count(), 30_000);
}

#[test]
fn empty_pings_do_not_keep_the_watchdog_quiet() {
    let sandbox = Sandbox::with(&[]);
    stage::add_recording_agent(&sandbox, "actor", json!([["ping"]]));

    stage::run(&sandbox, &[]).args(["--set", "idle_timeout_min=1s"]).output().exited(1);

    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::AgentInactivity); 2]);
    assert!(sandbox.run_processes().is_empty());
}

#[test]
fn stop_returns_once_even_a_stubborn_agent_is_gone() {
    let sandbox = scripted();
    add(&sandbox, &["stubborn", "run trap '' TERM; setsid sleep 300"]);
    sandbox.wait_for_process("sleep 300");

    let task: Task = sandbox.drover(["stop", "1"]).json();

    assert!(sandbox.run_processes().is_empty());
    assert_eq!(task.activity.state, ActivityState::Idle);
    assert_eq!(failures(&sandbox, 1), [Some(FailureReason::Cancelled)]);
}

#[test]
fn stop_takes_one_run_or_every_task() {
    let sandbox = scripted();
    let runs = [(); 3].map(|()| running(&sandbox, add(&sandbox, &["hang"])));
    stage::task_add(&sandbox, &[]).args(["--at", "in 2h"]).ok();

    let stopped: Run = sandbox.drover(["stop", "--run", runs[0].id.short()]).json();
    assert_eq!(stopped.state, RunState::Cancelled);
    assert_eq!(sandbox.runs(2)[0].state, RunState::Running);

    let stopped: Vec<Task> = sandbox.drover(["stop", "--all"]).json();
    assert_eq!(stopped.iter().map(|task| task.activity.state).collect::<Vec<_>>(), [ActivityState::Idle; 3]);
    assert!(sandbox.run_processes().is_empty());
}

#[test]
fn runs_made_in_the_same_minute_have_short_ids_of_their_own() {
    let sandbox = scripted();
    let tasks = [(); 8].map(|()| stage::task_add(&sandbox, &[]).args(["--at", "1h"]).json::<Task>().id);
    let ids = tasks.map(|task| sandbox.runs(task).remove(0).id);
    assert_eq!(ids.iter().map(|id| id.short()).collect::<BTreeSet<_>>().len(), ids.len());
    let found: Run = sandbox.drover(["stop", "--run", &ids[5].short().to_uppercase()]).json();
    assert_eq!(found.id, ids[5]);

    let working = running(&sandbox, add(&sandbox, &["hang"]));
    assert!(sandbox.data().join("runs").join(&working.id.0).is_dir());
}
