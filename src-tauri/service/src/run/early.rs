//! A CLI whose sandbox is set up while its folder is checkpointed. The CLI itself is held until its run is launched.

use drover_protocol::session::Launch;
use tokio::task::JoinHandle;

use super::start::{self, Cli};
use crate::machine::Machine;

pub struct Early {
    launch: Launch,
    /// If it could not be started, the launch tries again and says why.
    cli: JoinHandle<Option<Cli>>,
    machine: Machine,
}

impl Early {
    /// Needs a runtime around it.
    pub fn start(launch: Launch, machine: Machine) -> Self {
        let (to_start, on) = (launch.clone(), machine.clone());
        let cli = tokio::task::spawn_blocking(move || {
            start::start(&to_start, None, &on, None).ok().map(|it| it.cli)
        });
        Self { cli, launch, machine }
    }

    /// The CLI, unless something that it was started with has changed since. That includes a slash command,
    /// for which some CLIs need other settings.
    pub async fn take_for(self, launch: &Launch) -> Option<Cli> {
        if self.launch == (Launch { prompt: String::new(), ..launch.clone() }) {
            return self.cli.await.ok().flatten();
        }
        self.call_off().await;
        None
    }

    pub async fn call_off(self) {
        if let Ok(Some(cli)) = self.cli.await {
            cli.call_off(&self.launch.run).await;
        }
        let _ = tokio::fs::remove_dir_all(start::private_folder(&self.machine, &self.launch.run)).await;
    }
}
