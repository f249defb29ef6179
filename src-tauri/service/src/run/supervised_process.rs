//! A program under a keeper, from Drover's side.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::Path,
    process::{ExitStatus, Stdio},
    thread,
};

use drover_agents::{
    adapter::Env,
    keeper::{self, Order, SandboxCommand},
    processes::{self, MARKER},
};
use drover_protocol::RunId;
use tokio::{
    io::AsyncWriteExt,
    process::{Child, ChildStderr, ChildStdout, Command},
    runtime::Handle,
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
        let words = [program.as_os_str()].into_iter().chain(args.iter().map(AsRef::as_ref));
        Self::under_keeper(run, words, env, folder)
    }

    /// Starts a keeper that waits for `start_sandbox`, and meanwhile calls `prepare`, which takes about as long. `env` is
    /// for the keeper alone.
    pub fn await_sandbox<T: Send>(
        run: &RunId,
        env: &Env,
        folder: &Path,
        prepare: impl FnOnce() -> T + Send,
    ) -> (io::Result<Self>, T) {
        let runtime = Handle::current();
        thread::scope(|scope| {
            let prepared = scope.spawn(|| {
                let _inside = runtime.enter();
                prepare()
            });
            let keeper = Self::under_keeper(run, [OsStr::new(keeper::SANDBOXED)], env, folder);
            (keeper, prepared.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Has a waiting keeper start a sandbox's command line, with only these variables.
    pub fn start_sandbox(&self, run: &RunId, words: Vec<OsString>, env: Env, folder: &Path) {
        self.order(Order::Start(SandboxCommand { words, env: for_run(env, run, folder) }));
    }

    /// Starts one more program for a run that is going on. See `keeper::BESIDE`.
    pub fn start_beside(
        run: &RunId,
        program: &Path,
        args: &[&str],
        env: &Env,
        folder: &Path,
    ) -> io::Result<Self> {
        let words =
            [OsStr::new(keeper::BESIDE), program.as_os_str()].into_iter().chain(args.iter().map(OsStr::new));
        Self::under_keeper(run, words, env, folder)
    }

    fn under_keeper<'a>(
        run: &RunId,
        words: impl IntoIterator<Item = &'a OsStr>,
        env: &Env,
        folder: &Path,
    ) -> io::Result<Self> {
        let mut command = Command::new(machine::program("drover"));
        command.arg(hidden::KEEPER).args(words).current_dir(folder);
        command.env_clear().envs(for_run(env.clone(), run, folder));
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

    /// Returns the keeper's process id, or 0 once it has ended.
    pub fn keeper_id(&self) -> u32 {
        self.keeper.id().unwrap_or_default()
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

/// Adds the variables that every process of a run has.
fn for_run(mut env: Env, run: &RunId, folder: &Path) -> Env {
    env.insert(MARKER.to_owned(), run.0.clone());
    env.insert("PWD".to_owned(), folder.display().to_string());
    env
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
