//! Brings a worktree up to date with its pull request, ahead of a fix.

use drover_engine::github_address;
use drover_protocol::{
    Problem,
    folder::{Done, Job},
};

use super::{Files, publish::PUBLISH_TIME};
use crate::{
    Result, github,
    run::remote_command::{RemoteCommand, Stop, blocking},
};

pub(super) async fn catch_up(files: Files, job: Job, stop: Stop) -> Result<Done> {
    let Job::CatchUp { work_folder, repository, base, with_base, known_head } = job else {
        return Err(Problem::internal("the job is no catch-up"));
    };
    let branch =
        work_folder.worktree.clone().ok_or_else(|| Problem::internal("the folder is no worktree"))?;
    let (git, project, target) = (files.git.clone(), branch.project.clone(), base.clone());
    let find = move || {
        let worktree = files.worktree(&work_folder)?;
        let own_remote = worktree.push_remote(&target)?;
        let remotes = files.git.remotes(&project)?;
        let base_remote = github_address::remote_for(&remotes, &repository).unwrap_or(&own_remote).to_owned();
        Ok((worktree, own_remote, base_remote))
    };
    let (worktree, own_remote, base_remote) = blocking(find).await?;

    // Others' commits may hold more of the base, which must not be taken for their work.
    let mut command = RemoteCommand::new(PUBLISH_TIME, stop);
    github::fetch(&git, &mut command, &branch.project, &own_remote, &branch.name).await?;
    github::fetch(&git, &mut command, &branch.project, &base_remote, &base).await?;
    blocking(move || {
        let opened = worktree.open()?;
        let pushed = worktree.take_in_pushed(&own_remote, &known_head)?;
        let mut handover = pushed.handover;
        if with_base && handover.is_none() {
            handover = worktree.take_in_remote_base(&format!("{base_remote}/{base}"))?;
        }
        let prompt = handover.map(|handover| handover.prompt);
        Ok(Done::CaughtUp { opened, head: pushed.head, has_new_commits: pushed.is_new, prompt })
    })
    .await
}
