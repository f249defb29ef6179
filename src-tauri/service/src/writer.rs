//! The one thread that writes: it feeds the engine and sets its effects going.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crossbeam_channel::{Sender, select_biased};
use drover_agents::discovery;
use drover_engine::{Effect, Engine, HEARTBEAT, Input, Wakefulness};
use drover_protocol::{Change, Command, Millis, Problem, ProblemCode, RunId, SECOND};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::{
    Result, awake,
    clock::Clock,
    folder::Jobs,
    judge::judge,
    machine::Machine,
    mailbox::{Lanes, Letter, Mailbox},
    run,
    secrets::Secrets,
    trigger::{self, Triggers},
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
    /// The commands that wait for their job, and the job that the last step's command waits for.
    askers: HashMap<i64, oneshot::Sender<Result<Value>>>,
    asked: Option<i64>,
    awake: Sender<Wakefulness>,
    wakefulness: Wakefulness,
    /// Comes before any other input, and again until it has been committed.
    first: Option<Input>,
    heartbeat_at: Instant,
    deadline: Option<Instant>,
    /// It has been asked to shut down, and it may now.
    quitting: bool,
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
            heartbeat_at: Instant::now(),
            deadline: None,
            quitting: false,
            exiting: false,
        }
    }

    /// Returns when the engine has shut down.
    pub fn run(mut self, lanes: Lanes) {
        while !self.exiting {
            let due = self.deadline.map_or(self.heartbeat_at, |deadline| deadline.min(self.heartbeat_at));
            let letter = select_biased! {
                recv(lanes.commands) -> letter => letter.ok(),
                recv(lanes.signals) -> letter => letter.ok(),
                default(due.saturating_duration_since(Instant::now())) => None,
            };
            if let Some(Letter { input, reply }) = letter {
                match (self.step(input), self.asked.take()) {
                    (_, Some(job)) => drop(self.askers.insert(job, reply)),
                    (result, None) => drop(reply.send(result)),
                }
            }
            if due <= Instant::now() && !self.exiting {
                (self.heartbeat_at, self.deadline) = (after(HEARTBEAT), None);
                self.triggers.mend();
                if self.step(Input::Tick).is_err() {
                    self.deadline = Some(after(5 * SECOND));
                }
            }
        }
        if let Err(problem) = self.engine.close() {
            tracing::warn!("the database's log stays beside it: {problem}");
        }
    }

    /// A shutdown does not wait for a database that cannot be written to. The keepers end the runs, and the
    /// next start recovers them as after a crash.
    fn step(&mut self, input: Input) -> Result<Value> {
        let is_shutdown = matches!(input.command(), Some(Command::Shutdown(_)));
        self.quitting |= is_shutdown;
        let from_user = input.command().is_some();
        let result = self.commit(input);
        if !from_user {
            self.note_stuck(result.as_ref().err().filter(|problem| problem.code == ProblemCode::Storage));
        }
        match result {
            Err(problem) if self.quitting && problem.code == ProblemCode::Storage => {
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

    fn commit(&mut self, mut input: Input) -> Result<Value> {
        if let Some(first) = self.first.take() {
            self.commit(first.clone()).inspect_err(|_| self.first = Some(first))?;
        }
        if let Some(last_words) = self.secrets.last_words(&input) {
            self.commit(last_words)?;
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
        }
        Ok(step.reply)
    }

    fn carry_out(&mut self, mut effect: Effect) {
        self.secrets.screen_effect(&mut effect);
        match effect {
            Effect::StartEarly(launch) => {
                let _inside = self.tasks.enter();
                let machine = self.machine.with_terminal(&launch.terminal_env);
                self.early.insert(launch.run.clone(), run::Early::start(*launch, machine));
            }
            Effect::CallOff { run } => {
                if let Some(early) = self.early.remove(&run) {
                    self.tasks.spawn(early.call_off());
                }
            }
            Effect::Launch(launch) => {
                let (early, machine) =
                    (self.early.remove(&launch.run), self.machine.with_terminal(&launch.terminal_env));
                let (control, orders) = mpsc::unbounded_channel();
                self.runs.retain(|_, control| !control.is_closed());
                self.runs.insert(launch.run.clone(), control);
                self.tasks.spawn(run::drive(*launch, early, machine, self.mailbox.clone(), orders));
            }
            Effect::Stop { run } => self.tell(&run, run::Control::Stop),
            Effect::Steer { run, steer } => self.tell(&run, run::Control::Steer(steer)),
            Effect::SweepAttachments { kept, dropped } => {
                let home = self.machine.home.clone();
                self.tasks.spawn_blocking(move || crate::attachment::sweep(&home, &kept, &dropped));
            }
            Effect::Decide { run, request, decision } => {
                self.tell(&run, run::Control::Decide(request, decision))
            }
            Effect::Judge { run, request, folder, rules } => {
                let (machine, mailbox, tasks) =
                    (self.machine.clone(), self.mailbox.clone(), self.tasks.clone());
                self.tasks.spawn_blocking(move || {
                    let (verdict, always) = judge(&machine, &request.action, &folder, &rules);
                    tasks.spawn(mailbox.insist(Input::Judged { run, request, verdict, always }));
                });
            }
            Effect::Look { run, folder } => {
                let (machine, mailbox, tasks) =
                    (self.machine.clone(), self.mailbox.clone(), self.tasks.clone());
                self.tasks.spawn_blocking(move || {
                    let sight = crate::folder::look::look(&machine, &folder);
                    tasks.spawn(mailbox.insist(Input::Looked { run, sight }));
                });
            }
            Effect::Probe { runtime, kind, program, terminal_env } => {
                let env = discovery::with_terminal(&self.machine.env, &terminal_env);
                let (env, mailbox) = (discovery::with_folder_of(&program, env), self.mailbox.clone());
                self.tasks.spawn(async move {
                    let health = discovery::probe(kind, &program, &env).await;
                    mailbox.send(Input::Probed { runtime, program, health }).await
                });
            }
            Effect::Job { id, job, terminal_env } => self.jobs.start(
                id,
                *job,
                self.machine.with_terminal(&terminal_env),
                self.mailbox.clone(),
                &self.tasks,
            ),
            Effect::Try { wakeup, shell, terminal_env, rules } => {
                let machine = self.machine.with_terminal(&terminal_env);
                let (tried, mailbox) = (trigger::try_condition(machine, shell, rules), self.mailbox.clone());
                self.tasks
                    .spawn(async move { mailbox.insist(Input::Tried { wakeup, result: tried.await }).await });
            }
            Effect::Listen(listening) => self.triggers.listen(listening),
            Effect::StopJob { id } => self.jobs.stop(id),
            Effect::ReplyLater { job } => self.asked = Some(job),
            Effect::Reply { job, reply } => drop(self.askers.remove(&job).map(|asker| asker.send(reply))),
            Effect::Exit => self.exiting = true,
        }
    }

    /// A run that no longer listens has ended, and the engine is about to hear so.
    fn tell(&self, run: &RunId, order: run::Control) {
        let _ = self.runs.get(run).map(|control| control.send(order));
    }
}
