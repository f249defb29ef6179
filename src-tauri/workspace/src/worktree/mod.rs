//! A second checkout of a project, on a branch of its own.

mod advance;
mod handover;
mod merge;
mod nested;
mod open;
mod pending;
mod publish;
mod retire;
mod rollback;
mod work;

use std::path::{Path, PathBuf};

use drover_protocol::{Problem, ProblemCode, display::excerpt};

pub use self::{handover::Handover, pending::Pending};
use crate::{Git, Result, files::real_path, repository::Repository};

#[derive(Clone)]
pub struct Worktree {
    git: Git,
    project: Repository,
    root: PathBuf,
    branch: String,
    base: String,
    /// Its commits must not ask for a passphrase, nor need an identity.
    unattended: bool,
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
        for name in [branch, &base] {
            if name.starts_with('-')
                || !git.call(project, "check-ref-format").arg(full_name(name)).answer()?.0
            {
                let message = format!("“{}” cannot be the name of a branch.", excerpt(name, 100));
                return Err(Problem::invalid(message, "Use letters, digits, dashes and slashes."));
            }
        }
        if branch == base {
            let message = format!("A worktree cannot work on its own base branch, {base}.");
            return Err(Problem::invalid(message, "Choose another base branch."));
        }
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
            unattended: false,
        })
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    /// The same worktree, with a git that still runs after a stop.
    fn finishing(&self) -> Self {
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

    fn base_tip(&self) -> Result<String> {
        self.tip(&self.base)?.ok_or_else(|| {
            Problem::refused(
                format!("There is no local branch {} to merge into.", self.base),
                format!(
                    "Name another, as with `drover merge TASK --into main`, or merge {} yourself.",
                    self.branch
                ),
            )
        })
    }
}

fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
