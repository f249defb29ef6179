//! A CLI that runs in an empty folder, just long enough to answer a few questions.

use std::{io, path::Path, time::Duration};

use drover_protocol::{FailureReason, RunId, RuntimeKind, session::Failure};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take},
    process::{ChildStderr, ChildStdout},
    task::JoinHandle,
    time::timeout,
};

use crate::{
    adapter::{
        Env, failure,
        rpc::{self, Message},
    },
    discovery::capture::Tree,
    processes::{self, MARKER},
    settings,
};

const FOLDER: &str = "drover-models";
const OUTPUT_BYTES: u64 = 32 << 20;
const STDERR_TAIL_BYTES: usize = 4000;
/// How long a CLI gets to finish what it is saving, such as a renewed token, before it is killed.
const EXIT_TIME: Duration = Duration::from_secs(2);

pub struct Target<'a> {
    pub kind: RuntimeKind,
    pub program: &'a Path,
    pub args: &'a [String],
    pub env: &'a Env,
}

/// Dropping it ends the CLI and all that it has started. The fields are dropped in the order that this needs.
pub struct Probe {
    tree: Tree,
    _strays: Strays,
    folder: TempDir,
    stdout: BufReader<Take<ChildStdout>>,
    stderr: JoinHandle<String>,
    user_args: Vec<String>,
    requests: u64,
}

/// Ends the processes with this marker, which finds those that have left the CLI's tree.
struct Strays(RunId);

impl Drop for Strays {
    fn drop(&mut self) {
        processes::sweep(std::slice::from_ref(&self.0));
    }
}

impl Probe {
    /// As in a run, `flags` go before the user's arguments and `variables` on top of the user's.
    pub fn start(target: &Target, flags: &[&str], variables: &[(&str, &str)]) -> Result<Self, Failure> {
        let cannot_start = |error: io::Error| {
            let words = format!("{} cannot be started: {error}", target.program.display());
            Failure::new(FailureReason::Process, words)
        };
        let folder = empty_folder(target.env).map_err(cannot_start)?;
        let marker = RunId(uuid::Uuid::new_v4().to_string());
        let mut env = target.env.clone();
        env.extend(variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        env.insert(MARKER.to_owned(), marker.0.clone());
        let args: Vec<_> = flags.iter().copied().chain(target.args.iter().map(String::as_str)).collect();
        let mut tree = Tree::spawn(target.program, &args, &env, folder.path()).map_err(cannot_start)?;
        let pipes = tree.0.stdout.take().zip(tree.0.stderr.take());
        let (stdout, stderr) = pipes.ok_or_else(|| cannot_start(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self {
            tree,
            _strays: Strays(marker),
            folder,
            stdout: BufReader::new(stdout.take(OUTPUT_BYTES)),
            stderr: tokio::spawn(tail(stderr)),
            user_args: target.args.to_vec(),
            requests: 0,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub async fn send(&mut self, message: &Value) {
        if let Some(stdin) = &mut self.tree.0.stdin {
            // If the CLI has gone, the next read says why.
            let _ = stdin.write_all(format!("{message}\n").as_bytes()).await;
        }
    }

    /// The next line that is JSON.
    pub async fn receive(&mut self) -> Result<Value, Failure> {
        loop {
            let mut line = Vec::new();
            if !matches!(self.stdout.read_until(b'\n', &mut line).await, Ok(1..)) {
                return Err(self.death().await);
            }
            if let Ok(message) = serde_json::from_slice(&line) {
                return Ok(message);
            }
        }
    }

    /// Makes a JSON-RPC request. The inner error is the CLI's own.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Result<Value, Value>, Failure> {
        self.requests += 1;
        self.send(&rpc::request(self.requests, method, params)).await;
        loop {
            match Message::read(&self.receive().await?) {
                Message::Reply { id, result } if *id == self.requests => {
                    return Ok(result.cloned().map_err(Value::clone));
                }
                Message::Request { id, .. } => self.send(&rpc::no_such_method(id)).await,
                _ => {}
            }
        }
    }

    /// All that a command prints, if it succeeds.
    pub async fn output(mut self) -> Result<String, Failure> {
        drop(self.tree.0.stdin.take());
        let mut bytes = Vec::new();
        let is_whole = self.stdout.read_to_end(&mut bytes).await.is_ok() && self.stdout.get_ref().limit() > 0;
        if is_whole && self.tree.0.wait().await.is_ok_and(|status| status.success()) {
            return Ok(String::from_utf8_lossy(&bytes).into_owned());
        }
        Err(self.death().await)
    }

    /// Lets the CLI exit by itself, if it is quick about it.
    pub async fn close(mut self) {
        drop(self.tree.0.stdin.take());
        let _ = timeout(EXIT_TIME, tokio::io::copy(&mut self.stdout, &mut tokio::io::sink())).await;
    }

    async fn death(&mut self) -> Failure {
        if self.stdout.get_ref().limit() == 0 {
            let words = format!("It printed more than {} MiB", OUTPUT_BYTES >> 20);
            return Failure::new(FailureReason::BadOutput, words);
        }
        let stderr = timeout(EXIT_TIME, &mut self.stderr).await.ok().and_then(Result::ok).unwrap_or_default();
        match stderr.trim() {
            "" => Failure::new(FailureReason::Process, "It exited without an answer"),
            words => Failure::new(failure::at_start(words, &self.user_args), words),
        }
    }
}

/// Gemini CLI keeps a record of each folder that it has run in, so the name is the same whenever it is free.
fn empty_folder(env: &Env) -> io::Result<TempDir> {
    // CLIs look for settings in the folders above too, so one that only the user can write to is best.
    let parent =
        settings::path_in(env, "XDG_RUNTIME_DIR").filter(|it| it.is_dir()).unwrap_or_else(std::env::temp_dir);
    let mut builder = tempfile::Builder::new();
    builder.prefix(FOLDER);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.clone().rand_bytes(0).tempdir_in(&parent).or_else(|_| builder.tempdir_in(&parent))
}

async fn tail(mut stderr: ChildStderr) -> String {
    let mut bytes = Vec::new();
    while let Ok(1..) = stderr.read_buf(&mut bytes).await {
        bytes.drain(..bytes.len().saturating_sub(STDERR_TAIL_BYTES));
    }
    anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
}
