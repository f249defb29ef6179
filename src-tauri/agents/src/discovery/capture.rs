//! Runs a short command that may hang, flood, or leave a child holding its output open.

use std::{io, path::Path, process::Stdio, time::Duration};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    time::timeout,
};

use crate::adapter::Env;

const OUTPUT_BYTES: u64 = 4 << 20;
/// How long the output may stay open after the command has exited.
const DRAIN_TIME: Duration = Duration::from_millis(200);

pub struct Captured {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub enum Trouble {
    CannotStart(io::Error),
    Hung,
}

pub async fn capture(program: &Path, args: &[&str], env: &Env, limit: Duration) -> Result<Captured, Trouble> {
    capture_with_input(program, args, env, "", limit).await
}

/// `input` must be short enough to fit in a pipe unread.
pub async fn capture_with_input(
    program: &Path,
    args: &[&str],
    env: &Env,
    input: &str,
    limit: Duration,
) -> Result<Captured, Trouble> {
    // Away from any repository, whose settings a CLI would load.
    let folder = super::home(env).filter(|home| home.is_dir()).unwrap_or_else(std::env::temp_dir);
    let mut tree = Tree::spawn(program, args, env, &folder).map_err(Trouble::CannotStart)?;
    if let Some(mut stdin) = tree.0.stdin.take() {
        // The command may have exited already.
        let _ = stdin.write_all(input.as_bytes()).await;
    }
    let pipes = (tree.0.stdout.take(), tree.0.stderr.take());
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = timeout(limit, async {
        let mut reading =
            std::pin::pin!(async { tokio::join!(read(pipes.0, &mut stdout), read(pipes.1, &mut stderr)) });
        tokio::select! {
            _ = &mut reading => tree.0.wait().await,
            status = tree.0.wait() => {
                let _ = timeout(DRAIN_TIME, reading).await;
                status
            }
        }
    });
    let status = status.await.map_err(|_| Trouble::Hung)?.map_err(Trouble::CannotStart)?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(Captured { succeeded: status.success(), stdout: text(&stdout), stderr: text(&stderr) })
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) {
    if let Some(pipe) = pipe {
        let _ = pipe.take(OUTPUT_BYTES).read_to_end(into).await;
    }
}

/// Ends a command that is still running, with all that it started. What a finished one left is meant to
/// stay, like the `ssh-agent` of a shell's start-up file.
pub struct Tree(pub Child);

impl Tree {
    pub fn spawn(program: &Path, args: &[&str], env: &Env, folder: &Path) -> io::Result<Self> {
        let mut command = Command::from(drover_os::process::command(program.as_os_str(), args));
        command.env_clear().envs(env).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        drover_os::process::lead_session(command.as_std_mut());
        command.spawn().map(Self)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let Some(root) = self.0.id().map(Pid::from_u32) else { return };
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
        for (pid, process) in system.processes() {
            let line = std::iter::successors(Some(*pid), |pid| system.process(*pid)?.parent());
            let descends = line.take(system.processes().len()).any(|ancestor| ancestor == root);
            if descends || cfg!(unix) && process.session_id() == Some(root) {
                process.kill();
            }
        }
    }
}
