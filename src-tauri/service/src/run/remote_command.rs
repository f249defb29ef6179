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

pub struct Invocation<'a> {
    pub program: &'a Path,
    pub args: &'a [&'a str],
    pub env: &'a Env,
    pub folder: &'a Path,
    /// One line for its standard input.
    pub input: Option<String>,
}

/// About how many bytes of the output to keep.
#[derive(Clone, Copy)]
pub enum Keep {
    Start(usize),
    End(usize),
}

pub struct Ended {
    pub output: String,
    /// What it said, if it has failed.
    pub failure: Option<String>,
}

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
        let ended = self
            .capture(Invocation { program, args, env, folder, input: None }, Keep::Start(OUTPUT_BYTES))
            .await?;
        ended.failure.map_or(Ok(ended.output), Err)
    }

    /// Fails only if the program could not start, or did not end by itself.
    pub async fn capture(&mut self, invocation: Invocation<'_>, keep: Keep) -> Result<Ended, String> {
        let Invocation { program, args, env, folder, input } = invocation;
        // A keeper ends all that carries its marker, so calls side by side cannot share one.
        let marker = RunId(uuid::Uuid::new_v4().to_string());
        let mut process = SupervisedProcess::start(&marker, program, args, env, folder)
            .map_err(|error| error.to_string())?;
        input.into_iter().for_each(|line| process.order(Order::Relay(line)));
        process.order(Order::CloseInput);
        let ended = async {
            let errors = read(&mut process.stderr, Keep::Start(OUTPUT_BYTES));
            tokio::join!(read(&mut process.stdout, keep), errors, process.keeper.wait())
        };
        let why = tokio::select! {
            (output, errors, status) = ended => {
                let succeeded = status.as_ref().is_ok_and(|status| status.success());
                let how = supervised_process::clean_up_after_exit(&marker, status).await;
                let said = if errors.trim().is_empty() { &output } else { &errors };
                let why = || if said.trim().is_empty() { format!("it {how}.") } else { said.clone() };
                return Ok(Ended { failure: (!succeeded).then(why), output });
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
async fn read(lines: &mut Lines<impl AsyncRead + Unpin>, keep: Keep) -> String {
    let mut text = String::new();
    while let Some(line) = lines.next().await {
        match keep {
            Keep::Start(bytes) if text.len() >= bytes => continue,
            Keep::End(bytes) if text.len() > 2 * bytes => {
                drop(text.drain(..text.floor_char_boundary(text.len() - bytes)))
            }
            Keep::Start(_) | Keep::End(_) => {}
        }
        text += &(line.text + "\n");
    }
    text
}

/// Does asynchronous work from a thread that may block.
pub fn block_on<T>(work: impl Future<Output = crate::Result<T>>) -> crate::Result<T> {
    let tasks = tokio::runtime::Builder::new_current_thread().enable_all().build();
    tasks.map_err(drover_protocol::Problem::internal)?.block_on(work)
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
