//! Runs a command of the user's under a keeper.

use std::{path::Path, time::Duration};

use drover_agents::{adapter::Env, keeper::Order};
use drover_protocol::{
    Millis, Problem, ProblemCode,
    folder::{Shell, ShellEnd, ShellResult},
};
use tokio::{sync::oneshot, time::Instant};

use super::{
    DRAIN_TIME, at,
    supervised_process::{self, SupervisedProcess},
};
use crate::Result;

const TAIL_BYTES: usize = 16 * 1024;

/// Returns once every process is gone. It is stopped when `stop`'s sender is dropped.
pub async fn run(
    shell: Shell,
    env: &Env,
    time_max: Millis,
    stop: oneshot::Receiver<()>,
) -> Result<ShellResult> {
    let mut env = env.clone();
    env.extend(shell.env);
    // One stream keeps errors in their place among the rest.
    let (program, args) = match cfg!(windows) {
        true => ("cmd", ["/C".to_owned(), shell.command]),
        false => ("/bin/sh", ["-c".to_owned(), format!("exec 2>&1; {}", shell.command)]),
    };
    let mut process = SupervisedProcess::start(&shell.run, Path::new(program), &args, &env, &shell.folder)
        .map_err(|error| {
            let message = format!("No command could be started in {}: {error}.", shell.folder.display());
            Problem::new(ProblemCode::FolderUnusable, message, "Check that the folder is there.")
        })?;
    process.order(Order::CloseInput);

    let mut output = String::new();
    let mut hear = |line: Option<super::lines::Line>| {
        if let Some(line) = line {
            output += &(line.text + "\n");
            keep_tail(&mut output);
        }
    };
    let mut cut_off = std::pin::pin!(async {
        let stopped = tokio::time::timeout(Duration::from_millis(time_max as u64), stop).await;
        if stopped.is_ok() { ShellEnd::Stopped } else { ShellEnd::TimedOut }
    });
    let (mut end, mut drained_at) = (None, None);
    while !(drained_at.is_some() && process.stdout.ended && process.stderr.ended) {
        tokio::select! {
            line = process.stdout.next(), if !process.stdout.ended => hear(line),
            line = process.stderr.next(), if !process.stderr.ended => hear(line),
            how = &mut cut_off, if end.is_none() => {
                end = Some(how);
                process.order(Order::Terminate);
            }
            status = process.keeper.wait(), if drained_at.is_none() => {
                let code = status.as_ref().ok().and_then(|status| status.code());
                supervised_process::clean_up_after_exit(&shell.run, status).await;
                end.get_or_insert(code.map_or(ShellEnd::Stopped, ShellEnd::Exited));
                drained_at = Some(Instant::now() + DRAIN_TIME);
            }
            () = at(drained_at) => break,
        }
    }
    Ok(ShellResult { end: end.unwrap_or(ShellEnd::Stopped), output, wall: None })
}

/// It cuts between words, as the second half of a secret would not be recognised and hidden.
fn keep_tail(output: &mut String) {
    if output.len() > TAIL_BYTES {
        let start = output.floor_char_boundary(output.len() - TAIL_BYTES);
        output.drain(..start + output[start..].find(char::is_whitespace).unwrap_or_default());
    }
}
