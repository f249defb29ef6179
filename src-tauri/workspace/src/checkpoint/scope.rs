//! Which folder a checkpoint covers, and when that is too much.

use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{Problem, ProblemCode, limits::MIB};

use super::{LARGE_FILE_BYTES, Store, history::git_folder_of};
use crate::{
    Result,
    files::{missing, relative},
    git::{Call, text},
};

pub(super) struct Scope {
    /// The folder that is covered: the task's own, or the top of the repository that it is a package of.
    pub top: PathBuf,
    /// The task's folder from `top`: empty, or ending in `/`.
    pub prefix: String,
    pub in_repository: bool,
    /// The data folder from `top`, if it is inside.
    pub data: Option<String>,
    pub global_excludes: Option<String>,
}

impl Scope {
    pub fn with_excludes(&self, call: Call) -> Call {
        match &self.global_excludes {
            Some(file) => call.config("core.excludesFile", file),
            None => call,
        }
    }

    /// Returns where a snapshot with this `prefix` starts, from `top`. It is empty unless the snapshot covers less.
    pub fn start_of(&self, prefix: &str) -> &str {
        self.prefix.strip_suffix(prefix).unwrap_or_default()
    }
}

impl Store {
    /// Returns the folder that a snapshot with this `prefix` covers.
    pub(super) fn top_for(&self, prefix: &str) -> &Path {
        self.folder.ancestors().nth(prefix.matches('/').count()).unwrap_or(&self.folder)
    }

    /// Whether this is a worktree or a scratch folder.
    pub(super) fn is_drovers_own(&self) -> bool {
        self.folder.starts_with(&self.all.data)
    }

    /// The scope covers at least what a snapshot with `earlier_prefix` does, since a run may have broken the
    /// repository that it was found by. This also makes the store if need be, and gives it that `info/exclude`.
    pub(super) fn scope(&self, earlier_prefix: &str) -> Result<Scope> {
        self.scope_with(earlier_prefix, |top| {
            self.all.git.call(top, "config --path core.excludesFile").line().ok()
        })
    }

    /// Like [`Self::scope`]. `global_excludes` finds the user's own file of ignore rules for a folder.
    pub(super) fn scope_with(
        &self,
        earlier_prefix: &str,
        global_excludes: impl FnOnce(&Path) -> Option<String> + Send,
    ) -> Result<Scope> {
        let (git, folder) = (&self.all.git, &self.folder);
        let earlier_top = self.top_for(earlier_prefix);
        if !earlier_top.is_dir() {
            return Err(missing(earlier_top));
        }
        if *folder == self.all.data || folder.starts_with(self.all.root()) {
            return Err(Problem::refused(
                "Drover's data folder cannot be checkpointed.",
                "Choose another folder.",
            ));
        }
        self.create_if_absent()?;
        let (covered, global_excludes) = std::thread::scope(|scope| {
            let setting = scope.spawn(|| global_excludes(earlier_top));
            let covered = (!self.is_drovers_own()).then(|| git.covered_folder(folder, git.home()));
            (covered, setting.join().ok().flatten())
        });
        let top = covered.filter(|covered| earlier_top.starts_with(covered)).unwrap_or(earlier_top.into());
        let git_folder = git_folder_of(&top);
        let excludes = git_folder.as_ref().and_then(|found| fs::read(found.join("info/exclude")).ok());
        self.write("info/exclude", excludes.unwrap_or_default())?;
        let inner = relative(&top, folder).filter(|path| !path.is_empty());
        let prefix = inner.map(|path| text(&path) + "/").unwrap_or_default();
        let data = relative(&top, &self.all.data).map(|path| text(&path));
        Ok(Scope { top, prefix, in_repository: git_folder.is_some(), data, global_excludes })
    }

    /// Git lists a whole tree before it says anything, which in a home folder takes minutes. This
    /// walk stops at the limit.
    pub(super) fn refuse_huge_tree(&self) -> Result<()> {
        let (data, folder) = (self.all.data.clone(), &self.folder);
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(true).require_git(false);
        walk.filter_entry(move |entry| entry.file_name() != ".git" && entry.path() != data);
        let sizes =
            walk.build().filter_map(|entry| entry.ok()?.metadata().ok()).filter(|found| !found.is_dir());
        let mut bytes = 0;
        for (before, size) in
            sizes.map(|found| found.len()).filter(|&size| size <= LARGE_FILE_BYTES).enumerate()
        {
            bytes += size;
            self.check_size(before + 1, bytes)?;
        }
        Ok(())
    }

    fn check_size(&self, files: usize, bytes: u64) -> Result<()> {
        let limits = self.all.limits;
        let limit = if bytes > limits.new_bytes {
            format!("{} MiB of new files", limits.new_bytes / MIB as u64)
        } else if files > limits.plain_files {
            format!("{} new files", limits.plain_files)
        } else {
            return Ok(());
        };
        Err(Problem::new(
            ProblemCode::TooLarge,
            format!("{} has more than {limit}, too much for a checkpoint.", self.folder.display()),
            "Choose a smaller folder, or name its bulky parts in a .gitignore file.",
        ))
    }
}
