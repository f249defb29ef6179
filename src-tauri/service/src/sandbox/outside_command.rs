//! Runs a command that has a pass, outside the sandbox, for the stand-in that has called from inside.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use drover_agents::{adapter::Env, discovery, keeper};
use drover_os::named_pipe::Sender;
use drover_protocol::RunId;
use drover_sandbox::{
    CAN_MOUNT, Sandbox,
    gateway::{Call, Reply, pass_name},
};
use drover_workspace::PrivateGit;
use tokio::io::AsyncWriteExt;

use super::{
    gateway::{Gateway, Pass},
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
        let Admitted { pass, temp, notes } = match self.admit(call).await {
            Ok(admitted) => admitted,
            Err(why) => return send(&mut caller, Reply::Refused(why)).await,
        };
        for note in notes {
            send(&mut caller, Reply::Line(format!("Drover: {note}"))).await?;
        }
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
    async fn admit(&self, call: Call) -> Result<Admitted, String> {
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
        // With no mounts, `/tmp` is the same folder on both sides.
        let temp =
            CAN_MOUNT.then(|| SharedTemp::open(&pass.command, &self.temp, is_in_own_temp)).transpose()?;
        // A command that sets its remotes itself says where it goes.
        if names_program(&pass.command, &["git", "gh"])
            && !has_git_subcommand(&pass.command, "remote")
            && self.with_git(PrivateGit::has_other_remotes).await?
        {
            return Err("the remotes that you have changed exist only in the sandbox, so it could go to the wrong place. \
                        Change them back, or put `git remote` in the same command."
                .to_owned());
        }
        let notes = self.with_git(PrivateGit::publish).await?;
        Ok(Admitted { pass, temp, notes })
    }

    /// Says whether a command has to stay inside although it may leave. Outside, a worktree's stash is the user's.
    pub fn must_stay_inside(&self, command: &str) -> bool {
        self.git.is_some() && has_git_subcommand(command, "stash")
    }

    /// Does something with a worktree's own git folder, if there is one.
    async fn with_git<T: Default + Send + 'static>(
        &self,
        work: fn(&PrivateGit) -> crate::Result<T>,
    ) -> Result<T, String> {
        let Some(git) = self.git.clone() else { return Ok(T::default()) };
        crate::run::remote_command::blocking(move || work(&git)).await.map_err(|problem| problem.to_string())
    }
}

struct Admitted {
    pass: Pass,
    temp: Option<SharedTemp>,
    /// What the command will not find as the agent has left it.
    notes: Vec<String>,
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || ";&|()".contains(c)).filter(|word| !word.is_empty())
}

fn names_program(command: &str, programs: &[&str]) -> bool {
    words(command).any(|word| programs.contains(&word))
}

fn has_git_subcommand(command: &str, subcommand: &str) -> bool {
    let words: Vec<&str> = words(command).collect();
    let mut after_git = words.split(|word| *word == "git").skip(1);
    after_git.any(|mut rest| {
        while let [option, after @ ..] = rest
            && option.starts_with('-')
        {
            let takes_value = ["-C", "-c"].contains(option);
            rest = if takes_value { after.get(1..).unwrap_or_default() } else { after };
        }
        rest.first() == Some(&subcommand)
    })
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
