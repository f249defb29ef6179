//! Drives one run's CLI: its output goes through the adapter to the engine, and the engine's orders back.

mod batch;
mod early;
mod hold;
pub mod lines;
mod permissions;
pub mod remote_command;
pub mod shell;
mod start;
pub mod supervised_process;
mod virtual_env;
mod worktree_variables;

use std::{collections::HashMap, pin::Pin, time::Duration};

use batch::Batch;
use drover_agents::{
    adapter::{Bundle, Conversation, Image, Output},
    keeper::Order,
    redact::Redactor,
};
use drover_engine::Input;
use drover_protocol::{
    Entry, FailureReason, Problem, RunId,
    session::{AgentEvent, Decision, Failure, Launch, Outcome, PermissionRequest, Steer},
};
pub use early::Early;
use hold::FailedSandboxes;
use serde_json::Value;
use start::{Cli, Started};
use supervised_process::SupervisedProcess;
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep_until},
};
use tracing::Instrument;

use crate::{
    Result,
    machine::Machine,
    mailbox::Mailbox,
    sandbox::{Contained, WayOut},
    skill,
};

/// How long a CLI has to act on an interrupt before it is terminated.
const INTERRUPT_GRACE: Duration = Duration::from_secs(2);
/// How long one that has finished has to save its session and exit.
const LINGER_GRACE: Duration = Duration::from_secs(3);
/// Output ends with the keeper, unless a process outside the run was handed the pipe.
const DRAIN_TIME: Duration = Duration::from_secs(3);

pub enum Control {
    Stop,
    Steer(Steer),
    /// `outside` lets the action out of the sandbox.
    Decide {
        request: String,
        decision: Decision,
        outside: bool,
    },
}

type Commit = Pin<Box<dyn Future<Output = Result<Value>> + Send>>;

pub async fn drive(
    launch: Launch,
    early: Option<Early>,
    machine: Machine,
    mailbox: Mailbox,
    mut orders: UnboundedReceiver<Control>,
) {
    let (run, private) = (launch.run.clone(), start::private_folder(&machine, &launch.run));
    tracing::info!(program = %launch.program.display(), "run started");
    let early = match early {
        Some(early) => early.take_for(&launch).await,
        None => None,
    };
    let skill_folder = skill::folder_for(&machine.home, &launch);
    // Until the CLI has started, the only order is to stop.
    let skills = skill::gather(&launch, &skill_folder, &machine, orders.recv()).await;
    let started = match skills {
        Ok((skills, notices)) => release(&launch, skills, machine, early, &mut orders).await.map(|started| {
            let mut driver = Driver::new(run.clone(), started, mailbox.clone());
            driver.absorb(notices);
            driver
        }),
        Err(outcome) => Err(outcome),
    };
    let outcome = match started {
        Err(outcome) => {
            // A stop may be waiting for this channel to close.
            drop(orders);
            outcome
        }
        // On a task of its own, so that even a panic ends the run and frees its folder.
        Ok(driver) => {
            match tokio::spawn(driver.run(Image::load(&launch.attachments), orders).in_current_span()).await {
                Ok(outcome) => outcome,
                Err(panic) => {
                    supervised_process::clean_up_after_exit(&run, Err(std::io::ErrorKind::Other.into()))
                        .await;
                    Outcome::Failed(Failure::new(FailureReason::Unknown, Problem::internal(panic).message))
                }
            }
        }
    };
    tracing::debug!("the run's processes are gone");
    for folder in [private, skill_folder] {
        let _ = tokio::fs::remove_dir_all(folder).await;
    }
    mailbox.insist(Input::Ended { run, outcome }).await;
}

/// Releases the CLI, once it has a sandbox if it is to have one.
async fn release(
    launch: &Launch,
    skills: Option<Bundle>,
    machine: Machine,
    mut early: Option<Cli>,
    orders: &mut UnboundedReceiver<Control>,
) -> Result<Started, Outcome> {
    let failed = |reason, words| Outcome::Failed(Failure::new(reason, words));
    let mut failed_sandboxes = FailedSandboxes::default();
    loop {
        let (to_start, skills, machine, early) =
            (launch.clone(), skills.clone(), machine.clone(), early.take());
        let start = move || start::start(&to_start, skills.as_ref(), &machine, early);
        let mut started = match tokio::task::spawn_blocking(start).await {
            Ok(started) => started.map_err(Outcome::Failed)?,
            Err(panic) => return Err(failed(FailureReason::Unknown, Problem::internal(panic).message)),
        };
        let cli = &mut started.cli;
        // It is sent ahead, so that the CLI does not wait for the hold's sign to be read.
        cli.process.order(Order::Release);
        let is_reached = tokio::select! {
            is_reached = hold::is_reached(&mut cli.process) => is_reached,
            _ = orders.recv() => {
                started.cli.call_off(&launch.run).await;
                return Err(Outcome::Interrupted);
            }
        };
        let Some((contained, _)) = &mut cli.sandbox else { return Ok(started) };
        if is_reached {
            contained.upkeep.start(cli.process.keeper_id());
            return Ok(started);
        }
        let counted = failed_sandboxes.count(&mut cli.process).await;
        started.cli.call_off(&launch.run).await;
        counted.map_err(|problem| failed(FailureReason::EnvironmentPrepareFailed, problem.to_string()))?;
    }
}

struct Driver {
    run: RunId,
    mailbox: Mailbox,
    cli: SupervisedProcess,
    sandbox: Option<(Contained, WayOut)>,
    secrets: Redactor,
    /// The requests of a CLI in a sandbox that the engine has yet to answer, as the CLI made them.
    requests: HashMap<String, PermissionRequest>,
    conversation: Conversation,
    batch: Batch,
    timer: Option<Instant>,
    terminate_at: Option<Instant>,
    /// Some of the transcript could not be stored, so the run cannot count as whole.
    lost: Option<Problem>,
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}

impl Driver {
    fn new(run: RunId, started: Started, mailbox: Mailbox) -> Self {
        let Started { cli: Cli { process: cli, sandbox, secrets }, conversation, notices } = started;
        let mut batch = Batch::default();
        notices.into_iter().for_each(|text| batch.push(AgentEvent::Entry(Entry::Notice { text })));
        Self {
            run,
            mailbox,
            cli,
            sandbox,
            secrets,
            requests: HashMap::new(),
            conversation,
            batch,
            timer: None,
            terminate_at: None,
            lost: None,
        }
    }

    async fn run(mut self, images: Vec<Image>, mut orders: UnboundedReceiver<Control>) -> Outcome {
        let mut out = self.conversation.open(images);
        let (mut commit, mut exit, mut drained_at) = (None::<Commit>, None::<String>, None);
        loop {
            self.follow_calls(&mut out).await;
            self.absorb(std::mem::take(&mut out));
            if commit.is_none() && !self.batch.is_empty() {
                commit = Some(self.hand_in());
            }
            if exit.is_some() && self.cli.stdout.ended && self.cli.stderr.ended {
                break;
            }
            // Lines that are already buffered never wait, so a flood would keep its thread from all else.
            tokio::task::consume_budget().await;
            let reading = !self.batch.is_full();
            tokio::select! {
                Some(order) = orders.recv() => out = match order {
                    Control::Stop => self.stop(),
                    Control::Steer(steer) => self.steer(&steer),
                    Control::Decide { request, decision, outside } => self.decide(&request, decision, outside).await,
                },
                Some(result) = async { Some(commit.as_mut()?.await) } => {
                    commit = None;
                    // Time spent waiting for the database is not time spent draining.
                    drained_at = drained_at.map(|time: Instant| if reading { time } else { Instant::now() + DRAIN_TIME });
                    if let Err(problem) = result {
                        tracing::warn!("the run's output could not be stored, so it is ended: {problem}");
                        self.lost.get_or_insert(problem);
                        out = self.stop();
                    }
                }
                line = self.cli.stdout.next(), if reading && !self.cli.stdout.ended => if let Some(mut line) = line {
                    self.batch.hear(line.text.len());
                    self.secrets.hide(&mut line.text);
                    out = self.conversation.stdout(&line.text, line.cut);
                },
                line = self.cli.stderr.next(), if reading && !self.cli.stderr.ended => if let Some(mut line) = line {
                    self.batch.hear(line.text.len());
                    self.secrets.hide(&mut line.text);
                    out = self.conversation.stderr(&line.text, line.cut);
                },
                () = at(self.timer) => {
                    self.timer = None;
                    out = self.conversation.timer();
                }
                () = at(self.terminate_at) => {
                    tracing::debug!("the CLI has not exited by itself, and is terminated");
                    self.terminate_at = None;
                    self.cli.order(Order::Terminate);
                }
                status = self.cli.keeper.wait(), if exit.is_none() => {
                    let how = supervised_process::clean_up_after_exit(&self.run, status).await;
                    tracing::debug!("the CLI {how}");
                    exit = Some(how);
                    drained_at = Some(Instant::now() + DRAIN_TIME);
                }
                () = at(drained_at), if reading => break,
            }
        }
        let mut out = self.conversation.exited(&exit.unwrap_or_default());
        if let Some((contained, way_out)) = self.sandbox.take() {
            drop(way_out);
            contained.close().await.into_iter().for_each(|text| out.notice(text));
        }
        self.absorb(out);
        for commit in commit.into_iter().chain([self.hand_in()]) {
            self.lost = self.lost.take().or(commit.await.err());
        }
        match self.lost {
            Some(problem) => {
                Outcome::Failed(Failure::new(FailureReason::EnvironmentPrepareFailed, problem.to_string()))
            }
            None => self.batch.outcome.unwrap_or(Outcome::Interrupted),
        }
    }

    fn steer(&mut self, steer: &Steer) -> Output {
        if let Some((contained, _)) = &self.sandbox {
            contained.task_folder.show(&steer.attachments);
        }
        self.conversation.steer(steer, Image::load(&steer.attachments))
    }

    fn stop(&mut self) -> Output {
        tracing::debug!("interrupting the CLI");
        self.terminate_within(INTERRUPT_GRACE);
        self.conversation.interrupt()
    }

    fn terminate_within(&mut self, grace: Duration) {
        self.terminate_at = self.terminate_at.into_iter().chain([Instant::now() + grace]).min();
    }

    fn absorb(&mut self, out: Output) {
        let finished = self.batch.outcome.is_some();
        out.messages.iter().for_each(|message| self.cli.order(Order::Relay(message.to_string())));
        out.events.into_iter().for_each(|event| self.batch.push(event));
        self.timer = out.timer.map(|wait| Instant::now() + wait).or(self.timer);
        if self.batch.outcome.is_some() && !finished {
            self.cli.order(Order::CloseInput);
            self.terminate_within(LINGER_GRACE);
        }
    }

    fn hand_in(&mut self) -> Commit {
        let (events, tool_in_flight) = self.batch.take();
        tracing::debug!(events = events.len(), tool_in_flight, "handing in output");
        Box::pin(self.mailbox.send(Input::Output { run: self.run.clone(), events, tool_in_flight }))
    }
}
