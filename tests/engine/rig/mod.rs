//! Stands in for the engine's host. It keeps the clocks and turns effects into pretend processes, while a
//! test plays the user (`user.rs`) and the agents' CLIs (`agent.rs`), and both at a gate (`gate.rs`).

mod agent;
mod automation;
mod batch;
mod gate;
mod job;
mod looping;
mod machine;
mod remote;
mod user;
mod world;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::LazyLock,
};

pub use batch::{conflict, red_check, skipped_test};
pub use drover_engine::JobId;
use drover_engine::{
    DiskWatch, Effect, Engine, HEARTBEAT, Input, Listening, Now, Reader, Wakefulness, WakeupId,
};
pub use drover_protocol::{session::*, tool::*, *};
pub use gate::{LOOKUP, PUSH, command};
pub use job::{TREE, kind_of, shell_end};
pub use looping::{claim, members, verdict};
pub use machine::at_wall;
use remote::{Look, Remote};
pub use remote::{PULL_REQUEST, issue_url};
use serde_json::{Value, json};
use tempfile::TempDir;
pub use user::{agent, money};
use world::FakeWorld;
pub use world::GB;

/// Noon UTC on 15 June 2026.
const START: Time = Time(1_781_524_800_000);

/// Migrating takes longer than most tests do, so it is done once.
static EMPTY_DATABASE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in("/dev/shm").unwrap();
    let database = folder.path().join("drover.db");
    Engine::open(&database).unwrap().close().unwrap();
    std::fs::read(database).unwrap()
});

/// A CLI that the engine has launched and that has not ended.
#[derive(Debug, Clone)]
pub struct Process {
    pub task: TaskId,
    pub agent: String,
    pub runtime: String,
    pub audit: bool,
    pub launch: Launch,
    pub session: Option<String>,
    pub answered: bool,
    pub told_to_stop: bool,
    /// The messages sent to it in mid-run that its model has not had yet.
    pub steers: Vec<Steer>,
}

impl Process {
    /// It is an Ask's, and so holds no folder.
    pub fn only_reads(&self) -> bool {
        self.launch.read_only && !self.audit
    }
}

pub struct Rig {
    pub world: FakeWorld,
    pub now: Time,
    pub processes: Vec<Process>,
    /// The CLIs that are held in their sandboxes until their launch.
    pub early: BTreeMap<RunId, Launch>,
    /// Every launch so far, as it was at its start.
    pub launched: Vec<Process>,
    /// The answers to permission requests, by request.
    pub decisions: Vec<(String, Decision)>,
    /// The requests that were allowed to run outside the sandbox.
    pub let_outside: BTreeSet<String>,
    /// The policy's verdicts that have not reached the engine yet.
    pub verdicts: Vec<Input>,
    /// The jobs under way, and every one so far.
    pub jobs: BTreeMap<JobId, folder::Job>,
    pub jobs_started: Vec<folder::Job>,
    pub slow_jobs: bool,
    /// Holds only shell commands, such as the check, until a test ends them or the engine stops them.
    pub slow_shells: bool,
    /// Whether the checkpoints show a changed file after a turn of work, and after an audit.
    pub runs_change_files: bool,
    pub audits_change_files: bool,
    /// What a look at any folder finds, and the runs whose look has not been answered.
    pub folder_activity: drover_engine::FolderActivity,
    scans: Vec<RunId>,
    /// Whether wake-ups' commands succeed, how often one has been tried, and the tries under way.
    pub commands_succeed: bool,
    pub tried: u32,
    tries: Vec<WakeupId>,
    pub listening: Listening,
    pub remote: Remote,
    pub jobs_told_to_stop: BTreeSet<JobId>,
    /// The job that the last command waits for, and the replies that jobs have given.
    pub asked: Option<JobId>,
    pub replies: BTreeMap<JobId, Result<Value, Problem>>,
    /// Where each takeover's terminal was opened, by job.
    terminal_folders: BTreeMap<JobId, PathBuf>,
    /// The kinds of the commands that the engine has taken, such as `AddTask`.
    pub commands_taken: BTreeSet<String>,
    /// The paths of the attachments on the pretend disk.
    pub attachments: BTreeSet<String>,
    pub changes: BTreeSet<Change>,
    pub wakefulness: Wakefulness,
    pub disk_watch: Option<DiskWatch>,
    /// The terminal's variables that the latest job was given.
    pub last_job_env: wire::Variables,
    requests: u32,
    steady: Millis,
    /// The steady clock's reading when the engine wants its next tick, and when it had its last.
    wake_at: Option<Millis>,
    ticked_at: Millis,
    engine: Option<Engine>,
    reader: Reader,
    database: PathBuf,
    _folder: TempDir,
}

impl Rig {
    /// A started engine with two agents: `ada` on Claude Code and `bob` on Codex.
    pub fn new() -> Self {
        // In memory, or the tests would spend their time waiting for each commit to reach the disk.
        let folder = tempfile::tempdir_in("/dev/shm").unwrap();
        let database = folder.path().join("drover.db");
        std::fs::write(&database, &*EMPTY_DATABASE).unwrap();
        let mut rig = Self {
            world: FakeWorld::new(),
            now: START,
            processes: Vec::new(),
            early: BTreeMap::new(),
            launched: Vec::new(),
            decisions: Vec::new(),
            let_outside: BTreeSet::new(),
            verdicts: Vec::new(),
            jobs: BTreeMap::new(),
            jobs_started: Vec::new(),
            slow_jobs: false,
            slow_shells: false,
            runs_change_files: true,
            audits_change_files: false,
            folder_activity: drover_engine::FolderActivity::default(),
            scans: Vec::new(),
            commands_succeed: false,
            tried: 0,
            tries: Vec::new(),
            listening: Listening::default(),
            remote: Remote::default(),
            jobs_told_to_stop: BTreeSet::new(),
            asked: None,
            replies: BTreeMap::new(),
            terminal_folders: BTreeMap::new(),
            commands_taken: BTreeSet::new(),
            attachments: BTreeSet::new(),
            changes: BTreeSet::new(),
            wakefulness: Wakefulness::MaySleep,
            disk_watch: None,
            last_job_env: wire::Variables::new(),
            requests: 0,
            steady: 0,
            wake_at: None,
            ticked_at: 0,
            engine: Some(Engine::open(&database).unwrap()),
            reader: Reader::open(&database).unwrap(),
            database,
            _folder: folder,
        };
        rig.step(Input::Started).unwrap();
        for (name, runtime) in [("ada", "claude"), ("bob", "codex")] {
            rig.call(AddAgent { name: name.into(), runtime: runtime.into(), fields: AgentFields::default() });
        }
        rig
    }

    pub fn is_alive(&self) -> bool {
        self.engine.is_some()
    }

    pub fn step(&mut self, input: Input) -> Result<Value, Problem> {
        let now = Now { wall: self.now, steady: self.steady };
        let command = if let Input::Command(command) = &input { Some(json!(command)) } else { None };
        let step = self.engine.as_mut().expect("a live engine").step(&self.world, now, input)?;
        self.commands_taken.extend(command.map(|command| command["type"].as_str().unwrap().to_owned()));
        self.changes.extend(step.changes);
        if let Some(outlook) = step.outlook {
            self.wake_at = outlook.wake_in.map(|wait| self.steady + wait);
            self.wakefulness = outlook.wakefulness;
            self.disk_watch = outlook.disk_watch;
        }
        step.effects.into_iter().for_each(|effect| self.carry_out(effect));
        for run in self.early.keys() {
            assert_eq!(
                self.ask(GetRun { run: run.0.clone() }).state,
                RunState::Dispatched,
                "a CLI is left over"
            );
        }
        self.do_jobs();
        while let Some(run) = self.scans.pop() {
            self.step(Input::FolderScanned { run, found: self.folder_activity.clone() })?;
        }
        while let Some(wakeup) = self.tries.pop() {
            self.tried += 1;
            let result = folder::ShellResult {
                end: folder::ShellEnd::Exited(i32::from(!self.commands_succeed)),
                output: "its output".into(),
                wall: None,
                tree: None,
                old_tests: None,
            };
            self.step(Input::Tried { wakeup, result: Ok(result) })?;
        }
        if !self.remote.is_slow {
            self.answer_looks();
        }
        self.watch_disks();
        Ok(step.reply)
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::StartEarly(launch) => assert!(self.early.insert(launch.run.clone(), *launch).is_none()),
            Effect::CallOff { run } => drop(self.early.remove(&run)),
            Effect::Launch(launch) => {
                self.early.remove(&launch.run);
                assert!(self.processes.iter().all(|other| other.launch.run != launch.run), "launched twice");
                let Run { task, agent, runtime, audit, .. } = self.ask(GetRun { run: launch.run.0.clone() });
                let process = Process {
                    task,
                    agent,
                    runtime,
                    audit,
                    launch: *launch,
                    session: None,
                    answered: false,
                    told_to_stop: false,
                    steers: Vec::new(),
                };
                if !process.only_reads() {
                    self.assert_free(&process.launch.folder);
                }
                self.launched.push(process.clone());
                self.processes.push(process);
            }
            Effect::Stop { run } => self.process_mut(&run).told_to_stop = true,
            Effect::Judge { run, request, folder, rules, sandboxed } => {
                self.judge(run, request, &folder, &rules, sandboxed)
            }
            Effect::Decide { request, decision, outside, .. } => {
                if outside {
                    self.let_outside.insert(request.clone());
                }
                assert_eq!(self.decision(&request), None, "a request is answered twice");
                self.decisions.push((request, decision));
            }
            Effect::Job { id, job, terminal_env } => {
                self.last_job_env = terminal_env;
                self.start_job(id, *job)
            }
            Effect::DropSandbox { task } => {
                assert!(
                    self.processes.iter().all(|process| process.task != task),
                    "{task} loses a sandbox that is in use"
                );
            }
            Effect::StopJob { id } => self.jobs_told_to_stop.extend([id]),
            Effect::ReplyLater { job } => self.asked = Some(job),
            Effect::Reply { job, reply } => {
                let opened = reply.clone().ok().and_then(|reply| serde_json::from_value(reply).ok());
                self.terminal_folders.extend(opened.map(|Interactive { folder, .. }| (job, folder.into())));
                self.replies.insert(job, reply);
            }
            Effect::ScanFolder { run, .. } => self.scans.push(run),
            Effect::Try { wakeup, .. } => self.tries.push(wakeup),
            Effect::Listen(listening) => self.listening = listening,
            Effect::LookAtPullRequest { task, question, .. } => {
                self.begin_look(Look::PullRequest(task, question))
            }
            Effect::LookAtLabel { automation, question, .. } => {
                self.begin_look(Look::Label(automation, question))
            }
            Effect::Steer { run, steer } => self.process_mut(&run).steers.push(steer),
            Effect::SweepAttachments { kept, .. } => self.attachments.retain(|path| kept.contains(path)),
            Effect::Probe { .. } => {}
            Effect::Exit => {
                assert!(
                    self.processes.is_empty() && self.jobs.values().all(job::is_terminal),
                    "the engine exited with work under way"
                );
                self.jobs.clear();
                self.remote.looks.clear();
                self.engine = None;
            }
        }
    }

    fn begin_look(&mut self, look: Look) {
        self.remote.asked_at.push(self.now);
        self.remote.looks.push(look);
    }

    fn process_mut(&mut self, run: &RunId) -> &mut Process {
        self.processes.iter_mut().find(|process| process.launch.run == *run).expect("a process of the run")
    }

    pub fn try_call<C: Call>(&mut self, call: C) -> Result<C::Reply, Problem> {
        let Request::Command(command) = call.into() else { panic!("not a command") };
        let mut reply = self.step(Input::Command(command))?;
        if let Some(job) = self.asked.take() {
            reply = self.replies.remove(&job).expect("a job that is done")?;
        }
        Ok(serde_json::from_value(reply).unwrap())
    }

    #[track_caller]
    pub fn call<C: Call>(&mut self, call: C) -> C::Reply {
        self.try_call(call).unwrap()
    }

    #[track_caller]
    pub fn refusal<C: Call>(&mut self, call: C) -> Problem {
        self.try_call(call).err().expect("a refusal")
    }

    pub fn try_ask<C: Call>(&self, call: C) -> Result<C::Reply, Problem> {
        let Request::Query(query) = call.into() else { panic!("not a query") };
        let engine = EngineStatus { alive: self.is_alive(), pid: None, data_folder: "/data".into() };
        Ok(serde_json::from_value(self.reader.answer(query, self.now, engine)?).unwrap())
    }

    #[track_caller]
    pub fn ask<C: Call>(&self, call: C) -> C::Reply {
        self.try_ask(call).unwrap()
    }

    /// Lets the search index catch up, as an engine with nothing else to do does.
    pub fn index(&self) {
        while self.engine.as_ref().unwrap().index_some().unwrap() {}
    }

    /// Says whether these bytes are anywhere in the database's file, once its log has been moved there.
    pub fn file_holds(&self, text: &str) -> bool {
        self.tamper("PRAGMA wal_checkpoint(TRUNCATE)");
        std::fs::read(&self.database).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes())
    }

    pub fn has_active_work(&self) -> bool {
        self.reader.has_active_work().unwrap()
    }

    /// The time until the tick that the engine has asked for.
    pub fn wake_in(&self) -> Option<Millis> {
        self.wake_at.map(|at| (at - self.steady).max(0))
    }

    pub fn tick(&mut self) {
        self.ticked_at = self.steady;
        self.step(Input::Tick).unwrap();
    }

    /// Lets time pass awake. Only the last heartbeat is given, so a deadline that the engine forgets to
    /// ask for is missed.
    pub fn advance(&mut self, span: Millis) {
        let end = self.steady + span;
        while let Some(wait) = self.wake_in().filter(|wait| self.steady + wait <= end) {
            self.pass(wait);
            self.tick();
        }
        self.pass(end - self.steady);
        if self.steady - self.ticked_at >= HEARTBEAT {
            self.tick();
        }
    }

    fn pass(&mut self, span: Millis) {
        (self.now, self.steady) = (self.now + span, self.steady + span);
    }

    /// Moves the wall clock alone, as sleep does. A negative span sets the clock back.
    pub fn sleep(&mut self, span: Millis) {
        self.now = self.now + span;
        self.tick();
    }

    /// The engine dies, and its keepers end every process. Effects not acted on yet are lost with them.
    pub fn crash(&mut self) {
        self.engine = None;
        self.processes.clear();
        self.early.clear();
        self.remote.looks.clear();
        self.jobs.clear();
        self.jobs_told_to_stop.clear();
        self.verdicts.clear();
    }

    pub fn quit(&mut self) {
        self.call(Shutdown {});
        self.wind_down();
        self.verdicts.clear();
        assert!(!self.is_alive(), "the engine did not exit");
    }

    pub fn start_after(&mut self, closed_for: Millis) {
        self.open(closed_for, Input::Started);
    }

    /// What the supervisor does after too many deaths.
    pub fn give_up(&mut self) {
        self.open(0, Input::CrashLoop);
        assert!(!self.is_alive(), "the engine did not exit");
    }

    fn open(&mut self, closed_for: Millis, first: Input) {
        assert!(!self.is_alive());
        (self.now, self.steady, self.ticked_at) = (self.now + closed_for, 0, 0);
        self.engine = Some(Engine::open(&self.database).unwrap());
        self.step(first).unwrap();
    }

    /// Reaches past the engine, for the faults and sizes that no input can bring about.
    pub fn tamper(&self, sql: &str) {
        rusqlite::Connection::open(&self.database).unwrap().execute_batch(sql).unwrap();
    }

    /// From now on, the test fails if the engine looks at a folder inside a transaction.
    pub fn watch_disk_reads(&mut self) {
        self.world.unlocked = Some(self.database.clone());
    }

    pub fn summed_days(&self) -> u32 {
        let (db, sql) = (
            rusqlite::Connection::open(&self.database).unwrap(),
            "SELECT count(DISTINCT start_at) FROM day_sums",
        );
        db.query_row(sql, (), |row| row.get(0)).unwrap()
    }

    /// Makes the database refuse to start this task's runs, or with `None`, mends it.
    pub fn break_starts_of(&self, task: Option<TaskId>) {
        self.tamper("DROP TRIGGER IF EXISTS fault");
        if let Some(TaskId(task)) = task {
            self.tamper(&format!(
                "CREATE TRIGGER fault BEFORE UPDATE ON runs
                 WHEN NEW.task = {task} AND OLD.started_at IS NULL AND NEW.started_at IS NOT NULL
                 BEGIN SELECT RAISE(ABORT, 'a bad sector'); END"
            ));
        }
    }
}
