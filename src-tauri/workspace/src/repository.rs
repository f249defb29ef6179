//! Questions about the user's own repository.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Condvar, Mutex, PoisonError},
    time::{Duration, Instant},
};

use bstr::ByteSlice;
use drover_protocol::Problem;

use crate::{Git, Result, files::real_path, stop::POLL_INTERVAL};

const LOCK_TIME: Duration = Duration::from_secs(3);

/// A checkout, as seen from a folder in it.
#[derive(Clone)]
pub(crate) struct Repository {
    pub top: PathBuf,
    /// The folder from `top`: empty, or ending in `/`.
    pub prefix: Vec<u8>,
    /// This checkout's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all worktrees share.
    pub common_dir: PathBuf,
}

/// A line of `git status`.
pub(crate) struct Dirty {
    pub staged: u8,
    pub unstaged: u8,
    /// From the top of the checkout.
    pub path: Vec<u8>,
}

pub(crate) const STATUS: &str = "status --porcelain -z --no-renames --untracked-files=all";

pub(crate) fn parse_status(records: Vec<Vec<u8>>) -> Vec<Dirty> {
    let parse = |record: Vec<u8>| match record[..] {
        [staged, unstaged, b' ', ref path @ ..] => Some(Dirty { staged, unstaged, path: path.into() }),
        _ => None,
    };
    records.into_iter().filter_map(parse).collect()
}

/// Returns the top of the checkout that `folder` is in, unless that holds the `home` folder. It starts no process.
pub fn checkout_of<'a>(folder: &'a Path, home: Option<&Path>) -> Option<&'a Path> {
    let top = folder.ancestors().find(|around| around.join(".git").exists())?;
    let holds_home = home.is_some_and(|home| real_path(home).starts_with(top));
    (!holds_home).then_some(top)
}

/// Like [`checkout_of`], for a `folder` that is below the top.
pub fn repository_around<'a>(folder: &'a Path, home: Option<&Path>) -> Option<&'a Path> {
    checkout_of(folder, home).filter(|top| *top != folder)
}

/// Repeats a command for a moment while another git, such as an editor's, holds a lock that it needs.
pub(crate) fn when_unlocked<T>(command: impl Fn() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match command() {
            Err(problem) if problem.message.contains(".lock'") && started.elapsed() < LOCK_TIME => {
                std::thread::sleep(POLL_INTERVAL)
            }
            result => return result,
        }
    }
}

impl Git {
    pub fn is_repository(&self, folder: &Path) -> bool {
        self.repository(folder).is_ok()
    }

    /// Returns the folder that a task in `folder` may change, and that its checkpoints cover: the whole repository, for
    /// a package in one. A repository that holds the `home` folder, or that ignores `folder`, does not count.
    pub fn covered_folder(&self, folder: &Path, home: Option<&Path>) -> PathBuf {
        let Some(top) = repository_around(folder, home) else { return folder.to_owned() };
        // Git fails here if that `.git` has no checkout, as in a folder of worktrees.
        let check = self.call(folder, "check-ignore -q .").without_fsmonitor();
        if check.answer().is_ok_and(|(ignored, _)| !ignored) { top.to_owned() } else { folder.to_owned() }
    }

    /// None on a detached HEAD.
    pub fn current_branch(&self, folder: &Path) -> Result<Option<String>> {
        let head = self.call(folder, "symbolic-ref -q HEAD").line_if_any()?;
        Ok(head.and_then(|head| head.strip_prefix("refs/heads/").map(Into::into)))
    }

    pub(crate) fn repository(&self, folder: &Path) -> Result<Repository> {
        let words =
            "rev-parse --path-format=absolute --show-toplevel --show-prefix --git-dir --git-common-dir";
        let output = self.call(folder, words).run()?;
        let path = |line: &[u8]| real_path(&line.to_path_lossy());
        match output.split_str("\n").collect::<Vec<_>>()[..] {
            [top, prefix, git_dir, common_dir, _] => Ok(Repository {
                top: path(top),
                prefix: prefix.into(),
                git_dir: path(git_dir),
                common_dir: path(common_dir),
            }),
            _ => Err(Problem::invalid("The repository's path has a line break in it.", "Rename the folder.")),
        }
    }

    pub(crate) fn commit_of(&self, folder: &Path, name: &str) -> Result<Option<String>> {
        self.call(folder, "rev-parse -q --verify --end-of-options")
            .arg(format!("{name}^{{commit}}"))
            .line_if_any()
    }

    pub(crate) fn is_ancestor(&self, folder: &Path, older: &str, newer: &str) -> Result<bool> {
        Ok(self.call(folder, "merge-base --is-ancestor").args([older, newer]).answer()?.0)
    }

    pub(crate) fn status(&self, folder: &Path) -> Result<Vec<Dirty>> {
        self.call(folder, STATUS).records().map(parse_status)
    }
}

static BUSY: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static FREED: Condvar = Condvar::new();

/// The right to change a repository. Git fails, and does not wait, when two of its commands meet.
pub(crate) struct Turn(PathBuf);

impl Repository {
    /// Refuses while git is in the middle of making a commit in this checkout.
    pub fn require_no_merge(&self) -> Result<()> {
        let markers =
            [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")];
        match markers.iter().find(|(file, _)| self.git_dir.join(file).exists()) {
            Some((_, what)) => Err(Problem::refused(
                format!("A {what} is under way in {}.", self.top.display()),
                "Finish or abort it, then try again.",
            )),
            None => Ok(()),
        }
    }

    /// Waits until no other job changes the repository. Fails if `git` is stopped meanwhile.
    pub fn wait_for_turn(&self, git: &Git) -> Result<Turn> {
        let started = Instant::now();
        let mut busy = BUSY.lock().unwrap_or_else(PoisonError::into_inner);
        while !busy.insert(self.common_dir.clone()) {
            git.check_stop(started)?;
            (busy, _) = FREED.wait_timeout(busy, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner);
        }
        Ok(Turn(self.common_dir.clone()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        BUSY.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
        FREED.notify_all();
    }
}
