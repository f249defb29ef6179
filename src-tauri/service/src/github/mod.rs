//! Reads from GitHub through the user's own `gh`. Drover holds no token, and nothing here writes to GitHub.

mod access;
mod api;
mod checks;
pub mod issues;
mod pull_request;

use std::path::{Path, PathBuf};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{
    Problem, ProblemCode,
    display::excerpt,
    github::{LabelAnswer, LabelQuestion, PullRequestAnswer, PullRequestQuestion, Trouble},
};
use drover_workspace::Git;
use tokio::sync::Mutex;

use self::api::{Gh, Purpose};
use crate::{Result, run::remote_command::RemoteCommand};

/// Finds `gh`, and returns it with the variables that keep it and git from asking anything.
pub fn locate(git: &Git) -> Result<(PathBuf, Env)> {
    let (_, mut env) = git.unattended();
    let quiet = [("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")];
    env.extend(quiet.map(|(name, value)| (name.into(), value.into())));
    // These would have it print for a terminal.
    env.retain(|name, _| !["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"].contains(&name.as_str()));
    let gh = discovery::locate("gh", &env).ok_or_else(|| {
        Problem::refused(
            "This needs GitHub's `gh`, which is not on the PATH.",
            "Install it from https://cli.github.com, and run `gh auth login`.",
        )
    })?;
    Ok((gh, env))
}

/// Drover's own looks take turns, as GitHub asks of programs.
static TURN: Mutex<()> = Mutex::const_new(());

pub async fn look_at_pull_request(
    env: &Env,
    question: PullRequestQuestion,
) -> Result<PullRequestAnswer, Trouble> {
    let _turn = TURN.lock().await;
    pull_request::look(&mut Gh::new(env, Purpose::Following)?, question).await
}

pub async fn look_at_label(env: &Env, question: LabelQuestion) -> Result<LabelAnswer, Trouble> {
    let _turn = TURN.lock().await;
    issues::look(&mut Gh::new(env, Purpose::Following)?, question).await
}

/// Brings `refs/remotes/REMOTE/BRANCH` up to date, and nothing else.
pub async fn fetch(
    git: &Git,
    command: &mut RemoteCommand,
    project: &Path,
    remote: &str,
    branch: &str,
) -> Result<()> {
    let (program, env) = git.unattended();
    let refspec = format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}");
    let flags = [
        "--quiet",
        "--no-tags",
        "--no-prune",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--no-auto-gc",
    ];
    let args = [&["fetch"], &flags[..], &["--", remote, &refspec]].concat();
    command.call(&program, &args, &env, project).await.map(drop).map_err(|said| {
        let message = format!("Git could not fetch {branch} from {remote}: {}", excerpt(&said, 400));
        Problem::new(ProblemCode::GitHub, message, "Check that `git fetch` works in the project.")
    })
}
