//! A CLI that loads while its folder is checkpointed. It is sent nothing until its run is launched.

use drover_protocol::session::Launch;

use super::{start, supervised_process::SupervisedProcess};
use crate::machine::Machine;

pub struct Early {
    launch: Launch,
    /// If it could not be started, the launch tries again and says why.
    cli: Option<SupervisedProcess>,
    machine: Machine,
}

impl Early {
    /// Needs a runtime around it.
    pub fn start(launch: Launch, machine: Machine) -> Self {
        Self { cli: start::start(&launch, None, &machine, None).ok().map(|it| it.cli), launch, machine }
    }

    /// The CLI, unless something that it was started with has changed since. That includes a slash command,
    /// for which some CLIs need other settings.
    pub async fn take_for(self, launch: &Launch) -> Option<SupervisedProcess> {
        if self.launch == (Launch { prompt: String::new(), ..launch.clone() }) {
            return self.cli;
        }
        self.call_off().await;
        None
    }

    pub async fn call_off(self) {
        if let Some(cli) = self.cli {
            cli.end(&self.launch.run).await;
        }
        let _ = tokio::fs::remove_dir_all(start::private_folder(&self.machine, &self.launch.run)).await;
    }
}
