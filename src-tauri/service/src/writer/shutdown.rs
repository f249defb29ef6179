//! Bounds the time that a shutdown takes, whatever git and the user's hooks do.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::Writer;

/// What the user asked for, such as a commit, may go on for this long. It is then stopped, and they are told.
const ASKED_JOBS_GRACE: Duration = Duration::from_secs(3);
/// The runs have this long to end and be checkpointed. The next start does what is left, as after a crash.
const RUNS_GRACE: Duration = Duration::from_secs(9);
/// For the git commands that are left to end and tidy up.
const JOBS_END_TIME: Duration = Duration::from_secs(7);

/// A shutdown under way.
pub struct Quitting {
    /// `None` once they have been stopped.
    stop_asked_jobs_at: Option<Instant>,
    exit_at: Instant,
}

impl Quitting {
    pub fn start() -> Self {
        let now = Instant::now();
        Self { stop_asked_jobs_at: Some(now + ASKED_JOBS_GRACE), exit_at: now + RUNS_GRACE }
    }

    pub fn next_deadline(&self) -> Instant {
        self.stop_asked_jobs_at.unwrap_or(self.exit_at)
    }
}

impl Writer {
    pub(super) fn meet_shutdown_deadlines(&mut self) {
        let Some(quitting) = &mut self.quitting else { return };
        let now = Instant::now();
        if quitting.stop_asked_jobs_at.take_if(|at| *at <= now).is_some() {
            for job in self.askers.keys() {
                drop(self.jobs.stop(*job));
            }
        }
        if quitting.exit_at <= now && !self.exiting {
            tracing::warn!("some work has not ended in time, and is left to the next start");
            self.exiting = true;
        }
    }

    /// Stops the jobs that are left, so that no git command outlives the engine. Their results are not stored.
    pub(super) fn end_all_jobs(&mut self) {
        if self.tasks.block_on(async { timeout(JOBS_END_TIME, self.jobs.end_all()).await }).is_err() {
            tracing::warn!("a job had not ended when the engine stopped");
        }
    }
}
