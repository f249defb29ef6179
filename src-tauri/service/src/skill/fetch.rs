//! Talks to a skill's repository.

use std::{path::Path, time::Duration};

use drover_protocol::{Problem, display};
use drover_workspace::Git;

use crate::{
    Result,
    machine::Machine,
    run::remote_command::{RemoteCommand, Stop},
};

/// For all the calls together. It is well within the time that a run has to start.
const FETCH_TIME: Duration = Duration::from_secs(60);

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
    remote_command: RemoteCommand,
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
        let (git, remote_command) = (Git::new((*machine.env).clone()), RemoteCommand::new(FETCH_TIME, stop));
        Self { git, url, reference: reference.unwrap_or("HEAD"), folder, remote_command }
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
        self.remote_command.call(&program, &args, &env, self.folder).await.map_err(|why| failed(&why))
    }
}
