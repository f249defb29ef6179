//! Makes Stop work even when the database cannot store it.

use std::{pin::Pin, time::Duration};

use drover_engine::{Effect, Input};
use drover_protocol::{Command, Problem, ProblemCode, SECOND};
use serde_json::Value;
use tokio::{sync::oneshot, time::timeout};

use super::{Writer, after};
use crate::{Result, unstored_stops};

/// Resolves when the processes of a run or a job are gone.
pub type Ending = Pin<Box<dyn Future<Output = ()> + Send>>;

/// The longest that a stop's reply waits. Only a process that cannot be killed takes this long.
const REPLY_WAIT: Duration = Duration::from_secs(30);

async fn all_ended(endings: Vec<Ending>) {
    for ending in endings {
        ending.await;
    }
}

impl Writer {
    /// Replies to a stop command once the jobs that it stopped have ended, as no client can see a job.
    pub(super) fn answer_stop(
        &mut self,
        command: &Command,
        mut result: Result<Value>,
        reply: oneshot::Sender<Result<Value>>,
    ) {
        let mut endings = Vec::new();
        if let Some(cause) = result.as_ref().err().filter(|problem| problem.code == ProblemCode::Storage) {
            result = Err(self
                .stop_without_storing(command, cause.clone(), &mut endings)
                .unwrap_or_else(|problem| problem));
        }
        endings.append(&mut self.ending_jobs);
        self.tasks.spawn(async move {
            let _ = reply.send(
                timeout(REPLY_WAIT, all_ended(endings))
                    .await
                    .map_or_else(|_| Err(still_at_work()), |()| result),
            );
        });
    }

    /// Ends the processes now, and keeps the command until it can be stored. Returns what to tell the user.
    fn stop_without_storing(
        &mut self,
        command: &Command,
        cause: Problem,
        endings: &mut Vec<Ending>,
    ) -> Result<Problem> {
        let Some(target) = self.engine.stop_target(command)? else { return Ok(cause) };
        for effect in self.engine.end_processes_of(&target)? {
            if let Effect::Stop { run } = &effect
                && let Some(control) = self.runs.get(run).cloned()
            {
                endings.push(Box::pin(async move { control.closed().await }));
            }
            self.carry_out(effect);
        }
        let noted = self.unstored_stops.add(&target);
        if let Err(error) = &noted {
            tracing::warn!(?target, "a stop could not be noted on the disk: {error}");
        }
        self.heartbeat_at = self.heartbeat_at.min(after(SECOND));
        Ok(unstored_stops::reply(&target, cause, noted.is_ok()))
    }

    /// Fails while there is still no room. So the engine hears of a stop before it hears that the run has ended.
    pub(super) fn commit_unstored_stops(&mut self) -> Result<()> {
        while let Some(target) = self.unstored_stops.first() {
            match self.commit(Input::Command(target.clone().into())) {
                Err(problem) if problem.code == ProblemCode::Storage => return Err(problem),
                Err(problem) => tracing::warn!(?target, "an earlier stop was refused: {problem}"),
                Ok(_) => tracing::info!(?target, "an earlier stop is now stored"),
            }
            self.unstored_stops.remove(&target);
        }
        Ok(())
    }
}

fn still_at_work() -> Problem {
    Problem::new(
        ProblemCode::TimedOut,
        format!("The work has been told to stop, but has not ended within {} s.", REPLY_WAIT.as_secs()),
        "See whether the disk that holds its folder has stopped answering.",
    )
}
