//! Too much to do, and nothing at all.

use std::fs;

use drover_protocol::{Entry, GetTranscript, ListRuntimes, RunState, Runtime};
use drover_tests::{App, Desktop, Sandbox, wait_for, wait_until};

use crate::runs::stage;

#[test]
fn stop_is_answered_in_a_flood_that_never_lets_up() {
    let sandbox = stage::scripted();
    let tasks = [(); 3].map(|()| stage::add(&sandbox, &["flood 1000000000000"]));
    for task in tasks {
        let run = stage::running(&sandbox, task).id.0;
        let latest =
            || sandbox.client().ask(GetTranscript { run: run.clone(), ..GetTranscript::default() }).unwrap();
        wait_until("the flood to be stored", || latest().len() > 10);
    }

    sandbox.drover(["stop", "1"]).ok();

    let runs = tasks.map(|task| sandbox.runs(task).remove(0));
    assert_eq!(
        runs.each_ref().map(|run| run.state),
        [RunState::Cancelled, RunState::Running, RunState::Running]
    );
    sandbox.drover(["stop", "--all"]).ok();
    let said = |entry| if let Entry::Text { text, .. } = entry { text } else { String::new() };
    let said: String = sandbox.transcript(&runs[0].id).into_iter().map(|event| said(event.entry)).collect();
    assert!(said.lines().count() > 5);
    assert!(
        said.lines().zip(1..).all(|(line, number)| line == format!("line {number}")),
        "lines are missing"
    );
}

/// Its live children, and the page faults of those that have ended. Any child at all changes one or the other.
fn children(sandbox: &Sandbox, pid: u32) -> (Vec<u32>, String) {
    let live = sandbox.processes().into_iter().filter(|process| process.parent == Some(pid));
    let mut live: Vec<_> = live.map(|process| process.pid).collect();
    live.sort();
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    (live, stat.rsplit(") ").next().unwrap().split(' ').nth(8).unwrap().to_owned())
}

#[test]
fn an_idle_app_starts_no_process_for_its_heartbeat() {
    let sandbox = Sandbox::with(&[]);
    let programs = ["claude", "gemini"].map(|name| sandbox.fake(name, "echo 99.0.0"));
    let desktop = Desktop::start(&sandbox);
    let app = App::start(&desktop, &["--tray"]);
    let runtimes = || sandbox.client().ask(ListRuntimes {}).unwrap();
    let is_probed = |runtime: &&Runtime| runtime.online && runtime.health.version.is_some();
    wait_until("the probes at the start", || runtimes().iter().filter(is_probed).count() == programs.len());
    let before = children(&sandbox, app.process.pid());

    // Only a heartbeat notices this, and it looks at the other CLI too.
    fs::remove_file(&programs[1]).unwrap();
    wait_for("a heartbeat", || {
        runtimes().into_iter().find(|runtime| runtime.name == "gemini" && !runtime.online)
    });

    assert_eq!(children(&sandbox, app.process.pid()), before);
    assert!(runtimes().iter().all(|runtime| !runtime.probing));
}
