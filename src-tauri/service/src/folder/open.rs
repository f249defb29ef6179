//! Opens a worktree. Its checkout runs the user's filters, such as Git LFS, which can hang.

use std::{pin::pin, time::Duration};

use drover_agents::processes::{self, MARKER};
use drover_protocol::{
    RunId,
    folder::{Done, Job},
};
use tokio::{sync::oneshot, task::spawn_blocking, time::timeout};

use super::{Files, job_env};
use crate::{Result, machine::Machine, run::errand::blocking};

/// Git removes its lock files and its half-made worktree in this time.
const GRACE: Duration = Duration::from_secs(5);

/// It is stopped when `stop`'s sender is dropped, and then returns once its processes are gone.
pub async fn open(job: Job, machine: Machine, stop: oneshot::Receiver<()>) -> Result<Done> {
    // Not the run's own id, which also marks a CLI that is loading.
    let (marker, mut env) = (RunId(uuid::Uuid::new_v4().to_string()), job_env(&machine));
    env.insert(MARKER.to_owned(), marker.0.clone());
    let mut work = pin!(blocking(move || Files::new(&machine.home, &env).carry_out(job)));
    tokio::select! {
        biased;
        done = &mut work => return done,
        _ = stop => {}
    }
    // A signal can fall between two git commands, or while the job waits for its turn at the repository.
    loop {
        let (asked, killed) = (marker.clone(), [marker.clone()]);
        let _ = spawn_blocking(move || processes::terminate(&asked)).await;
        let done = timeout(GRACE, &mut work).await;
        let _ = spawn_blocking(move || processes::sweep(&killed)).await;
        if let Ok(done) = done {
            return done;
        }
    }
}
