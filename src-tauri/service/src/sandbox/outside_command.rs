//! Runs a command that has a pass, outside the sandbox, for the stand-in that has called from inside.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use drover_agents::{adapter::Env, discovery, keeper};
use drover_protocol::RunId;
use drover_sandbox::{
    Sandbox,
    gateway::{Call, Reply, pass_name},
};
use drover_workspace::PrivateGit;
use tokio::io::AsyncWriteExt;

use super::{
    gateway::{Gateway, Pass},
    named_pipe::Sender,
    shared_temp::SharedTemp,
};
use crate::run::supervised_process::SupervisedProcess;

const SIGN_OF_LIFE_EVERY: Duration = Duration::from_millis(250);

/// What every command of one run needs.
pub struct Outside {
    pub run: RunId,
    pub gateway: Gateway,
    pub sandbox: Arc<Sandbox>,
    /// The task's variables, with none hidden.
    pub env: Env,
    pub temp: PathBuf,
    pub git: Option<PrivateGit>,
}

impl Outside {
    /// `line` is a `Call`.
    pub async fn serve(self: Arc<Self>, line: String) -> io::Result<()> {
        let call: Call = serde_json::from_str(&line)?;
        let mut caller = self.gateway.reply_to(&call.pass).await?;
        let (pass, temp) = match self.admit(call).await {
            Ok(admitted) => admitted,
            Err(why) => return send(&mut caller, Reply::Refused(why)).await,
        };
        tracing::info!(run = %self.run, "a command runs outside the sandbox");
        // The gates have read it as Bash.
        let shell = discovery::locate("bash", &self.env).unwrap_or_else(|| "/bin/sh".into());
        let script = format!("exec 2>&1 </dev/null; {}", pass.command);
        let mut process =
            SupervisedProcess::start_beside(&self.run, &shell, &["-c", &script], &self.env, &pass.folder)?;
        let code = relay(&mut process, &mut caller).await;
        drop(temp);
        if let Err(why) = self.with_git(PrivateGit::refresh).await {
            send(
                &mut caller,
                Reply::Line(format!("Git in the sandbox may not show what this has changed. {why}")),
            )
            .await?;
        }
        send(&mut caller, Reply::Exited(code?)).await?;
        drop(caller);
        // What it has left running ends with the run, and must be able to write until then.
        while process.stdout.next().await.is_some() {}
        Ok(())
    }

    /// Uses up the call's pass, and gets the outside ready for its command. An error completes "Drover could not run this
    /// outside the sandbox: …".
    async fn admit(&self, call: Call) -> Result<(Pass, SharedTemp), String> {
        let is_named = |pass: &Pass| pass_name(&pass.command) == call.pass;
        let is_here = |pass: &Pass| dunce::canonicalize(&pass.folder).is_ok_and(|real| real == call.folder);
        let Some(mut pass) =
            self.gateway.take(|pass| is_named(pass) && is_here(pass)).or_else(|| self.gateway.take(is_named))
        else {
            return Err("it has run once already.".to_owned());
        };
        let plan = &self.sandbox.plan;
        let is_in_own_temp =
            |path: &std::path::Path| plan.place_of(path).0 == "/tmp" && plan.is_covered(path);
        if let Ok(rest) = call.folder.strip_prefix("/tmp")
            && pass.folder == call.folder
            && is_in_own_temp(&call.folder)
        {
            pass.folder = self.temp.join(rest);
        } else if !is_here(&pass) {
            let (approved, actual) = (pass.folder.display(), call.folder.display());
            return Err(format!(
                "it was allowed in {approved}, not in {actual}. Put `cd` in the command itself."
            ));
        }
        let temp = SharedTemp::open(&pass.command, &self.temp, is_in_own_temp)?;
        self.with_git(|git| git.publish().map(drop)).await?;
        Ok((pass, temp))
    }

    /// Does something with a worktree's own git folder, if there is one.
    async fn with_git(&self, work: fn(&PrivateGit) -> crate::Result<()>) -> Result<(), String> {
        let Some(git) = self.git.clone() else { return Ok(()) };
        crate::run::remote_command::blocking(move || work(&git)).await.map_err(|problem| problem.to_string())
    }
}

/// Passes on what the command prints, and returns its exit code. It fails if the stand-in has gone, as when the CLI has
/// given up on it.
async fn relay(process: &mut SupervisedProcess, caller: &mut Sender) -> io::Result<u8> {
    loop {
        let line = tokio::select! {
            line = process.stdout.next() => line.ok_or(io::ErrorKind::UnexpectedEof)?.text,
            () = tokio::time::sleep(SIGN_OF_LIFE_EVERY) => {
                send(caller, Reply::StillRunning).await?;
                continue;
            }
        };
        let Some((last_words, code)) = keeper::exit_in(&line) else {
            send(caller, Reply::Line(line)).await?;
            continue;
        };
        if !last_words.is_empty() {
            send(caller, Reply::Line(last_words.to_owned())).await?;
        }
        return Ok(code);
    }
}

async fn send(caller: &mut Sender, reply: Reply) -> io::Result<()> {
    caller.write_all(format!("{}\n", serde_json::to_string(&reply)?).as_bytes()).await
}
