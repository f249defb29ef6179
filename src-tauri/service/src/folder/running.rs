//! Starts the engine's jobs, stops them, and hands in their results.

use std::{collections::HashMap, pin::pin, time::Duration};

use drover_agents::processes::{self, GIT_MARKER, MARKER};
use drover_engine::{Input, JobId};
use drover_protocol::{
    Moment, Problem, ProblemCode, RunId,
    folder::{Done, Job},
};
use drover_workspace::{Runner, StopSignal};
use tokio::{
    runtime::Handle,
    sync::{oneshot, watch},
    time::timeout,
};
use tracing::Instrument;

use super::{Files, catch_up::catch_up, command, merge::Merge, publish::publish};
use crate::{
    Result,
    machine::Machine,
    mailbox::Mailbox,
    notify,
    run::remote_command::{blocking, stoppable},
    skill, takeover,
};

/// How long the checkpoint after a run may go on once it is stopped. Only it records what the run changed.
const LAST_CHECKPOINT_GRACE: Duration = Duration::from_secs(5);

/// The jobs under way.
#[derive(Default)]
pub struct Jobs(HashMap<JobId, Running>);

struct Running {
    /// Dropping it stops the job. Sending on it does too, and leaves a checkpoint no time to finish.
    stop: Option<oneshot::Sender<()>>,
    /// Closes once the job's processes are gone, and the engine has been offered its result.
    at_work: watch::Sender<()>,
}

/// Tells the engine of a job's slow steps.
pub(super) struct Progress {
    job: JobId,
    mailbox: Mailbox,
}

impl Runner for Progress {
    fn report(&mut self, message: String) {
        // It is sent at once, and the job does not wait for it to be stored.
        drop(self.mailbox.send(Input::JobProgress { id: self.job, message }));
    }
}

impl Jobs {
    pub fn start(&mut self, id: JobId, job: Job, machine: Machine, mailbox: Mailbox, tasks: &Handle) {
        let (stop, stopped) = oneshot::channel();
        let (at_work, working) = watch::channel(());
        self.0.retain(|_, job| !job.at_work.is_closed());
        self.0.insert(id, Running { stop: Some(stop), at_work });

        let progress = Progress { job: id, mailbox: mailbox.clone() };
        let span = tracing::info_span!("job", id = id.0, kind = name(&job));
        let work = tasks.spawn(carry_out(job, machine, progress, stopped).instrument(span.clone()));
        let hand_in = async move {
            let result = work.await.unwrap_or_else(|panic| Err(Problem::internal(panic)));
            match &result {
                Ok(_) => tracing::debug!("the job is done"),
                Err(problem) => tracing::warn!("a job failed: {problem}"),
            }
            let done = Input::JobDone { id, result };
            let handed_in = mailbox.send(done.clone()).await;
            drop(working);
            if handed_in.is_err() {
                mailbox.insist(done).await;
            }
        };
        tasks.spawn(hand_in.instrument(span));
    }

    /// Stops the job. The future, which need not be awaited, resolves when it has ended.
    pub fn stop(&mut self, id: JobId) -> impl Future<Output = ()> + use<> {
        let at_work = self.0.get_mut(&id).map(|job| {
            job.stop = None;
            job.at_work.clone()
        });
        async {
            if let Some(at_work) = at_work {
                at_work.closed().await;
            }
        }
    }

    /// Stops every job at once, and returns when they have ended.
    pub async fn end_all(&mut self) {
        for stop in self.0.values_mut().filter_map(|job| job.stop.take()) {
            let _ = stop.send(());
        }
        for job in self.0.values() {
            job.at_work.closed().await;
        }
    }
}

/// Returns once the job's processes are gone. It is stopped when `stop`'s sender is dropped.
async fn carry_out(
    job: Job,
    machine: Machine,
    progress: Progress,
    stop: oneshot::Receiver<()>,
) -> Result<Done> {
    tracing::debug!("the job starts");
    match job {
        Job::Skill(job) => skill::carry_out(job, machine, stop).await,
        Job::TestNotify { command } => {
            let test = async |stop| notify::run(&machine, &command, &notify::Payload::test(), stop).await;
            stoppable(stop, test).await.0.map(|()| Done::Notified)
        }
        Job::Takeover { task, .. } => tokio::select! {
            released = takeover::released(machine.home, task) => released.map(|()| Done::Released),
            // The engine is exiting, and the next one waits for the user in its place.
            _ = stop => Err(Problem::new(ProblemCode::Stopped, "Drover is shutting down.", "")),
        },
        job => carry_out_with_git(job, machine, progress, stop).await,
    }
}

async fn carry_out_with_git(
    job: Job,
    machine: Machine,
    progress: Progress,
    stop: oneshot::Receiver<()>,
) -> Result<Done> {
    let why_stopped = stopped(&job);
    let is_last_checkpoint =
        matches!(job, Job::Checkpoint { moment: Moment::After, .. } | Job::CommitTurn { .. });
    let mut env = (*machine.env).clone();
    env.insert(GIT_MARKER.to_owned(), machine.home.id());
    // The marker finds what a hook or a filter has detached from git. Only in a worktree does a checkpoint run one.
    let marker = RunId(uuid::Uuid::new_v4().to_string());
    if !matches!(&job, Job::Checkpoint { work_folder, .. } if work_folder.worktree.is_none()) {
        env.insert(MARKER.to_owned(), marker.0.clone());
    }

    let signal = StopSignal::default();
    let (go_on, stopped) = watch::channel(());
    let mut work = pin!(async {
        let (home, signal) = (machine.home.clone(), signal.clone());
        let files = blocking(move || Ok(Files::new(&home, &env, signal))).await?;
        match job {
            Job::Shell(shell) => command::run(shell, files, machine, stopped).await.map(Done::Shell),
            Job::Merge { ref terms, .. }
            | Job::OpenBatch { ref terms, .. }
            | Job::TakeOut { ref terms, .. } => {
                let checking = match job {
                    Job::OpenBatch { .. } => "Running the check on the base.",
                    Job::TakeOut { .. } => "Running the check on what is left.",
                    _ => "Running the check on the commit that would land.",
                };
                let (terms, why_stopped) = ((**terms).clone(), why_stopped.clone());
                let merge = Merge {
                    files,
                    machine,
                    terms,
                    progress,
                    stop: stopped,
                    why_stopped,
                    passed: None,
                    checking,
                };
                blocking(move || merge.carry_out(job)).await
            }
            Job::Publish { .. } => {
                publish(files, job, &machine.home, progress, stopped).await.map(Done::Published)
            }
            Job::CatchUp { .. } => catch_up(files, job, stopped).await,
            job => blocking(move || files.carry_out(job)).await,
        }
    });
    let result = tokio::select! {
        result = &mut work => result,
        at_once = stop => {
            if is_last_checkpoint && at_once.is_err() && let Ok(result) = timeout(LAST_CHECKPOINT_GRACE, &mut work).await {
                return result;
            }
            signal.raise(why_stopped.clone());
            drop(go_on);
            work.await
        }
    };
    let Err(interruption) = signal.check() else { return result };
    blocking(move || {
        processes::sweep(&[marker]);
        Ok(())
    })
    .await?;
    // Any other error may only follow from a git command that was refused, so the interruption is the cause.
    result.map_err(|problem| {
        if problem.is_interruption() {
            return problem;
        }
        tracing::warn!("the job was interrupted, and then failed: {problem}");
        interruption
    })
}

fn stopped(job: &Job) -> Problem {
    let advice = match job {
        Job::Publish { .. } => "Its branch may have been pushed. Try again when you want it done.",
        _ => "Try again when you want it done.",
    };
    Problem::new(ProblemCode::Stopped, format!("The {} was stopped.", name(job)), advice)
}

fn name(job: &Job) -> &'static str {
    match job {
        Job::Open { .. } => "worktree's checkout",
        Job::Shell(_) => "command",
        Job::Skill(_) => "skill's update",
        Job::Checkpoint { .. } => "checkpoint",
        Job::Diff { .. } => "diff",
        Job::TakeUndo { .. } | Job::Restore { .. } => "restore",
        Job::Commit { .. } | Job::CommitTurn { .. } => "commit",
        Job::MoveProject { .. } => "project's move",
        Job::Merge { .. } => "merge",
        Job::OpenBatch { .. } => "check of the base",
        Job::TakeOut { .. } => "discard",
        Job::Takeover { .. } => "takeover",
        Job::Publish { .. } => "pull request",
        Job::CatchUp { .. } => "catch-up with the pull request",
        Job::TestNotify { .. } => "test of the notify command",
        Job::HandOver { .. } => "hand-over",
        Job::Discard { .. } | Job::Remove { .. } => "folder's removal",
        Job::Trim { .. } => "clean-up",
    }
}
