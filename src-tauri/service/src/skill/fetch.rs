//! Talks to a skill's repository. Git runs under a keeper, which has no terminal to prompt on and ends its
//! helpers with it.

use std::{path::Path, time::Duration};

use drover_agents::keeper::Order;
use drover_protocol::{Problem, RunId, display};
use drover_workspace::Git;
use tokio::{
    io::AsyncRead,
    time::{Instant, sleep_until},
};

use super::Stop;
use crate::{
    Result,
    machine::Machine,
    run::{
        kept::{self, Kept},
        lines::Lines,
    },
};

/// For all the calls together. It is well within the time that a run has to start.
const FETCH_TIME: Duration = Duration::from_secs(60);
const OUTPUT_BYTES: usize = 4096;
const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "maintenance.auto=false",
];

pub struct Remote<'a> {
    git: Git,
    url: &'a str,
    reference: &'a str,
    folder: &'a Path,
    deadline: Instant,
    stop: Stop,
}

impl<'a> Remote<'a> {
    /// `folder` is empty.
    pub fn new(
        machine: &Machine,
        url: &'a str,
        reference: Option<&'a str>,
        folder: &'a Path,
        stop: Stop,
    ) -> Self {
        let (git, deadline) = (Git::new((*machine.env).clone()), Instant::now() + FETCH_TIME);
        Self { git, url, reference: reference.unwrap_or("HEAD"), folder, deadline, stop }
    }

    /// Text that changes whenever the ref moves.
    pub async fn version(&mut self) -> Result<String> {
        // First, so that the settings of a repository around the data folder do not apply.
        self.call(&["init", "--quiet", "--template="]).await?;
        self.call(&["ls-remote", "--", self.url, self.reference]).await
    }

    pub async fn check_out(&mut self) -> Result<()> {
        self.call(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", self.url, self.reference]).await?;
        self.call(&["checkout", "--quiet", "--detach", "FETCH_HEAD"]).await.map(drop)
    }

    async fn call(&mut self, args: &[&str]) -> Result<String> {
        let failed = |why: &str| {
            Problem::refused(
                format!("Git could not fetch {}: {}", self.url, display::excerpt(why, 400)),
                "Check the URL and the ref. A private repository needs a credential helper or an SSH key that asks nothing.",
            )
        };
        let (program, env) = self.git.unattended();
        let args: Vec<_> =
            SETTINGS.iter().flat_map(|setting| ["-c", setting]).chain(args.iter().copied()).collect();
        // A keeper ends all that carries its marker, so fetches side by side cannot share the run's.
        let marker = RunId(uuid::Uuid::new_v4().to_string());
        let mut git = Kept::start(&marker, &program, &args, &env, self.folder)
            .map_err(|error| failed(&error.to_string()))?;
        git.order(Order::CloseInput);
        let ended =
            async { tokio::join!(start_of(&mut git.stdout), start_of(&mut git.stderr), git.keeper.wait()) };
        let why = tokio::select! {
            (output, errors, status) = ended => {
                let succeeded = status.as_ref().is_ok_and(|status| status.success());
                let how = kept::aftermath(&marker, status).await;
                let why = if errors.trim().is_empty() { format!("it {how}.") } else { errors };
                return if succeeded { Ok(output) } else { Err(failed(&why)) };
            }
            () = sleep_until(self.deadline) => format!("it did not finish within {} seconds.", FETCH_TIME.as_secs()),
            _ = self.stop.changed() => "it was stopped.".to_owned(),
        };
        git.order(Order::Terminate);
        kept::aftermath(&marker, git.keeper.wait().await).await;
        Err(failed(&why))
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
