//! The `drover` command, inside a sandbox.

use std::{ffi::OsStr, fmt::Display, fs};

use drover_protocol::{Event, Run, Status, Task};
use drover_service::{Client, Home};

use crate::{
    Cmd, Running, Sandbox, binary,
    wait::{DEADLINE, poll},
    wait_for,
};

impl Sandbox {
    #[track_caller]
    pub fn drover(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Cmd {
        self.command(binary("drover")).args(args)
    }

    /// Speaks to the engine as the window does, with no process in between.
    pub fn client(&self) -> Client {
        Client::new(Home::at(self.data()))
    }

    /// Starts `drover daemon`, which has no supervisor, and waits until it answers.
    #[track_caller]
    pub fn daemon(&self) -> Running {
        let mut daemon = self.drover(["daemon"]).spawn();
        wait_for("the daemon to answer", || {
            assert!(daemon.is_running(), "the daemon exited: {}", daemon.so_far(None));
            self.engine_pid().filter(|&pid| pid == daemon.pid())
        });
        daemon
    }

    #[track_caller]
    pub fn engine_pid(&self) -> Option<u32> {
        let engine = self.drover(["status"]).json::<Status>().engine;
        engine.pid.filter(|_| engine.alive)
    }

    #[track_caller]
    pub fn task(&self, task: impl Display) -> Task {
        self.drover(["status", &task.to_string()]).json()
    }

    /// Oldest first.
    #[track_caller]
    pub fn runs(&self, task: impl Display) -> Vec<Run> {
        self.drover(["runs", &task.to_string()]).json()
    }

    #[track_caller]
    pub fn transcript(&self, run: impl Display) -> Vec<Event> {
        self.drover(["logs", &run.to_string()]).json()
    }

    /// Waits until the task is as `wanted` says.
    #[track_caller]
    pub fn wait_for_task(&self, task: impl Display, wanted: impl Fn(&Task) -> bool) -> Task {
        let result = poll(DEADLINE, || {
            let task = self.task(&task);
            if wanted(&task) { Ok(task) } else { Err(Box::new(task)) }
        });
        match result {
            Ok(task) => task,
            Err(last) => panic!("gave up waiting for the task, which is {last:#?}"),
        }
    }

    /// Waits until the task no longer goes on by itself.
    #[track_caller]
    pub fn settled(&self, task: impl Display) -> Task {
        self.wait_for_task(task, |task| !task.activity.state.is_active())
    }

    /// Everything in the data folder's log files.
    pub fn log(&self) -> String {
        let entries = fs::read_dir(self.data().join("logs")).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let bytes: Vec<u8> = paths.iter().flat_map(fs::read).flatten().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
