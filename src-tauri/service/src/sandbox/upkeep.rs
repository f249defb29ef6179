//! Keeps a running sandbox's read-only and hidden paths that way, when their files are replaced from outside.

use std::{io, sync::Arc, time::Duration};

use drover_sandbox::{CAN_MOUNT, Guards, Sandbox, renewing};
use tokio::{io::AsyncWriteExt, sync::Mutex, task::JoinSet, time::timeout};

use super::helper::{self, MOUNT_TIME};

/// About how long a program that is running already has the new file, before that is guarded again.
const LOOK_INTERVAL: Duration = Duration::from_millis(200);

/// Dropping it ends the upkeep.
pub struct Upkeep {
    sandbox: Arc<Sandbox>,
    /// It is locked from a look until its mounts are in place, so that a second caller does not go ahead of them.
    guards: Arc<Mutex<Guards>>,
    timer: JoinSet<()>,
}

impl Upkeep {
    /// It has to be made before the sandbox starts, and it blocks.
    pub fn new(sandbox: Arc<Sandbox>) -> Self {
        Self { guards: Arc::new(Mutex::new(Guards::of(&sandbox.plan))), sandbox, timer: JoinSet::new() }
    }

    /// Looks at the files from now on. `keeper` is the id of the process whose sandbox has just been set up.
    pub fn start(&mut self, keeper: u32) {
        if !CAN_MOUNT {
            return;
        }
        let (sandbox, guards) = (self.sandbox.clone(), self.guards.clone());
        self.timer.spawn(async move {
            loop {
                tokio::time::sleep(LOOK_INTERVAL).await;
                look(&sandbox, &guards, keeper).await;
            }
        });
    }

    /// Returns once all that has been replaced so far is guarded again.
    pub async fn catch_up(&self, keeper: u32) {
        look(&self.sandbox, &self.guards, keeper).await;
    }
}

async fn look(sandbox: &Arc<Sandbox>, guards: &Arc<Mutex<Guards>>, keeper: u32) {
    let renewed = timeout(MOUNT_TIME, renew_lapsed(sandbox.clone(), guards.clone(), keeper)).await;
    if let Err(error) = renewed.unwrap_or_else(|late| Err(late.into())) {
        tracing::warn!("a file that has been replaced may be unguarded in a sandbox: {error}");
    }
}

async fn renew_lapsed(sandbox: Arc<Sandbox>, guards: Arc<Mutex<Guards>>, keeper: u32) -> io::Result<()> {
    let mut guards = guards.lock_owned().await;
    let take = move || (guards.take_lapsed(&sandbox.plan), guards);
    let (lapsed, _still_locked) = tokio::task::spawn_blocking(take).await?;
    if lapsed.is_empty() {
        return Ok(());
    }
    let mut helper = helper::command(renewing::SUBCOMMAND, keeper)?.spawn()?;
    let input = helper.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
    input.write_all(&serde_json::to_vec(&lapsed)?).await?;
    // Waiting closes its input.
    let output = helper.wait_with_output().await?;
    if output.status.success() { Ok(()) } else { Err(helper::complaint(&output)) }
}
