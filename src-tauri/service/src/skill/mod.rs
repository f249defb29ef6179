//! Brings skills from their sources into the cache, and from there to a run.

mod cache;
mod fetch;

use std::path::{Path, PathBuf};

use cache::Cache;
use drover_agents::adapter::{Bundle, Output};
use drover_protocol::{
    FailureReason, Problem, SkillHeader, SkillJob, SkillSource,
    folder::Done,
    session::{Failure, Launch, Outcome},
};
use fetch::Remote;
use tokio::{sync::oneshot, task::JoinSet};

use crate::{
    Home, Result,
    machine::Machine,
    run::remote_command::{Stop, blocking, stoppable},
};

fn name_for(bytes: &[u8]) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, bytes).simple().to_string()
}

/// On an error the cache is as it was.
async fn refresh(cache: Cache, source: &SkillSource, machine: &Machine, stop: Stop) -> Result<()> {
    match source.clone() {
        SkillSource::Folder { path } => blocking(move || cache.replace(path.as_ref(), None, "")).await,
        SkillSource::Git { url, reference, subfolder } => {
            let checkout = cache.spare_folder()?;
            let mut remote = Remote::new(machine, &url, reference.as_deref(), checkout.path(), stop);
            let version = remote.version().await?;
            if cache.has(&version) {
                return Ok(());
            }
            remote.check_out().await?;
            let folder = checkout.path().join(subfolder.unwrap_or_default());
            blocking(move || cache.replace(&folder, Some(checkout.path()), &version)).await
        }
    }
}

pub async fn carry_out(job: SkillJob, machine: Machine, stop: oneshot::Receiver<()>) -> Result<Done> {
    let (SkillJob::Read { source, .. } | SkillJob::Forget { source }) = &job;
    let cache = Cache::of(&machine.home, source);
    if let SkillJob::Forget { .. } = job {
        return blocking(move || cache.remove()).await.map(|()| Done::Skill(None));
    }
    stoppable(stop, async |stop| refresh(cache.clone(), source, &machine, stop).await).await.0?;
    blocking(move || cache.header()).await.map(|header| Done::Skill(Some(header)))
}

/// Where a run has its own copies. It goes by the working folder, which one run holds at a time, so the
/// paths that a resumed session remembers are still right. A run that only reads holds none.
pub fn folder_for(home: &Home, launch: &Launch) -> PathBuf {
    let key =
        if launch.read_only { launch.run.0.as_bytes() } else { launch.folder.as_os_str().as_encoded_bytes() };
    home.runs().join(format!("skills-{}", name_for(key)))
}

/// Puts the run's skills in `folder`, with a notice of each that may be out of date, or says how the run ends.
pub async fn gather(
    launch: &Launch,
    folder: &Path,
    machine: &Machine,
    stop: impl Future,
) -> Result<(Option<Bundle>, Output), Outcome> {
    let (mut bundle, mut notices) = (Bundle { folder: folder.into(), skills: Vec::new() }, Output::default());
    if launch.skills.is_empty() {
        return Ok((None, notices));
    }
    let _ = tokio::fs::remove_dir_all(folder).await;
    let (mut tasks, root) = (JoinSet::new(), bundle.root());
    let all = async |stop: Stop| {
        for (name, source) in launch.skills.clone() {
            tasks.spawn(bring(root.join(&name), name, source, machine.clone(), stop.clone()));
        }
        let mut all = Vec::new();
        while let Some(one) = tasks.join_next().await {
            all.push(one.unwrap_or_else(|panic| Err(unprepared(Problem::internal(panic)))));
        }
        all
    };
    let (all, false) = stoppable(stop, all).await else { return Err(Outcome::Interrupted) };
    for one in all {
        let (header, notice) = one.map_err(Outcome::Failed)?;
        bundle.skills.push(header);
        notice.into_iter().for_each(|notice| notices.notice(notice));
    }
    bundle.skills.sort_by(|a, b| a.name.cmp(&b.name));
    let (path, text) = bundle.manifest();
    cache::write(&path, text).map_err(|error| Outcome::Failed(unprepared(machine.home.unusable(error))))?;
    Ok((Some(bundle), notices))
}

fn unprepared(problem: Problem) -> Failure {
    Failure::new(FailureReason::EnvironmentPrepareFailed, problem.to_string())
}

async fn bring(
    to: PathBuf,
    name: String,
    source: SkillSource,
    machine: Machine,
    stop: Stop,
) -> Result<(SkillHeader, Option<String>), Failure> {
    let cache = Cache::of(&machine.home, &source);
    let why = refresh(cache.clone(), &source, &machine, stop).await.err().map(|problem| problem.message);
    match (blocking(move || cache.copy_to(&to)).await, why) {
        (Ok(header), why) => {
            let notice = why.map(|why| {
                format!("The skill {name} could not be updated, so its cached copy is used. {why}")
            });
            Ok((SkillHeader { name, ..header }, notice))
        }
        (Err(_), Some(why)) => Err(Failure::new(
            FailureReason::SkillBundleUnavailable,
            format!("The skill {name} could not be fetched, and is not cached. {why}"),
        )),
        (Err(problem), None) => Err(unprepared(problem)),
    }
}
