//! Carries out the engine's jobs on folders, and answers the queries that need the disk.

pub mod inspect;
mod job;
pub mod look;
mod open;
mod publish;

use std::collections::HashMap;

use drover_agents::{adapter::Env, processes::GIT_MARKER};
use drover_engine::Input;
use drover_protocol::{
    Problem,
    folder::{Done, Job, SHELL_TIME, Site},
};
use drover_workspace::{Checkpoints, Git, Limits, Store, Worktree};
use tokio::{runtime::Handle, sync::oneshot};

use crate::{
    Home, Result,
    machine::Machine,
    mailbox::Mailbox,
    run::{errand, shell},
    skill, takeover,
};

/// The user's git, and the data folder's checkpoints.
struct Files {
    git: Git,
    checkpoints: Checkpoints,
}

impl Files {
    fn new(home: &Home, env: &Env) -> Self {
        let git = Git::new(env.clone());
        Self { checkpoints: Checkpoints::new(git.clone(), home.folder(), Limits::default()), git }
    }

    fn store(&self, site: &Site) -> Store {
        self.checkpoints.of(&site.path)
    }

    fn worktree(&self, site: &Site) -> Result<Worktree> {
        let branch = site.worktree.as_ref().ok_or_else(|| Problem::internal("the folder is no worktree"))?;
        Worktree::new(&self.git, &branch.project, &site.path, &branch.name, branch.base.as_deref())
    }
}

fn job_env(machine: &Machine) -> Env {
    let mut env = (*machine.env).clone();
    env.insert(GIT_MARKER.to_owned(), machine.home.id());
    env
}

/// The jobs under way.
#[derive(Default)]
pub struct Jobs {
    stops: HashMap<i64, oneshot::Sender<()>>,
}

impl Jobs {
    pub fn start(&mut self, id: i64, job: Job, machine: Machine, mailbox: Mailbox, tasks: &Handle) {
        let work = match job {
            Job::Shell(command) => {
                let stopped = self.stoppable(id);
                tasks.spawn(async move {
                    shell::run(command, &machine.env, SHELL_TIME, stopped).await.map(Done::Shell)
                })
            }
            Job::Skill(job) => tasks.spawn(skill::carry_out(job, machine, self.stoppable(id))),
            Job::Takeover { task, .. } => tasks
                .spawn(async move { takeover::released(machine.home, task).await.map(|()| Done::Released) }),
            Job::Publish { site, text, draft, judged } => {
                let work = async move |stop| publish::publish(site, text, draft, judged, machine, stop).await;
                let done = errand::stoppable(self.stoppable(id), work);
                tasks.spawn(async move { done.await.0.map(Done::Published) })
            }
            job @ Job::Open { .. } => tasks.spawn(open::open(job, machine, self.stoppable(id))),
            job => tasks.spawn_blocking(move || Files::new(&machine.home, &job_env(&machine)).carry_out(job)),
        };
        tasks.spawn(async move {
            let result = work.await.unwrap_or_else(|panic| Err(Problem::internal(panic)));
            if let Err(problem) = &result {
                tracing::warn!(job = id, "a job failed: {problem}");
            }
            mailbox.insist(Input::JobDone { id, result }).await;
        });
    }

    fn stoppable(&mut self, id: i64) -> oneshot::Receiver<()> {
        let (stop, stopped) = oneshot::channel();
        self.stops.retain(|_, stop| !stop.is_closed());
        self.stops.insert(id, stop);
        stopped
    }

    pub fn stop(&mut self, id: i64) {
        self.stops.remove(&id);
    }
}
