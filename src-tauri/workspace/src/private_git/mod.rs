//! A git folder of a task's own, which its sandbox mounts in place of the repository's.
//!
//! All worktrees of a repository share one git folder, so whoever can commit in one can also destroy the
//! user's branches, stash and history. A sandboxed task gets a private folder at the same path instead.
//! It holds copies of the settings, the hooks, the refs less the stash, and this worktree's index and
//! state. It borrows the real objects through a read-only mount. [`PrivateGit::refresh`] brings it up to
//! date, and [`PrivateGit::publish`] takes back what is the task's to change.
//!
//! The run may do anything to the private folder, even while we read it. So git never runs on it outside
//! the sandbox, every access goes through [`Folder`], which follows no link, and what is published is
//! first checked by git with the real settings. What we must trust is in the [`Book`], out of the run's reach.
//!
//! Publishing goes from objects to refs to the checkout, so the real repository is whole after each step,
//! and after a crash the steps can be repeated.

mod book;
mod checkout;
mod folder;
mod layout;
mod objects;
mod publish;
mod refresh;
mod refs;
mod remotes;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use drover_protocol::Problem;

pub use self::layout::GitMount;
use self::{book::Book, folder::Folder, layout::Layout};
use crate::{Git, Result, files::At, git::Call};

#[derive(Clone)]
pub struct PrivateGit {
    git: Git,
    layout: Layout,
    /// Holds the private git folder and the book.
    folder: PathBuf,
}

impl PrivateGit {
    /// Describes the private git folder of a worktree. `folder` lasts from turn to turn, and the sandbox must
    /// see no more of it than [`Self::mounts`] names.
    pub fn of(git: &Git, worktree_root: &Path, folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(folder).at(folder)?;
        Ok(Self { git: git.clone(), layout: Layout::of(worktree_root)?, folder })
    }

    /// Brings the private folder up to date and repairs it, after publishing what is left in it.
    /// A sandbox may be using it.
    pub fn refresh(&self) -> Result<()> {
        fs::create_dir_all(self.private_dir()).at(&self.folder)?;
        let _lock = lock(&self.folder)?;
        let book = publish_recorded(&self.git, &self.folder)?;
        self.update(book.filter(|book| book.layout == self.layout))
    }

    /// Brings the task's work into the real repository. Returns a sentence for each kind of change that was
    /// left out, here or when a refresh or a recovery published.
    pub fn publish(&self) -> Result<Vec<String>> {
        if !Book::exists(&self.folder) {
            return Ok(Vec::new());
        }
        let _lock = lock(&self.folder)?;
        let Some(mut book) = publish_recorded(&self.git, &self.folder)? else { return Ok(Vec::new()) };
        let notes = std::mem::take(&mut book.notes);
        book.save(&self.folder)?;
        Ok(notes)
    }

    /// Publishes what a crash left in `folder`. If there is nothing, it starts no git.
    pub fn recover(git: &Git, folder: &Path) -> Result<()> {
        if !Book::exists(folder) {
            return Ok(());
        }
        let _lock = lock(folder)?;
        publish_recorded(git, &std::path::absolute(folder).at(folder)?).map(drop)
    }

    /// What the sandbox must mount after a refresh, in this order and after the worktree itself.
    pub fn mounts(&self) -> Vec<GitMount> {
        self.layout.mounts(&self.private_dir(), &self.empty_file())
    }

    fn private_dir(&self) -> PathBuf {
        self.folder.join("git")
    }

    fn empty_file(&self) -> PathBuf {
        self.folder.join("empty")
    }

    fn open_private(&self) -> Result<Folder> {
        Folder::open(&self.private_dir()).at(&self.private_dir())
    }

    /// Runs git on the real repository, where it starts none of the user's programs and fetches nothing.
    fn call(&self, words: &'static str) -> Call {
        let Layout { common, .. } = &self.layout;
        let git_dir = if self.layout.has_worktree() { self.layout.real_admin() } else { common.clone() };
        let call = self.git.call(common, words).without_hooks().without_fsmonitor();
        call.config("core.filesRefLockTimeout", "2000")
            .env("GIT_DIR", git_dir)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
    }
}

/// Publishes to the worktree that the book names, which may be an earlier one of the task.
fn publish_recorded(git: &Git, folder: &Path) -> Result<Option<Book>> {
    let Some(mut book) = Book::load(folder)? else { return Ok(None) };
    let recorded = PrivateGit { git: git.clone(), layout: book.layout.clone(), folder: folder.into() };
    if recorded.layout.common.is_dir() && recorded.private_dir().is_dir() {
        recorded.bring_over(&mut book)?;
    }
    Ok(Some(book))
}

/// Keeps other threads out of `folder` until the file is dropped.
fn lock(folder: &Path) -> Result<File> {
    let file = File::create(folder.join("lock")).at(folder)?;
    file.lock().at(folder)?;
    Ok(file)
}

/// Turns git's refusal of what the run made into None. A stop or a time limit stays an error.
fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Problem { code: drover_protocol::ProblemCode::FolderUnusable, message, .. }) => {
            tracing::info!("{message}");
            Ok(None)
        }
        Err(problem) => Err(problem),
    }
}

/// Returns the items for which `attempt` succeeds. It tries all at once first, as they seldom fail.
fn those_that_pass<T>(items: Vec<T>, attempt: impl Fn(&[T]) -> Result<bool>) -> Result<Vec<T>> {
    if items.is_empty() || attempt(&items)? {
        return Ok(items);
    }
    let mut passed = Vec::new();
    for item in items {
        if attempt(std::slice::from_ref(&item))? {
            passed.push(item);
        }
    }
    Ok(passed)
}

fn digest(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = sha1_smol::Sha1::new();
    for part in parts {
        hash.update(part.as_ref());
        hash.update(&[0]);
    }
    hash.digest().to_string()
}
