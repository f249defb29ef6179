//! The engine, its clock, and the scripts that its agents follow.

use std::{cell::Cell, env, fs, path::PathBuf, process::Command};

use chrono::{Days, Local};
use drover_protocol::{Call, GetTask, HOUR, ListRuns, MINUTE, Millis, Problem, RunState, Task, TaskId, Time};
use drover_service::{Client, Home, Host, Lag};
use drover_tests::{Cmd, wait_for, wait_until};
use serde_json::json;

pub struct Stage {
    pub host: Host,
    pub lag: Lag,
    pub home: PathBuf,
    client: Client,
    scripts: PathBuf,
    pauses: Cell<u32>,
}

impl Stage {
    pub fn open() -> Result<Self, Problem> {
        let (data, lag) = (Home::find()?, Lag::of(8 * 24 * HOUR));
        let home = env::home_dir().unwrap();
        // An agent can write among the caches, which is how it says that it has paused.
        let scripts = home.join(".cache/scripts");
        fs::create_dir_all(&scripts).unwrap();
        let host = Host::start_behind(&data, None, lag.clone())?;
        Ok(Self { host, lag, home, client: Client::new(data), scripts, pauses: Cell::new(0) })
    }

    #[track_caller]
    pub fn ask<C: Call>(&self, call: C) -> C::Reply {
        self.client.ask(call).unwrap()
    }

    /// `words` are split at spaces, and `rest` is passed as it is.
    pub fn drover(&self, words: &str, rest: &[&str]) -> Cmd {
        Cmd::from(Command::new("drover")).args(words.split_whitespace()).args(rest).cwd(&self.home)
    }

    #[track_caller]
    pub fn add(&self, options: &str, title: &str, body: &str) -> TaskId {
        self.drover(&format!("task add {options}"), &[title, "--body", body]).json::<Task>().id
    }

    #[track_caller]
    pub fn on(&self, task: TaskId, words: &str, rest: &[&str]) {
        self.drover(&format!("{words} {task}"), rest).ok();
    }

    pub fn script_of(&self, agent: &str) -> PathBuf {
        self.scripts.join(format!("{agent}.json"))
    }

    /// Sets what an agent does in its next turns: a directive to a line. `+ 12` lets twelve minutes pass.
    pub fn cue(&self, agent: &str, turns: &[&str]) {
        let directives = |line: &str| match line.strip_prefix("+ ") {
            None => vec![line.to_owned()],
            Some(minutes) => {
                let number = self.pauses.replace(self.pauses.get() + 1);
                let pause = self.scripts.join(format!("{minutes}.{number}")).display().to_string();
                vec![format!("once {pause}.reached sleep 0"), format!("wait {pause}.over")]
            }
        };
        let lines = |turn: &&str| {
            Vec::from_iter(turn.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(directives))
        };
        let script = self.script_of(agent);
        fs::write(&script, json!(Vec::from_iter(turns.iter().map(lines))).to_string()).unwrap();
        let _ = fs::remove_file(script.with_extension("json.prompts"));
    }

    pub fn pass(&self, span: Millis) {
        self.lag.shorten(span);
        self.host.tick();
    }

    /// Lets the time pass that the agents have paused for.
    fn end_pauses(&self) {
        let files = fs::read_dir(&self.scripts).unwrap().map(|entry| entry.unwrap().path());
        for pause in files.filter(|file| file.extension().is_some_and(|it| it == "reached")) {
            let minutes: i64 =
                pause.file_name().unwrap().to_string_lossy().split('.').next().unwrap().parse().unwrap();
            // Whole minutes would give the play away.
            self.pass(minutes * MINUTE + minutes * 7919 % 50_000);
            fs::rename(&pause, pause.with_extension("over")).unwrap();
        }
    }

    pub fn play_until(&self, task: TaskId, is_there: impl Fn(&Task) -> bool) -> Task {
        wait_for(&format!("{task} to play its part"), || {
            self.end_pauses();
            let task = self.ask(GetTask { task }).task;
            if is_there(&task) {
                return Some(task);
            }
            if let Some(at) = task.activity.resume_at {
                self.pass(at - self.lag.now());
            }
            None
        })
    }

    /// Until the task no longer goes on by itself.
    pub fn play(&self, task: TaskId) -> TaskId {
        self.play_until(task, |task| !task.activity.state.is_active()).id
    }

    /// Until its agent has read its script and is at work.
    pub fn begin(&self, task: TaskId) -> TaskId {
        wait_until("an agent to start", || {
            self.ask(ListRuns { task }).iter().any(|run| run.state == RunState::Running && run.events > 1)
        });
        task
    }
}

pub fn local_time(days_ago: u64, hour: u32, minute: u32) -> Time {
    let time = (Local::now().date_naive() - Days::new(days_ago)).and_hms_opt(hour, minute, 0).unwrap();
    Time(time.and_local_timezone(Local).earliest().unwrap().timestamp_millis())
}

pub fn minutes_ago(minutes: i64) -> Time {
    Time(Local::now().timestamp_millis() - minutes * MINUTE)
}
