//! A second checkout of a project, on a branch of its own.
//!
//! Its *work* is the change from its start to its tree. [`start`] finds the one and [`work`] the other, and the diff, the
//! check, a merge and a pull request all use those two.

mod advance;
mod away;
mod batch;
mod conflicts;
mod handover;
mod history;
mod hook_files;
mod hooks;
mod left_out;
mod merge;
mod nested;
mod open;
mod pending;
mod publish;
mod record;
mod remote;
mod restores;
mod retire;
mod rollback;
mod start;
mod turns;
mod work;

use std::path::{Path, PathBuf};

use drover_protocol::{Problem, ProblemCode, display::excerpt, folder::EarlierWork};

pub use self::{
    away::Runner, batch::item_message, handover::Handover, merge::MergeRequest, pending::Pending,
    record::records_beside,
};
use crate::{Checkpoints, Git, Result, base::Base, files::real_path, repository::Repository};

#[derive(Clone)]
pub struct Worktree {
    git: Git,
    project: Repository,
    root: PathBuf,
    branch: String,
    base: String,
    same_start: Option<(EarlierWork, Checkpoints)>,
}

impl Worktree {
    /// Describes the worktree at `root`, whether or not it exists. With no `base` it takes the project's
    /// current branch, or its commit on a detached HEAD: keep [`Self::base`] and pass it from then on.
    pub fn new(git: &Git, project: &Path, root: &Path, branch: &str, base: Option<&str>) -> Result<Self> {
        let repository = git.repository(project).map_err(|problem| match problem.code {
            ProblemCode::FolderUnusable if project.is_dir() => Problem {
                advice: "A worktree needs a git repository. Make one, or work in place.".into(),
                ..problem
            },
            _ => problem,
        })?;
        let base = match base {
            Some(base) => base.trim().into(),
            None => match git.current_branch(project)? {
                Some(branch) => branch,
                None => git.call(project, "rev-parse --verify HEAD").line()?,
            },
        };
        check_base_name(&base, branch)?;
        let root = root
            .parent()
            .zip(root.file_name())
            .map_or(root.into(), |(parent, name)| real_path(parent).join(name));
        Ok(Self {
            git: git.clone(),
            project: repository,
            root,
            branch: branch.into(),
            base,
            same_start: None,
        })
    }

    /// Has a new branch start where some earlier work did, rather than at the base's tip.
    pub fn starting_like(self, work: Option<EarlierWork>, checkpoints: &Checkpoints) -> Self {
        Self { same_start: work.map(|work| (work, checkpoints.clone())), ..self }
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    /// The same worktree, with a git that still runs after a stop.
    pub fn finishing(&self) -> Self {
        Self { git: self.git.finishing(), ..self.clone() }
    }

    /// Makes git forget this worktree, whose folder is gone. `git worktree prune` would also forget
    /// the user's own on a disk that is not mounted.
    fn unregister(&self) {
        if self.root.symlink_metadata().is_err() {
            // It fails when git does not know of the worktree.
            let _ = self
                .git
                .finishing()
                .call(&self.project.top, "worktree remove --force --force")
                .arg(&self.root)
                .run();
        }
    }

    /// The worktree, if it is there and whole.
    fn checkout(&self) -> Option<Repository> {
        let found = self.git.repository(&self.root).ok()?;
        (found.top == self.root && found.common_dir == self.project.common_dir && !self.marker().exists())
            .then_some(found)
    }

    /// A file that exists while the worktree is being made.
    fn marker(&self) -> PathBuf {
        self.root.with_added_extension("making")
    }

    fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.git.commit_of(&self.project.top, &full_name(branch))
    }

    /// Finds the branch that the work is to go into, which is the base unless `into` names another, and its last commit.
    fn target(&self, into: Option<&str>) -> Result<(Base, String)> {
        let typed = into.map_or(self.base.as_str(), str::trim);
        check_base_name(typed, &self.branch)?;
        let target = self.git.base(&self.project.top, typed)?;
        let Some(tip) = target.tip().map(str::to_owned) else {
            return Err(Problem::refused(
                format!("There is no branch {typed} for the work to go into, here or on a remote."),
                "Name another. If it is new on a remote, run `git fetch` first.",
            )
            .with_command("drover merge TASK --into BRANCH, or drover pr TASK --base BRANCH"));
        };
        Ok((target, tip))
    }

    fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.call(&self.project.top, "rev-parse --verify").arg(format!("{commit}^{{tree}}")).line()
    }

    /// Keeps a commit that is about to lose its branch, since a worktree's checkpoints do not hold its history.
    fn keep_commit(&self, commit: &str) -> Result<()> {
        let update = self.git.call(&self.project.top, "update-ref").without_hooks();
        update.arg(format!("refs/drover/discarded/{commit}")).arg(commit).run().map(drop)
    }
}

/// Refuses what git would read as an option, a pattern or a range.
fn check_base_name(base: &str, branch: &str) -> Result<()> {
    let is_special = |c: char| c.is_whitespace() || c.is_control() || "~^:?*[\\".contains(c);
    if base.is_empty() || base.starts_with('-') || base.contains(is_special) || base.contains("..") {
        let message = format!("“{}” cannot be the name of a branch.", excerpt(base, 100));
        return Err(Problem::invalid(message, "Use letters, digits, dashes and slashes."));
    }
    if base == branch {
        let message = format!("A worktree cannot work on its own base branch, {base}.");
        return Err(Problem::invalid(message, "Choose another base branch."));
    }
    Ok(())
}

fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
