//! How inputs reach the writer.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, unbounded};
use drover_engine::Input;
use drover_protocol::{Change, Command, Problem, ProblemCode};
use serde_json::Value;
use tokio::sync::{Notify, broadcast, oneshot};

use crate::Result;

const STORAGE_RETRY: Duration = Duration::from_secs(2);

pub struct Letter {
    pub input: Input,
    pub reply: oneshot::Sender<Result<Value>>,
}

/// The way in to the engine. The user's commands have a lane of their own, so no flood delays them.
#[derive(Clone)]
pub struct Mailbox {
    commands: Sender<Letter>,
    signals: Sender<Letter>,
    pub changes: broadcast::Sender<Vec<Change>>,
    /// Why the engine's own steps fail. It cannot be stored, as storing is what fails.
    pub stuck: Arc<Mutex<Option<Problem>>>,
    /// Hears of a shutdown command, even if the writer is too stuck to.
    pub shutdown_asked: Arc<Notify>,
}

pub struct Lanes {
    pub commands: Receiver<Letter>,
    pub signals: Receiver<Letter>,
}

impl Mailbox {
    pub fn new() -> (Self, Lanes) {
        let ((commands, command_lane), (signals, signal_lane)) = (unbounded(), unbounded());
        let mailbox = Self {
            commands,
            signals,
            changes: broadcast::Sender::new(256),
            stuck: Arc::default(),
            shutdown_asked: Arc::default(),
        };
        (mailbox, Lanes { commands: command_lane, signals: signal_lane })
    }

    /// Sends at once, and resolves when the step is committed. Each sender waits for that before it sends
    /// again, which bounds the lanes.
    pub fn send(&self, input: Input) -> impl Future<Output = Result<Value>> + use<> {
        if let Some(Command::Shutdown(_)) = input.command() {
            self.shutdown_asked.notify_one();
        }
        let lane = if input.command().is_some() { &self.commands } else { &self.signals };
        let (reply, replied) = oneshot::channel();
        let _ = lane.send(Letter { input, reply });
        async {
            let gone =
                || Problem::new(ProblemCode::EngineUnavailable, "Drover is shutting down.", "Try again.");
            replied.await.unwrap_or_else(|_| Err(gone()))
        }
    }

    /// For a result that the engine is waiting for: sends it until it is committed or the engine is gone.
    pub async fn insist(self, input: Input) {
        while self
            .send(input.clone())
            .await
            .is_err_and(|problem| problem.code != ProblemCode::EngineUnavailable)
        {
            tokio::time::sleep(STORAGE_RETRY).await;
        }
    }
}
