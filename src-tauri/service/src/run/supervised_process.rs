//! A program under a keeper, from Drover's side.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::Path,
    process::{ExitStatus, Stdio},
};

use drover_agents::{
    adapter::Env,
    keeper::{self, Order},
    processes::{self, MARKER},
};
use drover_protocol::RunId;
use tokio::{
    io::AsyncWriteExt,
    process::{Child, ChildStderr, ChildStdout, Command},
    sync::mpsc,
};

use super::lines::Lines;
use crate::{hidden, machine};

pub struct SupervisedProcess {
    pub keeper: Child,
    pub stdout: Lines<ChildStdout>,
    pub stderr: Lines<ChildStderr>,
    orders: mpsc::UnboundedSender<Order>,
}

impl SupervisedProcess {
    /// Dropping it ends the program and all that it started.
    pub fn start(
        run: &RunId,
        program: &Path,
        args: &[impl AsRef<OsStr>],
        env: &Env,
        folder: &Path,
    ) -> io::Result<Self> {
        Self::under_keeper(run, None, program.as_os_str(), args, env, folder)
    }

    /// Starts the command line of a sandbox.
    pub fn start_contained(run: &RunId, words: &[OsString], env: &Env, folder: &Path) -> io::Result<Self> {
        let (program, args) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        Self::under_keeper(run, Some(keeper::SANDBOXED), program, args, env, folder)
    }

    /// Starts one more program for a run that is going on. See `keeper::BESIDE`.
    pub fn start_beside(
        run: &RunId,
        program: &Path,
        args: &[&str],
        env: &Env,
        folder: &Path,
    ) -> io::Result<Self> {
        Self::under_keeper(run, Some(keeper::BESIDE), program.as_os_str(), args, env, folder)
    }

    fn under_keeper(
        run: &RunId,
        flag: Option<&str>,
        program: &OsStr,
        args: &[impl AsRef<OsStr>],
        env: &Env,
        folder: &Path,
    ) -> io::Result<Self> {
        let mut command = Command::new(machine::program("drover"));
        command.arg(hidden::KEEPER).args(flag).arg(program).args(args).current_dir(folder);
        command.env_clear().envs(env).env(MARKER, &run.0).env("PWD", folder);
        drover_os::process::hide_console(command.as_std_mut());
        let mut keeper =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (keeper.stdin.take(), keeper.stdout.take(), keeper.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (orders, mut queue) = mpsc::unbounded_channel::<Order>();
        tokio::spawn(async move {
            while let Some(order) = queue.recv().await {
                stdin.write_all(order.line().as_bytes()).await?;
            }
            io::Result::Ok(())
        });
        Ok(Self { keeper, stdout: Lines::new(stdout), stderr: Lines::new(stderr), orders })
    }

    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    /// Like dropping it, but waits until every process is gone.
    pub async fn end(self, run: &RunId) {
        let Self { mut keeper, orders, .. } = self;
        drop(orders);
        clean_up_after_exit(run, keeper.wait().await).await;
    }
}

/// Kills what a killed keeper has left, and says how the program ended. The words complete "The program …".
pub async fn clean_up_after_exit(run: &RunId, status: io::Result<ExitStatus>) -> String {
    match status.ok().and_then(|status| status.code()) {
        Some(code @ 129..=159) if drover_os::System::CURRENT.has_signals() => {
            format!("was ended by signal {}", code - 128)
        }
        Some(code) => format!("exited with code {code}"),
        None => {
            let run = run.clone();
            let _ = tokio::task::spawn_blocking(move || processes::sweep(&[run])).await;
            "was ended, as its keeper process had been killed,".to_owned()
        }
    }
}
