//! A disk with no room left.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
};

use drover_protocol::{Canceller, Cause, FailureReason, RunState, TaskId};
use drover_tests::{Running, Sandbox, wait_until};
use nix::sched::{CloneFlags, unshare};
use serde_json::json;

use super::assert_sound;
use crate::runs::stage::{self, assert_has, completes, failures};

/// A data folder on a small disk of its own, which only this thread and its processes see.
struct SmallDisk(Sandbox);

impl SmallDisk {
    fn new() -> Self {
        let sandbox = Sandbox::with(&[]);
        unshare(CloneFlags::CLONE_NEWNS)
            .expect("a mount namespace: run this through scripts/with-namespaces");
        sandbox.tool("mount").args(["--make-rprivate", "/"]).ok();
        sandbox
            .tool("mount")
            .args(["-t", "tmpfs", "-o", "size=16m,mode=700", "small"])
            .arg(sandbox.data())
            .ok();
        Self(sandbox)
    }

    /// With no floor, as when something fills the disk faster than Drover can pause its runs.
    fn add_agent(&self) {
        stage::add_agent(&self.0, "actor", &[]);
        self.0.drover(["config", "set", "min_free_gb", "off"]).ok();
    }

    fn fill(&self) {
        // A log with pages to spare would still take a few writes.
        let database = rusqlite::Connection::open(self.0.data().join("drover.db")).unwrap();
        let is_busy =
            || database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)) != Ok(false);
        wait_until("the log to be emptied", || !is_busy());
        drop(database);
        let mut filler =
            fs::File::options().create(true).append(true).open(self.0.data().join("filler")).unwrap();
        let written = filler.write_all(&vec![0; 16 << 20]);
        assert_eq!(written.unwrap_err().kind(), ErrorKind::StorageFull);
    }

    fn make_room(&self) {
        fs::remove_file(self.0.data().join("filler")).unwrap();
    }

    /// An engine with one task completed and another at work, whose agent waits for `project/go`.
    fn at_work(&self) -> (Running, TaskId) {
        let daemon = self.0.daemon();
        self.add_agent();
        stage::run(&self.0, &["say Kept."]).ok();
        let directives = ["run touch began", "wait go", "flood 1000000000"];
        let task = stage::add_in(&self.0, &self.0.folder("project"), &directives);
        wait_until("the agent to begin", || self.0.root().join("project/began").exists());
        (daemon, task)
    }

    /// Another task at work, in a folder of its own. Returns it, and the command line of its child process.
    fn add_sleeper(&self, number: u32) -> (TaskId, String) {
        let sleep = format!("sleep 60{number}");
        let task =
            stage::add_in(&self.0, &self.0.folder(format!("other-{number}")), &[&format!("run {sleep}")]);
        self.0.wait_for_process(&sleep);
        // Output that is handed in once the disk is full would end the run too.
        let run = self.0.runs(task).remove(0).id;
        wait_until("its output to be stored", || self.0.drover(["logs", &run.0]).ok().contains(&sleep));
        (task, sleep)
    }

    fn is_running(&self, command: &str) -> bool {
        self.0.run_processes().iter().any(|process| process.command == command)
    }

    fn assert_intact(&self) {
        assert_has(&self.0.drover(["logs", &self.0.runs(1)[0].id.0]).ok(), &["\nKept.\n"]);
        assert_sound(&self.0.data().join("drover.db"));
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        // Or the sandbox's folder could not be removed.
        if std::thread::panicking() {
            eprintln!("{}", self.0.log());
        }
        let _ = self.0.drover(["shutdown"]).output();
        let _ = self.0.tool("umount").arg("--lazy").arg(self.0.data()).output();
    }
}

#[test]
fn it_fails_the_run_that_hit_it_and_the_engine_carries_on_once_there_is_room() {
    let disk = SmallDisk::new();
    let (sandbox, (daemon, task)) = (&disk.0, disk.at_work());
    let next = stage::add_in(sandbox, &sandbox.folder("project"), &[]);

    disk.fill();
    sandbox.write("project/go", "");

    wait_until("the run's processes to end", || sandbox.run_processes().is_empty());
    let refusal = sandbox.drover(["task", "add", "More"]).refused();
    assert_has(&refusal, &["disk is full", "Free some space"]);
    wait_until("the status to say why", || {
        sandbox.drover(["status"]).output().stderr.contains("disk is full")
    });
    assert_has(&sandbox.drover(["thread", "1"]).ok(), &["Kept."]);

    disk.make_room();

    wait_until("the engine to go on", || sandbox.drover(["status"]).output().code == Some(0));
    assert_has(&sandbox.settled(task).activity.message, &["disk is full"]);
    assert_eq!(failures(sandbox, task), [Some(FailureReason::EnvironmentPrepareFailed)]);
    completes(sandbox, next);
    stage::run(sandbox, &[]).ok();
    assert_eq!(sandbox.engine_pid(), Some(daemon.pid()));
    disk.assert_intact();
}

#[test]
fn drover_can_still_be_shut_down_and_says_why_it_cannot_go_on() {
    let disk = SmallDisk::new();
    let (sandbox, (daemon, task)) = (&disk.0, disk.at_work());
    disk.fill();

    sandbox.drover(["shutdown"]).ok();

    daemon.finish().exited(0);
    wait_until("every process to end", || sandbox.processes().is_empty());
    disk.fill();
    assert_has(&sandbox.drover(["task", "add", "More"]).refused(), &["space"]);

    disk.make_room();
    sandbox.drover(["start"]).ok();
    wait_until("the run to be settled", || failures(sandbox, task)[0].is_some());
    disk.assert_intact();
}

#[test]
fn stop_ends_a_task_a_run_or_all_and_nothing_is_retried_once_there_is_room() {
    let disk = SmallDisk::new();
    let (sandbox, _daemon) = (&disk.0, disk.0.daemon());
    disk.add_agent();
    let sleepers = [1, 2, 3].map(|number| disk.add_sleeper(number));
    let running = || sleepers.each_ref().map(|(_, sleep)| disk.is_running(sleep));
    let run = sandbox.runs(2).remove(0).id;
    disk.fill();

    let said = sandbox.drover(["stop", "1"]).refused();
    assert_has(&said, &["T-1 has stopped", "not recorded yet", "disk is full", "retries nothing"]);
    assert_eq!(running(), [false, true, true]);
    assert_has(&sandbox.drover(["stop", "--run", run.short()]).refused(), &[run.short(), "has stopped"]);
    assert_eq!(running(), [false, false, true]);
    assert_has(&sandbox.drover(["stop", "--run", "nonsense"]).refused(), &["There is no run"]);
    assert_has(&sandbox.drover(["stop", "--all"]).refused(), &["Every task has stopped"]);
    assert!(sandbox.run_processes().is_empty());

    disk.make_room();

    wait_until("the engine to go on", || sandbox.drover(["status"]).output().code == Some(0));
    for (task, _) in sleepers {
        assert_eq!(sandbox.settled(task).activity.reason, Cause::Stopped.into());
        assert_eq!(Vec::from_iter(sandbox.runs(task).iter().map(|run| run.state)), [RunState::Cancelled]);
    }
    stage::run(sandbox, &[]).ok();
}

#[test]
fn a_stop_that_could_not_be_stored_outlasts_the_engine_and_is_applied_once() {
    let disk = SmallDisk::new();
    let (sandbox, daemon) = (&disk.0, disk.0.daemon());
    disk.add_agent();
    let (task, sleep) = disk.add_sleeper(1);
    disk.fill();
    sandbox.drover(["stop", "1"]).refused();
    sandbox.drover(["shutdown"]).ok();
    daemon.finish().exited(0);

    disk.make_room();
    sandbox.drover(["start"]).ok();

    sandbox.wait_for_task(task, |task| task.activity.reason == Cause::Stopped.into());
    assert_eq!(Vec::from_iter(sandbox.runs(task).iter().map(|run| run.state)), [RunState::Cancelled]);
    assert!(!disk.is_running(&sleep));
    assert_eq!(fs::read_dir(sandbox.data().join("stops")).unwrap().count(), 0);
}

#[test]
fn a_run_that_writes_without_end_is_paused_before_its_disk_is_full_and_goes_on_once_there_is_room() {
    let disk = SmallDisk::new();
    let (sandbox, project) = (&disk.0, disk.0.folder("project"));
    sandbox.tool("mount").args(["-t", "tmpfs", "-o", "size=64m", "small"]).arg(&project).ok();
    let _unmount = Unmount(sandbox, &project);
    let hog = "run while head -c 100000 /dev/zero >> hog; do sleep 0.02; done";
    stage::add_recording_agent(sandbox, "actor", json!([["run head -c 60000000 /dev/zero > hog", hog], []]));
    // The data folder is too small for a checkpoint of that file.
    sandbox.drover(["config", "set", "checkpoints", "off"]).ok();
    let task = stage::add_in(sandbox, &project, &[]);

    sandbox.wait_for_task(task, |task| task.activity.reason == Cause::LowDisk.into());
    assert!(sandbox.run_processes().is_empty());
    assert!(nix::sys::statvfs::statvfs(&project).unwrap().blocks_available() > 0, "the disk is full");
    assert_has(&sandbox.drover(["inbox"]).ok(), &["! low disk", "project fell below 3.4 MB", "by itself"]);

    fs::remove_file(project.join("hog")).unwrap();
    sandbox.wait_for_task(task, |task| task.activity.reason == Cause::Finished.into());
    let runs = sandbox.runs(task);
    assert_eq!((runs[0].cancelled_by, runs[1].attempt), (Some(Canceller::LowDisk), 1));
    assert_eq!(runs[0].session, runs[1].session);
}

struct Unmount<'a>(&'a Sandbox, &'a Path);

impl Drop for Unmount<'_> {
    fn drop(&mut self) {
        let _ = self.0.tool("umount").arg("--lazy").arg(self.1).output();
    }
}
