//! The engine's process, wherever and however people start it.

use std::{fs, os::unix::fs::PermissionsExt};

use drover_protocol::Task;
use drover_tests::{Sandbox, signal, suspend};
use nix::sys::signal::Signal;

use crate::runs::stage::{self, assert_has};

#[test]
fn a_data_folder_may_be_deep_or_relative_and_is_private() {
    let sandbox = Sandbox::with(&[]);
    let deep = format!("données/{}", "d".repeat(150));
    sandbox.set_env("DROVER_HOME", &deep);
    sandbox.drover(["task", "add", "Kept"]).ok();
    let pid = sandbox.engine_pid();

    sandbox.set_env("DROVER_HOME", format!("~/{deep}/"));

    assert!(pid.is_some() && sandbox.engine_pid() == pid);
    assert_eq!(sandbox.task(1).title, "Kept");
    let mode =
        |name| fs::metadata(sandbox.home().join(&deep).join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([".", "drover.db", "drover.db-wal"].map(mode), [0o700, 0o600, 0o600]);
}

#[test]
fn a_data_folder_that_cannot_be_used_is_named_and_left_as_it_is() {
    let sandbox = Sandbox::with(&[]);
    let add = || sandbox.drover(["task", "add", "A task"]);
    let file = sandbox.write("file", "");
    assert_has(&add().env("DROVER_HOME", &file).refused(), &[file.to_str().unwrap(), "DROVER_HOME"]);

    let garbage = "not a database ".repeat(100);
    let database = sandbox.write("data/drover.db", &garbage);
    for refusal in [add().refused(), sandbox.drover(["status"]).refused()] {
        assert_has(&refusal, &["is damaged"]);
        assert_eq!(refusal.matches("error:").count(), 1, "{refusal}");
    }
    assert_eq!(fs::read_to_string(database).unwrap(), garbage);
}

#[test]
fn a_display_that_does_not_work_leaves_the_engine_to_a_daemon() {
    let sandbox = Sandbox::with(&[]);
    let task: Task = sandbox.drover(["task", "add", "A task"]).env("WAYLAND_DISPLAY", "absent").json();
    assert_eq!(task.title, "A task");
    assert!(sandbox.processes().iter().any(|process| process.command.contains("drover daemon")));
}

#[test]
fn the_engine_keeps_nothing_open_of_the_script_that_started_it() {
    let sandbox = Sandbox::with(&[]);
    // This returns only once every copy of its output is closed.
    sandbox.command("sh").args(["-c", "drover start 9>&1"]).ok();
    assert!(sandbox.engine_pid().is_some());
}

#[test]
fn a_daemon_under_nohup_outlives_its_terminal() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.command("nohup").args(["drover", "daemon"]).spawn();
    daemon.wait_for_output("Drover is running");

    signal(daemon.pid(), Signal::SIGHUP);

    stage::add_agent(&sandbox, "actor", &[]);
    stage::run(&sandbox, &[]).ok();
    assert_eq!(sandbox.engine_pid(), Some(daemon.pid()));
    signal(daemon.pid(), Signal::SIGINT);
    assert_has(&daemon.finish().exited(0).stdout, &["has shut down"]);
}

#[test]
fn a_suspended_engine_is_reported_and_not_waited_for() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();

    suspend(daemon.pid());
    let output = sandbox.drover(["status"]).output();
    signal(daemon.pid(), Signal::SIGCONT);

    assert_has(&output.exited(1).stderr, &["has not answered", "Ctrl-Z"]);
    assert_eq!(sandbox.engine_pid(), Some(daemon.pid()));
}

#[test]
fn a_client_that_has_just_spoken_to_an_engine_reaches_its_successor() {
    let sandbox = Sandbox::with(&[]);
    let (client, first) = (sandbox.client(), sandbox.daemon());
    client.ask(drover_protocol::PauseAll {}).unwrap();
    drop(first);
    let _second = sandbox.daemon();
    client.ask(drover_protocol::PauseAll {}).unwrap();
}

#[test]
fn a_socket_that_cannot_be_reached_is_not_taken_for_a_stopped_engine() {
    let sandbox = Sandbox::with(&[]);
    let socket = sandbox.data().join("drover.sock");
    fs::create_dir_all(sandbox.data()).unwrap();
    std::os::unix::fs::symlink(&socket, &socket).unwrap();
    for command in [&["status"][..], &["task", "add", "More"]] {
        assert_has(&sandbox.drover(command).refused(), &["cannot connect to the engine", "symbolic links"]);
    }
    fs::remove_file(socket).unwrap();
}

#[test]
fn the_log_names_each_run_and_has_debug_lines_only_when_asked() {
    let sandbox = stage::scripted();
    stage::run(&sandbox, &[]).ok();
    sandbox.drover(["shutdown"]).ok();
    let span = |task| format!("run{{id={}}}", sandbox.runs(task)[0].id);
    assert_has(&sandbox.log(), &[&format!("{}: run started", span(1))]);
    assert!(!sandbox.log().contains("DEBUG"));

    stage::run(&sandbox, &["say Private words."]).env("DROVER_LOG", " Debug ").ok();

    let log = sandbox.log();
    assert_has(&log, &["DEBUG", "AddTask", "git status", &format!("{}: the CLI exited", span(2))]);
    assert!(!log.contains("Private words"));
}
