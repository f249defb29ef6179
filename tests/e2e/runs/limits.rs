//! Input over a limit is refused by name, and output over one damages nothing.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
};

use drover_protocol::{
    Entry, FailureReason, Post, Task, TaskDetail,
    limits::{LINE_BYTES, MIB, REQUEST_BYTES, TRANSCRIPT_BYTES},
    wire,
};
use drover_tests::{Sandbox, wait_until};
use serde_json::json;

use super::stage::{self, assert_has, completes, failures, scripted};

#[test]
fn titles_bodies_and_messages_are_taken_up_to_their_limits() {
    let sandbox = Sandbox::with(&[]);
    let add = |title: &str| sandbox.drover(["task", "add", title]);
    assert_has(&add(&"é".repeat(501)).refused(), &["501", "limit is 500"]);
    assert_has(&add("Long").args(["--body-file", "-"]).stdin("a".repeat(MIB + 1)).refused(), &["1 MiB"]);
    assert_has(&add("Endless").args(["--body-file", "/dev/zero"]).refused(), &["/dev/zero", "1 MiB"]);
    assert_eq!(sandbox.drover(["task", "list"]).json::<Vec<Task>>(), []);

    // Quotes and line breaks double in size on the socket.
    let full = "\"\n".repeat(MIB / 2 - 1) + "é";
    add(&"é".repeat(500)).arg("--body-file").arg(sandbox.write("full.txt", &full)).ok();
    assert!(sandbox.drover(["task", "show", "1"]).json::<TaskDetail>().body == full);
    assert_has(&sandbox.drover(["send", "1", "-"]).stdin(format!("{full}a")).refused(), &["1 MiB"]);
    assert!(sandbox.drover(["send", "1", "-"]).stdin(full.clone()).json::<Post>().text == full);
}

#[test]
fn the_socket_refuses_a_request_over_its_limit_and_the_engine_goes_on() {
    let sandbox = Sandbox::with(&[]);
    let daemon = sandbox.daemon();
    let mut socket = UnixStream::connect(sandbox.data().join("drover.sock")).unwrap();
    writeln!(socket, "{}", json!({"version": wire::VERSION})).unwrap();
    socket.write_all(&vec![b'x'; REQUEST_BYTES + 1]).unwrap();

    let refusal = BufReader::new(socket).lines().nth(1).unwrap().unwrap();

    assert_has(&refusal, &["too_large", "4 MiB"]);
    assert_eq!(sandbox.engine_pid(), Some(daemon.pid()));
}

#[test]
fn a_huge_line_is_cut_and_garbage_is_kept_as_text() {
    let sandbox = scripted();
    let huge = format!("huge {}", LINE_BYTES + MIB);
    completes(&sandbox, stage::add(&sandbox, &["binary", "print {not json", &huge, "say Still here."]));

    let transcript = sandbox.transcript(&sandbox.runs(1)[0].id);
    let raw: Vec<_> = transcript
        .iter()
        .filter_map(|event| if let Entry::Raw { text } = &event.entry { Some(text.as_str()) } else { None })
        .collect();
    assert_eq!(raw[..2], ["binary \u{fffd}\u{fffd}\u{fffd} line", "{not json"]);
    assert!(raw[2].len() == LINE_BYTES && raw[2].bytes().all(|byte| byte == b'x'));
    let mark = Entry::Notice { text: "The line above was cut at 32 MiB.".to_owned() };
    assert!(transcript.iter().any(|event| event.entry == mark));
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["actor", "Still here."]);
}

#[test]
fn a_run_whose_transcript_passes_the_limit_is_stopped() {
    let sandbox = scripted();
    let task =
        stage::add_in(&sandbox, &sandbox.folder("project"), &["say Start", "wait go", "flood 1000", "hang"]);
    let run = stage::running(&sandbox, task);
    // Really writing 1 GiB would take minutes, so the run's count is moved to just under it.
    let database = rusqlite::Connection::open(sandbox.data().join("drover.db")).unwrap();
    let sql = "UPDATE runs SET event_bytes = ?1 WHERE uuid = ?2";
    assert_eq!(database.execute(sql, (TRANSCRIPT_BYTES - 1000, &run.id.0)), Ok(1));

    sandbox.write("project/go", "");

    assert_has(&sandbox.drover(["wait", "1"]).output().exited(1).stdout, &["1 GiB"]);
    assert_eq!(failures(&sandbox, task), [Some(FailureReason::BadOutput)]);
    assert!(sandbox.run_processes().is_empty());
}

#[test]
fn a_write_that_the_disk_refuses_fails_its_run_and_damages_nothing() {
    let sandbox = scripted();
    stage::run(&sandbox, &["say Kept."]).ok();
    sandbox.drover(["shutdown"]).ok();
    // A limit on file size refuses writes as a full disk does, and needs no mount.
    let cramped = "trap '' XFSZ; ulimit -f 6000; exec drover daemon";
    let _daemon = sandbox.command("bash").args(["-c", cramped]).spawn();
    wait_until("the engine to answer", || sandbox.engine_pid().is_some());

    let output = stage::run(&sandbox, &["huge 8000000", "say Lost."]).output().exited(1).stdout;

    assert_has(&output, &["error", "disk"]);
    assert_eq!(failures(&sandbox, 2), [Some(FailureReason::EnvironmentPrepareFailed)]);
    assert_has(&sandbox.drover(["logs", &sandbox.runs(1)[0].id.0]).ok(), &["\nKept.\n"]);
    stage::run(&sandbox, &[]).ok();
    let database = rusqlite::Connection::open(sandbox.data().join("drover.db")).unwrap();
    assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
}
