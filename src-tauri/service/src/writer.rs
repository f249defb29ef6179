//! The one thread that writes: it feeds the engine and sets its effects going.

mod effects;
mod shutdown;
mod stop;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crossbeam_channel::{Sender, select_biased};
use drover_engine::{DiskWatch, Engine, HEARTBEAT, Input, JobId, Wakefulness};
use drover_protocol::{Change, Command, Millis, Problem, ProblemCode, RunId, SECOND};
use serde_json::Value;
use shutdown::Quitting;
use stop::Ending;
use tokio::sync::{mpsc, oneshot};

use crate::{
    Result, awake,
    backup_eraser::BackupEraser,
    clock::Clock,
    disk_watch,
    folder::Jobs,
    machine::Machine,
    mailbox::{Lanes, Letter, Mailbox},
    run,
    secrets::Secrets,
    trigger::Triggers,
    unstored_stops::UnstoredStops,
};

pub struct Writer {
    engine: Engine,
    machine: Machine,
    mailbox: Mailbox,
    tasks: tokio::runtime::Handle,
    clock: Clock,
    runs: HashMap<RunId, mpsc::UnboundedSender<run::Control>>,
    early: HashMap<RunId, run::Early>,
    jobs: Jobs,
    secrets: Secrets,
    triggers: Triggers,
    backup_eraser: BackupEraser,
    /// The commands that wait for their job, and the job that the last step's command waits for.
    askers: HashMap<JobId, oneshot::Sender<Result<Value>>>,
    asked: Option<JobId>,
    awake: Sender<Wakefulness>,
    wakefulness: Wakefulness,
    disk_watcher: Sender<Option<DiskWatch>>,
    disk_watch: Option<DiskWatch>,
    /// Comes before any other input, and again until it has been committed.
    first: Option<Input>,
    /// These come next.
    unstored_stops: UnstoredStops,
    /// The ends of the jobs that the last step stopped.
    ending_jobs: Vec<Ending>,
    /// Clean-up commands, which wait until the database has shrunk so that their reply means that all is done.
    clean_ups: Vec<Letter>,
    /// The search index may be behind. It catches up whenever no input waits.
    is_indexing: bool,
    heartbeat_at: Instant,
    deadline: Option<Instant>,
    quitting: Option<Quitting>,
    exiting: bool,
}

fn after(span: Millis) -> Instant {
    Instant::now() + Duration::from_millis(span.clamp(0, HEARTBEAT) as u64)
}

impl Writer {
    pub fn new(
        engine: Engine,
        machine: Machine,
        clock: Clock,
        mailbox: Mailbox,
        tasks: tokio::runtime::Handle,
    ) -> Self {
        let mut secrets = Secrets::default();
        secrets.learn_environment(&machine.env);
        Self {
            secrets,
            triggers: Triggers::new(mailbox.clone(), tasks.clone()),
            disk_watcher: disk_watch::start(mailbox.clone(), tasks.clone()),
            disk_watch: None,
            backup_eraser: BackupEraser::start(&machine.home),
            unstored_stops: UnstoredStops::load(&machine.home),
            ending_jobs: Vec::new(),
            clean_ups: Vec::new(),
            engine,
            machine,
            mailbox,
            tasks,
            clock,
            runs: HashMap::new(),
            early: HashMap::new(),
            jobs: Jobs::default(),
            askers: HashMap::new(),
            asked: None,
            awake: awake::start(),
            wakefulness: Wakefulness::MaySleep,
            first: Some(Input::Started),
            is_indexing: false,
            heartbeat_at: Instant::now(),
            deadline: None,
            quitting: None,
            exiting: false,
        }
    }

    /// Returns when the engine has shut down.
    pub fn run(mut self, lanes: Lanes) {
        if let Err(problem) = self.engine.make_shrinkable() {
            tracing::warn!("the database gives no space back until a later start can rewrite it: {problem}");
        }
        self.backup_eraser.catch_up();
        while !self.exiting {
            let due = self.deadline.map_or(self.heartbeat_at, |deadline| deadline.min(self.heartbeat_at));
            let wake_at = self.quitting.as_ref().map_or(due, |quitting| quitting.next_deadline().min(due));
            let wait = if self.is_indexing {
                Duration::ZERO
            } else {
                wake_at.saturating_duration_since(Instant::now())
            };
            let letter = select_biased! {
                recv(lanes.commands) -> letter => letter.ok(),
                recv(lanes.signals) -> letter => letter.ok(),
                default(wait) => None,
            };
            match letter {
                Some(letter) if matches!(letter.input.command(), Some(Command::CleanUp(_))) => {
                    self.clean_ups.push(letter);
                    self.heartbeat_at = Instant::now();
                }
                Some(letter) => self.answer(letter),
                None if self.is_indexing => self.index_some(),
                None => {}
            }
            self.meet_shutdown_deadlines();
            if due <= Instant::now() && !self.exiting {
                self.tick();
            }
        }
        // From here on, whoever sends an input hears at once that the engine has gone.
        drop(lanes);
        self.end_all_jobs();
        if let Err(problem) = self.engine.close() {
            tracing::warn!("the database's log stays beside it: {problem}");
        }
    }

    fn answer(&mut self, Letter { input, reply }: Letter) {
        let command = input.command().cloned();
        if let Some(command) = &command {
            // Only its name, as its fields can hold secrets.
            tracing::debug!("command {}", serde_json::json!(command)["type"]);
        }
        self.ending_jobs.clear();
        let result = self.step(input);
        if matches!(command, Some(Command::DeleteTask(_))) {
            self.backup_eraser.catch_up();
        }
        if let Some(job) = self.asked.take() {
            self.askers.insert(job, reply);
        } else if let Some(stop @ (Command::StopTask(_) | Command::StopRun(_) | Command::StopAll(_))) =
            &command
        {
            self.answer_stop(stop, result, reply);
        } else {
            let _ = reply.send(result);
        }
    }

    fn index_some(&mut self) {
        // After an error, the next tick tries again.
        self.is_indexing = self.engine.index_some().unwrap_or_else(|problem| {
            tracing::warn!("the search index is behind: {problem}");
            false
        });
    }

    /// Lets the engine meet its deadlines, and then shrinks the database a little.
    fn tick(&mut self) {
        (self.heartbeat_at, self.deadline) = (after(HEARTBEAT), None);
        self.is_indexing = true;
        self.triggers.mend();
        if self.step(Input::Tick).is_err() {
            self.deadline = Some(after(5 * SECOND));
        }
        // The engine asks for another tick at once while it has a deleted task's transcripts to remove.
        if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return;
        }
        match self.engine.shrink() {
            Ok(true) => {
                self.heartbeat_at = Instant::now();
                return;
            }
            Ok(false) => {}
            Err(problem) => tracing::warn!("the database could not be shrunk: {problem}"),
        }
        for letter in std::mem::take(&mut self.clean_ups) {
            self.answer(letter);
        }
    }

    /// A shutdown does not wait for a database that cannot be written to. The keepers end the runs, and the
    /// next start recovers them as after a crash.
    fn step(&mut self, input: Input) -> Result<Value> {
        let is_shutdown = matches!(input.command(), Some(Command::Shutdown(_)));
        if is_shutdown {
            self.quitting.get_or_insert_with(Quitting::start);
        }
        let from_user = input.command().is_some();
        let result = self.commit_what_is_owed().and_then(|()| self.commit(input));
        if !from_user {
            self.note_stuck(result.as_ref().err().filter(|problem| problem.code == ProblemCode::Storage));
        }
        match result {
            Err(problem) if self.quitting.is_some() && problem.code == ProblemCode::Storage => {
                self.exiting = true;
                if is_shutdown { Ok(Value::Null) } else { Err(problem) }
            }
            result => result,
        }
    }

    fn note_stuck(&self, problem: Option<&Problem>) {
        if let Some(mut stuck) = self.mailbox.stuck.lock().ok().filter(|stuck| stuck.as_ref() != problem) {
            *stuck = problem.cloned();
            let _ = self.mailbox.changes.send(vec![Change::Everything]);
        }
    }

    /// Commits the inputs that must come before any other.
    fn commit_what_is_owed(&mut self) -> Result<()> {
        if let Some(first) = self.first.take() {
            self.commit(first.clone()).inspect_err(|_| self.first = Some(first))?;
        }
        self.commit_unstored_stops()
    }

    fn commit(&mut self, mut input: Input) -> Result<Value> {
        if let Some(held_back_text) = self.secrets.held_back_text(&input) {
            self.commit(held_back_text)?;
        }
        self.secrets.hide_in(&mut input)?;
        let from_user = input.command().is_some();
        let step = self.engine.step(&self.machine, self.clock.now(), input).inspect_err(|problem| {
            if !from_user || matches!(problem.code, ProblemCode::Storage | ProblemCode::Internal) {
                tracing::error!("a step failed: {problem}");
            }
        })?;
        if step.changes.iter().any(|change| matches!(change, Change::Agents | Change::Everything)) {
            match self.engine.agent_variables() {
                Ok(agents) => self.secrets.learn_agents(&agents),
                Err(problem) => tracing::error!("the agents' variables could not be read: {problem}"),
            }
        }
        step.effects.into_iter().for_each(|effect| self.carry_out(effect));
        if !step.changes.is_empty() {
            let _ = self.mailbox.changes.send(step.changes);
        }
        if let Some(outlook) = step.outlook {
            self.deadline = outlook.wake_in.map(after);
            if std::mem::replace(&mut self.wakefulness, outlook.wakefulness) != outlook.wakefulness {
                let _ = self.awake.send(outlook.wakefulness);
            }
            if self.disk_watch != outlook.disk_watch {
                self.disk_watch = outlook.disk_watch;
                let _ = self.disk_watcher.send(self.disk_watch.clone());
            }
        }
        Ok(step.reply)
    }
}
