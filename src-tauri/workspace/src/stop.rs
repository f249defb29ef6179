//! Ends work on a folder early.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use drover_protocol::Problem;

use crate::Result;

/// How soon a wait for git or for a lock notices a stop.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Ends the git command that is running, and refuses every later one.
///
/// A command that passes its time limit raises it too. Some callers read a failed command as "no", and this keeps
/// them from acting on such an answer.
#[derive(Clone, Default)]
pub struct StopSignal(Arc<OnceLock<Problem>>);

impl StopSignal {
    /// Makes the work fail with `why`, unless it has been stopped already.
    pub fn raise(&self, why: Problem) {
        self.0.get_or_init(|| why);
    }

    /// Fails with the reason for the stop, if there has been one.
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}
