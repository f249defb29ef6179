//! Runs a program that talks to a remote. Its keeper has no terminal to prompt on, and ends its helpers with it.

use std::{path::Path, time::Duration};

use drover_agents::{adapter::Env, keeper::Order};
use drover_protocol::{RunId, display};
use tokio::{
    io::AsyncRead,
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{
    lines::Lines,
    supervised_process::{self, SupervisedProcess},
};

const OUTPUT_BYTES: usize = 4096;

/// The work stops when its sender is dropped.
pub type Stop = watch::Receiver<()>;

/// Some calls that have one time limit together.
pub struct RemoteCommand {
    started: Instant,
    time_max: Duration,
    stop: Stop,
}

impl RemoteCommand {
    pub fn new(time_max: Duration, stop: Stop) -> Self {
        Self { started: Instant::now(), time_max, stop }
    }

    /// The start of what it printed, or of why it failed.
    pub async fn call(
        &mut self,
        program: &Path,
        args: &[&str],
        env: &Env,
        folder: &Path,
    ) -> Result<String, String> {
        // A keeper ends all that carries its marker, so calls side by side cannot share one.
        let marker = RunId(uuid::Uuid::new_v4().to_string());
        let mut process = SupervisedProcess::start(&marker, program, args, env, folder)
            .map_err(|error| error.to_string())?;
        process.order(Order::CloseInput);
        let ended = async {
            tokio::join!(start_of(&mut process.stdout), start_of(&mut process.stderr), process.keeper.wait())
        };
        let why = tokio::select! {
            (output, errors, status) = ended => {
                let succeeded = status.as_ref().is_ok_and(|status| status.success());
                let how = supervised_process::clean_up_after_exit(&marker, status).await;
                let said = if errors.trim().is_empty() { &output } else { &errors };
                let why = if said.trim().is_empty() { format!("it {how}.") } else { said.clone() };
                return if succeeded { Ok(output) } else { Err(why) };
            }
            () = sleep_until(self.started + self.time_max) => {
                format!("it did not finish within {}.", display::duration(self.time_max.as_millis() as i64))
            }
            _ = self.stop.changed() => "it was stopped.".to_owned(),
        };
        process.order(Order::Terminate);
        supervised_process::clean_up_after_exit(&marker, process.keeper.wait().await).await;
        Err(why)
    }
}

/// Reads to the end.
async fn start_of(lines: &mut Lines<impl AsyncRead + Unpin>) -> String {
    let mut text = String::new();
    while let Some(line) = lines.next().await {
        if text.len() < OUTPUT_BYTES {
            text += &(line.text + "\n");
        }
    }
    text
}

/// Also says whether `stop` came first. Either way it waits for the work, and so for its processes to be gone.
pub async fn stoppable<T>(stop: impl Future, work: impl AsyncFnOnce(Stop) -> T) -> (T, bool) {
    let (go_on, stopped) = watch::channel(());
    let mut work = std::pin::pin!(work(stopped));
    tokio::select! {
        biased;
        _ = stop => {
            drop(go_on);
            (work.await, true)
        }
        done = &mut work => (done, false),
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> crate::Result<T> + Send + 'static,
) -> crate::Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work))
        .await
        .map_err(drover_protocol::Problem::internal)?
}
