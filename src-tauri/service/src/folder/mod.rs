//! Carries out the engine's jobs on folders, and answers the queries that need the disk.

mod catch_up;
mod changes;
mod command;
pub mod human_edits;
pub mod inspect;
mod job;
mod merge;
mod publish;
mod running;
mod scan;

use drover_agents::adapter::Env;
use drover_protocol::{Problem, folder::WorkFolder};
use drover_workspace::{Checkpoints, Git, Limits, StopSignal, Store, Worktree};
pub use running::Jobs;

use crate::{Home, Result};

/// The user's git, and the data folder's checkpoints.
#[derive(Clone)]
struct Files {
    git: Git,
    checkpoints: Checkpoints,
}

impl Files {
    fn new(home: &Home, env: &Env, stop: StopSignal) -> Self {
        let git = Git::new(env.clone()).with_stop_signal(stop);
        Self { checkpoints: Checkpoints::new(git.clone(), home.folder(), Limits::default()), git }
    }

    fn store(&self, work_folder: &WorkFolder) -> Store {
        self.checkpoints.of(&work_folder.path)
    }

    /// Returns the id of the files in a folder, as evidence names them.
    fn tree(&self, work_folder: &WorkFolder) -> Result<String> {
        if work_folder.worktree.is_some()
            && let Some(pending) = self.worktree(work_folder)?.pending()?
        {
            return Ok(pending.to);
        }
        Ok(self.store(work_folder).now()?.fingerprint)
    }

    fn worktree(&self, work_folder: &WorkFolder) -> Result<Worktree> {
        let branch =
            work_folder.worktree.as_ref().ok_or_else(|| Problem::internal("the folder is no worktree"))?;
        let worktree = Worktree::new(
            &self.git,
            &branch.project,
            &work_folder.path,
            &branch.name,
            branch.base.as_deref(),
        )?;
        Ok(worktree.starting_like(branch.same_start.as_deref().cloned(), &self.checkpoints))
    }
}
